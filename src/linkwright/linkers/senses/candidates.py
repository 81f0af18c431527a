"""Blocking for word senses: a mention's candidates are the senses of its lemma."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from operator import attrgetter
from typing import TypeVar

import numpy as np

from linkwright.blocking.base import BlockingStrategy, gather
from linkwright.blocking.dictionaries import (
    Dictionary,
    Lemmatiser,
    TableDictionary,
    as_dictionary,
    parts_of_speech,
)
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.errors import require_positive
from linkwright.core.source import EntitySource
from linkwright.kernels.groups import expand_ranges
from linkwright.sources.wordnet import WnEntitySource
from linkwright.text.normalise import exact_key, fold_word

T = TypeVar("T")

Reading = tuple[str, str | None]
# Gives the senses of a lemma and a part of speech, as entities or as rows.
LookUp = Callable[[str, str | None], Sequence[T]]

_ID = attrgetter("id")


class SenseCandidates(BlockingStrategy):
    """Proposes the senses of each mention's lemma, in the dictionary's order, scored 0, -1, -2...

    The target is a wordnet, a table of senses or any `EntitySource`.

    Args:
        by_pos: Keep to the mention's part of speech, where it has one and the dictionary lists
            the lemma under it.
        top_k: The most senses for one mention; `None` for all.
    """

    def __init__(self, by_pos: bool = True, top_k: int | None = None) -> None:
        self.by_pos = by_pos
        self.top_k = None if top_k is None else require_positive("top_k", top_k)

    def candidates(self, source: Entities, target: Entities | EntitySource) -> Candidates:
        dictionary = as_dictionary(target)
        distinct: dict[tuple[Reading, ...], int] = {}
        codes = np.array(
            [distinct.setdefault(each, len(distinct)) for each in _readings(source)], np.int64
        )
        if type(target) is WnEntitySource:
            hits = [self._senses(dictionary, target.rows, each, int) for each in distinct]
            numbers = {row: n for n, row in enumerate(dict.fromkeys(chain(*hits)))}
            columns = np.array([numbers[row] for row in chain(*hits)], np.int64)
            target = target.take(np.array(list(numbers), np.int64))
            counts = np.array(list(map(len, hits)), np.int64)
        else:
            found = [self._senses(dictionary, dictionary.senses, each, _ID) for each in distinct]
            if not isinstance(target, Entities):
                target = gather(chain(*found))
            columns = np.array([target.positions[sense.id] for sense in chain(*found)], np.int64)
            counts = np.array(list(map(len, found)), np.int64)
        starts = (np.cumsum(counts) - counts)[codes]
        rows, places = expand_ranges(starts, counts[codes])
        return Candidates.from_pairs(source, target, rows, columns[places], starts[rows] - places)

    def _senses(
        self,
        dictionary: Dictionary,
        senses_of: LookUp[T],
        readings: Iterable[Reading],
        key: Callable[[T], object],
    ) -> list[T]:
        found: dict[object, T] = {}
        for lemma, pos in readings:
            senses = _look_up(dictionary, senses_of, lemma, pos) if pos and self.by_pos else []
            found |= {key(s): s for s in senses or _look_up(dictionary, senses_of, lemma, None)}
        return list(found.values())[: self.top_k]


def write_reading(reading: Reading) -> str:
    """Return an item of the `readings` that an untagged word carries instead of a `pos`."""
    return f"{reading[0]}/{reading[1] or ''}"


def _readings(mentions: Entities) -> Iterable[tuple[Reading, ...]]:
    """Return the lemmas and parts of speech that each mention may stand for."""
    if "readings" in mentions.properties.columns:
        written = mentions.properties["readings"].to_list()
    else:
        written = [None] * len(mentions)
    rows = zip(mentions.table["labels"].to_list(), parts_of_speech(mentions), written, strict=True)
    for labels, pos, readings in rows:
        if isinstance(readings, list) and readings:
            parts = (reading.rpartition("/") for reading in readings)
            yield tuple((lemma, tag or None) for lemma, _, tag in parts)
        else:
            yield tuple((label, pos) for label in labels or ())


def _look_up(dictionary: Dictionary, senses_of: LookUp[T], word: str, pos: str | None) -> list[T]:
    senses = list(senses_of(word, pos))
    if isinstance(dictionary, TableDictionary) and not dictionary.senses(word):
        lemmas = dictionary.spellings.get(fold_word(exact_key(word)), ())
        return [sense for lemma in lemmas for sense in senses_of(lemma, pos)]
    if senses or not isinstance(dictionary, Lemmatiser):
        return senses
    # The label may be a word as it stood in the text.
    forms = dictionary.base_forms(word, pos)
    return [sense for lemma, tag in forms for sense in senses_of(lemma, tag)]
