"""The search in a large table: a look-up by rare keys, then a screen that the judge has taught.

Importing this loads Numba, so only large jobs do.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from linkwright.core.arrays import Floats, Hits, Ints, Mask
from linkwright.core.system.progress import track
from linkwright.kernels.logistic import fit_logistic, sigmoid
from linkwright.kernels.thread_pool import ThreadPool, steps
from linkwright.linkers.dedupe.distinct import DistinctRows
from linkwright.linkers.dedupe.search import DEPTH, Search, evenly
from linkwright.linkers.tables.large.hashed_terms import TermWeights
from linkwright.linkers.tables.large.packed_texts import Texts
from linkwright.linkers.tables.large.rare_keys import KeyIndex

_ROWS_PER_STEP = 25_000
_WEIGHT_SAMPLE = 50_000
_ROW_CHARS = 200
# No key reaches more rows than this.
_DEEPEST = 128
# A screen lets through this share of the pairs that the judge finds at least plausible.
_KEPT, _PLAUSIBLE = 0.99, -2.0


@dataclass(frozen=True, eq=False)
class _Screen:
    """A weighted sum of cheap figures, and the least that a pair must have."""

    weights: Floats
    least: float

    @classmethod
    def of(cls, figures: Floats, log_odds: Floats) -> "_Screen":
        # Where a sample shows few duplicates, the prior still has each figure count for a pair.
        prior = np.append(0, np.ones(figures.shape[1]))
        weights = fit_logistic(figures, sigmoid(log_odds), prior=prior, penalty=0.1)[1:]
        sums = figures @ weights
        wanted = sums[log_odds > _PLAUSIBLE]
        least = np.quantile(wanted, 1 - _KEPT) if len(wanted) else np.inf
        return cls(weights, float(min(least, np.quantile(sums, _KEPT))))

    def passes(self, figures: Floats) -> Mask:
        return np.asarray(figures @ self.weights >= self.least)


class KeySearch(Search):
    """Finds the rows that share the most rare keys with a row, and the next row of its name."""

    def __init__(self, table: DistinctRows) -> None:
        self._rows = Texts.folded(table.texts).code_words()
        self._names = Texts.folded(table.rows.names).code_words()
        with ThreadPool() as pool:
            self._keys = KeyIndex.of(self._rows, self._names, pool)
        self._views = [
            (texts, TermWeights.fit(texts.take(evenly(len(texts), _WEIGHT_SAMPLE)), trigrams=True))
            for texts in (self._names, self._rows.head(_ROW_CHARS))
        ]
        self._screens: tuple[_Screen, _Screen] | None = None

    def near(self, queries: Ints, depth: int = DEPTH) -> Hits:
        search = partial(self._near, depth=min(depth, _DEEPEST))
        with ThreadPool() as pool:
            started = [pool.start(search, queries[s]) for s in steps(len(queries), _ROWS_PER_STEP)]
            found = [result() for result in track(started, "Searching")]
        rows, others, cosines = map(np.concatenate, zip(*found, strict=True))
        return rows, others, cosines

    def learn(self, queries: Ints, left: Ints, right: Ints, log_odds: Floats) -> None:
        rows, others, votes = self._voted(queries, DEPTH)
        if len(rows):
            size = len(self._rows)
            wanted = np.minimum(rows, others) * size + np.maximum(rows, others)
            judged = log_odds[np.searchsorted(left * size + right, wanted)]
            both = np.column_stack([votes, self._cosines(rows, others)])
            self._screens = _Screen.of(votes, judged), _Screen.of(both, judged)

    def _near(self, queries: Ints, depth: int) -> Hits:
        rows, others, votes = self._voted(queries, depth)
        if self._screens:
            kept = self._screens[0].passes(votes) | (votes[:, 0] == 0)
            rows, others, votes = rows[kept], others[kept], votes[kept]
        cosines = self._cosines(rows, others)
        if self._screens:
            kept = self._screens[1].passes(np.column_stack([votes, cosines]))
            kept |= (votes[:, 0] == 0) & (cosines.min(axis=1) > 0.6)
            rows, others, cosines = rows[kept], others[kept], cosines[kept]
        return rows, others, cosines[:, 1]

    def _voted(self, queries: Ints, depth: int) -> tuple[Ints, Ints, Floats]:
        """Return pairs, with their votes, and those as a share of the row's own and of its best."""
        names = self._names.take(queries)
        found, votes = self._keys.search(self._rows.take(queries), names, depth + 1)
        own = np.maximum(votes[:, 0], 1e-9)
        votes[found == queries[:, None]] = 0
        best = np.maximum(votes.max(axis=1, initial=0), 1e-9)
        rows, places = np.nonzero(votes > 0)
        cast = votes[rows, places]
        figures = np.column_stack([np.log1p(cast), cast / own[rows], cast / best[rows]])
        # Every key of a name that hundreds of rows share is passed over, but they lie side by side.
        before = queries[queries + 1 < len(self._rows)]
        before = before[self._names.same_letters(self._names, before, before + 1)]
        return (
            np.append(queries[rows], before),
            np.append(found[rows, places], before + 1),
            np.vstack([figures, np.zeros((len(before), 3))]),
        )

    def _cosines(self, rows: Ints, others: Ints) -> Floats:
        return np.column_stack([w.cosines(texts, texts, rows, others) for texts, w in self._views])
