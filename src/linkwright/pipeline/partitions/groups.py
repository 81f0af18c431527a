"""Sending rows where they are needed: by position, or with all the rows that pairs tie them to."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from linkwright.core.arrays import Ints
from linkwright.matching.clustering import components
from linkwright.pipeline.partitions.workers import Held, Shared, Workers

_ROWS_PER_GROUP = 2_000_000
_HASH_BITS, _RANGE_BITS = 63, 16


class Fetch:
    """Asks shards of consecutive rows for some of them, each once.

    Attributes:
        requests: For each shard, the rows that are wanted of it.
        places: Where each row that was asked for is, among the answers end to end.
    """

    def __init__(self, rows: Ints, starts: Sequence[int]) -> None:
        used, self.places = np.unique(rows, return_inverse=True)
        cuts = pairwise(np.searchsorted(used, starts))
        self.requests = [used[a:b] - start for (a, b), start in zip(cuts, starts, strict=False)]


def group_count(workers: Workers, rows: int) -> int:
    """Return how many groups keep the workers busy, and each small enough for one."""
    return max(workers.count, -(-rows // _ROWS_PER_GROUP))


def grouped(workers: Workers, links: list[Held], size: int, count: int) -> Held:
    """Give each row one of `count` groups, the same as the rows that these pairs connect it to."""
    return workers.start(_groups, links, size, count)


def pieces_of(groups: Ints, count: int) -> list[Ints]:
    """Return the positions that are in each group, in order.

    >>> [each.tolist() for each in pieces_of(np.array([2, 0, 2]), 3)]
    [[1], [], [0, 2]]
    """
    order = np.argsort(groups.astype(np.uint16), kind="stable")
    return np.split(order, np.cumsum(np.bincount(groups, minlength=count))[:-1])


def hash_ranges(hashes: Ints, count: int) -> list[Ints]:
    """Return the positions of the hashes, of 63 bits, that are in each of `count` equal ranges."""
    return pieces_of((hashes >> (_HASH_BITS - _RANGE_BITS)) * count >> _RANGE_BITS, count)


def _groups(links: list[Ints], size: int, count: int) -> Shared:
    return Shared((components(size, *np.concatenate(links, axis=1)) % count).astype(np.uint16))
