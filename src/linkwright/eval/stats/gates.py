"""Conditions that make an evaluation a CI gate. Each failure is one sentence."""

import math
from collections.abc import Iterable, Mapping

from linkwright.core.errors import LinkwrightError
from linkwright.eval.report import EvaluationReport
from linkwright.eval.stats.comparison import Comparison


def parse_floors(given: Iterable[str]) -> dict[str, float]:
    """Read `METRIC=VALUE` conditions. Of two for one metric, the higher holds.

    >>> parse_floors(["f1=0.9", "Hits@1=85%"])
    {'f1': 0.9, 'Hits@1': 0.85}
    """
    floors: dict[str, float] = {}
    for condition in (part for text in given for part in text.split(",")):
        name, _, number = (part.strip() for part in condition.rpartition("="))
        try:
            floor = float(f"{number[:-1]}e-2" if number.endswith("%") else number)
        except ValueError:
            floor = math.nan
        if not name or not math.isfinite(floor):
            cause = f"expects METRIC=VALUE, such as f1=0.9, not {condition!r}"
            raise LinkwrightError(f"--fail-under {cause}")
        floors[name] = max(floor, floors.get(name, floor))
    return floors


def under_floors(report: EvaluationReport, floors: Mapping[str, float]) -> list[str]:
    """Say which metrics are under their floor. A floor that could never hold is an error."""
    failures = []
    for given, floor in floors.items():
        name = metric_named(given, report)
        if metric := report.definitions.get(name):
            if not metric.higher_is_better:
                raise LinkwrightError(f"--fail-under cannot gate {name}, where lower is better")
            low, high = metric.bounds
            if not low <= floor <= high:
                raise LinkwrightError(
                    f"--fail-under: {name} runs from {low:g} to {high:g}, not to {floor:g}"
                )
        if (value := report.metrics[name]) is None:
            failures.append(f"{name} is unknown, and must be at least {floor:g}")
        elif value < floor and not math.isclose(value, floor, rel_tol=1e-12):
            shown = f"{value:.4f}" if round(value, 4) < floor else repr(value)
            failures.append(f"{name} is {shown}, under {floor:g}")
    return failures


def comparison_failures(
    comparison: Comparison, floors: Mapping[str, float], *, on_regression: bool
) -> list[str]:
    """Gate every system but the baseline, which is only there to be compared with."""
    failures = [
        f"{name}: {failure}"
        for name, report in comparison.reports.items()
        if name != comparison.baseline
        for failure in under_floors(report, floors)
    ]
    if on_regression:
        failures += [
            f"{test.system}: {test.metric} went from {test.before:.4f} in {test.baseline} "
            f"to {test.after:.4f} (adjusted p = {test.p_adjusted:.2g})"
            for test in comparison.regressions()
        ]
    return failures


def metric_named(given: str, report: EvaluationReport) -> str:
    """Find a metric, whatever the case of its name."""
    for name in (given, *report.metrics):
        if name in report.metrics and name.casefold() == given.casefold():
            return name
    raise LinkwrightError(f"there is no metric {given!r}: choose from {', '.join(report.metrics)}")
