"""Blocking for word senses: a mention's candidates are the senses of its lemma."""

from collections.abc import Iterable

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
from linkwright.core.entity import Entity
from linkwright.core.errors import require_positive
from linkwright.core.source import EntitySource
from linkwright.kernels.groups import expand_ranges
from linkwright.text.normalise import exact_key, fold_word

Reading = tuple[str, str | None]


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
        hits = [self._senses(dictionary, readings) for readings in distinct]
        if not isinstance(target, Entities):
            target = gather(sense for senses in hits for sense in senses)
        columns = np.array([target.positions[s.id] for senses in hits for s in senses], np.int64)
        counts = np.array([len(senses) for senses in hits], np.int64)
        starts = (np.cumsum(counts) - counts)[codes]
        rows, places = expand_ranges(starts, counts[codes])
        return Candidates.from_pairs(source, target, rows, columns[places], starts[rows] - places)

    def _senses(self, dictionary: Dictionary, readings: Iterable[Reading]) -> list[Entity]:
        found: dict[str, Entity] = {}
        for lemma, pos in readings:
            senses = _look_up(dictionary, lemma, pos) if pos and self.by_pos else []
            found |= {sense.id: sense for sense in senses or _look_up(dictionary, lemma, None)}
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


def _look_up(dictionary: Dictionary, word: str, pos: str | None) -> list[Entity]:
    senses = list(dictionary.senses(word, pos))
    if isinstance(dictionary, TableDictionary) and not dictionary.senses(word):
        lemmas = dictionary.spellings.get(fold_word(exact_key(word)), ())
        return [sense for lemma in lemmas for sense in dictionary.senses(lemma, pos)]
    if senses or not isinstance(dictionary, Lemmatiser):
        return senses
    # The label may be a word as it stood in the text.
    forms = dictionary.base_forms(word, pos)
    return [sense for lemma, tag in forms for sense in dictionary.senses(lemma, tag)]
