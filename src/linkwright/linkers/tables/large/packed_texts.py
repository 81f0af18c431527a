"""Texts end to end in one array, for loops that need neither Python objects nor the GIL.

Importing this loads Numba, so only large jobs do.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numba
import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.kernels.text_lists import CODE_MARKS, MAX_CELL_CHARS, SeriesTexts, TextList
from linkwright.linkers.tables.large import edit_distances
from linkwright.linkers.tables.large.edit_distances import SPACE
from linkwright.linkers.tables.large.plain_texts import PlainTexts
from linkwright.text.standard import standardised

FETCHED_AT_ONCE = 64
_STRIDE = 32
_GAP, _LETTER, _CODE_MARK, _AS_BEFORE = 0, 1, 2, 3
# A character past 16 bits takes two places, a high and a low surrogate.
_HIGH, _LOW, _SURROGATES = 0xD800, 0xDC00, 1024
_BETWEEN_TEXTS, _REPLACEMENT = 0xFFFF, 0xFFFD
_AMPERSAND, _A, _Z = b"&AZ"
_TO_LOWER = ord("a") - _A


@dataclass(frozen=True, eq=False)
class Texts(TextList):
    """Texts in UTF-16. Text `i` is `points[offsets[i]:offsets[i + 1]]`."""

    points: Ints
    offsets: Ints

    @classmethod
    def of(cls, texts: pl.Series) -> Self:
        """Pack texts. Null becomes empty."""
        utf8, offsets = _utf8_of(texts)
        if utf8.max(initial=0) < 0x80:
            return cls(utf8.astype(np.uint16), offsets)
        return cls(*_decoded(utf8, offsets))

    @classmethod
    def folded(cls, cells: pl.Series) -> Self:
        texts = cls.of(cells)
        if len(hard := _hard_to_fold(texts.points, texts.offsets)):
            ready, places = SeriesTexts.folded(cells.gather(hard)).series, np.arange(len(texts))
            places[hard] = len(texts) + np.arange(len(hard))
            texts = cls.concat([texts, cls.of(ready)]).take(places)
        starts, lengths = _lower_and_strip(texts.points, texts.offsets)
        return texts if lengths.sum() == len(texts.points) else texts._cut(starts, lengths)

    @classmethod
    def standard(cls, cells: pl.Series) -> Self:
        plain = PlainTexts(*_utf8_of(cells))
        others = cls.folded(standardised(cells.gather(plain.others)))
        return cls(*plain.merged(others.points, others.offsets))

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        """Put lists end to end."""
        lengths = np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])
        return cls(np.concatenate([part.points for part in parts]), np.cumsum(lengths))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def series(self) -> pl.Series:
        if not len(self):
            return pl.Series([], dtype=pl.String)
        apart = np.insert(self.points, self.offsets[1:-1], _BETWEEN_TEXTS).astype("<u2")
        text = apart.tobytes().decode("utf-16-le", "replace")
        texts: pl.Series = pl.Series([text]).str.split(chr(_BETWEEN_TEXTS))[0]
        return texts

    def joined(self, others: Sequence[Self], wanted: Mask) -> Self:
        parts = [self, *others]
        lengths = sum(np.diff(part.offsets) for part in parts) + len(parts) - 1
        offsets = np.append(0, np.cumsum(lengths * wanted))
        points, places = np.full(offsets[-1], SPACE, np.uint16), offsets[:-1].copy()
        for part in parts:
            _copy_to(points, places, part.points, part.offsets, wanted)
        return type(self)(points, offsets)

    def take(self, rows: Ints) -> Self:
        starts = self.offsets[rows]
        return self._cut(starts, self.offsets[rows + 1] - starts)

    def span(self, start: int, end: int) -> Self:
        offsets = self.offsets[start : end + 1]
        return type(self)(self.points[offsets[0] : offsets[-1]], offsets - offsets[0])

    def words(self) -> Self:
        return type(self)(*_words(self.points, self.offsets, _kinds(), False))

    def code_words(self) -> Self:
        return type(self)(*_words(self.points, self.offsets, _kinds(), True))

    def head(self, characters: int) -> Self:
        lengths = np.diff(self.offsets)
        if lengths.max(initial=0) <= characters:
            return self
        return self._cut(self.offsets[:-1], np.minimum(lengths, characters))

    def blank(self) -> Mask:
        return np.asarray(np.diff(self.offsets) == 0)

    def has_digits(self) -> bool:
        if self.points.max(initial=0) >= 0x80:
            return SeriesTexts(self.series).has_digits()
        return bool(((self.points >= ord("0")) & (self.points <= ord("9"))).any())

    def same_letters(self, other: Self, rows: Ints, columns: Ints) -> Mask:
        return edit_distances.same_letters(*self.beside(other, rows, columns))

    def edit_similarities(self, other: Self, rows: Ints, columns: Ints) -> Floats:
        return edit_distances.edit_similarities(*self.beside(other, rows, columns))

    def shared_spelling(self, other: Self, rows: Ints, columns: Ints) -> Floats:
        return edit_distances.shared_spelling(*self.beside(other, rows, columns))

    def beside(
        self, other: Self, rows: Ints, columns: Ints
    ) -> tuple[Ints, Ints, Ints, Ints, Ints, Ints]:
        """Return pairs of texts as a compiled loop takes them."""
        rows, columns = (np.require(places, np.int64, ["C", "W"]) for places in (rows, columns))
        return self.points, self.offsets, other.points, other.offsets, rows, columns

    def _cut(self, starts: Ints, lengths: Ints) -> Self:
        # NumPy asks for huge pages, as Numba does not, and they speed up scattered reads.
        points = np.empty(lengths.sum() + _STRIDE, np.uint16)
        return type(self)(points[:-_STRIDE], _copy(self.points, starts, lengths, points))


def _utf8_of(texts: pl.Series) -> tuple[Ints, Ints]:
    """Return the bytes of texts end to end, and their offsets. Null becomes empty."""
    offsets = np.zeros(len(texts) + 1, np.int64)
    np.cumsum(texts.str.len_bytes().fill_null(0).to_numpy(), out=offsets[1:])
    return np.frombuffer(texts.str.join("").cast(pl.Binary).item(), np.uint8), offsets


@cache
def _kinds() -> Ints:
    """Say what each character is to `bare_words` and `code_words`."""
    kinds = np.array([_kind(point) for point in range(2**16)], np.uint8)
    # A high surrogate starts 1,024 characters, which are letters if most of a sample of them is.
    for block in range(_SURROGATES):
        start = 2**16 + block * _SURROGATES
        sample = [unicodedata.category(chr(start + i)) for i in range(0, _SURROGATES, 64)]
        letters = sum(category[0] in "LMN" for category in sample)
        kinds[_HIGH + block] = _LETTER if 2 * letters > len(sample) - sample.count("Cn") else _GAP
    kinds[_LOW : _LOW + _SURROGATES] = _AS_BEFORE
    kinds[list(map(ord, CODE_MARKS))] = _CODE_MARK
    return kinds


def _kind(point: int) -> int:
    return _LETTER if unicodedata.category(chr(point))[0] in "LMN" else _GAP


@numba.njit(cache=True, nogil=True, error_model="numpy")
def fetch(points: Ints, offsets: Ints, texts: Ints, scratch: Ints) -> None:
    """Bring scattered texts into the cache. Loops this plain wait for all their reads at once."""
    if not len(points):
        return
    for i in range(len(texts)):
        scratch[2 * i], scratch[2 * i + 1] = offsets[texts[i]], offsets[texts[i] + 1] - 1
    for i in range(len(texts)):
        first, last = min(scratch[2 * i], len(points) - 1), scratch[2 * i + 1]
        second, third = min(first + 32, last), min(first + 64, last)
        scratch[2 * i] = points[first] + points[second] + points[third] + points[last]


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _decoded(utf8: Ints, offsets: Ints) -> tuple[Ints, Ints]:
    points, ends = np.empty(len(utf8), np.uint16), np.zeros(len(offsets), np.int64)
    place = used = 0
    for text in range(1, len(offsets)):
        while place < offsets[text]:
            point = np.int64(utf8[place])
            place += 1
            if point >= 0x80:
                more = 1 + (point >= 0xE0) + (point >= 0xF0)
                point &= 0x3F >> more
                for _ in range(more):
                    point = point << 6 | np.int64(utf8[place]) & 0x3F
                    place += 1
            if point >= 2**16:
                points[used] = _HIGH + (point - 2**16) // _SURROGATES
                point = _LOW + point % _SURROGATES
                used += 1
            points[used] = _REPLACEMENT if point == _BETWEEN_TEXTS else point
            used += 1
        ends[text] = used
    return points[:used], ends


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _hard_to_fold(points: Ints, offsets: Ints) -> Ints:
    """Return the texts that are too long, not ASCII, or may hold an HTML reference."""
    hard, text = np.diff(offsets) > MAX_CELL_CHARS, 0
    for place in range(len(points)):
        if (points[place] >= 0x80) | (points[place] == _AMPERSAND):
            while offsets[text + 1] <= place:
                text += 1
            hard[text] = True
    return np.flatnonzero(hard)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _lower_and_strip(points: Ints, offsets: Ints) -> tuple[Ints, Ints]:
    """Lower ASCII letters in place, and return each text's start and length without spaces."""
    for place in range(len(points)):
        points[place] += _TO_LOWER * ((points[place] >= _A) & (points[place] <= _Z))
    starts, lengths = offsets[:-1].copy(), np.diff(offsets)
    for text in range(len(starts)):
        while lengths[text] and _is_space(points[starts[text]]):
            starts[text], lengths[text] = starts[text] + 1, lengths[text] - 1
        while lengths[text] and _is_space(points[starts[text] + lengths[text] - 1]):
            lengths[text] -= 1
    return starts, lengths


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _is_space(point: int) -> bool:
    return point == SPACE or 9 <= point <= 13


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _copy_to(out: Ints, places: Ints, points: Ints, offsets: Ints, wanted: Mask) -> None:
    """Write each wanted text at its place, and move that place past it and a gap."""
    for text in range(len(places)):
        length = (offsets[text + 1] - offsets[text]) * wanted[text]
        old, new = np.uint64(offsets[text]), np.uint64(places[text])
        for i in range(np.uint64(length)):
            out[new + i] = points[old + i]
        places[text] += length + 1


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _copy(points: Ints, starts: Ints, lengths: Ints, out: Ints) -> Ints:
    offsets, used = np.zeros(len(starts) + 1, np.int64), 0
    for text in range(len(starts)):
        # Unsigned places spare the check for negative ones, here and in the other hot loops.
        old, new = np.uint64(starts[text]), np.uint64(used)
        if lengths[text] <= _STRIDE and starts[text] + _STRIDE <= len(points):
            # Copying too much, always the same, is quicker. The next text overwrites the rest.
            for i in range(_STRIDE):
                out[new + np.uint64(i)] = points[old + np.uint64(i)]
        else:
            for place in range(np.uint64(lengths[text])):
                out[new + place] = points[old + place]
        used += lengths[text]
        offsets[text + 1] = used
    return offsets


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _words(points: Ints, offsets: Ints, kinds: Ints, codes: bool) -> tuple[Ints, Ints]:
    out, ends = np.empty(len(points) + 1, np.uint16), np.zeros(len(offsets), np.int64)
    used = 0
    for text in range(len(offsets) - 1):
        first, in_word = used, False
        for place in range(np.uint64(offsets[text]), np.uint64(offsets[text + 1])):
            kind = kinds[points[place]]
            if kind == _CODE_MARK and codes:
                continue
            is_letter = (kind == _LETTER) | ((kind == _AS_BEFORE) & in_word)
            out[np.uint64(used)] = points[place] if is_letter else SPACE
            used += is_letter | in_word
            in_word = is_letter
        if used > first:
            used -= not in_word
        elif codes:
            for place in range(offsets[text], offsets[text + 1]):
                out[used] = points[place]
                used += 1
        ends[text + 1] = used
    return out[:used], ends
