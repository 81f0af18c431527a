"""The default for tables."""

import copy
import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import polars as pl

from linkwright.blocking import BlockingStrategy
from linkwright.core.arrays import Ints, Mask
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.source import EntitySource
from linkwright.encoders import Encoder, load_encoder
from linkwright.kernels.thread_pool import ThreadPool
from linkwright.linkers.tables.candidates import RecordOverlap
from linkwright.linkers.tables.comparison import Comparison, compare
from linkwright.linkers.tables.controls import ColumnControls
from linkwright.linkers.tables.explanation import RowExplainer
from linkwright.linkers.tables.fitting import adapted
from linkwright.linkers.tables.layout import Layout
from linkwright.linkers.tables.meaning import Meanings
from linkwright.linkers.tables.model import RecordModel
from linkwright.linkers.tables.naming import find_naming
from linkwright.linkers.tables.records import RecordVectors
from linkwright.linkers.tables.standing import competed, standing
from linkwright.linkers.tables.teaching import self_taught, taught
from linkwright.matching import Matcher
from linkwright.matching.competition import Competition, LargeCompetition, Pairs
from linkwright.matching.thresholds import BestF1
from linkwright.pipeline.deciding import LikelyPairs, with_log_odds
from linkwright.pipeline.known import locate_known
from linkwright.pipeline.linker import BaseLinker, Job
from linkwright.pipeline.plans import Plan, sample_of
from linkwright.pipeline.rejected import locate_rejected

if TYPE_CHECKING:
    from linkwright.linkers.tables.large.plan import TablePlan

# A job is large with more possible pairs than this, or with more rows on both sides together.
LARGE_PAIRS, LARGE_ROWS = 30_000**2, 200_000
_FITTED_SOURCES = 12_000
# With fewer rows or pairs of columns, a job's own weighted sum knows less than the judge.
_ROWS_TO_WEIGH, _COLUMNS_TO_WEIGH = 400, 3

_logger = logging.getLogger(__name__)


class TableLinker(BaseLinker):
    """Links the rows of two tables, with no labels or with a few.

    It pairs the columns, learns what each is worth from the tables themselves, and gives each
    pair the probability that it is a link in view of all its rivals. `score` is the log-odds.

    Args:
        matcher: By default, every pair that reaches the threshold with the best expected F1.
        top_k: How many candidates to list for a source. At least 10 near names are considered.
        encoder: A model's name, or any object with `encode`, to compare names by meaning too.
        compare: `COLUMN=COLUMN[:KIND]`, one or several: columns to pair, and what they hold.
    """

    # Of a large job: its fitted plan, and what the search found, with each pair's own log-odds.
    _large: "TablePlan | None" = None
    _found: Candidates | None = None
    _controls = ColumnControls()

    def __init__(
        self,
        matcher: Matcher | None = None,
        *,
        top_k: int = 10,
        encoder: str | Encoder | None = None,
        compare: str | Sequence[str] | None = None,
    ) -> None:
        self._controls = ColumnControls.of(compare=compare)
        self.matcher = matcher or LikelyPairs().aiming_at(BestF1())
        self.encoder = load_encoder(encoder) if isinstance(encoder, str) else encoder
        self.blocking = RecordOverlap(top_k=self._depth_for(top_k))

    def plan(
        self, sample: Entities, target: Entities | EntitySource, source_count: int
    ) -> Plan | None:
        if not isinstance(target, Entities) or not self._is_large(source_count, target):
            return None
        steps = "link", "prepare", "score"
        if any(getattr(type(self), step) is not getattr(TableLinker, step) for step in steps):
            return None  # batches would pass by what a subclass overrides
        nothing = np.zeros(0, np.int64)
        with ThreadPool() as pool:
            plan = self._unfitted(sample, target, source_count, pool)
        self._fit(plan, sample[:_FITTED_SOURCES], target, (nothing, nothing))
        return plan

    def score(self, candidates: Candidates, job: Job) -> Candidates:
        if not len(candidates):
            return with_log_odds(candidates, candidates.scores)
        if self._large is not None:
            return self._score_large(self._large, candidates, job)
        known = candidates.contains(job.known_sources, job.known_targets)
        comparison = self._compare(candidates, known)
        competition = Competition(candidates, known, job.rejected)
        model = self._for_this_job(comparison, Competition(candidates, known, job.rejected))
        found = standing(model.opinion(comparison.measured), competition, job.matcher)
        explainer = RowExplainer(comparison, model, found.unrivalled)
        return with_log_odds(candidates, found.log_odds()).explained_by(explainer)

    def _read(
        self, dataset1: Any, dataset2: Any, graph: Any
    ) -> tuple[Entities, Entities | EntitySource]:
        sides = super()._read(dataset1, dataset2, graph)
        return self._controls.with_compared(*sides) if self._controls.compare else sides

    def _is_large(self, source_count: int, target: Entities) -> bool:
        pairs, rows = source_count * len(target), source_count + len(target)
        large = pairs > LARGE_PAIRS or (pairs > 0 and rows > LARGE_ROWS)
        return large and type(self.blocking) is RecordOverlap and self.encoder is None

    def _adapt(
        self,
        source: Entities,
        target: Entities | EntitySource,
        blocking: BlockingStrategy | None,
        known: Any,
    ) -> tuple[Self, Any]:
        if blocking or not isinstance(target, Entities) or not self._is_large(len(source), target):
            return self, known
        nothing = Candidates.from_pairs(source, target, [], [])
        _, rows, columns = locate_known(known, nothing, target)
        rejected = locate_rejected(self.rejected, nothing)
        judged = np.concatenate([rows, rejected.sources, rejected.closed])
        sample = _sample(source, judged)
        with ThreadPool() as pool:
            plan = self._unfitted(sample, target, len(source), pool)
            searches = plan.search(source, pool)
            places = sample.find(source.table["id"][rows])
            self._fit(plan, sample, target, (places[places >= 0], columns[places >= 0]))
            found = Candidates.from_pairs(source, target, *plan.pairs(searches, pool))
        linker = copy.copy(self)
        linker._large, linker._breaks_ties_by_position = plan, False
        linker._found = found.explained_by(plan.explainer(source, target, 0.0))
        located = {"source_id": source.table["id"][rows], "target_id": target.table["id"][columns]}
        return linker, pl.DataFrame(located) if len(rows) else None

    def _propose(
        self, source: Entities, target: Entities | EntitySource, blocking: BlockingStrategy
    ) -> Candidates:
        if self._found is not None:
            return self._found
        found = blocking.candidates(source, target)
        if self.encoder is None or blocking is not self.blocking or found.target is not target:
            return found
        nearest = Meanings.of(RecordVectors.of(source, found.target), self.encoder).nearest()
        rows, columns, scores = map(
            np.append, (found.sources, found.targets, found.scores), nearest
        )
        return Candidates.from_pairs(source, found.target, rows, columns, scores)

    def _score_large(self, plan: "TablePlan", candidates: Candidates, job: Job) -> Candidates:
        source, target, own = candidates.source, candidates.target, candidates.scores
        if candidates.explainer is None:  # a subclass has replaced the scores of the search
            own = plan.log_odds(source, candidates.sources, candidates.targets)
        known = candidates.contains(job.known_sources, job.known_targets)
        competition = LargeCompetition(candidates, known, job.rejected)
        scored = with_log_odds(candidates, competed(own, competition, job.matcher))
        return scored.explained_by(plan.explainer(source, target, competition.head_start))

    def _unfitted(
        self, sample: Entities, target: Entities, source_count: int, pool: ThreadPool
    ) -> "TablePlan":
        from linkwright.linkers.tables.large.plan import TablePlan

        _logger.info("large tables: finding candidates by rare keys")
        assert isinstance(self.blocking, RecordOverlap)
        layout = self._layout()
        naming = layout.naming if layout else find_naming(sample[:_FITTED_SOURCES], target)
        return TablePlan(target, naming, source_count, self.matcher, self.blocking.top_k, pool)

    def _fit(
        self, plan: "TablePlan", sample: Entities, target: Entities, known: tuple[Ints, Ints]
    ) -> None:
        def learn(pairs: Candidates, known: tuple[Ints, Ints], views: RecordVectors) -> RecordModel:
            certain = pairs.contains(*known)
            # The sample competes for the whole target, and not only for the rows that it found.
            ends = Pairs(sample, target, pairs.sources, pairs.targets)
            competition = LargeCompetition(ends, certain, locate_rejected(self.rejected, pairs))
            return self._for_this_job(self._compare(pairs, certain, views), competition)

        _logger.info("fitting on %s sources", f"{len(sample):,}")
        plan.fit(sample, target, known, learn)

    def _compare(
        self, candidates: Candidates, known: Mask, views: RecordVectors | None = None
    ) -> Comparison:
        comparison = compare(candidates, known, self._layout(), views, self._controls.told)
        if self.encoder is not None:
            meanings = Meanings.of(comparison.views, self.encoder)
            comparison.measured.features.update(
                meanings.features(candidates.sources, candidates.targets)
            )
        layout = comparison.layout
        kinds = [f"names ({layout.name_kind})", *(f"{pair} ({pair.kind})" for pair in layout.pairs)]
        _logger.info("comparing %s", ", ".join(kinds))
        return comparison

    def _for_this_job(self, comparison: Comparison, competition: Competition) -> RecordModel:
        model, pairs = self._model(comparison, competition), competition.pairs
        few_rows = min(len(pairs.source), len(pairs.target)) < _ROWS_TO_WEIGH
        if self._layout() is not None or few_rows or len(model.layout.pairs) < _COLUMNS_TO_WEIGH:
            return model
        return self_taught(model, comparison.measured, competition)

    def _layout(self) -> Layout | None:
        return None

    def _model(self, comparison: Comparison, competition: Competition) -> RecordModel:
        model = adapted(comparison, competition.known, competition.rejected)
        return taught(model, comparison.measured, competition)


def _sample(source: Entities, judged: Ints) -> Entities:
    """Return the sources to fit on: the usual sample, then some that have a verdict."""
    sample = sample_of(source, _FITTED_SOURCES)
    if not len(judged):
        return sample
    more = sample_of(source.take(np.unique(judged)), _FITTED_SOURCES)
    ids = pl.concat([sample.table["id"], more.table["id"]]).unique(maintain_order=True)
    return source.take(source.find(ids))
