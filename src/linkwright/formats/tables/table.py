"""A table of text that remembers where its rows came from."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import polars as pl

from linkwright.core.errors import InputError


@dataclass(frozen=True, eq=False)
class Table:
    """What every table reader gives.

    Args:
        name: The file, or a word for data held in memory.
        frame: Columns of text or of lists of text. An empty cell is null.
        lines: Each row's line in its file; `None` where there are only row numbers.
        headed: False while the header, if there is one, is still among the rows.
        widths: How many fields each line had, in formats whose rows can be ragged.
        floats: The columns where `NaN` was a number and not somebody's text.
        index: A pandas frame's index, which gives the ids where no other column does.
        levels: The columns that came from that index.
    """

    name: str
    frame: pl.DataFrame
    lines: pl.Series | None = None
    headed: bool = True
    widths: pl.Series | None = None
    floats: frozenset[str] = frozenset()
    index: pl.Series | None = None
    levels: tuple[str, ...] = ()

    def place(self, row: int) -> str:
        """Say where a row is."""
        return f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"

    def error(self, row: int, cause: str) -> InputError:
        """Return an error located at a row."""
        if self.lines is None:
            return InputError(self.name, f"{self.place(row)}: {cause}")
        return InputError(self.name, cause, self.lines[row])

    def keep(self, mask: pl.Series) -> "Table":
        """Return the rows where `mask` is true. Rows without lines take their old numbers."""
        if mask.all():
            return self
        lines = pl.int_range(1, len(mask) + 1, eager=True) if self.lines is None else self.lines
        widths = None if self.widths is None else self.widths.filter(mask)
        return replace(self, frame=self.frame.filter(mask), lines=lines.filter(mask), widths=widths)

    def after(self, count: int) -> "Table":
        """Return all but the first `count` rows."""
        return self.keep(pl.int_range(self.frame.height, eager=True) >= count)


def first_true(mask: pl.Series) -> int | None:
    """Return the first position where `mask` is true."""
    return int(mask.arg_true()[0]) if mask.any() else None


def trimmed(column: pl.Series) -> pl.Series:
    """Strip the space around each text. What is left blank becomes null, or leaves its list."""
    if column.dtype == pl.List:
        return column.list.eval(pl.element().str.strip_chars().replace("", None)).list.drop_nulls()
    stripped = column.str.strip_chars()
    is_same = (stripped.str.len_bytes() == column.str.len_bytes()).all()  # so no copy is kept
    return blanks_as_null(column if is_same else stripped)


def blanks_as_null(column: pl.Series) -> pl.Series:
    """Make empty texts null. Looking first is far quicker, which tells in a wide table."""
    return column.replace("", None) if (column == "").any() else column


def frame_of(columns: Sequence[pl.Series], names: Iterable[str | None]) -> pl.DataFrame:
    """Put columns side by side, under names made distinct."""
    return pl.DataFrame(dict(zip(distinct_names(names), columns, strict=True)))


def distinct_names(names: Iterable[str | None]) -> list[str]:
    """Give every column a name of its own.

    >>> distinct_names(["a", None, "a"])
    ['a', 'column_2', 'a_2']
    """
    wanted = [name or f"column_{number}" for number, name in enumerate(names, 1)]
    # Polars would take these for patterns that select other columns.
    wanted = [f"{name}_" if re.fullmatch(r"(?s)\*|\^.*\$", name) else name for name in wanted]
    reserved, given = set(wanted), dict[str, None]()
    copies: dict[str, int] = {}
    for name in wanted:
        free, copy = name, copies.get(name, 1)
        while free in given or (copy > 1 and free in reserved):
            copy += 1
            free = f"{name}_{copy}"
        given[free], copies[name] = None, copy
    return list(given)
