"""Pairing the words of two short texts, in any order."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl
from rapidfuzz.distance import OSA, LCSseq, Prefix

from linkwright.core.arrays import Floats, Ints
from linkwright.kernels.groups import expand_ranges
from linkwright.linkers.tables.comparators.base import ramp, scores

# Takes distinct words, and pairs of places among them.
Likeness = Callable[[pl.Series, Ints, Ints], Floats]

_MOST_WORDS = 12
_PAIRS_PER_STEP = 200_000
_UNLIKE, _ALIKE = 0.45, 0.8


class Alignment(NamedTuple):
    """How far the words of each pair answer one another, from 0 to 1.

    Args:
        similarity: Mostly how well the better covered text is covered.
        conflict: How surely each text has a word that the other has nothing like.
    """

    similarity: Floats
    conflict: Floats


def align(texts: pl.Series, rows: Ints, columns: Ints, likeness: Likeness) -> Alignment:
    """Compare texts of spaced words. A word that both have answers no other."""
    lists = texts.fill_null("").str.split(" ").list.head(_MOST_WORDS)
    flat, sizes = lists.explode(), lists.list.len().to_numpy().astype(np.int64)
    vocabulary, codes = flat.unique().sort(), flat.rank("dense").to_numpy().astype(np.int64) - 1
    starts = np.cumsum(sizes) - sizes
    weights = np.sqrt(np.clip(vocabulary.str.len_chars().to_numpy(), 1, 6))[codes]
    covered, worst = np.zeros((2, 2, len(rows)))
    for start in range(0, len(rows), _PAIRS_PER_STEP):
        part = slice(start, start + _PAIRS_PER_STEP)
        sides = [expand_ranges(starts[end[part]], sizes[end[part]]) for end in (rows, columns)]
        (pairs, ours), (_, theirs), widths = *sides, sizes[columns[part]]
        mine, yours = expand_ranges((np.cumsum(widths) - widths)[pairs], widths[pairs])
        left, right = codes[ours][mine], codes[theirs][yours]
        best = np.zeros(len(ours)), np.zeros(len(theirs))
        best[0][mine[left == right]] = best[1][yours[left == right]] = 1
        free = np.flatnonzero(best[0][mine] + best[1][yours] == 0)
        keys, places = np.unique(left[free] * len(vocabulary) + right[free], return_inverse=True)
        alike = likeness(vocabulary, *np.divmod(keys, len(vocabulary)))[places]
        for side, ((owners, words), met) in enumerate(zip(sides, (mine, yours), strict=True)):
            np.maximum.at(best[side], met[free], alike)
            firsts = np.flatnonzero(np.diff(owners, prepend=-1))
            credit = weights[words] * best[side] * ramp(best[side], _UNLIKE / 2, _ALIKE)
            covered[side, part] = np.bincount(owners, credit) / np.bincount(owners, weights[words])
            worst[side, part] = np.minimum.reduceat(best[side], firsts)
    similarity = 0.6 * covered.max(0) + 0.4 * covered.min(0)
    return Alignment(similarity, ramp(worst.max(0), _ALIKE, _UNLIKE))


def spelled_alike(words: pl.Series, left: Ints, right: Ints) -> Floats:
    """Score slips of the pen, and abbreviations such as "intl". Numbers are never alike."""
    sizes = words.str.len_chars().to_numpy()
    shorter = np.minimum(sizes[left], sizes[right])
    alike = scores(OSA.normalized_similarity, words, left, right)
    initials = words.str.head(1).rank("dense").to_numpy()
    some = np.flatnonzero(initials[left] == initials[right])
    opening = scores(Prefix.similarity, words, left[some], right[some]) == shorter[some]
    inside = scores(LCSseq.similarity, words, left[some], right[some]) == shorter[some]
    # A contraction drops its vowels, or else "bank" would stand for "blanket".
    bare = ~words.str.contains("^.+[aeiou]").to_numpy()
    contracted = inside & (bare[left[some]] | bare[right[some]])
    alike[some] = np.maximum(alike[some], 0.85 * (opening | contracted))
    numeric = words.str.contains(r"^\d").to_numpy()
    return np.asarray(alike * ~(numeric[left] | numeric[right]))


def closed_up(texts: pl.Series) -> pl.Series:
    """Return texts without their spaces."""
    return texts.str.replace_all(" ", "", literal=True)


def sorted_words(texts: pl.Series) -> pl.Series:
    """Return texts with their words in order."""
    return texts.str.split(" ").list.sort().list.join(" ")


def nearly_same_letters(texts: pl.Series, rows: Ints, columns: Ints) -> Floats:
    """Return 1 for texts that differ only in their spaces, and less with a slip besides."""
    closed, gaps = closed_up(texts), texts.str.count_matches(" ").to_numpy()
    some = np.flatnonzero(gaps[rows] != gaps[columns])
    slips = scores(OSA.distance, closed, rows[some], columns[some])
    same = np.zeros(len(rows))
    same[some] = 0.9 * (slips == 1) * (closed.str.len_chars().to_numpy()[rows[some]] >= 8)
    codes = closed.rank("dense").to_numpy()
    return np.asarray(np.maximum(same, codes[rows] == codes[columns]))
