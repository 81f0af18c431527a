"""Which pairs of a table's rows to judge: near ones, and those that clustering will ask about."""

from dataclasses import dataclass

import numpy as np

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.linkers.dedupe.distinct import DistinctRows
from linkwright.linkers.dedupe.scoring import RowPairs, RowScorer
from linkwright.linkers.dedupe.search import beyond_crowds, evenly, new_pairs, partners_of_partners
from linkwright.linkers.tables.columns import LEVELS, MISSING
from linkwright.matching.clustering import components

_SAMPLE_ROWS, _RANDOM_PAIRS = 1_500, 2_000
_PLAUSIBLE, _LIKELY = -2.0, 0.0
_CROWD_SEARCHES = 2


@dataclass(frozen=True, eq=False)
class Survey:
    """All that clustering is told of a table's distinct rows.

    Args:
        size: How many rows there are.
        searched: Which of them had their neighbours looked for.
        shares: For each pair and each of its `levels`, the share of rows with the commoner value.
        chance_counts: For each of those columns, how many random pairs have each level.
        kinds: What each of them is taken for.
    """

    size: int
    searched: Mask
    pairs: RowPairs
    shares: Floats
    chance_counts: Floats
    kinds: tuple[str, ...]


class PairFinder:
    """Gathers judged pairs, fitting the scorer on the first that it finds.

    Args:
        whole: Whether all rows will be searched, so that a small table need not be sampled.
    """

    def __init__(self, table: DistinctRows, scorer: RowScorer, *, whole: bool) -> None:
        self._size, self._scorer = len(table), scorer
        sampled = scorer.is_large or not whole
        first = evenly(self._size, _SAMPLE_ROWS if sampled else self._size)
        self._searched = np.zeros(self._size, bool)
        self._searched[first] = True
        left, right = new_pairs(self._size, scorer.search.near(first)[:2])
        if not len(left):  # any pair will do to start from the shipped weights
            left, right = np.array([[0], [self._size - 1]])
        fitted = scorer.fit(left, right)
        scorer.search.learn(first, left, right, fitted.own)
        self.pairs = fitted.take(left != right)

    def search(self, rows: Ints) -> None:
        """Add the neighbours of these rows."""
        if len(rows := rows[~self._searched[rows]]):
            self._searched[rows] = True
            self._add(*self._scorer.search.near(rows)[:2])

    def partners(self, rows: Ints) -> Ints:
        """Return the rows that may well be duplicates of these."""
        pairs = self.pairs.take(self.pairs.own > _PLAUSIBLE)
        return np.append(
            pairs.right[np.isin(pairs.left, rows)], pairs.left[np.isin(pairs.right, rows)]
        )

    def survey(self) -> Survey:
        """Add the pairs that the search is blind to, and return all."""
        for _ in range(_CROWD_SEARCHES):
            likely = self.pairs.own > _LIKELY
            groups = components(self._size, self.pairs.left[likely], self.pairs.right[likely])
            self._add(*beyond_crowds(self._scorer.search, groups, np.flatnonzero(self._searched)))
        plausible = self.pairs.take(self.pairs.own > _PLAUSIBLE)
        self._add(*partners_of_partners(plausible.left, plausible.right, plausible.own))

        pairs, count = self.pairs, len(self.pairs)
        shares = self._scorer.shares(np.append(pairs.left, pairs.right))
        commoner = np.maximum(shares[:count], shares[count:])
        layout = self._scorer.model.layout
        kinds = (layout.name_kind, *(pair.kind for pair in layout.pairs))
        return Survey(self._size, self._searched, pairs, commoner, self._chance_counts(), kinds)

    def _add(self, left: Ints, right: Ints) -> None:
        new = new_pairs(self._size, (left, right), (self.pairs.left, self.pairs.right))
        self.pairs = RowPairs.concat([self.pairs, *self._scorer(*new)])

    def _chance_counts(self) -> Floats:
        drawn = np.random.default_rng(0).integers(self._size, size=(2, _RANDOM_PAIRS))
        parts = [self.pairs.take(np.zeros(0, int)), *self._scorer(*new_pairs(self._size, [*drawn]))]
        levels = RowPairs.concat(parts).levels
        counts = [np.bincount(each[each != MISSING], minlength=LEVELS) for each in levels.T]
        # Of the few pairs of a small table, many are duplicates.
        return np.asarray(np.array(counts) * min(1, self._size / 200))
