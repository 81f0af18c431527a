"""Zeshel (Logeswaran et al., ACL 2019), as published and as BLINK rewrites it."""

import os
import re
from functools import cache, partial
from pathlib import Path
from typing import Protocol

import polars as pl

from linkwright.core.annotations import Annotations
from linkwright.formats.annotated.collector import Collector, Record
from linkwright.formats.io.streams import COMPRESSIONS, decode, read_bytes
from linkwright.formats.tables.json_rows import read_values

_TOKEN = re.compile(r"\S+")


class _World(Protocol):
    def __call__(self, corpus: str) -> dict[str, str]: ...


def read(text: str, name: str) -> Annotations:
    """Read mentions, whose texts are in `../documents/CORPUS.json` unless each has its own."""
    found = Collector(name, "characters", span_columns={"mention_id": pl.String()})
    world = cache(partial(_documents, found))
    documents: dict[str, list[tuple[int, Record]]] = {}
    for number, (value, at) in enumerate(read_values(text, name), 1):
        found.line = at
        record = found.fields(value)
        key = number if _is_flat(record) else _published(found, record)
        documents.setdefault(str(key), []).append((found.line, record))
    for key, mentions in documents.items():
        found.line, first = mentions[0]
        if _is_flat(first):
            _add_flat(found, key, first)
        else:
            _add_published(found, key, mentions, world)
    return found.finish()


def _is_flat(record: Record) -> bool:
    return "context_left" in record or "context_right" in record


def _published(found: Collector, record: Record) -> object:
    required = ("context_document_id", "corpus", "start_index", "end_index")
    return found.fields(record, *required)["context_document_id"]


def _add_published(
    found: Collector, key: str, mentions: list[tuple[int, Record]], world: _World
) -> None:
    corpus = found.text(mentions[0][1]["corpus"])
    if (text := world(corpus).get(key)) is None:
        raise found.error(f"the document {key!r:.80} is not among those of {corpus!r:.80}")
    found.add_document(key, text=text)
    tokens = [token.span() for token in _TOKEN.finditer(text)]
    for at, record in mentions:
        found.line = at
        first, last = found.index(record["start_index"]), found.index(record["end_index"])
        if not first <= last < len(tokens):
            raise found.error(
                f"the mention {record.get('mention_id')!r:.80} has the words {first} to {last}, "
                f"outside the {len(tokens):,} of its document (ends are included in this format)"
            )
        _add_span(found, tokens[first][0], tokens[last][1], record)


def _add_flat(found: Collector, key: str, record: Record) -> None:
    left, mention, right = (
        found.text(record.get(part) or "").strip()
        for part in ("context_left", "mention", "context_right")
    )
    found.add_document(key, text=" ".join(filter(None, (left, mention, right))))
    start = len(left) + bool(left)
    _add_span(found, start, start + len(mention), record)


def _add_span(found: Collector, start: int, end: int, record: Record) -> None:
    # `label_id` is a row number, which pandas saves as `7.0` if any is missing.
    row = re.sub(r"^(\d+)\.0$", r"\1", found.key(record.get("label_id") or ""))
    ids = [*filter(None, (found.key(record.get("label_document_id") or ""), row))][:1]
    own = record.get("mention_id")
    found.add_span(start, end, None, ids=ids, mention_id=None if own is None else found.key(own))


def _documents(found: Collector, corpus: str) -> dict[str, str]:
    plain = Path(found.name).resolve().parent.parent / "documents" / f"{Path(corpus).name}.json"
    files = (Path(f"{plain}{packed}") for packed in ("", *COMPRESSIONS))
    if (file := next(filter(os.path.isfile, files), None)) is None:
        raise found.error(f"the texts of {corpus!r:.80} should be in {plain}, which is missing")
    world, texts = Collector(str(file), "characters"), {}
    for value, at in read_values(decode(read_bytes(file), world.name), world.name):
        world.line = at
        record = world.fields(value, "document_id", "text")
        texts[str(record["document_id"])] = world.text(record["text"])
    return texts
