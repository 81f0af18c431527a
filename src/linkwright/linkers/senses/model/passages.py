"""Which text is read for each mention, and which mentions are read together."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints, unit_rows
from linkwright.core.entities import Entities
from linkwright.core.sections import section_starts
from linkwright.core.sentences import sentence_around
from linkwright.linkers.senses.model.groups import group_sums
from linkwright.linkers.senses.model.reading import Halves, Span
from linkwright.linkers.senses.model.texts import example_spans

_MENTIONS_PER_DOCUMENT = 2048
_MENTIONS_PER_BATCH = 4096


def batches(mentions: Entities, rows: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Yield some of `rows`, and a number from 0 for the document of each. None is divided.

    Without a `document`, a context is its own. A very long one counts as several.
    """
    named = mentions.properties.get_column("document", default=None)
    if named is not None and named.dtype != pl.String:
        named = None
    table = mentions.table.select(
        "text", "start", "id", document=pl.lit(named, pl.String), section=section_starts(mentions)
    )[rows]
    key = pl.coalesce(
        pl.format("d{} {}", "document", "section"), pl.format("t{}", "text"), pl.format("i{}", "id")
    )
    table = table.with_columns(row=rows, key=key).sort("key", "text", "start", "row")
    part = pl.int_range(pl.len()).over("key") // _MENTIONS_PER_DOCUMENT
    documents = table.select(pl.struct("key", part).rle_id()).to_series().to_numpy().astype(int)
    ordered, start = table["row"].to_numpy(), 0
    while start < len(rows):
        last = documents[min(start + _MENTIONS_PER_BATCH, len(rows)) - 1]
        end = int(documents.searchsorted(last, "right"))
        yield ordered[start:end], documents[start:end] - documents[start]
        start = end


def mention_spans(mentions: Entities, rows: Ints) -> list[Span]:
    """Return each mention's sentence and its place there.

    A mention with no span is looked for in its context, or else is written before it.
    """
    spans = []
    fields = mentions.table.select("labels", "description", "text", "start", "end")[rows]
    for labels, description, place, start, end in fields.iter_rows():
        text = (description or "") if place is None else mentions.texts[place]
        if start is None:
            name = labels[0] if labels else ""
            before = f"{name}: {text}" if text else name, 0, len(name)
            text, start, end = next(iter(example_spans(labels or (), [text])), before)
        first, last = sentence_around(text, start, end)
        spans.append((text[first:last], start - first, end - first))
    return spans


def sentence_numbers(spans: Sequence[Span]) -> Ints:
    """Number the distinct sentences."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(text, len(numbers)) for text, _, _ in spans], np.int64)


def capitals(spans: Sequence[Span]) -> Ints:
    """Give 1 for a capital, -1 for a small letter, and 0 where case says nothing.

    >>> capitals([("Turkey is in Asia", 0, 6), ("We ate turkey", 7, 13), ("in Turkey", 3, 9)])
    array([ 0, -1,  1])
    """

    def case(text: str, start: int) -> int:
        letter = text[start : start + 1]
        if letter.islower():
            return 0 if text.islower() else -1
        return int(letter.isupper() and any(map(str.islower, text[:start])))

    return np.array([case(text, start) for text, start, _ in spans], np.int64)


def topics(spans: Sequence[Span], sentences: Halves, documents: Ints) -> Floats:
    """Give each mention the mean vector of the distinct sentences read in its document."""
    texts = (text for text, _, _ in spans)
    places = {key: row for row, key in enumerate(zip(documents.tolist(), texts, strict=True))}
    rows = np.array(list(places.values()), np.int64)
    return unit_rows(group_sums(documents[rows], sentences[rows], documents.max() + 1))[documents]
