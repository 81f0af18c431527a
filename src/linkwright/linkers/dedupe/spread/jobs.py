"""Deduplicating on workers: a file that the driver never holds, or the rows of any job."""

import logging
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints
from linkwright.core.entities import Entities
from linkwright.core.system.files import PathLike
from linkwright.core.system.progress import track
from linkwright.formats.io.formulas import without_formulas
from linkwright.formats.tables.stream import encoded
from linkwright.linkers.dedupe import pairs
from linkwright.linkers.dedupe.distinct import DistinctRows, row_texts
from linkwright.linkers.dedupe.job import Job, Settings
from linkwright.linkers.dedupe.options import DedupeOptions, as_list
from linkwright.linkers.dedupe.reading import columns_for, stacked
from linkwright.linkers.dedupe.result import Clusters, Tally
from linkwright.linkers.dedupe.spread.placing import Placed, place
from linkwright.linkers.dedupe.verdicts import read_verdicts
from linkwright.linkers.tables.large.sharded_keys import shard_count
from linkwright.linkers.tables.naming import columns_of
from linkwright.matching.clustering import Constraints
from linkwright.pipeline.notes import describe
from linkwright.pipeline.partitions.deciding import write_blocks
from linkwright.pipeline.partitions.groups import pieces_of
from linkwright.pipeline.partitions.job import ids_named_in, rereadable
from linkwright.pipeline.partitions.tables import Partitioned
from linkwright.pipeline.partitions.workers import Held, Shared, Workers, regrouped
from linkwright.pipeline.plans import joined
from linkwright.sources.clusters.numbering import in_order
from linkwright.sources.clusters.stack import Stack

_logger = logging.getLogger(__name__)


def clusters_on(workers: Workers, job: Job) -> Clusters | None:
    """Cluster rows that the driver holds, unless they are too few to search by keys."""
    table = job.table
    if len(table) <= pairs.LARGE_ROWS:
        return None
    count, copies = shard_count(workers, len(table)), table.copies
    starts = [len(table) * shard // count for shard in range(count + 1)]
    shards = [
        DistinctRows(table.rows[a:b], table.firsts[a:b], np.repeat(np.arange(b - a), copies[a:b]))
        for a, b in pairwise(starts)
    ]
    held = [workers.put(shard) for shard in shards]
    found, threshold = place(workers, held, starts, job.constraints(), job.settings)
    placed = Placed(*map(np.concatenate, zip(*map(workers.get, found), strict=True)))
    leaders, _, probability = placed.rows(table.places, np.arange(len(job.stack)))
    return Clusters(job, None, in_order(leaders), probability, threshold=threshold)


def write_partitioned(
    workers: Workers, options: DedupeOptions, output: PathLike | None, *, join: bool
) -> Tally | None:
    """Cluster one large file from reading to writing, unless it cannot be read in parts."""
    table = Partitioned.read(workers, options.tables[0], *columns_for(options))
    if table is None or len(table) <= pairs.LARGE_ROWS:
        return None
    verdicts = rereadable(options.known), rereadable(options.rejected)
    ids = ids_named_in(*verdicts)
    positions, named = table.named(pl.concat([ids, ids.str.splitn(":", 2).struct[1]]).drop_nulls())
    settings = Settings(options.min_probability, min_precision=options.min_precision)
    stack = _stack(joined([named, table.sample]), *as_list(options.names))
    job = Job(stack, settings, read_verdicts(*verdicts, stack))
    local, marked = job.constraints(), np.unique(job.verdicts.rows)

    facts, tables, origins = _in_order(table, positions[marked])
    starts = [0, *accumulate(size for size, _, _ in facts)]
    if starts[-1] <= pairs.LARGE_ROWS:
        return None
    _logger.info("reading %s in partitions", describe(table.sample, len(table)))
    places = np.zeros(len(job.table), np.int64)
    for (_, rows, within), start in zip(facts, starts, strict=False):
        places[job.table.places[np.searchsorted(positions, rows)]] = start + within
    constraints = Constraints(places[local.together], places[local.apart], places[local.closed])
    placed, threshold = place(workers, tables, starts, constraints, settings)
    return replace(_write(table, placed, origins, output, join), threshold=threshold)


def _stack(rows: Entities, name: str | None = None) -> Stack:
    return stacked({name or rows.origin.name: rows}, Stack(), ())


def _in_order(table: Partitioned, marked: Ints) -> list[list[Any]]:
    """Sort the rows into shards by their text, and find each shard's distinct ones."""
    workers, count = table.workers, shard_count(table.workers, len(table))
    headers = [workers.start(_headers, part) for part in table.parts]
    every = sorted({header for each in headers for header in workers.get(each)})
    texts = row_texts(_with_cells(table.sample, every)).str.to_lowercase().sort()
    cuts = texts.gather(np.arange(1, count) * len(texts) // count)
    numbered = zip(table.parts, table.starts, strict=False)
    pieces = [workers.split(count, _by_text, *each, every, cuts) for each in numbered]
    made = [
        workers.split(3, _distinct, each, marked, on=n) for n, each in enumerate(regrouped(pieces))
    ]
    facts, tables, origins = regrouped(made)
    return [[workers.get(each) for each in facts], tables, origins]


def _headers(part: Entities) -> list[str]:
    return list(columns_of(part))


def _with_cells(part: Entities, headers: list[str]) -> Entities:
    """Give a part the columns of the whole: a description is one only where some row has it."""
    cells, blank = columns_of(part), pl.repeat(None, len(part), dtype=pl.String, eager=True)
    names = part.table.select("id", "labels")
    properties = pl.DataFrame({header: cells.get(header, blank) for header in headers})
    return Entities(names, properties, origin=replace(part.origin, rows=names[:, :1]))


def _by_text(part: Entities, start: int, headers: list[str], cuts: pl.Series) -> list[Any]:
    rows = _with_cells(part, headers)
    shards = cuts.search_sorted(row_texts(rows).str.to_lowercase()).to_numpy()
    return [(rows.take(some), start + some) for some in pieces_of(shards, len(cuts) + 1)]


def _distinct(pieces: list[tuple[Entities, Ints]], marked: Ints) -> tuple[Any, ...]:
    """Return its size and the places of the marked rows; the distinct rows; and each row's."""
    rows, positions = zip(*pieces, strict=True)
    every = np.concatenate(positions)
    is_marked = np.isin(every, marked)
    table = DistinctRows.of(joined(rows), [np.where(is_marked, every, -1)])
    facts = len(table), every[is_marked], table.places[is_marked]
    return facts, Shared(replace(table, firsts=every[table.firsts])), (table.places, every)


def _write(
    table: Partitioned, placed: list[Held], origins: list[Held], output: PathLike | None, join: bool
) -> Tally:
    workers = table.workers
    answers = [
        workers.split(1 + len(table.parts), _by_part, *each, table.starts, on=n)
        for n, each in enumerate(zip(placed, origins, strict=True))
    ]
    leaders, *parts = regrouped(answers)
    leading = workers.start(_sorted, leaders)
    written = [
        workers.split(2, _block, *each, leading, output, not n, join)
        for n, each in enumerate(zip(table.parts, parts, strict=True))
    ]
    tally = sum((workers.get(each) for each, _ in track(written, "Writing")), Tally())
    write_blocks(workers, [block for _, block in written], output)
    return tally


def _by_part(placed: Placed, origin: tuple[Ints, Ints], starts: list[int]) -> list[Any]:
    """Return the rows that lead a cluster, and each part's share of the shard's rows."""
    positions, values = origin[1], placed.rows(*origin)
    spans = pairwise(np.searchsorted(positions, starts))
    shares = [tuple(each[start:end] for each in (positions, *values)) for start, end in spans]
    return [positions[values[0] == positions], *shares]


def _sorted(leaders: list[Ints]) -> Shared:
    return Shared(np.sort(np.concatenate(leaders)))


def _block(
    part: Entities,
    shares: list[tuple[Ints, Ints, Ints, Floats]],
    leading: Ints,
    output: PathLike | None,
    is_first: bool,
    join: bool,
) -> tuple[Tally, bytes]:
    columns = [np.concatenate(each) for each in zip(*shares, strict=True)]
    positions, leaders, sizes, probability = (each[np.argsort(columns[0])] for each in columns)
    clusters = Clusters(Job(_stack(part)), None, np.searchsorted(leading, leaders) + 1, probability)
    frame = without_formulas(clusters.written(join=join), output)
    tally = Tally.of(sizes[leaders == positions], probability)
    return tally, encoded(frame, output, is_first=is_first)
