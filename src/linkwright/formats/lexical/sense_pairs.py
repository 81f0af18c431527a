"""The pair files of the ELEXIS sense alignment task, MWSA (Ahmadi et al., LREC 2020).

A row is `lemma, part of speech, first definition, second definition, relation`.
Files that are still to be answered lack the relation.
"""

import os
from difflib import get_close_matches
from hashlib import blake2b
from pathlib import Path
from unicodedata import normalize

import polars as pl

from linkwright.core.entities import Entities, Origin
from linkwright.core.errors import InputError, warn
from linkwright.core.system.files import PathLike
from linkwright.formats.io.streams import decode, format_suffix, read_bytes, read_start
from linkwright.formats.lexical.pair_rows import LABELS, holds_pairs, pair_rows
from linkwright.formats.links.relations import NONE

DICTIONARY = "pair_side"
_SIDES = ("source", "target")
# MWSA's word describes the first sense; SKOS's, and so ours, describes the second.
_AS_SKOS = {"broader": "narrower", "narrower": "broader"}
_COLUMNS = ("source_id", "target_id", "relation", "lemma", "pos", "source", "target")


def is_pair_file(path: object) -> bool:
    """Tell whether this is the path of a pair file, by its first rows."""
    if not isinstance(path, str | os.PathLike) or not Path(path).is_file():
        return False
    if format_suffix(path) not in (".tsv", ".csv", ".txt", ".tab", ""):
        return False
    return holds_pairs(read_start(path))


def read_pairs(path: PathLike) -> pl.DataFrame:
    """Return every row as `source_id, target_id, relation, lemma, pos, source, target`.

    A sense's id comes from its headword and definition, so it is the same in any file. The
    relation describes the target, as in SKOS, and is null in a file that has none.
    """
    name, records = os.fspath(path), []
    for number, lemma, pos, first, second, label in pair_rows(decode(read_bytes(path), name), name):
        if not lemma:
            raise InputError(name, "the lemma is blank", number)
        if not first and not second:
            raise InputError(name, "both definitions are blank", number)
        relation = None if label is None else _relation(label, name, number)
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


def _relation(label: str, name: str, line: int) -> str:
    word = label.lower()
    if word not in LABELS:
        # The published files have such slips.
        near = get_close_matches(word, LABELS, 1, 0.9) if word else [NONE]
        if not near:
            cause = f"the relation {label!r:.40} is not one of {', '.join(LABELS)}"
            raise InputError(name, cause, line)
        word = near[0]
        warn(f"{name}, line {line}: read the relation {label!r} as {word}")
    return _AS_SKOS.get(word, word)


def _sense_id(lemma: str, pos: str, side: str, definition: str) -> str:
    lemma, pos, definition = (normalize("NFC", text) for text in (lemma, pos, definition))
    digest = blake2b("\t".join((lemma, pos, definition)).encode(), digest_size=5).hexdigest()
    return f"{'_'.join(lemma.split())}.{side}{digest}"
