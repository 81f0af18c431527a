"""Python's rows and dictionaries as tables of text."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, time
from itertools import chain
from types import NoneType
from typing import Any

import numpy as np
import polars as pl

from linkwright.core.errors import InputError
from linkwright.formats.io import limits
from linkwright.formats.tables.table import Table, blanks_as_null, frame_of

_EXACT_INTEGERS = 2**53


def scalar_text(value: Any) -> str | None:
    """Spell one value as a person would have typed it.

    >>> [scalar_text(value) for value in (7.0, 0.5, True, "")]
    ['7', '0.5', 'true', None]
    """
    if value is None or isinstance(value, str):
        return value or None
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float | np.floating):
        if value != value:
            return "NaN"
        return str(
            int(value) if value.is_integer() and abs(float(value)) <= _EXACT_INTEGERS else value
        )
    if (pandas := sys.modules.get("pandas")) and (value is pandas.NA or value is pandas.NaT):
        return None
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def from_rows(rows: Sequence[Sequence[str | None]], name: str, lines: Sequence[int]) -> Table:
    """Return rows of text, which may be ragged, as a grid."""
    widths = pl.Series(list(map(len, rows)), dtype=pl.Int64)
    width = max(map(len, rows), default=0)
    if width > limits.MAX_COLUMNS or width * len(rows) > limits.MAX_SPARSE_CELLS:
        cause = limits.TOO_MANY_COLUMNS if width > limits.MAX_COLUMNS else limits.TOO_MANY_CELLS
        raise InputError(name, cause, lines[widths.arg_max() or 0])
    table = Table(name, pl.DataFrame(), pl.Series(lines, dtype=pl.Int64), widths=widths)
    cells = ([row[i] if i < len(row) else None for row in rows] for i in range(width))
    columns = {
        str(i): _series(table, f"column {i + 1}", len(rows), values)
        for i, values in enumerate(cells)
    }
    return replace(table, frame=pl.DataFrame(columns), headed=False)


def from_records(
    records: Sequence[Mapping[Any, Any]], name: str, lines: Sequence[int] | None = None
) -> Table:
    """Return dictionaries as a table. Nested ones give dotted columns, and lists give lists."""
    table = Table(name, pl.DataFrame(), None if lines is None else pl.Series(lines, dtype=pl.Int64))
    keys = dict.fromkeys(chain.from_iterable(records))
    small = len(keys) <= limits.MAX_COLUMNS and len(keys) * len(records) <= limits.MAX_SPARSE_CELLS
    values = chain.from_iterable(record.values() for record in records)
    if small and set(map(type, chain(keys, values))) <= {str, NoneType} and None not in keys:
        # Flat text, as most JSON is once its numbers are kept as spelled, needs no walk.
        flat = [_series(table, key, len(records), [r.get(key) for r in records]) for key in keys]
        return replace(table, frame=frame_of(flat, keys))
    columns: defaultdict[str, list[Any]] = defaultdict(list)
    floats = set()
    for row, record in enumerate(records):
        try:
            cells = _flatten(record)
        except ValueError as error:
            raise table.error(row, str(error)) from error
        for key, value in cells.items():
            column = columns[key]
            if len(column) < row:
                if len(columns) * len(records) > limits.MAX_SPARSE_CELLS:
                    raise table.error(row, limits.TOO_MANY_CELLS)
                column.extend([None] * (row - len(column)))
            if type(value) is not str and not isinstance(value, list):
                if isinstance(value, float | np.floating):
                    floats.add(key)
                value = scalar_text(value)
            column.append(value)
        if len(columns) > limits.MAX_COLUMNS:
            raise table.error(row, limits.TOO_MANY_COLUMNS)
    frame = frame_of([_series(table, key, len(records), v) for key, v in columns.items()], columns)
    renamed = dict(zip(columns, frame.columns, strict=True))
    return replace(table, frame=frame, floats=frozenset(renamed[key] for key in floats))


def _flatten(record: Mapping[Any, Any]) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for field, content in record.items():
        if content is None or type(content) is str:
            leaves: Iterable[tuple[str, Any, bool]] = ((str(field), content, False),)
        else:
            leaves = _leaves(str(field), content, 2, listed=False)
        for key, value, listed in leaves:
            if listed and isinstance(items := cells.setdefault(key, []), list):
                if value == value and (text := scalar_text(value)):
                    items.append(text)
            elif key in cells:
                raise ValueError(f"two fields give the column {key!r}")
            else:
                cells[key] = value
    return cells


def _leaves(key: str, value: Any, depth: int, *, listed: bool) -> Iterator[tuple[str, Any, bool]]:
    if not isinstance(value, Mapping | list | tuple | set | frozenset | np.ndarray):
        yield key, value, listed
    elif depth > limits.MAX_NESTING:
        raise ValueError(limits.TOO_DEEP)
    elif isinstance(value, Mapping):
        for field, item in value.items():
            yield from _leaves(f"{key}.{field}", item, depth + 1, listed=listed)
    elif len(value) == 0:
        yield key, None, True
    else:
        for item in sorted(value, key=str) if isinstance(value, set | frozenset) else value:
            yield from _leaves(key, item, depth + 1, listed=True)


def _series(table: Table, name: str, height: int, values: list[Any]) -> pl.Series:
    if re.search(r"[\ud800-\udfff]", name):
        raise InputError(table.name, f"the key {name!r:.80} holds half of a surrogate pair")
    values.extend([None] * (height - len(values)))
    try:
        if list not in set(map(type, values)):
            return blanks_as_null(pl.Series(values, dtype=pl.String))
        # One flat column, grouped again, is far quicker than a Polars list per row.
        lists = [value if isinstance(value, list) else [value or None] for value in values]
        flat = pl.DataFrame(
            {
                "row": np.repeat(np.arange(height), [len(items) or 1 for items in lists]),
                "item": pl.Series(
                    [item for items in lists for item in items or [None]], dtype=pl.String
                ),
            }
        )
        grouped = flat.group_by("row", maintain_order=True).agg(pl.col("item").drop_nulls())
        return grouped["item"]
    except UnicodeError as error:
        broken = getattr(error, "object", None)
        holds = (v == broken or (isinstance(v, list) and broken in v) for v in values)
        row = next((row for row, found in enumerate(holds) if found), 0)
        raise table.error(row, f"{name!r} holds half of a surrogate pair") from error
