"""A wordnet in four tables, whatever format it came from, and the spelling of its keys."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import polars as pl

from linkwright.formats.lexical.parts_of_speech import PARTS_OF_SPEECH

Rows = Sequence[tuple[Any, ...]] | pl.DataFrame

# The part of speech of a sense key, by the digit after its `%`.
KEY_POS = dict(zip("12345", "nvara", strict=True))

_MAX_NUMBER = 2**31 - 1
_TEXT, _NUMBER, _TEXTS = pl.String(), pl.Int32(), pl.List(pl.String)
_SENSES = {
    "key": _TEXT,
    "entry": _TEXT,  # `lemma_key` of the lemma
    "lemma": _TEXT,
    "pos": _TEXT,
    "number": _NUMBER,
    "count": _NUMBER,
    "synset": _NUMBER,  # a row of `synsets`
}
_SYNSETS = {
    "id": _TEXT,
    "keys": _TEXTS,
    "lemmas": _TEXTS,
    "definition": _TEXT,
    "examples": _TEXTS,
    "gloss": _TEXT,
    "lexname": _TEXT,
}
# The two keys are null where a relation holds between whole synsets.
_RELATIONS = {"synset": _NUMBER, "key": _TEXT, "name": _TEXT, "to": _NUMBER, "to_key": _TEXT}
_FORMS = {"form": _TEXT, "entry": _TEXT, "pos": _TEXT}
_MARKER = re.compile(r"\((a|p|ip)\)(?=$|[%:])")
_OTHER_TYPE = {"3": "5", "5": "3"}


class WordnetTables(NamedTuple):
    """Senses in the wordnet's order, synsets, relations by synset, and irregular forms."""

    senses: pl.DataFrame
    synsets: pl.DataFrame
    relations: pl.DataFrame
    forms: pl.DataFrame

    @classmethod
    def of(cls, senses: Rows, synsets: Rows, relations: Rows, forms: Rows) -> "WordnetTables":
        """Put rows into tables, and sort them for looking up."""
        ranks = {pos: rank for rank, pos in enumerate(PARTS_OF_SPEECH)}
        rank = pl.col("pos").replace_strict(ranks, default=len(ranks))
        return cls(
            _frame(senses, _SENSES).sort("entry", rank, "pos", "number", maintain_order=True),
            _frame(synsets, _SYNSETS),
            _frame(relations, _RELATIONS).sort("synset", maintain_order=True),
            _frame(forms, _FORMS),
        )


def lemma_key(lemma: str) -> str:
    """Spell a lemma as WordNet's index does.

    >>> lemma_key("Point  out"), lemma_key("galore(ip)")
    ('point_out', 'galore')
    """
    if not lemma.isascii():
        lemma = unicodedata.normalize("NFC", lemma).replace("\u2019", "'")
    return "_".join(without_marker(lemma).lower().split())


def whole_number(text: str) -> int:
    """Read a count or a sense's number, raising `ValueError` if the tables cannot hold it."""
    if not 0 <= (number := int(text)) <= _MAX_NUMBER:
        raise ValueError(f"{text!r:.40} is out of range")
    return number


def without_marker(text: str) -> str:
    """Remove an adjective's marker of position, such as `(a)`, from a word or a sense key."""
    return _MARKER.sub("", text) if "(" in text else text


def key_spellings(key: str) -> list[str]:
    """List what a corpus may mean by a sense key, likeliest first.

    >>> key_spellings("previous%3:00:00:preceding(a):00")[1:]
    ['previous%3:00:00:preceding:00', 'previous%5:00:00:preceding:00']
    """
    lemma, _, place = lemma_key(key).rpartition("%")
    if not lemma:
        return [key]
    kinds = [place[:1], *_OTHER_TYPE.get(place[:1], "")]
    return list(dict.fromkeys([key, *(f"{lemma}%{kind}{place[1:]}" for kind in kinds)]))


def standard_key(key: str) -> str:
    """Spell a key as WordNet does: only a satellite, `%5`, names a head word.

    >>> standard_key("able%3:00:00:capable(a):00"), standard_key("able%3:00:00::")
    ('able%5:00:00:capable:00', 'able%3:00:00::')
    """
    return re.sub(r"%3(?=:\d\d:\d\d:[^:])", "%5", without_marker(key))


def _frame(rows: Rows, schema: dict[str, Any]) -> pl.DataFrame:
    if isinstance(rows, pl.DataFrame):
        return rows.select(pl.col(name).cast(dtype) for name, dtype in schema.items())
    columns = []
    for index, (name, dtype) in enumerate(schema.items()):
        values = [row[index] for row in rows]
        column = text_lists(values) if dtype == _TEXTS else pl.Series(values, dtype=dtype)
        columns.append(column.alias(name))
    return pl.DataFrame(columns)


def text_lists(values: Iterable[Sequence[str]]) -> pl.Series:
    """Build a column of lists by splitting joined text, which is many times faster."""
    joined = pl.Series(["\0".join(texts) or None for texts in values], dtype=pl.String)
    return joined.str.split("\0").fill_null([])
