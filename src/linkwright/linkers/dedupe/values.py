"""Cells as numbers that are equal where they are, and how common each value is."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints
from linkwright.core.entities import Entities
from linkwright.linkers.tables.naming import columns_of

BLANK = 0


def cell_hashes(rows: Entities) -> Ints:
    """Return a column for the names, and one for each other column. Case does not count."""
    cells = [rows.names, *columns_of(rows).values()]
    hashes = [c.cast(pl.String).str.to_lowercase().hash() * c.is_not_null() for c in cells]
    return np.column_stack([column.to_numpy() for column in hashes])


@dataclass(frozen=True, eq=False)
class ValueCounts:
    """The values that several rows of a sample have, for each column of `cell_hashes`.

    Args:
        size: How many rows the whole table has.
        hashes: In order, and ending with one that is above all.
        shares: The share of the other filled cells that have each.
    """

    size: int
    hashes: list[Ints]
    shares: list[Floats]

    @classmethod
    def of(cls, sample: Entities, size: int) -> "ValueCounts":
        """Count them."""
        hashes, shares = [], []
        for column in cell_hashes(sample).T:
            values, counts = np.unique(column[column != BLANK], return_counts=True)
            hashes.append(np.append(values[counts > 1], ~np.uint64(0)))
            shares.append(np.append(counts[counts > 1] - 1, 0) / (counts.sum() + 1))
        return cls(size, hashes, shares)

    def rarities(self, rows: Entities) -> Floats:
        """Return minus the logarithm of the share of the table that has each cell's value."""
        found = []
        for column, known, shares in zip(
            cell_hashes(rows).T, self.hashes, self.shares, strict=True
        ):
            places = np.searchsorted(known, column)
            found.append(shares[places] * (known[places] == column))
        return np.asarray(-np.log(np.column_stack(found) + 1 / (self.size + 1)), np.float32)
