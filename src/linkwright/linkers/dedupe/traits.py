"""What a table is like, by measures that no clustering has a part in and so none can spoil."""

from dataclasses import dataclass

import numpy as np

from linkwright.core.arrays import Floats
from linkwright.kernels.groups import distinct
from linkwright.kernels.logistic import sigmoid
from linkwright.linkers.dedupe.incidental import ALIKE, anchored_counts
from linkwright.linkers.dedupe.pairs import Survey
from linkwright.linkers.dedupe.scoring import LIKENESSES
from linkwright.linkers.tables.columns import LEVELS
from linkwright.matching.clustering import components

_GRADES = np.arange(-9.0, 0.5, 1.5)
_IMAGINED = 10


@dataclass(frozen=True, eq=False)
class Traits:
    """Figures of a whole table.

    Args:
        size: How many distinct rows it has.
        kinds: What its names and its columns are taken for.
        duplicated: The share of its rows that have a duplicate.
        usual: How alike those are.
        steadiness: For each column, how seldom it differs between rows of one name, as a logarithm.
        anchored: Likewise, between rows that the other columns show to be duplicates.
        vouched_rates: For each grade of doubtful pairs, the share whose rows a chain of sure pairs
            connects. Where many are, duplicates do differ that much.
    """

    size: int
    kinds: tuple[str, ...]
    duplicated: float
    usual: float
    steadiness: Floats
    anchored: Floats
    vouched_rates: Floats

    @classmethod
    def of(cls, survey: Survey) -> "Traits":
        """Measure them."""
        pairs, count = survey.pairs, len(survey.queries) + _IMAGINED
        rows = distinct(np.concatenate([survey.queries, pairs.left, pairs.right]))
        left, right, asked = (
            np.searchsorted(rows, each) for each in (pairs.left, pairs.right, survey.queries)
        )
        chances, named = sigmoid(pairs.own.astype(float)), pairs.levels[:, 0] == LEVELS - 1
        best = np.zeros(len(rows))
        for ends in left, right:
            np.maximum.at(best, ends, chances)
        likeness = pairs.likenesses[:, LIKENESSES.index("row trigrams")].astype(float)

        cells = pairs.levels[named, 1:]
        unlike = (((cells >= 0) & (cells < ALIKE)).sum(0) + 1) / ((cells >= 0).sum(0) + _IMAGINED)
        differing, filled = anchored_counts(pairs.levels, pairs.conflicts, survey.kinds)
        sure = pairs.own > 0
        chained = components(len(rows), left[sure], right[sure])
        grades, vouched = np.digitize(pairs.own, _GRADES), chained[left] == chained[right]
        found, all_ = (np.bincount(grades, w, len(_GRADES) + 1) for w in (vouched, None))
        return cls(
            survey.size,
            survey.kinds,
            float((best[asked].sum() + _IMAGINED / 2) / count),
            float((chances @ likeness + 0.7 * _IMAGINED) / (chances.sum() + _IMAGINED)),
            -np.log(unlike).astype(np.float32),
            -np.log((differing + 1) / (filled + 2 * _IMAGINED))[1:].astype(np.float32),
            np.append((found / (all_ + _IMAGINED))[:-1], 1).astype(np.float32),
        )

    def vouched(self, log_odds: Floats) -> Floats:
        """Return the `vouched_rates` of pairs with these log-odds."""
        return np.asarray(self.vouched_rates[np.digitize(log_odds, _GRADES)])
