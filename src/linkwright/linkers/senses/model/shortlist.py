"""Which senses are worth encoding, by what is known of them without their texts."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from linkwright.core.arrays import Floats, Mask
from linkwright.linkers.senses.model.groups import group_peaks, log_totals
from linkwright.linkers.senses.model.terms import Pairs, total

# A sense is read unless, at a glance, another is this many times as likely. At 4, plain text loses
# more than 0.003 of F1.
_ODDS = 6


@dataclass(frozen=True, eq=False)
class Shortlist:
    """The pairs whose senses are read. A word's own list owes nothing to any other word.

    Args:
        glance: The terms of every pair at a glance.
    """

    pairs: Pairs
    glance: Mapping[str, Floats]
    read: Mask

    @classmethod
    def of(cls, pairs: Pairs, glance: Mapping[str, Floats], scores: Floats) -> "Shortlist":
        """List the pairs whose log probability is near their word's best, as a rival's is too."""
        likely = scores >= group_peaks(pairs.words, scores) - np.log(_ODDS)
        return cls(pairs, glance, likely & (np.bincount(pairs.rivals, likely)[pairs.rivals] > 1))

    def merged(self, close: Mapping[str, Floats]) -> tuple[dict[str, Floats], Floats]:
        """Return the terms, and the scores that rank each pair among its rivals.

        The rivals that were read keep the chance that the glance gave them together, and share it
        by the `close` terms. The others keep their own.
        """
        rivals = self.pairs.rivals[self.read]
        sizes = np.bincount(rivals)[rivals]
        terms = {}
        for name, values in close.items():
            term = np.array(self.glance.get(name, np.zeros(len(values))))
            shift = np.bincount(rivals, term[self.read] - values[self.read])[rivals] / sizes
            term[self.read] = values[self.read] + shift
            terms[name] = term
        scores, closer = total(self.glance), total(close)[self.read]
        scores[self.read] = log_totals(rivals, scores[self.read]) + closer
        scores[self.read] -= log_totals(rivals, closer)
        return terms, scores
