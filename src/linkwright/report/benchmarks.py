"""The page of a benchmark: a table for each task, and quality against time."""

from collections.abc import Iterable
from dataclasses import dataclass

from linkwright.core.system.files import PathLike
from linkwright.eval.harness.runs import BenchmarkResult
from linkwright.eval.plots import AxisConfig, Curve, CurvePlot
from linkwright.report.charts import drawn
from linkwright.report.page import words, write_page
from linkwright.report.ranges import Scale

_SHORTEST_TIME = 1e-3  # a log axis has no zero


@dataclass(frozen=True)
class _Task:
    name: str
    results: list[BenchmarkResult]

    @property
    def metrics(self) -> list[str]:
        return list(dict.fromkeys(name for result in self.results for name in result.metrics))

    @property
    def lead(self) -> str | None:
        return "f1" if "f1" in self.metrics else next(iter(self.metrics), None)

    @property
    def datasets(self) -> dict[str, list[BenchmarkResult]]:
        grouped: dict[str, list[BenchmarkResult]] = {}
        for result in self.results:
            grouped.setdefault(result.run.dataset, []).append(result)
        return grouped

    @property
    def scale(self) -> Scale:
        return Scale.covering(result.metrics.get(self.lead or "") for result in self.results)

    def best(self, dataset: str, name: str) -> float | None:
        """Return the best value among rivals, where the metric declares which way is better."""
        results = self.datasets[dataset]
        values = [value for r in results if (value := r.metrics.get(name)) is not None]
        declared = [
            r.report.definitions[name] for r in results if r.report and name in r.report.definitions
        ]
        if len(values) < 2 or not declared:
            return None
        return max(values) if declared[0].higher_is_better else min(values)

    def plots(self) -> list[CurvePlot]:
        lead, plots = self.lead or "", []
        for dataset, results in self.datasets.items():
            points = [
                Curve([max(result.seconds, _SHORTEST_TIME)], [value], result.run.linker)
                for result in results
                if (value := result.metrics.get(lead)) is not None
            ]
            if len(points) > 1:
                title = f"{words(lead)} against time on {dataset}"
                plots.append(CurvePlot(title, "Seconds", words(lead), points, AxisConfig("log")))
        return plots


def write_benchmarks(
    results: Iterable[BenchmarkResult], path: PathLike, *, title: str = "Benchmarks"
) -> None:
    """Write each task's scores, times and failures as one HTML file that works offline."""
    tasks: dict[str, _Task] = {}
    for result in results:
        tasks.setdefault(result.run.task, _Task(result.run.task, [])).results.append(result)
    sections = [
        (task, drawn(task.plots(), [result.run.linker for result in task.results]))
        for task in tasks.values()
    ]
    write_page("benchmarks.html", path, title=title, sections=sections)
