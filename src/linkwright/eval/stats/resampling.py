"""Outcomes summed by unit, and the two ways of resampling units.

The bootstrap is Efron's (1979). The paired swap is Fisher's randomisation test, as Noreen (1989)
and Yeh (COLING 2000) apply it to precision, recall and F1. Both work on the distinct rows of the
units' sums, so a million items that are each right or wrong cost no more than two.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import gammaln

from linkwright.core.arrays import Floats, Ints
from linkwright.eval.metric import Metric

_BOOTSTRAPS = 2_000
_MOST_ROWS = 1_000
_MOST_EXACT = 20_000
_BATCH = 2_000


@dataclass(frozen=True, eq=False)
class UnitSums:
    """The additive columns of one or more systems, summed over the same units.

    Args:
        sums: One array per system, of shape (units, columns).
        sizes: For each metric, how many items of each unit count towards it.
    """

    columns: tuple[str, ...]
    sums: tuple[Floats, ...]
    sizes: Mapping[str, Floats]

    @classmethod
    def of(cls, outcomes: Sequence[pl.DataFrame], metrics: Iterable[Metric]) -> "UnitSums":
        """Sum by `unit`. A unit or a column that a system lacks counts as zero there."""
        reads: dict[str, set[str]] = {}
        for metric in metrics:
            reads.setdefault(metric.name, set()).update(metric.columns)
        columns = tuple(sorted(set().union(*reads.values())))
        units = pl.concat([_unit_names(rows) for rows in outcomes])
        # Codes in sorted order keep the result independent of the order of the rows.
        codes = units.rank("dense").to_numpy().astype(np.intp) - 1
        count = int(codes.max(initial=-1)) + 1
        sums, sizes = [], {name: np.zeros(count) for name in reads}
        ends = np.cumsum([rows.height for rows in outcomes])
        for rows, own in zip(outcomes, np.split(codes, ends[:-1]), strict=True):
            table = np.zeros((count, len(columns)), order="F")
            counted = {name: np.zeros(rows.height, bool) for name in reads}
            for position, column in enumerate(columns):
                if column in rows.columns:
                    values = rows[column].cast(pl.Float64).fill_null(0).to_numpy()
                    table[:, position] = np.bincount(own, values, count)
                    nonzero = values != 0
                    for name in (name for name in reads if column in reads[name]):
                        counted[name] |= nonzero
            for name, mask in counted.items():
                sizes[name] += np.bincount(own[mask], minlength=count)
            sums.append(table)
        return cls(columns, tuple(sums), sizes)

    def score(self, metric: Metric, sums: Floats) -> Floats:
        """Apply a metric to sums whose last axis is this table's columns."""
        return metric(dict(zip(self.columns, np.moveaxis(sums, -1, 0), strict=True)))

    def effective_units(self, metric: Metric) -> float:
        """Return Kish's count, by which a few large units among small ones are only a few."""
        sizes = self.sizes[metric.name]
        return float(sizes.sum() ** 2 / (sizes**2).sum()) if sizes.any() else 0.0

    def bootstrap(self, seed: int) -> list[Floats]:
        """Draw the same units for every system. Return each one's (resamples, columns) sums."""
        random = np.random.default_rng(seed)
        rows, counts = _condensed(np.hstack(self.sums), random)
        if not len(rows):
            return [np.zeros((_BOOTSTRAPS, len(self.columns))) for _ in self.sums]
        drawn = random.multinomial(counts.sum(), counts / counts.sum(), _BOOTSTRAPS)
        return list(np.hsplit(drawn.astype(np.float64) @ rows, len(self.sums)))

    def swaps(self, resamples: int, seed: int) -> tuple[Floats, Floats]:
        """Swap two systems' outputs on random units, in every way if there are few.

        Return what each swap moves from the second's sums to the first's, and its chance.
        The first swap moves nothing.
        """
        random = np.random.default_rng(seed)
        gaps = self.sums[1] - self.sums[0]
        rows, counts = _condensed(gaps[gaps.any(axis=1)], random)
        if not len(rows):
            return np.zeros((1, len(self.columns))), np.ones(1)
        if np.log(counts + 1).sum() <= np.log(_MOST_EXACT):
            taken = np.indices(tuple(counts + 1)).reshape(len(counts), -1).T
            ways = gammaln(counts + 1) - gammaln(taken + 1) - gammaln(counts - taken + 1)
            return taken @ rows, np.exp(ways.sum(axis=1) - counts.sum() * np.log(2))
        moved = [np.zeros((1, len(self.columns)))]
        repeated = counts > 1
        for done in range(0, resamples, _BATCH):
            size = min(_BATCH, resamples - done)
            swapped = random.integers(0, 2, (size, len(rows)), np.int8).astype(np.float64)
            swapped[:, repeated] = random.binomial(counts[repeated], 0.5, (size, repeated.sum()))
            moved.append(swapped @ rows)
        return np.vstack(moved), np.full(resamples + 1, 1 / (resamples + 1))


def _unit_names(rows: pl.DataFrame) -> pl.Series:
    return rows["unit"].cast(pl.String).fill_null("")


def _condensed(rows: Floats, random: np.random.Generator) -> tuple[Floats, Ints]:
    """Return the distinct rows with their counts, or random blocks of rows if too many differ."""
    if not rows.size:
        return rows[:0], np.zeros(0, np.int64)
    # A fixed random projection tells rows apart far faster than sorting them whole.
    weights = np.random.default_rng(0).uniform(1, 2, (rows.shape[1],))
    keys = (rows * weights).sum(axis=1)
    _, first, counts = np.unique(keys, return_index=True, return_counts=True)
    if len(first) <= _MOST_ROWS:
        return rows[first], counts
    # Blocks of independent units are independent too, so they resample to the same spread.
    blocks = random.permutation(len(rows)) % _MOST_ROWS
    sums = np.column_stack([np.bincount(blocks, column) for column in rows.T]).astype(np.float64)
    return sums, np.ones(_MOST_ROWS, np.int64)
