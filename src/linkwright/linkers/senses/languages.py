"""What is known of a text's language: its function words, and the lemmas of its words."""

from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import islice

from linkwright.blocking.dictionaries import Dictionary
from linkwright.core.entity import description_text
from linkwright.core.errors import LinkwrightError
from linkwright.linkers.senses.function_words import FUNCTION_WORDS
from linkwright.text.tokens import is_unspaced, plain, word_key, word_keys

_SAMPLE_CHARACTERS, _SAMPLE_LEMMAS = 5_000, 50
_HEAD_START = 2
_SHORT = 3
_LEMMATISER_CODES = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs"}


def language_code(language: str) -> str:
    """Return `pt` for `pt` or `pt-BR`."""
    code = language.lower().replace("_", "-").partition("-")[0]
    if not (code.isascii() and code.isalpha() and len(code) in (2, 3)):
        raise LinkwrightError(f"language must be a code such as en or de, not {language!r}")
    return code


def guess_language(text: str, expected: str = "en") -> str:
    """Return the language with the most function words in the text, if clearly not `expected`.

    >>> guess_language("Die Bank am Ufer ist aus Holz."), guess_language("Men die.")
    ('de', 'en')
    """
    words = Counter(word_keys(text[:_SAMPLE_CHARACTERS]))
    votes = Counter({expected: _HEAD_START})
    for word, count in words.items():
        votes.update(dict.fromkeys(_speakers().get(word, ()), min(count, _HEAD_START)))
    return max(
        sorted(votes), key=lambda code: (votes[code], code == expected, code in FUNCTION_WORDS)
    )


def dictionary_language(dictionary: Dictionary) -> str:
    """Guess the language of a dictionary's definitions."""
    lemmas = islice(dictionary.lemmas(), _SAMPLE_LEMMAS)
    return language_of(description_text(s) for lemma in lemmas for s in dictionary.senses(lemma))


def language_of(definitions: Iterable[str]) -> str:
    """Guess the language of some definitions, whatever their order."""
    return guess_language(" ".join(sorted(definitions)))


@cache
def function_words(language: str) -> frozenset[str]:
    """Return our own list for a language, or else the shortest words of a published stop list."""
    if language in FUNCTION_WORDS:
        return FUNCTION_WORDS[language]
    import stopwordsiso

    keys = map(word_key, stopwordsiso.stopwords(language))
    return frozenset(k for k in keys if len(k) <= (1 if is_unspaced(k) else _SHORT) and k.isalpha())


@lru_cache(maxsize=100_000)
def lemmatise(word: str, language: str) -> str:
    """Return a word's lemma by Simplemma, or the word itself in a language that it lacks."""
    import simplemma
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code, word = _LEMMATISER_CODES.get(language, language), plain(word)
    return simplemma.lemmatize(word, code) if word and code in SUPPORTED_LANGUAGES else word


@cache
def _speakers() -> dict[str, list[str]]:
    import stopwordsiso

    speakers: dict[str, list[str]] = {}
    for language in stopwordsiso.langs():
        for word in function_words(language):
            speakers.setdefault(word, []).append(language)
    return speakers
