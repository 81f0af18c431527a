"""AIDA-CoNLL (Hoffart et al., EMNLP 2011): a token a line, with B or I, its mention and entity."""

import re

from linkwright.core.annotations import Annotations
from linkwright.formats.annotated.collector import Collector
from linkwright.formats.io.layouts import Layout
from linkwright.formats.io.streams import numbered_lines

_DOCUMENT = re.compile(r"-DOCSTART- \((.+?)\)?")
_NO_CONCEPT = ("--NME--", "")
_LAYOUT = Layout(r"[^\t]+\t[BI]\t")


def looks_like(head: str) -> bool:
    """Say whether the text begins with a document's name."""
    return "-DOCSTART- (" in head and _LAYOUT.start(head).lstrip().startswith("-DOCSTART- (")


def read(text: str, name: str) -> Annotations:
    """Join each document's tokens by spaces. Ids are the YAGO names of the fourth column."""
    found = Collector(name, "characters")
    documents: list[tuple[int, str, list[tuple[int, list[str]]]]] = []
    for at, line in numbered_lines(_LAYOUT.restored(text)):
        found.line = at
        if start := _DOCUMENT.fullmatch(line.strip()):
            documents.append((found.line, start[1], []))
        elif line.strip():
            if not documents:
                raise found.error("expected -DOCSTART- and the document's name in brackets")
            documents[-1][2].append((found.line, [c.strip() for c in line.strip().split("\t")]))
    for at, key, rows in documents:
        found.line = at
        found.add_document(key, text=" ".join(cells[0] for _, cells in rows))
        _add_mentions(found, rows)
    return found.finish()


def _add_mentions(found: Collector, rows: list[tuple[int, list[str]]]) -> None:
    spans: list[tuple[int, int, str]] = []
    offset = 0
    for at, (token, *cells) in rows:
        found.line = at
        end = offset + len(token)
        if cells[:1] == ["B"]:
            spans.append((offset, end, cells[2] if cells[2:] else ""))
        elif cells[:1] == ["I"] and spans and spans[-1][1] == offset - 1:
            spans[-1] = (spans[-1][0], end, spans[-1][2])
        elif cells and cells[0] != "O":
            raise found.error(f"expected B, or I after a B, not {cells[0]!r:.80}")
        offset = end + 1
    for start, end, concept in spans:
        found.add_span(start, end, None, ids=[] if concept in _NO_CONCEPT else [_plain(concept)])


def _plain(concept: str) -> str:
    """Undo YAGO's escapes of letters beyond ASCII."""
    units = re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), concept)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
