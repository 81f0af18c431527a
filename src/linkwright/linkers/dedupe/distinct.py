"""A table's distinct rows, so that copies are compared once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from linkwright.core.arrays import Ints
from linkwright.core.entities import Entities
from linkwright.linkers.tables.naming import columns_of
from linkwright.text.stand_ins import without_stand_ins

_BETWEEN_CELLS = " \x1f"


@dataclass(frozen=True, eq=False)
class DistinctRows:
    """Rows that differ by more than case, in the order of their text and so not of the input.

    Args:
        texts: Each one's cells end to end, the name first.
        firsts: Each one's first row in the table.
        places: Which of them each row of the table is.
    """

    rows: Entities
    texts: pl.Series
    firsts: Ints
    places: Ints

    @classmethod
    def of(cls, table: Entities, marks: Sequence[Ints] = ()) -> "DistinctRows":
        """Find them. Rows that differ in any of `marks` are kept apart too."""
        cells = [table.table["labels"].list.join("; "), *columns_of(table).values()]
        joined = pl.concat_str([c.fill_null("") for c in cells], separator=_BETWEEN_CELLS)
        keys = pl.select(text=joined.str.to_lowercase()).with_columns(
            pl.Series(f"mark {place}", mark) for place, mark in enumerate(marks)
        )
        ordered = keys.with_row_index().sort(keys.columns, maintain_order=True)
        changes = pl.any_horizontal(pl.col(c).ne_missing(pl.col(c).shift()) for c in keys.columns)
        starts = ordered.select(changes).to_series()
        order = ordered["index"].to_numpy().astype(np.int64)
        firsts, places = order[starts.to_numpy()], np.empty(len(table), np.int64)
        places[order] = np.cumsum(starts.to_numpy()) - 1
        return cls(table.take(firsts), ordered["text"].filter(starts), firsts, places)

    def __len__(self) -> int:
        return len(self.firsts)

    @property
    def copies(self) -> Ints:
        """How many rows of the table each stands for."""
        return np.bincount(self.places, minlength=len(self))

    def vague_copies(self) -> Ints:
        """Return the rows with copies that say so little that those may be other things."""
        cells = [self.rows.names, *columns_of(self.rows).values()]
        usual = np.sum([column.is_not_null().to_numpy() for column in cells], axis=0)
        copied = np.flatnonzero(self.copies > 1)
        real = [
            without_stand_ins(column.gather(copied)).is_not_null().to_numpy() for column in cells
        ]
        return np.asarray(copied[2 * np.sum(real, axis=0) <= np.median(usual[self.places])])
