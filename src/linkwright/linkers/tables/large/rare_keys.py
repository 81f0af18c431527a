"""An index of rows by keys that few of them share.

Keys ignore which column a word is in, and each shared key is a vote, as in meta-blocking
(Papadakis and others 2014, "Meta-blocking: taking entity resolution to the next level").
Importing this loads Numba, so only large jobs do.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numba
import numpy as np

from linkwright.core.arrays import Floats, Ints
from linkwright.kernels.thread_pool import ThreadPool, steps
from linkwright.linkers.tables.large.edit_distances import SPACE
from linkwright.linkers.tables.large.hashed_terms import (
    MAX_TERMS,
    MIX,
    count_texts,
    hash_words,
    mixed,
)
from linkwright.linkers.tables.large.packed_texts import Texts

# A word in at most `_RARE` rows is a key by itself. A key in more than `_MAX_BLOCK` is passed over.
_RARE, _MAX_BLOCK = 50, 100
_RARE_WORDS, _COMMON_WORDS, _NAME_WORDS = 48, 5, 3
_SHORT_END, _LONG_END = 3, 5
_MAX_KEYS = 128
# The last bit marks the key of a whole row. Rows equal in every word vote, however many they are.
_WHOLE_ROW = 1
_WORTH = np.log(1 + 4 * _MAX_BLOCK / np.arange(_MAX_BLOCK + 1).clip(1))  # of a vote, by its crowd
# Every worker holds the words' counts. Past this size, collisions add only a little to each.
_MOST_WORD_BITS = 26
_BALLOT = 2**15  # over twice the rows that one row's keys can reach
_FEW_ENTRIES = 24
_ROWS_PER_STEP = 50_000
# A huge table is cut into so many, as the allocator gives only large arrays back to the system.
FEW_PARTS = 32
# Halves of words are weaker evidence than words, and each word has several.
_FRAGMENT_VOTE = 0.4
# A rare code in a name, such as a model number, must outvote a description that many rows share.
_CODE_VOTE, _CODE_CHARS = 8.0, 5
_ZERO, _NINE = b"09"


class Blocks(NamedTuple):
    """For each of some keys, how many rows have it, and where in `entries` those that vote are."""

    crowds: Ints
    starts: Ints
    entries: Ints


@dataclass(frozen=True, eq=False)
class Keys:
    """The keys of some rows end to end, each with the share of a vote that it has."""

    hashes: Ints
    shares: Floats
    offsets: Ints
    row_bits: int

    def tally(self, blocks: Blocks, k: int) -> tuple[Ints, Floats]:
        """Return each row's `k` indexed rows with the most votes, best first, and those votes.

        Places that are left over have no votes.
        """
        return _tally(self.hashes, self.shares, self.offsets, *blocks, self.row_bits, k)


@dataclass(frozen=True, eq=False)
class KeyMaker:
    """Gives a row its keys: its words, and fragments of its name.

    Args:
        size: How many rows the indexed table has.
        word_counts: How many of them hold each hashed word.
    """

    size: int
    word_counts: Ints

    def __post_init__(self) -> None:
        read_only(self.word_counts)

    def keys(self, rows: Texts, names: Texts) -> Keys:
        """Return the keys of any rows."""
        texts = rows.points, rows.offsets, names.points, names.offsets
        return Keys(*_keys(*texts, self.word_counts, self.size), self.size.bit_length())

    def entries(self, rows: Texts, names: Texts, pool: ThreadPool, places: Ints) -> Ints:
        """Return the keys of some of the table's rows, with the row's place in their low bits."""

        def entries_of(step: slice) -> Ints:
            ends = slice(step.start, step.stop + 1)
            keys = self.keys(*(Texts(each.points, each.offsets[ends]) for each in (rows, names)))
            owners = np.repeat(places[step], np.diff(keys.offsets))
            return np.asarray(keys.hashes & -(1 << keys.row_bits) | owners)

        parts = pool.map(entries_of, steps(len(rows), max(_ROWS_PER_STEP, len(rows) // FEW_PARTS)))
        # Each part goes once it is copied, so that the entries are never held twice.
        entries = np.empty(end := sum(map(len, parts)), np.int64)
        while parts:
            part = parts.pop()
            entries[end - len(part) : end] = part
            end -= len(part)
        return entries


class KeyTable:
    """The sorted `KeyMaker.entries` of a table: all of them, or those in one range of hashes."""

    def __init__(self, entries: Ints, size: int) -> None:
        entries.sort()
        self._entries, self._row_bits = read_only(entries), size.bit_length()
        lowest, highest = (int(entries[0]), int(entries[-1])) if len(entries) else (0, 0)
        # Where the entries with each value of the high bits start; about six share one.
        spread = (highest - lowest).bit_length() - max(len(entries).bit_length() - 3, 1)
        self._shift = max(spread, self._row_bits)
        self._first = lowest >> self._shift
        starts = np.zeros((highest >> self._shift) - self._first + 2, np.int64)
        self._directory = read_only(_directory(self._entries, self._shift, self._first, starts))

    def blocks(self, hashes: Ints) -> Blocks:
        """Look keys up."""
        directory = self._directory, self._shift, self._first
        return Blocks(*_blocks(hashes, self._entries, *directory, self._row_bits), self._entries)

    def voters(self, hashes: Ints) -> tuple[Ints, Ints]:
        """Return the crowd of each key, and end to end the rows that vote: little, to send."""
        blocks = self.blocks(hashes)
        return blocks.crowds, _voters(hashes, *blocks, self._row_bits)


@dataclass(frozen=True, eq=False)
class KeyIndex:
    """The keys of a whole table."""

    maker: KeyMaker
    table: KeyTable

    @classmethod
    def of(
        cls, rows: Texts, names: Texts, pool: ThreadPool, places: Ints | None = None
    ) -> "KeyIndex":
        """Index each row by its words and by fragments of its name, under its own place or this."""
        places = np.arange(len(rows)) if places is None else places
        maker = KeyMaker(len(rows), count_words(rows, len(rows)))
        return cls(maker, KeyTable(maker.entries(rows, names, pool, places), len(rows)))

    def search(self, rows: Texts, names: Texts, k: int) -> tuple[Ints, Floats]:
        """Return what `Keys.tally` does for these rows."""
        keys = self.maker.keys(rows, names)
        return keys.tally(self.table.blocks(keys.hashes), k)


def count_words(rows: Texts, size: int) -> Ints:
    """Return what some rows of a table of this size add to its `KeyMaker.word_counts`."""
    return count_texts(rows, min(size.bit_length() + 3, _MOST_WORD_BITS), trigrams=False)


def voting(hashes: Ints, crowds: Ints) -> Ints:
    """Return how many rows vote for each key."""
    return np.where(crowds <= _MAX_BLOCK, crowds, (hashes & _WHOLE_ROW) * _MAX_BLOCK)


def read_only(values: Ints) -> Ints:
    """Mark an array as it is when processes share it, so that Numba compiles one loop for both."""
    values.flags.writeable = False
    return values


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _word_keys(words: Ints, count: int, counts: Ints, size: int, scratch: Ints, keys: Ints) -> int:
    """Write the whole row's key, its rare words, and conjunctions of its rarest other words."""
    used, kept, whole = 1, 0, 0
    common, frequencies, found = scratch[0], scratch[1], scratch[2]
    # Loops of their own let the processor wait for all of their reads at once.
    for i in range(count):
        found[i] = counts[words[i] & (len(counts) - 1)]
    for i in range(count):
        word, frequency = words[i], found[i]
        whole += word
        if frequency > _RARE:
            kept = _keep_rarest(common, frequencies, kept, word, frequency)
        elif frequency and used <= _RARE_WORDS:
            used = _add(keys, used, word)
    keys[0] = mixed(whole)
    for i in range(kept):
        for j in range(i + 1, kept):
            if frequencies[i] * frequencies[j] <= size * _RARE:
                keys[used] = mixed(common[i] + common[j])
                used += 1
            else:  # chance alone would fill this pair's block
                for k in range(j + 1, kept):
                    keys[used] = mixed(common[i] + common[j] + common[k])
                    used += 1
    return used


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _keep_rarest(words: Ints, frequencies: Ints, kept: int, word: int, frequency: int) -> int:
    place = 0
    while place < kept and (frequencies[place], words[place]) < (frequency, word):
        place += 1
    if place < kept and words[place] == word:
        return kept
    for later in range(kept, place, -1):
        words[later], frequencies[later] = words[later - 1], frequencies[later - 1]
    words[place], frequencies[place] = word, frequency
    return min(kept + 1, _COMMON_WORDS)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _name_keys(points: Ints, start: int, end: int, ends: Ints, keys: Ints, used: int) -> int:
    """Add keys from the heads and tails of a name's words. A typo spoils one end only."""
    words, first = 0, start
    for place in range(start, end + 1):
        if place < end and points[place] != SPACE:
            continue
        if place - first > _LONG_END and used < _MAX_KEYS - 4 * _NAME_WORDS**2:
            used = _add(keys, used, _fragment(points, first, first + _LONG_END, 1))
            used = _add(keys, used, _fragment(points, place - _LONG_END, place, 2))
        if place - first >= _SHORT_END and words < _NAME_WORDS:
            ends[0, words] = _fragment(points, first, first + _SHORT_END, 3)
            ends[1, words] = _fragment(points, place - _SHORT_END, place, 4)
            words += 1
        first = place + 1
    for i in range(words):
        for j in range(i + 1, words):
            for choice in range(4):
                used = _add(keys, used, mixed(ends[choice // 2, i] + ends[choice % 2, j]))
    return used


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _fragment(points: Ints, start: int, end: int, kind: int) -> np.int64:
    value = np.uint64(kind) * MIX
    for place in range(start, end):
        value = (value + np.uint64(points[place])) * MIX
    return mixed(value)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _add(keys: Ints, used: int, key: int | np.int64) -> int:
    for i in range(1, used):
        if keys[i] == key:
            return used
    keys[used] = key
    return used + 1


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _keys(
    rows: Ints, row_offsets: Ints, names: Ints, name_offsets: Ints, counts: Ints, size: int
) -> tuple[Ints, Floats, Ints]:
    words, scratch = np.empty(MAX_TERMS, np.int64), np.empty((3, MAX_TERMS), np.int64)
    offsets, room = np.zeros(len(row_offsets), np.int64), (len(row_offsets) - 1) * _MAX_KEYS
    hashes, all_shares, total = np.empty(room, np.int64), np.empty(room, np.float32), 0
    for row in range(len(row_offsets) - 1):
        count = hash_words(rows, row_offsets[row], row_offsets[row + 1], words)
        if count:
            keys, shares = hashes[total:], all_shares[total:]
            start, end = name_offsets[row], name_offsets[row + 1]
            strong = _word_keys(words, count, counts, size, scratch, keys)
            used = _name_keys(names, start, end, scratch, keys, strong)
            for i in range(used):
                shares[i] = 1 if i < strong else _FRAGMENT_VOTE
            _favour_codes(names, start, end, words, keys[:strong], shares)
            for i in range(used):
                keys[i] = keys[i] & ~_WHOLE_ROW | (i == 0)
            total += used
        offsets[row + 1] = total
    return hashes[:total], all_shares[:total], offsets


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _directory(entries: Ints, shift: int, first: int, starts: Ints) -> Ints:
    for entry in entries:
        starts[(entry >> shift) - first + 1] += 1
    for i in range(1, len(starts)):
        starts[i] += starts[i - 1]
    return starts


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _blocks(
    keys: Ints, entries: Ints, directory: Ints, shift: int, first: int, row_bits: int
) -> tuple[Ints, Ints]:
    crowds, starts = np.zeros(len(keys), np.int32), np.zeros(len(keys), np.int64)
    blocks = np.empty((3, _MAX_KEYS), np.int64)
    for start in range(0, len(keys) if len(entries) else 0, _MAX_KEYS):
        some = keys[start : start + _MAX_KEYS]
        for i in range(len(some)):
            place = min(max((some[i] >> shift) - first, 0), len(directory) - 2)
            blocks[0, i], blocks[1, i] = directory[place], directory[place + 1]
        _narrow(some, entries, row_bits, blocks)
        for i in range(len(some)):
            starts[start + i], crowds[start + i] = blocks[0, i], blocks[1, i] - blocks[0, i]
    return crowds, starts


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _voting(key: int, crowd: int) -> int:
    return crowd if crowd <= _MAX_BLOCK else (key & _WHOLE_ROW) * _MAX_BLOCK


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _voters(keys: Ints, crowds: Ints, starts: Ints, entries: Ints, row_bits: int) -> Ints:
    total = 0
    for i in range(len(keys)):
        total += _voting(keys[i], crowds[i])
    rows, used = np.empty(total, np.int32), 0
    for i in range(len(keys)):
        for place in range(starts[i], starts[i] + _voting(keys[i], crowds[i])):
            rows[np.uint64(used)] = entries[np.uint64(place)] & ((1 << row_bits) - 1)
            used += 1
    return rows


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _tally(
    keys: Ints, shares: Floats, offsets: Ints,
    crowds: Ints, starts: Ints, entries: Ints, row_bits: int, k: int,
) -> tuple[Ints, Floats]:  # fmt: skip
    voted, taken = np.empty(_MAX_KEYS * _MAX_BLOCK + 1, np.int64), np.empty(_MAX_KEYS, np.int64)
    # A hash table of the rows that got votes, since an array over all rows would miss the cache.
    others, votes = np.full(_BALLOT, -1, np.int32), np.zeros(_BALLOT, np.float32)
    best = np.zeros((len(offsets) - 1, k), np.int64)
    best_votes = np.zeros((len(offsets) - 1, k), np.float32)
    for row in range(len(offsets) - 1):
        first, total = offsets[row], 0
        for i in range(offsets[row + 1] - first):
            taken[i] = _voting(keys[first + i], crowds[first + i])
            total += taken[i]
            if taken[i]:  # only to bring them into the cache together
                voted[i] = entries[starts[first + i]] ^ entries[starts[first + i] + taken[i] - 1]
        mask, reached = 255, 0
        while mask < min(16 * total, _BALLOT - 1):
            mask = 2 * mask + 1
        for i in range(offsets[row + 1] - first):
            if not taken[i]:
                continue
            start, crowd = starts[first + i], crowds[first + i]
            worth = _WORTH[crowd] if crowd <= _MAX_BLOCK else np.log(1 + 4 * _MAX_BLOCK / crowd)
            share = shares[first + i] * worth
            for place in range(np.uint64(start), np.uint64(start + taken[i])):
                other = entries[place] & ((1 << row_bits) - 1)
                slot = np.uint64(other & mask)
                while (others[slot] >= 0) & (others[slot] != other):
                    slot = np.uint64((np.int64(slot) + 1) & mask)
                voted[np.uint64(reached)] = slot
                reached += others[slot] < 0
                others[slot] = other
                votes[slot] += share
        least = np.float32(0)
        for i in range(reached):
            slot = np.uint64(voted[i])
            if votes[slot] > least:
                least = _insert(best, best_votes, row, others[slot], votes[slot])
            others[slot], votes[slot] = -1, 0
    return best, best_votes


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _favour_codes(
    points: Ints, start: int, end: int, scratch: Ints, keys: Ints, shares: Floats
) -> None:
    """Raise the share of each key that is a long word of the name with a digit in it."""
    first, has_digit = start, False
    for place in range(start, end + 1):
        if place < end and points[place] != SPACE:
            has_digit |= _ZERO <= points[place] <= _NINE
            continue
        if has_digit and place - first >= _CODE_CHARS and hash_words(points, first, place, scratch):
            for i in range(1, len(keys)):
                if keys[i] == scratch[0]:
                    shares[i] = _CODE_VOTE
        first, has_digit = place + 1, False


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _narrow(keys: Ints, entries: Ints, row_bits: int, blocks: Ints) -> None:
    """Narrow the starts and ends in the first two lines of `blocks` to each key's own entries."""
    for i in range(len(keys)):  # only to bring them into the cache together
        first, last = min(blocks[0, i], len(entries) - 1), blocks[1, i] - 1
        blocks[2, i] = entries[first] ^ entries[(first + last) // 2] ^ entries[last]
    for i in range(len(keys)):
        key, low, high = keys[i] >> row_bits, blocks[0, i], blocks[1, i]
        if high - low > _FEW_ENTRIES:
            if entries[low] >> row_bits != key:
                low = _first_above(entries, low, high, key - 1, row_bits)
            if entries[high - 1] >> row_bits != key:
                high = _first_above(entries, low, high, key, row_bits)
            blocks[0, i], blocks[1, i] = low, high
            continue
        below = above = 0
        for place in range(np.uint64(low), np.uint64(high)):
            below += entries[place] >> row_bits < key
            above += entries[place] >> row_bits > key
        blocks[0, i], blocks[1, i] = low + below, high - above


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _first_above(entries: Ints, low: int, high: int, key: int, row_bits: int) -> int:
    while low < high:
        middle = (low + high) // 2
        if entries[middle] >> row_bits > key:
            high = middle
        else:
            low = middle + 1
    return low


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _insert(best: Ints, best_votes: Floats, row: int, other: int, votes: float) -> np.float32:
    """Put a row among the best, and return the votes that the next must beat."""
    place = last = best.shape[1] - 1
    while place and best_votes[row, place - 1] < votes:
        best[row, place], best_votes[row, place] = best[row, place - 1], best_votes[row, place - 1]
        place -= 1
    best[row, place], best_votes[row, place] = other, votes
    return np.float32(best_votes[row, last])
