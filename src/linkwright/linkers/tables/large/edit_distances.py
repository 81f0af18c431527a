"""The comparisons of `TextList`, compiled, for pairs of packed texts.

The longest common subsequence is bit-parallel (Hyyrö 2004, "Bit-parallel LCS-length computation
revisited"). Importing this loads Numba, so only large jobs do.
"""

import numba
import numpy as np

from linkwright.core.arrays import Floats, Ints, Mask

SPACE = 32
_ONE, _ALL = np.uint64(1), np.uint64(2**64 - 1)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def same_letters(
    left: Ints, left_offsets: Ints, right: Ints, right_offsets: Ints, rows: Ints, columns: Ints
) -> Mask:
    """Mark the pairs that are equal but for spaces."""
    same = np.empty(len(rows), np.bool_)
    for pair in range(len(rows)):
        i, end = left_offsets[rows[pair]], left_offsets[rows[pair] + 1]
        j, other_end = right_offsets[columns[pair]], right_offsets[columns[pair] + 1]
        while True:
            if i < end and j < other_end and left[np.uint64(i)] == right[np.uint64(j)]:
                i, j = i + 1, j + 1
            elif i < end and left[i] == SPACE:
                i += 1
            elif j < other_end and right[j] == SPACE:
                j += 1
            else:
                break
        same[pair] = i == end and j == other_end
    return same


@numba.njit(cache=True, nogil=True, error_model="numpy")
def edit_similarities(
    left: Ints, left_offsets: Ints, right: Ints, right_offsets: Ints, rows: Ints, columns: Ints
) -> Floats:
    """Return one less each pair's relative OSA distance, as it is or with its words sorted."""
    room = max(_longest(left_offsets), _longest(right_offsets)) + 2
    ours, theirs = np.empty(room, np.uint16), np.empty(room, np.uint16)
    scratch, masks = np.empty((3, room), np.int64), np.zeros(2**16, np.uint64)
    similarities = np.empty(len(rows), np.float32)
    for pair in range(len(rows)):
        a = left[left_offsets[rows[pair]] : left_offsets[rows[pair] + 1]]
        b = right[right_offsets[columns[pair]] : right_offsets[columns[pair] + 1]]
        distance = _osa(a, b, masks, scratch)
        if distance > 1 and (_is_spaced(a) or _is_spaced(b)):
            size, other_size = _sort_words(a, scratch, ours), _sort_words(b, scratch, theirs)
            distance = min(distance, _osa(ours[:size], theirs[:other_size], masks, scratch))
        similarities[pair] = 1 - distance / max(len(a), len(b), 1)
    return similarities.astype(np.float64)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def shared_spelling(
    left: Ints, left_offsets: Ints, right: Ints, right_offsets: Ints, rows: Ints, columns: Ints
) -> Floats:
    """Return the percentage of each pair's sorted words that is a common subsequence."""
    room = max(_longest(left_offsets), _longest(right_offsets)) + 2
    ours, theirs = np.empty(room, np.uint16), np.empty(room, np.uint16)
    scratch, masks = np.empty((3, room), np.int64), np.zeros(2**16, np.uint64)
    carries, shares = np.empty(room, np.uint64), np.empty(len(rows))
    for pair in range(len(rows)):
        a = left[left_offsets[rows[pair]] : left_offsets[rows[pair] + 1]]
        b = right[right_offsets[columns[pair]] : right_offsets[columns[pair] + 1]]
        size, other_size = _sort_words(a, scratch, ours), _sort_words(b, scratch, theirs)
        common = _common_length(ours[:size], theirs[:other_size], masks, carries)
        shares[pair] = 200 * common / (size + other_size) if size + other_size else 100
    return shares


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _longest(offsets: Ints) -> int:
    longest = 0
    for text in range(len(offsets) - 1):
        longest = max(longest, offsets[text + 1] - offsets[text])
    return longest


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _is_spaced(text: Ints) -> bool:
    spaces = 0
    for i in range(len(text)):
        spaces += text[i] == SPACE
    return spaces > 0


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _sort_words(text: Ints, bounds: Ints, out: Ints) -> int:
    """Write a text's words in order with a space between, and return the length of that."""
    count = start = 0
    for end in range(len(text) + 1):
        if end < len(text) and text[end] > SPACE:
            continue
        if end > start:
            place = count
            while place:
                i, j, other_end = start, bounds[0, place - 1], bounds[1, place - 1]
                while i < end and j < other_end and text[i] == text[j]:
                    i, j = i + 1, j + 1
                if j == other_end or (i < end and text[i] > text[j]):
                    break
                bounds[0, place], bounds[1, place] = bounds[0, place - 1], other_end
                place -= 1
            bounds[0, place], bounds[1, place] = start, end
            count += 1
        start = end + 1
    used = 0
    for word in range(count):
        for i in range(bounds[0, word], bounds[1, word]):
            out[used] = text[i]
            used += 1
        out[used] = SPACE
        used += 1
    return max(used - 1, 0)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _osa(a: Ints, b: Ints, masks: Ints, lines: Ints) -> int:
    """Count insertions, deletions, substitutions and swaps of neighbours.

    Up to 64 characters it is bit-parallel (Hyyrö 2003, "A bit-vector algorithm for computing
    Levenshtein and Damerau edit distances"). `masks` is all zero before and after.
    """
    if not 0 < len(a) <= 64:
        return _osa_by_table(a, b, lines)
    for i in range(len(a)):
        masks[a[i]] |= _ONE << np.uint64(i)
    up, down, diagonal, before = _ALL, np.uint64(0), np.uint64(0), np.uint64(0)
    distance, last = len(a), np.uint64(len(a) - 1)
    for j in range(len(b)):
        equal = masks[b[j]]
        swapped = ((~diagonal & equal) << _ONE) & before
        diagonal = (((equal & up) + up) ^ up) | equal | down | swapped
        more, less = down | ~(diagonal | up), diagonal & up
        distance += int(np.int64(more >> last & _ONE) - np.int64(less >> last & _ONE))
        more, less = more << _ONE | _ONE, less << _ONE
        up, down, before = less | ~(diagonal | more), more & diagonal, equal
    for i in range(len(a)):
        masks[a[i]] = 0
    return distance


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _osa_by_table(a: Ints, b: Ints, lines: Ints) -> int:
    for j in range(len(b) + 1):
        lines[0, j] = j
    for i in range(1, len(a) + 1):
        here, above, higher = i % 3, (i + 2) % 3, (i + 1) % 3
        lines[here, 0] = i
        for j in range(1, len(b) + 1):
            best = min(lines[above, j], lines[here, j - 1]) + 1
            best = min(best, lines[above, j - 1] + (a[i - 1] != b[j - 1]))
            if i > 1 and j > 1 and a[i - 1] == b[j - 2] and a[i - 2] == b[j - 1]:
                best = min(best, lines[higher, j - 2] + 1)
            lines[here, j] = best
    return int(lines[len(a) % 3, len(b)])


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _common_length(a: Ints, b: Ints, masks: Ints, carries: Ints) -> int:
    """Return the length of the longest common subsequence, 64 characters of `a` at a time."""
    for j in range(len(b)):
        carries[j] = 0
    common = 0
    for start in range(0, len(a), 64):
        end = min(start + 64, len(a))
        for i in range(start, end):
            masks[a[i]] |= _ONE << np.uint64(i - start)
        unused = _ALL
        for j in range(len(b)):
            equal = unused & masks[b[j]]
            partial = unused + equal
            total = partial + carries[j]
            carries[j] = (partial < unused) | (total < partial)
            unused = total | (unused - equal)
        for i in range(start, end):
            masks[a[i]] = 0
            common += int(np.int64(~unused >> np.uint64(i - start) & _ONE))
    return common
