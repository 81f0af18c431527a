"""OWL/XML and OWL's functional and Manchester syntaxes, turned into RDF/XML by Horned-OWL."""

import re
import subprocess
import sys

from lxml import etree

from linkwright.core.errors import InputError, import_extra
from linkwright.formats.io.limits import MAX_NESTING, TOO_DEEP
from linkwright.formats.links.alignment_rdf import parse_xml
from linkwright.formats.links.relations import OWL, RDF, RDFS

_NAMES = {"owx": "OWL/XML", "ofn": "functional syntax", "omn": "Manchester syntax"}
_OWL_XML = re.compile(r"<(\w+:)?Ontology\s[^>]*ontologyIRI|<(\w+:)?Declaration>")
_KEYWORD = re.compile(r"(?:\s|#[^\r\n]*+)*+(?:Prefix|Ontology)(?:\s*(\()|:\s)")
_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"|<[^<>\s]*>|#[^\n]*|([()])', re.S)
# OWL 2 lets a file use these undeclared, and the parser does not.
_STANDARD_PREFIXES = {
    "rdf": RDF,
    "rdfs": RDFS,
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "owl": OWL,
}
_DECLARATIONS = {"ofn": "Prefix({}:=<{}>) ", "omn": "Prefix: {}: <{}> "}
# A process of its own, as a damaged file can overflow the parser's stack or make it panic.
_CONVERT = """
import sys, pyhornedowl
try:
    read = pyhornedowl.open_ontology_from_string(sys.stdin.buffer.read().decode(), sys.argv[1])
    sys.stdout.buffer.write(read.save_to_string("rdf").encode())
except ValueError as error:
    sys.stdout.buffer.write(str(error).encode())
    sys.exit(1)
"""


def xml_is_owl(text: str) -> bool:
    """Tell OWL/XML from RDF/XML."""
    start = text[:10_000]
    return bool(_OWL_XML.search(start)) and not re.search(r"<(\w+:)?RDF[\s>]", start)


def text_syntax(text: str) -> str | None:
    """Return `ofn` for functional syntax, `omn` for Manchester syntax, or else `None`."""
    found = _KEYWORD.match(text)
    return None if found is None else "ofn" if found[1] else "omn"


def as_rdf_xml(text: str, name: str, syntax: str) -> str:
    """Convert an ontology in `owx`, `ofn` or `omn`. Its imports are not followed."""
    import_extra("pyhornedowl", "owl")
    if syntax == "owx":
        root = parse_xml(text.encode(), name)
        given = "\n" * ((root.sourceline or 1) - 1) + etree.tostring(root, encoding="unicode")
    else:
        text = re.sub(r"\r\n?", "\n", text)
        _check_nesting(text, name)
        # On the first line, so that errors keep their line numbers.
        given = "".join(_DECLARATIONS[syntax].format(*p) for p in _STANDARD_PREFIXES.items()) + text
    data = given.encode()
    command = [sys.executable, "-P", "-c", _CONVERT, syntax]
    done = subprocess.run(command, input=data, capture_output=True, check=False)
    said = done.stdout.decode(errors="replace")
    if done.returncode:
        place = re.search(r".*Byte(?:Position|Span)\((\d+)", said, re.S)
        line = data.count(b"\n", 0, int(place[1])) + 1 if place else None
        raise InputError(name, f"not valid {_NAMES[syntax]}: {_cause(said)}", line)
    return said


def _check_nesting(text: str, name: str) -> None:
    depth = 0
    for found in _BRACKET.finditer(text):
        depth += {"(": 1, ")": -1}.get(found[1], 0)
        if depth > MAX_NESTING:
            raise InputError(name, TOO_DEEP, text.count("\n", 0, found.start()) + 1)


def _cause(said: str) -> str:
    if expected := re.search(r"positives: \[([^\]]+)\]", said):
        return f"expected {expected[1]:.120}"
    quoted = re.search(r'\("([^"]+)"', said)
    return f"{quoted[1]:.200}" if quoted else "the parser could not read it"
