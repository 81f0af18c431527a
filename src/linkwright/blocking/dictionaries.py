"""One way to look words up in a wordnet, a table of senses or any other source."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Protocol, runtime_checkable

import polars as pl

from linkwright.blocking.exact import ExactMatch
from linkwright.core.entities import Entities
from linkwright.core.entity import Entity, label_texts
from linkwright.core.source import EntitySource
from linkwright.formats.lexical.parts_of_speech import coarse_pos
from linkwright.text.normalise import exact_key, fold_word

_ENTRY = "entry_row"


@runtime_checkable
class Dictionary(Protocol):
    """Senses by lemma. `WnEntitySource` is one."""

    def senses(self, lemma: str, pos: str | None = None) -> Sequence[Entity]:
        """Return a lemma's senses, in the dictionary's order."""

    def lemmas(self) -> Iterable[str]:
        """Return every lemma."""


@runtime_checkable
class Lemmatiser(Protocol):
    """A dictionary that knows how its words inflect."""

    def base_forms(self, word: str, pos: str | None = None) -> Sequence[tuple[str, str]]:
        """Return each lemma, with its part of speech, that a word may be a form of."""


class TableDictionary:
    """Senses listed in a table, ordered by `sense_number`, or else as they stand.

    A row's first label is its lemma. Its other labels count for words that are no row's lemma.
    """

    def __init__(self, table: Entities) -> None:
        self.table = table
        self._pos = parts_of_speech(table)
        lemmas: dict[str, list[int]] = defaultdict(list)
        synonyms: dict[str, list[int]] = defaultdict(list)
        labels = table.table["labels"].to_list()
        for row in _sense_order(table):
            for place, key in enumerate(dict.fromkeys(map(exact_key, labels[row] or ()))):
                (synonyms if place else lemmas)[key].append(row)
        self._rows: dict[str, list[int]] = {**synonyms, **lemmas}

    def senses(self, lemma: str, pos: str | None = None) -> list[Entity]:
        """Return a lemma's senses. One with no part of speech suits any."""
        rows = self._rows.get(exact_key(lemma), ())
        return [self.table[row] for row in rows if pos is None or self._pos[row] in (pos, None)]

    def lemmas(self) -> Iterable[str]:
        """Return every word that has senses."""
        return self._rows.keys()

    @cached_property
    def spellings(self) -> dict[str, list[str]]:
        """The lemmas, by their form without accents."""
        lemmas = defaultdict(list)
        for lemma in sorted(self._rows):
            lemmas[fold_word(lemma)].append(lemma)
        return lemmas


class SearchedDictionary:
    """A source that can only be searched, and so cannot list its multiword entries."""

    def __init__(self, source: EntitySource) -> None:
        self.source = source
        self._found: dict[str, list[Entity]] = {}

    def senses(self, lemma: str, pos: str | None = None) -> list[Entity]:
        """Return the hits that bear this very name, in the source's order."""
        if lemma not in self._found:
            pairs = ExactMatch(None).candidate_pairs([Entity("word", [lemma])], self.source)
            self._found[lemma] = [sense for _, sense in pairs]
        return [hit for hit in self._found[lemma] if pos is None or pos_of(hit) in (pos, None)]

    def lemmas(self) -> Iterable[str]:
        """Return nothing."""
        return ()


def as_dictionary(target: Entities | EntitySource) -> Dictionary:
    """Return the target as something to look words up in."""
    if isinstance(target, Entities):
        return TableDictionary(target)
    return target if isinstance(target, Dictionary) else SearchedDictionary(target)


def with_sense_numbers(table: Entities) -> Entities:
    """Record the order of a table's senses in its properties, where no shuffle can lose it.

    `sense_number` counts within a lemma and part of speech, unless the table has its own.
    """
    if not len(table) or _ENTRY in table.properties.columns:
        return table
    entries = pl.DataFrame(
        {"lemma": [exact_key(name or "") for name in table.names], "pos": parts_of_speech(table)},
        {"lemma": pl.String, "pos": pl.String},
    ).with_row_index()
    order = entries.select(
        pl.int_range(1, pl.len() + 1).over("lemma", "pos").alias("sense_number"),
        pl.col("index").min().over("lemma", "pos").alias(_ENTRY),
    ).drop(table.properties.columns, strict=False)
    properties = pl.DataFrame([*table.properties, *order.cast(pl.String)])
    return Entities(
        table.table, properties, texts=table.texts, graph=table.graph, origin=table.origin
    )


def parts_of_speech(side: Entities) -> list[str | None]:
    """Return each entity's part of speech, as `pos_of` does."""
    tags = side.properties.get_column("pos", default=None)
    if tags is None or tags.dtype != pl.String:
        return [None] * len(side)
    names = {tag: _pos_name(tag) for tag in tags.unique()}
    return [names[tag] for tag in tags]


def pos_of(entity: Entity) -> str | None:
    """Return `n`, `v`, `a` or `r`; for any other part of speech, its tag in small letters."""
    tag = entity.properties.get("pos")
    return _pos_name(tag) if isinstance(tag, str) else None


def lemma_of(sense: Entity) -> str:
    """Return a sense's first label."""
    return next(iter(label_texts(sense)), "")


def _pos_name(tag: str | None) -> str | None:
    return (coarse_pos(tag) or tag.strip().lower() or None) if tag else None


def _sense_order(table: Entities) -> Sequence[int]:
    keys = []
    for name in (_ENTRY, "sense_number"):
        if table.properties.schema.get(name) == pl.String:
            # Numbers such as 1a and 2.10 sort by their runs of digits, then as text.
            text = table.properties[name]
            keys += [text.str.extract_all("[0-9]+").cast(pl.List(pl.Int64), strict=False), text]
    if not keys:
        return range(len(table))
    frame = pl.DataFrame({str(place): key for place, key in enumerate(keys)})
    order = frame.select(pl.arg_sort_by(frame.columns, nulls_last=True, maintain_order=True))
    return order.to_series().to_list()
