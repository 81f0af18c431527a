"""The MEDIC layout, as BioSyn ships it: `id|alternative id|...||name|synonym|...`."""

import os
import re
from pathlib import Path

import polars as pl

from linkwright.core.entities import Entities, Origin
from linkwright.core.errors import InputError
from linkwright.core.system.files import PathLike
from linkwright.formats.io.layouts import Layout
from linkwright.formats.io.streams import (
    decode,
    format_suffix,
    numbered_lines,
    read_bytes,
    read_start,
)
from linkwright.formats.tables.header_words import is_header_word

_ID = r" *[^\s|,;\d]*\d[^\s|,;]* *"
_LINE = re.compile(rf"{_ID}(\|{_ID})*\|\|[^|]")
_LAYOUT = Layout(_LINE.pattern, only_rows=True)
_SAMPLE_LINES = 50


def is_medic(path: PathLike) -> bool:
    """Tell this layout from prose, and from a table with bars between its cells."""
    if format_suffix(path) not in (".txt", ".dict", "") or not Path(path).is_file():
        return False
    head = _LAYOUT.start(read_start(path))
    lines = [line for line in head.splitlines() if line.strip()][:_SAMPLE_LINES]
    if not lines or is_header_word(lines[0].partition("|")[0]) or not _LINE.match(lines[0]):
        return False
    return 2 * sum(bool(_LINE.match(line)) for line in lines) >= len(lines)


def read_medic(path: PathLike) -> Entities:
    """Read concepts under their first ids. Lines that share a first id are one concept."""
    name = os.fspath(path)
    concepts: dict[str, tuple[dict[str, None], dict[str, None]]] = {}
    for number, line in numbered_lines(_LAYOUT.restored(decode(read_bytes(path), name))):
        if not line.strip():
            continue
        before, _, after = line.strip().partition("\t")[0].partition("||")
        ids, names = _items(before), _items(after)
        if not ids or not names:
            raise InputError(name, "expected `id|other ids||name|other names`", number)
        labels, alt_ids = concepts.setdefault(ids[0], ({}, {}))
        labels.update(dict.fromkeys(names))
        alt_ids.update(dict.fromkeys(ids[1:]))
    texts = pl.List(pl.String)
    return Entities(
        pl.DataFrame(
            {"id": list(concepts), "labels": [list(labels) for labels, _ in concepts.values()]},
            {"id": pl.String, "labels": texts},
        ),
        pl.DataFrame({"alt_ids": [list(ids) for _, ids in concepts.values()]}, {"alt_ids": texts}),
        origin=Origin(Path(path).name),
    )


def _items(text: str) -> list[str]:
    return [item for part in text.split("|") if (item := part.strip())]
