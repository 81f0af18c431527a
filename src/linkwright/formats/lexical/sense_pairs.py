"""The pair files of the ELEXIS sense alignment task, MWSA (Ahmadi et al., LREC 2020).

A row is `lemma, part of speech, first definition, second definition, relation`, parted by tabs,
with no quoting. Files that are still to be answered lack the relation.
"""

import os
from collections import Counter
from difflib import get_close_matches
from hashlib import blake2b
from pathlib import Path
from unicodedata import normalize

import polars as pl

from linkwright.core.entities import Entities, Origin
from linkwright.core.errors import InputError, warn
from linkwright.core.system.files import PathLike
from linkwright.formats.io.streams import (
    decode,
    format_suffix,
    numbered_lines,
    read_bytes,
    read_start,
)
from linkwright.formats.links.relations import NONE, SENSE_RELATIONS
from linkwright.formats.tables.header_words import is_header_word

DICTIONARY = "pair_side"
_SIDES = ("source", "target")
_LABELS = (*SENSE_RELATIONS, NONE)
# MWSA's word describes the first sense; SKOS's, and so ours, describes the second.
_AS_SKOS = {"broader": "narrower", "narrower": "broader"}
_COLUMNS = ("source_id", "target_id", "relation", "lemma", "pos", "source", "target")
_SAMPLE_ROWS = 200


def is_pair_file(path: object) -> bool:
    """Tell whether this is the path of a pair file, by its first rows."""
    if not isinstance(path, str | os.PathLike) or not Path(path).is_file():
        return False
    if format_suffix(path) not in (".tsv", ".txt", ".tab", ""):
        return False
    rows = [_cells(line) for line in read_start(path).splitlines()[:_SAMPLE_ROWS] if line.strip()]
    if not rows or (len(rows[0]) > 3 and _is_header(rows[0]) and rows[0][0].lower() != "lemma"):
        return False
    if 2 * sum(len(row) >= 5 and row[4].lower() in _LABELS for row in rows) > len(rows):
        # A table of links with five columns may end in a relation too, but after numbers.
        return any(" " in row[2] and " " in row[3] for row in rows if len(row) >= 5)
    if any(len(row) != 4 for row in rows[:-1]) or len(rows[0]) != 4 or _is_header(rows[0]):
        return False
    # With no relations, the mark is that each side's definitions recur under their headword.
    whole = [row for row in rows if len(row) == 4]
    recur = (Counter((*row[:2], row[side]) for row in whole if " " in row[side]) for side in (2, 3))
    return all(4 * sum(n for n in counts.values() if n > 1) > len(whole) for counts in recur)


def read_pairs(path: PathLike) -> pl.DataFrame:
    """Return every row as `source_id, target_id, relation, lemma, pos, source, target`.

    A sense's id comes from its headword and definition, so it is the same in any file. The
    relation describes the target, as in SKOS, and is null in a file that has none.
    """
    name = os.fspath(path)
    lines = numbered_lines(decode(read_bytes(path), name))
    rows = [(number, _cells(line)) for number, line in lines if line.strip()]
    if rows and len(rows[0][1]) > 3 and _is_header(rows[0][1]):
        del rows[0]
    if not rows:
        raise InputError(name, "there are no pairs in it")
    answered = any(len(cells) > 4 for _, cells in rows)
    records = []
    for number, cells in rows:
        if len(cells) not in (4, 5):
            cause = "expected a lemma, a part of speech, two definitions and a relation"
            raise InputError(name, f"{cause}, but found {len(cells)} fields", number)
        lemma, pos, first, second, label = (*cells, "")[:5]
        if not lemma:
            raise InputError(name, "the lemma is blank", number)
        if not first and not second:
            raise InputError(
                name, "both definitions are blank; if it is a title, delete it", number
            )
        relation = _relation(label, name, number) if answered else None
        ids = _sense_id(lemma, pos, "a", first), _sense_id(lemma, pos, "b", second)
        records.append((*ids, relation, lemma, pos or None, first, second))
    return pl.DataFrame(records, dict.fromkeys(_COLUMNS, pl.String), orient="row")


def read_pair_senses(path: PathLike) -> Entities:
    """Return the senses of both dictionaries, which `one_dictionary` tells apart."""
    return senses_in(read_pairs(path), Path(path).name)


def senses_in(pairs: pl.DataFrame, name: str) -> Entities:
    """Return the senses of both dictionaries in the rows of `read_pairs`."""
    rows = pl.concat(
        pairs.select(
            pl.col(f"{side}_id").alias("id"),
            "lemma",
            "pos",
            pl.col(side).alias("definition"),
            pl.lit(side).alias(DICTIONARY),
        )
        for side in _SIDES
    ).unique("id", keep="first", maintain_order=True)
    return Entities(
        rows.select("id", labels=pl.concat_list("lemma"), description="definition"),
        rows.select("pos", DICTIONARY),
        origin=Origin(name, rows.drop(DICTIONARY), "id", ("lemma",), "definition", "senses"),
    )


def one_dictionary(senses: Entities, side: str) -> Entities:
    """Return a pair file's `source` or `target` senses. Other senses are returned as they are."""
    if DICTIONARY not in senses.properties.columns:
        return senses
    taken = senses.take((senses.properties[DICTIONARY] == side).arg_true().to_numpy())
    taken.properties = taken.properties.drop(DICTIONARY)
    return taken


def _cells(line: str) -> list[str]:
    cells = [_unquoted(cell.strip()) for cell in line.split("\t")]
    while len(cells) > 4 and not cells[-1]:
        cells.pop()
    return cells


def _unquoted(cell: str) -> str:
    """Undo the quoting that a spreadsheet adds."""
    inner = cell[1:-1]
    if len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in inner.replace('""', ""):
        return inner.replace('""', '"').strip()
    return cell


def _is_header(cells: list[str]) -> bool:
    unlabelled = len(cells) < 5 or cells[4].lower() not in _LABELS
    return unlabelled and is_header_word(cells[0]) and all(len(c.split()) <= 3 for c in cells)


def _relation(label: str, name: str, line: int) -> str:
    word = label.lower()
    if word not in _LABELS:
        # The published files have such slips.
        near = get_close_matches(word, _LABELS, 1, 0.9) if word else [NONE]
        if not near:
            cause = f"the relation {label!r:.40} is not one of {', '.join(_LABELS)}"
            raise InputError(name, cause, line)
        word = near[0]
        warn(f"{name}, line {line}: read the relation {label!r} as {word}")
    return _AS_SKOS.get(word, word)


def _sense_id(lemma: str, pos: str, side: str, definition: str) -> str:
    lemma, pos, definition = (normalize("NFC", text) for text in (lemma, pos, definition))
    digest = blake2b("\t".join((lemma, pos, definition)).encode(), digest_size=5).hexdigest()
    return f"{'_'.join(lemma.split())}.{side}{digest}"
