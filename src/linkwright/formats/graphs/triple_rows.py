"""Rows of three fields, and the entities that they describe."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

import polars as pl
import pyoxigraph

from linkwright.core.entities import Entities, Origin
from linkwright.core.errors import InputError
from linkwright.core.graph import EDGES, LITERALS, Graph
from linkwright.core.system.files import PathLike
from linkwright.formats.graphs.fragments import readable_names
from linkwright.formats.io.layouts import Layout, fields
from linkwright.formats.io.streams import decode, read_bytes
from linkwright.formats.tables.table import Table, first_true, trimmed

LABEL = r"(?i)(^|[/#:])(label|name|title|pref_?label)$"
ALIAS = r"(?i)(^|[/#:])(alt_?label|alias|aliases|synonyms?)$"
DESCRIPTION = r"(?i)(^|[/#:])(description|definition|comment|abstract)$"
SKIPPED = r"^(\s*|#[^\t]*)$"  # blank lines and comments
_LITERAL = r'(?s)^"(.*)"(?:@([A-Za-z0-9-]+)|\^\^\S+)?(?:\s*\.)?$'
_HEADERS = (
    {"head", "subject", "subj", "source", "src", "from", "start", "node1", "entity1", "h", "s"},
    {"relation", "predicate", "pred", "property", "relationship", "rel", "edge", "r", "p"},
    {"tail", "object", "obj", "target", "dst", "to", "end", "node2", "entity2", "t", "o"},
)


def triple_columns(header: Sequence[str]) -> list[str] | None:
    """Return the names of the head, relation and tail columns, if this header has them.

    >>> triple_columns(["Subject", "Object", "Predicate"])
    ['Subject', 'Predicate', 'Object']
    """
    plain = {re.sub(r"[\W_]|(id|type)$", "", name.strip().lower()): name for name in header}
    found = [[name for word, name in plain.items() if word in words] for words in _HEADERS]
    return [names[0] for names in found] if all(found) else None


def file_lines(path: PathLike, layout: Layout) -> Table:
    """Return the lines that are neither blank nor comments, as the column `text`."""
    name = os.fspath(path)
    lines = pl.Series("text", layout.restored(decode(read_bytes(path), name)).split("\n"))
    numbers = pl.int_range(1, len(lines) + 1, eager=True)
    return Table(name, lines.to_frame(), numbers).keep(~lines.str.contains(SKIPPED))


def file_fields(path: PathLike, names: Sequence[str]) -> Table:
    """Read a file in which every line has these fields."""
    return tab_fields(file_lines(path, fields(len(names))), names)


def tab_fields(lines: Table, names: Sequence[str]) -> Table:
    """Split lines into exactly these fields, none of them blank."""
    cells = lines.frame["text"].str.strip_chars_end().str.split("\t")
    if (row := first_true(cells.list.len() != len(names))) is not None:
        cause = f"expected {len(names)} fields with tabs between ({', '.join(names)})"
        raise lines.error(row, f"{cause}, not {len(cells[row])}")
    frame = pl.DataFrame({name: cells.list.get(place) for place, name in enumerate(names)})
    return filled(Table(lines.name, frame, lines.lines))


def filled(table: Table) -> Table:
    """Trim each field, and refuse one that is blank."""
    for column in table.frame:
        if column.dtype == pl.List:
            raise InputError(table.name, f"the {column.name} of a triple cannot be a list")
    frame = pl.DataFrame([trimmed(column) for column in table.frame])
    for column in frame:
        if (row := first_true(column.is_null())) is not None:
            raise table.error(row, f"the {column.name} is blank")
    return Table(table.name, frame, table.lines)


def unbracketed(*columns: str) -> pl.Expr:
    """Take the angle brackets off IRIs."""
    return pl.col(*columns).str.replace(r"^<([^<>\s]+)>(\s*\.)?$", "${1}")


def split_literals(triples: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the edges, and the literals: tails in quotes, names and descriptions."""
    triples = triples.with_columns(unbracketed(*EDGES))
    wording = pl.col("relation").str.contains(f"{LABEL}|{ALIAS}|{DESCRIPTION}")
    is_node = pl.col("tail").is_in(pl.col("head").implode()) & (pl.col("tail") != pl.col("head"))
    is_node |= pl.col("tail").str.contains(r"^https?://\S+$")
    literal = pl.col("tail").str.contains(_LITERAL) | (wording & ~is_node)
    values = triples.filter(literal).rename(dict(zip(EDGES, LITERALS, strict=True)))
    return triples.filter(~literal), unquoted(values)


def unquoted(literals: pl.DataFrame) -> pl.DataFrame:
    """Read values written as in N-Triples, such as `"Köln"@de`, into `value` and `language`."""
    written = literals["value"]
    values = written.str.extract(_LITERAL, 1)
    escaped = values.str.contains("\\", literal=True).arg_true()
    values.scatter(escaped, pl.Series(map(_unescaped, values.gather(escaped)), dtype=pl.String))
    return literals.with_columns(
        value=values.fill_null(written), language=written.str.extract(_LITERAL, 2)
    )


def entities_of(
    edges: pl.DataFrame, literals: pl.DataFrame, name: str, listed: Iterable[str] = ()
) -> Entities:
    """Make an entity of each node, `listed` first. One with no label is named by its id.

    Args:
        literals: `node`, `attribute`, `value` and `language`.
    """
    named = edges["head"], edges["tail"], literals["node"]
    ids = pl.concat([pl.Series(list(listed), dtype=pl.String), *named]).unique(maintain_order=True)
    attribute = pl.col("attribute").str
    literals = literals.filter(pl.col("value").str.strip_chars() != "")
    names = pl.concat([literals.filter(attribute.contains(kind)) for kind in (LABEL, ALIAS)])
    labels = names.unique(["node", "value"], keep="first", maintain_order=True).group_by("node")
    descriptions = literals.filter(attribute.contains(DESCRIPTION)).group_by("node")
    table = ids.to_frame("node")
    for part in (
        labels.agg(labels="value", label_languages="language"),
        descriptions.agg(
            description=pl.col("value").str.join(" "), description_language=pl.first("language")
        ),
    ):
        table = table.join(part, on="node", how="left", maintain_order="left")
    fallback = [[text] if text else [] for text in readable_names(ids.to_list())]
    table = table.with_columns(
        id="node", labels=pl.coalesce("labels", pl.Series(fallback, dtype=pl.List(pl.String)))
    )
    rest = literals.filter(~attribute.contains(f"{LABEL}|{ALIAS}|{DESCRIPTION}"))
    graph = Graph.of(edges, rest, first=ids.to_list())
    return Entities(table, graph=graph, origin=Origin(name, kind="graph"))


def _unescaped(text: str) -> str:
    # Dumps hold backslashes that escape nothing, and these stay as they are.
    with suppress(SyntaxError):
        line = f'<a:> <a:> "{text}" .'
        for quad in pyoxigraph.parse(line, pyoxigraph.RdfFormat.N_TRIPLES):
            if isinstance(quad.object, pyoxigraph.Literal):
                return quad.object.value
    return text
