"""Telling a header from a first link, and which column of a table of links is which."""

import re
from collections.abc import Container

import polars as pl

from linkwright.core.errors import InputError, warn
from linkwright.formats.tables import header_words as known
from linkwright.formats.tables.columns import is_row_index
from linkwright.formats.tables.header_words import header_key, header_words, shape
from linkwright.formats.tables.table import Table

_ID = "(?:id|ids|uri|iri|key|uniqueid|recid|recordid|index|instanceid)"


def _side(words: str, letters: str) -> list[re.Pattern[str]]:
    """Return the headers of one side's ids, the surest first."""
    thing = "(?:entity|ent|record|rec|node)"
    return [
        re.compile(f"(?:{words}){thing}?{_ID}"),
        re.compile(f"{_ID}(?:{words}|{letters})|(?:{letters}){_ID}|{thing}(?:{letters}){_ID}?"),
        re.compile(f"(?:{words}){thing}?"),
    ]


_SOURCE = _side("source|src|subject|left|ltable|from|query|mention|tablea", "l|a|1")
_TARGET = _side("target|tgt|trg|dst|object|right|rtable|to|candidate|tableb|corpus", "r|b|2")
_NUMBERS = {
    "rank": ("rank",),
    "score": ("score", "similarity", "similarityscore", "sim", "confidence", "matchscore",
              "matchweight", "weight", "measure"),
    "probability": ("probability", "matchprobability", "prob", "proba"),
}  # fmt: skip
_NUMBER = re.compile(r"[-+]?(\d*[.,]?\d+(e[-+]?\d+)?%?|nan|inf)", re.IGNORECASE)
_PLAIN_WORDS = re.compile(r"[^\W\d]+([ .-][^\W\d]+)*")
_SAMPLE_ROWS = 1000


def starts_with_header(table: Table, sources: Container[str], targets: Container[str]) -> bool:
    """Judge the first row of a table of links. A doubtful call is never silent."""
    row = [(cell or "").strip() for cell in table.frame.row(0)]
    below = [[cell.strip() for cell in c[1:_SAMPLE_ROWS] if cell] for c in table.frame]
    if len(row) < 2:
        return False
    first, second = row[:2]
    if (first in sources and second in targets) or (first in targets and second in sources):
        return False
    if len(row) > 2 and (not first or row == [str(number) for number in range(len(row))]):
        return True  # as pandas writes it
    if _find(row, _SOURCE) and _find(row, _TARGET) and not _fits(first, below[0]):
        return True
    for cell, cells in zip(row[2:], below[2:], strict=True):
        if cell and cells and all(map(_NUMBER.fullmatch, cells)):
            return not _NUMBER.fullmatch(cell)
    if any(cell in sources or cell in targets for cell in row[:2]):
        return False
    pair = list(zip(row[:2], below[:2], strict=True))
    if any(not cell or _fits(cell, cells) for cell, cells in pair):
        return False
    worded = [_is_header_like(cell) for cell in row[:2]]
    # A plain word above nothing but codes, or above nothing but known ids, is no id.
    unlike = [
        bool(cells and (_PLAIN_WORDS.fullmatch(cell) or _is_header_like(cell)))
        and (
            not any(map(_PLAIN_WORDS.fullmatch, cells))
            or all(other in sources or other in targets for other in cells)
        )
        for cell, cells in pair
    ]
    # Headers in one case hide their words: IDABT, abtid.
    joined = first != second and all(re.fullmatch(r"(?i)id[a-z]+|[a-z]+id", c) for c in row[:2])
    if (any(worded) or joined) and any(unlike):
        return True
    if all(worded) and not any(below):
        return True
    if any(cells and all(map(_is_header_like, cells[:20])) for cells in below[:2]):
        return False
    is_header = all(worded) or all(unlike)
    place = f"{table.name}, {table.place(0)}: read {first!r}, {second!r} as"
    if is_header:
        warn(f"{place} a header; if it is a link, put the header source_id, target_id above it")
    elif any(worded) or joined or (any(unlike) and len(below[0]) >= 5):
        warn(f"{place} a link; if it is a header, rename the columns source_id and target_id")
    return is_header


def find_roles(table: Table) -> dict[str, str]:
    """Map `source_id`, `target_id` and any of `rank`, `score`, `probability` to their columns."""
    frame = table.frame
    headers = {header_key(header): header for header in reversed(frame.columns)}
    roles = {
        role: found[0]
        for role, keys in _NUMBERS.items()
        if (found := [headers[key] for key in keys if key in headers])
        and (header_key(found[0]) == role or _is_numeric(frame[found[0]]))
    }
    free = [header for header in frame.columns if header not in roles.values()]
    source, target = _find(free, _SOURCE), _find(free, _TARGET)
    free = [header for header in free if header not in (source, target)]
    unheaded = all(re.fullmatch(r"column_\d+", header) for header in frame.columns)
    if not unheaded and len(free) > (source is None) + (target is None):
        free = [header for header in free if not is_row_index(frame[header])]
        id_like = [header for header in free if known.ID.intersection(header_words(header))]
        if len(id_like) >= (source is None) + (target is None):
            free = id_like[1:] if len(id_like) > 2 and header_key(id_like[0]) == "id" else id_like
    for role, header in (("source_id", source), ("target_id", target)):
        if header is None and not free:
            raise InputError(table.name, "expected two columns, a source id and a target id")
        roles[role] = header or free.pop(0)
    if frame.width == 3 and len(roles) == 2:
        third = frame[:, 2]
        unnamed = third.name in ("column_3", "column_2", "2")
        if unnamed and third.name not in roles.values() and _is_numeric(third):
            roles["score"] = third.name
    return roles


def _find(headers: list[str], patterns: list[re.Pattern[str]]) -> str | None:
    matches = (h for pattern in patterns for h in headers if pattern.fullmatch(header_key(h)))
    return next(matches, None)


def _fits(cell: str, cells: list[str]) -> bool:
    """Tell whether a cell is a number, or a code with the letters of another in its column."""
    if _NUMBER.fullmatch(cell):
        return True
    letters = re.sub(r"\d+", "0", cell)
    return "0" in shape(cell) and any(re.sub(r"\d+", "0", other) == letters for other in cells)


def _is_header_like(cell: str) -> bool:
    key = header_key(cell)
    if _find([cell], _SOURCE + _TARGET) or known.is_header_word(cell):
        return True
    return bool(re.fullmatch(r"[^\W\d][\w .-]*", cell) and not re.search(r"\d\d", cell)) and (
        bool((known.ID | known.WEAK_ID).intersection(header_words(cell)))
        or bool(re.fullmatch(r"(col|column|kg|table|dataset|file)[ab12]", key))
    )


def _is_numeric(column: pl.Series) -> bool:
    cells = column.drop_nulls().head(_SAMPLE_ROWS)
    return column.dtype == pl.String and all(_NUMBER.fullmatch(cell.strip()) for cell in cells)
