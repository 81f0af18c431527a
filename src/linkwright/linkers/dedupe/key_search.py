"""The search in a large table: a look-up by rare keys, then a screen that the judge has taught.

A row's pairs depend on the index, the screen and the rows that it reaches, never on which other
rows are searched with it. Importing this loads Numba, so only large jobs do.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.core.entities import Entities
from linkwright.core.system.progress import track
from linkwright.kernels.logistic import fit_logistic, sigmoid
from linkwright.kernels.thread_pool import ThreadPool, steps
from linkwright.linkers.dedupe.distinct import row_texts
from linkwright.linkers.dedupe.scoring import PLAUSIBLE
from linkwright.linkers.dedupe.search import DEPTH
from linkwright.linkers.dedupe.values import BLANK, cell_hashes
from linkwright.linkers.tables.large.hashed_terms import TermWeights
from linkwright.linkers.tables.large.packed_texts import Texts
from linkwright.linkers.tables.large.rare_keys import FEW_PARTS, KeyIndex

_ROWS_PER_STEP, _ROWS_PER_SKETCH = 12_500, 100_000
# A row with this many partners may have found only its own crowd. One such row in a few then
# looks at some of the ranks further down, and no key reaches more rows than the last.
_CROWDED, _SCOUTS = 7, 3
FAR_RANKS = np.array([11, 12, 14, 16, 19, 24, 32, 48, 72, 112])
# The least chance of being plausible with which a pair passes the first sieve, and the second.
_LEAST_CHANCES = 0.01, 0.04
# However few duplicates a sample shows, this share of its pairs passes.
_LEAST_PASSED = 0.01
_SAME_NAME_COSINE = 0.6


@dataclass(frozen=True, eq=False)
class Sketches:
    """What the search needs of some rows: their words, their names, and `cell_hashes`."""

    rows: Texts
    names: Texts
    cells: Ints

    @classmethod
    def of(cls, rows: Entities) -> "Sketches":
        """Fold rows."""
        words, names = (Texts.folded(texts).code_words() for texts in (row_texts(rows), rows.names))
        return cls(words, names, cell_hashes(rows).astype(np.uint32))

    @classmethod
    def concat(cls, parts: Sequence["Sketches"]) -> "Sketches":
        """Put them end to end."""
        rows, names, cells = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(Texts.concat(rows), Texts.concat(names), np.concatenate(cells))

    def take(self, places: Ints) -> "Sketches":
        """Return some of them."""
        return Sketches(self.rows.take(places), self.names.take(places), self.cells[places])


class Voted(NamedTuple):
    """Pairs of a query and another row, with figures of their votes: all 0 if they have none."""

    rows: Ints
    others: Ints
    figures: Floats

    def take(self, places: Ints | Mask) -> "Voted":
        """Return some of them."""
        return Voted(self.rows[places], self.others[places], self.figures[places])


def voted(queries: Ints, found: Ints, votes: Floats, ranks: Ints | slice = slice(None)) -> Voted:
    """List what `KeyIndex.search` gave, with the votes as shares of the row's own and its best."""
    own = np.maximum(votes[:, 0], 1e-9)
    votes = votes * (found != queries[:, None])
    best = np.maximum(votes.max(axis=1, initial=0), 1e-9)
    found, votes = found[:, ranks], votes[:, ranks]
    rows, places = np.nonzero(votes > 0)
    cast = votes[rows, places]
    figures = np.column_stack([np.log1p(cast), cast / own[rows], cast / best[rows]])
    return Voted(queries[rows], found[rows, places], figures)


def with_next_rows(pairs: Voted, queries: Ints, size: int) -> Voted:
    """Add each query's next row. No key finds a name that hundreds share, but those adjoin."""
    before = queries[queries + 1 < size]
    figures = np.pad(pairs.figures, [(0, len(before)), (0, 0)])
    return Voted(np.append(pairs.rows, before), np.append(pairs.others, before + 1), figures)


def scouts(passed: Ints) -> Ints:
    """Return the queries that look further, given the query of each pair that passed."""
    rows, counts = np.unique(passed, return_counts=True)
    return np.asarray(rows[(counts >= _CROWDED) & (rows % _SCOUTS == 0)])


@dataclass(frozen=True, eq=False)
class _Sieve:
    """A weighted sum of cheap figures, and the least that a pair must have."""

    weights: Floats
    least: float

    @classmethod
    def of(cls, figures: Floats, log_odds: Floats, prior: Floats, chance: float) -> "_Sieve":
        wanted = sigmoid(2 * (log_odds - PLAUSIBLE))
        fitted = fit_logistic(figures, wanted, prior=np.append(0, prior), penalty=0.1)
        weights = fitted[1:].astype(np.float32)
        ceiling = np.quantile(figures @ weights, 1 - _LEAST_PASSED) if len(figures) else -np.inf
        return cls(weights, float(min(np.log(chance / (1 - chance)) - fitted[0], ceiling)))

    def passes(self, figures: Floats) -> Mask:
        # Not a matrix product, whose rounding depends on how many pairs there are.
        return np.asarray(np.einsum("ij,j->i", figures, self.weights) >= self.least)


@dataclass(frozen=True, eq=False)
class Screen:
    """Drops the hopeless pairs: by votes and equal cells, and then by trigrams too.

    Its pairs are places among the sketches that it is given.
    """

    trigrams: tuple[TermWeights, TermWeights]
    sieves: tuple[_Sieve, _Sieve]

    @classmethod
    def fit(cls, sample: Sketches, sketches: Sketches, pairs: Voted, log_odds: Floats) -> "Screen":
        """Weigh trigrams by a sample of the rows, and learn to foresee the judge's `log_odds`."""
        names, rows = (TermWeights.fit(t, trigrams=True) for t in (sample.names, sample.rows))
        first = _figures(sketches, pairs)
        both = np.hstack([first, _cosines((names, rows), sketches, pairs)])
        # Where a sample shows few duplicates, the prior still has each likeness count for a pair.
        prior = np.repeat([1, 0.5, 0, 1], [pairs.figures.shape[1], *[sample.cells.shape[1]] * 2, 2])
        sieves = (
            _Sieve.of(first, log_odds, prior[:-2], _LEAST_CHANCES[0]),
            _Sieve.of(both, log_odds, prior, _LEAST_CHANCES[1]),
        )
        return cls((names, rows), sieves)

    def passes(self, sketches: Sketches, pairs: Voted) -> Ints:
        """Return the places of the pairs that are worth judging."""
        figures, unvoted = _figures(sketches, pairs), pairs.figures[:, 0] == 0
        same_name = figures[:, pairs.figures.shape[1]] == 1
        kept = np.flatnonzero(np.where(unvoted, same_name, self.sieves[0].passes(figures)))
        cosines = _cosines(self.trigrams, sketches, pairs.take(kept))
        passed = self.sieves[1].passes(np.hstack([figures[kept], cosines]))
        return np.asarray(kept[passed | unvoted[kept] & (cosines[:, 1] > _SAME_NAME_COSINE)])


def _figures(sketches: Sketches, pairs: Voted) -> Floats:
    ours, theirs = (sketches.cells.take(ends, axis=0) for ends in (pairs.rows, pairs.others))
    filled, equal = (ours != BLANK) & (theirs != BLANK), ours == theirs
    return np.hstack([pairs.figures, filled & equal, filled & ~equal], dtype=np.float32)


def _cosines(trigrams: Sequence[TermWeights], sketches: Sketches, pairs: Voted) -> Floats:
    found = []
    for weights, texts in zip(trigrams, (sketches.names, sketches.rows), strict=True):
        found.append(weights.cosines(texts, texts, pairs.rows, pairs.others))
    return np.column_stack(found).astype(np.float32)


class KeySearch:
    """Finds the rows that share the most rare keys with a row, and the next row of its name."""

    screen: Screen

    def __init__(self, rows: Entities) -> None:
        def sketched(step: slice) -> Sketches:
            return Sketches.of(rows.take(np.arange(step.start, step.stop)))

        with ThreadPool() as pool:
            parts = steps(len(rows), max(_ROWS_PER_SKETCH, len(rows) // FEW_PARTS))
            self.sketches = Sketches.concat(pool.map(sketched, parts))
            self._keys = KeyIndex.of(self.sketches.rows, self.sketches.names, pool)

    def voted(self, queries: Ints, ranks: Ints | None = None) -> Voted:
        """Return the rows with the most votes, or those at these ranks, unscreened."""
        ranks = np.arange(DEPTH + 1) if ranks is None else ranks
        asked = self.sketches.take(queries)
        return voted(queries, *self._keys.search(asked.rows, asked.names, ranks[-1] + 1), ranks)

    def near(self, queries: Ints) -> tuple[Ints, Ints]:
        """Return the pairs of these rows that pass the screen."""
        with ThreadPool() as pool:
            parts = steps(len(queries), _ROWS_PER_STEP)
            started: list[Callable[[], Ints]] = [pool.start(self._near, queries[s]) for s in parts]
            rows, others = np.hstack([result() for result in track(started, "Searching")])
        return rows, others

    def _near(self, queries: Ints) -> Ints:
        near = self._screened(
            with_next_rows(self.voted(queries), queries, len(self.sketches.cells))
        )
        return np.hstack([near, self._screened(self.voted(scouts(near[0]), FAR_RANKS))])

    def _screened(self, pairs: Voted) -> Ints:
        kept = self.screen.passes(self.sketches, pairs)
        return np.array([pairs.rows[kept], pairs.others[kept]])
