"""Links as RDF triples: `owl:sameAs`, and SKOS for other relations."""

import re

import polars as pl
from pyoxigraph import NamedNode, RdfFormat, Triple, parse, serialize

from linkwright.core.errors import InputError, warn
from linkwright.formats.graphs.iris import from_iri
from linkwright.formats.io.streams import decode
from linkwright.formats.links.relations import OWL, PREDICATES, RDFS, RELATION_OF, SAME_AS, SKOS

_NODE = r"(?:<[^<>\s]*>|_:\S+)"
START = re.compile(
    r"(?:\s|#[^\r\n]*+)*+"
    r"(?:@prefix\s|@base\s|(?i:prefix)\s+\S*:\s*<|(?i:base)\s+<"
    rf'|{_NODE}\s*<[^<>\s]*>\s*(?:{_NODE}\s*[.;,]|".*"\S*\s*[.;,]))'
)


def read(data: bytes, name: str, syntax: RdfFormat = RdfFormat.TURTLE) -> pl.DataFrame:
    """Return the triples that map one named thing to another."""
    rows, others = [], 0
    try:
        for left, predicate, right, _ in parse(decode(data, name), syntax):
            relation = RELATION_OF.get(predicate.value)
            if relation and isinstance(left, NamedNode) and isinstance(right, NamedNode):
                rows.append((from_iri(left.value), from_iri(right.value), relation))
            else:
                others += 1
    except SyntaxError as error:
        cause = re.sub(r"^Parser error (at|between) line [^:]*: ", "", error.msg)
        raise InputError(name, f"not readable as {syntax.name}: {cause}", error.lineno) from error
    if others and not rows:
        raise InputError(name, "holds no links: no owl:sameAs or SKOS mapping joins two IRIs")
    if not rows:
        warn(f"{name}: the file holds no triples")
    if others:
        warn(f"{name}: left out {others:,} triples that are not links between two IRIs")
    schema = dict.fromkeys(("source_id", "target_id", "relation"), pl.String)
    return pl.DataFrame(rows, schema, orient="row")


def write(links: pl.DataFrame, *, turtle: bool = False) -> bytes:
    """Return one triple for each link. Only plain identity is `owl:sameAs`."""
    triples = (
        Triple(
            NamedNode(source),
            NamedNode(SAME_AS if relation is None else PREDICATES[relation]),
            NamedNode(target),
        )
        for source, target, relation in links.select("source_iri", "target_iri", "relation").rows()
    )
    prefixes = {"owl": OWL, "rdfs": RDFS, "skos": SKOS}
    syntax = RdfFormat.TURTLE if turtle else RdfFormat.N_TRIPLES
    return serialize(triples, format=syntax, prefixes=prefixes) or b""
