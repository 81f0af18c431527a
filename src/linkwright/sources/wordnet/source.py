"""A wordnet, queried by lemma and by sense key."""

import hashlib
import re
from collections.abc import Iterator, KeysView, Sequence
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from linkwright.core.arrays import Ints
from linkwright.core.entities import Entities, Origin
from linkwright.core.entity import Entity
from linkwright.core.errors import LinkwrightError, require_positive
from linkwright.core.internal import internal
from linkwright.core.source import EntitySource
from linkwright.core.system.files import PathLike
from linkwright.formats.lexical.parts_of_speech import PARTS_OF_SPEECH, coarse_pos
from linkwright.formats.lexical.wordnet_tables import key_spellings, lemma_key
from linkwright.sources.wordnet.finding import find_wordnet
from linkwright.sources.wordnet.loading import load_tables
from linkwright.sources.wordnet.morphy import Irregular, possible_bases


class WnEntitySource(EntitySource):
    """The senses of a wordnet, each under its sense key.

    A sense's labels are its lemma, then its synonyms, and its description is the definition.
    Its properties are `pos`, `synset`, `sense_number`, `count`, `examples`, `gloss` and `lexname`.

    Args:
        source: A folder or archive of WordNet's database files, a WN-LMF file, a `wn.Wordnet`, or
            the name of a lexicon installed with `wn`, such as `oewn:2021`. Without one, an
            installed WordNet is found or WordNet 3.0 is fetched.
        lexicon: The one to use of a WN-LMF file's lexicons or, with no source, of `wn`'s.
        lang: Keep to the lexicons of this language, such as `fr`. Database files count as `en`.
    """

    task = "wsd"

    def __init__(
        self, source: PathLike | Any = None, *, lexicon: str | None = None, lang: str | None = None
    ) -> None:
        self.name, self.tables = load_tables(source, lexicon, lang)

    def search(self, query: str, top_k: int = 10) -> list[Entity]:
        """Return a lemma's first senses: nouns, verbs, adjectives, adverbs, each by number."""
        rows = self._entries.get(lemma_key(query), range(0))
        return [self._sense(row) for row in rows[: require_positive("top_k", top_k)]]

    def senses(self, lemma: str, pos: str | None = None) -> list[Entity]:
        """Return all of a lemma's senses, or those of one part of speech, in WordNet's order."""
        return [self._sense(row) for row in self.rows(lemma, pos)]

    @internal
    def rows(self, lemma: str, pos: str | None = None) -> list[int]:
        """Return where `senses` lie in the table of senses, which is much quicker."""
        wanted = coarse_pos(pos) or pos
        rows = self._entries.get(lemma_key(lemma), ())
        return [row for row in rows if wanted in (None, self._pos[row])]

    @internal
    def summaries(self, lemma: str) -> list[tuple[str, str, int]]:
        """Return the spelling, part of speech and count of each of a lemma's senses."""
        rows = self._entries.get(lemma_key(lemma), ())
        return [(self._spellings[row], self._pos[row], self._counts[row]) for row in rows]

    @internal
    def take(self, rows: Ints) -> Entities:
        """Return the senses in some distinct `rows`."""
        return _Senses(self, rows)

    def get(self, id: str) -> Entity | None:
        """Return the sense with this key, however `resolve` allows it to be written."""
        key = self.resolve(id)
        return None if key is None else self._sense(self._keys[key])

    def resolve(self, key: str) -> str | None:
        """Return a key as this wordnet spells it, despite case, `%3` for `%5` or `(a)`."""
        if key in self._keys:
            return key
        return next(filter(self._keys.__contains__, key_spellings(key)), None)

    def lemmas(self) -> KeysView[str]:
        """Return every lemma, in lower case and with `_` between its words."""
        return self._entries.keys()

    def base_forms(self, word: str, pos: str | None = None) -> list[tuple[str, str]]:
        """Return each lemma and part of speech that a word or phrase may be a form of."""
        form = lemma_key(word)
        return [
            (base, part)
            for part in (PARTS_OF_SPEECH if pos is None else [coarse_pos(pos) or pos])
            for base in dict.fromkeys(possible_bases(form, part, self._irregular))
            if (rows := self._entries.get(base)) and part in self._pos[rows.start : rows.stop]
        ]

    def neighbours(self, key: str) -> list[tuple[str, Entity]]:
        """Return each relation of a sense or its synset, with a sense of the related synset."""
        if (own := self.resolve(key)) is None:
            return []
        synset = self._sense_synsets[self._keys[own]]
        start, end = self._relation_starts[synset : synset + 2].tolist()
        found: dict[tuple[str, int], str] = {}
        for row in range(start, end):
            _, origin, name, to, to_key = self.tables.relations.row(row)
            if origin in (None, own) and (other := to_key or self._first_keys[to]):
                found.setdefault((name, to), other)
        return [(name, self._sense(self._keys[other])) for (name, _), other in found.items()]

    def synset(self, id: str) -> list[Entity]:
        """Return the senses of a synset, such as `02084071-n`, in the order of its lemmas."""
        row = self._synsets.get(id)
        if row is None and (parts := re.fullmatch(r"(?:wn:)?(\d{8})-?([nvars])", id)):
            row = self._synsets.get(f"{parts[1]}-{coarse_pos(parts[2])}")
        keys = [] if row is None else self.tables.synsets["keys"][row]
        return [self._sense(self._keys[key]) for key in keys]

    @cached_property
    def identity(self) -> str:
        """A hash of all that this wordnet says, under which to cache what is worked out from it."""
        digest = hashlib.sha256()
        for table in self.tables:
            flat = table.with_columns(pl.col(pl.List(pl.String)).list.join("\x1f"))
            digest.update(flat.hash_rows().to_numpy().tobytes())
        return digest.hexdigest()[:32]

    def __repr__(self) -> str:
        return f"WnEntitySource({self.name!r}, {self.tables.senses.height:,} senses)"

    def _sense(self, row: int) -> Entity:
        key, _, lemma, pos, number, count, synset = self.tables.senses.row(row)
        id_, _, lemmas, definition, examples, gloss, lexname = self.tables.synsets.row(synset)
        properties = {
            "pos": pos,
            "synset": id_,
            "sense_number": number,
            "count": count,
            "examples": examples,
            "gloss": gloss,
            "lexname": lexname or "",
        }
        return Entity(key, list(dict.fromkeys([lemma, *lemmas])), definition, None, properties)

    @cached_property
    def _keys(self) -> dict[str, int]:
        return _positions(self.tables.senses["key"])

    @cached_property
    def _synsets(self) -> dict[str, int]:
        return _positions(self.tables.synsets["id"])

    @cached_property
    def _entries(self) -> dict[str, range]:
        runs = self.tables.senses["entry"].rle().struct
        ends = runs.field("len").cum_sum().to_list()
        return dict(zip(runs.field("value").to_list(), map(range, [0, *ends], ends), strict=True))

    # Tuples and arrays, since the garbage collector would go through lists time and again.
    @cached_property
    def _pos(self) -> tuple[str, ...]:
        return tuple(self.tables.senses["pos"].to_list())

    @cached_property
    def _spellings(self) -> tuple[str, ...]:
        return tuple(self.tables.senses["lemma"].to_list())

    @cached_property
    def _counts(self) -> tuple[int, ...]:
        return tuple(self.tables.senses["count"].to_list())

    @cached_property
    def _first_keys(self) -> tuple[str | None, ...]:
        return tuple(self.tables.synsets["keys"].list.first().to_list())

    @cached_property
    def _sense_synsets(self) -> Ints:
        return self.tables.senses["synset"].to_numpy()

    @cached_property
    def _relation_starts(self) -> Ints:
        synsets = np.arange(self.tables.synsets.height + 1)
        return self.tables.relations["synset"].to_numpy().searchsorted(synsets)

    @cached_property
    def _irregular(self) -> Irregular:
        bases: dict[tuple[str, str], list[str]] = {}
        for form, entry, pos in self.tables.forms.iter_rows():
            bases.setdefault((form, pos), []).append(entry)
        return bases


class _Senses(Entities):
    """Senses gathered by column. An `Entity`, with its typed properties, is made when asked for."""

    def __init__(self, wordnet: WnEntitySource, rows: Ints) -> None:
        self._wordnet, self._rows = wordnet, rows
        senses = wordnet.tables.senses[rows]
        synsets = wordnet.tables.synsets[senses["synset"]]
        both = senses.hstack(synsets.get_columns())
        labels = pl.concat_list("lemma", "lemmas").list.unique(maintain_order=True)
        properties = both.select(
            "pos",
            synset="id",
            sense_number=pl.col("number").cast(pl.String),
            count=pl.col("count").cast(pl.String),
            examples="examples",
            gloss="gloss",
            lexname=pl.col("lexname").fill_null(""),
        )
        table = both.select(id="key", labels=labels, description="definition")
        super().__init__(table, properties, origin=Origin("target"))

    def take(self, positions: Ints | Sequence[int]) -> Entities:
        return _Senses(self._wordnet, self._rows[np.asarray(positions, np.int64)])

    def __iter__(self) -> Iterator[Entity]:
        return map(self._wordnet._sense, self._rows.tolist())

    def _entity(self, row: tuple[Any, ...], properties: dict[str, Any]) -> Entity:
        return self._wordnet._sense(self._wordnet._keys[row[0]])


WordnetLike: TypeAlias = WnEntitySource | PathLike | None

_open_found = lru_cache(1)(WnEntitySource)


def open_wordnet(wordnet: WordnetLike = None) -> WnEntitySource:
    """Return a wordnet that is given open, by its path or not at all."""
    if wordnet is None:
        return _open_found(find_wordnet())
    return wordnet if isinstance(wordnet, WnEntitySource) else WnEntitySource(wordnet)


def sensekey_to_synset_id(key: str, wordnet: WordnetLike = None) -> str | None:
    """Return the id that a sense's synset has in this build of the wordnet, or `None`."""
    sense = open_wordnet(wordnet).get(key)
    return None if sense is None else str(sense.properties["synset"])


def synset_id_to_sensekey(
    synset_id: str, lemma: str | None = None, wordnet: WordnetLike = None
) -> str | None:
    """Return the key of a lemma in a synset, or `None`. Without a lemma, it is the first's."""
    if lemma is not None and not isinstance(lemma, str):
        raise LinkwrightError("the second argument is a lemma: give the wordnet as wordnet=")
    for sense in open_wordnet(wordnet).synset(synset_id):
        if lemma is None or lemma_key(lemma) == lemma_key(str(sense.labels[0])):
            return sense.id
    return None


def _positions(names: pl.Series) -> dict[str, int]:
    return {name: row for row, name in enumerate(names.to_list())}
