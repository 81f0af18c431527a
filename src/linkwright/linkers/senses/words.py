"""Finds, in plain text, the words and phrases that a dictionary has senses for."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from linkwright.blocking.dictionaries import Dictionary, Lemmatiser, lemma_of, pos_of
from linkwright.core.entities import Entities
from linkwright.core.entity import Entity, context_text
from linkwright.core.mentions import mentions_in, text_lists
from linkwright.core.sentences import sentence_bounds
from linkwright.linkers.senses.candidates import Reading, write_reading
from linkwright.linkers.senses.function_words import ALSO_NOUNS, DETERMINERS, PREFIXES
from linkwright.linkers.senses.languages import (
    dictionary_language,
    function_words,
    guess_language,
    lemmatise,
)
from linkwright.linkers.senses.phrase_choice import SPAN_PROBABILITY, PhraseUse, signs_of
from linkwright.linkers.senses.phrases import Phrases, phrases_of
from linkwright.sources.wordnet import WnEntitySource
from linkwright.text.tokens import Token, is_unspaced, plain, tokenise, word_key

Found = tuple[int, int, list[Reading], float]
# A phrase's length in tokens, its end, its readings and, unless it is beyond doubt, its use.
Spelt = tuple[int, int, list[Reading], PhraseUse | None]

_OPEN_CLASSES = ("n", "v", "a", "r", None)
_SHORTEST_STEM = 3


class _Entry(NamedTuple):
    """The senses of a lemma in one part of speech: their summed count, and how each spells it."""

    uses: int = 0
    spellings: tuple[str, ...] = ()

    @property
    def is_name(self) -> bool:
        return all(spelling != spelling.lower() for spelling in self.spellings)


def find_words(documents: Entities, dictionary: Dictionary, language: str | None) -> Entities:
    """Return a mention for each entry in the documents; of overlapping ones, the likeliest.

    A mention's labels are its possible lemmas, and its `readings` pair them with parts of speech,
    the commonest first.
    """
    expected = language or dictionary_language(dictionary)
    finder_for = cache(partial(WordFinder, dictionary, phrases=phrases_of(dictionary)))
    rows, found = [], []
    for row, document in enumerate(documents):
        text = context_text(document)
        finder = finder_for(language or guess_language(text, expected))
        for start, end in sentence_bounds(text):
            for first, last, readings, chance in finder.find(text[start:end]):
                rows.append(row)
                found.append((start + first, start + last, readings, chance))
    starts, ends, choices, chances = zip(*found, strict=True) if found else ((), (), (), ())
    labels = [list(dict.fromkeys(lemma for lemma, _ in each)) for each in choices]
    written = [list(map(write_reading, each)) for each in choices]
    properties: dict[str, Any] = {
        "readings": text_lists(written),
        SPAN_PROBABILITY: [f"{chance:.6g}" for chance in chances],
    }
    return mentions_in(documents, rows, starts, ends, labels, properties)


class WordFinder:
    """Looks sentences of one language up in one dictionary."""

    def __init__(
        self, dictionary: Dictionary, language: str, phrases: Phrases | None = None
    ) -> None:
        self._dictionary, self._language = dictionary, language
        self._phrases = phrases or phrases_of(dictionary)
        self._english = language == "en"
        self._lemmatiser = (
            dictionary if self._english and isinstance(dictionary, Lemmatiser) else None
        )
        self._function_words = function_words(language)
        self._entries = cache(self._read_entries)
        self._base_forms = cache(self._read_base_forms)
        self._forms = cache(self._read_forms)
        self._readings = cache(self._read_readings)
        self._counts = cache(self._read_counts)

    def find(self, sentence: str) -> Iterator[Found]:
        """Yield each word or phrase, with the chance that it is the unit that is meant."""
        tokens, cased = tokenise(sentence), _is_cased(sentence)
        # The chance that a token is not in any of the phrases that were passed over.
        free = [1.0] * len(tokens)
        place = 0
        while place < len(tokens):
            start, end = tokens[place][:2]
            for length, last, readings, use in self.phrases_at(sentence, tokens, place):
                chance = 1.0 if use is None else use.probability()
                if chance >= 0.5:
                    yield start, last, readings, free[place] * chance
                    place += length
                    break
                for covered in range(place, place + length):
                    free[covered] *= 1 - chance
            else:
                if readings := self._word(sentence, tokens, place, cased):
                    yield start, end, readings, free[place]
                place += 1

    def phrases_at(self, text: str, tokens: list[Token], place: int) -> Iterator[Spelt]:
        """Yield the plausible entries that begin at a token, the longest first."""
        phrases = list(self._phrases.at(tokens, place, lambda t: self._forms(text[t[0] : t[1]])))
        if not phrases:
            return
        start, cased = tokens[place].start, _is_cased(text)
        after_determiner = self._after_determiner(tokens, place)
        found: dict[tuple[int, int], list[Reading]] = {}
        for length, lemma, tail, wanted in phrases:
            words = tokens[place : place + length]
            end = words[-1].end + len(tail)
            if plain(text[words[-1].end : end]) != tail:
                continue
            lowered = cased and length > 1 and text[start + 1 : end].islower()
            lowered &= text[start].islower() or words[0].key in self._function_words
            for pos, entry in self._entries(lemma).items():
                if (wanted and pos not in (wanted, None)) or self._is_by_chance(words, pos, entry):
                    continue
                if (pos == "v" and after_determiner) or (lowered and entry.is_name):
                    continue  # "the point in question", "a white house"
                found.setdefault((length, end), []).append((lemma.replace("_", " "), pos))
        for (length, end), readings in sorted(found.items(), reverse=True):
            readings = self._commonest_first(readings)
            use = self._use(text, tokens, slice(place, place + length), readings)
            yield length, end, readings, use

    def _use(
        self, text: str, tokens: list[Token], span: slice, readings: list[Reading]
    ) -> PhraseUse | None:
        """Describe a phrase whose own words could be meant instead."""

        def counts(token: Token) -> dict[str | None, int]:
            return self._counts(text[token.start : token.end])

        content = [counts(each) for each in tokens[span] if each.key not in self._function_words]
        if not self._english or span.stop - span.start == 1 or not any(content):
            return None
        count = sum(self._uses(lemma, pos) for lemma, pos in readings)
        rarest = min(sum(each.values()) for each in content)
        signs = signs_of(text, tokens, span, readings[0][1], counts)
        return PhraseUse(write_reading(readings[0]).lower(), count, rarest, signs)

    def _is_by_chance(self, words: list[Token], pos: str | None, entry: _Entry) -> bool:
        """Tell whether words that spell an entry are more likely to be just neighbours."""
        keys = [word.key for word in words]
        if len(keys) == 1 or words[1].gap != " " or pos not in _OPEN_CLASSES:
            return False
        content = [key for key in keys if key not in self._function_words]
        if not content:
            return True  # "do it"
        loose = self._english and (keys[0] == "the" or (keys[1] == "to" and pos == "v"))
        if loose and len(keys) == 2 and self._readings(content[0]):
            return True  # "the city", "going to"
        if pos == "v" or (keys[0] in content and keys[-1] in content) or entry.uses:
            return False
        # An idiom that the dictionary's corpus never had, of words that it did: "in the air".
        return any(each.uses for key in content for each in self._entries(key).values())

    def _word(self, text: str, tokens: list[Token], place: int, cased: bool) -> list[Reading]:
        token = tokens[place]
        word = text[token.start : token.end]
        if not any(map(str.isalpha, word)) or (self._english and _is_affix(text, tokens, place)):
            return []
        is_letter = len(token.key) == 1 and word.lower() != word.upper()
        if token.key not in self._function_words and not is_letter:
            return self._readings(word)
        noun = token.key in ALSO_NOUNS and self._after_determiner(tokens, place)
        # "US" and "in May" are names, where the dictionary spells them so.
        marked = cased and not is_letter and (word.isupper() or (place > 0 and word.istitle()))
        marked = marked and (word.isupper() or token.gap == " ")
        return [
            (token.key, pos)
            for pos, entry in self._entries(token.key).items()
            if pos not in _OPEN_CLASSES
            or (noun and pos in ("n", None))
            or (marked and word in entry.spellings)
        ]

    def _after_determiner(self, tokens: list[Token], place: int) -> bool:
        follows = self._english and place > 0 and tokens[place].gap == " "
        return follows and tokens[place - 1].key in DETERMINERS

    def _uses(self, lemma: str, pos: str | None) -> int:
        return self._entries(lemma).get(pos, _Entry()).uses

    def _read_entries(self, lemma: str) -> dict[str | None, _Entry]:
        entries: dict[str | None, _Entry] = {}
        for spelling, pos, count in _summaries(self._dictionary, lemma):
            uses, spellings = entries.get(pos, (0, ()))
            entries[pos] = _Entry(uses + count, (*spellings, spelling))
        return entries

    def _read_base_forms(self, word: str) -> list[Reading]:
        if self._lemmatiser is not None:
            return list(self._lemmatiser.base_forms(word_key(word)))
        if is_unspaced(word):
            return []
        spellings = dict.fromkeys([word, word.lower()])
        return [(lemmatise(each, self._language), None) for each in spellings]

    def _read_forms(self, word: str) -> list[Reading]:
        key = word_key(word)
        bases = ((word_key(lemma), pos) for lemma, pos in self._base_forms(word))
        return [(key, None), *(base for base in bases if base[0] != key)]

    def _read_readings(self, word: str) -> list[Reading]:
        key = word_key(word)
        own = self._entries(key)
        readings: list[Reading] = [(plain(word).lower(), pos) for pos in own]
        for lemma, wanted in self._base_forms(word):
            if word_key(lemma) == key:
                continue
            for pos, entry in self._entries(word_key(lemma)).items():
                # Rules that strip an ending take "gas" for "GA" and "boss" for "Bos".
                doubtful = word.islower() and self._english and entry.is_name
                doubtful |= wanted == "n" and (len(lemma) < _SHORTEST_STEM or key.endswith("ss"))
                if wanted in (pos, None) and not (own and doubtful):
                    readings.append((lemma.replace("_", " "), pos))
        return self._commonest_first(readings)

    def _read_counts(self, word: str) -> dict[str | None, int]:
        counts: dict[str | None, int] = {}
        for lemma, pos in self._readings(word):
            counts[pos] = counts.get(pos, 0) + self._uses(lemma, pos)
        return counts

    def _commonest_first(self, readings: Sequence[Reading]) -> list[Reading]:
        return sorted(dict.fromkeys(readings), key=lambda each: self._uses(*each), reverse=True)


def _summaries(dictionary: Dictionary, lemma: str) -> Sequence[tuple[str, str | None, int]]:
    if type(dictionary) is WnEntitySource:
        return dictionary.summaries(lemma)
    return [(lemma_of(sense), pos_of(sense), _count(sense)) for sense in dictionary.senses(lemma)]


def _count(sense: Entity) -> int:
    count = str(sense.properties.get("count"))
    return int(count) if count.isdecimal() else 0


def _is_cased(sentence: str) -> bool:
    """Capitals say nothing in a headline, nor does their absence where there are none."""
    return sentence not in (sentence.lower(), sentence.upper())


def _is_affix(text: str, tokens: list[Token], place: int) -> bool:
    """Tell the "ll" of "we'll", the "won" of "won't" and the "re" of "re-enter"."""
    token = tokens[place]
    if place and token.gap == "'":
        return True
    if place + 1 == len(tokens):
        return False
    following = tokens[place + 1]
    hyphened = plain(text[token.end : following.start]) == "-"
    return (following.gap, following.key) == ("'", "t") or (hyphened and token.key in PREFIXES)
