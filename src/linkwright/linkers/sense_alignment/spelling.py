"""Matching the words of two definitions by their letters, for inflections and compounds.

Each word takes its nearest word in the other definition (Monge and Elkan 1996).
"""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.sparse import coo_array, csr_array

from linkwright.core.arrays import Floats, Ints
from linkwright.kernels.tfidf import Tfidf

_PAIRS_PER_STEP = 2_000


def near_spellings(tokens: Sequence[list[str]], left: Ints, right: Ints) -> dict[str, Floats]:
    """Say how much of each definition the other nearly repeats, rare words counting most.

    Args:
        tokens: Each sense's words.
        left: Each pair's source, as a position in `tokens`. So too `right`.
    """
    found = np.zeros((3, len(left)))
    if vocabulary := sorted({word for its in tokens for word in its}):
        uses = _uses(tokens, vocabulary)
        rarity = np.log((len(tokens) + 1) / np.bincount(uses.indices)) ** 2
        trigrams = Tfidf.fit_transform(pl.Series(vocabulary), 3)[1]
        for at in range(0, len(left), _PAIRS_PER_STEP):
            step = slice(at, at + _PAIRS_PER_STEP)
            sources, targets = coo_array(uses[left[step]]), coo_array(uses[right[step]])
            found[:, step] = _matched(sources, targets, trigrams, rarity / rarity.max())
    names = "source nearly covered", "target nearly covered", "nearly shared rare word"
    return dict(zip(names, found, strict=True))


def _uses(tokens: Sequence[list[str]], vocabulary: list[str]) -> csr_array:
    """Return a row for each sense, with a column for each of its words."""
    places = {word: place for place, word in enumerate(vocabulary)}
    rows = [sorted({places[word] for word in its}) for its in tokens]
    columns = [place for row in rows for place in row]
    return csr_array((np.ones(len(columns)), columns, np.cumsum([0, *map(len, rows)])))


def _matched(sources: coo_array, targets: coo_array, trigrams: csr_array, rarity: Floats) -> Floats:
    """Return the three features, given each side's words with a row for each pair."""
    count = sources.shape[0]
    cosines = _cosines(sources, targets, trigrams)
    found = np.zeros((3, count))
    for feature, (side, words) in enumerate(((sources, cosines.row), (targets, cosines.col))):
        nearest, weights = np.zeros(side.nnz), rarity[side.col]
        np.maximum.at(nearest, words, cosines.data)
        total = np.bincount(side.row, weights, count)
        found[feature] = np.bincount(side.row, weights * nearest, count) / np.where(total, total, 1)
    both = np.sqrt(rarity[sources.col[cosines.row]] * rarity[targets.col[cosines.col]])
    np.maximum.at(found[2], sources.row[cosines.row], both * cosines.data)
    return found


def _cosines(sources: coo_array, targets: coo_array, trigrams: csr_array) -> coo_array:
    """Compare each word of a source with each word of the same pair's target."""
    pairs = np.concatenate([sources.row, targets.row]).astype(np.int64)
    letters = trigrams[np.concatenate([sources.col, targets.col])]
    # Each pair gets columns of its own, so one product serves all and no two pairs meet.
    keys = np.repeat(pairs, np.diff(letters.indptr)) * trigrams.shape[1] + letters.indices
    distinct, columns = np.unique(keys, return_inverse=True)
    apart = csr_array(
        (letters.data, columns, letters.indptr), (len(pairs), len(distinct)), np.float64
    )
    return coo_array(apart[: sources.nnz] @ apart[sources.nnz :].T)
