"""SSSOM mapping sets (Matentzoglu et al., Database, 2022)."""

import csv
import hashlib
import re
import uuid
from dataclasses import replace
from pathlib import Path
from string import punctuation
from urllib.parse import quote

import polars as pl
import yaml

from linkwright.core.errors import InputError, warn
from linkwright.formats.graphs.iris import CURIES, OBO, from_iri, is_iri, obo_curie
from linkwright.formats.io.formulas import as_written, without_formulas
from linkwright.formats.io.streams import decode, read_bytes
from linkwright.formats.links.link_numbers import numbers
from linkwright.formats.links.relations import (
    EXACT,
    NEGATED,
    OTHER,
    OWL,
    PREDICATES,
    RDF,
    RDFS,
    RELATION_OF,
    SKOS,
)
from linkwright.formats.tables import delimited
from linkwright.formats.tables.grid import find_table, lists_as_text
from linkwright.formats.tables.header_words import header_words
from linkwright.formats.tables.json_rows import read_values
from linkwright.formats.tables.records import from_records
from linkwright.formats.tables.table import Table, first_true

_BUILT_IN = {
    "linkml": "https://w3id.org/linkml/",
    "owl": OWL,
    "rdf": RDF,
    "rdfs": RDFS,
    "semapv": "https://w3id.org/semapv/vocab/",
    "skos": SKOS,
    "sssom": "https://w3id.org/sssom/",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}
_NO_TERM = _BUILT_IN["sssom"] + "NoTermFound"
_MANUAL = "semapv:ManualMappingCuration"
_TRIPLE = ("subject_id", "predicate_id", "object_id")
_TOOL = "Linkwright"
_MADE_UP = rf"^((source|target)\d*|linkwright|{'|'.join(_BUILT_IN)}):"
_ENDS = {"source": "subject", "target": "object"}
_EXTENSIONS = {
    "rank": "xsd:integer",
    "score": "xsd:double",
    "subject_iri": "xsd:string",
    "object_iri": "xsd:string",
}
_NUMBERS = {
    "rank": ("rank",),
    "score": ("score", "similarity_score", "semantic_similarity_score"),
    "probability": ("confidence",),
}
# Spreadsheets quote and pad the lines of metadata.
_METADATA = re.compile(r'(?:(?: *"?#[^\r\n]*|[ \t,;]*)(?:\r\n|\r|\n))*+')


def looks_like(head: str) -> bool:
    """Recognise a mapping set by its metadata or by its columns."""
    metadata, body = _split(head)
    header = set(re.findall(r"\w+", re.split(r"[\r\n]", body, maxsplit=1)[0].lower()))
    if head.lstrip().startswith("{") and re.search(r'"mappings"\s*:\s*\[', head):
        return bool(re.search(r'"(predicate_id|mapping_set_id|curie_map)"\s*:', head))
    is_native = "#" in metadata or "\t" in body[:1000]  # in CSV it is a table like any other
    return "curie_map:" in metadata or (
        is_native and {"predicate_id", "mapping_justification"} <= header
    )


def is_mapping_table(table: Table) -> bool:
    """Say whether a table of any format has SSSOM's columns."""
    headers = {_slot(header): header for header in table.frame.columns}
    if not {*_TRIPLE} <= headers.keys():
        return False
    return bool(lists_as_text(table.frame)[headers["predicate_id"]].str.contains(":").any())


def read(data: bytes, name: str) -> pl.DataFrame:
    """Return the rows with their CURIEs expanded, except for OBO's, which are ids as they are."""
    text = decode(data, name)
    if text.lstrip().startswith("{"):
        return _from_json(text, name)
    head, body = _split(text)
    table = _table(body, name, skipped=len(re.findall(r"\r\n|\r|\n", head)))
    return from_table(table, *_prefixes(head, name))


def from_table(
    table: Table, declared: dict[str, str] | None = None, ours: bool = False
) -> pl.DataFrame:
    """Return a table's mappings.

    Args:
        declared: The `curie_map`. Without one, as in CSV, CURIEs are ids as they are.
        ours: We wrote the file, so a CURIE under a prefix that we did not make up was the id.
    """
    table = replace(table, frame=_tidy(table.frame))
    prefixes = None if declared is None else declared | _BUILT_IN
    frame = as_written(table.frame)
    relations = _expanded(table, "predicate_id", prefixes).replace_strict(
        RELATION_OF, default=OTHER, return_dtype=pl.String
    )
    columns: dict[str, pl.Series | pl.Expr] = {}
    for side, end in _ENDS.items():
        iris = _expanded(table, f"{end}_id", prefixes)
        if f"{end}_iri" in frame.columns:
            iris = _unescaped(iris, frame[f"{end}_iri"])
        ids = [None if i in (None, _NO_TERM) else obo_curie(i) or from_iri(i) for i in iris]
        column = pl.Series(ids, dtype=pl.String)
        if ours:
            given = frame[f"{end}_id"]
            made_up = given.str.contains(_MADE_UP) | given.str.contains("://") | column.is_null()
            column = column.zip_with(made_up.fill_null(True), given)
        columns[f"{side}_id"] = column
        columns[CURIES[side]] = pl.when(column.is_not_null()).then(frame[f"{end}_id"])
        # A literal is not an entity, and a term that lacks a subject says nothing of a source.
        unlinkable = (column if side == "source" else iris).is_null()
        relations = relations.scatter(unlinkable.arg_true(), OTHER)
    if "predicate_modifier" in frame.columns:
        modifiers = frame["predicate_modifier"]
        if (row := first_true(modifiers.str.to_lowercase() != "not")) is not None:
            raise table.error(row, f"the predicate_modifier is {modifiers[row]!r:.40}, not 'Not'")
        relations = relations.scatter(modifiers.is_not_null().arg_true(), NEGATED)
    for role, headers in _NUMBERS.items():
        if header := next((header for header in headers if header in frame.columns), None):
            columns[role] = numbers(table, role, header, frame[header].is_not_null())
    if declared is None and "probability" in columns:  # as in any other table of links
        columns.setdefault("score", columns["probability"])
    columns["relation"] = relations
    for side, end in _ENDS.items():
        if f"{end}_label" in frame.columns:
            columns[f"{side}_label"] = frame[f"{end}_label"]
    if "mapping_justification" in frame.columns:
        columns["reviewed"] = frame["mapping_justification"] == _MANUAL
    used = [f"{end}_{part}" for end in _ENDS.values() for part in ("id", "iri", "label")]
    rest = frame.drop(*used, *columns, "confidence", strict=False)
    return pl.DataFrame().select(**columns).hstack(rest.get_columns())


def write(links: pl.DataFrame) -> bytes:
    """Return a mapping set, named after its content. An unmatched source gets `NoTermFound`."""
    prefixes = _Prefixes()
    ends = {
        side: pl.Series(
            [
                prefixes.curie(iri or _NO_TERM, side, id_)
                for id_, iri in links.select(f"{side}_id", f"{side}_iri").iter_rows()
            ],
            dtype=pl.String,
        )
        for side in _ENDS
    }
    predicates = {relation: prefixes.curie(iri, "") for relation, iri in PREDICATES.items()}
    rows = links.select(
        subject_id=ends["source"],
        subject_label=pl.col("source_label").replace("", None),
        predicate_id=pl.col("relation")
        .fill_null(EXACT)
        .replace(NEGATED, EXACT)
        .replace(predicates),
        object_id=ends["target"],
        object_label=pl.col("target_label").replace("", None),
        mapping_justification=pl.when("reviewed")
        .then(pl.lit(_MANUAL))
        .otherwise(pl.lit("semapv:UnspecifiedMatching")),
        confidence=pl.col("probability").round(3),
        rank="rank",
        score="score",
    )
    for side, end in _ENDS.items():
        iris = links[f"{side}_iri"].fill_null("")
        escaped = [None if iri.isascii() else iri for iri in iris]
        if any(escaped):
            rows = rows.with_columns(pl.Series(f"{end}_iri", escaped, pl.String))
    if (negated := links["relation"].eq_missing(NEGATED)).any():
        modifiers = pl.select(predicate_modifier=pl.when(negated).then(pl.lit("Not")))
        rows.insert_column(rows.columns.index("object_id"), modifiers.to_series())
    body = delimited.write(without_formulas(rows, None), "SSSOM", separator="\t")
    metadata = {
        "curie_map": dict(sorted(prefixes.declared.items())),
        "mapping_set_id": uuid.uuid5(
            uuid.NAMESPACE_URL, hashlib.sha256(body).hexdigest() + repr(prefixes.declared)
        ).urn,
        "license": "https://w3id.org/sssom/license/unspecified",
        "mapping_tool": _TOOL,
        "extension_definitions": [
            {"slot_name": slot, "property": f"linkwright:{slot}", "type_hint": hint}
            for slot, hint in _EXTENSIONS.items()
            if slot in rows.columns
        ],
    }
    text = yaml.safe_dump(metadata, sort_keys=False, allow_unicode=True, width=1 << 20)
    return "".join(f"#{line}\n" for line in text.split("\n")[:-1]).encode() + body


class _Prefixes:
    """Shortens IRIs, and declares a prefix for each namespace that it meets."""

    def __init__(self) -> None:
        self.declared = _BUILT_IN | {"linkwright": "urn:linkwright:terms:"}
        self._names = {namespace: name for name, namespace in self.declared.items()}
        self._copies: dict[str, int] = {}

    def curie(self, iri: str, side: str, id_: str | None = None) -> str:
        iri = _as_uri(iri)
        prefix, _, local = (id_ or "").partition(":")
        if term := obo_curie(iri):
            wanted, local = term.split(":")
            namespace = f"{OBO}{wanted}_"
        elif (
            local
            and id_ != iri
            and from_iri(iri) == iri
            and id_
            and not is_iri(id_)
            and iri.endswith(local)
        ):
            # A CURIE stays as it is, unless the other side means something else by its prefix.
            namespace = iri.removesuffix(local)
            if self.declared.setdefault(prefix, namespace) == namespace:
                return id_
            wanted = side
        else:
            cut = max(iri.rfind(mark, 0, -1) for mark in "#/") + 1 or iri.rfind(":", 0, -1) + 1
            wanted, namespace, local = side, iri[:cut], iri[cut:]
        if namespace not in self._names:
            name = wanted
            while name in self.declared:
                self._copies[wanted] = self._copies.get(wanted, 1) + 1
                name = f"{wanted}{self._copies[wanted]}"
            self.declared[name], self._names[namespace] = namespace, name
        return f"{self._names[namespace]}:{local}"


def _as_uri(iri: str) -> str:
    """SSSOM's tools drop a row whose CURIE is not ASCII, so such IRIs are escaped (RFC 3987)."""
    return quote(iri, safe=punctuation)


def _unescaped(uris: pl.Series, iris: pl.Series) -> pl.Series:
    """Prefer the IRI that `write` kept, unless someone has since changed the CURIE."""
    pairs = zip(uris, iris, strict=True)
    return pl.Series([i if i and _as_uri(i) == uri else uri for uri, i in pairs], dtype=pl.String)


def _split(text: str) -> tuple[str, str]:
    found = _METADATA.match(text)
    end = found.end() if found else 0
    return text[:end], text[end:]


def _table(body: str, name: str, skipped: int) -> Table:
    if not body.strip():
        raise InputError(name, "no line names the columns")
    try:
        grid = delimited.read(body.encode(), name, separator="\t")
    except InputError as error:
        raise InputError(name, error.cause, error.line and error.line + skipped) from error
    # Published sets leave out the empty cells at the end of a row.
    widths = None if grid.widths is None else grid.widths.clip(lower_bound=grid.widths[0])
    lines = None if grid.lines is None else grid.lines + skipped
    table = find_table(replace(grid, lines=lines, widths=widths), lambda *_: True)
    frame = pl.DataFrame({_slot(column.name): column for column in table.frame})
    for end in _ENDS.values():
        if f"{end}_id" not in frame.columns and f"{end}_type" in frame.columns:
            frame = frame.with_columns(pl.lit(None, pl.String).alias(f"{end}_id"))
    for column in _TRIPLE:
        if column not in frame.columns:
            raise InputError(name, f"SSSOM needs a column {column}", skipped + 1)
    if "mapping_justification" not in frame.columns:
        warn(f"{name}: SSSOM requires a column mapping_justification")
    return replace(table, frame=frame)


def _slot(header: str) -> str:
    """Spell `Subject Id` as SSSOM does."""
    slot = "_".join(header_words(header))
    return (
        slot
        if slot.startswith(("subject_", "predicate_", "object_", "mapping_"))
        else header.lower()
    )


def _tidy(frame: pl.DataFrame) -> pl.DataFrame:
    cells = lists_as_text(frame).select(pl.all().str.strip_chars().replace("", None))
    return pl.DataFrame({_slot(column.name): column for column in cells})


def _from_json(text: str, name: str) -> pl.DataFrame:
    (document, line), *rest = read_values(text, name)
    rows = document.get("mappings")
    if rest or not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise InputError(name, "expected one object, with a list of `mappings`", line)
    blank = dict.fromkeys(_TRIPLE)
    table = from_records([blank | row for row in rows], name)
    if not rows:
        table = Table(name, pl.DataFrame(schema=dict.fromkeys(_TRIPLE, pl.String)))
    declared = _declared(document, name) if document.get("curie_map") else None
    return from_table(table, declared)


def _prefixes(head: str, name: str) -> tuple[dict[str, str], bool]:
    """Return the `curie_map`, and whether we wrote it."""
    sibling = Path(re.sub(r"(?i)(\.sssom)?\.tsv(\.\w+)?$", "", name) + ".sssom.yml")
    text = None
    if "#" not in head and sibling.is_file():
        name, text = str(sibling), decode(read_bytes(sibling), str(sibling))
    try:
        if text is None:
            text = "\n".join(map(_uncommented, re.split(r"\r\n|\r|\n", head)))
        metadata = yaml.load(text, yaml.BaseLoader) or {}  # all text, so the prefix NO stays
    except (yaml.YAMLError, csv.Error, RecursionError, ValueError, OverflowError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", "damaged")
        cause = f"the metadata is not YAML: {problem}"
        raise InputError(name, cause, mark.line + 1 if mark else None) from error
    declared = _declared(metadata, name)
    if missing := [key for key in ("mapping_set_id", "license") if key not in metadata]:
        warn(f"{name}: SSSOM requires {' and '.join(missing)} in the metadata")
    return declared, metadata.get("mapping_tool") == _TOOL


def _declared(metadata: object, name: str) -> dict[str, str]:
    declared = (metadata.get("curie_map") or {}) if isinstance(metadata, dict) else None
    if not isinstance(declared, dict) or not all(isinstance(v, str) for v in declared.values()):
        raise InputError(name, "the metadata needs a curie_map from prefixes to IRIs", 1)
    if re.search(r"[\ud800-\udfff]", "".join(declared.values())):
        raise InputError(name, "the curie_map holds half of a surrogate pair", 1)
    return declared


def _uncommented(line: str) -> str:
    line = line.strip(" ").rstrip("\t,;")
    if line.startswith('"'):
        line = "".join(next(csv.reader([line], delimiter="\t")))
    return line[1:]


def _expanded(table: Table, column: str, prefixes: dict[str, str] | None) -> pl.Series:
    kinds = table.frame.get_column(column.replace("_id", "_type"), default=None)
    iris: list[str | None] = []
    for row, curie in enumerate(table.frame[column]):
        if curie is None and prefixes is None and column == "object_id" and kinds is None:
            curie = _NO_TERM
        if curie is None:
            if kinds is None or kinds[row] != "rdfs literal":
                raise table.error(row, f"the {column} is blank")
            iris.append(None)
            continue
        prefix, colon, local = curie.partition(":")
        if colon and (namespace := (prefixes or _BUILT_IN).get(prefix)) is not None:
            iris.append(namespace + local)
        elif prefixes is None or is_iri(curie):
            iris.append(curie)
        elif colon:
            raise table.error(row, f"the prefix {prefix!r:.40} is not in the curie_map")
        else:
            raise table.error(row, f"the {column} {curie!r:.80} is not a CURIE")
    return pl.Series(iris, dtype=pl.String)
