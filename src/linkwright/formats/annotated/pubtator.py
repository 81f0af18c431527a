"""PubTator (Wei, Kao and Lu, 2013): characters of the title, a space and the abstract."""

import logging
import re
from dataclasses import dataclass, field

from linkwright.core.annotations import Annotations
from linkwright.core.errors import InputError, warn
from linkwright.core.links import Links
from linkwright.formats.annotated.collector import Argument, Collector
from linkwright.formats.annotated.offsets import as_annotated, letters
from linkwright.formats.annotated.passages import Passage, linked_passages
from linkwright.formats.io.layouts import Layout
from linkwright.formats.io.streams import numbered_lines
from linkwright.formats.tables.span_tables import VARIANT

logger = logging.getLogger(__name__)

_PASSAGE = re.compile(r"([^\t|]+)\|([ta])\|(.*)", re.DOTALL)
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
_NO_CONCEPT = ("", "-", "-1")
_REMARKS = ("VariantGroup:", "CorrespondingGene:", "CorrespondingSpecies:")
_BREAK = re.compile(r"[\t\n-\r\x1c-\x1e\x85\u2028\u2029]")
_TITLE_END = re.compile(r"(?<=[.!?])\s|[\r\n]")


@dataclass
class _Document:
    passages: dict[str, str] = field(default_factory=dict)
    # A row that repeats is kept once, at its first line.
    rows: dict[tuple[str, ...], int] = field(default_factory=dict)


_START = re.compile(
    r"\s*([^\s|]+\|t\||([^\s|][^\t\n|]*)\|t\|.*\n\2\|a\|"
    r"|\d+\t\d+\t\d+\t[^\t\n]+\t[A-Za-z]+\t|\d+\tCID\t\S+\t)"
)
_WITH_TEXT = re.compile(r"\s*([^\s|][^\t\n|]*)\|t\|.*(\s*\Z|\s+\1(\|a\||\t))")
_LAYOUT = Layout(r"[^\t|]+\t(\d+\t\d+\t[^\t]+\t|CID\t)")


def looks_like(head: str) -> bool:
    """Say whether the text begins with a title, a mention or a relation."""
    return bool(_START.match(_LAYOUT.start(head)))


def has_text(head: str) -> bool:
    """Say whether it begins with a whole document, which no table would."""
    return bool(_WITH_TEXT.match(_LAYOUT.start(head)))


def read(text: str, name: str) -> Annotations:
    """Read mentions, with ids split at `|`, `+` and `;`, and relations between concepts."""
    found = Collector(name, "characters")
    misquoted = []
    for key, document in _documents(found, text).items():
        parts = _parts(document)
        passage = " ".join(parts) if parts else None
        found.add_document(
            key, text=passage, title_end=len(parts[0]) if "t" in document.passages else 0
        )
        for row, line in document.rows.items():
            found.line = line
            if not _NUMBER.fullmatch(row[0]):
                _add_relation(found, row)
                continue
            span = _add_mention(found, row)
            if passage and letters(passage[span.start : span.end]) != letters(row[2]):
                misquoted.append(line)
    if misquoted:
        warn(
            f"{name}, line {misquoted[0]}: the mention is not the text at its offsets, "
            f"which are used as given (such lines: {len(misquoted):,})"
        )
    return found.finish()


def write(links: Links, name: str) -> bytes:
    """Return every mention, with `-1` for no link. Line breaks and tabs become spaces."""
    return "".join(_written(passage, name) for passage in linked_passages(links, name)).encode()


def concept_ids(cell: str, separators: str = r"[|+]") -> list[str]:
    """Return the ids of a mention, which has none if it is marked as `-1`.

    >>> concept_ids("7157;3845"), concept_ids("c|SUB|G|35|A;VariantGroup:0;RS#:121913529")
    (['7157', '3845'], ['c|SUB|G|35|A', 'RS#:121913529'])
    """
    parts = (part.strip() for part in cell.split(";"))
    split = ([part] if re.match(VARIANT, part) else re.split(separators, part) for part in parts)
    ids = (concept.strip() for concepts in split for concept in concepts)
    return [id_ for id_ in ids if id_ not in _NO_CONCEPT and not id_.startswith(_REMARKS)]


def _written(passage: Passage, name: str) -> str:
    key, text, cut = passage.key, _BREAK.sub(" ", passage.text), passage.title_end
    if "|" in key or _BREAK.search(key):
        raise InputError(name, f"PubTator cannot hold the document id {key!r:.80}")
    if not cut or text[cut : cut + 1] != " ":
        # The title ends where a space stands for the one that readers put after it.
        spaces = (end.start() for end in _TITLE_END.finditer(passage.text))
        cut = next((place for place in spaces if text[place] == " "), len(text))
    lines = [f"{key}|t|{text[:cut]}", f"{key}|a|{text[cut + 1 :]}"]
    for start, end, kind, ids, *_ in passage.mentions:
        if bad := [id_ for id_ in ids if concept_ids(id_) != [id_] or _BREAK.search(id_)]:
            raise InputError(name, f"PubTator cannot hold the id {bad[0]!r:.80}; write a table")
        divider = ";" if any(re.match(VARIANT, id_) for id_ in ids) else "|"
        cells = (text[start:end], _BREAK.sub(" ", kind or "Entity"), divider.join(ids) or "-1")
        lines.append("\t".join((key, str(start), str(end), *cells)))
    return "\n".join(lines) + "\n\n"


def _documents(found: Collector, text: str) -> dict[str, _Document]:
    documents: dict[str, _Document] = {}
    repeated = set()
    for number, line in numbered_lines(_LAYOUT.restored(text)):
        found.line = number
        if passage := _PASSAGE.fullmatch(line):
            key, part, content = passage.groups()
            passages = documents.setdefault(key.strip(), _Document()).passages
            if part in passages:
                repeated.add(key)
            if passages.setdefault(part, content) != content:
                raise found.error(f"the document {key!r:.80} occurs twice, with different texts")
        elif line.strip():
            key, *row = (cell.strip() for cell in line.split("\t"))
            if len(row) < 3 or not any(row):
                raise found.error(
                    "expected ID|t|title, ID|a|abstract, or a mention or relation split by tabs"
                )
            documents.setdefault(key, _Document()).rows.setdefault(tuple(row), number)
    if repeated:
        logger.info("%s: documents that repeat, and are read once: %d", found.name, len(repeated))
    return documents


def _parts(document: _Document) -> list[str]:
    """Return the title and the abstract, as they were when the mentions were counted."""
    parts = [document.passages[part] for part in "ta" if part in document.passages]
    rows = [row for row in document.rows if re.fullmatch(r"\d{1,9} \d{1,9}", " ".join(row[:2]))]

    def misquoted(text: str) -> list[tuple[str, ...]]:
        return [row for row in rows if letters(text[int(row[0]) : int(row[1])]) != letters(row[2])]

    return as_annotated("\n".join(parts), misquoted).split("\n") if parts else []


def _add_mention(found: Collector, row: tuple[str, ...]) -> Argument:
    if len(row) < 4 or not row[3]:
        raise found.error("a mention needs a document, a start, an end, its text and a type")
    known = concept_ids(row[4]) if row[4:] else None
    return found.add_span(row[0], row[1], row[3], ids=known, score=_score(row[5:]))


def _add_relation(found: Collector, row: tuple[str, ...]) -> None:
    if len(row) > 4 and _NUMBER.fullmatch(row[1]) and not _score(row[3:]):
        raise found.error(f"expected a whole number from 0 up, not {row[0]!r:.80}")
    found.add_relation(Argument(id=row[1]), Argument(id=row[2]), row[0], _score(row[3:]))


def _score(extra: tuple[str, ...]) -> str | None:
    """Further columns hold a score, or remarks such as the parts of a composite mention."""
    return next(filter(_NUMBER.fullmatch, reversed(extra)), None)
