"""OBO Graphs JSON, in which the OBO Foundry also publishes its ontologies."""

import os
from collections.abc import Iterator
from typing import Any

from linkwright.core.entities import Entities
from linkwright.core.errors import InputError
from linkwright.core.system.files import PathLike
from linkwright.formats.graphs.iris import obo_curie
from linkwright.formats.graphs.obo import Stanza, entities_of
from linkwright.formats.io.streams import decode, read_bytes
from linkwright.formats.tables.json_rows import read_values

_KINDS = {"CLASS": "Term", "PROPERTY": "Typedef", "INDIVIDUAL": "Instance"}
_EDGE_TAGS = {"is_a": "is_a", "subPropertyOf": "is_a", "type": "instance_of"}
_EDGE_TAGS |= {"inverseOf": "inverse_of"}
_PROPERTY_TAGS = {
    "hasAlternativeId": "alt_id",
    "IAO_0100001": "replaced_by",
    "hasOBONamespace": "namespace",
}


def read_obo_graphs(path: PathLike) -> Entities:
    """Read what the same ontology's OBO file would give, with OBO's terms under their CURIEs."""
    name = os.fspath(path)
    documents = read_values(decode(read_bytes(path), name), name)
    try:
        graphs = [graph for document, _ in documents for graph in document["graphs"]]
        return entities_of(list(_stanzas(graphs)), name)
    except (AttributeError, KeyError, TypeError, UnicodeError) as error:
        cause = (
            f"an object lacks {error}" if isinstance(error, KeyError) else "a value's type is wrong"
        )
        raise InputError(name, f"not OBO Graphs JSON: {cause}") from error


def _stanzas(graphs: list[Any]) -> Iterator[Stanza]:
    kinds = {}
    for node in (node for graph in graphs for node in graph.get("nodes") or ()):
        meta = node.get("meta") or {}
        # Annotation properties describe terms, and bare nodes are other ontologies' terms.
        if node.get("propertyType") != "ANNOTATION" and (node.get("lbl") or meta):
            kinds[node["id"]] = kind = _KINDS.get(node.get("type"), "Term")
            yield _stanza(kind, node["id"], [("name", _text(node.get("lbl") or "")), *_meta(meta)])
    for graph in graphs:
        for edge in graph.get("edges") or ():
            if kind := kinds.get(edge["sub"], ""):
                tag = _EDGE_TAGS.get(edge["pred"])
                ends = [edge["obj"]] if tag else [edge["pred"], edge["obj"]]
                clause = tag or "relationship", " ".join(map(_id, ends))
                yield _stanza(kind, edge["sub"], [clause])
        for group in graph.get("equivalentNodesSets") or ():
            first, *others = sorted(group["nodeIds"], key=lambda node: node not in kinds) or [""]
            if first in kinds:
                yield _stanza(kinds[first], first, [("equivalent_to", _id(n)) for n in others])


def _meta(meta: Any) -> Iterator[tuple[str, str]]:
    if definition := (meta.get("definition") or {}).get("val"):
        yield "def", f'"{_text(definition)}"'
    for synonym in meta.get("synonyms") or ():
        scope = synonym.get("pred", "").rpartition("has")[2].removesuffix("Synonym").upper()
        yield "synonym", f'"{_text(synonym["val"])}" {scope}'
    yield from (("xref", _text(xref["val"])) for xref in meta.get("xrefs") or ())
    yield from (("comment", _text(comment)) for comment in meta.get("comments") or ())
    yield from (("subset", _text(s.rpartition("#")[2])) for s in meta.get("subsets") or ())
    for given in meta.get("basicPropertyValues") or ():
        if tag := _PROPERTY_TAGS.get(given["pred"].replace("#", "/").rpartition("/")[2]):
            yield tag, _id(given["val"])
    if meta.get("deprecated"):
        yield "is_obsolete", "true"


def _stanza(kind: str, iri: str, clauses: list[tuple[str, str]]) -> Stanza:
    return Stanza(kind, 1, [(1, tag, value) for tag, value in [("id", _id(iri)), *clauses]])


def _id(iri: str) -> str:
    return _text(obo_curie(iri) or iri)


def _text(text: str) -> str:
    """Escape text as an OBO file would."""
    text.encode()  # JSON can hold half of a surrogate pair
    for mark in '\\"!{}':
        text = text.replace(mark, "\\" + mark)
    return text
