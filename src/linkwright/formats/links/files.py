"""Reading and writing links."""

import logging
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import polars as pl

from linkwright.core.entity import AlignmentResult, Entity
from linkwright.core.errors import InputError, LinkwrightError, silence, warn
from linkwright.core.links import Links
from linkwright.core.system.files import PathLike
from linkwright.formats import registry
from linkwright.formats.annotated.files import read_annotations
from linkwright.formats.annotated.mentions import links_of
from linkwright.formats.graphs.folders import decoded_links
from linkwright.formats.graphs.iris import NO_PREFIXES, SidePrefixes, respelled, without_curies
from linkwright.formats.io.formulas import as_written, is_delimited, without_formulas
from linkwright.formats.io.streams import peek, read_bytes, read_start, write_bytes
from linkwright.formats.links import link_columns, mappings, sssom
from linkwright.formats.links.link_numbers import NUMBERS, numbers
from linkwright.formats.links.relations import EXACT, NEGATED, RELATIONS
from linkwright.formats.links.verdicts import find_verdicts
from linkwright.formats.tables import span_tables
from linkwright.formats.tables.columns import without_float_tails
from linkwright.formats.tables.files import (
    check_writable,
    load_table,
    parse_table,
    without_nan,
    write_table,
)
from linkwright.formats.tables.frames import from_frame, is_frame
from linkwright.formats.tables.grid import HeaderTest, find_table
from linkwright.formats.tables.records import from_records, from_rows
from linkwright.formats.tables.table import Table, distinct_names, first_true, trimmed

logger = logging.getLogger(__name__)

LinksLike: TypeAlias = PathLike | Links | pl.DataFrame | Iterable[Any]

_IDS = ("source_id", "target_id")
_DIGITS = 6


def read_links(
    data: LinksLike,
    *,
    source_ids: Iterable[str] = (),
    target_ids: Iterable[str] = (),
    relations: Collection[str] = (EXACT,),
    name: str = "links",
    prefixes: SidePrefixes = NO_PREFIXES,
) -> pl.DataFrame:
    """Return links as `source_id`, `target_id`, any `rank`, `score`, `probability`, and the rest.

    `target_id` is null on the row of an unmatched source. Other columns stay text.
    SSSOM, Alignment RDF, triples and TREC are known by their content, and give a `relation` too.
    A pair that a column such as `label` or `relevance` says no to is `negated`.
    Annotated text gives a row for each id of each mention, with its place.

    Args:
        data: A path, `Links`, a frame, `AlignmentResult` objects or `(source, target)` pairs.
        source_ids: With `target_ids`, ids known to exist. They settle whether a file's first
            row is a header or a link, and whether an id is spelled as a CURIE or as an IRI.
        relations: Which rows of those to keep: `exact`, `close`, `broader`,
            `narrower`, `related`, `candidate`, `?`, `incompatible`, `negated` or `other`.
        name: What messages call data that is not a file.
        prefixes: What the two sides' own prefixes stand for, as each side's `prefixes` says.

    >>> read_links([("e1", "a"), ("e2", None)]).rows()
    [('e1', 'a'), ('e2', None)]
    """
    if isinstance(data, Links):
        return data.to_frame()
    if unknown := set(relations) - set(RELATIONS):
        raise LinkwrightError(f"no relation {min(unknown)!r}: choose from {', '.join(RELATIONS)}")
    known = [pl.Series(list(ids), dtype=pl.String) for ids in (source_ids, target_ids)]
    if isinstance(data, str | os.PathLike):
        rows = load_links(data, known[0], known[1], relations)
    else:
        rows = _from_table(_in_memory(data, name), relations, saved=False)
    return without_curies(respelled(rows, known[0], known[1], prefixes))


def read_verdicts(data: LinksLike, **options: Any) -> pl.DataFrame:
    """Return every row that states a `relation`, in silence: `read_links` reports on the data.

    Data that can be read only once gives none. The options are those of `read_links`.
    """
    is_path = isinstance(data, str | os.PathLike)
    is_records = isinstance(data, list) and any(isinstance(item, Mapping) for item in data[:1])
    if is_frame(data) or is_records or (is_path and _may_state_relations(data)):
        with silence(), suppress(InputError):
            rows = read_links(data, relations=RELATIONS, **options)
            if "predicate_id" in rows:  # to deny that one is broader says nothing of equality
                equal = pl.col("predicate_id").str.contains("exactMatch|sameAs|equivalent")
                rows = rows.filter(equal | (pl.col("relation") != NEGATED))
            if rows.schema.get("relation") == pl.String:
                return rows.select(*_IDS, "relation")
    return pl.DataFrame(schema=dict.fromkeys((*_IDS, "relation"), pl.String))


def _may_state_relations(path: Any) -> bool:
    is_file = Path(path).is_file()
    return bool(registry.place_of(path)) or (
        is_file and not registry.holds_mentions(read_start(path))
    )


def load_links(
    path: PathLike, source_ids: Iterable[str], target_ids: Iterable[str], relations: Collection[str]
) -> pl.DataFrame:
    """Read a file as `read_links` does, but leave the spelling of its ids open."""
    has_header = partial(
        link_columns.starts_with_header, sources=set(source_ids), targets=set(target_ids)
    )
    if registry.place_of(path):
        return _from_table(load_table(path, has_header), relations, saved=True)
    if registry.standoff_format(path):
        return links_of(read_annotations(path))
    name, data = os.fspath(path), read_bytes(path)
    head = peek(data)
    if Path(path).is_file() and registry.holds_mentions(head):
        return links_of(read_annotations(path))
    if format := registry.links_format(path, head):
        return mappings.with_relations(format.read(data, name), relations, name)
    if format := registry.by_suffix(path, "keys") or registry.by_content(head, "keys"):
        keys: pl.DataFrame = format.read(path)
        return keys
    table = _parse(data, name, has_header)
    if is_delimited(path):
        table = replace(table, frame=as_written(table.frame))
    return decoded_links(_from_table(table, relations, saved=True), path)


def write_links(
    links: Links, path: PathLike | None = None, *, join: bool = False, keep_unmatched: bool = False
) -> None:
    """Write links with their labels, in the format of the extension or as TSV on standard output.

    Besides tables, `.sssom.tsv` is SSSOM, `.rdf` and `.xml` are Alignment RDF, and `.nt` and
    `.ttl` are `owl:sameAs` triples. In those, a ranking lists candidates and asserts no identity.
    `.pubtator`, `.nif.ttl`, and brat's `.ann` and `.brat` hold the text with all its mentions.

    Args:
        join: Add both sides' own columns.
        keep_unmatched: Add a row with no target for each source without a link.
    """
    format = registry.by_suffix(path or "", *registry.WRITTEN)
    if path is None or format is None or format.holds == "table":
        frame = written_frame(links, join=join, keep_unmatched=keep_unmatched)
        write_table(without_formulas(frame, path), path)
        return
    check_writable(path)
    if join:
        warn(f"{os.fspath(path)}: this format has no place for the two sides' own columns")
    if format.holds == "annotations" and format.probe:
        format.write(links, os.fspath(path))
    elif format.holds == "annotations":
        write_bytes(path, format.write(links, os.fspath(path)))
    else:
        frame = written_frame(links, join=False, keep_unmatched=keep_unmatched)
        mappings.write_mappings(
            frame,
            path,
            decided=links.matcher.decides,
            prefixes=(links.source.prefixes, links.target.prefixes),
        )


def written_frame(links: Links, *, join: bool, keep_unmatched: bool) -> pl.DataFrame:
    """Return the table that is written for links."""
    frame = links.to_frame(labels=True, join=join, keep_unmatched=keep_unmatched)
    return frame.with_columns(_rounded("score"), _rounded("probability"))


def _rounded(name: str) -> pl.Expr:
    value = pl.col(name)
    return (
        pl.when(value.abs() < 0.1)
        .then(value.round_sig_figs(_DIGITS))
        .otherwise(value.round(_DIGITS))
    )


def _in_memory(data: Any, name: str) -> Table:
    if is_frame(data):
        return from_frame(data, name)
    if isinstance(data, Iterable):
        items = data.items() if isinstance(data, Mapping) else data
        return from_records([_record(item, name, row) for row, item in enumerate(items, 1)], name)
    raise InputError(name, f"expected a path, a frame or pairs, not {type(data).__name__}")


def _parse(data: bytes, name: str, has_header: HeaderTest) -> Table:
    table = parse_table(data, name, has_header)
    if not table.frame.width:
        warn(f"{table.name}: the file is empty")
    elif table.frame.schema == {"column_1": pl.String} and table.lines is not None:
        rows = [
            line.split() for line in table.frame.to_series().fill_null("")
        ]  # spaces for separators
        if len(rows[0]) <= 3:
            return find_table(from_rows(rows, table.name, table.lines.to_list()), has_header)
    return table


def _record(item: Any, name: str, row: int) -> Mapping[str, Any]:
    if isinstance(item, Mapping):
        return item
    if isinstance(item, AlignmentResult):
        fields = (*_IDS, "score", "probability")
        return {field: getattr(item, field) for field in fields}
    values = item.tolist() if hasattr(item, "tolist") else item
    if isinstance(values, str) or not isinstance(values, Sequence) or len(values) not in (2, 3):
        raise InputError(name, f"row {row}: expected (source, target), not {item!r:.80}")
    values = [value.id if isinstance(value, Entity) else value for value in values]
    return dict(zip((*_IDS, "score"), values, strict=False))


def _from_table(table: Table, relations: Collection[str], *, saved: bool) -> pl.DataFrame:
    if not table.frame.width:
        return pl.DataFrame(schema=dict.fromkeys(_IDS, pl.String))
    if sssom.is_mapping_table(table):
        return mappings.with_relations(sssom.from_table(without_nan(table)), relations, table.name)
    if span_tables.states_links(spans := span_tables.span_roles(table)):
        return span_tables.read_gold(without_nan(table), spans)
    roles = link_columns.find_roles(table)
    if table.frame.width > len(roles) and roles["source_id"] != "source_id":
        logger.info("%s: links go from %r to %r", table.name, *(roles[role] for role in _IDS))
    others = [header for header in table.frame.columns if header not in roles.values()]
    verdicts = find_verdicts(without_nan(table).frame, [roles[role] for role in _IDS])
    if verdicts is not None:
        roles = {role: header for role, header in roles.items() if header != verdicts.name}
        # A source without a target states no pair to judge.
        verdicts = verdicts.scatter(table.frame[roles["target_id"]].is_null().arg_true(), EXACT)
        kept = verdicts.is_in([EXACT, NEGATED] if NEGATED in relations else [EXACT])
        if count := (~kept).sum():
            logger.info(
                "%s: left out %d pairs that %r does not mark as links",
                table.name,
                count,
                verdicts.name,
            )
        table, verdicts = table.keep(kept), verdicts.filter(kept)
    frame = without_nan(table).frame
    sources, targets = (trimmed(frame[roles[r]]) if saved else frame[roles[r]] for r in _IDS)
    if sources.dtype == pl.List:
        raise InputError(table.name, f"the source column {sources.name!r} holds lists")
    if (row := first_true(sources.is_null())) is not None:
        raise table.error(row, "the source id is blank")
    if saved and "source_label" not in others:  # our own output already has the ids as they are
        sources, targets = (without_float_tails(ids, table.name) for ids in (sources, targets))
    columns = {"source_id": sources, "target_id": targets}
    for role in NUMBERS:
        if role in roles:
            columns[role] = numbers(table, role, roles[role], targets.is_not_null())
    if verdicts is not None and NEGATED in relations:
        columns["relation"] = verdicts
    names = distinct_names([*columns, *others])[len(columns) :]
    result = pl.DataFrame(columns | {n: frame[h] for n, h in zip(names, others, strict=True)})
    if targets.dtype == pl.List:
        padded = pl.when(pl.col("target_id").list.len() > 0).then("target_id").otherwise([None])
        result = result.with_columns(padded).explode("target_id")
    return result
