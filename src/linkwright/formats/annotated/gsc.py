"""The layout of GSC+ (Lobo, Lamurias and Couto 2017): an id, a text, then a line per mention."""

import re

from linkwright.core.annotations import Annotations
from linkwright.formats.annotated.collector import Collector
from linkwright.formats.io.layouts import Layout
from linkwright.formats.io.streams import numbered_lines

_START = re.compile(
    r"(\A\s*|\n[^\S\n]*\n)\S+[ \t]*\r?\n[^\t\n]+\n\d+\t\d+\t[^\t\n]+\t\S+[ \t]*\r?$", re.M
)
_LAYOUT = Layout(r"\d+\t\d+\t[^\t]+\t\S+\s*$")


def looks_like(head: str) -> bool:
    """Say whether some document is laid out so."""
    return bool(_START.search(_LAYOUT.start(head)[:50_000]))


def read(text: str, name: str) -> Annotations:
    """Read documents that blank lines divide. Offsets count characters, with ends excluded."""
    found = Collector(name, "characters")
    key, has_text = None, False
    for at, line in numbered_lines(_LAYOUT.restored(text)):
        found.line = at
        if not line.strip():
            if key is not None and not has_text:
                raise found.error(f"the document {key!r:.80} has no text")
            key, has_text = None, False
        elif key is None:
            key = line.strip()
        elif not has_text:
            found.add_document(key, text=line)
            has_text = True
        elif len(cells := line.strip().split("\t")) < 4:
            raise found.error("expected a start, an end, the mention and an id, split by tabs")
        else:
            found.add_span(cells[0], cells[1], None, ids=cells[3].strip().split("|"))
    if key is not None and not has_text:
        raise found.error(f"the document {key!r:.80} has no text")
    return found.finish()
