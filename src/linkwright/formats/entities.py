"""The one door through which anything becomes `Entities`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import polars as pl

from linkwright.core.entities import Entities, Origin, has_repeats
from linkwright.core.entity import Entity
from linkwright.core.errors import InputError, warn
from linkwright.core.system.files import PathLike
from linkwright.formats.io.zips import packed_name
from linkwright.formats.registry import find_reader
from linkwright.formats.tables import columns, span_tables
from linkwright.formats.tables.alias_rows import group_alias_rows
from linkwright.formats.tables.files import load_table, without_nan
from linkwright.formats.tables.frames import from_frame, is_frame
from linkwright.formats.tables.records import from_records
from linkwright.formats.tables.table import Table, first_true, frame_of, trimmed

_TOTALS = ("total", "totals", "grand total", "sum", "summe", "gesamt")


class _Frame(Protocol):
    @property
    def columns(self) -> Any: ...


EntitiesLike: TypeAlias = PathLike | _Frame | Iterable[Entity] | Iterable[Mapping[str, Any]]


def read_entities(
    data: EntitiesLike,
    *,
    id_column: str | None = None,
    label_columns: Sequence[str] | None = None,
    name: str = "entities",
    as_text: bool = False,
) -> Entities:
    """Return one side of a job. `origin` tells which columns were used.

    Args:
        data: A path, a Polars or pandas frame, dictionaries, `Entity` objects, `Entities`, or a
            NetworkX or RDFLib graph. A file of RDF, OBO or triples gives a `graph` too.
            Annotated text, or a table with `start`, `end` and `text`, gives mentions.
        id_column: Found from headers and content if not given. With none, rows count from 1,
            or a pandas frame's index gives the ids.
        label_columns: Found likewise. Each gives a label, but given and family names give one.
        name: What messages call data that is not a file.
        as_text: Read a text file as a document even where it looks like a list of names.

    >>> read_entities([{"SKU": "007", "Title": "Lamp", "Price": 9.0}])[0].properties
    {'price': '9'}
    """
    if isinstance(data, Entities):
        return data
    if isinstance(data, str | os.PathLike):
        if (
            os.fspath(data).lower().endswith(".zip")
            and Path(data).is_file()
            and not packed_name(data)
        ):
            raise InputError(data, "this zip file is damaged, or holds several files; unpack it")
        has_columns = id_column is not None or bool(label_columns)
        if reader := find_reader(data, has_columns=has_columns, as_text=as_text):
            return _without_columns(reader(data), has_columns)
        table = load_table(data)
        if not table.frame.height:
            cause = "there is a header but no rows" if table.frame.width else "the file is empty"
            raise InputError(table.name, cause)
        name = Path(table.name).name
    elif is_frame(data):
        table = from_frame(data, name)
    elif (nodes := _graph_entities(data, name)) is not None:
        return _without_columns(nodes, id_column is not None or bool(label_columns))
    else:
        if not isinstance(data, Iterable) or isinstance(data, Mapping):
            raise InputError(name, f"expected a path, a frame or a list, not {type(data).__name__}")
        items: list[Any] = list(data)
        if all(isinstance(item, Entity) for item in items):
            return Entities.of(items, name)
        for number, item in enumerate(items, 1):
            if not isinstance(item, Mapping):
                cause = f"expected only Entity objects or only dictionaries; item {number} is"
                raise InputError(name, f"{cause} of type {type(item).__name__}")
        table = from_records(items, name)
    if isinstance(label_columns, str):
        label_columns = [label_columns]
    return table_entities(without_nan(table), name, id_column, label_columns or ())


def table_entities(
    table: Table, name: str, id_column: str | None, label_columns: Sequence[str]
) -> Entities:
    """Return a table's rows as entities, or as mentions if they are spans."""
    if "text" in (roles := span_tables.span_roles(table)):
        return span_tables.read_mentions(table, roles, name, id_column, label_columns)
    if roles.keys() & {"mention", "gold"} and not label_columns:
        warn(f"{table.name}: without a column `text`, its spans are not read as mentions")
    if id_column is None:
        table = group_alias_rows(table)
    return _from_table(table, name, id_column, label_columns)


def _graph_entities(data: object, name: str) -> Entities | None:
    if isinstance(data, list | tuple):
        return None
    from linkwright.formats.graphs.in_memory import graph_entities

    return graph_entities(data, name)


def _without_columns(entities: Entities, asked: bool) -> Entities:
    if asked:
        warn(f"{entities.origin.name}: it has no columns, so the ones named are not used")
    return entities


def _from_table(
    table: Table, name: str, id_column: str | None, label_columns: Sequence[str]
) -> Entities:
    rows = table.frame
    if not rows.width:
        return Entities.of([], name)
    table = replace(table, frame=pl.DataFrame([trimmed(column) for column in rows]))
    frame = table.frame
    names = list(dict.fromkeys(columns.named_column(table, wanted) for wanted in label_columns))
    if id_column is None:
        id_column = columns.find_id(table, names)
        if id_column in table.levels and len(table.levels) > 1:
            id_column = None  # one level alone need not tell the rows apart
    else:
        id_column = columns.named_column(table, id_column)
    ids = _ids(table, id_column)
    # A saved row number would pass for evidence wherever two files share their order.
    rest = pl.DataFrame([c for c in frame if c.name != id_column and not columns.is_row_index(c)])
    names = names or columns.find_names(rest)
    if not names:
        raise InputError(table.name, f"no column holds names; it has {', '.join(frame.columns)}")
    parts = columns.name_parts(names)
    labels = _labels(frame, names, parts)
    if frame.height and not labels.list.len().sum():
        warn(f"{table.name}: every name is blank in {', '.join(names)}")
    elif frame.height and not labels[-1].len() and ids[-1].lower() in _TOTALS:
        warn(f"{table.name}, {table.place(frame.height - 1)}: {ids[-1]!r} is read as an id")
    rest = pl.DataFrame([c for c in rest if c.name in parts or c.name not in names])
    fields = {"id": ids, "labels": labels}
    if description := columns.find_description(rest):
        text = rest[description]
        fields["description"] = trimmed(text.list.join(" ")) if text.dtype == pl.List else text
    others = [column for column in rest if column.name != description]
    keys = (c.name.strip().lower().removeprefix("properties.") for c in others)
    return Entities(
        pl.DataFrame(fields),
        frame_of(others, keys),
        origin=Origin(name, rows, id_column, tuple(names), description),
    )


def _ids(table: Table, column: str | None) -> pl.Series:
    if column is None and table.index is not None:
        ids = table.index
        if (row := first_true(ids.is_null() | ~ids.is_first_distinct())) is not None:
            cause = "is blank" if ids[row] is None else f"repeats {ids[row]!r}"
            remedy = "call reset_index(drop=True), or name an id column"
            raise table.error(row, f"the index gives the ids, but {cause}; {remedy}")
        return ids
    if column is None:
        return pl.int_range(1, table.frame.height + 1, eager=True).cast(pl.String)
    ids = columns.without_float_tails(table.frame[column], table.name)
    if ids.dtype == pl.List:
        raise InputError(table.name, f"the column {column!r} holds lists, so it cannot be the id")
    if (row := first_true(ids.is_null())) is not None:
        raise table.error(row, f"the id is blank in column {column!r}")
    if has_repeats(ids):
        row = int((~ids.is_first_distinct()).arg_true()[0])
        first = table.place(int((ids == ids[row]).arg_true()[0]))
        raise table.error(row, f"duplicate id {ids[row]!r} in column {column!r}, first on {first}")
    return ids


def _labels(frame: pl.DataFrame, names: list[str], parts: list[str]) -> pl.Series:
    labels = []
    for name in names:
        column = frame[name]
        if name in parts:
            if name == parts[0]:
                labels.append(_joined([frame[part] for part in parts]))
        elif column.dtype == pl.String and columns.is_alias_column(name):
            separator = "|" if column.str.contains("|", literal=True).any() else ";"
            labels.append(column.str.split(separator).fill_null([]))
        else:
            labels.append(column.fill_null([]) if column.dtype == pl.List else column)
    if len(labels) == 1 and labels[0].dtype == pl.String:
        return _listed(labels[0])
    merged = trimmed(pl.select(pl.concat_list(labels)).to_series())
    return merged.list.unique(maintain_order=True) if (merged.list.len() > 1).any() else merged


def _joined(parts: list[pl.Series]) -> pl.Series:
    texts = [trimmed(p.list.join(" ")) if p.dtype == pl.List else p for p in parts]
    return trimmed(pl.select(pl.concat_str(texts, separator=" ", ignore_nulls=True)).to_series())


def _listed(texts: pl.Series) -> pl.Series:
    """Give each text a list of its own. Polars takes ten times as long to clean lists."""
    return pl.select(pl.lit(texts).repeat_by(texts.is_not_null().cast(pl.UInt32))).to_series()
