"""The two forms of an evaluator: a class with a method per level, or one function."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from linkwright.core.errors import LinkwrightError
from linkwright.eval.plots import Plot
from linkwright.eval.suites.cases import DataObject, Inferences, TestCase, TestSuite
from linkwright.eval.suites.metrics import MetricsTestCase, MetricsTestSample, MetricsTestSuite


@dataclass(frozen=True)
class EvaluatorConfiguration(DataObject, ABC):
    """One setting of an evaluator, such as a threshold. Each case is evaluated once under each."""

    @abstractmethod
    def display_name(self) -> str:
        """Return the name under which this configuration's results are found."""


@dataclass(frozen=True)
class EvaluationResults:
    """The metrics and plots of a whole suite under one configuration."""

    metrics_test_sample: list[tuple[Any, MetricsTestSample]]
    metrics_test_case: list[tuple[TestCase, MetricsTestCase]]
    plots_test_case: list[tuple[TestCase, list[Plot]]] = field(default_factory=list)
    metrics_test_suite: MetricsTestSuite | None = None


class SuiteEvaluator(ABC):
    """The class form. `inferences` is a list of `(sample, ground_truth, inference)`.

    Args:
        configurations: Without any, each case is evaluated once, with `None`.
    """

    configurations: Sequence[EvaluatorConfiguration] = ()

    def __init__(self, configurations: Iterable[EvaluatorConfiguration] | None = None) -> None:
        self.configurations = list(configurations or ())

    def display_name(self) -> str:
        """Return the name that a run records for this evaluator."""
        return type(self).__name__

    def fit_configuration(
        self, inferences: list[tuple[TestCase, Inferences]], configuration: Any = None
    ) -> Any:
        """See every case first, and return the configuration that the other methods will get."""
        return configuration

    @abstractmethod
    def compute_test_sample_metrics(
        self, test_case: TestCase, inferences: Inferences, configuration: Any = None
    ) -> Sequence[tuple[Any, MetricsTestSample]]:
        """Return `(sample, metrics)` for each of a case's samples."""

    @abstractmethod
    def compute_test_case_metrics(
        self,
        test_case: TestCase,
        inferences: Inferences,
        metrics: list[Any],
        configuration: Any = None,
    ) -> MetricsTestCase:
        """Return a case's metrics, given those of its samples."""

    def compute_test_case_plots(
        self,
        test_case: TestCase,
        inferences: Inferences,
        metrics: list[Any],
        configuration: Any = None,
    ) -> list[Plot] | None:
        """Return a case's plots, if it has any."""
        return None

    def compute_test_suite_metrics(
        self, test_suite: TestSuite, metrics: list[tuple[TestCase, Any]], configuration: Any = None
    ) -> MetricsTestSuite | None:
        """Return the suite's metrics, if it has any, given those of its cases."""
        return None


class TestCases:
    """Splits the lists of the function form by case. `test` makes one for each call."""

    __test__ = False

    def __init__(self, suite: TestSuite, key: Callable[[Any], str]) -> None:
        self._suite = suite
        self._key = key

    def iter(
        self,
        test_samples: Sequence[Any],
        ground_truths: Sequence[Any],
        inferences: Sequence[Any],
        metrics_test_sample: Sequence[Any],
    ) -> Iterator[tuple[TestCase, list[Any], list[Any], list[Any], list[Any]]]:
        """Yield each case with its part of the four lists, which must run in step."""
        columns = (test_samples, ground_truths, inferences, metrics_test_sample)
        lengths = [len(column) for column in columns]
        if len(set(lengths)) > 1:
            raise LinkwrightError(f"TestCases.iter needs four lists of one length, not {lengths}")
        place_of = {self._key(sample): place for place, sample in enumerate(test_samples)}
        for case, members in self._suite.load_test_samples():
            places = [place_of[key] for key in map(self._key, members) if key in place_of]
            samples, truths, answers, metrics = ([part[i] for i in places] for part in columns)
            yield case, samples, truths, answers, metrics


# The function form, without a configuration and with one.
BasicEvaluatorFunction: TypeAlias = (
    Callable[[list[Any], list[Any], list[Any], TestCases], EvaluationResults | None]
    | Callable[[list[Any], list[Any], list[Any], TestCases, Any], EvaluationResults | None]
)


def no_op_evaluator(
    test_samples: list[Any], ground_truths: list[Any], inferences: list[Any], test_cases: TestCases
) -> EvaluationResults:
    """Compute nothing, so that a run only stores its inferences."""
    return EvaluationResults([], [])
