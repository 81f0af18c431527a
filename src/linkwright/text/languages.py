"""Which language a collection of names or sentences is in."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from itertools import takewhile
from zlib import crc32

from snowballstemmer import stemmer

from linkwright.text.frequency import may_be_in
from linkwright.text.tokens import plain, tokenise

_SAMPLE_TEXTS, _LONGEST_TEXT, _SAMPLE_WORDS = 300, 200, 400
_KNOWN_SHARE, _SURE_SHARE = 0.5, 0.85
# Prose with this many of these words, and a dictionary's word for this share, needs no guess.
_ONLY_ENGLISH = frozenset(("the", "and", "with", "that", "this", "from", "which", "were", "their"))
_PROSE_SHARE, _PROSE_KNOWN_SHARE = 0.1, 2 / 3
_NOT_LATIN = re.compile("[\u0370-\u1dff\u1f00-\U0003ffff]")
_GUESSES = 3
_FEWEST_LETTERS = 3
_DICTIONARY_CODES = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs"}
_STEMMERS = dict(
    pair.split("=")
    for pair in [
        "ar=arabic",
        "da=danish",
        "de=german",
        "el=greek",
        "es=spanish",
        "fi=finnish",
        "fr=french",
        "hu=hungarian",
        "it=italian",
        "nl=dutch",
        "no=norwegian",
        "nb=norwegian",
        "pt=portuguese",
        "ro=romanian",
        "ru=russian",
        "sv=swedish",
        "tr=turkish",
    ]
)


def language_of_texts(texts: Iterable[str | None]) -> str | None:
    """Return the code of the texts' language, or `None` for codes and most proper names.

    A model of letter sequences guesses. In Latin script a dictionary must confirm the guess, and
    English wins a tie. The texts' order does not matter.

    >>> language_of_texts(["Hund", "Katze", "kleines Pferd"]), language_of_texts(["xq zzvk"])
    ('de', None)
    """
    sample = sorted(set(filter(None, texts)), key=lambda text: (crc32(text.encode()), text))
    text = " . ".join(text[:_LONGEST_TEXT] for text in sample[:_SAMPLE_TEXTS])
    letters = "".join(filter(str.isalpha, text))
    if 2 * len(_NOT_LATIN.findall(letters)) > len(letters):
        return _guesses(text)[0]
    words = [plain(text[token.start : token.end]) for token in tokenise(text)]
    words = [w for w in words if w.isalpha() and len(w) >= _FEWEST_LETTERS][:_SAMPLE_WORDS]
    if not words:
        return None
    shares = {"en": _known_share(words, "en")}
    is_prose = sum(word in _ONLY_ENGLISH for word in words) >= _PROSE_SHARE * len(words)
    if shares["en"] < (_PROSE_KNOWN_SHARE if is_prose else _SURE_SHARE):
        foreign = [word for word in words if not _known_share([word], "en")]
        for language in takewhile("en".__ne__, _guesses(text)[:_GUESSES]):
            # A dictionary takes seconds to load, and the guesses for a few names are wild.
            if not may_be_in(foreign, language):
                continue
            shares[language] = _known_share(words, language)
            if shares[language] >= _SURE_SHARE:
                break
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= _KNOWN_SHARE else None


def dictionary_code(language: str) -> str | None:
    """Return Simplemma's code for a language, if it has a dictionary of it."""
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code = _DICTIONARY_CODES.get(language, language)
    return code if code in SUPPORTED_LANGUAGES else None


def stemmer_of(language: str) -> Callable[[str], str] | None:
    """Return Snowball's stemmer for a language other than English, if it has one."""
    return cache(stemmer(_STEMMERS[language]).stemWord) if language in _STEMMERS else None


def _guesses(text: str) -> list[str]:
    import py3langid

    return [language for language, _ in py3langid.rank(text.lower())]


def _known_share(words: list[str], language: str) -> float:
    import simplemma

    code = dictionary_code(language)
    if code is None:
        return 0.0
    return sum(bool(simplemma.is_known(word.lower(), code)) for word in words) / len(words)
