"""BioC (Comeau et al., Database 2013), in XML and JSON: passages at offsets in a document."""

import re
from collections.abc import Iterator
from unicodedata import is_normalized, normalize

from linkwright.core.annotations import Annotations
from linkwright.core.errors import warn
from linkwright.formats.annotated.collector import Collector, Record
from linkwright.formats.annotated.offsets import letters
from linkwright.formats.annotated.pubtator import concept_ids
from linkwright.formats.io import limits
from linkwright.formats.io.xml_stream import Element, stream_elements
from linkwright.formats.tables.json_rows import read_values

_XML = re.compile(r"\s*(<[?!][^>]*>\s*)*<collection[\s>]")
_JSON = (r'\A\s*(\[\s*)?\{\s*"', r'"passages"\s*:\s*\[\s*\{', r'"offset"\s*:')
_ID_KEYS = ("identifier", "concept_id", "concept", "cui", "mesh", "omim", "ncbi gene", "id")


def looks_like(head: str) -> bool:
    """Say whether this is a collection of documents with passages, in XML or JSON."""
    if _XML.match(head):
        return "<passage" in head
    return all(re.search(mark, head) for mark in _JSON)


def read(text: str, name: str) -> Annotations:
    """Read documents, with spaces in the gaps between passages. Relations are not read."""
    found = Collector(name, "characters")
    is_xml = text.lstrip().startswith("<")
    scattered = 0
    for document in _from_xml(found) if is_xml else _from_json(found, text):
        scattered += _add_document(found, found.fields(document, "id"))
    if scattered:
        warn(f"{name}: mentions in several pieces are read from first to last ({scattered:,})")
    return found.finish()


def _from_json(found: Collector, text: str) -> Iterator[object]:
    for value, at in read_values(text, found.name):
        found.line = at
        record = found.fields(value)
        yield from found.items(record.get("documents", record.get("PubTator3", [record])))


def _from_xml(found: Collector) -> Iterator[Record]:
    for element in stream_elements(found.name, "document"):
        found.line = element.sourceline or 1
        yield _record(element)


def _record(element: Element) -> Record:
    """Give an element the shape that it has in JSON."""
    return {
        **{tag: element.findtext(tag) for tag in ("id", "offset", "text")},
        **{
            f"{tag}s": [_record(child) for child in element.iterfind(tag)]
            for tag in ("passage", "sentence", "annotation")
        },
        "infons": {infon.get("key", ""): infon.text for infon in element.iterfind("infon")},
        "locations": [dict(location.items()) for location in element.iterfind("location")],
        "line": element.sourceline,
    }


def _add_document(found: Collector, document: Record) -> int:
    """Return how many of its mentions were in pieces."""
    passages = [found.fields(p, "offset") for p in found.items(document.get("passages") or [])]
    sentences = [s for passage in passages for s in found.items(passage.get("sentences") or [])]
    parts = [*passages, *(found.fields(sentence, "offset") for sentence in sentences)]
    parts.sort(key=lambda part: found.index(part["offset"]))
    marks = [
        found.fields(mark, "locations")
        for part in (document, *parts)
        for mark in found.items(part.get("annotations") or [])
    ]
    _compose_accents(found, parts, marks)
    text = _text(found, parts, marks)
    title_end = len(passages[0].get("text") or "") if passages[1:] else 0
    found.add_document(found.key(document["id"]).strip(), text=text, title_end=title_end)
    pieces = sum(_add_mention(found, mark) for mark in marks)
    if any(_is_misquoted(found, mark, text) for mark in marks):
        warn(f"{found.name}: some mentions are not the text at their offsets, used as given")
    return pieces


def _compose_accents(found: Collector, parts: list[Record], marks: list[Record]) -> None:
    """Join accents to their letters, if the mentions' quotes show that they were counted so."""
    given = [found.text(part.get("text") or "") for part in parts]
    if all(is_normalized("NFC", text) for text in given) or not any(m.get("text") for m in marks):
        return
    composed = [p | {"text": normalize("NFC", text)} for p, text in zip(parts, given, strict=True)]
    text = _text(found, composed, marks)
    if not any(_is_misquoted(found, mark, text) for mark in marks):
        for part, changed in zip(parts, composed, strict=True):
            part.update(changed)


def _text(found: Collector, parts: list[Record], marks: list[Record]) -> str:
    # Published corpora have passage offsets that count XML's escapes, where the mentions' do not.
    joined = " ".join(found.text(part["text"]) for part in parts if part.get("text"))
    return min(
        (_laid_out(found, parts), joined),
        key=lambda text: sum(_is_misquoted(found, mark, text) for mark in marks),
    )


def _laid_out(found: Collector, parts: list[Record]) -> str:
    text = ""
    for part in parts:
        offset, content = found.index(part["offset"]), found.text(part.get("text") or "")
        if offset - len(text) > limits.MAX_CELL_CHARACTERS:
            raise found.error(f"a passage at offset {offset:,} lies far beyond the one before")
        if content and not text.startswith(content, offset):
            if text[offset:].strip():
                raise found.error(f"the passage at offset {offset:,} overlaps the one before")
            text = text[:offset].ljust(offset) + content
    return text


def _pieces(found: Collector, mark: Record) -> list[tuple[int, int]]:
    places = (found.fields(place, "offset", "length") for place in found.items(mark["locations"]))
    sizes = ((found.index(place["offset"]), found.index(place["length"])) for place in places)
    return [(start, start + length) for start, length in sizes]


def _is_misquoted(found: Collector, mark: Record, text: str) -> bool:
    pieces, quoted = _pieces(found, mark), mark.get("text")
    if len(pieces) != 1 or not isinstance(quoted, str):
        return False
    return letters(quoted) != letters(text[slice(*pieces[0])])


def _add_mention(found: Collector, mark: Record) -> bool:
    found.line = found.index(mark.get("line") or found.line)
    infons = {key.lower(): value for key, value in found.fields(mark.get("infons") or {}).items()}
    pieces = _pieces(found, mark)
    # The parts of a composite mention repeat the ids that the whole has.
    if not pieces or infons.get("compositerole") == "IndividualMention":
        return False
    given = next((infons[key] for key in _ID_KEYS if infons.get(key) is not None), None)
    ids = None if given is None else concept_ids(found.key(given), r"[|+,]")
    kind = found.text(infons.get("type") or "").strip() or None
    found.add_span(min(pieces)[0], max(end for _, end in pieces), kind, ids=ids)
    return len(pieces) > 1
