"""The Alignment format of the OAEI (David, Euzenat, Scharffe and Trojahn, 2011), level 0."""

import math
import re
from urllib.parse import urljoin
from xml.sax.saxutils import escape, quoteattr

import polars as pl
from lxml import etree
from pyoxigraph import RdfFormat

from linkwright.core.errors import InputError
from linkwright.formats.graphs.iris import SIDES, from_iri, to_iri
from linkwright.formats.io.streams import decode
from linkwright.formats.links import same_as
from linkwright.formats.links.relations import (
    CANDIDATE,
    EXACT,
    INCOMPATIBLE,
    OTHER,
    PREDICATES,
    RDF,
    RELATION_OF,
    UNSURE,
)

_NAMESPACE = "http://knowledgeweb.semanticweb.org/heterogeneity/alignment#"
_OURS = "urn:linkwright:terms:"
_FLOAT = "http://www.w3.org/2001/XMLSchema#float"
_SYMBOLS = {EXACT: "=", "broader": "<", "narrower": ">", INCOMPATIBLE: "%", UNSURE: "?"}
# The Alignment API also takes these names, and those of its Java classes.
_NAMES = {
    EXACT: "equivalence equivalent equivrelation classmapping",
    "broader": "subsumedby subsumed subsumedrelation",
    "narrower": "subsumes subsume subsumerelation",
    INCOMPATIBLE: "disjoint disjointfrom incompatrelation ><",
}
_NAMED = {name: relation for relation, names in _NAMES.items() for name in names.split()}
_RELATIONS = RELATION_OF | {symbol: relation for relation, symbol in _SYMBOLS.items()}
_WRITTEN = PREDICATES | _SYMBOLS | {CANDIDATE: "?"}
START = re.compile(r"\s*<(\?xml|!--|!DOCTYPE\s+(?!html)|(\w+:)?(RDF|Alignment)[\s>])")
_COMPLEX = "complex (EDOAL) alignments cannot be read, only links between two named things"
_SCHEMA = {
    "source_id": pl.String,
    "target_id": pl.String,
    "rank": pl.Int64,
    "score": pl.Float64,
    "relation": pl.String,
}


def read(data: bytes, name: str) -> pl.DataFrame:
    """Return the cells, each `measure` as a `score`. Other RDF/XML is read as triples."""
    root = parse_xml(data, name)
    alignments = list(root.iter(*_tags("Alignment")))
    if not alignments:
        if root.tag != f"{{{RDF}}}RDF":
            raise InputError(name, "this XML is neither an Alignment nor RDF", root.sourceline)
        return same_as.read(etree.tostring(root), name, RdfFormat.RDF_XML)
    for alignment in alignments:
        for level in alignment.iterchildren(*_tags("level")):
            if (level.text or "").strip().startswith("2"):
                raise InputError(name, _COMPLEX, level.sourceline)
    rows = [_cell(cell, name) for cell in root.iter(*_tags("Cell"))]
    return pl.DataFrame(rows, _SCHEMA, orient="row")


def write(links: pl.DataFrame) -> bytes:
    """Return an alignment. The `measure` is the probability, or else a score from 0 to 1."""
    scores = pl.when(pl.col("score").is_between(0, 1).all()).then("score")
    links = links.with_columns(measure=pl.coalesce("probability", scores))
    # The first mark says how many sources a target may have; `?` is at most one.
    arity = "".join("?" if links[f"{s}_id"].is_unique().all() else "*" for s in SIDES[::-1])
    lines = [
        '<?xml version="1.0" encoding="utf-8"?>',
        f'<rdf:RDF xmlns="{_NAMESPACE}"',
        f'         xmlns:rdf="{RDF}"',
        f'         xmlns:linkwright="{_OURS}">',
        "<Alignment>",
        "  <xml>yes</xml>",
        "  <level>0</level>",
        f"  <type>{arity}</type>",
    ]
    for number, side in enumerate(SIDES, 1):
        about = quoteattr(_ontology(links[f"{side}_iri"], side))
        lines.append(f"  <onto{number}><Ontology rdf:about={about}/></onto{number}>")
    for link in links.iter_rows(named=True):
        lines += ["  <map>", "    <Cell>"]
        for number, side in enumerate(SIDES, 1):
            iri = quoteattr(link[f"{side}_iri"])
            lines.append(f"      <entity{number} rdf:resource={iri}/>")
        lines.append(f"      <relation>{escape(_WRITTEN[link['relation'] or EXACT])}</relation>")
        if link["measure"] is not None:
            lines.append(f'      <measure rdf:datatype="{_FLOAT}">{link["measure"]}</measure>')
        if link["relation"] == CANDIDATE:
            lines.append(f"      <linkwright:rank>{link['rank']}</linkwright:rank>")
        lines += ["    </Cell>", "  </map>"]
    return "\n".join([*lines, "</Alignment>", "</rdf:RDF>", ""]).encode()


def _ontology(iris: pl.Series, side: str) -> str:
    """Name a side by the namespace that most of its ids have."""
    usual = iris.str.replace(r"#.*$|[^/:#]*$", "").mode().sort()
    return str(usual[0]) if len(usual) else to_iri("", side)


def _tags(name: str) -> tuple[str, str]:
    return f"{{{_NAMESPACE}}}{name}", f"{{{_NAMESPACE.removesuffix('#')}}}{name}"


def parse_xml(data: bytes, name: str) -> etree._Element:
    # Editors change the encoding and leave the declaration, so the bytes decide.
    text = re.sub(r"\A(\s*)<\?xml\s[^>]*\?>", r"\1", decode(data, name))
    parser = etree.XMLParser(
        resolve_entities="internal", load_dtd=False, no_network=True, remove_comments=True
    )
    try:
        root = etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError as error:
        cause = re.sub(r", line \d+, column \d+$", "", error.msg)
        raise InputError(name, f"not readable as XML: {cause}", error.lineno) from error
    for entry in parser.error_log:  # an entity of an unread DTD would silently become ""
        if "UNDECLARED_ENTITY" in entry.type_name:
            raise InputError(name, f"{entry.message}; a DTD is never fetched", entry.line)
    return root


def _cell(cell: etree._Element, name: str) -> tuple[str, str, float | None, float | None, str]:
    parts = {etree.QName(part).localname: part for part in cell.iterchildren("{*}*")}
    ends = []
    for role in ("entity1", "entity2"):
        end = parts.get(role)
        if end is not None and len(end):
            raise InputError(name, _COMPLEX, end.sourceline)
        if end is None or not (iri := end.get(f"{{{RDF}}}resource", "").strip()):
            raise InputError(name, f"the cell has no {role} with an rdf:resource", cell.sourceline)
        ends.append(from_iri(iri if ":" in iri else urljoin(end.base or "", iri)))
    symbol = (parts["relation"].text or "").strip() if "relation" in parts else "="
    rank, measure = (_number(parts.get(role), role, name) for role in ("rank", "measure"))
    relation = _RELATIONS.get(symbol) or _NAMED.get(symbol.rpartition(".")[2].lower(), OTHER)
    return ends[0], ends[1], rank and int(rank), measure, relation


def _number(element: etree._Element | None, role: str, name: str) -> float | None:
    if element is None:
        return None
    text = (element.text or "").strip()
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not abs(number) < 2**53:
        raise InputError(name, f"the {role} is {text!r:.40}, not a number", element.sourceline)
    return number
