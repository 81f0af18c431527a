"""A record's properties against those of the target, by the comparators of tables."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints
from linkwright.kernels.groups import best_per_group, expand_ranges
from linkwright.linkers.tables import comparators
from linkwright.linkers.tables.columns import LEVEL_EDGES, LEVELS, MISSING, Agreement

_IMAGINED_ROWS = 10
_RANDOM_PAIRS = 2_000
_MOST_VALUES = 50  # of one property, in one record or row


class Property:
    """One of the target's properties. Its kind and its rarities come from the target alone.

    Args:
        facts: Each `row` and `value`, by row.
        size: How many rows the target has.
    """

    def __init__(self, facts: pl.DataFrame, size: int) -> None:
        self.owners, self.values = facts["row"].to_numpy(), facts["value"]
        self.kind = comparators.kind_of(self.values, self.values)
        keyed = facts.select("row", key=comparators.keys(self.kind, self.values))
        keyed = keyed.drop_nulls().unique().sort("key", "row")
        self._keys, self._rows = keyed["key"], keyed["row"].to_numpy()
        self._size = size + _IMAGINED_ROWS

    @cached_property
    def is_loose(self) -> bool:
        """Whether two sources would each put it their own way, as a price or a description."""
        decimal = self.kind == "number" and self.values.str.contains(r"\d\.\d").any()
        return decimal or self.kind in ("long text", "coordinates")

    @cached_property
    def chance_counts(self) -> Ints:
        """How many random pairs of values have each level of agreement."""
        values = self.values.sort()
        rows, columns = np.random.default_rng(0).integers(len(values), size=(2, _RANDOM_PAIRS))
        some = np.flatnonzero(rows != columns)[: len(values) ** 2 // 4]
        found = comparators.compare(self.kind, values, values, rows[some], columns[some])
        levels = np.digitize(found.similarity[~np.isnan(found.similarity)], LEVEL_EDGES)
        return np.bincount(levels, minlength=LEVELS)

    def claims(self, facts: pl.DataFrame) -> "Claims":
        """Look up the `value`s that each record, or `row`, gives."""
        keys = comparators.keys(self.kind, facts["value"], alone=True).fill_null("")
        starts, ends = (
            self._keys.search_sorted(keys, side).to_numpy().astype(np.int64)
            for side in ("left", "right")
        )
        worth = np.log(self._size / np.maximum(ends - starts, 1))
        owners = facts["row"].to_numpy()
        return Claims(
            self, owners, facts["value"], self._rows, starts, ends, worth, np.log(self._size)
        )


@dataclass(frozen=True, eq=False)
class Claims:
    """Some records' values of one property.

    Args:
        rows: The target's rows. Those from `starts` to `ends` have each value.
        worth: The log-odds in an equal value: the more, the rarer (Winkler 1989).
        most: Those in a value that one row has.
    """

    property: Property
    owners: Ints
    values: pl.Series
    rows: Ints
    starts: Ints
    ends: Ints
    worth: Floats
    most: float

    def support(self, record: int, size: int) -> Floats:
        """Return what one record's values are worth to each row that has one."""
        found = np.zeros(size)
        for place in range(*self.owners.searchsorted([record, record + 1])):
            found[self.rows[self.starts[place] : self.ends[place]]] = self.worth[place]
        return found

    def agreement(self, records: Ints, rows: Ints) -> Agreement:
        """Compare the closest two values of each record and row."""
        pairs, ours = _values_of(self.owners, records)
        which, theirs = _values_of(self.property.owners, rows[pairs])
        pairs, ours, target = pairs[which], ours[which], self.property
        found = comparators.compare(
            target.kind, self.values, target.values, ours, theirs, alone=True
        )
        filled = np.flatnonzero(~np.isnan(found.similarity))
        best = filled[best_per_group(pairs[filled], found.similarity[filled], filled, 1)]
        levels, (conflict, rarity) = np.full(len(rows), MISSING), np.zeros((2, len(rows)))
        levels[pairs[best]] = np.digitize(found.similarity[best], LEVEL_EDGES)
        conflict[pairs[best]] = found.conflict[best]
        rarity[pairs[best]] = self.worth[ours[best]] / self.most
        return Agreement(levels, conflict, rarity)

    def log_odds(self, found: Agreement) -> Floats:
        """Return what this adds where there is no name for the tables' judge to weigh it with."""
        credit = np.select([found.levels == LEVELS - 1, found.levels >= LEVELS - 4], [0.8, 0.4])
        penalty = 0.5 if self.property.is_loose else 3.0
        return np.asarray(credit * found.rarity * self.most - penalty * found.conflict)


def _values_of(owners: Ints, wanted: Ints) -> tuple[Ints, Ints]:
    starts = owners.searchsorted(wanted)
    counts = owners.searchsorted(wanted, "right") - starts
    return expand_ranges(starts, np.minimum(counts, _MOST_VALUES))
