"""Sums and softmaxes within groups of rows."""

import numpy as np
from scipy.sparse import csr_array

from linkwright.core.arrays import Floats, Ints

# Few enough to stay in the processor's cache.
_PAIRS_PER_STEP = 256


def group_sums(
    groups: Ints,
    vectors: Floats,
    size: int,
    weights: Floats | None = None,
    rows: Ints | None = None,
) -> Floats:
    """Add up the vectors of each of `size` groups. `rows` says which vector each member has."""
    values = np.ones(len(groups), np.float32) if weights is None else weights.astype(np.float32)
    rows = np.arange(len(groups)) if rows is None else rows
    members = csr_array((values, (groups, rows)), (size, len(vectors)))
    return np.asarray(members @ vectors.astype(np.float32, copy=False))


def group_peaks(groups: Ints, values: Floats) -> Floats:
    """Give each item the highest value of its group."""
    peaks = np.full(groups.max(initial=0) + 1, -np.inf)
    np.maximum.at(peaks, groups, values)
    return np.asarray(peaks[groups])


def log_totals(groups: Ints, logits: Floats) -> Floats:
    """Give each item the log of its group's sum of exponentials.

    >>> np.exp(log_totals(np.array([1, 0, 1]), np.log([1.0, 5.0, 2.0]))).round().tolist()
    [3.0, 5.0, 3.0]
    """
    peaks = group_peaks(groups, logits)
    return np.asarray(peaks + np.log(np.bincount(groups, np.exp(logits - peaks))[groups]))


def pair_products(left: Floats, rows: Ints, right: Floats, columns: Ints) -> Floats:
    """Multiply the two vectors of each pair, without holding them all at once."""
    products = np.zeros(len(rows), np.float32)
    # Most senses are not read, and have only zeros.
    filled = np.flatnonzero((np.einsum("ij,ij->i", right, right) > 0)[columns])
    for start in range(0, len(filled), _PAIRS_PER_STEP):
        part = filled[start : start + _PAIRS_PER_STEP]
        products[part] = np.einsum("ij,ij->i", left[rows[part]], right[columns[part]])
    return products
