"""Words with their offsets, and the forms under which they are compared."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from linkwright.text.normalise import fold_word
from linkwright.text.tokens import plain, word_pattern

ARTICLES = frozenset(("a", "an", "the"))
LINKING_WORDS = ARTICLES | {"of", "in"}
CONJUNCTIONS = frozenset(("and", "or", "nor"))

_JOINING = re.compile(r"[^\S\n]*+\n?[^\S\n]*+|[-‐‑–_/]\s*+|['’] ")
# "Pre-auricular" is one word, and "non-Hodgkin" is no mention of Hodgkin.
_PREFIX = "(?:(?:anti|bi|hyper|hypo|inter|intra|micro|multi|post|pre|sub|un)[-‐‑]|non[-‐‑ ])"
_SUFFIX = r"(?:['’ʼ][sS]\b|[+#]++(?!\w))?"
_DROPPED = re.compile("[- ]|'[sS]$")


class Word(NamedTuple):
    """A word of a text.

    Args:
        form: Without case, accents or a possessive ending.
        gap: Empty if only a space or a hyphen comes before the word; else the punctuation.
        linking: Whether it is one of the words that come and go when a name is reordered.
    """

    start: int
    end: int
    form: str
    gap: str
    linking: bool


def words_of(text: str) -> Iterator[Word]:
    """Yield a text's words.

    >>> [(word.form, word.gap) for word in words_of("Crohn's disease, C++")]
    [('crohn', ''), ('disease', ''), ('c++', ',')]
    """
    end = 0
    for found in _word_pattern().finditer(text):
        between, (start, end_) = text[end : found.start()], found.span()
        joined = between == " " or _JOINING.fullmatch(between)
        form = _form(found[0])
        # The letter in "vitamin A" is no article.
        is_letter = form == "a" and (found[0] == "A" or not text[end_ : end_ + 1].isspace())
        gap = "" if joined else between.strip() or "\n"
        yield Word(start, end_, form, gap, form in LINKING_WORDS and not is_letter)
        end = end_


def is_symbol(written: str) -> bool:
    """Tell a word such as `WAS` or `mTOR`, whose capitals are part of it."""
    return any(map(str.isupper, written[1:]))


@lru_cache(maxsize=2**17)
def _form(written: str) -> str:
    return fold_word(_DROPPED.sub("", plain(written)))


@cache
def _word_pattern() -> re.Pattern[str]:
    return re.compile(word_pattern(f"(?i:{_PREFIX})?", _SUFFIX))
