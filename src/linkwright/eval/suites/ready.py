"""What the ready evaluators share: each hands a case to the scorer that `linkwright eval` uses."""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from typing import Any

import polars as pl

from linkwright.core.errors import LinkwrightError
from linkwright.eval.plots import Plot, plots_of, threshold_sweep
from linkwright.eval.report import EvaluationReport
from linkwright.eval.suites import ready_metrics, shapes
from linkwright.eval.suites.cases import Inferences, TestCase, TestSuite
from linkwright.eval.suites.codec import Codec
from linkwright.eval.suites.evaluators import EvaluatorConfiguration, SuiteEvaluator
from linkwright.eval.suites.metrics import MetricsTestCase, MetricsTestSample, MetricsTestSuite
from linkwright.eval.suites.thresholds import ChosenThreshold, F1OptimalThreshold, FixedThreshold

Configurations = Iterable[EvaluatorConfiguration] | None
Getter = Callable[[Any], Any] | None

_KEEP_ALL = FixedThreshold(float("-inf"))


class ReportEvaluator(SuiteEvaluator):
    """Reads a case into two tables, and takes its metrics from the report of `_score`."""

    _columns: pl.Schema
    _read_gold: Callable[[Any], list[shapes.Row]]
    _read_predicted: Callable[[Any], list[shapes.Row]]
    _by_label = False

    def __init__(
        self,
        configurations: Configurations = None,
        *,
        gold: Getter = None,
        predicted: Getter = None,
    ) -> None:
        super().__init__(configurations)
        self._gold = gold
        self._predicted = predicted

    @abstractmethod
    def _score(
        self, predicted: pl.DataFrame, gold: pl.DataFrame, samples: list[Any]
    ) -> EvaluationReport: ...

    def report(self, inferences: Inferences, configuration: Any = None) -> EvaluationReport:
        """Score `(sample, ground_truth, inference)`. An outcome's `unit` is its sample's position.

        An F1-optimal threshold is chosen on these inferences.
        """
        configuration = self._threshold_for(inferences, configuration)
        gold = self._table(inferences, 1, self._gold, self._read_gold)
        predicted = self._table(inferences, 2, self._predicted, self._read_predicted)
        if configuration is not None:
            if predicted["score"].has_nulls():
                raise LinkwrightError("a threshold needs a score on every prediction")
            predicted = predicted.filter(pl.col("score") >= configuration.threshold)
        report = self._score(predicted, gold, [sample for sample, _, _ in inferences])
        if isinstance(configuration, ChosenThreshold):
            return report.with_notes(configuration.note)
        return report

    def fit_configuration(
        self, inferences: list[tuple[TestCase, Inferences]], configuration: Any = None
    ) -> Any:
        """Choose an F1-optimal threshold once, for all the cases."""
        if not isinstance(configuration, F1OptimalThreshold):
            return configuration
        by_name = {case.name: rows for case, rows in inferences}
        name = configuration.test_case
        if name is None:
            digest = Codec().digest
            distinct = {digest(row[:2]): row for rows in by_name.values() for row in rows}
            return self._best_threshold(list(distinct.values()), "the whole suite")
        if name not in by_name:
            raise LinkwrightError(f"no test case {name!r} to choose on: there are {list(by_name)}")
        return self._best_threshold(by_name[name], f"the case {name!r}")

    def compute_test_sample_metrics(
        self, test_case: TestCase, inferences: Inferences, configuration: Any = None
    ) -> list[tuple[Any, MetricsTestSample]]:
        """Give each sample its `tp`, `fp` and `fn`."""
        metrics = ready_metrics.match_samples(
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
        """Give micro `precision`, `recall` and `f1`, and where items have labels, `per_label`."""
        configuration = self._threshold_for(inferences, configuration)
        threshold = None if configuration is None else configuration.threshold
        report = self.report(inferences, configuration)
        return ready_metrics.match_case(report, threshold, labels=self._by_label)

    def compute_test_case_plots(
        self,
        test_case: TestCase,
        inferences: Inferences,
        metrics: list[Any],
        configuration: Any = None,
    ) -> list[Plot]:
        """Give the plots of the case's report."""
        return plots_of(self.report(inferences, configuration))

    def compute_test_suite_metrics(
        self, test_suite: TestSuite, metrics: list[tuple[TestCase, Any]], configuration: Any = None
    ) -> MetricsTestSuite | None:
        """Give the spread of F1 across the cases."""
        scored = [(case.name, own.f1) for case, own in metrics if own.n or own.n_precision]
        return ready_metrics.spread("f1", scored)

    def _threshold_for(self, inferences: Inferences, configuration: Any) -> FixedThreshold | None:
        if isinstance(configuration, F1OptimalThreshold):
            return self._best_threshold(inferences, "these samples")
        if configuration is None or isinstance(configuration, FixedThreshold):
            return configuration
        raise LinkwrightError(
            f"{self.display_name()} takes FixedThreshold or F1OptimalThreshold, "
            f"not {configuration!r:.80}"
        )

    def _best_threshold(self, inferences: Inferences, where: str) -> FixedThreshold:
        sweep = threshold_sweep(self._outcomes_to_sweep(inferences))
        if not sweep.height:
            return ChosenThreshold(_KEEP_ALL.threshold, f"No prediction in {where} to tune on.")
        best = sweep["threshold"][int(sweep["f1"].to_numpy().argmax())]
        note = f"The threshold was tuned on the gold of {where}, which flatters figures there."
        return ChosenThreshold(best, note)

    def _outcomes_to_sweep(self, inferences: Inferences) -> pl.DataFrame:
        return self.report(inferences, _KEEP_ALL).outcomes

    def _table(
        self,
        inferences: Inferences,
        side: int,
        get: Getter,
        read: Callable[[Any], list[shapes.Row]],
    ) -> pl.DataFrame:
        rows = []
        for place, row in enumerate(inferences):
            try:
                items = read(row[side] if get is None else get(row[side]))
            except LinkwrightError as error:
                what = "ground truth" if side == 1 else "inference"
                raise LinkwrightError(f"the {what} of {row[0]!r:.80}: {error}") from error
            rows += [{"document": str(place), **item} for item in items]
        return pl.DataFrame(rows, schema={"document": pl.String(), **self._columns})
