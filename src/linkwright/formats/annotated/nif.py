"""NIF 2.0 (Hellmann, Lehmann, Auer and Brümmer, ISWC 2013): mentions as RDF, in code points."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

from linkwright.core.annotations import Annotations
from linkwright.core.errors import InputError
from linkwright.core.links import Links
from linkwright.formats.annotated.collector import Collector
from linkwright.formats.annotated.passages import Passage, linked_passages
from linkwright.formats.graphs.iris import from_iri, to_iri

_PREFIXES = {
    "nif": "http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#",
    "itsrdf": "http://www.w3.org/2005/11/its/rdf#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}
_NIF, _ITS, _XSD = _PREFIXES.values()
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_STRUCTURE = {_NIF + kind for kind in ("Sentence", "Paragraph", "Section", "Title", "Word")}
_IN_USE = re.compile(r"""(isString|anchorOf)(>?\s+["']|"\s*:|>[^<\s]|\s+(xml:lang|rdf:datatype))""")
_FRAGMENT = re.compile(r"#(char=\d*,\d*|offset_\d+_\d+)$")
_UNKNOWN = re.compile(r"/notInWiki/|/unknown_entity/")  # how GERBIL's corpora write NIL

_Node = dict[str, list[str]]


def looks_like(head: str) -> bool:
    """Say whether RDF uses NIF's terms for text, and does not just define them."""
    return _NIF in head and bool(_IN_USE.search(head))


def read(text: str, name: str) -> Annotations:
    """Read each context as a document, named by its IRI less the fragment."""
    from linkwright.formats.graphs.rdf_statements import read_statements

    nodes: dict[str, _Node] = defaultdict(dict)
    for subject, predicate, value in read_statements(name)[:, :3].iter_rows():
        nodes[subject].setdefault(predicate, []).append(value)
    phrases = defaultdict(list)
    for iri, node in nodes.items():
        if _is_mention(node):
            context = node.get(_NIF + "referenceContext", [""])[0]
            if _NIF + "isString" not in nodes.get(context, {}):
                raise InputError(name, f"the mention <{iri}> has no context with nif:isString")
            phrases[context].append(iri)
    stems = {iri: _FRAGMENT.sub("", iri) for iri in nodes if _NIF + "isString" in nodes[iri]}
    counts, found = Counter(stems.values()), Collector(name, "characters")
    for context, stem in sorted(stems.items(), key=lambda pair: pair[1]):
        key = from_iri(stem if counts[stem] == 1 and stem else context)
        found.add_document(key, text=nodes[context][_NIF + "isString"][0])
        for iri in sorted(phrases[context], key=lambda iri: _order(nodes[iri])):
            try:
                _add_mention(found, nodes[iri])
            except InputError as error:  # RDF has no lines to point to
                raise InputError(name, f"the mention <{iri}>: {error.cause}") from error
    return found.finish()


def write(links: Links, name: str) -> bytes:
    """Return Turtle. A mention without a link has no `itsrdf:taIdentRef`."""
    passages, prefixes = linked_passages(links, name), links.target.prefixes
    triples = (triple for passage in passages for triple in _triples(passage, prefixes))
    return serialize(triples, format=RdfFormat.TURTLE, prefixes=_PREFIXES) or b""


def _is_mention(node: _Node) -> bool:
    if _ITS + "taIdentRef" in node:
        return True
    placed = _NIF + "referenceContext" in node and _NIF + "isString" not in node
    return placed and _STRUCTURE.isdisjoint(node.get(_TYPE, ()))


def _bounds(node: _Node) -> list[str]:
    return [node.get(_NIF + term, [""])[0] for term in ("beginIndex", "endIndex")]


def _order(node: _Node) -> list[tuple[int, str]]:
    return [(len(digits), digits) for digits in _bounds(node)]


def _add_mention(found: Collector, node: _Node) -> None:
    start, end = _bounds(node)
    ids = [from_iri(iri) for iri in node.get(_ITS + "taIdentRef", ()) if not _UNKNOWN.search(iri)]
    label = min(map(from_iri, node.get(_ITS + "taClassRef", ())), default=None)
    found.add_span(start, end, label, ids=ids, score=node.get(_ITS + "taConfidence", [None])[0])


def _triples(passage: Passage, prefixes: Mapping[str, str]) -> Iterator[Triple]:
    base = to_iri(passage.key, "source")
    if "#" in base or from_iri(base) != passage.key:
        base = "urn:linkwright:source:" + "".join(f"%{byte:02X}" for byte in passage.key.encode())
    context = NamedNode(f"{base}#char=0,{len(passage.text)}")
    yield from _string(context, "Context", 0, len(passage.text))
    yield Triple(context, NamedNode(_NIF + "isString"), Literal(passage.text))
    for start, end, kind, ids, probability, _ in passage.mentions:
        node = NamedNode(f"{base}#char={start},{end}")
        if node == context:  # a mention of the whole text needs a name of its own
            node = NamedNode(f"{base}#offset_{start}_{end}")
        yield from _string(node, "Phrase", start, end)
        yield Triple(node, NamedNode(_NIF + "anchorOf"), Literal(passage.text[start:end]))
        yield Triple(node, NamedNode(_NIF + "referenceContext"), context)
        if kind:
            yield Triple(node, NamedNode(_ITS + "taClassRef"), NamedNode(to_iri(kind, "source")))
        for id_ in ids:
            yield Triple(
                node, NamedNode(_ITS + "taIdentRef"), NamedNode(to_iri(id_, "target", prefixes))
            )
        if probability is not None:
            yield Triple(node, NamedNode(_ITS + "taConfidence"), Literal(round(probability, 6)))


def _string(node: NamedNode, kind: str, start: int, end: int) -> Iterator[Triple]:
    scheme = "RFC5147String" if "#char=" in node.value else "OffsetBasedString"
    for term in (kind, scheme):
        yield Triple(node, NamedNode(_TYPE), NamedNode(_NIF + term))
    for term, offset in ("beginIndex", start), ("endIndex", end):
        number = Literal(str(offset), datatype=NamedNode(_XSD + "nonNegativeInteger"))
        yield Triple(node, NamedNode(_NIF + term), number)
