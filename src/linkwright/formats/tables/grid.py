"""Finding the table in a grid of cells, as CSV files and spreadsheets hold it."""

import ast
import json
import logging
import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import compress

import polars as pl

from linkwright.core.errors import InputError, warn
from linkwright.formats.tables.header_words import is_header_word, shape
from linkwright.formats.tables.headers import under_groups, without_second_header
from linkwright.formats.tables.table import Table, frame_of

logger = logging.getLogger(__name__)

HeaderTest = Callable[[Table], bool]

_TOP_ROWS = 50
_TITLE_ROWS = 8
_TOTAL = re.compile(r"(?i)((grand )?tota(l[es]?|al)|sum(me|a)?|gesamt|razem|итого|合计|合計):?")
_QUOTED = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
_LIST = rf"^\[\s*(?:{_QUOTED}(?:\s*,\s*{_QUOTED})*)?\s*\]$"


def starts_with_header(table: Table) -> bool:
    """Take the first row for a header, unless it starts with a code like those below it."""
    first, *below = table.frame.to_series().head(_TOP_ROWS)
    row = table.frame.row(0)
    numbered = row == tuple(map(str, range(len(row))))  # pandas' default header
    if not first or not below or numbered or any(map(is_header_word, row)):
        return True
    pattern = shape(first)
    if "0" not in pattern or any(shape(cell or "") != pattern for cell in below):
        return True
    warn(f"{table.name}: found no header, so {table.place(0)} is read as data")
    return False


def find_table(grid: Table, has_header: HeaderTest) -> Table:
    """Drop blank rows, blank columns and a title, name the columns, and refuse ragged rows."""
    used = pl.repeat(False, grid.frame.height, eager=True)
    for column in grid.frame:
        if not used.all():
            used |= column.str.contains(r"\S").fill_null(False)
    if not used.any():
        raise InputError(grid.name, "the file is empty")
    table = grid.keep(used)
    title, grouped = _top(table)
    if title:
        above = "header's groups" if grouped else "title"
        logger.info("%s: skipped the %s above %s", table.name, above, table.place(title))
        table = table.after(title)
    _refuse_ragged(table)
    kept = [column.null_count() < len(column) for column in table.frame]
    columns = list(compress(table.frame, kept))
    table = replace(table, frame=pl.DataFrame(columns), widths=None)
    header: list[str | None] = [None] * len(columns)
    if grouped:
        header = list(compress(grouped, kept))
        table = without_second_header(table.after(1), header)
    elif has_header(table):
        header = [cell and cell.strip() for cell in table.frame.row(0)]
        table = without_second_header(table.after(1), header)
    for given, count in Counter(header).items():
        if given and count > 1:
            warn(f"{table.name}: the header {given!r} is repeated; later copies are numbered")
    table = _without_total(table)
    frame = frame_of([lists_from_text(column) for column in table.frame], header)
    return replace(table, frame=frame, headed=True)


def _top(table: Table) -> tuple[int, list[str | None] | None]:
    """Count the rows above the columns' names, and give those names if they stand in groups."""
    rows = [
        [(cell or "").strip() or None for cell in row] for row in table.frame.head(_TOP_ROWS).rows()
    ]
    lines = list(range(len(rows)) if table.lines is None else table.lines.head(_TOP_ROWS))
    count = 0
    while count + 1 < len(rows) and _is_title(rows[count:], lines[count:]):
        count += 1
    # The groups are either the first row that is left, or the last that passed for a title.
    for upper in (count, count - 1) if count else (0,):
        if upper + 2 < len(rows):
            used = [any(column) for column in zip(*rows[upper:], strict=True)]
            groups, names, *below = (list(compress(row, used)) for row in rows[upper:])
            needed = upper == count or len(set(names) - {None}) < len(names)
            if needed and (header := under_groups(groups, names, below)):
                return upper + 1, [header.pop(0) if is_used else None for is_used in used]
    return count, None


def _is_title(rows: list[list[str | None]], lines: list[int]) -> bool:
    """Tell whether the first of these rows stands above the table instead of in it."""
    row, cells = rows[0], [cell for cell in rows[0] if cell]
    counts = [sum(cell is not None for cell in later) for later in rows]
    headers = [sum(map(is_header_word, later)) for later in rows[:_TITLE_ROWS]]
    fullest = max(counts[1:])
    first_full = counts.index(fullest, 1)
    set_apart = first_full < _TITLE_ROWS and lines[first_full] - lines[first_full - 1] > 1
    if cells[0].startswith("# ") and not any(map(is_header_word, cells)):
        return True
    if len(cells) >= fullest:
        return len(cells) == 1 and headers[1] > headers[0] and (set_apart or " " in cells[0])
    if any(n > len(cells) and h > headers[0] for n, h in zip(counts, headers, strict=False)):
        return True
    # A header over a saved index, or a first row of data with a gap in it.
    if headers[0] == len(cells) or (row[0] is None and len(cells) == fullest - 1 > 1):
        return False
    if row[0] and "0" in shape(row[0]) and shape(row[0]) == shape(rows[first_full][0] or ""):
        return False
    return len(cells) == 1 or set_apart


def _without_total(table: Table) -> Table:
    """Drop a last row that is called a total, if it is one: Total is also a company."""
    last = table.frame.height - 1
    cells = [cell.strip() for cell in table.frame.row(last) if cell] if last > 1 else []
    if not cells or not _TOTAL.fullmatch(cells[0]):
        return table
    if not any(map(_adds_up, table.frame)):
        return table
    logger.info("%s: skipped the total on %s", table.name, table.place(last))
    return table.keep(pl.int_range(last + 1, eager=True) < last)


def _adds_up(column: pl.Series) -> bool:
    if column.dtype != pl.String or not re.fullmatch(r"[\W\d]+", column[-1] or ""):
        return False
    for point in ".,":
        digits = column.str.replace_all(rf"[^-\d{point}]", "").str.replace(",", ".")
        numbers = digits.cast(pl.Float64, strict=False)
        if numbers[-1] and math.isclose(numbers[:-1].sum(), numbers[-1], rel_tol=1e-4):
            return True
    return False


def _refuse_ragged(table: Table) -> None:
    if table.widths is None or table.widths.n_unique() == 1:
        return
    expected, below = table.widths[0], table.widths[1:]
    if below.n_unique() == 1:
        # A separator at the end of the header alone, or of every other line, loses nothing.
        extra = table.frame[:, min(expected, below[0]) :]
        if all(column.null_count() == len(column) for column in extra):
            return
    row = int((table.widths != expected).arg_true()[0])
    found = table.widths[row]
    hint = "; quote any value that holds the separator" if found > expected else ""
    raise table.error(
        row, f"expected {expected} fields as on {table.place(0)}, found {found}{hint}"
    )


def lists_from_text(column: pl.Series) -> pl.Series:
    """Read a column as lists if every cell is one, as JSON or as Python prints it."""
    looks = (cells.str.contains(_LIST).all() for cells in (column.head(100), column))
    if column.null_count() == len(column) or not all(looks):
        return column
    try:
        return pl.Series(
            column.name, [cell and _parse_list(cell) for cell in column], dtype=pl.List(pl.String)
        )
    except (ValueError, SyntaxError):
        return column


def _parse_list(cell: str) -> list[str]:
    try:
        return list(json.loads(cell))
    except ValueError:
        return list(ast.literal_eval(cell))


def without_midnight(texts: pl.DataFrame) -> pl.DataFrame:
    """Spell as a date what a sheet or a database gives as its first second, and blanks as null."""
    cells = pl.all().str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "$1").replace("", None)
    return texts.select(cells)


def lists_as_text(frame: pl.DataFrame) -> pl.DataFrame:
    """Spell lists and structs as JSON, for formats whose cells hold one value."""
    spell = partial(json.dumps, ensure_ascii=False, default=str)
    return frame.with_columns(
        pl.Series(
            column.name, [None if v is None else spell(v) for v in column.to_list()], pl.String
        )
        for column in frame
        if column.dtype.is_nested()
    )
