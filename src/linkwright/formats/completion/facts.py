"""The triples of a graph that is to be completed, or of its held-out parts, with their labels."""

import logging
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import polars as pl

from linkwright.core.entities import Entities
from linkwright.core.errors import InputError, LinkwrightError
from linkwright.core.graph import EDGES, Graph
from linkwright.core.system.files import PathLike
from linkwright.formats.completion.openke import is_openke, read_openke
from linkwright.formats.graphs.triple_rows import (
    ALIAS,
    DESCRIPTION,
    LABEL,
    SKIPPED,
    file_fields,
    triple_columns,
    unbracketed,
    unquoted,
)
from linkwright.formats.graphs.triples import read_triples
from linkwright.formats.io.streams import format_suffix, numbered_lines, read_start
from linkwright.formats.registry import find_reader

Triples: TypeAlias = PathLike | Graph | pl.DataFrame | Iterable[Sequence[str]]

_PLAIN_SUFFIXES = ("", ".txt", ".tsv", ".tab", ".triples")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Facts:
    """Distinct `head`, `relation` and `tail` rows, and any names that the file gave to ids."""

    triples: pl.DataFrame
    labels: dict[str, str] = field(default_factory=dict)


def triple_table(triples: Triples, name: str, *, held_out: bool = False) -> pl.DataFrame:
    """Return the distinct `head`, `relation` and `tail` rows of a file, a graph or rows of ids."""
    if isinstance(triples, str | os.PathLike):
        return read_facts(triples, held_out=held_out).triples
    if isinstance(triples, Graph):
        return triples.edge_table()
    if isinstance(triples, pl.DataFrame):
        if missing := [column for column in EDGES if column not in triples.columns]:
            raise LinkwrightError(f"{name}: the table has no column {missing[0]!r}")
        table = triples.select(pl.col(*EDGES).cast(pl.String))
        if any(column.has_nulls() for column in table):
            raise LinkwrightError(f"{name}: a triple has a blank head, relation or tail")
        return table.unique(maintain_order=True)
    rows = []
    for row in triples:
        ids = tuple(row) if isinstance(row, Iterable) and not isinstance(row, str) else ()
        if len(ids) != len(EDGES) or not all(isinstance(id_, str) for id_ in ids):
            cause = f"expected (head, relation, tail), all strings, not {row!r:.80}"
            raise LinkwrightError(f"{name}: {cause}")
        rows.append(tuple(map(str, ids)))
    return pl.DataFrame(rows, schema=EDGES, orient="row").unique(maintain_order=True)


def read_facts(path: PathLike, *, held_out: bool = False) -> Facts:
    """Read tab-separated triples, OpenKE's `*2id.txt`, or any other file that holds a graph.

    Args:
        held_out: The file is a sample of a graph, so a tail that occurs once under a relation
            such as `title` is still an entity, and not a name.
    """
    if is_openke(path):
        facts = Facts(read_openke(path))
    elif _is_plain(path):
        facts = _from_rows(file_fields(path, list(EDGES)).frame, path, held_out)
    else:
        reader = None if format_suffix(path) in _PLAIN_SUFFIXES else find_reader(path)
        facts = _from_entities((reader or read_triples)(path))
    if facts.triples.is_empty():
        raise InputError(path, "there are no triples between entities")
    distinct = facts.triples.unique(maintain_order=True)
    if repeats := facts.triples.height - distinct.height:
        logger.info("%s: repeated triples, counted once: %d", path, repeats)
    return Facts(distinct, facts.labels)


def _is_plain(path: PathLike) -> bool:
    if not Path(path).is_file():
        return not format_suffix(path)  # a pipe can be read only once
    lines = (line for _, line in numbered_lines(read_start(path)) if not re.search(SKIPPED, line))
    cells = next(lines, "").rstrip().split("\t")
    return (
        format_suffix(path) in _PLAIN_SUFFIXES
        and len(cells) == len(EDGES)
        and not cells[0].startswith('"')
        and triple_columns(cells) is None
    )


def _from_rows(rows: pl.DataFrame, path: PathLike, held_out: bool) -> Facts:
    rows = rows.with_columns(unbracketed(*EDGES))
    literal = pl.col("tail").str.contains('^".*"')
    if not held_out:
        wording = pl.col("relation").str.contains(f"{LABEL}|{ALIAS}|{DESCRIPTION}")
        nodes = pl.concat([rows["head"], rows.filter(~wording)["tail"]]).unique()
        is_node = pl.col("tail").is_in(nodes.implode()) & (pl.col("tail") != pl.col("head"))
        literal |= wording & (is_node.mean().over("relation") < 0.5)
    if count := (values := rows.filter(literal)).height:
        logger.info("%s: triples that hold text, and are not reasoned over: %d", path, count)
    names = unquoted(
        values.filter(pl.col("relation").str.contains(LABEL)).rename({"tail": "value"})
    )
    return Facts(rows.filter(~literal), dict(names.select("head", "value").reverse().iter_rows()))


def _from_entities(entities: Entities) -> Facts:
    graph = entities.graph or Graph.of(())
    names = entities.table.select("id", pl.col("labels").list.first()).drop_nulls()
    return Facts(graph.edge_table(), dict(names.iter_rows()))
