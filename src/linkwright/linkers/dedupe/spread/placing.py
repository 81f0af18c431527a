"""What `find_clusters` does in one process, as tasks on shards and on groups of connected rows."""

import logging
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.core.system.progress import track
from linkwright.kernels.groups import distinct
from linkwright.kernels.logistic import sigmoid
from linkwright.kernels.thread_pool import steps
from linkwright.linkers.dedupe.distinct import DistinctRows
from linkwright.linkers.dedupe.finding import lessons_for, with_certainties
from linkwright.linkers.dedupe.grouping import Lessons, group, lone_probability, without_sprawl
from linkwright.linkers.dedupe.job import Settings
from linkwright.linkers.dedupe.key_search import Sketches, Voted
from linkwright.linkers.dedupe.pairs import SAMPLE_QUERIES, KeySample, Survey, introduced
from linkwright.linkers.dedupe.scoring import RowJudge, RowPairs, RowScorer
from linkwright.linkers.dedupe.search import evenly, new_pairs
from linkwright.linkers.dedupe.spread.shards import NEAR_RANKS, Rows, Shard, ShardedTable
from linkwright.linkers.dedupe.values import ValueCounts
from linkwright.linkers.tables.large.candidates import Spelling
from linkwright.linkers.tables.large.sharded_keys import report_index
from linkwright.linkers.tables.naming import Naming
from linkwright.matching.clustering import Constraints, components
from linkwright.pipeline.partitions.groups import Fetch, pieces_of
from linkwright.pipeline.partitions.workers import Held, Workers, regrouped

_ROWS_PER_SEARCH, _ROWS_PER_GROUP = 25_000, 100_000
# For each worker: the searches under way, and the most groups, as each asks every shard.
_SEARCHES, _MOST_GROUPS = 2, 16
_PAIRS_PER_BLOCK = 50_000

_logger = logging.getLogger(__name__)


class Placed(NamedTuple):
    """For some distinct rows: the first row of each one's cluster, its size, and the probability.

    Args:
        scattered: Whether its copies are each alone.
    """

    leaders: Ints
    sizes: Ints
    probability: Floats
    scattered: Mask

    def rows(self, places: Ints, positions: Ints) -> tuple[Ints, Ints, Floats]:
        """Return the first three for the table's rows at `positions`, which are these `places`."""
        apart = self.scattered[places]
        leaders = np.where(apart, positions, self.leaders[places])
        return leaders, np.where(apart, 1, self.sizes[places]), self.probability[places]


def place(
    workers: Workers,
    tables: list[Held],
    starts: list[int],
    constraints: Constraints,
    settings: Settings,
) -> tuple[list[Held], float]:
    """Return how each shard's rows are `Placed`, and the threshold.

    Args:
        tables: The `DistinctRows` of each shard, and `starts` the place of its first among all.
    """
    _logger.info("on Ray: workers %d, shards of the table %d", workers.count, len(tables))
    table, given = ShardedTable(workers, tables, starts), workers.put(constraints)
    said, judge, survey, screen = _fitted(table, settings)
    workers.get(said)
    searches = [
        (shard, range(step.start, step.stop))
        for shard, (start, end) in enumerate(pairwise(starts))
        for step in steps(end - start, _ROWS_PER_SEARCH)
    ]
    found: list[Held] = []
    for shard, span in track(searches, "Searching"):
        workers.wait(found[: -2 * _SEARCHES * workers.count][-1:])
        found += table.near(shard, span, screen)

    filled = [workers.start(DistinctRows.filled_counts, t, on=n) for n, t in enumerate(tables)]
    sameness = [
        workers.start(_sameness, *each, filled, judge, on=n)
        for n, each in enumerate(zip(tables, table.shards, strict=True))
    ]
    threshold, lessons = workers.split(2, _lessons, survey, given, sameness, starts, settings)
    wanted = -(-table.size // (_ROWS_PER_GROUP * workers.count))
    count, placed = workers.count * min(wanted, _MOST_GROUPS), []
    for pairs in workers.split(count, _grouped, found, given, table.size, count):
        used, *requests = workers.split(len(starts), _wanted, pairs, starts)
        rows = table.rows(requests)
        placed.append(workers.split(len(tables), _grown, pairs, used, rows, judge, lessons, starts))
    for each in track(placed, "Clustering"):
        workers.wait(each)
    report_index(workers, table.shards, table.keys)
    each_shard = enumerate(zip(table.shards, regrouped(placed), sameness, starts, strict=False))
    results = [workers.start(_placed, *each, lessons, given, on=n) for n, each in each_shard]
    return results, workers.get(threshold)


def _fitted(table: ShardedTable, settings: Settings) -> list[Held]:
    workers, queries = table.workers, evenly(table.size, SAMPLE_QUERIES)
    spelling = workers.start(_spelling, table.sketches(table.requests(queries)))
    found = table.voted(workers.put(queries), spelling, NEAR_RANKS)
    sample, *requests = workers.split(len(table.starts), _sample, queries, found, table.starts)
    fetched = [
        get(each) for each in (requests, table.spread) for get in (table.rows, table.sketches)
    ]
    return workers.split(4, _fit, sample, *fetched, table.naming, settings)


def _spelling(parts: list[Sketches]) -> Spelling:
    return Spelling.concat([Spelling(part.names, part.rows) for part in parts])


def _sample(queries: Ints, found: Voted, starts: list[int]) -> list[Any]:
    sample = KeySample(starts[-1], queries, found)
    return [sample, *Fetch(sample.used, starts).requests]


def _fit(
    sample: KeySample,
    rows: list[Rows],
    sketches: list[Sketches],
    spread_rows: list[Rows],
    spread_sketches: list[Sketches],
    naming: Naming,
    settings: Settings,
) -> list[Any]:
    values = ValueCounts.of(Rows.concat(spread_rows).rows, sample.size)
    sketched = Sketches.concat(sketches), Sketches.concat(spread_sketches)
    learnt = sample.learn(Rows.concat(rows).rows, sketched, naming, settings.kinds, values)
    _logger.info("comparing %s", learnt[0].columns)
    return [None, *learnt]


def _sameness(table: DistinctRows, shard: Shard, filled: list[Ints], judge: RowJudge) -> Floats:
    vague, sameness = table.vague_copies(np.sum(filled, axis=0)), np.ones(len(table))
    if len(vague):
        pairs = RowScorer(judge, shard.rows.rows, None)(vague, vague)
        sameness[vague] = sigmoid(RowPairs.concat(pairs).own)
    return sameness


def _lessons(
    survey: Survey,
    given: Constraints,
    sameness: list[Floats],
    starts: list[int],
    settings: Settings,
) -> tuple[float, tuple[Lessons, Constraints]]:
    closed = [start + np.flatnonzero(s < 0.5) for s, start in zip(sameness, starts, strict=False)]
    constraints = replace(given, closed=np.concatenate([given.closed, *closed]))
    lessons = lessons_for(survey, constraints, settings)
    return lessons.threshold, (lessons, constraints)


def _grouped(found: list[Ints], given: Constraints, size: int, count: int) -> list[Any]:
    """Return each group's pairs, its known pairs, and the component of each of either."""
    pairs = np.array(new_pairs(size, tuple(np.hstack(found).astype(np.int64))))
    parts = components(size, *np.hstack([pairs, given.together]))
    split = [
        [(ends[:, some], parts[ends[0, some]]) for some in pieces_of(parts[ends[0]] % count, count)]
        for ends in (pairs, given.together)
    ]
    return list(zip(*split, strict=True))


def _wanted(ends: tuple[tuple[Ints, Ints], ...], starts: list[int]) -> list[Any]:
    used = distinct(np.concatenate([pairs.ravel() for pairs, _ in ends]))
    return [used, *Fetch(used, starts).requests]


def _grown(
    ends: tuple[tuple[Ints, Ints], tuple[Ints, Ints]],
    used: Ints,
    fetched: list[Rows],
    judge: RowJudge,
    learnt: tuple[Lessons, Constraints],
    starts: list[int],
) -> list[Any]:
    """Judge and cluster a group, a block of whole components at a time. Answer each shard."""
    ((pairs, parts), (together, known_parts)), table = ends, Rows.concat(fetched)
    labels, probability = used.copy(), np.full(len(used), lone_probability(learnt[0].traits))
    cuts = distinct(np.sort(parts)[_PAIRS_PER_BLOCK::_PAIRS_PER_BLOCK])
    blocks = (pieces_of(np.searchsorted(cuts, p), len(cuts) + 1) for p in (parts, known_parts))
    for some, known in zip(*blocks, strict=True):
        if len(some) or len(known):
            judged = _judged(judge, table, used, pairs[:, some], starts[-1])
            judged = without_sprawl(starts[-1], judged)
            found = group(judged, learnt[0], replace(learnt[1], together=together[:, known]))
            places = np.searchsorted(used, found.rows)
            labels[places], probability[places] = found.labels, found.probabilities()

    labels, leaders = np.searchsorted(used, labels), table.firsts.copy()
    np.minimum.at(leaders, labels, table.firsts)
    certain = components(len(used), *np.searchsorted(used, together))
    sizes, mates = (np.bincount(each, table.copies)[each] for each in (labels, certain))
    answers = used, leaders[labels], sizes, mates, probability
    spans = pairwise(np.searchsorted(used, starts))
    return [tuple(values[start:end] for values in answers) for start, end in spans]


def _judged(judge: RowJudge, table: Rows, used: Ints, pairs: Ints, size: int) -> RowPairs:
    def judged(left: Ints, right: Ints) -> list[RowPairs]:
        scorer = RowScorer(judge, table.rows, None)
        parts = scorer(np.searchsorted(used, left), np.searchsorted(used, right))
        return [replace(part, left=used[part.left], right=used[part.right]) for part in parts]

    if not pairs.size:  # rows that only known pairs connect
        return RowPairs.concat(judged(used[:1], used[:1])).take(slice(0))
    first = RowPairs.concat(judged(*pairs))
    return RowPairs.concat([first, *judged(*new_pairs(size, introduced(first), tuple(pairs)))])


def _placed(
    shard: Shard,
    answers: list[tuple[Ints, ...]],
    sameness: Floats,
    start: int,
    learnt: tuple[Lessons, Constraints],
    given: Constraints,
) -> Placed:
    leaders, sizes, mates = (
        np.array(each) for each in (shard.rows.firsts, *[shard.rows.copies] * 2)
    )
    probability = np.full(len(leaders), lone_probability(learnt[0].traits))
    for places, *values in answers:
        for own, answered in zip((leaders, sizes, mates, probability), values, strict=True):
            own[places - start] = answered
    probability = with_certainties(probability, sameness, mates - 1, sizes - 1)
    probability[np.isin(start + np.arange(len(leaders)), given.closed)] = 1
    return Placed(leaders, sizes, probability, sameness < 0.5)
