"""A large target in shards, with `RowFinder`'s search as steps that go to them and back."""

import logging
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from linkwright.core.arrays import Ints
from linkwright.core.entities import Entities
from linkwright.core.system.progress import track
from linkwright.linkers.tables.large.candidates import (
    WEIGHT_SAMPLE,
    Depth,
    Likeness,
    Shortlist,
    Spelling,
    neutral_order,
)
from linkwright.linkers.tables.large.hashed_terms import hash_texts
from linkwright.linkers.tables.large.packed_records import PackedRecords
from linkwright.linkers.tables.large.sharded_keys import (
    Asked,
    ShardedKeys,
    ask,
    report_index,
    shard_count,
)
from linkwright.linkers.tables.naming import Naming
from linkwright.pipeline.partitions.deciding import briefly
from linkwright.pipeline.partitions.groups import Fetch, hash_ranges
from linkwright.pipeline.partitions.tables import Partitioned
from linkwright.pipeline.partitions.workers import Held, Shared, regrouped
from linkwright.pipeline.plans import Digest

_logger = logging.getLogger(__name__)


class Rows(NamedTuple):
    """Some of the target's rows: folded, and as `briefly` gives them."""

    records: PackedRecords
    brief: pl.DataFrame

    @classmethod
    def concat(cls, parts: Sequence["Rows"]) -> "Rows":
        """Put rows end to end."""
        records, briefs = zip(*parts, strict=True)
        return cls(PackedRecords.concat(records), pl.concat(briefs))

    def take(self, rows: Ints) -> "Rows":
        """Return some of them."""
        return Rows(self.records.take(rows), self.brief[rows])


class _Shard(NamedTuple):
    rows: Rows
    spelling: Spelling

    def spelt(self, rows: Ints) -> Spelling:
        return self.spelling.take(rows).starts()

    def take(self, rows: Ints) -> Rows:
        return self.rows.take(rows)


class ShardedTarget:
    """Each shard has one stretch of `RowFinder.order`, so rows go by their places in that.

    Args:
        join: Keep the rows' own columns too.
    """

    def __init__(self, target: Partitioned, naming: Naming, *, join: bool) -> None:
        self._workers = workers = target.workers
        count = shard_count(workers, len(target))
        _logger.info("on Ray: workers %d, shards of the target %d", workers.count, count)
        folded = [
            workers.split(1 + count, _folded, part, start, naming, count, join)
            for part, start in zip(target.parts, target.starts, strict=False)
        ]
        sizes = np.sum([workers.get(each[0]) for each in track(folded, "Indexing")], axis=0)
        self.starts = [0, *accumulate(sizes.tolist())]
        received = enumerate(regrouped([each[1:] for each in folded]))
        self._shards = [workers.start(_shard, pieces, on=n) for n, pieces in received]
        self._keys = ShardedKeys(workers, self._shards, self.starts)
        first = Fetch(np.arange(min(len(target), WEIGHT_SAMPLE)), self.starts)
        sample = ask(workers, self._shards, _Shard.spelt, list(map(workers.put, first.requests)))
        self._likeness = workers.start(_likeness, sample)

    def find(self, spelling: Held, depth: Depth) -> Held:
        """Return what `RowFinder.find` does."""
        workers, count = self._workers, len(self._shards)
        answers = self._keys.look_up(spelling)
        voted, *requests = workers.split(1 + count, _voted, *answers, depth, self.starts)
        rivals = ask(workers, self._shards, _Shard.spelt, requests)
        return workers.start(_best, voted, self._likeness, spelling, rivals)

    def rows(self, requests: list[Held]) -> list[Held]:
        """Return the `Rows` that a `Fetch` wants of each shard."""
        return ask(self._workers, self._shards, _Shard.take, requests)

    def locate(self, ids: pl.Series) -> Ints:
        """Return the place of each of these rows."""
        if not len(ids):
            return np.zeros(0, np.int64)
        wanted = [self._workers.put(ids)] * len(self._shards)
        answers = map(self._workers.get, ask(self._workers, self._shards, _located, wanted))
        places = np.zeros(len(ids), np.int64)
        for (which, rows), start in zip(answers, self.starts, strict=False):
            places[which] = start + rows
        return places

    def report(self) -> None:
        """Log how much of the index the nodes have come to hold."""
        report_index(self._workers, self._shards, self._keys)


def _folded(part: Entities, start: int, naming: Naming, count: int, join: bool) -> list[Any]:
    rows = Rows(PackedRecords(part, naming=naming), briefly(part, start, join=join))
    pieces = hash_ranges(hash_texts(rows.records.rows), count)
    return [np.array(list(map(len, pieces))), *map(rows.take, pieces)]


def _shard(pieces: list[Rows]) -> Shared:
    rows = Rows.concat(pieces)
    pieces.clear()
    rows = rows.take(neutral_order(hash_texts(rows.records.rows), Digest(rows.brief)))
    return Shared(_Shard(rows, Spelling.of(rows.records)))


def _likeness(sample: list[Spelling]) -> Likeness:
    return Likeness(Spelling.concat(sample))


def _voted(asked: Asked, answers: list[Any], depth: Depth, starts: list[int]) -> list[Any]:
    voted = Shortlist(*asked.tally(answers, depth.most), depth)
    fetch = Fetch(voted.rivals, starts)
    return [(voted, fetch.places), *fetch.requests]


def _best(
    voted: tuple[Shortlist, Ints], likeness: Likeness, source: Spelling, rivals: list[Spelling]
) -> tuple[Ints, Ints]:
    return voted[0].best(likeness, source, Spelling.concat(rivals), voted[1])


def _located(shard: _Shard, ids: pl.Series) -> tuple[Ints, Ints]:
    rows = Digest(shard.rows.brief).find(ids)
    return np.flatnonzero(rows >= 0), rows[rows >= 0]
