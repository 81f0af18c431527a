"""Operations on items that belong to groups, such as the pairs of each source."""

import numpy as np

from linkwright.core.arrays import Floats, Ints, Mask


def expand_ranges(starts: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """Return every position in these ranges, beside the range that it lies in.

    >>> [part.tolist() for part in expand_ranges(np.array([5, 0]), np.array([2, 1]))]
    [[0, 0, 1], [5, 6, 0]]
    """
    owners = np.repeat(np.arange(len(starts)), lengths)
    return owners, np.arange(len(owners)) + (starts - np.cumsum(lengths) + lengths)[owners]


def distinct(values: Ints) -> Ints:
    """Return the distinct values in order. `np.unique` hashes them, which is many times slower."""
    ordered = np.sort(values)
    return np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]])


def among(values: Ints, pool: Ints) -> Mask:
    """Mark the values that are in the pool, many times quicker than `np.isin` if they are sparse.

    >>> among(np.array([7, 2, 9]), np.array([7, 1])).tolist()
    [True, False, False]
    """
    if not len(pool):
        return np.zeros(len(values), bool)
    ordered = np.sort(pool)
    return np.asarray(ordered.take(ordered.searchsorted(values), mode="clip") == values)


def best_per_group(groups: Ints, scores: Floats, ties: Ints, k: int) -> Ints:
    """Return the positions of each group's `k` best items, by group and then best first."""
    # Complex numbers sort by one part and then the other, and a stable sort profits from groups
    # that are already together. That is several times quicker than `np.lexsort`.
    keys = np.empty(len(groups), complex)
    keys.real, keys.imag = groups, ties
    order = np.argsort(keys, kind="stable")
    keys.real, keys.imag = groups[order], np.fmin(-scores[order], np.inf)  # NaN comes last
    order = order[np.argsort(keys, kind="stable")]
    ordered = groups[order]
    return order[np.arange(len(order)) - np.searchsorted(ordered, ordered) < k]


def best_of_others(groups: Ints, values: Floats, least: float) -> Floats:
    """Return for each item the highest value among the others of its group, and at least `least`.

    >>> best_of_others(np.array([0, 0, 1]), np.array([3.0, 2.0, 5.0]), 0.0).tolist()
    [2.0, 3.0, 0.0]
    """
    first, second = two_best(groups.max(initial=0) + 1, groups, values, least)
    return np.where(values >= first[groups], second[groups], first[groups]).astype(float)


def two_best(size: int, groups: Ints, values: Floats, least: float) -> tuple[Floats, Floats]:
    """Return the highest and the second highest value of each of `size` groups, or `least`."""
    first, second = np.full((2, size), least, values.dtype)
    np.maximum.at(first, groups, values)
    on_top = values >= first[groups]
    np.maximum.at(second, groups[~on_top], values[~on_top])
    return first, np.where(np.bincount(groups[on_top], minlength=size) > 1, first, second)
