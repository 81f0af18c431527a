"""From each pair's own log-odds to its log-odds among its rivals, in these two tables.

Competition gives one opinion. A second judge weighs it beside the pair's lead at both ends, and
beside what the tables are like: how many rows have a clear favourite, and how many share one.
"""

from dataclasses import dataclass

import numpy as np

from linkwright.core.arrays import Floats, Ints
from linkwright.kernels.logistic import sigmoid
from linkwright.linkers.tables.model import JUDGES, Opinion
from linkwright.matching import Matcher
from linkwright.matching.competition import KNOWN_LOG_ODDS, Competition
from linkwright.pipeline.deciding import final_log_odds, follow_matcher

ENDS = ("source", "target")
# A rival below this is none, so that a search which keeps fewer candidates changes little.
_NO_RIVAL = -6.0
_CLEAR_LEAD = 8.0
_LIKELY, _TIE = 2.0, 0.5
_USUAL_NOISES, _MOST_NOISE = 2, 0.7


@dataclass(frozen=True, eq=False)
class Standing:
    """What the second judge weighs.

    Args:
        pairs: The features of each pair.
        tables: Those of the tables as a whole.
        head_start: What the competition gives a pair that has no rival.
    """

    pairs: dict[str, Floats]
    tables: dict[str, float]
    head_start: float

    @property
    def features(self) -> dict[str, Floats]:
        """Both kinds, with a value for each pair."""
        shape = self.pairs["own"].shape
        excess = self.pairs["objections"] - _USUAL_NOISES * self.tables["noise"]
        return (
            self.pairs
            | {"excess objections": np.maximum(excess, 0)}
            | {name: np.broadcast_to(v, shape) for name, v in self.tables.items()}
        )

    def log_odds(self) -> Floats:
        """Return each pair's final log-odds."""
        return JUDGES["rivals"].log_odds(self.features).round(6)

    def unrivalled(self, opinion: Opinion) -> float:
        """Return the final log-odds that one pair would have here if it had no rival."""
        alone = opinion.own
        pairs = {
            "own": alone,
            "competed": alone + self.head_start,
            "objections": opinion.objections,
        }
        for end in ENDS:
            pairs |= _rivalry(end, np.zeros(1, np.int64), alone)
        return float(Standing(pairs, self.tables, self.head_start).log_odds()[0])


def competed(own: Floats, competition: Competition, matcher: Matcher) -> Floats:
    """Return the competition's opinion, which is all that large tables get.

    They show well enough how many rows have a partner, and the second judge has seen none so large.
    """
    competition.expect_copies(likely_copies(own, competition))
    return final_log_odds(competition, own, matcher)


def likely_copies(own: Floats, competition: Competition) -> Ints:
    """Tally the rows that are the likely favourite of one row of the other side, and of several."""
    pairs, likely = competition.pairs, (own > _LIKELY) & ~competition.rejected
    ours, theirs = (
        likely & (own > _best_other(owners, own) - _TIE)
        for owners in (pairs.sources, pairs.targets)
    )
    return competition.tally(at_source=theirs, at_target=ours)


def standing(opinion: Opinion, competition: Competition, matcher: Matcher) -> Standing:
    """Let the pairs compete, taking a matcher's word for how many links a row may have."""
    pairs, own = competition.pairs, np.where(competition.known, KNOWN_LOG_ODDS, opinion.own)
    own[competition.rejected] = -KNOWN_LOG_ODDS
    features = {"own": own}
    features["objections"] = np.where(competition.known, 0, opinion.objections)
    owners = dict(zip(ENDS, (pairs.sources, pairs.targets), strict=True))
    for end in ENDS:
        features |= _rivalry(end, owners[end], own)

    features["competed"] = competed(own, competition, matcher)

    chances = sigmoid(own)
    tables: dict[str, float] = {}
    sizes = len(pairs.source), len(pairs.target)
    for end, other, size, prior in zip(ENDS, ENDS[::-1], sizes, competition.priors, strict=True):
        lead, theirs = features[f"{end}'s lead"], features[f"{other}'s lead"]
        clear = np.clip(lead, 0, 4) / 4 * (own > -4)
        sure = chances * np.clip(lead, 0, 3) / 3
        tables |= {
            f"{end}s with a clear favourite": (clear.sum() + 1) / (size + 2),
            f"{end}s with a mutual favourite": (((lead > 0) & (theirs > 0)).sum() + 1) / (size + 2),
            f"{end}s that share a favourite": (sure @ (theirs <= 0) + 0.2) / (sure.sum() + 4),
            f"{end}s with a link": np.log(prior.first),
            f"{end}s with several links": np.log(prior.further),
        }
    mutual = chances * np.all([features[f"{end}'s lead"] > 0 for end in ENDS], axis=0)
    tables["usual log-odds"] = (mutual @ np.minimum(own, 8) + 2) / (mutual.sum() + 2)
    # In tables whose matches are full of contradictions, one more says little.
    favoured = np.all([features[f"{end}'s lead"] > 0 for end in ENDS], axis=0) * sigmoid(
        own + opinion.objections
    )
    tables["noise"] = (favoured @ np.minimum(features["objections"], 3) + 0.5) / (
        favoured.sum() + 5
    )
    tables["noise"] = min(tables["noise"], _MOST_NOISE)
    if follow_matcher(competition, matcher):
        for end, single in zip(ENDS, (matcher.one_per_source, matcher.one_per_target), strict=True):
            if not single:
                features |= _rivalry(end, np.arange(len(own)), own)
    return Standing(
        features, {n: round(float(v), 6) for n, v in tables.items()}, competition.head_start
    )


def _rivalry(end: str, owners: Ints, own: Floats) -> dict[str, Floats]:
    """Describe each pair beside the other pairs of its row at one end."""
    rival = _best_other(owners, own)
    chances = np.where(own > _NO_RIVAL, sigmoid(own), 0)
    return {
        f"{end}'s lead": np.minimum(own - rival, _CLEAR_LEAD).round(6),
        f"{end}'s rivals": (np.bincount(owners, chances)[owners] - chances).round(6),
    }


def _best_other(owners: Ints, values: Floats) -> Floats:
    best, second = np.full((2, owners.max(initial=0) + 1), _NO_RIVAL)
    np.maximum.at(best, owners, values)
    on_top = values >= best[owners]
    np.maximum.at(second, owners[~on_top], values[~on_top])
    alone = on_top & (np.bincount(owners[on_top], minlength=len(best))[owners] == 1)
    return np.asarray(np.where(alone, second[owners], best[owners]))
