"""Finds, in plain text, the words and phrases that a dictionary has senses for."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial

from linkwright.blocking.dictionaries import Dictionary, Lemmatiser, lemma_of, pos_of
from linkwright.core.entities import Entities
from linkwright.core.entity import Entity, context_text
from linkwright.core.mentions import mentions_in
from linkwright.core.sentences import sentence_bounds
from linkwright.linkers.senses.candidates import Reading, write_reading
from linkwright.linkers.senses.function_words import ALSO_NOUNS, DETERMINERS, PREFIXES
from linkwright.linkers.senses.languages import (
    dictionary_language,
    function_words,
    guess_language,
    lemmatise,
)
from linkwright.linkers.senses.phrases import Phrase, Phrases, phrases_of
from linkwright.text.tokens import Token, is_unspaced, plain, tokenise, word_key

Found = tuple[int, int, list[Reading]]

_OPEN_CLASSES = ("n", "v", "a", "r", None)
_SHORTEST_STEM = 3


def find_words(documents: Entities, dictionary: Dictionary, language: str | None) -> Entities:
    """Return a mention for each entry in the documents; where entries overlap, the first longest.

    A mention's labels are its possible lemmas, and its `readings` pair them with parts of speech,
    the commonest first.
    """
    phrases = phrases_of(dictionary)
    expected = language or dictionary_language(dictionary)
    finder_for = cache(partial(_Finder, dictionary, phrases))
    rows, found = [], []
    for row, document in enumerate(documents):
        text = context_text(document)
        finder = finder_for(language or guess_language(text, expected))
        for start, end in sentence_bounds(text):
            for first, last, readings in finder.find(text[start:end]):
                rows.append(row)
                found.append((start + first, start + last, readings))
    starts, ends, choices = zip(*found, strict=True) if found else ((), (), ())
    labels = [list(dict.fromkeys(lemma for lemma, _ in each)) for each in choices]
    written = [list(map(write_reading, each)) for each in choices]
    return mentions_in(documents, rows, starts, ends, labels, {"readings": written})


class _Finder:
    """Looks sentences of one language up in one dictionary."""

    def __init__(self, dictionary: Dictionary, phrases: Phrases, language: str) -> None:
        self._dictionary, self._phrases, self._language = dictionary, phrases, language
        self._english = language == "en"
        self._function_words = function_words(language)
        self._entries = cache(self._read_entries)
        self._base_forms = cache(self._read_base_forms)
        self._readings = cache(self._read_readings)

    def find(self, sentence: str) -> Iterator[Found]:
        tokens = tokenise(sentence)
        # Capitals say nothing in a headline, nor does their absence where there are none.
        cased = sentence not in (sentence.lower(), sentence.upper())

        def base_forms(token: Token) -> list[Reading]:
            return self._base_forms(sentence[token.start : token.end])

        place = 0
        while place < len(tokens):
            start, end = tokens[place][:2]
            phrases = self._phrases.at(tokens, place, base_forms)
            length, last, readings = self._longest(sentence, tokens, place, phrases, cased)
            if readings:
                yield start, last, readings
            elif readings := self._word(sentence, tokens, place, cased):
                yield start, end, readings
            place += length

    def _longest(
        self, text: str, tokens: list[Token], place: int, phrases: Iterable[Phrase], cased: bool
    ) -> tuple[int, int, list[Reading]]:
        """Return the longest phrase that is plausible here: its tokens, end and readings."""
        start = tokens[place].start
        after_determiner = self._after_determiner(tokens, place)
        found: dict[tuple[int, int], list[Reading]] = {}
        for length, lemma, tail, wanted in phrases:
            words = tokens[place : place + length]
            end = words[-1].end + len(tail)
            if plain(text[words[-1].end : end]) != tail:
                continue
            lowered = cased and length > 1 and text[start + 1 : end].islower()
            lowered &= text[start].islower() or words[0].key in self._function_words
            for pos, senses in self._entries(lemma).items():
                if (wanted and pos not in (wanted, None)) or self._is_by_chance(words, pos, senses):
                    continue
                if (pos == "v" and after_determiner) or (lowered and _are_names(senses)):
                    continue  # "the point in question", "a white house"
                found.setdefault((length, end), []).append((lemma.replace("_", " "), pos))
        if not found:
            return 1, start, []
        longest = max(found)
        return *longest, self._commonest_first(found[longest])

    def _is_by_chance(self, words: list[Token], pos: str | None, senses: list[Entity]) -> bool:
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
        if pos == "v" or (keys[0] in content and keys[-1] in content) or _count(senses):
            return False
        # An idiom that the dictionary's corpus never had, of words that it did: "in the air".
        return any(_count(each) for key in content for each in self._entries(key).values())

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
            for pos, senses in self._entries(token.key).items()
            if pos not in _OPEN_CLASSES
            or (noun and pos in ("n", None))
            or (marked and any(lemma_of(sense) == word for sense in senses))
        ]

    def _after_determiner(self, tokens: list[Token], place: int) -> bool:
        follows = self._english and place > 0 and tokens[place].gap == " "
        return follows and tokens[place - 1].key in DETERMINERS

    def _read_entries(self, lemma: str) -> dict[str | None, list[Entity]]:
        entries: dict[str | None, list[Entity]] = {}
        for sense in self._dictionary.senses(lemma):
            entries.setdefault(pos_of(sense), []).append(sense)
        return entries

    def _read_base_forms(self, word: str) -> list[Reading]:
        if self._english and isinstance(self._dictionary, Lemmatiser):
            return list(self._dictionary.base_forms(word_key(word)))
        if is_unspaced(word):
            return []
        spellings = dict.fromkeys([word, word.lower()])
        return [(lemmatise(each, self._language), None) for each in spellings]

    def _read_readings(self, word: str) -> list[Reading]:
        key = word_key(word)
        own = self._entries(key)
        readings: list[Reading] = [(plain(word).lower(), pos) for pos in own]
        for lemma, wanted in self._base_forms(word):
            if word_key(lemma) == key:
                continue
            for pos, senses in self._entries(word_key(lemma)).items():
                # Rules that strip an ending take "gas" for "GA" and "boss" for "Bos".
                doubtful = word.islower() and self._english and _are_names(senses)
                doubtful |= wanted == "n" and (len(lemma) < _SHORTEST_STEM or key.endswith("ss"))
                if wanted in (pos, None) and not (own and doubtful):
                    readings.append((lemma.replace("_", " "), pos))
        return self._commonest_first(readings)

    def _commonest_first(self, readings: Sequence[Reading]) -> list[Reading]:
        counts = {
            (lemma, pos): _count(self._entries(lemma).get(pos, ())) for lemma, pos in readings
        }
        return sorted(counts, key=counts.__getitem__, reverse=True)


def _count(senses: Sequence[Entity]) -> int:
    counts = (str(sense.properties.get("count")) for sense in senses)
    return sum(int(count) for count in counts if count.isdecimal())


def _are_names(senses: Sequence[Entity]) -> bool:
    return all(lemma_of(sense) != lemma_of(sense).lower() for sense in senses)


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
