"""The page of one evaluation."""

from collections.abc import Iterable, Sequence

from linkwright.core.links import Links
from linkwright.core.system.files import PathLike
from linkwright.eval.plots import plots_of
from linkwright.eval.report import EvaluationReport
from linkwright.eval.stats.confidence import intervals
from linkwright.eval.stats.slicing import Slice
from linkwright.eval.stats.slicing import slices as slices_of
from linkwright.report.charts import drawn
from linkwright.report.items import count_outcomes, tabulate, with_both_sides
from linkwright.report.page import write_page
from linkwright.report.ranges import Scale

MOST_SLICES = 50


def write_evaluation(
    report: EvaluationReport,
    path: PathLike,
    *,
    title: str = "Evaluation",
    slices: Sequence[Slice] | None = None,
    confidence: float = 0.95,
    seed: int = 0,
    links: Links | None = None,
) -> None:
    """Write the figures, slices, plots and errors as one HTML file that works offline.

    Args:
        slices: The slices to show, made at the same `confidence`. By default, every built-in one
            that applies.
        links: The links that were scored, to show the evidence beside each error.
    """
    bounds = intervals(report, confidence=confidence, seed=seed)
    if slices is None:
        slices = slices_of(report, confidence=confidence, seed=seed)
    lead = lead_metric(report.definitions)
    outcomes = count_outcomes(report.outcomes)
    errors = with_both_sides(report.errors(), report.outcomes)
    scales = {
        name: Scale.covering([report.metrics[name], *bounds.get(name, ())], metric.bounds)
        for name, metric in report.definitions.items()
    }
    write_page(
        "evaluation.html",
        path,
        title=title,
        report=report,
        intervals=bounds,
        level=f"{100 * confidence:g}%",
        scales=scales,
        lead=lead,
        outcomes=outcomes,
        counts={name: n for name, n in report.counts.items() if outcomes.get(name) != n},
        slices=_worst_first(report, slices, lead),
        most_slices=MOST_SLICES,
        plots=drawn(plots_of(report)),
        errors=tabulate(errors, links=links),
    )


def lead_metric(names: Iterable[str]) -> str | None:
    """Choose the one figure that best sums up a result."""
    given = list(names)
    return next((name for name in ("f1", "MRR", *given) if name in given), None)


def _worst_first(
    report: EvaluationReport, slices: Sequence[Slice], lead: str | None
) -> dict[str, list[Slice]]:
    if lead is None:
        return {}
    sign = 1 if report.definitions[lead].higher_is_better else -1
    columns: dict[str, list[Slice]] = {}
    for part in sorted(slices, key=lambda s: (sign * (s.report.metrics[lead] or 0), -s.size)):
        columns.setdefault(part.column, []).append(part)
    return columns
