"""The table linker for large jobs: fitted on a sample, scored in batches, settled at once.

Importing this loads Numba, so only large jobs do.
"""

import logging
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.entity import Entity
from linkwright.core.explanations import Account, Evidence
from linkwright.core.system.progress import track
from linkwright.core.system.threads import thread_count
from linkwright.kernels.logistic import sigmoid
from linkwright.kernels.thread_pool import ThreadPool, steps
from linkwright.linkers.tables.comparison import measure
from linkwright.linkers.tables.explanation import account
from linkwright.linkers.tables.large.candidates import Depth, RowFinder
from linkwright.linkers.tables.large.judge import FITTED_DEPTH, FittedPairs, Learn, SampleJudge
from linkwright.linkers.tables.large.packed_records import PackedRecords, RowPairs
from linkwright.linkers.tables.large.settling import settled
from linkwright.linkers.tables.naming import Naming
from linkwright.linkers.tables.records import RecordVectors
from linkwright.matching import Matcher
from linkwright.matching.competition import Pairs
from linkwright.pipeline.plans import Plan, as_pairs

_EXACT_SOURCES = 100
_ROWS_PER_STEP, _LEAST_STEP = 50_000, 5_000
_JUDGED_AT_ONCE = 15_000

_Scored = tuple[Ints, Ints, Floats]

_logger = logging.getLogger(__name__)


class Found(NamedTuple):
    """The candidates of the sources from `start` on, as positions in `records` and the target."""

    start: int
    records: PackedRecords
    rows: Ints
    columns: Ints


class TablePlan(Plan):
    """Gives pairs their own log-odds in `score`, and lets them compete in `compete`.

    Args:
        source_count: How many sources there are in all.
    """

    judge: SampleJudge

    def __init__(
        self,
        target: Entities,
        naming: tuple[Naming, Naming],
        source_count: int,
        matcher: Matcher,
        depth: Depth,
        pool: ThreadPool,
    ) -> None:
        self.matcher, self._naming = matcher, naming
        self._source_count, self._depth = source_count, depth
        ids = pool.start(Entities, target.table.select("id"))
        parts = pool.map(partial(PackedRecords, target, naming=naming[1]), _steps(target))
        self._target = PackedRecords.concat(parts, pool.map)
        del parts
        self._ids, self._finder = ids(), RowFinder(target, self._target, pool)

    def fit(self, sample: Entities, known: tuple[Ints, Ints], learn: Learn) -> None:
        """Learn the model from a sample's candidates, and log what the search misses.

        Args:
            known: Links, as positions in `sample` and the target.
        """
        records, order = self.records(sample), self._finder.order
        places = self._finder.places
        pairs = FittedPairs(self._finder.find(records, FITTED_DEPTH), (known[0], places[known[1]]))
        used = order[pairs.targets]
        sides, folded = (sample, self._ids.take(used)), (records, self._target.take(used))
        self.judge = SampleJudge(pairs, sides, folded, self._naming, learn)
        if _logger.isEnabledFor(logging.INFO):
            _logger.info(
                "the keys find %d of the %d likely pairs that an exact search finds for %d sources",
                *self.recall(sample[:_EXACT_SOURCES]),
                min(len(sample), _EXACT_SOURCES),
            )

    def recall(self, sources: Entities) -> tuple[int, int]:
        """Return how many sources keep their nearest row of all, of those where it is likely."""
        records = self.records(sources)
        rows, columns = self._finder.nearest(records)
        likely = self.log_odds(sources, rows, columns) > 0
        kept = Candidates.from_pairs(sources, self._ids, *self._find(records))
        return int(kept.contains(rows[likely], columns[likely]).sum()), int(likely.sum())

    def score(self, batch: Entities) -> pl.DataFrame:
        with ThreadPool() as pool:
            pairs = self.pairs(self.search(batch, pool), pool)
        return as_pairs(Candidates.from_pairs(batch, self._ids, *pairs))

    @property
    def is_global(self) -> bool:
        return True

    def compete(self, pairs: pl.DataFrame) -> pl.DataFrame:
        rows = pairs["source_id"].rle_id().to_numpy().astype(np.int64)
        ends = Pairs(range(self._source_count), self._ids, rows, self._ids.find(pairs["target_id"]))
        nobody = np.zeros(len(rows), bool)
        log_odds, _ = settled(ends, pairs["score"].to_numpy(), nobody, nobody, self.matcher)
        return pairs.with_columns(score=log_odds, probability=sigmoid(log_odds))

    def search(self, source: Entities, pool: ThreadPool) -> deque[Callable[[], Found]]:
        """Start to look for candidates, which needs no model and so need not wait for `fit`."""

        def find(step: slice) -> Found:
            records = self.records(source, step)
            return Found(step.start, records, *self._find(records))

        return deque(pool.start(find, step) for step in _steps(source))

    def pairs(self, searches: deque[Callable[[], Found]], pool: ThreadPool) -> _Scored:
        """Return the candidates by source, as positions, with their own log-odds."""

        def estimated(found: Found) -> tuple[_Scored, Ints, RowPairs]:
            pairs = RowPairs(found.records, self._target, found.rows, found.columns)
            log_odds, doubtful = self.judge.estimated(pairs)
            return (
                (found.rows + found.start, found.columns, log_odds),
                doubtful,
                pairs.take(doubtful),
            )

        def judge(steps: list[tuple[_Scored, Ints, RowPairs]]) -> None:
            log_odds = self.judge.in_full(RowPairs.concat([pairs for *_, pairs in steps]))
            for (*_, scores), doubtful, _ in steps:
                scores[doubtful], log_odds = np.split(log_odds, [len(doubtful)])

        # Each step's folded rows go as soon as they have been used.
        estimates = deque(
            pool.start(estimated, searches.popleft()(), first=True)
            for _ in track(range(len(searches)), "Searching")
        )
        parts, waiting, judging = [], [], []
        for _ in track(range(len(estimates)), "Scoring"):
            waiting.append(estimates.popleft()())
            parts.append(waiting[-1][0])
            if not estimates or sum(len(step[1]) for step in waiting) >= _JUDGED_AT_ONCE:
                judging.append(pool.start(judge, waiting))
                waiting = []
        for done in track(judging, "Judging"):
            done()
        rows, columns, log_odds = map(np.concatenate, zip(*parts, strict=True))
        return rows, columns, log_odds

    def log_odds(self, source: Entities, rows: Ints, columns: Ints) -> Floats:
        """Return the own log-odds of any pairs."""
        used, places = np.unique(rows, return_inverse=True)
        return self.judge.log_odds(
            RowPairs(self.records(source.take(used)), self._target, places, columns)
        )

    def own_log_odds(self, source: PackedRecords, column: int) -> float | None:
        """Return what one source's pair scored among that source's others, if it was found."""
        rows, columns = self._find(source)
        scores = self.judge.log_odds(RowPairs(source, self._target, rows, columns))[
            columns == column
        ]
        return float(scores[0]) if len(scores) else None

    def explainer(self, source: Entities, target: Entities, head_start: float) -> "PlanExplainer":
        """Return what accounts for the scores of these sides' pairs."""
        return PlanExplainer(self, source, target, head_start)

    def records(self, source: Entities, step: slice = slice(None)) -> PackedRecords:
        """Fold some sources."""
        return PackedRecords(source, step, self._naming[0])

    def views(self, source: PackedRecords, columns: Ints) -> RecordVectors:
        """Set some sources beside these targets."""
        return self.judge.views(source, self._target.take(columns))

    def _find(self, source: PackedRecords) -> tuple[Ints, Ints]:
        rows, places = self._finder.find(source, self._depth)
        return rows, self._finder.order[places]


def _steps(side: Entities) -> list[slice]:
    share = -(-len(side) // thread_count())
    return steps(len(side), min(max(share, _LEAST_STEP), _ROWS_PER_STEP))


@dataclass(frozen=True, eq=False)
class PlanExplainer:
    """Measures a pair again, as a large job does not keep its measurements."""

    plan: TablePlan
    source: Entities
    target: Entities
    head_start: float

    def __call__(self, source: Entity, target: Entity, score: float) -> Account | None:
        row, column = self.source.positions[source.id], self.target.positions[target.id]
        records = self.plan.records(self.source.take([row]))
        views = self.plan.views(records, np.array([column]))
        model, only = self.plan.judge.model, np.zeros(1, np.int64)
        measured = measure(views, model.layout, only, only)
        found = account(model, measured, views, 0, 0)
        evidence = list(found.evidence)
        own = self.plan.own_log_odds(records, column)
        if own is not None and abs(gap := own - float(model.log_odds(measured)[0])) > 1e-6:
            evidence.append(Evidence("estimate", "a clear pair is scored only roughly", gap))
        return replace(found, evidence=evidence, base=found.base + self.head_start)
