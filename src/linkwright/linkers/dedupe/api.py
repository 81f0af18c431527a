"""`linkwright.dedupe`, and the steps from its options to its clusters."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np

from linkwright.core.errors import LinkwrightError, warn
from linkwright.core.system.files import PathLike
from linkwright.core.system.threads import limited_threads
from linkwright.formats.tables.stream import can_append
from linkwright.linkers.dedupe.job import Job, Settings
from linkwright.linkers.dedupe.options import DedupeOptions, as_list
from linkwright.linkers.dedupe.reading import read_tables, stacked
from linkwright.linkers.dedupe.result import Clusters, Tally, clusters_of
from linkwright.linkers.dedupe.updating import Update
from linkwright.linkers.dedupe.verdicts import read_rows, read_verdicts
from linkwright.linkers.tables.controls import ColumnControls
from linkwright.pipeline.batches import open_executor
from linkwright.pipeline.explaining import listed
from linkwright.pipeline.notes import counted
from linkwright.pipeline.partitions.workers import Workers
from linkwright.pipeline.survey import is_large_table
from linkwright.sources.clusters.stack import Stack
from linkwright.sources.clusters.store import locked_store, read_store, write_store

_logger = logging.getLogger(__name__)


def dedupe(
    *tables: Any,
    known: Any = None,
    rejected: Any = None,
    min_probability: float | None = None,
    min_precision: float | None = None,
    ignore: str | Sequence[str] | None = None,
    must_agree: str | Sequence[str] | None = None,
    compare: str | Sequence[str] | None = None,
    duplicate_free: str | Sequence[str] | None = None,
    names: str | Sequence[str] | None = None,
    id_column: str | Sequence[str] | Mapping[str, str] | None = None,
    label_columns: str | Sequence[str] | Mapping[str, str | Sequence[str]] | None = None,
    number_rows: bool = False,
    store: PathLike | None = None,
    remove: Any = None,
    forget: bool = False,
    jobs: int | None = None,
    ray: str | None = None,
) -> Clusters:
    """Put the rows of one table, or of several, that are the same thing into clusters.

    What was chosen, and the outcome, are logged at level INFO.

    Args:
        tables: Each a path, a Polars or pandas frame, or a list of dictionaries or `Entity`.
        known: Pairs of rows that are one thing: a path, a frame or pairs of ids. Where ids
            clash, a row is `TABLE:ID` or `(table, id)`.
        rejected: Pairs that never share a cluster. A row beside `None` has no duplicate.
        min_probability: The least probability at which two clusters are joined. By default 0.5.
        min_precision: Or choose the lowest at which this share of the joins is expected to be
            right.
        ignore: Columns that are no evidence.
        must_agree: Columns in which a cluster's filled values never differ.
        compare: `COLUMN=COLUMN` for two tables' headers of one column; `:KIND` after a column
            says what it holds.
        duplicate_free: Tables of which a cluster has at most one row.
        names: What to call each table. By default its file's name, or `table`, `table1`...
        id_column: The id column, if not the one found: of all tables, or by table.
        label_columns: Likewise, the columns of names.
        number_rows: Take the rows' numbers, from 1, as their ids.
        store: A folder that keeps the rows, options and pairs of every run, and the cluster ids.
            The result then has all its rows. A row replaces that of the same table and id.
        remove: Rows to take out of the store: ids, or a path or frame with a column of them.
        forget: Drop the options and pairs that the store has from earlier runs.
        jobs: How many threads to use; by default one for each core.
        ray: A Ray cluster's `HOST:PORT`, or `auto`, to work on. `jobs` is then for each worker.
    """
    return run(DedupeOptions(**locals()))


def run(
    options: DedupeOptions, check: Callable[[Stack], object] = len, *, saves: bool = True
) -> Clusters:
    """Return the clusters of a job, with its store written.

    Args:
        check: Sees the rows before any work is spent on them, and may refuse them.
        saves: If not, a store is only read, and other runs may write to it meanwhile.
    """
    controls = ColumnControls.of(options.ignore, options.must_agree, options.compare)
    paired = [*controls.must_agree, *((a, b) for a, b, _ in controls.compare)]

    def job_of(stack: Stack) -> Job:
        check(stack)
        settings = Settings(
            options.min_probability,
            sorted({stack.column(header) for header in controls.ignore}),
            sorted({stack.column(header) for pair in controls.must_agree for header in pair}),
            sorted({stack.table(name) for name in as_list(options.duplicate_free)}),
            {stack.column(h): kind for *pair, kind in controls.compare for h in pair if kind},
            options.min_precision,
        )
        for pair in paired:
            if len({stack.column(header) for header in pair}) > 1:
                raise LinkwrightError(
                    f"{pair[0]!r} and {pair[1]!r} cannot be one column: a table has both, or the "
                    "store already keeps them apart"
                )
        return Job(stack, settings, read_verdicts(options.known, options.rejected, stack))

    with limited_threads(options.jobs), open_executor(options.ray, options.jobs) as executor:
        tables = read_tables(options)
        if options.store is None:
            clusters = _clusters(job_of(stacked(tables, Stack(), paired)), executor.workers)
        else:
            opened = (
                locked_store(options.store, may_start=bool(tables))
                if saves
                else nullcontext(read_store(options.store))
            )
            with opened as stored:
                new = stacked(tables, stored.stack, paired)
                update = Update.of(stored, new, tables, read_rows(options.remove, stored.stack))
                clusters, state = update.apply(job_of(update.stack), forget=options.forget)
                if saves:
                    write_store(options.store, state)
    _report(clusters)
    return clusters


def write_on_ray(options: DedupeOptions, output: PathLike | None, *, join: bool) -> bool:
    """Write the clusters of a job whose rows the driver need not hold. Return whether it is one."""
    whole = options.ignore, options.must_agree, options.compare, options.duplicate_free
    if any(whole) or options.number_rows or len(options.tables) > 1 or not can_append(output):
        return False
    if options.ray is None or not is_large_table(options.tables[0]):
        return False
    from linkwright.linkers.dedupe.spread.jobs import write_partitioned

    with limited_threads(options.jobs), open_executor(options.ray, options.jobs) as executor:
        assert executor.workers is not None
        if tally := write_partitioned(executor.workers, options, output, join=join):
            _logger.info("%s", tally)
    return tally is not None


def _clusters(job: Job, workers: Workers | None) -> Clusters:
    if workers is not None:
        from linkwright.linkers.dedupe.spread.jobs import clusters_on

        if (clusters := clusters_on(workers, job)) is not None:
            return clusters
        warn("--ray is not used: a job this small runs in one process")
    return clusters_of(job)


def _report(clusters: Clusters) -> None:
    for change, word in ("merged", "into"), ("split", "gave"), ("removed", ""):
        rows = clusters.changes.filter(change=change).select("old", "new").rows()
        if rows:
            shown = listed(f"{old} {word} {new}" if new else old for old, new in rows)
            _logger.info("%s %s: %s", counted(len(dict(rows)), "cluster"), change, shown)
    sizes = np.unique(clusters.cluster, return_counts=True)[1]
    _logger.info("%s", Tally.of(sizes, clusters.probability, clusters.threshold))
