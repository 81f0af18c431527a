"""An RDF file of any syntax as a table of statements. Nothing is ever fetched."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from xml.parsers import expat

import polars as pl
from lxml import etree
from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, parse

from linkwright.core.errors import InputError, warn
from linkwright.core.system.files import PathLike
from linkwright.formats.graphs import owl_syntaxes
from linkwright.formats.io.streams import decode, format_suffix, read_bytes
from linkwright.formats.links import alignment_rdf

STATEMENTS = dict.fromkeys(("subject", "predicate", "object", "language", "datatype"), pl.String)
BLANK = "_:"
IS_LITERAL = pl.col("datatype").is_not_null()

_Row = tuple[str, str, str, str | None, str | None]
# TriG takes in Turtle, which takes in N-Triples, so a file need not be as plain as its name.
_LINE_SYNTAXES = {".nt": RdfFormat.TURTLE, ".nq": RdfFormat.N_QUADS, ".trig": RdfFormat.TRIG}
# Relative IRIs resolve against this and lose it again, so ids do not depend on the file's place.
_NO_BASE = "linkwright://file/"
_BATCH = 100_000
_XML = re.compile(r"\s*<(\?xml|!|[\w.:-]+\s+(xml|\w+:\w+=)|(\w+:)?RDF>|html)")
_JSON = re.compile(r"\s*(\{|\[\s*(\{|\]\s*\Z))")
_UNTIDY = re.compile("Invalid IRI (code point|percent encoding)|subtag|language tag")


def read_statements(path: PathLike) -> pl.DataFrame:
    """Return the triples of a file in their order, those of all its named graphs included.

    The columns are `subject`, `predicate`, `object`, `language` and `datatype`. Only a literal
    has a `datatype`. Blank nodes are `_:1`, `_:2` and so on, in the order that they appear.
    """
    name = str(path)
    text = decode(read_bytes(path), name)
    if _XML.match(text):
        statements = _from_xml(text, name)
    elif _JSON.match(text) and format_suffix(path) != ".trig":
        statements = _from_json(text, name)
    elif syntax := owl_syntaxes.text_syntax(text):
        statements = _from_owl(text, name, syntax)
    else:
        statements = _parse(text, name, _LINE_SYNTAXES.get(format_suffix(path), RdfFormat.TURTLE))
    ends = pl.concat([statements["subject"], statements.filter(~IS_LITERAL)["object"]])
    return renamed_blanks(statements, ends.filter(ends.str.starts_with(BLANK)))


def renamed_blanks(statements: pl.DataFrame, order: pl.Series) -> pl.DataFrame:
    """Number the blank nodes in this order, as parsers name them at random."""
    if order.is_empty():
        return statements
    old = order.unique(maintain_order=True)
    new = BLANK + pl.int_range(1, len(old) + 1, eager=True).cast(pl.String)
    return statements.with_columns(
        subject=pl.col("subject").replace(old, new),
        object=pl.when(IS_LITERAL).then("object").otherwise(pl.col("object").replace(old, new)),
    )


def _from_xml(text: str, name: str) -> pl.DataFrame:
    # Editors change the encoding and leave the declaration.
    text = re.sub(r"\A(\s*)<\?xml\s[^>]*\?>", r"\1", text)
    if owl_syntaxes.xml_is_owl(text):
        return _from_owl(text, name, "owx")
    if re.match(r"\s*<(!doctype\s+)?html", text, re.I):
        raise InputError(name, "this is a web page, not RDF")
    if "<!DOCTYPE" not in text:
        try:  # the RDF parser takes a file that is cut short for a whole one
            expat.ParserCreate().Parse(text, True)
        except expat.ExpatError as error:
            cause = f"not readable as XML: {expat.ErrorString(error.code)}"
            raise InputError(name, cause, error.lineno) from error
        return _parse(text, name, RdfFormat.RDF_XML)
    root = alignment_rdf.parse_xml(text.encode(), name)
    expanded = etree.tostring(root, encoding="unicode")
    try:
        return _parse(expanded, name, RdfFormat.RDF_XML)
    except InputError as error:
        pairs = zip(root.iter(), etree.fromstring(expanded).iter(), strict=False)
        lines = [old.sourceline for old, new in pairs if new.sourceline == error.line]
        raise InputError(name, error.cause, lines[-1] if lines else None) from error


def _from_owl(text: str, name: str, syntax: str) -> pl.DataFrame:
    converted = owl_syntaxes.as_rdf_xml(text, name, syntax)
    try:
        return _parse(converted, name, RdfFormat.RDF_XML)
    except InputError as error:  # its line is not one of the user's file
        raise InputError(name, f"as RDF it is {error.cause}") from error


def _from_json(text: str, name: str) -> pl.DataFrame:
    try:
        # Strict parsing drops in silence every key and id that is not a valid IRI.
        return _table(parse(text, RdfFormat.JSON_LD, base_iri=_NO_BASE, lenient=True))
    except SyntaxError as error:
        if "remote context" not in error.msg:
            raise _located(error, text, name, RdfFormat.JSON_LD) from error
        remote = re.search(r'"@(?:context|import)"\s*:\s*(?:\[\s*)?("[^"]*")', text)
        line = text.count("\n", 0, remote.start() if remote else text.find('"@context"')) + 1
        which = f"the context {remote[1]}" if remote else "a context"
        cause = f"{which} is remote, and is never fetched; put its content in the file"
        raise InputError(name, cause, line) from error


def _parse(text: str, name: str, syntax: RdfFormat) -> pl.DataFrame:
    try:
        return _table(parse(text, syntax, base_iri=_NO_BASE))
    except SyntaxError as error:
        problem = _located(error, text, name, syntax)
        if not _UNTIDY.search(error.msg):
            raise problem from error
    # Published dumps hold IRIs with spaces and quotes, which still serve as ids.
    try:
        statements = _table(parse(text, syntax, base_iri=_NO_BASE, lenient=True))
    except SyntaxError as error:
        raise _located(error, text, name, syntax, lenient=True) from error
    iris = pl.col("subject", "predicate"), pl.when(~IS_LITERAL).then("object")
    if statements.select(pl.any_horizontal(i.str.contains("[<\n]") for i in iris).any()).item():
        raise problem
    warn(f"{problem}; such IRIs and tags are kept as written")
    return statements


def _table(quads: Iterable[Quad]) -> pl.DataFrame:
    rows = _rows(quads)
    batches = [pl.DataFrame(schema=STATEMENTS)]
    while batch := list(islice(rows, _BATCH)):
        batches.append(pl.DataFrame(batch, STATEMENTS, orient="row"))
    return pl.concat(batches, rechunk=True).with_columns(
        pl.col("subject", "predicate").str.strip_prefix(_NO_BASE),
        object=pl.when(IS_LITERAL)
        .then("object")
        .otherwise(pl.col("object").str.strip_prefix(_NO_BASE)),
    )


def _rows(quads: Iterable[Quad]) -> Iterator[_Row]:
    for quad in quads:
        head, predicate, tail = quad.subject, quad.predicate.value, quad.object
        subject = head.value if type(head) is NamedNode else str(head)
        if type(tail) is NamedNode:
            yield subject, predicate, tail.value, None, None
        elif type(tail) is Literal:
            yield subject, predicate, tail.value, tail.language, tail.datatype.value
        else:  # a blank node, or a quoted triple, which connects as one does
            yield subject, predicate, BLANK + str(tail).removeprefix(BLANK), None, None


class _LineByLine(io.BytesIO):
    """Hands over no more than a line at a time, so that its position shows where parsing failed."""

    def read(self, size: int | None = -1) -> bytes:
        return self.readline(size)


def _located(
    error: SyntaxError, text: str, name: str, syntax: RdfFormat, *, lenient: bool = False
) -> InputError:
    line = error.lineno
    if line is None:
        data = text.encode()
        stream = _LineByLine(data)
        lenient = lenient or syntax == RdfFormat.JSON_LD
        try:
            for _ in parse(stream, syntax, base_iri=_NO_BASE, lenient=lenient):
                pass
        except SyntaxError:
            line = data.count(b"\n", 0, max(stream.tell() - 1, 0)) + 1
    cause = re.sub(r"^Parser error (at|between) line [^:]*: ", "", error.msg)
    return InputError(name, f"not valid {syntax.name}: {' '.join(cause.split()):.200}", line)
