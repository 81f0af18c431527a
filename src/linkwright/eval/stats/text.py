"""Intervals, slices and comparisons as plain text for a terminal."""

from collections.abc import Mapping, Sequence
from itertools import groupby

import polars as pl

from linkwright.eval.report import EvaluationReport
from linkwright.eval.stats.comparison import Change, Comparison
from linkwright.eval.stats.confidence import Interval
from linkwright.eval.stats.paired import PairedTest
from linkwright.eval.stats.slicing import Slice
from linkwright.eval.text import format_details, format_errors, printable, text_table

_FIRST_ITEMS = 5
_UNCLEAR_SLICES = 5


def format_scores(
    report: EvaluationReport, intervals: Mapping[str, Interval], confidence: float
) -> str:
    """Return the report's text, with an interval beside each metric."""
    rules = {name: metric.rule for name, metric in report.definitions.items()}
    rows = [
        (name, value, _range(intervals[name]) if name in intervals else None, rules.get(name, ""))
        for name, value in report.metrics.items()
    ]
    table = text_table([("metric", "value", _heading(confidence), "rule"), *rows], right={1})
    return f"{table}\n\n{format_details(report)}".rstrip()


def format_slices(slices: Sequence[Slice]) -> str:
    """Return one table per column."""
    tables = []
    for column, group in groupby(slices, lambda part: part.column):
        parts = list(group)
        rows = [(p.value, f"{p.size:,}", *_scores(p.report, p.intervals)) for p in parts]
        tables.append(text_table([(column, "items", *parts[0].report.metrics), *rows], right={1}))
    return "\n\n".join(tables) or "No slices apply."


def format_comparison(comparison: Comparison, *, every_item: bool = False) -> str:
    """Return each system's scores, then each pair's tests, slices and changed items."""
    names = list(dict.fromkeys(test.metric for test in comparison.tests))
    rows = [
        (name, *_scores(report, comparison.intervals[name], names))
        for name, report in comparison.reports.items()
    ]
    sections = [text_table([("system", *names), *rows])]
    for change in comparison.changes:
        sections += _pair_sections(comparison, change, every_item)
    notes = [
        f"Intervals are {comparison.confidence * 100:g}%. p is from a paired randomisation test; "
        f"tests corrected together: {len(comparison.tests)}.",
        *_notes(comparison.reports),
    ]
    return "\n\n".join([*sections, "\n".join(map(printable, notes))])


def _pair_sections(comparison: Comparison, change: Change, every_item: bool) -> list[str]:
    tests, slices = (
        [t for t in family if (t.baseline, t.system) == (change.baseline, change.system)]
        for family in (comparison.tests, comparison.slices)
    )
    header = ("change", _heading(comparison.confidence), "p", "Holm p", "verdict")
    rows = [(t.metric, *_test_cells(t), t.wins, t.ties, t.losses) for t in tests]
    table = text_table([("metric", *header, "wins", "ties", "losses"), *rows], right={1, 6, 7, 8})
    sections = [f"{printable(change.system)} against {printable(change.baseline)}\n{table}"]
    moved = [t for t in slices if t.verdict != "unclear"]
    moved += [t for t in slices if t.verdict == "unclear" and t.difference][:_UNCLEAR_SLICES]
    if moved:
        lines = [(f"{t.column} = {t.value}", t.size, t.before, *_test_cells(t)) for t in moved]
        table = text_table([("slice", "items", "before", *header), *lines], right={1, 3})
        sections.append(f"Slices that moved, by {moved[0].metric}\n{table}")
    limit = None if every_item else _FIRST_ITEMS
    return [
        *sections,
        _items("Fixed", change.fixed, change.baseline, limit),
        _items("Broken", change.broken, change.system, limit),
    ]


def _items(word: str, rows: pl.DataFrame, system: str, limit: int | None) -> str:
    if rows.is_empty():
        return f"{word}: 0"
    shown = rows[:limit]
    which = "The errors" if shown.height == rows.height else f"The first {shown.height} errors"
    table = format_errors(EvaluationReport({}, outcomes=shown))
    return f"{word}: {rows.height:,}. {which} of {printable(system)}:\n{table}"


def _notes(reports: Mapping[str, EvaluationReport]) -> list[str]:
    notes = (
        note if all(note in other.notes for other in reports.values()) else f"{name}: {note}"
        for name, report in reports.items()
        for note in report.notes
    )
    return list(dict.fromkeys(notes))


def _test_cells(test: PairedTest) -> tuple[str, ...]:
    p_values = ("<0.0001" if p < 1e-4 else f"{p:.4f}" for p in (test.p_value, test.p_adjusted))
    return f"{test.difference:+.4f}", _range(test.interval, "+"), *p_values, test.verdict


def _scores(
    report: EvaluationReport, intervals: Mapping[str, Interval], names: Sequence[str] = ()
) -> list[str]:
    return [f"{report.metrics[n]:.4f} {_range(intervals[n])}" for n in names or report.metrics]


def _range(interval: Interval, sign: str = "") -> str:
    return f"[{interval[0]:{sign}.4f}, {interval[1]:{sign}.4f}]"


def _heading(confidence: float) -> str:
    return f"{confidence * 100:g}% interval"
