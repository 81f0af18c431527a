"""The default for tables."""

import logging
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from linkwright.blocking import BlockingStrategy
from linkwright.core.arrays import Ints, Mask
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.links import Links
from linkwright.core.source import EntitySource
from linkwright.kernels.logistic import sigmoid
from linkwright.kernels.record_vectors import RecordVectors
from linkwright.kernels.thread_pool import ThreadPool
from linkwright.linkers.tables.candidates import RecordOverlap
from linkwright.linkers.tables.comparison import Comparison, compare
from linkwright.linkers.tables.explanation import RowExplainer
from linkwright.linkers.tables.fitting import fit_by_competition
from linkwright.linkers.tables.layout import Layout
from linkwright.linkers.tables.model import RecordModel
from linkwright.matching import Matcher
from linkwright.matching.competition import Competition, LargeCompetition, Pairs
from linkwright.pipeline.deciding import LikelyPairs, final_log_odds, with_log_odds
from linkwright.pipeline.known import locate_known
from linkwright.pipeline.linker import BaseLinker, Job
from linkwright.pipeline.plans import Plan, sample_of
from linkwright.pipeline.rejected import drop_rejected, locate_rejected

if TYPE_CHECKING:
    from linkwright.linkers.tables.large.plan import TablePlan

# A job is large with more possible pairs than this, or with more rows on both sides together.
LARGE_PAIRS, LARGE_ROWS = 30_000**2, 200_000
_FITTED_SOURCES = 12_000

_logger = logging.getLogger(__name__)


class TableLinker(BaseLinker):
    """Links the rows of two tables, with no labels or with a few.

    It pairs the columns, learns what each is worth from the tables themselves, and gives each
    pair the probability that it is a link in view of all its rivals. `score` is the log-odds.

    Args:
        matcher: By default, every pair with a probability of 0.5 or more.
        top_k: How many near names to consider for each source.
    """

    def __init__(self, matcher: Matcher | None = None, *, top_k: int = 10) -> None:
        self.matcher = matcher or LikelyPairs()
        self.blocking = RecordOverlap(top_k=top_k)

    def link(
        self,
        dataset1: Any,
        dataset2: Any,
        graph: Any = None,
        blocking: BlockingStrategy | None = None,
        *,
        known: Any = None,
    ) -> Links:
        source, target = self._read(dataset1, dataset2, graph)
        if (
            blocking is None
            and isinstance(target, Entities)
            and self._is_large(len(source), target)
        ):
            return self._link_large(source, target, known)
        return super().link(source, target, None, blocking, known=known)

    def plan(
        self, sample: Entities, target: Entities | EntitySource, source_count: int
    ) -> Plan | None:
        if not isinstance(target, Entities) or not self._is_large(source_count, target):
            return None
        nothing = np.zeros(0, np.int64)
        with ThreadPool() as pool:
            plan = self._unfitted(target, source_count, pool)
        self._fit(plan, sample[:_FITTED_SOURCES], target, (nothing, nothing))
        return plan

    def score(self, candidates: Candidates, job: Job) -> Candidates:
        if not len(candidates):
            return with_log_odds(candidates, candidates.scores)
        known = candidates.contains(job.known_sources, job.known_targets)
        comparison = self._compare(candidates, known)
        competition = Competition(candidates, known, job.rejected)
        model = self._model(comparison, competition)
        log_odds = final_log_odds(competition, model.log_odds(comparison), job.matcher)
        explainer = RowExplainer(comparison, model, competition.head_start)
        return with_log_odds(candidates, log_odds).explained_by(explainer)

    def _is_large(self, source_count: int, target: Entities) -> bool:
        pairs, rows = source_count * len(target), source_count + len(target)
        large = pairs > LARGE_PAIRS or (pairs > 0 and rows > LARGE_ROWS)
        return large and type(self.blocking) is RecordOverlap

    def _link_large(self, source: Entities, target: Entities, known: Any) -> Links:
        nothing = Candidates.from_pairs(source, target, [], [])
        _, rows, columns = locate_known(known, nothing, target)
        rejected = locate_rejected(self.rejected, nothing)
        judged = np.concatenate([rows, rejected.sources, rejected.closed])
        with ThreadPool() as pool:
            sampling = pool.start(_sample, source, judged)
            plan = self._unfitted(target, len(source), pool)
            sample, searches = sampling(), plan.search(source, pool)
            places = sample.find(source.table["id"][rows])
            self._fit(plan, sample, target, (places[places >= 0], columns[places >= 0]))
            found = plan.pairs(searches, pool)
            del searches

        given = rows, columns, plan.log_odds(source, rows, columns)
        sources, targets, scores = map(np.append, found, given)
        pairs = Candidates.from_pairs(source, target, sources, targets, scores)
        competition = LargeCompetition(pairs, pairs.contains(rows, columns), rejected)
        log_odds = final_log_odds(competition, pairs.scores, self.matcher)
        scored = pairs.with_scores(log_odds, np.where(competition.known, 1.0, sigmoid(log_odds)))
        scored = scored.explained_by(plan.explainer(source, target, competition.head_start))
        scored, certain = drop_rejected(self.rejected, scored, scored.contains(rows, columns))
        return self.matcher.match(scored, known=certain)

    def _unfitted(self, target: Entities, source_count: int, pool: ThreadPool) -> "TablePlan":
        from linkwright.linkers.tables.large.plan import TablePlan

        _logger.info("large tables: finding candidates by rare keys")
        assert isinstance(self.blocking, RecordOverlap)
        return TablePlan(target, source_count, self.matcher, self.blocking.top_k, pool)

    def _fit(
        self, plan: "TablePlan", sample: Entities, target: Entities, known: tuple[Ints, Ints]
    ) -> None:
        def learn(pairs: Candidates, known: tuple[Ints, Ints], views: RecordVectors) -> RecordModel:
            certain = pairs.contains(*known)
            # The sample competes for the whole target, and not only for the rows that it found.
            ends = Pairs(sample, target, pairs.sources, pairs.targets)
            competition = LargeCompetition(ends, certain, locate_rejected(self.rejected, pairs))
            return self._model(self._compare(pairs, certain, views), competition)

        _logger.info("fitting on %s sources", f"{len(sample):,}")
        plan.fit(sample, target, known, learn)

    def _compare(
        self, candidates: Candidates, known: Mask, views: RecordVectors | None = None
    ) -> Comparison:
        comparison = compare(candidates, known, self._layout(), views)
        if comparison.layout.pairs:
            _logger.info("comparing columns: %s", ", ".join(map(str, comparison.layout.pairs)))
        return comparison

    def _layout(self) -> Layout | None:
        return None

    def _model(self, comparison: Comparison, competition: Competition) -> RecordModel:
        return fit_by_competition(comparison, competition)


def _sample(source: Entities, judged: Ints) -> Entities:
    """Return the sources to fit on: the usual sample, then some that have a verdict."""
    sample = sample_of(source, _FITTED_SOURCES)
    if not len(judged):
        return sample
    more = sample_of(source.take(np.unique(judged)), _FITTED_SOURCES)
    ids = pl.concat([sample.table["id"], more.table["id"]]).unique(maintain_order=True)
    return source.take(source.find(ids))
