"""The metrics of the ready evaluators, read off a report whose units are samples' positions."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, pstdev

import polars as pl

from linkwright.eval.links.pairs import PAIR_METRICS
from linkwright.eval.report import EvaluationReport
from linkwright.eval.spans import label_scores
from linkwright.eval.suites.metrics import MetricsTestCase, MetricsTestSample, MetricsTestSuite

_COUNTS = ("tp", "fp", "fn")


@dataclass(frozen=True)
class MatchSampleMetrics(MetricsTestSample):
    """One sample's correct, wrong and missed items."""

    tp: int
    fp: int
    fn: int


@dataclass(frozen=True)
class LabelMetrics(MetricsTestCase):
    """One label's scores, over `n` gold items and `n_precision` predictions."""

    label: str
    n: int
    n_precision: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class MatchMetrics(MetricsTestCase):
    """A case's micro scores, over `n` gold items and `n_precision` predictions."""

    n: int
    n_precision: int
    tp: int
    fp: int
    fn: int
    precision: float
    recall: float
    f1: float
    threshold: float | None
    per_label: list[LabelMetrics]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class RankSampleMetrics(MetricsTestSample):
    """The rank of a sample's best-ranked answer, or `None` where none was ranked."""

    rank: float | None


@dataclass(frozen=True)
class HitsMetrics(MetricsTestCase):
    """The share of answers within a cutoff, which is named as in `Hits@10`."""

    cutoff: str
    n: int
    share: float


@dataclass(frozen=True)
class RankMetrics(MetricsTestCase):
    """A case's ranking scores, over `n` gold answers."""

    n: int
    mrr: float
    hits: list[HitsMetrics]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class SpreadMetrics(MetricsTestSuite):
    """How one metric varies across the cases that have something to score."""

    metric: str
    mean: float
    standard_deviation: float
    worst: float
    worst_case: str
    best: float
    best_case: str


def match_samples(report: EvaluationReport, samples: int) -> list[MatchSampleMetrics]:
    """Return each sample's counts."""
    sums = report.outcomes.group_by("unit").agg(pl.col(_COUNTS).sum())
    by_unit = {unit: counts for unit, *counts in sums.iter_rows()}
    return [MatchSampleMetrics(*by_unit.get(str(place), (0, 0, 0))) for place in range(samples)]


def match_case(report: EvaluationReport, threshold: float | None, *, labels: bool) -> MatchMetrics:
    """Return a case's totals, and with `labels` a row for each label."""
    tp, fp, fn = (int(report.outcomes[name].sum()) for name in _COUNTS)
    precision, recall, f1 = (report.metrics[metric.name] or 0.0 for metric in PAIR_METRICS)
    rows = _label_rows(report) if labels else []
    return MatchMetrics(
        tp + fn, tp + fp, tp, fp, fn, precision, recall, f1, threshold, rows, report.notes
    )


def _label_rows(report: EvaluationReport) -> list[LabelMetrics]:
    scores = label_scores(report).select("label", "gold", "predicted", "precision", "recall", "f1")
    return [LabelMetrics(*row) for row in scores.iter_rows()]


def rank_samples(report: EvaluationReport, samples: int) -> list[RankSampleMetrics]:
    """Return each sample's best rank."""
    best = dict(report.outcomes.group_by("unit").agg(pl.col("rank").min()).iter_rows())
    return [RankSampleMetrics(best.get(str(place))) for place in range(samples)]


def rank_case(report: EvaluationReport) -> RankMetrics:
    """Return a case's MRR, and a row for each cutoff."""
    n = report.outcomes.height
    hits = [
        HitsMetrics(name, n, value or 0.0)
        for name, value in report.metrics.items()
        if name.startswith("Hits@")
    ]
    return RankMetrics(n, report.metrics["MRR"] or 0.0, hits, report.notes)


def spread(metric: str, by_case: Sequence[tuple[str, float]]) -> SpreadMetrics | None:
    """Sum up one metric over cases, given as `(name, value)`."""
    if not by_case:
        return None
    names, values = zip(*by_case, strict=True)
    worst, best = min(values), max(values)
    worst_case, best_case = names[values.index(worst)], names[values.index(best)]
    return SpreadMetrics(metric, fmean(values), pstdev(values), worst, worst_case, best, best_case)
