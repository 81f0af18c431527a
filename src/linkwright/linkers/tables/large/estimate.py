"""A quick estimate of the judge's log-odds, which stands for the pairs that it leaves in no doubt.

It is fitted to the judge's own scores on a job's sample, from what compiled loops can measure.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.kernels.groups import best_of_others
from linkwright.kernels.logistic import sigmoid
from linkwright.linkers.tables.large.hashed_terms import TermWeights, hash_texts
from linkwright.linkers.tables.large.packed_records import RowPairs
from linkwright.linkers.tables.large.packed_texts import Texts
from linkwright.linkers.tables.layout import Layout

# On the sample, the squared errors of the probabilities that stand add up to no more than this
# share of its links. Nearer to a decision than `_LEAST_DOUBT`, in log-odds, none stands.
_ERROR, _LEAST_DOUBT = 0.002, 1.0
_PLAUSIBLE, _LEAST_PLAUSIBLE = -4.0, 2_000
# Pairs so far from a decision, in log-odds, count a quarter in the fit.
_FAR = 3.0
_MOST_PAIRS = 40_000
_EDGES = (0.2, 0.4, 0.55, 0.7, 0.8, 0.88)
_EQUAL, _BLANK = len(_EDGES) + 1, len(_EDGES) + 2
_KNOTS = (0.0, 0.3, 0.6, 0.85)
_COUNT_BITS = 18


class _Terms:
    """Measures pairs, with each column's values as rare as they are in the sample."""

    def __init__(self, sample: RowPairs, layout: Layout) -> None:
        self._pairs = layout.pairs
        self._names = _trigram_weights(sample.source.name.words(), sample.target.name.words())
        self._commonness, self._long = [], {}
        for pair in layout.pairs:
            left = sample.source.column(pair.source)[0].words()
            counts = np.bincount(_slots(left), minlength=2**_COUNT_BITS)
            self._commonness.append(np.log(np.maximum(counts, 1), dtype=np.float32))
            if pair.kind == "long text":
                right = sample.target.column(pair.target)[0].words()
                self._long[pair] = _trigram_weights(left, right)
        # Cells that no pair of columns compares count only in the row as a whole.
        self._rows = None
        if len(layout.pairs) != max(len(sample.source.columns), len(sample.target.columns)):
            rows = Texts.concat([sample.source.rows, sample.target.rows])
            self._rows = TermWeights.fit(rows, trigrams=False)

    def __call__(self, pairs: RowPairs) -> Iterator[tuple[Floats | Mask, Ints | None]]:
        """Yield each term's values, and for a column the level at which each pair agrees."""
        source, target, rows, columns = pairs
        used, places = np.unique(columns, return_inverse=True)  # in order, they are read sooner
        left, right = source.name.words(), target.name.take(used).words()
        yield np.ones(len(rows)), None
        yield left.blank()[rows] | right.blank()[places], None
        cosines = [self._names.cosines(left, right, rows, places)]
        if self._rows is not None:
            cosines.append(self._rows.cosines(source.rows, target.rows, rows, columns))
        yield from ((np.maximum(alike - knot, 0), None) for alike in cosines for knot in _KNOTS)
        for pair, commonness in zip(self._pairs, self._commonness, strict=True):
            left = source.column(pair.source)[0].words()
            right = target.column(pair.target)[0].take(used).words()
            filled = ~(left.blank()[rows] | right.blank()[places])
            equal = filled & left.same_letters(right, rows, places)
            levels, other = np.where(equal, _EQUAL, _BLANK), np.flatnonzero(filled & ~equal)
            if pair in self._long:
                alike = self._long[pair].cosines(left, right, rows[other], places[other])
            else:
                alike = left.edit_similarities(right, rows[other], places[other])
            levels[other] = sum(alike >= edge for edge in _EDGES)
            yield equal * commonness[_slots(left)][rows], levels


@dataclass(frozen=True, eq=False)
class Estimate:
    """A weighted sum, which stands where it is further than `doubt` from any decision.

    Args:
        head_start: What the competition gives a pair that has no rival.
    """

    terms: _Terms
    weights: Floats
    head_start: float
    doubt: float

    @classmethod
    def fit(
        cls, sample: RowPairs, layout: Layout, own: Floats, head_start: float
    ) -> "Estimate | None":
        """Learn from judged pairs, unless too few are plausible to show where it errs."""
        if (own > _PLAUSIBLE).sum() < _LEAST_PLAUSIBLE:
            return None
        used = np.sort(np.argsort(-own, kind="stable")[:_MOST_PAIRS])
        rows, own, terms, lines = sample.rows[used], own[used], _Terms(sample, layout), []
        for values, levels in terms(sample._replace(rows=rows, columns=sample.columns[used])):
            lines += [values, *(() if levels is None else levels == np.arange(_BLANK)[:, None])]
        table = np.array(lines, np.float64)
        weighed = table / (1 + ((own + head_start) / _FAR) ** 2) ** 2
        # Rounded, since the threads of a matrix product may sum in any order.
        weights = np.linalg.solve(weighed @ table.T + 0.1 * np.eye(len(table)), weighed @ own)
        guesses = (weights.round(4) @ table).round(6) + head_start
        chances = [sigmoid(_leads(rows, each)) for each in (own + head_start, guesses)]
        distances = _distances(rows, guesses)
        order = np.argsort(-distances, kind="stable")
        errors = np.cumsum(np.subtract(*chances)[order] ** 2)
        doubt = distances[order][errors > _ERROR * chances[0].sum()].max(initial=_LEAST_DOUBT)
        return cls(terms, weights.round(4), head_start, round(float(doubt), 4))

    def __call__(self, pairs: RowPairs) -> tuple[Floats, Mask]:
        """Return each pair's estimate, and whether it stands. Give all of a source's pairs."""
        guesses, weights = np.zeros(len(pairs.rows)), iter(self.weights)
        for values, levels in self.terms(pairs):
            guesses += next(weights) * values
            if levels is not None:
                guesses += np.append(np.fromiter(weights, float, _BLANK), 0)[levels]
        return guesses, _distances(pairs.rows, guesses + self.head_start) > self.doubt


def _leads(rows: Ints, log_odds: Floats) -> Floats:
    """Return how far each pair is ahead of its source's others, and of having no partner."""
    return log_odds - best_of_others(rows, log_odds, 0.0)


def _distances(rows: Ints, log_odds: Floats) -> Floats:
    """A pair is in doubt by itself, or beside a rival; where rows have copies, both are links."""
    return np.asarray(np.minimum(np.abs(log_odds), np.abs(_leads(rows, log_odds))))


def _trigram_weights(left: Texts, right: Texts) -> TermWeights:
    return TermWeights.fit(Texts.concat([left, right]), trigrams=True)


def _slots(words: Texts) -> Ints:
    return np.asarray(hash_texts(words) & (2**_COUNT_BITS - 1))
