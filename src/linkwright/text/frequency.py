"""How common a word is in ordinary text."""

import math
from collections.abc import Iterable
from functools import cache

# The lists end here: once in a hundred million words, or in a million for some languages.
RARE = 1.0


def zipf(word: str, language: str = "en") -> float:
    """Return the decimal logarithm of a word's uses in a billion words, and at least `RARE`.

    >>> round(zipf("The")), zipf("xqzvk")
    (8, 1.0)
    """
    frequency = _frequencies(language).get(word.casefold())
    return max(RARE, math.log10(frequency) + 9) if frequency else RARE


def may_be_in(words: Iterable[str], language: str) -> bool:
    """Tell whether any word is a usual one of a language, or the language has no list.

    >>> may_be_in(["Hund"], "de"), may_be_in(["Hund"], "pl")
    (True, False)
    """
    import wordfreq

    if language not in wordfreq.available_languages("small"):
        return True
    usual = wordfreq.get_frequency_dict(language, "small")
    return any(word.casefold() in usual for word in words)


@cache
def _frequencies(language: str) -> dict[str, float]:
    import wordfreq

    listed = language in wordfreq.available_languages()
    return wordfreq.get_frequency_dict(language) if listed else {}
