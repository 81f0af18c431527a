"""A finished run: its inferences, metrics and plots, in memory and on disk."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import polars as pl

from linkwright.core.errors import LinkwrightError
from linkwright.core.system.files import PathLike
from linkwright.eval.plots import Plot
from linkwright.eval.suites.cases import Inferences, Model, TestCase, TestSuite
from linkwright.eval.suites.codec import Codec
from linkwright.eval.suites.evaluation import CaseResult, SuiteResult
from linkwright.eval.suites.evaluators import EvaluatorConfiguration
from linkwright.eval.suites.folder import read_results, write_results
from linkwright.eval.suites.metrics import field_values, figures

Case: TypeAlias = TestCase | str
Configuration: TypeAlias = EvaluatorConfiguration | str | None

_PLACE = ["configuration", "test_case", "group", "row", "metric"]
_TABLE = pl.Schema(
    dict.fromkeys(_PLACE, pl.String())
    | {"value": pl.Float64(), "n": pl.Int64(), "margin": pl.Float64()}
)


@dataclass(frozen=True, eq=False)
class SuiteRun:
    """What `test` returns. Name a case or a configuration by itself or by its name.

    The configuration may be left out where there is only one.

    Args:
        evaluator: Its display name.
    """

    folder: Path
    model: Model
    test_suite: TestSuite
    evaluator: str
    _inferences: dict[str, list[Any]] = field(repr=False)
    _results: dict[str | None, SuiteResult] = field(repr=False)

    @classmethod
    def open(cls, folder: PathLike) -> "SuiteRun":
        """Read a stored run. Import your dataclasses first, or get look-alikes in their place."""
        run: SuiteRun = read_results(Path(folder), lambda data: _decode(Path(folder), data))
        return run

    @property
    def configurations(self) -> list[str]:
        """The display names of the configurations."""
        return [name for name in self._results if name is not None]

    def inferences(self, test_case: Case) -> Inferences:
        """Return a case's `(sample, ground_truth, inference)`."""
        case = self._case(test_case)
        answers = zip(case.test_samples, self._inferences[case.name], strict=True)
        return [(sample, truth, inference) for (sample, truth), inference in answers]

    def sample_metrics(
        self, test_case: Case, configuration: Configuration = None
    ) -> list[tuple[Any, Any]]:
        """Return a case's `(sample, metrics)`."""
        return self._case_result(test_case, configuration).sample_metrics

    def case_metrics(self, test_case: Case, configuration: Configuration = None) -> Any:
        """Return a case's `MetricsTestCase`, or `None` where the evaluator gave none."""
        return self._case_result(test_case, configuration).metrics

    def plots(self, test_case: Case, configuration: Configuration = None) -> list[Plot]:
        """Return a case's plots."""
        return self._case_result(test_case, configuration).plots

    def suite_metrics(self, configuration: Configuration = None) -> Any:
        """Return the `MetricsTestSuite`, or `None` where the evaluator gave none."""
        return self._result(configuration).metrics

    def table(self, *, confidence: float = 0.95) -> pl.DataFrame:
        """List every number of every case, with its sample size and margin of error.

        The columns are `configuration`, `test_case`, `group` and `row` (a nested row's field and
        name), `metric`, `value`, `n` and `margin`. A fraction from 0 to 1 is taken for a share of
        `n` independent items; other numbers, and one named `threshold`, have no margin.
        """
        rows = [
            (configuration, name, *figure)
            for configuration, result in self._results.items()
            for name, case in result.cases.items()
            if case.metrics is not None
            for figure in figures(case.metrics, len(self._inferences[name]), confidence)
        ]
        return pl.DataFrame(rows, schema=_TABLE, orient="row")

    def changes(self, baseline: "SuiteRun", *, confidence: float = 0.95) -> pl.DataFrame:
        """Set each number beside another run's: `baseline`, `change`, `margin` and `significant`.

        The margin treats the runs as independent, which is cautious where they share samples.
        """
        before = baseline.table(confidence=confidence).select(
            *_PLACE, baseline="value", other="margin"
        )
        change = pl.col("value") - pl.col("baseline")
        margin = (pl.col("margin") ** 2 + pl.col("other") ** 2).sqrt()
        return (
            self.table(confidence=confidence)
            .join(before, on=_PLACE, how="left", nulls_equal=True, maintain_order="left")
            .select(
                *_PLACE,
                "value",
                "baseline",
                change=change,
                margin=margin,
                significant=change.abs() > margin,
            )
        )

    def _case(self, test_case: Case) -> TestCase:
        name = test_case.name if isinstance(test_case, TestCase) else test_case
        cases = {case.name: case for case in self.test_suite.test_cases}
        if name not in cases:
            raise LinkwrightError(f"no test case {name!r}: the run has {list(cases)}")
        return cases[name]

    def _result(self, configuration: Configuration) -> SuiteResult:
        if isinstance(configuration, EvaluatorConfiguration):
            configuration = configuration.display_name()
        if configuration is None and len(self._results) == 1:
            (configuration,) = self._results
        if configuration not in self._results:
            raise LinkwrightError(
                f"name one of the configurations {self.configurations}, not {configuration!r}"
            )
        return self._results[configuration]

    def _case_result(self, test_case: Case, configuration: Configuration) -> CaseResult:
        return self._result(configuration).cases[self._case(test_case).name]


def store(run: SuiteRun, codec: Codec, key: Callable[[Any], str]) -> None:
    """Write all that `SuiteRun.open` needs, with each sample, truth and inference held once."""
    values: dict[str, Any] = {}

    def hold(value: Any) -> str:
        if key(value) not in values:
            values[key(value)] = codec.encode(value)
        return key(value)

    def case_result(result: CaseResult) -> dict[str, Any]:
        pairs = [[hold(sample), codec.encode(metrics)] for sample, metrics in result.sample_metrics]
        return {"samples": pairs, "totals": codec.encode([result.metrics, result.plots])}

    suite = run.test_suite
    cases = [
        {
            "name": case.name,
            "description": case.description,
            "rows": [list(map(hold, row)) for row in run.inferences(case)],
        }
        for case in suite.test_cases
    ]
    results = [
        {
            "configuration": configuration,
            "metrics": codec.encode(result.metrics),
            "cases": {name: case_result(case) for name, case in result.cases.items()},
        }
        for configuration, result in run._results.items()
    ]
    content = {
        "model": codec.encode(field_values(run.model) | {"infer": None}),
        "suite": {"name": suite.name, "description": suite.description},
        "evaluator": run.evaluator,
    }
    write_results(run.folder, content | {"cases": cases, "results": results, "values": values})


def _decode(folder: Path, data: Mapping[str, Any]) -> SuiteRun:
    decode = Codec(stand_ins=True).decode
    values = {key: decode(value) for key, value in data["values"].items()}

    def case_result(stored: Mapping[str, Any]) -> CaseResult:
        pairs = [(values[key], decode(metrics)) for key, metrics in stored["samples"]]
        return CaseResult(pairs, *decode(stored["totals"]))

    cases, inferences = [], {}
    for case in data["cases"]:
        pairs = [(values[sample], values[truth]) for sample, truth, _ in case["rows"]]
        cases.append(TestCase(case["name"], pairs, description=case["description"]))
        inferences[case["name"]] = [values[inference] for *_, inference in case["rows"]]
    results = {
        result["configuration"]: SuiteResult(
            {name: case_result(case) for name, case in result["cases"].items()},
            decode(result["metrics"]),
        )
        for result in data["results"]
    }
    model, suite = Model(**decode(data["model"])), TestSuite(test_cases=cases, **data["suite"])
    return SuiteRun(folder, model, suite, data["evaluator"], inferences, results)
