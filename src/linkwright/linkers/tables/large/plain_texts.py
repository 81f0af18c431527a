"""`standardised` for millions of cells: a compiled loop does the plain ones, which are most.

Importing this loads Numba, so only large jobs do.
"""

from functools import cache

import numba
import numpy as np

from linkwright.core.arrays import Ints
from linkwright.kernels.text_lists import MAX_CELL_CHARS
from linkwright.linkers.tables.large.edit_distances import SPACE
from linkwright.text.standard import SHORT_FORMS, SIGN_WORDS

# Where a word leaves its text to `standardised`, as bits in the order of `SIGN_WORDS`.
_ANYWHERE, _AFTER_SPACE, _AFTER_DIGIT = 1, 2, 4
_BASE, _SLOT_BITS = np.uint64(0xD6E8FEB86659FD93), 14
_SHIFT = np.uint64(64 - _SLOT_BITS)
_A, _Z, _ZERO, _NINE, _UNDERSCORE, _DOT, _HYPHEN = b"az09_.-"
# Each byte in lower case, or 0 if a plain text cannot hold it.
_PLAIN = np.array(
    [ord(chr(b).lower()) * (SPACE <= b < 127 and b not in b"&%") for b in range(256)], np.uint8
)


class PlainTexts:
    """Texts in UTF-8, end to end, in lower case and with their short forms where that is all.

    Attributes:
        others: The texts that need more.
    """

    def __init__(self, utf8: Ints, offsets: Ints) -> None:
        self._bytes, self._starts = np.empty(len(utf8) + 1, np.uint8), offsets
        self._lengths = _shorten(utf8, offsets, *_words(), self._bytes)
        self.others = np.flatnonzero(self._lengths < 0)

    def merged(self, points: Ints, offsets: Ints) -> tuple[Ints, Ints]:
        """Return all the texts in UTF-16, with these in the places of the `others`."""
        out = np.empty(self._lengths.clip(0).sum() + len(points), np.uint16)
        return out, _merge(self._bytes, self._starts, self._lengths, points, offsets, out)


@cache
def _words() -> tuple[Ints, Ints, Ints]:
    """Return a hash table of the words that matter: their hashes, places and short forms."""
    hashes, places = np.zeros(2**_SLOT_BITS + 64, np.uint64), np.zeros(2**_SLOT_BITS + 64, np.uint8)
    shorts = np.zeros((len(hashes), max(map(len, SHORT_FORMS.values())) + 1), np.uint8)
    for word in sorted(set(SHORT_FORMS).union(*SIGN_WORDS)):
        hashed = 0
        for letter in word.encode():
            hashed = (hashed + letter) * int(_BASE) % 2**64
        slot = hashed >> int(_SHIFT)
        while hashes[slot]:
            slot += 1
        short, hashes[slot] = SHORT_FORMS.get(word, ""), hashed
        shorts[slot, : len(short)] = list(short.encode())
        places[slot] = sum(bool({word, short} & some) << n for n, some in enumerate(SIGN_WORDS))
        places[slot] |= _ANYWHERE * (len(short) > len(word))  # it has no room where it stands
    return hashes, places, shorts


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _shorten(
    utf8: Ints, offsets: Ints, hashes: Ints, places: Ints, shorts: Ints, out: Ints
) -> Ints:
    """Write each plain text at its old place, and return its length. The others have -1."""
    lengths = np.full(len(offsets) - 1, -1, np.int64)
    for text in range(len(lengths)):
        start, end = offsets[text], offsets[text + 1]
        if end - start > MAX_CELL_CHARS:
            continue
        used, letters, word = start, 0, np.uint64(0)
        for place in range(start, end + 1):
            byte = _PLAIN[utf8[np.uint64(place)]] if place < end else _PLAIN[SPACE]
            if _A <= byte <= _Z:
                letters, word = letters + 1, (word + np.uint64(byte)) * _BASE
            elif not byte:
                break
            elif letters:
                first, slot = used - letters, word >> _SHIFT
                while hashes[slot] and hashes[slot] != word:
                    slot += np.uint64(1)
                if letters == 1 and _ends_initials(out, start, first):
                    break
                if hashes[slot]:
                    if places[slot] & _place_of(out, start, first):
                        break
                    joined = _joins(byte) or (first > start and _joins(out[first - 1]))
                    if shorts[slot, 0] and not joined:
                        used = first
                        while shorts[slot, used - first]:
                            out[used] = shorts[slot, used - first]
                            used += 1
                letters, word = 0, np.uint64(0)
            out[np.uint64(used)] = byte
            used += 1
        else:
            if start == end or (out[start] != SPACE and out[used - 2] != SPACE):
                lengths[text] = used - 1 - start
    return lengths


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _ends_initials(text: Ints, start: int, place: int) -> bool:
    """Tell whether a lone letter and a dot come before this place."""
    if place - start < 2 or text[place - 1] != _DOT or not _A <= text[place - 2] <= _Z:
        return False
    return place - start == 2 or not _A <= text[place - 3] <= _Z


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _place_of(text: Ints, start: int, place: int) -> int:
    before = text[place - 1] if place > start else 0
    gap = place - start > 1 and (before == SPACE) | (before == _HYPHEN)
    after_digit = _ZERO <= (text[place - 2] if gap else before) <= _NINE
    return int(_ANYWHERE + _AFTER_SPACE * (before == SPACE) + _AFTER_DIGIT * after_digit)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _joins(byte: int) -> bool:
    return _ZERO <= byte <= _NINE or byte == _UNDERSCORE


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _merge(
    plain: Ints, starts: Ints, lengths: Ints, ready: Ints, ready_offsets: Ints, out: Ints
) -> Ints:
    offsets, used, taken = np.zeros(len(starts), np.int64), np.uint64(0), 0
    for text in range(len(lengths)):
        if lengths[text] < 0:
            for place in range(ready_offsets[taken], ready_offsets[taken + 1]):
                out[used] = ready[place]
                used += np.uint64(1)
            taken += 1
        else:
            for place in range(np.uint64(starts[text]), np.uint64(starts[text] + lengths[text])):
                out[used] = plain[place]
                used += np.uint64(1)
        offsets[text + 1] = used
    return offsets
