"""Headers of two rows: groups above the names, or questions and units below them."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate

from linkwright.formats.tables.header_words import header_words, is_header_word
from linkwright.formats.tables.table import Table

logger = logging.getLogger(__name__)

Row = Sequence[str | None]

_SAMPLE_ROWS = 50
_FEWEST_ROWS = 3


def under_groups(groups: Row, names: Row, below: Sequence[Row]) -> list[str | None] | None:
    """Return one header, if the first row only groups the names in the second.

    >>> under_groups(["", "Home", "", "Work", ""], ["id", "name", "city", "name", "tel"], [])
    ['id', 'Home name', 'city', 'Work name', 'tel']
    """
    given = [group for group in groups if group]
    spans = len(set(given)) < len(groups)
    if not given or not spans or any(name and _is_value(name) for name in names):
        return None
    # A cell that is merged downwards leaves its name in the upper row.
    merged = [name or group for group, name in zip(groups, names, strict=True)]
    own = [name for name in names if name]
    if not all(merged[1:]) or 2 * len(own) < len(merged):  # a saved index has no name
        return None
    lower, upper = sum(map(_is_name, set(own))), sum(map(_is_name, given))
    repeats = _recurs(names, below)
    unlike_values = any(names[place] for place in _valued(below))
    is_wide = not upper and 3 * len(set(given)) <= 2 * len(groups)
    if repeats or not (lower > upper or (unlike_values and (lower or is_wide))):
        return None
    counts = Counter(merged)
    spread: Iterable[str] = accumulate(
        (group or "" for group in groups), lambda left, group: group or left
    )
    return [
        f"{group} {name}" if counts[name] > 1 and group else name
        for group, name in zip(spread, merged, strict=True)
    ]


def without_second_header(table: Table, header: Row) -> Table:
    """Drop the rows under a header that describe its columns, as surveys' exports have."""
    while table.frame.height > 1 and _describes(header, table.frame.head(_SAMPLE_ROWS).rows()):
        logger.info("%s: read %s as part of the header", table.name, table.place(0))
        table = table.after(1)
    return table


def _describes(header: Row, rows: Sequence[Row]) -> bool:
    row = [(cell or "").strip() for cell in rows[0]]
    filled = [(name or "", cell) for name, cell in zip(header, row, strict=True) if cell]
    if all(cell.startswith('{"ImportId"') for _, cell in filled):  # Qualtrics
        return True
    below = [later for later in rows[1:] if not (later[0] or "").startswith('{"ImportId"')]
    valued = [row[place] for place in _valued(below)]
    if not any(valued) or any(map(_is_value, valued)) or _recurs(row, below):
        return False
    # A record may say "unknown" for a number, but does not speak of its own columns.
    echoes = sum(
        bool({*header_words(name)} & {*header_words(cell)})
        or is_header_word(cell)
        or "?" in cell[1:]
        for name, cell in filled
    )
    # Units stand in brackets, or only above numbers in a row that has no id.
    units = all(re.fullmatch(r"[(\[].*[)\]]", cell) for _, cell in filled) or (
        not row[0] and len(filled) == sum(map(bool, valued))
    )
    return units or (echoes >= 2 and 2 * echoes >= len(filled))


def _is_name(cell: str) -> bool:
    return is_header_word(cell) or bool(re.fullmatch(r"[a-z_]+_id(_[a-z]+)?", cell))


def _recurs(row: Row, below: Sequence[Row]) -> bool:
    """Tell whether a row shares values with later ones, in more than a stray column."""
    shared = sum(
        any(cell == later[place] for later in below) for place, cell in enumerate(row) if cell
    )
    return 4 * shared >= len(row)


def _valued(rows: Sequence[Row]) -> list[int]:
    """Return the columns that hold only numbers, dates or codes."""
    columns = ([cell for cell in column if cell] for column in zip(*rows, strict=True))
    return [
        place
        for place, cells in enumerate(columns)
        if len(cells) >= min(_FEWEST_ROWS, len(rows)) and all(map(_is_value, cells))
    ]


def _is_value(cell: str) -> bool:
    """Tell a number, a date or a code from a name such as `address 2`."""
    digits = sum(map(str.isdigit, cell))
    return digits > 0 and 3 * digits >= sum(map(str.isalpha, cell))
