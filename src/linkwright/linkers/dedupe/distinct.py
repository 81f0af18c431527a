"""A table's distinct rows, so that copies are compared once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from linkwright.core.arrays import Ints, Mask
from linkwright.core.entities import Entities
from linkwright.linkers.tables.naming import columns_of
from linkwright.text.stand_ins import without_stand_ins

_BETWEEN_CELLS = " \x1f"


@dataclass(frozen=True, eq=False)
class DistinctRows:
    """Rows that differ by more than case, in the order of their text and so not of the input.

    Args:
        firsts: Each one's first row in the table.
        places: Which of them each row of the table is.
    """

    rows: Entities
    firsts: Ints
    places: Ints

    @classmethod
    def of(cls, table: Entities, marks: Sequence[Ints] = ()) -> "DistinctRows":
        """Find them. Rows that differ in any of `marks` are kept apart too."""
        cells = pl.DataFrame(columns_of(table))
        order, starts = _in_order(row_texts(table).str.to_lowercase(), marks)
        firsts, places = order[starts], np.empty(len(table), np.int64)
        places[order] = np.cumsum(starts) - 1
        # The description is a column like any other, so that all parts of the rows have it.
        cells = cells[firsts] if cells.width else cells
        names = table.table.select("id", "labels")[firsts]
        # The cells as they were written would take as much memory again.
        origin = replace(table.origin, rows=None if table.origin.rows is None else names[:, :1])
        rows = Entities(names, cells, origin=origin)
        return cls(rows, firsts, places)

    def __len__(self) -> int:
        return len(self.firsts)

    @property
    def copies(self) -> Ints:
        """How many rows of the table each stands for."""
        return np.bincount(self.places, minlength=len(self))

    def filled_counts(self) -> Ints:
        """Return how many rows of the table have no filled cell, one, two and so on."""
        cells = [self.rows.names, *columns_of(self.rows).values()]
        filled = np.sum([column.is_not_null().to_numpy() for column in cells], axis=0)
        return np.bincount(filled[self.places], minlength=len(cells) + 1)

    def vague_copies(self, filled_counts: Ints | None = None) -> Ints:
        """Return the rows with copies that say so little that those may be other things.

        Args:
            filled_counts: Those of the whole table, if these are only some of its rows.
        """
        below = np.cumsum(self.filled_counts() if filled_counts is None else filled_counts)
        median = np.searchsorted(below, [(below[-1] - 1) // 2, below[-1] // 2], "right").mean()
        copied = np.flatnonzero(self.copies > 1)
        real = [
            without_stand_ins(column.gather(copied)).is_not_null().to_numpy()
            for column in (self.rows.names, *columns_of(self.rows).values())
        ]
        return np.asarray(copied[2 * np.sum(real, axis=0) <= median])


def row_texts(rows: Entities) -> pl.Series:
    """Return each row's cells end to end, the name first."""
    cells = [rows.table["labels"].list.join("; "), *columns_of(rows).values()]
    joined = pl.concat_str([c.fill_null("") for c in cells], separator=_BETWEEN_CELLS)
    return pl.select(text=joined).to_series()


def _in_order(texts: pl.Series, marks: Sequence[Ints]) -> tuple[Ints, Mask]:
    """Return the order of the rows, and which in that order differ from the one before."""
    keys = texts.to_frame().with_columns(pl.Series(f"mark {n}", m) for n, m in enumerate(marks))
    ordered = keys.with_row_index().sort(keys.columns, maintain_order=True)
    changes = pl.any_horizontal(pl.col(c).ne_missing(pl.col(c).shift()) for c in keys.columns)
    starts = ordered.select(changes).to_series()
    return ordered["index"].to_numpy().astype(np.int64), starts.to_numpy()
