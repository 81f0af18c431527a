"""A `KeyIndex` in shards, each with one range of the keys, so that a key is looked up once."""

import logging
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from linkwright.core.arrays import Floats, Ints
from linkwright.kernels.thread_pool import ThreadPool
from linkwright.linkers.tables.large.candidates import Spelling
from linkwright.linkers.tables.large.rare_keys import (
    Blocks,
    KeyMaker,
    Keys,
    KeyTable,
    count_words,
    read_only,
    voting,
)
from linkwright.pipeline.partitions.groups import hash_ranges
from linkwright.pipeline.partitions.workers import Held, Shared, Workers, regrouped

# Building a shard takes one core, so a few large machines still get this many.
_ENOUGH_SHARDS = 8
_ROWS_PER_SHARD = 5_000_000

_logger = logging.getLogger(__name__)


class Asked(NamedTuple):
    """Some rows' keys, and which of them went to each shard."""

    keys: Keys
    pieces: list[Ints]

    def tally(self, answers: list[tuple[Ints, Ints]], k: int) -> tuple[Ints, Floats]:
        """Return what `KeyIndex.search` does, from the shards' `KeyTable.voters`."""
        order, hashes = np.concatenate(self.pieces), self.keys.hashes
        counted, voters = map(np.concatenate, zip(*answers, strict=True))
        lengths = voting(hashes[order], counted)
        crowds, starts = np.empty_like(counted), np.empty_like(order)
        crowds[order], starts[order] = counted, np.cumsum(lengths) - lengths
        return self.keys.tally(Blocks(crowds, starts, read_only(voters)), k)


class ShardedKeys:
    """Indexes a table that is itself in shards of consecutive rows.

    Args:
        shards: Each has a `spelling`, and lies on the node of its number.
        starts: The position of each one's first row, and then the number of rows.
    """

    def __init__(self, workers: Workers, shards: list[Held], starts: list[int]) -> None:
        self._workers, size, count = workers, starts[-1], len(shards)
        counted = [workers.start(_counted, each, size, on=n) for n, each in enumerate(shards)]
        self.maker = workers.start(_maker, counted, size)
        pieces = [
            workers.split(count, _entries, each, self.maker, starts[n], count, on=n)
            for n, each in enumerate(shards)
        ]
        self.tables = [
            workers.start(_table, each, size, on=n) for n, each in enumerate(regrouped(pieces))
        ]

    def look_up(self, spelling: Held) -> tuple[Held, list[Held]]:
        """Return what was `Asked` for some rows, and the shards' answers."""
        count = len(self.tables)
        asked, *requests = self._workers.split(1 + count, _asked, spelling, self.maker, count)
        return asked, ask(self._workers, self.tables, KeyTable.voters, requests)


def report_index(workers: Workers, shards: list[Held], keys: ShardedKeys) -> None:
    """Log how much of the rows and their keys the nodes have come to hold."""
    if _logger.isEnabledFor(logging.INFO):
        total, most = workers.sizes([*shards, *keys.tables, keys.maker])
        _logger.info("the index takes %.0f MB, at most %.0f on a node", total / 1e6, most / 1e6)


def shard_count(workers: Workers, rows: int) -> int:
    """Return how many shards to make: as many on each node."""
    wanted = max(min(workers.count, _ENOUGH_SHARDS), -(-rows // _ROWS_PER_SHARD))
    return -(-wanted // workers.nodes) * workers.nodes


def ask(
    workers: Workers, shards: list[Held], answer: Callable[..., Any], requests: list[Held]
) -> list[Held]:
    """Have each shard answer its request, where it lies."""
    asked = enumerate(zip(shards, requests, strict=True))
    return [workers.start(answer, shard, request, on=n) for n, (shard, request) in asked]


def _counted(shard: Any, size: int) -> tuple[int, Ints, Ints]:
    counts = count_words(shard.spelling.rows, size)
    used = np.flatnonzero(counts).astype(np.int32)
    return len(counts), used, counts[used]


def _maker(counted: list[tuple[int, Ints, Ints]], size: int) -> Shared:
    total = np.zeros(counted[0][0], np.int32)
    for _, used, counts in counted:
        total[used] += counts
    return Shared(KeyMaker(size, total))


def _entries(shard: Any, maker: KeyMaker, start: int, count: int) -> list[Ints]:
    names, rows = shard.spelling.names, shard.spelling.rows
    with ThreadPool() as pool:
        entries = maker.entries(rows, names, pool, start + np.arange(len(rows)))
    return [entries[some] for some in hash_ranges(entries, count)]


def _table(pieces: list[Ints], size: int) -> Shared:
    return Shared(KeyTable(np.concatenate(pieces), size))


def _asked(spelling: Spelling, maker: KeyMaker, count: int) -> list[Any]:
    keys = maker.keys(spelling.rows, spelling.names)
    pieces = hash_ranges(keys.hashes, count)
    return [Asked(keys, pieces), *(keys.hashes[some] for some in pieces)]
