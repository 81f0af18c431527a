"""What each mention says, once its document's abbreviations are written out."""

from collections import defaultdict

import polars as pl

from linkwright.core.entities import Entities
from linkwright.core.system.turns import give_way
from linkwright.linkers.mentions.evidence.abbreviations import (
    definitions,
    expand,
    is_short_form,
    spelled_out,
)
from linkwright.linkers.mentions.evidence.composites import splits
from linkwright.linkers.mentions.evidence.doublets import said_once

_SCHEMA = {
    "mention": pl.Int64,
    "document": pl.Int64,
    "start": pl.Int64,
    "end": pl.Int64,
    "surface": pl.String,
    "text": pl.String,
}


def read_mentions(mentions: Entities) -> pl.DataFrame:
    """Return a row for each mention that is not blank, with the `text` to look up.

    `document` is a position in `mentions.texts`, or a negative number of its own for a mention
    that has no context.
    """
    by_document = defaultdict(list)
    columns = mentions.table.select("text", "start", "end").with_columns(mentions.names)
    for place, (document, start, end, name) in enumerate(columns.iter_rows()):
        give_way()
        if not name and start is not None:
            name = mentions.texts[document][start:end]
        if surface := said_once(" ".join((name or "").split())):
            by_document[-1 - place if document is None else document].append(
                (place, start, end, surface)
            )
    rows = []
    for document, members in by_document.items():
        give_way()
        members.sort(key=lambda member: (member[1] or 0, -len(member[3]), member[3]))
        surfaces = list(dict.fromkeys(member[3] for member in members))
        long_forms = {}
        if document >= 0:
            by_end = {end: surface for _, _, end, surface in reversed(members)}
            long_forms = definitions(mentions.texts[document], by_end)
            for short in filter(is_short_form, surfaces):
                if short not in long_forms and (long := spelled_out(short, surfaces)):
                    long_forms[short] = long
        texts = {surface: expand(surface, long_forms) for surface in surfaces if long_forms}
        rows += [(at, document, a, b, name, texts.get(name, name)) for at, a, b, name in members]
    kind = mentions.properties.get_column("type", default=None)
    readings = pl.DataFrame(list(zip(*rows, strict=True)), _SCHEMA, orient="col")
    return readings.with_columns(
        type=pl.lit(None, pl.String)
        if kind is None
        else first_of(kind).gather(readings["mention"]),
        part=pl.lit(None, pl.String),
    )


def with_parts(readings: pl.DataFrame) -> pl.DataFrame:
    """Add a row for each `part` of the mentions that may be composite."""
    parts = [(text, part) for text in readings["text"].unique().sort() for part in splits(text)]
    table = pl.DataFrame(parts, {"text": pl.String, "part": pl.String}, orient="row")
    more = readings.drop("part").join(
        table.unique(maintain_order=True), on="text", maintain_order="left_right"
    )
    return pl.concat([readings, more.with_columns(text="part", surface="part")], how="diagonal")


def first_of(column: pl.Series) -> pl.Series:
    """Return a property's only value, or the first of several."""
    return (column.list.first() if column.dtype == pl.List else column).cast(pl.String)
