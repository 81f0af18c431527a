"""A table's distinct rows in shards, with `KeySearch` as steps that go to them and back."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from linkwright.core.arrays import Ints
from linkwright.core.entities import Entities
from linkwright.linkers.dedupe.distinct import DistinctRows
from linkwright.linkers.dedupe.key_search import (
    FAR_RANKS,
    Screen,
    Sketches,
    Voted,
    scouts,
    voted,
    with_next_rows,
)
from linkwright.linkers.dedupe.pairs import SAMPLE_ROWS
from linkwright.linkers.dedupe.search import DEPTH, evenly
from linkwright.linkers.tables.large.candidates import Spelling
from linkwright.linkers.tables.large.sharded_keys import Asked, ShardedKeys, ask
from linkwright.linkers.tables.naming import Naming, find_naming
from linkwright.pipeline.partitions.groups import Fetch
from linkwright.pipeline.partitions.workers import Held, Shared, Workers
from linkwright.pipeline.plans import joined

NEAR_RANKS = np.arange(DEPTH + 1)


class Rows(NamedTuple):
    """Some distinct rows, each with its first row in the table and its number of copies."""

    rows: Entities
    firsts: Ints
    copies: Ints

    @classmethod
    def concat(cls, parts: Sequence["Rows"]) -> "Rows":
        """Put them end to end."""
        rows, firsts, copies = zip(*parts, strict=True)
        return cls(joined(rows), np.concatenate(firsts), np.concatenate(copies))

    def take(self, places: Ints) -> "Rows":
        """Return some of them."""
        return Rows(self.rows.take(places), self.firsts[places], self.copies[places])


class Shard(NamedTuple):
    """Consecutive distinct rows, with their naming applied."""

    rows: Rows
    sketches: Sketches

    @property
    def spelling(self) -> Spelling:
        """What the index is made from."""
        return Spelling(self.sketches.names, self.sketches.rows)

    def take(self, places: Ints) -> Rows:
        """Return some rows."""
        return self.rows.take(places)

    def sketched(self, places: Ints) -> Sketches:
        """Return the sketches of some rows."""
        return self.sketches.take(places)


class ShardedTable:
    """Indexes distinct rows.

    Args:
        tables: The `DistinctRows` of each shard, and `starts` the place of its first among all.
    """

    def __init__(self, workers: Workers, tables: list[Held], starts: list[int]) -> None:
        self.workers, self.starts, self.size = workers, starts, starts[-1]
        self.spread = self.requests(evenly(self.size, SAMPLE_ROWS))
        self.naming = workers.start(_naming, ask(workers, tables, _as_read, self.spread))
        self.shards = [workers.start(_shard, t, self.naming, on=n) for n, t in enumerate(tables)]
        self.keys = ShardedKeys(workers, self.shards, starts)

    def requests(self, places: Ints) -> list[Held]:
        """Return what asks each shard for its share of these rows."""
        return list(map(self.workers.put, Fetch(places, self.starts).requests))

    def rows(self, requests: list[Held]) -> list[Held]:
        """Return the `Rows` that a `Fetch` wants of each shard."""
        return ask(self.workers, self.shards, Shard.take, requests)

    def sketches(self, requests: list[Held]) -> list[Held]:
        """Return the `Sketches` that a `Fetch` wants of each shard."""
        return ask(self.workers, self.shards, Shard.sketched, requests)

    def voted(self, queries: Held, spelling: Held, ranks: Ints) -> Held:
        """Return what `KeySearch.voted` does."""
        return self.workers.start(_voted, queries, *self.keys.look_up(spelling), ranks)

    def near(self, shard: int, rows: range, screen: Held) -> list[Held]:
        """Return what `KeySearch.near` does for some rows of one shard, in two parts."""
        workers, results = self.workers, len(self.starts)
        asked = self.shards[shard], rows, self.starts[shard]
        queries, spelling = workers.split(2, _queries, *asked, on=shard)
        pairs, *requests = workers.split(
            results, _wanted, self.voted(queries, spelling, NEAR_RANKS), queries, self.starts
        )
        near, queries, spelling = workers.split(3, _passed, pairs, self.sketches(requests), screen)
        pairs, *requests = workers.split(
            results, _wanted, self.voted(queries, spelling, FAR_RANKS), None, self.starts
        )
        return [near, workers.split(3, _passed, pairs, self.sketches(requests), screen)[0]]


def _as_read(table: DistinctRows, places: Ints) -> Entities:
    return table.rows.take(places)


def _naming(parts: list[Entities]) -> Naming:
    return find_naming(sample := joined(parts), sample)[0]


def _shard(table: DistinctRows, naming: Naming) -> Shared:
    rows = copy(naming.applied(table.rows))
    rows.origin = replace(rows.origin, rows=None)
    return Shared(Shard(Rows(rows, table.firsts, table.copies), Sketches.of(rows)))


def _queries(shard: Shard, rows: range, start: int) -> tuple[Ints, Spelling]:
    places = np.arange(rows.start, rows.stop)
    return start + places, shard.spelling.take(places)


def _voted(queries: Ints, asked: Asked, answers: list[tuple[Ints, Ints]], ranks: Ints) -> Voted:
    return voted(queries, *asked.tally(answers, ranks[-1] + 1), ranks)


def _wanted(pairs: Voted, queries: Ints | None, starts: list[int]) -> list[Any]:
    """Add the next rows of any queries, and ask for the sketches of both ends."""
    pairs = pairs if queries is None else with_next_rows(pairs, queries, starts[-1])
    fetch = Fetch(np.append(pairs.rows, pairs.others), starts)
    return [(pairs, fetch.places), *fetch.requests]


def _passed(
    wanted: tuple[Voted, Ints], fetched: list[Sketches], screen: Screen
) -> tuple[Ints, Ints, Spelling]:
    """Return the pairs that pass the screen, and the queries that are to look further."""
    pairs, sketches = wanted[0], Sketches.concat(fetched)
    placed = Voted(wanted[1][: len(pairs.rows)], wanted[1][len(pairs.rows) :], pairs.figures)
    kept = screen.passes(sketches, placed)
    further = scouts(pairs.rows[kept])
    asking = sketches.take(np.unique(placed.rows[kept][np.isin(pairs.rows[kept], further)]))
    passed = np.array([pairs.rows[kept], pairs.others[kept]], np.int32)
    return passed, further, Spelling(asking.names, asking.rows)
