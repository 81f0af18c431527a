"""Annotated text as a source of mentions, and as the links that it states."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from linkwright.core.annotations import Annotations
from linkwright.core.entities import Entities
from linkwright.core.errors import InputError
from linkwright.core.mentions import documents_of
from linkwright.core.system.files import PathLike
from linkwright.formats.annotated.files import AnnotatedFile
from linkwright.formats.annotated.passages import NamedTexts

PLACE = ("document", "start", "end")


def read_mentions(path: PathLike) -> Entities:
    """Read the spans that a file marks, in any format that gives them ids."""
    file = AnnotatedFile(path)
    # ELEVANT's types are those of the gold entity.
    return mentions_of(file.parse(), typed=file.format != "elevant")


def mentions_of(annotations: Annotations, *, typed: bool = True) -> Entities:
    """Return the distinct spans, without their ids; or the documents, if nothing is marked.

    Args:
        typed: Keep the spans' labels as the property `type`.
    """
    spans = _identified(annotations.spans).unique(
        ["source_id", *PLACE], keep="first", maintain_order=True
    )
    texts = dict(annotations.documents.select("document", "text").drop_nulls().iter_rows())
    if blind := [key for key in spans["document"].unique(maintain_order=True) if key not in texts]:
        raise InputError(annotations.name, f"the document {blind[0]!r:.80} has spans but no text")
    plain = documents_of(texts, Path(annotations.name).name)
    titles = annotations.documents.drop_nulls("text").get_column("title_end", default=None)
    ends = [None] * len(texts) if titles is None else titles.to_list()
    named = NamedTexts(zip(texts, texts.values(), ends, strict=True))
    if spans.is_empty():
        return Entities(plain.table, texts=named, origin=plain.origin)
    labels = [[texts[key][start:end]] for key, start, end in spans.select(PLACE).iter_rows()]
    places = pl.col("document").replace_strict(plain.positions)
    table = spans.select("start", "end", id="source_id", text=places, labels=pl.Series(labels))
    properties = spans.select("document", type="label")
    if not typed or properties["type"].is_null().all():
        properties = properties.drop("type")
    return Entities(table, properties, texts=named, origin=replace(plain.origin, kind="mentions"))


def links_of(annotations: Annotations) -> pl.DataFrame:
    """Return a row for each id of each span. `target_id` is null where a span names nothing."""
    spans = _identified(annotations.spans)
    texts = dict(annotations.documents.select("document", "text").drop_nulls().iter_rows())
    surfaces = [
        texts[key][start:end] if key in texts else None
        for key, start, end in spans.select(PLACE).iter_rows()
    ]
    rows = (
        spans.select(
            "source_id",
            pl.when(pl.col("ids").list.len() > 0).then("ids").otherwise([None]).alias("target_id"),
            "score",
            *PLACE,
            mention=pl.Series(surfaces, dtype=pl.String),
            type="label",
        )
        .explode("target_id")
        .unique(["source_id", "target_id"], keep="first", maintain_order=True)
        .filter(pl.col("target_id").is_not_null() | (pl.len().over("source_id") == 1))
    )
    return rows.drop(name for name in ("score", "type") if rows[name].is_null().all())


def _identified(spans: pl.DataFrame) -> pl.DataFrame:
    """Add `source_id`: the format's own id for a mention, or else its place."""
    own = [pl.col("mention_id")] if "mention_id" in spans.columns else []
    return spans.with_columns(source_id=pl.coalesce(*own, pl.format("{}:{}-{}", *PLACE)))
