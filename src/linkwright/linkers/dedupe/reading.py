"""Reading the tables of a job, and stacking them with like columns under one header."""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from linkwright.core.entities import Entities
from linkwright.core.errors import InputError
from linkwright.core.system.addresses import without_password
from linkwright.formats import read_entities, read_table
from linkwright.formats.tables.columns import is_row_index
from linkwright.formats.tables.frames import from_frame, is_frame
from linkwright.formats.tables.header_words import header_key
from linkwright.formats.tables.records import from_records
from linkwright.formats.tables.table import distinct_names
from linkwright.linkers.dedupe.options import DedupeOptions, as_list
from linkwright.linkers.tables.candidates import RecordOverlap
from linkwright.linkers.tables.comparison import compare
from linkwright.pipeline.notes import describe
from linkwright.sources.clusters.stack import Stack, as_entities, is_called
from linkwright.text.normalise import words

_SAMPLE_ROWS = 2_000

_logger = logging.getLogger(__name__)


def read_tables(options: DedupeOptions) -> dict[str, Entities]:
    """Return each table under its name: the one given, or else its file's."""
    tables, names, given = {}, as_list(options.names), options.tables
    files = [
        without_password(os.fspath(t)) if isinstance(t, str | os.PathLike) else None for t in given
    ]
    shorts = [file and Path(file).name for file in files]
    for place, (data, file, short) in enumerate(zip(given, files, shorts, strict=True)):
        unnamed = f"table{place + 1 if len(given) > 1 else ''}"
        called = names[place] if names else short or unnamed
        table = _read(data, called, options)
        name = called if names or not file else table.origin.name
        if file and not names and shorts.count(short) > 1 and "://" not in file:
            name = Path(file).as_posix()
        if name in tables:
            raise InputError(name, "this table is given twice")
        _logger.info("reading %s", describe(table))
        tables[name] = table
    return tables


def columns_for(options: DedupeOptions) -> tuple[str | None, list[str]]:
    """Return the id column and the name columns that are given for a job's only file."""
    name = next(iter(as_list(options.names)), Path(options.tables[0]).name)
    ids, labels = (_for_table(given, name) for given in (options.id_column, options.label_columns))
    return next(iter(ids), None), labels


def stacked(
    tables: Mapping[str, Entities], stored: Stack, paired: Sequence[tuple[str, str]]
) -> Stack:
    """Return the rows of these tables, under headers that agree with those of the stored rows.

    Args:
        paired: Headers that the user says are one column.
    """
    stack = Stack()
    for name, table in tables.items():
        own, earlier = _as_stack(name, table), stored.above(stack)
        if earlier.headers:
            own = _aligned(own, earlier, paired)
        elif len(tables) == 1 and table.origin.rows is not None:
            vars(own)["entities"] = table  # as it would be read again
        stack = stack.above(own)
    return stack


def _read(data: Any, name: str, options: DedupeOptions) -> Entities:
    ids, labels = (_for_table(given, name) for given in (options.id_column, options.label_columns))
    if options.number_rows:
        data, ids = _numbered(data, name)
    try:
        table = read_entities(
            data, id_column=next(iter(ids), None), label_columns=labels, name=name
        )
    except InputError as error:
        if not error.cause.startswith("duplicate id"):
            raise
        cause = f"{error.cause}; --number-rows takes the rows' numbers as their ids"
        raise InputError(error.path, cause, error.line) from error
    if table.origin.kind != "table":
        raise InputError(table.origin.name, "only tables can be deduplicated, and this is not one")
    if options.number_rows and table.origin.rows is not None:
        table.origin = replace(table.origin, rows=table.origin.rows.drop(ids), id_column=None)
    return table


def _for_table(given: Any, name: str) -> list[str]:
    """Return the columns that an option names for this table: as `TABLE:COLUMN`, or for all."""
    if isinstance(given, Mapping):
        return [c for table, each in given.items() if is_called(name, table) for c in as_list(each)]
    parts = [text.rpartition(":") for text in as_list(given)]
    own = [column for table, _, column in parts if table and is_called(name, table)]
    return own or [column for table, _, column in parts if not table]


def _numbered(data: Any, name: str) -> tuple[pl.DataFrame, list[str]]:
    if isinstance(data, str | os.PathLike):
        frame = read_table(data)
    else:
        frame = (from_frame(data, name) if is_frame(data) else from_records(list(data), name)).frame
    header = distinct_names([*frame.columns, "row"])[-1]
    return frame.with_row_index(header, 1), [header]


def _as_stack(name: str, table: Entities) -> Stack:
    origin, labels = table.origin, table.origin.label_columns
    if origin.rows is None:
        columns = [
            table.table["labels"].alias("name"),
            table.table["description"],
            *table.properties,
        ]
        columns = [c for c in columns if c.count() or c.name == "name"]
        columns = [*map(pl.Series.alias, columns, distinct_names(c.name for c in columns))]
        labels = ("name",)
    else:
        unused = {c.name for c in origin.rows if c.name == origin.id_column or is_row_index(c)}
        columns = [c for c in origin.rows if c.name in labels or c.name not in unused]
    keys = table.table.select(source=pl.lit(name), id="id")
    return Stack(keys, pl.DataFrame(columns), labels, {name: {c.name: c.name for c in columns}})


def _aligned(own: Stack, earlier: Stack, paired: Sequence[tuple[str, str]]) -> Stack:
    """Give a table's columns the headers that the earlier rows have for the same things."""
    [name], free = own.headers, dict.fromkeys(earlier.cells.columns)
    places: dict[str, str] = {}

    def place(pairs: Sequence[tuple[str, str | None]]) -> None:
        for header, other in pairs:
            if other is not None and other in free and header in own.cells and header not in places:
                places[header] = other
                del free[other]

    ours = {_key(header): header for header in own.cells.columns}
    theirs = {_key(h): place for each in earlier.headers.values() for h, place in each.items()}
    told = [(_key(a), _key(b)) for pair in paired for a, b in (pair, pair[::-1])]
    place(list(earlier.headers.get(name, {}).items()))
    place([(ours[a], theirs.get(b)) for a, b in told if a in ours and a != b])
    place([(header, header) for header in own.cells.columns])
    place([(header, theirs.get(key)) for key, header in ours.items()])
    if free and len(places) < own.cells.width and len(own) and len(earlier):
        place(_paired_by_content(own, earlier))
    if renamed := [f"{a} ~ {b}" for a, b in places.items() if _key(a) != _key(b)]:
        _logger.info("%s: taking columns as the same: %s", name, ", ".join(renamed))

    rest = [header for header in own.cells.columns if header not in places]
    new = distinct_names([*earlier.cells.columns, *rest])[earlier.cells.width :]
    places |= dict(zip(rest, new, strict=True))
    has_their_names = all(header in places.values() for header in earlier.label_columns)
    labels = () if has_their_names else tuple(places[header] for header in own.label_columns)
    cells = pl.DataFrame([column.alias(places[column.name]) for column in own.cells])
    return Stack(own.keys, cells, labels, {name: places})


def _paired_by_content(own: Stack, earlier: Stack) -> list[tuple[str, str | None]]:
    """Pair columns as `link` would, from rows of the two that surely match."""
    names = words(own.entities.names), words(earlier.entities.names)
    shared = names[0].filter(names[0].is_in(names[1].implode())).unique().sort()
    shared = shared.gather_every(len(shared) // _SAMPLE_ROWS + 1).implode()
    sides = []
    for stack, keys in zip((own, earlier), names, strict=True):
        order = pl.DataFrame({"other": ~keys.is_in(shared), "name": keys}).with_row_index()
        rows = stack.rows(order.sort("other", "name", "index")["index"].head(2 * _SAMPLE_ROWS))
        sides.append(as_entities(rows.unique_ids, rows.cells, rows.label_columns, "table"))
    candidates = RecordOverlap(top_k=2).candidates(*sides)
    pairs: list[tuple[str, str | None]] = []
    labels = [list(own.label_columns), list(earlier.label_columns)]
    if len(candidates):
        layout = compare(candidates, np.zeros(len(candidates), bool)).layout
        ours, theirs = ({h.strip().lower(): h for h in s.cells.columns} for s in (own, earlier))
        pairs = [(ours[p.source], theirs.get(p.target)) for p in layout.pairs if p.source in ours]
        for side, (naming, headers) in enumerate(zip(layout.naming, (ours, theirs), strict=True)):
            if not naming.own:
                labels[side] = [headers[key] for key in naming.columns if key in headers]
    if len(labels[0]) == len(labels[1]):
        pairs += zip(*labels, strict=True)
    return pairs


def _key(header: str) -> str:
    return header_key(header) or header
