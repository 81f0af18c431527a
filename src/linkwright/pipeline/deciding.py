"""From each pair's own log-odds to its probability among its rivals, for any task."""

from linkwright.core.arrays import Floats
from linkwright.core.candidates import Candidates
from linkwright.kernels.logistic import sigmoid
from linkwright.matching import Matcher, RankedMatcher, ThresholdMatcher
from linkwright.matching.competition import Competition


class LikelyPairs(ThresholdMatcher):
    """Links every pair that is more likely than not, saying nothing of how many there may be."""

    def __init__(self) -> None:
        super().__init__(min_probability=0.5)


def with_log_odds(candidates: Candidates, log_odds: Floats) -> Candidates:
    """Return the candidates with log-odds as their scores, and the probabilities that follow."""
    return candidates.with_scores(log_odds, sigmoid(log_odds))


def final_log_odds(competition: Competition, log_odds: Floats, matcher: Matcher) -> Floats:
    """Return the final log-odds, taking a matcher's word for how many links a row may have."""
    competition.compete(log_odds, rounds=4)
    follow_matcher(competition, matcher)
    return competition.compete(log_odds, rounds=1)


def follow_matcher(competition: Competition, matcher: Matcher) -> bool:
    """Pass on how many links a matcher allows at each end, and return whether it says at all."""
    if isinstance(matcher, LikelyPairs | RankedMatcher):
        return False
    competition.expect_several(
        per_source=not matcher.one_per_source, per_target=not matcher.one_per_target
    )
    return True
