"""Words with their offsets, and the forms under which they are compared."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from linkwright.linkers.mentions.finding.fields import parts_fields
from linkwright.text.languages import dictionary_code
from linkwright.text.normalise import fold_word
from linkwright.text.scripts import GREEK_LETTERS
from linkwright.text.tokens import plain, word_pattern

ARTICLES = frozenset(("a", "an", "the"))
LINKING_WORDS = ARTICLES | {"of", "in"}
CONJUNCTIONS = frozenset(("and", "or", "nor"))

_JOINING = re.compile(r"[^\S\n]*+\n?[^\S\n]*+|[-‐‑–_/]\s*+|['’] ")
# "Pre-auricular" is one word, and "non-Hodgkin" is no mention of Hodgkin.
_PREFIX = "(?:(?:anti|bi|hyper|hypo|inter|intra|micro|multi|post|pre|sub|un)[-‐‑]|non[-‐‑ ])"
_SUFFIX = r"(?:['’ʼ][sS]\b|[+#]++(?!\w))?"
_GREEK, _GREEK_LETTER = str.maketrans(GREEK_LETTERS), re.compile("[α-ω]")
_INDEX = rf"(?:\d+[A-Za-z]?|[α-ω]|{'|'.join(GREEK_LETTERS.values())})\b"
_APART, _JOINED = (re.compile(rf"\b([A-Za-z]+[A-Z]){gap}(?={_INDEX})") for gap in ("[- ]", ""))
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


def words_of(text: str, language: str = "en") -> Iterator[Word]:
    """Yield a text's words. Those of another language than English are put in their base form.

    >>> [(word.form, word.gap) for word in words_of("Crohn's disease, C++")]
    [('crohn', ''), ('disease', ''), ('c++', ',')]
    """
    end = 0
    for found in _word_pattern().finditer(text):
        between, (start, end_) = text[end : found.start()], found.span()
        joined = between == " " or (
            _JOINING.fullmatch(between)
            and not (between.isspace() and parts_fields(text, end, start))
        )
        form = _form(found[0], language)
        # The letter in "vitamin A" is no article.
        is_letter = form == "a" and (found[0] == "A" or not text[end_ : end_ + 1].isspace())
        gap = "" if joined else between.strip() or "\n"
        yield Word(start, end_, form, gap, form in LINKING_WORDS and not is_letter)
        end = end_


def spellings(name: str) -> list[str]:
    """Return a name, then the same with its symbols' numbers and Greek letters joined or parted.

    >>> spellings("IL-6 receptor"), spellings("TNFα")
    (['IL-6 receptor', 'IL6 receptor'], ['TNFα', 'TNF-α'])
    """
    if name[1:].islower():
        return [name]
    return list(dict.fromkeys([name, _APART.sub(r"\1", name), _JOINED.sub(r"\1-", name)]))


def is_symbol(written: str) -> bool:
    """Tell a word such as `WAS` or `mTOR`, whose capitals are part of it."""
    return any(map(str.isupper, written[1:]))


@lru_cache(maxsize=2**17)
def _form(written: str, language: str) -> str:
    word = _DROPPED.sub("", plain(written))
    if language != "en" and word.isalpha() and (code := dictionary_code(language)):
        import simplemma

        word = simplemma.lemmatize(word.title() if word.isupper() and len(word) > 4 else word, code)
    form = fold_word(word)
    return form.translate(_GREEK) if len(_GREEK_LETTER.findall(form)) == 1 else form


@cache
def _word_pattern() -> re.Pattern[str]:
    return re.compile(word_pattern(f"(?i:{_PREFIX})?", _SUFFIX))
