"""Ready evaluators of links and of rankings."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import polars as pl

from linkwright.core.errors import LinkwrightError
from linkwright.eval.links.evaluator import Evaluator
from linkwright.eval.links.inputs import PAIR
from linkwright.eval.links.ranks import DEFAULT_TOP_K
from linkwright.eval.report import EvaluationReport
from linkwright.eval.suites import ready_metrics, shapes
from linkwright.eval.suites.cases import Inferences, TestCase, TestSuite
from linkwright.eval.suites.metrics import MetricsTestCase, MetricsTestSample, MetricsTestSuite
from linkwright.eval.suites.ready import Configurations, Getter, ReportEvaluator
from linkwright.eval.suites.thresholds import FixedThreshold


class LinkEvaluator(ReportEvaluator):
    """Precision, recall and F1 over links, where a sample is a source.

    A ground truth or an inference is `None`, one target or a list of them, each an id,
    `(id, score)` or an `AlignmentResult`.

    Args:
        gold: Picks those targets out of a ground truth of your own type.
        predicted: The same for an inference.
    """

    _columns = shapes.LINK_COLUMNS
    _read_gold = _read_predicted = staticmethod(shapes.link_rows)

    def _score(
        self, predicted: pl.DataFrame, gold: pl.DataFrame, samples: list[Any]
    ) -> EvaluationReport:
        links = _as_links(predicted).group_by(PAIR, maintain_order=True).max()
        report = Evaluator.evaluate_pairs(links.select(PAIR), _as_links(gold).select(PAIR))
        scored = report.outcomes.join(links, on=PAIR, how="left", maintain_order="left")
        return replace(report, outcomes=scored)


class RankEvaluator(ReportEvaluator):
    """MRR and Hits@k, where an inference lists ids, best first, or `(id, score)`, which may tie.

    Args:
        best_answer: Score each sample once, by its best-ranked answer.
        gold: Picks the right targets out of a ground truth of your own type.
        predicted: Picks the ranking out of an inference of your own type.
    """

    _columns = shapes.LINK_COLUMNS
    _read_gold = staticmethod(shapes.link_rows)
    _read_predicted = staticmethod(shapes.ranking_rows)

    def __init__(
        self,
        configurations: Configurations = None,
        *,
        top_k: Iterable[int] = DEFAULT_TOP_K,
        best_answer: bool = False,
        gold: Getter = None,
        predicted: Getter = None,
    ) -> None:
        super().__init__(configurations, gold=gold, predicted=predicted)
        self._top_k = tuple(top_k)
        self._best_answer = best_answer

    def _score(
        self, predicted: pl.DataFrame, gold: pl.DataFrame, samples: list[Any]
    ) -> EvaluationReport:
        # Each sample is ordered by its scores if it has them all, or else as it was listed.
        scored = pl.col("score").is_not_null().all().over("source_id")
        order = pl.when(scored).then("score").otherwise(-pl.int_range(pl.len()))
        return Evaluator.evaluate_ranked(
            _as_links(predicted).with_columns(score=order),
            _as_links(gold).select(PAIR),
            self._top_k,
            best_answer=self._best_answer,
        )

    def _best_threshold(self, inferences: Inferences, where: str) -> FixedThreshold:
        raise LinkwrightError("rankings have no F1 to optimise: use LinkEvaluator")

    def compute_test_sample_metrics(
        self, test_case: TestCase, inferences: Inferences, configuration: Any = None
    ) -> list[tuple[Any, MetricsTestSample]]:
        """Give each sample the `rank` of its best-ranked answer."""
        metrics = ready_metrics.rank_samples(
            self.report(inferences, configuration), len(inferences)
        )
        return [(row[0], own) for row, own in zip(inferences, metrics, strict=True)]

    def compute_test_case_metrics(
        self,
        test_case: TestCase,
        inferences: Inferences,
        metrics: list[Any],
        configuration: Any = None,
    ) -> MetricsTestCase:
        """Give `mrr`, and a row of `hits` for each cutoff."""
        return ready_metrics.rank_case(self.report(inferences, configuration))

    def compute_test_suite_metrics(
        self, test_suite: TestSuite, metrics: list[tuple[TestCase, Any]], configuration: Any = None
    ) -> MetricsTestSuite | None:
        """Give the spread of MRR across the cases."""
        return ready_metrics.spread("mrr", [(case.name, own.mrr) for case, own in metrics if own.n])


def _as_links(table: pl.DataFrame) -> pl.DataFrame:
    return table.rename({"document": "source_id"})
