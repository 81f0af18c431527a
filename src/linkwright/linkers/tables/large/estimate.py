"""A quick estimate of the judge's log-odds, which stands for the pairs that it leaves in no doubt.

It is fitted to the judge's own scores on a job's sample, from what compiled loops can measure.
"""

from dataclasses import dataclass

import numpy as np

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.linkers.tables.features import closest_labels
from linkwright.linkers.tables.large.hashed_terms import hash_texts
from linkwright.linkers.tables.large.packed_texts import Texts
from linkwright.linkers.tables.layout import Layout
from linkwright.linkers.tables.records import RecordVectors

# The judge is sure of a pair beyond these log-odds. An estimate stands only where it would have
# called no more than `_MISSES` of the sample's plausible pairs sure when the judge is not.
_SURELY_NOT, _SURELY = -4.0, 4.0
_MISSES = 0.001
_LEAST_PLAUSIBLE = 2_000
# How far a pair lies beyond this matters to nobody, so it is not fitted.
_LIMIT = 16.0
_MOST_PAIRS = 40_000
_EDGES = (0.2, 0.4, 0.55, 0.7, 0.8, 0.88)
_KNOTS = np.array([0.0, 0.3, 0.6, 0.85])
_COUNT_BITS = 18


class _Terms:
    """Measures pairs, with each column's values as rare as they are in the sample."""

    def __init__(self, views: RecordVectors, layout: Layout) -> None:
        self._pairs = layout.pairs
        counts = (
            np.bincount(_slots(_words(views.left.columns[pair.source])), minlength=2**_COUNT_BITS)
            for pair in layout.pairs
        )
        self._commonness = [np.log(np.maximum(each, 1), dtype=np.float32) for each in counts]

    def __call__(self, views: RecordVectors, rows: Ints, columns: Ints) -> Floats:
        """Return a line of values for each term."""
        named, _, by_name = closest_labels(views, rows, columns)
        terms = [np.ones(len(rows)), named < 0]
        for cosines in by_name, views.row_words.cosines(rows, columns):
            terms += list(np.maximum(cosines - _KNOTS[:, None], 0))
        for pair, commonness in zip(self._pairs, self._commonness, strict=True):
            left = _words(views.left.columns[pair.source])
            right = _words(views.right.columns[pair.target])
            filled = ~(left.blank()[rows] | right.blank()[columns])
            equal = filled & left.same_letters(right, rows, columns)
            levels, other = np.full(len(rows), -1), np.flatnonzero(filled & ~equal)
            ends = rows[other], columns[other]
            if pair.kind == "long text":
                alike = views.corpus.texts(f"column {pair.source}", left, right, 3).cosines(*ends)
            else:
                alike = left.edit_similarities(right, *ends)
            levels[other] = np.digitize(alike, _EDGES)
            terms += [equal, equal * commonness[_slots(left)[rows]]]
            terms += list(levels == np.arange(len(_EDGES) + 1)[:, None])
        return np.array(terms, np.float32)


@dataclass(frozen=True, eq=False)
class Estimate:
    """A weighted sum, which stands below `low` and above `high`."""

    terms: _Terms
    weights: Floats
    low: float
    high: float

    @classmethod
    def fit(
        cls, views: RecordVectors, layout: Layout, rows: Ints, columns: Ints, own: Floats
    ) -> "Estimate | None":
        """Learn from judged pairs, unless too few are plausible to show where it errs."""
        if (plausible := int((own > _SURELY_NOT).sum())) < _LEAST_PLAUSIBLE:
            return None
        used = np.sort(np.argsort(-own, kind="stable")[:_MOST_PAIRS])
        terms, own = _Terms(views, layout), own[used]
        table = terms(views, rows[used], columns[used]).astype(np.float64)
        inside = table[:, np.abs(own) < _LIMIT]
        gram = inside @ inside.T + np.eye(len(table))
        # Rounded, since the threads of a matrix product may sum in any order.
        weights = np.linalg.solve(gram, inside @ own[np.abs(own) < _LIMIT]).round(4)
        guesses, misses = weights @ table, int(_MISSES * plausible)
        low = np.sort(guesses[own > _SURELY_NOT])[misses]
        high = np.sort(np.append(guesses[own < _SURELY], [_SURELY] * (misses + 1)))[-1 - misses]
        return cls(terms, weights, round(min(low, _SURELY_NOT), 4), round(high, 4))

    def __call__(self, views: RecordVectors, rows: Ints, columns: Ints) -> tuple[Floats, Mask]:
        """Return each pair's estimate, and whether it stands. A source's pairs come together."""
        guesses = np.zeros(len(rows))
        for weight, values in zip(self.weights, self.terms(views, rows, columns), strict=True):
            guesses += weight * values
        possible = guesses >= self.low
        # Between two good candidates, the finer points decide.
        alone = np.bincount(rows, possible)[rows] == 1
        return guesses, ~possible | (alone & (guesses > self.high))


def _words(cells: object) -> Texts:
    assert isinstance(cells, Texts)
    return cells.words()


def _slots(words: Texts) -> Ints:
    return np.asarray(hash_texts(words) & (2**_COUNT_BITS - 1))
