"""The table linker for large jobs: fitted on a sample, scored in batches, settled at once.

Importing this loads Numba, so only large jobs do.
"""

import logging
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
from linkwright.core.explanations import Account
from linkwright.core.system.progress import track
from linkwright.core.system.threads import thread_count
from linkwright.kernels.logistic import sigmoid
from linkwright.kernels.thread_pool import ThreadPool, steps
from linkwright.linkers.tables.comparison import measure
from linkwright.linkers.tables.explanation import account
from linkwright.linkers.tables.large.candidates import RowFinder
from linkwright.linkers.tables.large.packed_records import PackedRecords
from linkwright.linkers.tables.large.sampled import SampledCorpus
from linkwright.linkers.tables.model import RecordModel
from linkwright.linkers.tables.naming import Naming
from linkwright.linkers.tables.records import RecordVectors
from linkwright.linkers.tables.standing import competed
from linkwright.matching import Matcher, RankedMatcher
from linkwright.matching.competition import LargeCompetition, Pairs
from linkwright.pipeline.plans import Plan, as_pairs

# Fitting needs look-alikes that lose. With only a few, sources that have a partner would show
# fewer than those without, and the surplus would pass for links.
_FITTED_CANDIDATES = 10
_EXACT_SOURCES = 100
_ROWS_PER_STEP, _LEAST_STEP = 50_000, 5_000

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
        top_k: The most candidates to keep for a source.
    """

    model: RecordModel

    def __init__(
        self,
        target: Entities,
        naming: tuple[Naming, Naming],
        source_count: int,
        matcher: Matcher,
        top_k: int,
        pool: ThreadPool,
    ) -> None:
        self.matcher, self._naming = matcher, naming
        self._source_count, self._top_k = source_count, top_k
        ids = pool.start(Entities, target.table.select("id"))
        parts = pool.map(partial(PackedRecords, target, naming=naming[1]), _steps(target))
        self._target, self._corpus = PackedRecords.concat(parts, pool), SampledCorpus()
        del parts
        self._ids, self._finder = ids(), RowFinder(target, self._target, pool)

    def fit(
        self,
        sample: Entities,
        target: Entities,
        known: tuple[Ints, Ints],
        learn: Callable[[Candidates, tuple[Ints, Ints], RecordVectors], RecordModel],
    ) -> None:
        """Learn the model from a sample's candidates, and log what the search misses.

        Args:
            known: Links, as positions in `sample` and `target`.
        """
        records = self.records(sample)
        found = self._finder.find(records, least=_FITTED_CANDIDATES, most=_FITTED_CANDIDATES)
        rows, columns = np.concatenate([found, known], axis=1)
        if not len(rows):  # any pair will do to start from the built-in weights
            rows = columns = np.zeros(1, np.int64)
        used = pl.Series(columns).unique(maintain_order=True).to_numpy()
        places = np.zeros(len(target), np.int64)
        places[used] = np.arange(len(used))
        self.model = learn(
            Candidates.from_pairs(sample, target.take(used), rows, places[columns]),
            (known[0], places[known[1]]),
            RecordVectors(records, self._target.take(used), self._corpus, self._naming),
        )
        self._corpus.close()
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
        competition = LargeCompetition(ends, np.zeros(len(rows), bool))
        log_odds = competed(pairs["score"].to_numpy(), competition, self.matcher)
        return pairs.with_columns(score=log_odds, probability=sigmoid(log_odds))

    def search(self, source: Entities, pool: ThreadPool) -> list[Callable[[], Found]]:
        """Start to look for candidates, which needs no model and so need not wait for `fit`."""

        def find(step: slice) -> Found:
            records = self.records(source, step)
            return Found(step.start, records, *self._find(records))

        return [pool.start(find, step) for step in _steps(source)]

    def pairs(self, searches: list[Callable[[], Found]], pool: ThreadPool) -> _Scored:
        """Return the candidates by source, as positions, with their own log-odds."""

        def score(start: int, records: PackedRecords, rows: Ints, columns: Ints) -> _Scored:
            return rows + start, columns, self._log_odds(records, rows, columns)

        scoring = [pool.start(score, *found()) for found in track(searches, "Searching")]
        parts = [result() for result in track(scoring, "Scoring")]
        rows, columns, log_odds = map(np.concatenate, zip(*parts, strict=True))
        return rows, columns, log_odds

    def log_odds(self, source: Entities, rows: Ints, columns: Ints) -> Floats:
        """Return the own log-odds of any pairs."""
        used, places = np.unique(rows, return_inverse=True)
        return self._log_odds(self.records(source.take(used)), places, columns)

    def explainer(self, source: Entities, target: Entities, head_start: float) -> "PlanExplainer":
        """Return what accounts for the scores of these sides' pairs."""
        return PlanExplainer(self, source, target, head_start)

    def records(self, source: Entities, step: slice = slice(None)) -> PackedRecords:
        """Fold some sources."""
        return PackedRecords(source, step, self._naming[0])

    def views(self, source: PackedRecords, columns: Ints) -> RecordVectors:
        """Set some sources beside these targets."""
        layout = self.model.layout
        for name in [*(pair.source for pair in layout.pairs), *layout.source_codes]:
            source.columns[name], source.written[name] = source.column(name)
        return RecordVectors(source, self._target.take(columns), self._corpus, self._naming)

    def _find(self, source: PackedRecords) -> tuple[Ints, Ints]:
        least = self._top_k if isinstance(self.matcher, RankedMatcher) else 1
        return self._finder.find(source, least=least, most=self._top_k)

    def _log_odds(self, source: PackedRecords, rows: Ints, columns: Ints) -> Floats:
        if not len(rows):
            return np.zeros(0)
        used, places = np.unique(columns, return_inverse=True)
        views = self.views(source, used)
        return self.model.log_odds(measure(views, self.model.layout, rows, places))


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
        views = self.plan.views(self.plan.records(self.source.take([row])), np.array([column]))
        model, only = self.plan.model, np.zeros(1, np.int64)
        measured = measure(views, model.layout, only, only)
        found = account(model, measured, views, 0, 0)
        return replace(found, base=found.base + self.head_start)
