"""English words: plurals, British spellings, stems and numerals. All take a folded word."""

import re
from functools import cache, lru_cache

from linkwright.text.numerals import NUMERALS

_CACHED_WORDS = 2**17
_compiled = cache(re.compile)
_SHORTEST_ROOT = 4
_PLURALS = {"(?<=.[^aeiou])ies$": "y", "(?<=ss|sh|ch|.x)(?<![^eo]ach)es$|(?<=..[^sui])s$": ""}
_BRITISH = {
    "(?<=...)is(?=(?:e[dr]?|ing|ation|ational)$)": "iz",
    "(?<=...)our$": "or",
    "(?<=..[bt])re$": "er",
    "(?<=..)mme$": "m",
    "[ao]e(?=[a-z]{2}|a$)": "e",
}
_CLASSICAL = {"(?<=[oay])se$": "sis", "(?:(?<=om)ata|ae|um)$": "a", "(?:use|i)$": "us"}
_CLASSICAL_ENDING = re.compile(r"(?:(?<=om)at(?:os|a)?|ia|ae|ar|al|ic|us|um|[aeiouy])$")


@lru_cache(maxsize=_CACHED_WORDS)
def base_form(word: str) -> str:
    """Return a word in the singular and in American spelling, and a numeral in digits.

    >>> [base_form(word) for word in ("tumours", "arteries", "headaches", "third")]
    ['tumor', 'artery', 'headache', '3']
    """
    return NUMERALS.get(word) or _rewritten(word, _PLURALS, _BRITISH)


@lru_cache(maxsize=_CACHED_WORDS)
def uninflected(word: str) -> str:
    """Return a key that a noun's singular and plural share, even in Latin or Greek.

    >>> uninflected("naevi") == uninflected("nevus")
    True
    """
    return word if len(word) < _SHORTEST_ROOT else _rewritten(word, _PLURALS, _BRITISH, _CLASSICAL)


def stem(word: str) -> str:
    """Return a word's Snowball stem."""
    from snowballstemmer import stemmer

    return str(stemmer("english").stemWord(word))


@lru_cache(maxsize=_CACHED_WORDS)
def root(word: str) -> str:
    """Return a key that the words of one family share. It joins more than `stem` does.

    >>> root("hypoplastic") == root("hypoplasia"), root("patellar") == root("patellae")
    (True, True)
    """
    if word in ("ii", "iii", "iv"):  # in running text, the other numerals are words as well
        return NUMERALS[word]
    plain = uninflected(word)
    if len(plain) <= _SHORTEST_ROOT or not (word.isascii() and word.isalpha()):
        return plain
    plain = stem(plain)
    ending = _CLASSICAL_ENDING.search(plain)
    if ending and ending.start() >= _SHORTEST_ROOT:
        plain = plain[: ending.start()]
    return re.sub(r"(?<=plas)t$|(?<=...o)[st]$", "", plain)


@lru_cache(maxsize=_CACHED_WORDS)
def has_adverb(word: str) -> bool:
    """Tell an adjective or participle, and the few nouns that look like one.

    >>> [has_adverb(word) for word in ("severe", "affected", "fever")]
    [True, True, False]
    """
    adverbs = (
        f"{word}ly",
        f"{word}ally",
        re.sub("(?<=th)y$", "ily", word),
        re.sub("le$|ll$|(?<=u)e$", "ly", word),
    )
    return is_english(word) and (
        word.endswith("ed") or any(is_english(adverb) for adverb in adverbs if adverb != word)
    )


def is_adjective(word: str) -> bool:
    """Tell an adjective that is no noun as well."""
    return bool(word.strip()) and has_adverb(word) and not has_plural(word)


def has_plural(word: str) -> bool:
    """Tell whether a dictionary of English has the word with -s or -es."""
    return is_english(f"{word}s") or (
        word.endswith(("s", "sh", "ch", "x")) and is_english(f"{word}es")
    )


def is_english(word: str) -> bool:
    """Tell whether a dictionary of English has the word."""
    import simplemma

    return bool(simplemma.is_known(word, "en"))


def is_proper_noun(word: str) -> bool:
    """Tell whether a dictionary of English lists the word with a capital, as it does "Turkey"."""
    import simplemma

    return is_english(word.title()) and simplemma.lemmatize(word.title(), "en")[0].isupper()


def is_ordinary_word(word: str) -> bool:
    """Tell whether a dictionary of English lists the word without a capital."""
    import simplemma

    return is_english(word.lower()) and simplemma.lemmatize(word.lower(), "en").islower()


def is_stop_word(word: str) -> bool:
    """Tell one of the commonest words."""
    return word in _stop_words()


@cache
def _stop_words() -> frozenset[str]:
    import stopwordsiso

    return frozenset(stopwordsiso.stopwords("en"))


def _rewritten(word: str, *rules: dict[str, str]) -> str:
    for pattern, replacement in (rule for group in rules for rule in group.items()):
        word = _compiled(pattern).sub(replacement, word)
    return word
