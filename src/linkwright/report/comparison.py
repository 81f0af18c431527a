"""The page of a comparison."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from linkwright.core.system.files import PathLike
from linkwright.eval.plots import CurvePlot, Plot, plots_of
from linkwright.eval.stats.comparison import Change, Comparison
from linkwright.eval.stats.paired import PairedTest
from linkwright.report.charts import drawn
from linkwright.report.evaluation import MOST_SLICES, lead_metric
from linkwright.report.items import MOST_ROWS, Items, tabulate, with_both_sides
from linkwright.report.page import write_page
from linkwright.report.ranges import Scale

_SUMMARY_METRICS = 3


@dataclass(frozen=True)
class _Pair:
    change: Change
    lead: PairedTest
    tests: list[PairedTest]
    slices: list[PairedTest]
    changed: Items


def write_comparison(comparison: Comparison, path: PathLike, *, title: str = "Comparison") -> None:
    """Write the verdicts, moved slices and changed items as one HTML file that works offline."""
    reports = comparison.reports
    metrics = list(dict.fromkeys(test.metric for test in comparison.tests))
    lead = lead_metric(metrics) or ""
    first, *others = (report.notes for report in reports.values())
    shared = [note for note in first if all(note in notes for notes in others)]
    own = [f"{name}: {n}" for name, r in reports.items() for n in r.notes if n not in shared]
    write_page(
        "comparison.html",
        path,
        title=title,
        comparison=comparison,
        level=f"{100 * comparison.confidence:g}%",
        metrics=[lead, *(name for name in metrics if name != lead)][:_SUMMARY_METRICS],
        lead=lead,
        scale=Scale.covering(
            (end for found in comparison.intervals.values() for end in found[lead]),
            reports[comparison.baseline].definitions[lead].bounds,
        ),
        notes=shared + own,
        pairs=[_pair(comparison, change, lead) for change in comparison.changes],
        around_zero=_around_zero,
        most_slices=MOST_SLICES,
        plots=drawn(_overlaid(comparison), list(reports)),
    )


def _pair(comparison: Comparison, change: Change, lead: str) -> _Pair:
    tests, slices = (
        [t for t in found if (t.baseline, t.system) == (change.baseline, change.system)]
        for found in (comparison.tests, comparison.slices)
    )
    sides = (("broken", change.broken, change.system), ("fixed", change.fixed, change.baseline))
    changed = pl.concat(
        [
            with_both_sides(rows, comparison.reports[name].outcomes).with_columns(
                error="outcome", outcome=pl.lit(word)
            )
            for word, rows, name in sides
        ],
        how="diagonal_relaxed",
    )
    items = tabulate(changed, most=max(MOST_ROWS // len(comparison.changes), 2))
    # Moves beyond chance come first, so that a long list never cuts them.
    slices.sort(key=lambda test: test.verdict == "unclear")
    return _Pair(change, next(t for t in tests if t.metric == lead), tests, slices, items)


def _around_zero(tests: Sequence[PairedTest]) -> Scale:
    reach = Scale.covering((abs(end) for test in tests for end in test.interval), (0, 0)).high
    return Scale(-reach, reach)


def _overlaid(comparison: Comparison) -> list[Plot]:
    """Put the systems' curves of each kind on shared axes."""
    merged: dict[tuple[str, str], CurvePlot] = {}
    for name, report in comparison.reports.items():
        for plot in plots_of(report):
            if isinstance(plot, CurvePlot):
                key, named = (plot.title, plot.x_label), replace(plot.curves[0], label=name)
                earlier = merged[key].curves if key in merged else ()
                merged[key] = replace(plot, curves=[*earlier, named])
    return list(merged.values())
