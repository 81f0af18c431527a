"""A very long document as sections, each of which is linked as if it were a document."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from linkwright.core.entities import Entities, Origin

# The property that says where, in its document, the text of a section or a mention begins.
SECTION_START = "section_start"
LONGEST_WHOLE = 200_000  # characters

Section = tuple[str, int, str]  # a document's id, an offset in it, and the text from there

_BREAKS = ("\n\n", "\r\n\r\n", ".\n", ". ", "。", "\n", " ")


def cut(document: str, pieces: Iterable[str]) -> Iterator[Section]:
    """Cut a text at paragraphs, if it is long. How it arrives in pieces makes no difference."""
    text, start, offset, size = "", 0, 0, LONGEST_WHOLE // 2
    for piece in pieces:
        text, start = text[start:] + piece, 0
        while len(text) - start > LONGEST_WHOLE:
            places = ((text.rfind(mark, start + size // 2, start + size), mark) for mark in _BREAKS)
            end = next((at + len(mark) for at, mark in places if at >= 0), start + size)
            yield document, offset, text[start:end]
            offset, start = offset + end - start, end
    yield document, offset, text[start:]


def sections_of(sections: Sequence[Section], origin: Origin) -> Entities:
    """Return sections as a source whose mentions are still to be found."""
    schema = {"document": pl.String, SECTION_START: pl.String}
    places = pl.DataFrame([(name, str(at)) for name, at, _ in sections], schema, orient="row")
    table = places.select(id=pl.format("{}@{}", *schema), text=pl.int_range(pl.len()))
    return Entities(table, places, texts=[text for _, _, text in sections], origin=origin)


def in_sections(source: Entities) -> Entities:
    """Return plain documents with the long ones cut, or the source itself if it has none."""
    if source.origin.kind != "text" or max(map(len, source.texts), default=0) <= LONGEST_WHOLE:
        return source
    documents = source.table.select("id", "text").iter_rows()
    sections = [section for id_, text in documents for section in cut(id_, [source.texts[text]])]
    return sections_of(sections, replace(source.origin, rows=None))


def section_starts(entities: Entities) -> pl.Series:
    """Return what to add to each entity's offsets, to count from the start of its document."""
    if SECTION_START not in entities.properties:
        return pl.Series(np.zeros(len(entities), np.int64))
    return entities.properties[SECTION_START].cast(pl.Int64)


def in_documents(mentions: Entities, documents: Entities) -> Entities:
    """Return the mentions that were found in sections, as spans of the whole documents."""
    texts = mentions.properties["document"].replace_strict(
        documents.table["id"], documents.table["text"], return_dtype=pl.Int64
    )
    table = mentions.table.with_columns(
        pl.col("start", "end") + section_starts(mentions), text=texts
    )
    properties = mentions.properties.drop(SECTION_START)
    return Entities(table, properties, texts=documents.texts, origin=mentions.origin)
