"""Comparing groups of items, such as the labels of two entities."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from linkwright.core.arrays import Floats, Ints
from linkwright.core.system.progress import track

_COMPARISONS_PER_STEP = 100_000


def best_of_groups(
    owners: tuple[Ints, Ints], pairs: tuple[Ints, Ints], compare: Callable[[Ints, Ints], ArrayLike]
) -> Floats:
    """Return, for each pair of groups, the best score of an item of one with an item of the other.

    A pair with an empty group scores 0.

    Args:
        owners: For each side, the group of each item, in ascending order.
        pairs: The left and the right group of each pair.
        compare: Scores the left items at some positions against the right items at others.
    """
    starts = [np.searchsorted(side, groups) for side, groups in zip(owners, pairs, strict=True)]
    heights = np.searchsorted(owners[0], pairs[0], "right") - starts[0]
    widths = np.searchsorted(owners[1], pairs[1], "right") - starts[1]
    sizes = heights * widths
    offsets = np.concatenate(([0], np.cumsum(sizes)))
    best = np.where(sizes > 0, -np.inf, 0.0)
    for first in track(range(0, offsets[-1], _COMPARISONS_PER_STEP), "Comparing"):
        step = np.arange(first, min(first + _COMPARISONS_PER_STEP, offsets[-1]))
        pair = np.searchsorted(offsets, step, "right") - 1
        down, across = np.divmod(step - offsets[pair], widths[pair])
        scores = compare(starts[0][pair] + down, starts[1][pair] + across)
        with np.errstate(invalid="ignore"):  # a NaN is passed on, for the caller to report
            np.maximum.at(best, pair, np.asarray(scores, np.float64))
    return best
