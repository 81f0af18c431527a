"""What `TablePlan` does in one process, as tasks on partitions of the source."""

from collections import deque
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import polars as pl

from linkwright.core.arrays import Ints
from linkwright.core.entities import Entities
from linkwright.core.system.progress import track
from linkwright.linkers.tables.large.candidates import Depth, Spelling
from linkwright.linkers.tables.large.judge import FITTED_DEPTH, FittedPairs, Learn, SampleJudge
from linkwright.linkers.tables.large.packed_records import PackedRecords, RowPairs
from linkwright.linkers.tables.large.settling import settle_in_groups
from linkwright.linkers.tables.large.sharded_target import Rows, ShardedTarget
from linkwright.linkers.tables.naming import Naming
from linkwright.matching import Matcher
from linkwright.pipeline.partitions.groups import Fetch
from linkwright.pipeline.partitions.tables import Partitioned
from linkwright.pipeline.partitions.workers import Held

# Partitions for each worker that are being searched, and that are folded ahead of that. Folding
# needs no shard and no model, so it keeps the others busy while one worker fits.
_SEARCHED, _FOLDED = 2, 8


@dataclass(frozen=True, eq=False)
class Spread:
    """The settings of a job.

    Args:
        sample: The sources to fit on.
        known: Pairs, as `source_id` and `target_id`; so too `rejected`, where the latter may be
            null.
    """

    sample: Entities
    naming: tuple[Naming, Naming]
    learn: Learn
    depth: Depth
    matcher: Matcher
    known: pl.DataFrame
    rejected: pl.DataFrame

    def pairs(self, source: Partitioned, target: Partitioned, *, join: bool) -> list[Held]:
        """Return each partition's pairs, as `partitions.deciding` takes them."""
        workers, shards = source.workers, ShardedTarget(target, self.naming[1], join=join)
        known = workers.put(self.known.with_columns(column=shards.locate(self.known["target_id"])))
        rejected, results = workers.put(self.rejected), len(shards.starts)

        sample = workers.put(self.sample)
        records, spelling = workers.split(2, _folded, sample, self.naming[0])
        found = shards.find(spelling, FITTED_DEPTH)
        pairs, *requests = workers.split(results, _fitted, sample, found, known, shards.starts)
        workers.wait(rows := shards.rows(requests))
        said, judge = workers.split(2, _fit, pairs, sample, records, rows, self.naming, self.learn)

        folding = (workers.split(2, _folded, part, self.naming[0]) for part in source.parts)
        folded, judged = deque(islice(folding, _FOLDED * workers.count)), list[Held]()
        for part in track(source.parts, "Linking"):
            if len(judged) == min(_SEARCHED * workers.count, len(source.parts) - 1):
                workers.get(said)
            workers.wait(judged[: -_SEARCHED * workers.count][-1:])
            records, spelling = folded.popleft()
            folded.extend(islice(folding, 1))
            found = shards.find(spelling, self.depth)
            pairs, *requests = workers.split(results, _wanted, part, found, known, shards.starts)
            rows = shards.rows(requests)
            judged.append(workers.start(_judged, judge, part, records, rows, pairs, rejected))
        settled = settle_in_groups(source, judged, len(target), self.matcher)
        shards.report()
        return settled


def _folded(part: Entities, naming: Naming) -> tuple[PackedRecords, Spelling]:
    return (records := PackedRecords(part, naming=naming)), Spelling.of(records)


def _known_in(part: Entities, known: pl.DataFrame) -> tuple[Ints, Ints]:
    rows = part.find(known["source_id"])
    return rows[rows >= 0], known["column"].to_numpy()[rows >= 0]


def _fitted(
    sample: Entities, found: tuple[Ints, Ints], known: pl.DataFrame, starts: list[int]
) -> list[Any]:
    pairs = FittedPairs(found, _known_in(sample, known))
    fetch = Fetch(pairs.targets, starts)
    return [(pairs, fetch.places), *fetch.requests]


def _fit(
    pairs: tuple[FittedPairs, Ints],
    sample: Entities,
    records: PackedRecords,
    fetched: list[Rows],
    naming: tuple[Naming, Naming],
    learn: Learn,
) -> tuple[None, SampleJudge]:
    target = Rows.concat(fetched).take(pairs[1])
    sides = sample, Entities(target.brief.select("id"))
    return None, SampleJudge(pairs[0], sides, (records, target.records), naming, learn)


def _wanted(
    part: Entities, found: tuple[Ints, Ints], known: pl.DataFrame, starts: list[int]
) -> list[Any]:
    """Return the pairs that were found, then the known ones that were not."""
    keys, certain = (rows << 32 | columns for rows, columns in (found, _known_in(part, known)))
    every = np.append(keys, certain[~np.isin(certain, keys)])
    fetch = Fetch(every & 2**32 - 1, starts)
    pairs = every >> 32, fetch.places, np.isin(every, certain), len(keys)
    return [pairs, *fetch.requests]


def _judged(
    judge: SampleJudge,
    part: Entities,
    records: PackedRecords,
    fetched: list[Rows],
    pairs: tuple[Ints, Ints, Any, int],
    rejected: pl.DataFrame,
) -> pl.DataFrame:
    target, (rows, columns, known, found) = Rows.concat(fetched), pairs
    own = np.full(len(rows), -np.inf)
    own[:found] = judge.log_odds(RowPairs(records, target.records, rows[:found], columns[:found]))
    frame = target.brief[columns].with_columns(row=rows, score=own, known=known)
    frame = frame[np.lexsort((-own, rows))]
    refused = rejected.select(row=part.find(rejected["source_id"]), id="target_id")
    closed = pl.col("row").is_in(refused.filter(pl.col("id").is_null())["row"].implode())
    listed = pl.struct("row", "id").is_in(refused.drop_nulls().to_struct().implode())
    return frame.filter(pl.col("known") | ~(closed | listed)) if refused.height else frame
