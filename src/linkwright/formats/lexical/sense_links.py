"""Links between senses with their relations, from any file of links or a pair file."""

import os
from collections.abc import Iterable
from typing import Any

import polars as pl

from linkwright.core.errors import InputError
from linkwright.formats.lexical.sense_pairs import is_pair_file, read_pairs
from linkwright.formats.links.files import read_links
from linkwright.formats.links.relations import EXACT, NONE, PREDICATES, SENSE_RELATIONS, SKOS

_CLOSE = "close"
_HEADERS = ("relation", "predicate", "predicate_id", "relationship")
_SPELLINGS = {NONE: NONE, "negated": NONE} | {
    spelling.lower(): EXACT if relation == _CLOSE else relation
    for relation in (*SENSE_RELATIONS, _CLOSE)
    for term in [PREDICATES[relation].removeprefix(SKOS)]
    for spelling in (relation, term, f"skos:{term}", SKOS + term)
}


def read_sense_links(
    data: Any, source_ids: Iterable[str] = (), target_ids: Iterable[str] = ()
) -> pl.DataFrame:
    """Return what `read_links` does, with a `relation`: one of the four, `none`, or null.

    SKOS's names for the relations are read too, and `close` counts as `exact`.
    """
    if is_pair_file(data):
        pairs = read_pairs(data)
        if pairs["relation"].has_nulls():
            raise InputError(data, "its pairs have no relations, which are the fifth column")
        return pairs
    name = os.fspath(data) if isinstance(data, str | os.PathLike) else "links"
    if isinstance(data, list | tuple):
        data = [_with_relation(row) for row in data]
    wanted = (*SENSE_RELATIONS, _CLOSE, "negated")
    rows = read_links(data, source_ids=source_ids, target_ids=target_ids, relations=wanted)
    rows = rows.drop_nulls("target_id")
    column = _relation_column(rows)
    if column is None:
        return rows.with_columns(relation=pl.lit(None, pl.String))
    words = _words(rows[column])
    if len(unknown := words.filter(~words.is_in(list(_SPELLINGS))).drop_nulls()):
        choices = ", ".join((*SENSE_RELATIONS, NONE))
        raise InputError(name, f"the relation {unknown[0]!r:.40} is not one of {choices}")
    return rows.drop(column).with_columns(relation=words.replace(_SPELLINGS))


def _relation_column(rows: pl.DataFrame) -> str | None:
    """Return the column of a table of links that holds relations, if one does."""
    for column in rows:
        header = column.name.strip().lower()
        if column.dtype != pl.String or header.endswith(("source_id", "target_id")):
            continue
        if header in _HEADERS:
            return column.name
        if header in ("column_3", "label", "type") and _words(column).is_in(list(_SPELLINGS)).any():
            return column.name
    return None


def _words(column: pl.Series) -> pl.Series:
    return column.str.strip_chars().str.to_lowercase().replace("", None)


def _with_relation(row: Any) -> Any:
    if isinstance(row, tuple | list) and len(row) == 3 and isinstance(row[2], str):
        return dict(zip(("source_id", "target_id", "relation"), row, strict=True))
    return row
