"""TF-IDF cosines taken straight from texts, with hashed terms and no stored vectors.

Importing this loads Numba, so only large jobs do.
"""

from dataclasses import dataclass

import numba
import numpy as np

from linkwright.core.arrays import Floats, Ints
from linkwright.linkers.tables.large.edit_distances import SPACE
from linkwright.linkers.tables.large.packed_texts import FETCHED_AT_ONCE, Texts, fetch

MAX_TERMS = 2_048
MIX = np.uint64(0x9E3779B97F4A7C15)
# The tables for trigrams, and the scratch space, are small enough to stay in the cache.
_TRIGRAM_BITS, _WORD_BITS = 16, 22
_SCRATCH = 2**_TRIGRAM_BITS
_TERM_FREQUENCY = np.append(0, 1 + np.log(np.arange(1, 256))).astype(np.float32)
# Rarer terms all weigh the same, so that texts which were counted compare like any others.
_LEAST_COUNT = 3
_ONE = np.uint64(1)
_LANES = 8  # numbers that the processor adds in one turn of a loop


@dataclass(frozen=True, eq=False)
class TermWeights:
    """The inverse document frequency of each hashed character trigram, or of each word."""

    trigrams: bool
    idf: Floats

    @classmethod
    def fit(cls, texts: Texts, *, trigrams: bool) -> "TermWeights":
        """Weigh terms by their rarity in these texts."""
        counts = count_texts(texts, _TRIGRAM_BITS if trigrams else _WORD_BITS, trigrams=trigrams)
        idf = 1 + np.log((len(texts) + _LEAST_COUNT) / np.maximum(counts, _LEAST_COUNT))
        return cls(trigrams, idf.astype(np.float32))

    def cosines(self, left: Texts, right: Texts, rows: Ints, columns: Ints) -> Floats:
        """Return the cosine of each pair. This is quickest when equal rows are adjacent."""
        return _cosines(*left.beside(right, rows, columns), self.trigrams, self.idf)

    def nearest(self, queries: Texts, targets: Texts) -> Ints:
        """Return each of a few queries' nearest target, or -1, by comparing it with every one."""
        rows, slots, weights = _vectors(queries.points, queries.offsets, self.trigrams, self.idf)
        used, lines = np.unique(slots, return_inverse=True)
        # A line of weights for each term of any query; the first line stands for all other terms.
        matrix = np.zeros((len(used) + 1, -(-len(queries) // _LANES) * _LANES), np.float32)
        np.add.at(matrix, (lines + 1, rows), weights)
        line_of = np.zeros(len(self.idf), np.uint32)
        line_of[used] = np.arange(1, len(matrix))
        found = _nearest(line_of, matrix, targets.points, targets.offsets, self.trigrams, self.idf)
        return found[: len(queries)]


@dataclass(frozen=True, eq=False)
class WeighedTexts:
    """Two lists of texts, compared under fixed weights."""

    left: Texts
    right: Texts
    weights: TermWeights

    def cosines(self, rows: Ints, columns: Ints) -> Floats:
        """Return the cosine of each pair."""
        return self.weights.cosines(self.left, self.right, rows, columns)


def count_texts(texts: Texts, bits: int, *, trigrams: bool) -> Ints:
    """Return how many texts hold a term, for each value of the low bits of a term's hash."""
    return _count(texts.points, texts.offsets, trigrams, np.zeros(2**bits, np.int32))


def hash_texts(texts: Texts) -> Ints:
    """Return a hash of each text."""
    return _hash_texts(texts.points, texts.offsets)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def mixed(value: int | np.uint64) -> np.int64:
    """Scatter a number over 63 bits."""
    bits = np.uint64(value) * MIX
    bits = (bits ^ (bits >> np.uint64(32))) * MIX
    return np.int64((bits ^ (bits >> np.uint64(29))) >> np.uint64(1))


@numba.njit(cache=True, nogil=True, error_model="numpy")
def hash_words(points: Ints, start: int, end: int, out: Ints) -> int:
    """Write the hashes of one text's first words to `out`, and return how many there are."""
    count, word = 0, np.uint64(0)
    # Without a branch at the end of each word, which the processor could not foresee.
    for place in range(np.uint64(start), np.uint64(end)):
        point = np.uint64(points[place])
        out[np.uint64(count)] = word
        count += (point == SPACE) & (word != 0)
        word = np.uint64(0) if point == SPACE else (word + point) * MIX
        if count == MAX_TERMS - 1:
            break
    out[count] = word
    count += word != 0
    for i in range(count):
        out[i] = mixed(out[i])
    return int(count)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _hash_texts(points: Ints, offsets: Ints) -> Ints:
    hashes = np.empty(len(offsets) - 1, np.int64)
    for text in range(len(hashes)):
        value = MIX
        for place in range(np.uint64(offsets[text]), np.uint64(offsets[text + 1])):
            value = (value + np.uint64(points[place])) * MIX
        hashes[text] = mixed(value)
    return hashes


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _hash_trigrams(points: Ints, start: int, end: int, out: Ints) -> int:
    if start == end:
        return 0
    count, first = min(end - start, MAX_TERMS), np.uint64(start)
    # The two ends apart, so that the processor can take the rest eight at a time.
    for i in range(np.uint64(max(count - 2, 0))):
        place = first + i
        out[i + _ONE] = _trigram(points[place], points[place + _ONE], points[place + _ONE + _ONE])
    last = start + count - 1
    out[count - 1] = _trigram(points[last - 1], points[last], SPACE)
    out[0] = _trigram(SPACE, points[start], points[start + 1] if count > 1 else SPACE)
    return count


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _trigram(a: int, b: int, c: int) -> np.uint32:
    bits = np.uint32(a * 0x9E3779B1 + b * 0x85EBCA6B + c * 0xC2B2AE35)
    bits = np.uint32((bits ^ bits >> 15) * 0x2C1B3C6D)
    return np.uint32(bits >> (32 - _TRIGRAM_BITS))


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _hash_terms(points: Ints, start: int, end: int, trigrams: bool, out: Ints) -> int:
    if trigrams:
        return _hash_trigrams(points, start, end, out)
    return hash_words(points, start, end, out)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _count(points: Ints, offsets: Ints, trigrams: bool, counts: Ints) -> Ints:
    terms, last_text = np.empty(MAX_TERMS, np.int64), np.full(_SCRATCH, -1, np.int32)
    slots, used = np.empty(2 * MAX_TERMS, np.uint32), 0
    for text in range(len(offsets) - 1):
        for i in range(_hash_terms(points, offsets[text], offsets[text + 1], trigrams, terms)):
            slots[used] = terms[i] & (len(counts) - 1)
            used += last_text[terms[i] & (_SCRATCH - 1)] != text
            last_text[terms[i] & (_SCRATCH - 1)] = text
        if used >= MAX_TERMS or text == len(offsets) - 2:  # many scattered places at once
            for i in range(used):
                counts[slots[i]] += 1
            used = 0
    return counts


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _weigh(terms: Ints, count: int, idf: Floats, seen: Ints, out: Floats) -> float:
    """Write each term's weight at its first place and 0 at the others; return their length."""
    for i in range(count):
        seen[terms[i] & (_SCRATCH - 1)] += 1
    squares, mask = 1e-18, len(idf) - 1
    for i in range(count):
        term = terms[i]
        weight = _TERM_FREQUENCY[seen[term & (_SCRATCH - 1)]] * idf[np.uint64(term & mask)]
        out[i], seen[term & (_SCRATCH - 1)] = weight, 0
        squares += weight * weight
    return float(squares**0.5)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _cosines(
    left: Ints, left_offsets: Ints, right: Ints, right_offsets: Ints,
    rows: Ints, columns: Ints, trigrams: bool, idf: Floats,
) -> Floats:  # fmt: skip
    ours, theirs = np.empty(MAX_TERMS, np.int64), np.empty(MAX_TERMS, np.int64)
    weights, seen = np.empty(MAX_TERMS, np.float32), np.zeros(_SCRATCH, np.uint8)
    vector, cosines = np.zeros(_SCRATCH, np.float32), np.zeros(len(rows))
    row, count, length = -1, 0, 1.0
    for pair in range(len(rows)):
        if pair % FETCHED_AT_ONCE == 0:
            fetch(right, right_offsets, columns[pair : pair + FETCHED_AT_ONCE], theirs)
        if rows[pair] != row:
            for i in range(count):
                vector[ours[i] & (_SCRATCH - 1)] = 0
            row = rows[pair]
            count = _hash_terms(left, left_offsets[row], left_offsets[row + 1], trigrams, ours)
            length = _weigh(ours, count, idf, seen, weights)
            for i in range(count):
                vector[ours[i] & (_SCRATCH - 1)] += weights[i]
        start, end = right_offsets[columns[pair]], right_offsets[columns[pair] + 1]
        other_count = _hash_terms(right, start, end, trigrams, theirs)
        for i in range(other_count):
            seen[theirs[i] & (_SCRATCH - 1)] += 1
            weights[i] = idf[np.uint64(theirs[i] & (len(idf) - 1))]
        # As `_weigh` does, with the product in the same pass.
        squares, product = np.float32(1e-18), np.float32(0)
        for i in range(other_count):
            slot = theirs[i] & (_SCRATCH - 1)
            weight = _TERM_FREQUENCY[seen[slot]] * weights[i]
            seen[slot] = 0
            squares += weight * weight
            product += weight * vector[slot]
        cosines[pair] = product / (length * np.sqrt(squares))
    return cosines


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _vectors(points: Ints, offsets: Ints, trigrams: bool, idf: Floats) -> tuple[Ints, Ints, Floats]:
    size, seen = len(points) + MAX_TERMS, np.zeros(_SCRATCH, np.uint8)
    rows, terms, weights = np.empty(size, np.int32), np.empty(size, np.int64), np.empty(size, "f4")
    used = 0
    for text in range(len(offsets) - 1):
        count = _hash_terms(points, offsets[text], offsets[text + 1], trigrams, terms[used:])
        _weigh(terms[used:], count, idf, seen, weights[used:])
        for i in range(used, used + count):
            rows[i], terms[i] = text, terms[i] & (len(idf) - 1)
        used += count
    return rows[:used], terms[:used], weights[:used]


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _nearest(
    line_of: Ints, matrix: Floats, points: Ints, offsets: Ints, trigrams: bool, idf: Floats
) -> Ints:
    terms, weights = np.empty(MAX_TERMS, np.int64), np.zeros(MAX_TERMS + 3, np.float32)
    lines, queries = np.zeros(MAX_TERMS + 3, np.uint32), matrix.shape[1]
    seen, products = np.zeros(_SCRATCH, np.uint8), np.zeros(queries, np.float32)
    nearest, best = np.full(queries, -1), np.zeros(queries)
    for text in range(len(offsets) - 1):
        count = _hash_terms(points, offsets[text], offsets[text + 1], trigrams, terms)
        scale = 1 / _weigh(terms, count, idf, seen, weights)
        used = 0
        for i in range(count):
            lines[used], weights[used] = line_of[terms[i] & (len(idf) - 1)], weights[i]
            used += lines[used] > 0
        lines[used : used + 3] = 0
        # Four lines at a time, since storing the sums is what takes longest.
        for i in range(0, used, 4):
            a, b, c, d = lines[i], lines[i + 1], lines[i + 2], lines[i + 3]
            w, x, y, z = weights[i], weights[i + 1], weights[i + 2], weights[i + 3]
            for query in range(queries):
                half = w * matrix[a, query] + x * matrix[b, query]
                products[query] += half + y * matrix[c, query] + z * matrix[d, query]
        for query in range(queries):
            if products[query] * scale > best[query]:
                nearest[query], best[query] = text, products[query] * scale
            products[query] = 0
    return nearest
