"""Links gathered by the text that they lie in, for the formats that write the text back."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import polars as pl

from linkwright.core.errors import InputError
from linkwright.core.links import Links


class NamedTexts(list[str]):
    """A file's texts, which remember their documents' ids and where any title ends."""

    def __init__(self, documents: Iterable[tuple[str, str, int | None]]) -> None:
        rows = list(documents)
        super().__init__(text for _, text, _ in rows)
        self.keys = [key for key, _, _ in rows]
        self.title_ends = [end for _, _, end in rows]


class Mention(NamedTuple):
    """A span with its links, and the probability of the least sure of them."""

    start: int
    end: int
    type: str | None
    ids: list[str]
    probability: float | None
    negated: bool


class Passage(NamedTuple):
    """A text under a name of its own, and its mentions in order."""

    key: str
    text: str
    title_end: int | None
    mentions: list[Mention]


def passage_keys(passages: Sequence[tuple[str, int]]) -> list[str]:
    """Name distinct `(document, text)` pairs. Those that share a document are numbered.

    >>> passage_keys([("a", 0), ("b", 1), ("b", 2)])
    ['a', 'b.1', 'b.2']
    """
    sizes, seen = Counter(document for document, _ in passages), Counter[str]()
    keys = []
    for document, _ in passages:
        seen[document] += 1
        keys.append(document if sizes[document] == 1 else f"{document}.{seen[document]}")
    return keys


def linked_passages(links: Links, name: str) -> list[Passage]:
    """Return every mention, linked or not, by passage. `name` is the file to be written."""
    source, texts = links.source, links.source.texts
    if source.table["start"].has_nulls():
        raise InputError(name, "this format is for mentions in text, and the source has none")
    if not links.matcher.decides:
        raise InputError(name, "this format has no place for a ranking; write it as a table")
    given = {
        column: pl.lit(source.properties.get_column(column, default=None))
        for column in ("document", "type")
    }
    frame = links.to_frame()
    denied = pl.col("negated").any() if "negated" in frame else pl.lit(False).alias("negated")
    chosen = frame.group_by("source_id").agg("target_id", pl.min("probability"), denied)
    rows = (
        source.table.with_columns(**given)
        .join(chosen, left_on="id", right_on="source_id", how="left", maintain_order="left")
        .select("document", "text", "start", "end", "type", "target_id", "probability", "negated")
    )
    named = texts if isinstance(texts, NamedTexts) else None
    found: dict[tuple[str, int], list[Mention]] = {
        (key, place): [] for place, key in enumerate(named.keys if named else ())
    }
    for document, text, start, end, kind, ids, probability, negated in rows.iter_rows():
        mentions = found.setdefault((document or str(text + 1), text), [])
        if end > start:
            kind = next(iter(kind), None) if isinstance(kind, list) else kind
            mentions.append(Mention(start, end, kind, ids or [], probability, bool(negated)))
    return [
        Passage(
            key,
            texts[text],
            named.title_ends[text] if named else None,
            sorted(mentions, key=lambda mention: mention[:2]),
        )
        for key, ((_, text), mentions) in zip(passage_keys(list(found)), found.items(), strict=True)
    ]
