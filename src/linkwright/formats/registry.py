"""Every format of file: how it is recognised, and what reads and writes it.

To add a format, write its module and add a row to `FORMATS`.
"""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal, NamedTuple, NoReturn

from linkwright.core.entities import Entities
from linkwright.core.system.addresses import ADDRESS, escaped, without_password
from linkwright.core.system.files import PathLike
from linkwright.formats.io.streams import plain_name, read_start

Holds = Literal["annotations", "keys", "links", "entities", "table", "database"]
_Test = Callable[[str], object]


def _absent(*_: object) -> NoReturn:
    raise NotImplementedError("this format is only read, or only written")


class Format(NamedTuple):
    """One format. What it holds decides what its functions take and give.

        annotations  read(text, name) -> Annotations    write(links, name) -> bytes
        links        read(data, name) -> frame          write(frame) -> bytes
        keys         read(path) -> frame                write(frame) -> bytes
        entities     read(path) -> Entities
        table        read(data, name) -> Table          write(frame, name) -> bytes

    Args:
        mark: Knows the format by the start of its text, whatever the file is called.
        confirm: What that start must show for the extension to be believed.
        probe: Knows the format by its path, where it could pass for a table. Annotations that
            have one lie in several files, which `read` and `write` open by themselves.
        options: The keywords that `read` takes.
        mentions: For spans that count characters and name concepts: what no table would show.
        has_both: Whether this text may hold the gold beside the predictions.
        read_parts: Yields a large table's rows as `parts.Piece`s.
        write_more: Writes rows that follow others.
        read_named: Reads one of its several tables, from a `Place`.
        write_named: Writes a frame to a `Place`; or, given `None`, checks that it could.
    """

    name: str
    title: str
    holds: Holds
    read: Callable[..., Any]
    write: Callable[..., bytes] = _absent
    suffixes: tuple[str, ...] = ()
    mark: _Test | None = None
    confirm: _Test | None = None
    probe: Callable[[PathLike], bool] | None = None
    options: tuple[str, ...] = ()
    mentions: _Test | None = None
    has_both: _Test | None = None
    read_parts: Callable[..., Any] | None = None
    write_more: Callable[..., bytes] | None = None
    read_named: Callable[..., Any] = _absent
    write_named: Callable[..., None] = _absent


class Place(NamedTuple):
    """One table of a workbook or a database.

    Args:
        location: A file's path or a server's address. It may hold a password.
        shown: All of it, as messages may say it.
    """

    format: Format
    location: str
    name: str | None
    shown: str

    @property
    def file(self) -> Path | None:
        """The file, where it is not on a server."""
        return None if ADDRESS.match(self.location) else Path(self.location)

    def __repr__(self) -> str:
        return self.shown


def _lazy(function: str, **fixed: Any) -> Callable[..., Any]:
    """Stand for `module:function` in this package, which is imported when it is called."""
    return lambda *args, **given: resolve_name(f"{__package__}.{function}")(*args, **fixed, **given)


def _shows(*patterns: str) -> _Test:
    return lambda head: all(re.search(pattern, head) for pattern in patterns)


def _json(*keys: str) -> _Test:
    return _shows(r'\A\s*(\[\s*)?\{\s*"', *keys)


def _annotated(name: str, title: str, mark: _Test | None = None, **rest: Any) -> Format:
    mark = mark or _lazy(f"annotated.{name}:looks_like")
    write = _lazy(f"annotated.{name}:write") if "suffixes" in rest else _absent
    read = _lazy(f"annotated.{name}:read")
    return Format(name, title, "annotations", read, write, mark=mark, **rest)


def _links(name: str, title: str, module: str, *suffixes: str, **rest: Any) -> Format:
    read, write, mark = (_lazy(f"links.{module}:{f}") for f in ("read", "write", "START.match"))
    return Format(name, title, "links", read, write, suffixes, mark)._replace(**rest)


def _entities(name: str, title: str, read: str, *suffixes: str, **rest: Any) -> Format:
    return Format(name, title, "entities", _lazy(read), suffixes=suffixes, **rest)


def _table(name: str, title: str, module: str, *more: str, **fixed: Any) -> Format:
    read, write = (_lazy(f"tables.{module}:{f}", **fixed) for f in ("read", "write"))
    return Format(name, title, "table", read, write, (f".{name}", *more))


def _delimited(name: str, separator: str) -> Format:
    return _table(name, name.upper(), "delimited", separator=separator)._replace(
        read_parts=_lazy("tables.parts:delimited_parts"),
        write_more=_lazy("tables.delimited:write", separator=separator, header=False),
    )


def _database(name: str, title: str, *suffixes: str, **rest: Any) -> Format:
    read, write = (_lazy(f"tables.databases:{f}") for f in ("read", "write"))
    format = Format(name, title, "database", _absent, suffixes=suffixes, **rest)
    return format._replace(read_named=read, write_named=write)


_RDF = "graphs.rdf:read_rdf"
_RDF_SUFFIXES = ".nt .nq .ttl .n3 .trig .jsonld .rdf .rdfs .owl .owx .ofn .omn .skos"
# The first row that fits a file is its format.
# fmt: off
FORMATS = (
    _annotated("nif", "NIF", suffixes=(".nif", ".nif.ttl"), mentions=bool),
    _annotated("aida", "AIDA-CoNLL", mentions=bool),
    _annotated("gliner", "GLiNER JSON", _json(r'"tokenized_text"\s*:')),
    _annotated("dygie", "DyGIE", _json(r'"sentences"\s*:\s*\[\s*\['), options=("predicted",),
               has_both=_lazy("annotated.dygie:PREDICTIONS.search")),
    _annotated("spert", "SpERT", _json(r'"tokens"\s*:\s*\[', r'"entities"\s*:\s*\[')),
    _annotated("bioc", "BioC", mentions=bool),
    _annotated("zeshel", "Zeshel", _json(r'"(context_document_id|context_left)"\s*:'),
               mentions=bool),
    _annotated("elevant", "ELEVANT",
               _json(r'"text"\s*:', r'"(entity_mentions|evaluation_span|span)"\s*:\s*\['),
               mentions=_shows(r'"(entity_mentions|evaluation_span)"\s*:|"labels"\s*:\s*\[\s*\{'),
               options=("predicted",), has_both=_lazy("annotated.elevant:PREDICTIONS.search")),
    _annotated("pubtator", "PubTator", suffixes=(".pubtator", ".pubtator.txt"),
               mentions=_lazy("annotated.pubtator:has_text")),
    _annotated("brat", "brat", lambda _: False, suffixes=(".ann", ".brat"), mentions=bool,
               probe=_lazy("annotated.brat:is_brat")),
    _annotated("gsc", "GSC+", mentions=bool),
    Format("key", "sense keys", "keys", _lazy("lexical.sense_keys:read_sense_keys"),
           _lazy("lexical.sense_keys:write"), (".key", ".key.txt"),
           _lazy("lexical.sense_keys:looks_like")),
    _annotated("conll", "CoNLL", options=("strict", "column"), has_both=bool),
    Format("html", "HTML", "annotations", _absent, _lazy("annotated.html_view:html_bytes"),
           (".html",)),

    _links("alignment", "Alignment RDF", "alignment_rdf", ".rdf", ".xml", confirm=_shows("<")),
    _links("nt", "N-Triples", "same_as", ".nt"),
    _links("ttl", "Turtle", "same_as", ".ttl", write=_lazy("links.same_as:write", turtle=True)),
    _links("trec", "TREC", "trec", mark=_lazy("links.trec:looks_like")),
    _links("sssom", "SSSOM", "sssom", ".sssom.tsv", confirm=_shows("subject_id"),
           mark=_lazy("links.sssom:looks_like")),

    _entities("rdf", "RDF or OWL", _RDF, *_RDF_SUFFIXES.split()),
    _entities("obo", "OBO", "graphs.obo:read_obo", ".obo"),
    _entities("obographs", "OBO Graphs", "graphs.obo_graphs:read_obo_graphs", ".json",
              confirm=_shows(r'\A\s*\{', r'"graphs"\s*:\s*\[\s*\{', r'"(nodes|meta)"\s*:')),
    _entities("json-ld", "JSON-LD", _RDF, ".json",
              confirm=_shows(r'"@(context|graph)"\s*:|"@id"\s*:[^{}]*"https?://[^"]*"\s*:')),
    _entities("rdf-xml", "RDF/XML or OWL/XML", _RDF, ".xml",
              confirm=_shows(r"<(\w+:)?RDF\s|<(\w+:)?Ontology\s[^>]*ontologyIRI")),
    _entities("raganato", "Raganato's XML", "lexical.raganato:read_mentions", ".xml",
              confirm=_shows(r"<sentence\b[^<>]*>\s*<(wf|instance)\b")),
    _entities("ufsac", "UFSAC", "lexical.ufsac:read_mentions", ".xml",
              confirm=_shows(r"<word\s[^<>]*\bsurface_form\s*=")),
    _entities("lmf", "WN-LMF", "lexical.wn_lmf:read_senses", ".xml",
              confirm=_shows(r"<LexicalResource[\s>]")),
    _entities("medic", "MEDIC", "graphs.medic:read_medic", probe=_lazy("graphs.medic:is_medic")),
    _entities("sense-pairs", "pairs of senses", "lexical.sense_pairs:read_pair_senses",
              probe=_lazy("lexical.sense_pairs:is_pair_file")),
    _entities("triples", "triples", "graphs.triples:read_triples", ".triples",
              probe=_lazy("graphs.triples:is_triple_file")),

    _delimited("csv", ","),
    _delimited("tsv", "\t"),
    _table("json", "JSON", "json_rows", lines=False),
    _table("jsonl", "JSON Lines", "json_rows", ".ndjson", lines=True)._replace(
        read_parts=_lazy("tables.parts:line_parts"),
        write_more=_lazy("tables.json_rows:write", lines=True)),
    _table("parquet", "Parquet", "frames")._replace(
        mark=_shows(r"\APAR1\x15"), read_parts=_lazy("tables.parts:parquet_parts")),
    _table("xlsx", "Excel", "excel")._replace(
        mark=_shows(r"\APK\x03\x04"), read_named=_lazy("tables.excel:read_sheet"),
        write_named=_lazy("tables.excel:write_sheet")),
    _database("sqlite", "SQLite", ".sqlite", ".sqlite3", ".db", mark=_shows(r"\ASQLite format 3")),
    _database("duckdb", "DuckDB", ".duckdb", ".ddb", mark=_shows(r"(?s)\A.{8}DUCK")),
    _database("postgresql", "PostgreSQL"),
)
# fmt: on
BY_NAME = {format.name: format for format in FORMATS}
WRITTEN: tuple[Holds, ...] = ("links", "keys", "annotations", "table")


def holding(*holds: Holds) -> list[Format]:
    """Return the formats that hold any of these, in the order in which they are tried."""
    return [format for format in FORMATS if format.holds in holds]


def by_suffix(path: PathLike, *holds: Holds, head: str | None = None) -> Format | None:
    """Return the format that an extension names, unless the text's `head` tells against it.

    >>> by_suffix("a.sssom.tsv.gz", "links", "table").name
    'sssom'
    """
    name = "" if "#" in os.fspath(path) and place_of(path) else plain_name(path)
    named = (format for format in holding(*holds) if name.endswith(format.suffixes))
    return next((f for f in named if head is None or not f.confirm or f.confirm(head)), None)


def by_content(head: str, *holds: Holds) -> Format | None:
    """Return the format of text that starts so."""
    return next((format for format in holding(*holds) if format.mark and format.mark(head)), None)


def place_of(path: PathLike) -> Place | None:
    """Understand `FILE#NAME`, a database's file or a server's address. Other files give `None`."""
    text = getattr(path, "with_password", None) or os.fspath(path)
    if ADDRESS.match(text):
        address, _, name = escaped(text).partition("#")
        return Place(BY_NAME["postgresql"], address, name or None, without_password(text))
    cuts = [] if os.path.exists(text) else [m.start() for m in re.finditer("#", text)]  # noqa: PTH110
    for cut in *cuts, len(text):
        format = _container(text[:cut])
        if format and (cut < len(text) or format.holds == "database"):
            return Place(format, text[:cut], text[cut + 1 :] or None, text)
    return None


def _container(file: str) -> Format | None:
    """Return the format of a file of several tables: by its first bytes, or if new by name."""
    formats = [format for format in FORMATS if format.read_named is not _absent]
    start = b""
    if os.path.isfile(file):  # noqa: PTH113 (`is_file` raises on a long name)
        with suppress(OSError), Path(file).open("rb") as stream:
            start = stream.read(16)
    if start:
        return next((f for f in formats if f.mark and f.mark(start.decode("latin-1"))), None)
    return next((f for f in formats if file.lower().endswith(f.suffixes)), None)


def suffixes(*holds: Holds) -> list[str]:
    """Return the extensions of the formats that hold any of these."""
    return [suffix for kind in holds for format in holding(kind) for suffix in format.suffixes]


def standoff_format(path: PathLike) -> Format | None:
    """Return the format of annotations that lie apart from their texts, in a file or a folder."""
    return next((f for f in holding("annotations") if f.probe and f.probe(path)), None)


def holds_mentions(head: str) -> bool:
    """Say whether text that starts so has spans that name concepts, and cannot be a table."""
    format = by_content(head, "annotations", "keys")
    return bool(format and format.mentions and format.mentions(head))


def links_format(path: PathLike, head: str) -> Format | None:
    """Return the format made for links that a file is in, or `None` for a table or the like."""
    return by_content(head, "links") or by_suffix(path, "links", head=head)


def find_reader(
    path: PathLike, *, has_columns: bool = False, as_text: bool = False
) -> Callable[[PathLike], Entities] | None:
    """Return the reader of a file of entities, or `None` for a table.

    Args:
        has_columns: The user named columns, so what may be a table is one.
        as_text: The task needs text, so what may be a list of names is text.
    """
    from linkwright.formats.annotated.prose import is_prose, read_prose

    if place_of(path):
        return None
    # A pipe can be read only once.
    head = read_start(path) if Path(path).is_file() and not has_columns else ""
    if (head and holds_mentions(head)) or standoff_format(path):
        return _lazy("annotated.mentions:read_mentions")
    if format := by_suffix(path, "entities", head=head):
        return format.read
    if has_columns:
        return None
    if format := next((f for f in holding("entities") if f.probe and f.probe(path)), None):
        return format.read
    return read_prose if is_prose(path, expected=as_text) else None
