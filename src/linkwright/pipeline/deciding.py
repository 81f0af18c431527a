"""From each pair's own log-odds to its probability among its rivals, for any task."""

import numpy as np

from linkwright.core.arrays import Floats, Ints
from linkwright.core.candidates import Candidates
from linkwright.core.links import Links
from linkwright.kernels.logistic import sigmoid
from linkwright.matching import Matcher, RankedMatcher, ThresholdMatcher
from linkwright.matching.competition import Competition, Priors
from linkwright.matching.ties import shared_among_ties

LEARNING_ROUNDS = 4
_NEARLY_ALL = 0.95


class LikelyPairs(ThresholdMatcher):
    """Links every pair that is more likely than not, saying nothing of how many there may be."""

    def __init__(self) -> None:
        super().__init__(min_probability=0.5)


def has_exclusive_targets(links: Links) -> bool:
    """Say whether a target that has a link can take no other."""
    if isinstance(links.matcher, LikelyPairs):
        # Its linkers learn from the data whether targets are shared, so the links must tell.
        targets = links.candidates.targets[links.chosen]
        return len(np.unique(targets)) >= _NEARLY_ALL * len(targets)
    return getattr(links.matcher, "one_per_target", False)


def with_log_odds(candidates: Candidates, log_odds: Floats) -> Candidates:
    """Return the candidates with log-odds as their scores, and the probabilities that follow."""
    return candidates.with_scores(log_odds, sigmoid(log_odds))


def final_log_odds(competition: Competition, log_odds: Floats, matcher: Matcher) -> Floats:
    """Return the final log-odds, taking a matcher's word for how many links a row may have."""
    competition.compete(log_odds, rounds=LEARNING_ROUNDS)
    follow_matcher(competition, matcher)
    return competition.compete(log_odds, rounds=1)


def follow_matcher(competition: Priors, matcher: Matcher) -> bool:
    """Pass on how many links a matcher allows at each end, and return whether it says at all."""
    if isinstance(matcher, LikelyPairs | RankedMatcher):
        return False
    competition.expect_several(
        per_source=not matcher.one_per_source, per_target=not matcher.one_per_target
    )
    return True


def with_ties_shared(
    competition: Competition,
    own: Floats,
    settled: Floats,
    ends: tuple[Ints, Ints],
    matcher: Matcher,
) -> Floats:
    """Let equally good pairs share one link, at each end where the matcher expects no more."""
    unsaid = isinstance(matcher, LikelyPairs | RankedMatcher)
    single = matcher.one_per_source, matcher.one_per_target
    kept = [owners for owners, one in zip(ends, single, strict=True) if one or unsaid]
    return shared_among_ties(own, settled, kept, competition.known)
