"""A source as batches of entities, for jobs that are too large to hold."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from linkwright.core.arrays import Ints
from linkwright.core.entities import Entities, Origin
from linkwright.core.sections import Section, cut, sections_of
from linkwright.core.system.files import PathLike
from linkwright.formats.annotated import prose
from linkwright.formats.entities import table_entities
from linkwright.formats.registry import find_reader
from linkwright.formats.tables import span_tables
from linkwright.formats.tables.files import without_nan
from linkwright.formats.tables.parts import NotInParts, Piece, table_parts
from linkwright.formats.tables.table import Table, trimmed

_TEXT_PER_PART = 1 << 21  # characters
_ROLES_CHANGE = "its columns' roles depend on all its rows"


def read_parts(
    path: PathLike,
    *,
    id_column: str | None = None,
    label_columns: Sequence[str] | None = None,
    as_text: bool = False,
) -> Iterator[Entities]:
    """Yield what `read_entities` returns, a part at a time. No part divides a document's mentions.

    Raises:
        NotInParts: At any point, if the parts would not add up to the whole.
    """
    has_columns = id_column is not None or bool(label_columns)
    reader = find_reader(path, has_columns=has_columns, as_text=as_text)
    if reader is prose.read_prose:
        return _text_parts(path)
    if reader is not None:
        raise NotInParts("its format is not read in parts")
    return _checked(_table_parts(path, id_column, label_columns or ()))


class Layout(NamedTuple):
    """How a part was read."""

    kind: str
    id_column: str | None
    label_columns: tuple[str, ...]
    description_column: str | None
    properties: tuple[str, ...]


def layout_of(part: Entities) -> Layout:
    """Return what must be the same in all parts of a table."""
    if "alias_counts" in part.properties:
        raise NotInParts(_ROLES_CHANGE)
    origin = part.origin
    columns = origin.id_column, origin.label_columns, origin.description_column
    return Layout(origin.kind, *columns, tuple(part.properties.columns))


def piece_entities(
    piece: Piece, name: str, id_column: str | None, label_columns: Sequence[str]
) -> Entities | None:
    """Read one part of a table by itself, unless it is blank. Rows without ids count from 1."""
    table = without_nan(piece())
    return table_entities(table, name, id_column, label_columns) if table.frame.height else None


def numbered(part: Entities, before: int) -> Entities:
    """Return rows whose ids are their numbers, going on from so many earlier rows."""
    ids = pl.int_range(before + 1, before + len(part) + 1).cast(pl.String)
    return Entities(part.table.with_columns(id=ids), part.properties, origin=part.origin)


def in_batches(parts: Iterable[Entities], rows: int, characters: int) -> Iterator[Entities]:
    """Divide parts further, between documents, keeping their order.

    Args:
        rows: About how many entities or mentions go in a batch.
        characters: The same for plain text.
    """
    for part in parts:
        sizes, most = np.ones(len(part), np.int64), rows
        if part.origin.kind == "text":
            sizes = np.array([len(part.texts[text]) for text in part.table["text"]], np.int64)
            most = characters
        ends = _document_ends(part)
        before = np.concatenate([[0], np.cumsum(sizes)])
        # Equal shares, so that no batch is a small remainder.
        count = max(1, round(before[-1] / most))
        shares = before[-1] * np.arange(1, count) / count
        cuts = np.unique([0, *ends[before[ends].searchsorted(shares)], len(part)]).tolist()
        if len(cuts) <= 2:
            yield part
        else:
            yield from map(_slice, [part] * (len(cuts) - 1), cuts, cuts[1:])


def _documents(part: Entities) -> pl.Series:
    """Name the document of each mention. Any other entity is a document by itself."""
    named = part.properties.get_column("document", default=None)
    if part.origin.kind == "text" or not part.texts:
        return part.table["id"]
    if named is not None and named.dtype != pl.String:
        named = None
    keys = pl.format("d{}", pl.lit(named, pl.String)), pl.format("t{}", "text"), pl.col("id")
    return part.table.select(pl.coalesce(keys)).to_series()


def _document_ends(part: Entities) -> Ints:
    """Return the positions before which every document that has begun has ended."""
    rows = _documents(part).to_frame("document").with_row_index()
    reach = rows.select(pl.col("index").max().over("document").cum_max()).to_series().to_numpy()
    return np.flatnonzero(reach == np.arange(len(part))) + 1


def _slice(part: Entities, start: int, end: int) -> Entities:
    batch = part.take(np.arange(start, end))
    if not part.texts:
        return batch
    used = batch.table["text"].drop_nulls().unique().sort()
    table = batch.table.with_columns(pl.col("text").rank("dense") - 1)
    texts = [part.texts[text] for text in used]
    return Entities(table, batch.properties, texts=texts, origin=batch.origin)


def _text_parts(path: PathLike) -> Iterator[Entities]:
    origin = Origin(Path(path).resolve().name, kind="text")
    held: list[Section] = []
    size = 0
    for name, file in prose.text_files(path).items():
        for section in cut(name, prose.text_pieces(file)):
            held.append(section)
            if (size := size + len(section[2])) >= _TEXT_PER_PART:
                yield sections_of(held, origin)
                held, size = [], 0
    if held:
        yield sections_of(held, origin)


def _table_parts(
    path: PathLike, id_column: str | None, label_columns: Sequence[str]
) -> Iterator[Entities]:
    name, rows, texts = Path(path).name, 0, 0
    for table in _whole_documents(table_parts(path)):
        roles = span_tables.span_roles(table)
        if "text" in roles and "document" not in roles:
            part = _numbered_texts(table, roles["text"], texts, name, id_column, label_columns)
        else:
            part = table_entities(table, name, id_column, label_columns)
        if part.origin.kind == "table" and part.origin.id_column is None:
            part = numbered(part, rows)
        rows, texts = rows + len(part), texts + len(part.texts)
        yield part


def _numbered_texts(
    table: Table, column: str, before: int, name: str, id_column: str | None, labels: Sequence[str]
) -> Entities:
    """Read mentions whose documents are their texts' numbers, which go on from earlier parts."""
    first = pl.col("index").min().over("text").rank("dense") + before
    numbers = table.frame.select(text=column).with_row_index().select(first.cast(pl.String))
    numbered = replace(table, frame=table.frame.with_columns(document=numbers.to_series()))
    part = table_entities(numbered, name, id_column, labels)
    assert part.origin.rows is not None
    part.origin = replace(part.origin, rows=part.origin.rows.drop("document"))
    return part


def _whole_documents(tables: Iterable[Table]) -> Iterator[Table]:
    """Give all parts the same columns, and hold back a last document that may go on."""
    first: pl.DataFrame | None = None
    held: Table | None = None
    for table in map(without_nan, tables):
        first = table.frame.clear() if first is None else first
        if any(first.schema.get(column.name) != column.dtype for column in table.frame):
            raise NotInParts("its columns change along the way")
        frame = pl.concat([first if held is None else held.frame, table.frame], how="diagonal")
        table, held = Table(table.name, frame), None
        if "text" in (roles := span_tables.span_roles(table)):
            runs = trimmed(frame[roles.get("document", roles["text"])]).rle_id()
            last = (runs == runs[-1]).arg_true()[0]
            table, held = Table(table.name, frame[:last]), Table(table.name, frame[last:])
        if table.frame.height:
            yield table
    if held is not None:
        yield held


def _checked(parts: Iterable[Entities]) -> Iterator[Entities]:
    """Pass on parts that were read alike, and that share no id and no document."""
    layouts, ids, documents = set(), [], []
    for part in parts:
        origin = part.origin
        layouts.add(layout_of(part))
        if len(layouts) > 1:
            raise NotInParts(_ROLES_CHANGE)
        ids.append(part.table["id"].hash())
        if part.texts and origin.rows is not None:
            named = "document" in span_tables.span_roles(Table(origin.name, origin.rows))
            keys = part.properties["document"].unique() if named else pl.Series(list(part.texts))
            documents.append(keys.hash())
        yield part
    if not ids:
        raise NotInParts("it has no rows")
    for hashes, cause in (ids, "an id is repeated"), (documents, "a document's rows are apart"):
        if hashes and (np.diff(np.sort(pl.concat(hashes).to_numpy())) == 0).any():
            raise NotInParts(cause)
