"""The default for tables."""

import copy
import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from linkwright.blocking import BlockingStrategy
from linkwright.core.arrays import Floats, Ints, Mask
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
from linkwright.linkers.tables.large.weighing import reweighed
from linkwright.linkers.tables.layout import Layout
from linkwright.linkers.tables.meaning import Meanings
from linkwright.linkers.tables.model import RecordModel
from linkwright.linkers.tables.naming import Naming, find_naming
from linkwright.linkers.tables.records import RecordVectors
from linkwright.linkers.tables.standing import competed, standing
from linkwright.linkers.tables.teaching import self_taught, taught
from linkwright.matching import Matcher, RankedMatcher
from linkwright.matching.competition import Competition, LargeCompetition, Pairs
from linkwright.matching.thresholds import BestF1
from linkwright.pipeline.deciding import LikelyPairs, with_log_odds
from linkwright.pipeline.known import locate_known
from linkwright.pipeline.linker import BaseLinker, Job
from linkwright.pipeline.plans import SAMPLE_SIZE, Plan, joined, sample_of
from linkwright.pipeline.rejected import locate_rejected

if TYPE_CHECKING:
    from linkwright.linkers.tables.large.candidates import Depth
    from linkwright.linkers.tables.large.judge import Learn
    from linkwright.linkers.tables.large.plan import TablePlan
    from linkwright.pipeline.partitions.tables import Partitioned
    from linkwright.pipeline.partitions.workers import Held

# A job is large with more possible pairs than this, or with more rows on both sides together.
LARGE_PAIRS, LARGE_ROWS = 30_000**2, 200_000
_FITTED_SOURCES = SAMPLE_SIZE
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
        if not isinstance(target, Entities) or not self.can_spread(source_count, len(target)):
            return None
        sample, nothing = sample[:_FITTED_SOURCES], np.zeros(0, np.int64)
        with ThreadPool() as pool:
            plan = self._unfitted((sample, sample_of(target)), target, source_count, pool)
        plan.fit(sample, (nothing, nothing), self._learner(len(sample), len(target)))
        return plan

    def can_spread(self, source_count: int, target_count: int) -> bool:
        steps = "link", "prepare", "score"
        # Batches would pass by what a subclass overrides, and by the columns that `_read` adds.
        if any(getattr(type(self), step) is not getattr(TableLinker, step) for step in steps):
            return False
        return self._is_large(source_count, target_count) and not self._controls.compare

    def spread(
        self,
        source: "Partitioned",
        target: "Partitioned",
        seen: tuple[Entities, Entities],
        known: Any,
        *,
        join: bool,
    ) -> list["Held"]:
        from linkwright.linkers.tables.large.spread import Spread

        sample, rows, columns = self._verdicts(*seen, known, source.sample[:_FITTED_SOURCES])
        located = {
            "source_id": seen[0].table["id"][rows],
            "target_id": seen[1].table["id"][columns],
        }
        rejected = pl.DataFrame(self.rejected, dict.fromkeys(located, pl.String), orient="row")
        naming, learn = self._naming(sample, target.sample), self._learner(len(sample), len(target))
        job = Spread(
            sample, naming, learn, self._depth(), self.matcher, pl.DataFrame(located), rejected
        )
        return job.pairs(source, target, join=join)

    def score(self, candidates: Candidates, job: Job) -> Candidates:
        if not len(candidates):
            return with_log_odds(candidates, candidates.scores)
        if self._large is not None:
            return self._score_large(self._large, candidates, job)
        known = candidates.contains(job.known_sources, job.known_targets)
        comparison = self._compare(candidates, known)
        # A row that says nothing must not count among those that have no partner.
        ours, theirs = comparison.views.left.filled_count, comparison.views.right.filled_count
        pairs = Pairs(range(ours), range(theirs), candidates.sources, candidates.targets)
        competition = Competition(pairs, known, job.rejected)
        model = self._for_this_job(comparison, Competition(pairs, known, job.rejected))
        found = standing(model.opinion(comparison.measured), competition, job.matcher)
        explainer = RowExplainer(comparison, model, found.unrivalled)
        return with_log_odds(candidates, found.log_odds()).explained_by(explainer)

    def _read(
        self, dataset1: Any, dataset2: Any, graph: Any
    ) -> tuple[Entities, Entities | EntitySource]:
        sides = super()._read(dataset1, dataset2, graph)
        return self._controls.with_compared(*sides) if self._controls.compare else sides

    def _is_large(self, source_count: int, target_count: int) -> bool:
        pairs, rows = source_count * target_count, source_count + target_count
        large = pairs > LARGE_PAIRS or (pairs > 0 and rows > LARGE_ROWS)
        return large and type(self.blocking) is RecordOverlap and self.encoder is None

    def _adapt(
        self,
        source: Entities,
        target: Entities | EntitySource,
        blocking: BlockingStrategy | None,
        known: Any,
    ) -> tuple[Self, Any]:
        if blocking or not isinstance(target, Entities):
            return self, known
        if not self._is_large(len(source), len(target)):
            return self, known
        # The pool has the cores, on which idle threads of BLAS would spin.
        with threadpool_limits(1, "blas"), ThreadPool() as pool:
            theirs, usual = pool.start(sample_of, target), sample_of(source, _FITTED_SOURCES)
            sample, rows, columns = self._verdicts(source, target, known, usual)
            plan = self._unfitted((sample, theirs()), target, len(source), pool)
            searches = plan.search(source, pool)
            places = sample.find(source.table["id"][rows])
            among = places[places >= 0], columns[places >= 0]
            plan.fit(sample, among, self._learner(len(sample), len(target)))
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
        from linkwright.linkers.tables.large.settling import settled

        source, target, own = candidates.source, candidates.target, candidates.scores
        if candidates.explainer is None:  # a subclass has replaced the scores of the search
            own = plan.log_odds(source, candidates.sources, candidates.targets)
        known = candidates.contains(job.known_sources, job.known_targets)
        ends = Pairs(source, target, candidates.sources, candidates.targets)
        rejected = job.rejected.mark(ends.sources, ends.targets, known)
        log_odds, head_start = settled(ends, own, known, rejected, job.matcher)
        explainer = plan.explainer(source, target, head_start)
        return with_log_odds(candidates, log_odds).explained_by(explainer)

    def _verdicts(
        self, source: Entities, target: Entities, known: Any, usual: Entities
    ) -> tuple[Entities, Ints, Ints]:
        """Return the usual sample with some sources that have a verdict, and the known links."""
        nothing = Candidates.from_pairs(source, target, [], [])
        _, rows, columns = locate_known(known, nothing, target)
        rejected = locate_rejected(self.rejected, nothing)
        if len(judged := np.unique(np.concatenate([rows, rejected.sources, rejected.closed]))):
            usual = joined([usual, sample_of(source.take(judged), _FITTED_SOURCES)])
        return usual, rows, columns

    def _unfitted(
        self,
        samples: tuple[Entities, Entities],
        target: Entities,
        source_count: int,
        pool: ThreadPool,
    ) -> "TablePlan":
        from linkwright.linkers.tables.large.plan import TablePlan

        naming = self._naming(*samples)
        return TablePlan(target, naming, source_count, self.matcher, self._depth(), pool)

    def _naming(self, source: Entities, target: Entities) -> tuple[Naming, Naming]:
        """Choose the names of large tables from a sample of each."""
        _logger.info("large tables: finding candidates by rare keys")
        layout = self._layout()
        return layout.naming if layout else find_naming(source[:_FITTED_SOURCES], target)

    def _depth(self) -> "Depth":
        from linkwright.linkers.tables.large.candidates import Depth

        assert isinstance(self.blocking, RecordOverlap)
        top_k = self.blocking.top_k
        return Depth(top_k if isinstance(self.matcher, RankedMatcher) else 1, top_k)

    def _learner(self, sample_count: int, target_count: int) -> "Learn":
        def learn(
            pairs: Candidates, known: tuple[Ints, Ints], views: RecordVectors
        ) -> tuple[RecordModel, Floats, float]:
            certain = pairs.contains(*known)
            # The sample competes for the whole target, and not only for the rows that it found.
            ends = Pairs(range(sample_count), range(target_count), pairs.sources, pairs.targets)
            competition = LargeCompetition(ends, certain, locate_rejected(self.rejected, pairs))
            comparison = self._compare(pairs, certain, views)
            model = self._for_this_job(comparison, competition)
            competed(own := model.log_odds(comparison.measured), competition, LikelyPairs())
            return model, own, round(competition.head_start, 4)

        _logger.info("fitting on %s sources", f"{sample_count:,}")
        return learn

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
        if isinstance(competition, LargeCompetition) and (
            found := reweighed(model, comparison.measured, competition)
        ):
            return found
        return self_taught(model, comparison.measured, competition)

    def _layout(self) -> Layout | None:
        return None

    def _model(self, comparison: Comparison, competition: Competition) -> RecordModel:
        model = adapted(comparison, competition.known, competition.rejected)
        return taught(model, comparison.measured, competition)
