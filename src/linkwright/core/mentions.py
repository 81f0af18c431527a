"""Documents, and the mentions that are found in them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from linkwright.core.entities import Entities, Origin
from linkwright.core.sections import SECTION_START, section_starts


def documents_of(texts: Mapping[str, str], name: str = "text") -> Entities:
    """Return texts by id as a source whose mentions are still to be found.

    >>> documents_of({"note": "A cold day."})[0].context
    'A cold day.'
    """
    table = pl.DataFrame(
        {"id": list(texts), "labels": [[] for _ in texts], "text": range(len(texts))},
        schema={"id": pl.String, "labels": pl.List(pl.String), "text": pl.Int64},
    )
    return Entities(table, texts=list(texts.values()), origin=Origin(name, kind="text"))


def mentions_in(
    documents: Entities,
    rows: ArrayLike,
    starts: ArrayLike,
    ends: ArrayLike,
    labels: Sequence[str] | Sequence[Sequence[str]],
    properties: pl.DataFrame | Mapping[str, Sequence[Any] | pl.Series] | None = None,
) -> Entities:
    """Return distinct spans of documents as entities, with the ids `DOCUMENT:START-END`.

    Args:
        rows: The position of each span's document.
        labels: A name for each span, or several.

    >>> mentions_in(documents_of({"note": "A cold day."}), [0], [2], [6], ["cold"]).ids
    ['note:2-6']
    """
    places = np.asarray(rows, np.int64)
    whose = documents.table.select(document="id")
    if SECTION_START in documents.properties:
        whose = documents.properties.select("document", SECTION_START)
    table = documents.table.select("text", *whose, shift=section_starts(documents))[places]
    table = table.with_columns(
        start=pl.Series(np.asarray(starts, np.int64)),
        end=pl.Series(np.asarray(ends, np.int64)),
        labels=text_lists([[label] if isinstance(label, str) else label for label in labels]),
    )
    more = pl.DataFrame(properties).drop("document", strict=False)
    start, end = (pl.col(name) + pl.col("shift") for name in ("start", "end"))
    return Entities(
        table.with_columns(id=pl.format("{}:{}-{}", "document", start, end)),
        table.select(whose.columns).with_columns(more.get_columns()),
        texts=documents.texts,
        origin=replace(documents.origin, rows=None, kind="mentions"),
    )


def text_lists(lists: Sequence[Sequence[str]]) -> pl.Series:
    """Return a column of lists. Polars by itself would make a series of each.

    >>> text_lists([["a", "b"], [], ["c"]]).to_list()
    [['a', 'b'], [], ['c']]
    """
    sizes = pl.Series(list(map(len, lists)), dtype=pl.Int64)
    texts = pl.Series(list(chain.from_iterable(lists)), dtype=pl.String)
    places = pl.int_ranges(sizes.cum_sum() - sizes, sizes.cum_sum(), eager=True)
    spelled = pl.element().replace_strict(pl.int_range(len(texts), eager=True), texts)
    return places.list.eval(spelled).cast(pl.List(pl.String))


def has_spans(entities: Entities) -> bool:
    """Tell whether any entity marks a span of its context."""
    return entities.table["start"].null_count() < len(entities)


def span_table(mentions: Entities) -> pl.DataFrame:
    """Return each entity's `document`, `start`, `end` and `mention`, the text of its span."""
    spans = mentions.table.select("text", "start", "end")
    surfaces = [
        None if start is None else mentions.texts[text][start:end]
        for text, start, end in spans.iter_rows()
    ]
    document = mentions.properties.get_column("document", default=None)
    return spans.select(
        document=pl.lit(document, pl.String),
        start=pl.col("start") + section_starts(mentions),
        end=pl.col("end") + section_starts(mentions),
        mention=pl.Series(surfaces, dtype=pl.String),
    )
