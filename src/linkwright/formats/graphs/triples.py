"""Triples in rows, known by their header or by how their nodes and relations recur."""

import csv
import re
from itertools import filterfalse, islice, takewhile
from pathlib import Path

import polars as pl

from linkwright.core.entities import Entities
from linkwright.core.errors import InputError, warn
from linkwright.core.graph import EDGES
from linkwright.core.system.files import PathLike
from linkwright.formats import registry
from linkwright.formats.graphs.folders import folder_side, read_graph_side
from linkwright.formats.graphs.triple_rows import (
    SKIPPED,
    entities_of,
    file_lines,
    filled,
    split_literals,
    tab_fields,
    triple_columns,
)
from linkwright.formats.io.layouts import fields
from linkwright.formats.io.streams import format_suffix, numbered_lines, read_start
from linkwright.formats.tables.files import load_table
from linkwright.formats.tables.header_words import is_header_word
from linkwright.formats.tables.table import Table, distinct_names

_NOT_TEXT = set(registry.suffixes("table")) - {".csv", ".tsv"}
_PLAIN_HEADERS = (set(EDGES), {"subject", "predicate", "object"})
_SAMPLE_LINES = 5000
# An IRI or a path, a CURIE, a Wikidata property, snake_case or camelCase.
_PREDICATE = re.compile(r"<?(\w+:/)?/\S+|\w+:[A-Za-z]\w*|P\d+|[a-z]*(_[a-z]+|[a-z][A-Z][a-z]*)+")
_TITLE = re.compile(r"[^\t,;]*[\t,;]{2,}")
_NUMBER = re.compile(r"[\W\d]+")


def is_triple_file(path: PathLike) -> bool:
    """Tell triples from a table of three columns, by the file's name, header or content."""
    if folder_side(path):
        return True
    # A pipe can be read only once.
    if format_suffix(path) in _NOT_TEXT or not Path(path).is_file():
        return False
    lines = _first_lines(path)
    if lines and _is_header(lines[0]):
        return True
    return _reads_as_graph(_tab_rows(lines)) or _is_resaved(lines)


def read_triples(path: PathLike) -> Entities:
    """Read triples. A file named as in OpenEA or DBP15K brings its ids and attributes along."""
    if folder_side(path):
        return read_graph_side(path)
    if format_suffix(path) in _NOT_TEXT:
        triples = triples_of(load_table(path))
    elif (first := _first_lines(path)) and _is_header(first[0]) and "\t" not in first[0]:
        triples = triples_of(load_table(path, lambda *_: True))
    elif not (first and _is_header(first[0])) and _is_resaved(first):
        triples = _leading_triples(load_table(path, lambda *_: False))
    else:
        headed = bool(first) and _is_header(first[0])
        names = distinct_names(_cells(first[0])) if headed else list(EDGES)
        lines = file_lines(path, fields(len(names)))
        triples = triples_of(tab_fields(lines.after(headed), names))
    if triples.is_empty():
        raise InputError(path, "there are no triples")
    return entities_of(*split_literals(triples), Path(path).name)


def triples_of(table: Table) -> pl.DataFrame:
    """Return a table's `head`, `relation` and `tail`, by their headers or else in that order."""
    given = table.frame.columns
    columns = triple_columns(given) or given
    if len(columns) != len(EDGES):
        raise InputError(table.name, f"expected head, relation and tail, not {', '.join(given)}")
    if unused := [name for name in given if name not in columns]:
        warn(f"{table.name}: only the triples are read, not {', '.join(unused)}")
    frame = pl.DataFrame(dict(zip(EDGES, (table.frame[name] for name in columns), strict=True)))
    return filled(Table(table.name, frame, table.lines)).frame


def _first_lines(path: PathLike) -> list[str]:
    lines = (line for _, line in numbered_lines(read_start(path)))
    first = list(islice(filterfalse(re.compile(SKIPPED).search, lines), _SAMPLE_LINES))
    return first[_count_titles(first) :]


def _count_titles(lines: list[str]) -> int:
    """Count the first lines that hold one cell, padded as a spreadsheet pads a title."""
    return len(list(takewhile(_TITLE.fullmatch, lines)))


def _tab_rows(lines: list[str]) -> list[list[str]]:
    """Return the lines of three fields, if most are such."""
    rows = (line.rstrip().replace('"', "").split("\t") for line in lines)
    whole = [row for row in rows if len(row) == len(EDGES)]
    return whole if len(whole) * 2 > len(lines) else []


def _is_resaved(lines: list[str]) -> bool:
    """Tell triples with no header that have another separator, or further columns."""
    if not lines or _tab_rows(lines) or any(map(is_header_word, _cells(lines[0])[::2])):
        return False
    for separator in "\t;,":
        try:
            rows = [row[:3] for row in csv.reader(lines, delimiter=separator) if len(row) > 2]
        except csv.Error:
            continue
        # Far more tables than graphs come so, and the relations must look the part.
        if 2 * sum(bool(_PREDICATE.fullmatch(row[1][:200])) for row in rows) > len(lines):
            return rows[0][1] in (row[1] for row in rows[1:]) and _reads_as_graph(rows)
    return False


def _leading_triples(table: Table) -> pl.DataFrame:
    if table.frame.width > len(EDGES):
        warn(f"{table.name}: only the first three columns are read, as head, relation and tail")
    return triples_of(Table(table.name, table.frame[:, : len(EDGES)], table.lines))


def _cells(line: str) -> list[str]:
    return [cell.strip(' "') for cell in re.split(r"[\t,;|]", line.rstrip())]


def _is_header(line: str) -> bool:
    cells = _cells(line)
    if len(cells) == len(EDGES):
        return triple_columns(cells) is not None
    # Beside other columns, such as a weight, only the plainest names count.
    words = set(map(str.lower, cells))
    return "id" not in words and any(names <= words for names in _PLAIN_HEADERS)


def _reads_as_graph(rows: list[list[str]]) -> bool:
    if not rows:
        return False
    heads, relations, tails = zip(*rows, strict=True)
    kinds = set(relations)
    predicates = sum(bool(_PREDICATE.fullmatch(kind)) for kind in kinds if len(kind) < 200)
    if predicates == len(kinds) and all("://" in cell for cell in heads + relations):
        return len(set(heads)) < len(rows) or len(kinds) * 2 <= len(rows) or "://" in tails[0]
    apart = relations[0] not in relations[1:] and {*heads[1:], *tails[1:]}.isdisjoint(rows[0][::2])
    if apart and (not predicates or any(map(is_header_word, rows[0]))):
        return False  # the first row is a header
    if all(map(_NUMBER.fullmatch, kinds)):
        return False
    # A table has a row for each thing. In a graph things recur, at either end of few relations.
    few = len(kinds) * 2 <= len(rows)
    recurring = len(set(heads)) < len(rows)
    ends = {tail for head, _, tail in rows if tail != head}
    chained = len(ends.intersection(heads)) * 20 >= max(len(ends), 1)
    return few + recurring + 2 * chained + (predicates * 2 >= len(kinds)) >= 3
