"""What capitals say: in the text around a span, and in a knowledge base's names."""

import re
from zlib import crc32

import polars as pl

from linkwright.linkers.mentions.finding.words import is_symbol
from linkwright.text.english import is_english, is_proper_noun
from linkwright.text.frequency import zipf

_REACH = 60  # characters on each side
_SAMPLE = 400
_COMMON = 4.0
_WORD = re.compile(r"[^\W\d_]{2,}")
_OPENING = re.compile(r"""(?:\A|[.!?:;•*#>\n]|\n\s*-)[\s"'“‘(\[]*\Z""")
_BREAK = re.compile(r"[.!?]\s|\n")
_NAME_BEFORE, _NAME_AFTER = re.compile(r"([^\W\d_]+)[ -]\Z"), re.compile(r" ([^\W\d_]+)")
_TITLES = re.compile(r"\b(?:Mr|Mrs|Ms|Dr|Prof|Sen|Gov|Gen)\.? \Z")


class Casing:
    """The capitals of the words near a span, in its sentence."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self._text, self._start = text, start
        self._before, self._after = text[max(0, start - _REACH) : start], text[end : end + _REACH]
        near = _BREAK.split(self._before)[-1], _BREAK.split(self._after)[0]
        self._words = _WORD.findall(" ".join(near))

    @property
    def opens_sentence(self) -> bool:
        """Whether the span would have a capital, whatever it said."""
        return bool(_OPENING.search(self._before)) and not _TITLES.search(self._before)

    @property
    def in_capitals(self) -> bool:
        """Whether the ordinary words around it are in capitals too."""
        shouted = sum(word.isupper() and zipf(word) > _COMMON for word in self._words)
        return shouted > 0 and 4 * sum(map(str.isupper, self._words)) >= 3 * len(self._words)

    @property
    def in_heading(self) -> bool:
        """Whether all the longer words around it have a capital, and not for being names."""
        longer = [word for word in self._words if len(word) > 3]
        return len(longer) > 1 and all(word[0].isupper() for word in longer)

    @property
    def text_has_capitals(self) -> bool:
        """Whether this writer uses capitals at all."""
        near = self._text[max(0, self._start - 10 * _REACH) : self._start + 10 * _REACH]
        return near != near.lower()

    @property
    def beside_name(self) -> bool:
        """Whether a capitalised word touches it, as "Hillary" does "Clinton"."""
        if _TITLES.search(self._before):
            return True
        if (after := _NAME_AFTER.match(self._after)) and _is_title(after[1]):
            return True
        if not (before := _NAME_BEFORE.search(self._before)) or not _is_title(before[1]):
            return False
        opens = _OPENING.search(self._before[: before.start()])
        return not opens or is_proper_noun(before[1]) or not is_english(before[1].lower())


def lists_proper_names(names: pl.Series) -> bool:
    """Tell names that have capitals wherever they stand from terms that a list capitalises.

    >>> [lists_proper_names(pl.Series(n)) for n in (["Turkey", "Kenya"], ["Fever", "Cough"])]
    [True, False]
    """
    lasts = names.str.extract(r"(?:^|\s)(\p{L}{3,})$").drop_nulls().unique()
    sample = sorted(lasts, key=lambda word: crc32(word.encode()))[:_SAMPLE]
    known = [word for word in sample if is_english(word) and not is_symbol(word)]
    proper = sum(word[0].isupper() and is_proper_noun(word) for word in known)
    return proper > 0 and 5 * proper >= 2 * len(known)


def _is_title(word: str) -> bool:
    return len(word) > 1 and word[0].isupper() and word[1].islower()
