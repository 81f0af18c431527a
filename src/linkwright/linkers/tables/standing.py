"""From each pair's own log-odds to its log-odds among its rivals, in these two tables.

The competition does most of that. A second judge corrects it in two ways. Where sources share their
favourites, they spell one target in many ways, and the poorer spellings are links too. And a pair
whose rows contradict each other gains nothing from having no rival, since a look-alike has none.
"""

from dataclasses import dataclass, replace

import numpy as np

from linkwright.core.arrays import Floats, Ints
from linkwright.kernels.groups import best_of_others
from linkwright.kernels.logistic import sigmoid
from linkwright.linkers.tables.model import JUDGES, Opinion
from linkwright.matching import Matcher
from linkwright.matching.competition import KNOWN_LOG_ODDS, Competition
from linkwright.pipeline.deciding import final_log_odds

# A rival below this is none, so that a search which keeps fewer candidates changes little.
_NO_RIVAL = -6.0
_CLEAR_LEAD, _MOST_GAIN = 4.0, 5.0
_LIKELY, _TIE = 2.0, 0.5
# Objections start to count at so many times the usual ones, and then count in full.
_OBJECTED = 4.0, 7.0
_LEAST_NOISE, _MOST_NOISE = 0.1, 0.8


@dataclass(frozen=True, eq=False)
class Standing:
    """How pairs stand among their rivals.

    Args:
        competed: Their log-odds after the competition.
        leads: How far each is ahead of its source's other pairs, and of its target's.
        sharing: The share of sources whose favourite has a better one.
        noise: What objections usually cost a match in these tables.
        head_start: What the competition gives a pair that has no rival.
    """

    opinion: Opinion
    competed: Floats
    leads: Floats
    sharing: float
    noise: float
    head_start: float

    @property
    def features(self) -> dict[str, Floats]:
        """What the second judge weighs."""
        ahead = np.clip(self.leads[0], 0, _CLEAR_LEAD)
        behind = np.clip(-self.leads[1] / _CLEAR_LEAD, 0, 1)
        gain = np.clip(self.competed - self.opinion.own, 0, _MOST_GAIN)
        objected = np.interp(self.opinion.objections / self.noise, _OBJECTED, (0, 1))
        return {
            "competed": self.competed,
            "favourite among copies": self.sharing * ahead,
            "poorer copy": self.sharing * ahead * behind,
            "gain despite objections": gain * objected,
        }

    def log_odds(self) -> Floats:
        """Return each pair's final log-odds."""
        return JUDGES["rivals"].log_odds(self.features).round(6)

    def unrivalled(self, opinion: Opinion) -> float:
        """Return the final log-odds that one pair would have here if it had no rival."""
        leads = np.array([opinion.own - _NO_RIVAL] * 2)
        alone = replace(self, opinion=opinion, competed=opinion.own + self.head_start, leads=leads)
        return float(alone.log_odds()[0])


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
        likely & (own > best_of_others(owners, own, _NO_RIVAL) - _TIE)
        for owners in (pairs.sources, pairs.targets)
    )
    return competition.tally(at_source=theirs, at_target=ours)


def standing(opinion: Opinion, competition: Competition, matcher: Matcher) -> Standing:
    """Let the pairs compete, taking a matcher's word for how many links a row may have."""
    pairs, own = competition.pairs, np.where(competition.known, KNOWN_LOG_ODDS, opinion.own)
    own[competition.rejected] = -KNOWN_LOG_ODDS
    objections = np.where(competition.known, 0, opinion.objections)
    ends = pairs.sources, pairs.targets
    leads = np.array([own - best_of_others(owners, own, _NO_RIVAL) for owners in ends]).round(6)

    sure = sigmoid(own) * np.clip(leads[0] / 3, 0, 1)
    sharing = float(sure @ (leads[1] <= 0) + 0.2) / (sure.sum() + 4)
    # In tables whose matches are full of contradictions, one more says little.
    favoured = (leads > 0).all(axis=0) * sigmoid(own + objections)
    noise = float(favoured @ np.minimum(objections, 3) + 0.5) / (favoured.sum() + 5)
    settled = competed(own, competition, matcher)
    usual = round(sharing, 6), round(min(_LEAST_NOISE + noise, _MOST_NOISE), 6)
    return Standing(Opinion(own, objections), settled, leads, *usual, competition.head_start)
