"""Words with their offsets, and the forms under which they are compared.

Case and accents are dropped in any language. The endings are English, with its Latin and Greek.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from snowballstemmer import stemmer

ARTICLES = frozenset(("a", "an", "the"))
LINKING_WORDS = ARTICLES | {"of", "in"}
CONJUNCTIONS = frozenset(("and", "or", "nor"))

# Thai, Lao, kana and Han are written without spaces, so each character stands for a word.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_ACCENTS = re.compile("[\u0300-\u036f\u00ad]")
_JOINING = re.compile(r"[^\S\n]*+\n?[^\S\n]*+|[-‐‑–_/]\s*+|['’] ")
# "Pre-auricular" is one word, and "non-Hodgkin" is no mention of Hodgkin.
_PREFIX = "(?:(?:anti|bi|hyper|hypo|inter|intra|micro|multi|post|pre|sub|un)[-‐‑]|non[-‐‑ ])"
_INNER_GAP = re.compile("[-‐‑ ]")
_POSSESSIVE = re.compile("['’][sS]$")
_BRITISH = re.compile(r"[ao](?=e[a-z]{2})|(?<=[a-z]{2}o)u(?=rs?$)")
_ONE_NUMBER = [
    (re.compile(ending + "$"), plain)
    for ending, plain in {
        "(?<=[^aeiou])ies": "y",
        "(?<=ss|sh|ch)es|(?<=x)es": "",
        "(?<=[oay])s(?:[ei]s|e)": "sis",
        "(?<=om)ata|ae|um": "a",
        "uses|i": "us",
        "(?<![sui])s": "",
    }.items()
]
_CLASSICAL_ENDING = re.compile(r"(?:(?<=om)at(?:os|a)?|ia|ae|ar|al|ic|us|um|[aeiouy])$")
_ROMAN = {"ii": "2", "iii": "3", "iv": "4"}
_SHORTEST_ROOT = 4
_REMEMBERED = 2**17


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


@lru_cache(maxsize=_REMEMBERED)
def uninflected(form: str) -> str:
    """Return what a noun's singular and plural share, in either spelling.

    >>> uninflected("naevi") == uninflected("nevus"), uninflected("tumours")
    (True, 'tumor')
    """
    if len(form) < _SHORTEST_ROOT:
        return form
    american = _BRITISH.sub("", form) if len(form) > _SHORTEST_ROOT else form
    for ending, plain in _ONE_NUMBER:
        if found := ending.search(american):
            return american[: found.start()] + plain
    return american


@lru_cache(maxsize=_REMEMBERED)
def root(form: str) -> str:
    """Return what the words of one family share.

    >>> root("hypoplastic") == root("hypoplasia"), root("patellar") == root("patellae")
    (True, True)
    """
    plain = uninflected(form)
    if len(plain) <= _SHORTEST_ROOT or not (form.isascii() and form.isalpha()):
        return _ROMAN.get(form, plain)
    american = plain.replace("isation", "ization").replace("ised", "ized")
    stem: str = stemmer("english").stemWord(american)
    ending = _CLASSICAL_ENDING.search(stem)
    if ending and ending.start() >= _SHORTEST_ROOT:
        stem = stem[: ending.start()]
    return re.sub(r"(?<=plas)t$|(?<=...o)[st]$", "", stem)


def is_symbol(written: str) -> bool:
    """Tell a word such as `WAS` or `mTOR`, whose capitals are part of it."""
    return any(map(str.isupper, written[1:]))


def is_unspaced(form: str) -> bool:
    """Tell a character of a script that has no spaces."""
    return bool(re.match(f"[{_UNSPACED}]", form))


@lru_cache(maxsize=_REMEMBERED)
def has_adverb(form: str) -> bool:
    """Tell an English adjective or participle, and the few nouns that look like one.

    >>> [has_adverb(form) for form in ("severe", "affected", "fever")]
    [True, True, False]
    """
    adverbs = f"{form}ly", f"{form}ally", re.sub("(?<=th)y$", "ily", form), form[:-1] + "ly"
    return is_english(form) and (
        form.endswith("ed") or any(is_english(word) for word in adverbs if word != form)
    )


def is_adjective(form: str) -> bool:
    """Tell an English adjective that is no noun as well."""
    return bool(form.strip()) and has_adverb(form) and not is_english(f"{form}s")


def is_english(form: str) -> bool:
    """Tell whether a dictionary of English has the word."""
    import simplemma

    return bool(simplemma.is_known(form, "en"))


@lru_cache(maxsize=_REMEMBERED)
def _form(written: str) -> str:
    written = _INNER_GAP.sub("", _POSSESSIVE.sub("", written))
    if written.isascii():
        return written.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", written).casefold())


@cache
def _word_pattern() -> re.Pattern[str]:
    marks = "".join(c for c in map(chr, range(0x300, 0xFE00)) if unicodedata.category(c)[0] == "M")
    letter = rf"[^\W_{_UNSPACED}]"
    return re.compile(
        rf"(?=\w)[{_UNSPACED}][{marks}]*+"
        rf"|(?i:{_PREFIX}(?={letter}))?{letter}++(?:[{marks}\u00ad]++{letter}*+)*+(?:['’][sS]\b|[+#]++(?!\w))?"
    )
