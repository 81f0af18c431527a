"""Several systems on the same gold: what changed, where, and whether it is more than chance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations
from typing import Any

import polars as pl

from linkwright.core.errors import LinkwrightError
from linkwright.core.system.progress import track
from linkwright.eval.calibration import CALIBRATION_ERROR
from linkwright.eval.report import EvaluationReport
from linkwright.eval.stats.changes import changed_items
from linkwright.eval.stats.confidence import Interval, interval_records, intervals
from linkwright.eval.stats.paired import PairedTest, corrected, paired_tests
from linkwright.eval.stats.slicing import built_in_columns, split
from linkwright.eval.text import error_records

_RESAMPLES = 9_999
_RESAMPLES_PER_TEST = 100  # so that the smallest p-value survives the correction


@dataclass(frozen=True, eq=False)
class Change:
    """How one `system` differs from a `baseline`, item by item.

    Args:
        fixed: One of the baseline's errors for each item that only the system gets right.
        broken: One of the system's errors for each item that only the baseline gets right.
    """

    baseline: str
    system: str
    fixed: pl.DataFrame = field(repr=False)
    broken: pl.DataFrame = field(repr=False)


@dataclass(frozen=True, eq=False)
class Comparison:
    """What `compare` returns.

    Args:
        reports: Each system's report by name, the baseline first.
        intervals: Each system's interval for each metric.
        tests: One per pair of systems and metric, corrected together.
        slices: One test per pair and slice on the main metric, corrected together, with the
            largest move first.
        changes: The items fixed and broken, per pair.
    """

    reports: dict[str, EvaluationReport]
    intervals: dict[str, dict[str, Interval]]
    tests: list[PairedTest]
    slices: list[PairedTest]
    changes: list[Change]
    confidence: float

    @property
    def baseline(self) -> str:
        """The name of the first system."""
        return next(iter(self.reports))

    def regressions(self) -> list[PairedTest]:
        """Return the tests in which a system is worse than the baseline, beyond chance."""
        return [t for t in self.tests if t.baseline == self.baseline and t.verdict == "worse"]

    def to_dict(self) -> dict[str, Any]:
        """Return everything ready for JSON."""
        return {
            "baseline": self.baseline,
            "confidence": self.confidence,
            "systems": {
                name: {**report.to_dict(), "intervals": interval_records(self.intervals[name])}
                for name, report in self.reports.items()
            },
            "tests": [test.to_dict() for test in self.tests],
            "slices": [test.to_dict() for test in self.slices],
            "changes": [
                {
                    "baseline": change.baseline,
                    "system": change.system,
                    "fixed": error_records(EvaluationReport({}, outcomes=change.fixed)),
                    "broken": error_records(EvaluationReport({}, outcomes=change.broken)),
                }
                for change in self.changes
            ],
        }


def compare(
    reports: Mapping[str, EvaluationReport],
    *,
    metrics: Sequence[str] | None = None,
    by: Sequence[str] | None = None,
    all_pairs: bool = False,
    confidence: float = 0.95,
    seed: int = 0,
) -> Comparison:
    """Test each system against the first. All must have been scored on the same gold.

    Args:
        metrics: The metrics to test; by default all but `calibration_error`. Slices are tested on
            the first, or by default on `f1` or `MRR`.
        by: The columns to slice by, as in `slices`. By default, the built-in ones but
            `candidates`, which puts different items in each system's slices.
        all_pairs: Test every system against every earlier one.
        confidence: Of the intervals. Tests are at the level `1 - confidence`.
    """
    if len(reports) < 2:
        raise LinkwrightError(f"a comparison needs at least two systems, not {len(reports)}")
    names = _metric_names(reports, metrics)
    reports = _on_shared_units(reports)
    found = {name: intervals(r, confidence=confidence, seed=seed) for name, r in reports.items()}
    first = next(iter(reports))
    pairs = [pair for pair in combinations(reports, 2) if all_pairs or pair[0] == first]
    test = partial(paired_tests, confidence=confidence, seed=seed)
    resamples = _resamples(len(pairs) * len(names))
    tests = [
        result
        for a, b in track(pairs, "Testing")
        for result in test((a, b), (reports[a], reports[b]), names, resamples=resamples)
    ]
    main = names[0] if metrics else next((n for n in ("f1", "MRR") if n in names), names[0])
    parts = _paired_slices(reports, pairs, by)
    moved = [
        replace(result, column=column, value=value, size=two[0].outcomes.height)
        for pair, column, value, two in track(parts, "Testing slices")
        for result in test(pair, two, [main], resamples=_resamples(len(parts)))
    ]
    return Comparison(
        reports,
        found,
        corrected(tests, 1 - confidence),
        sorted(corrected(moved, 1 - confidence), key=lambda result: -abs(result.difference)),
        [Change(a, b, *changed_items(reports[a].outcomes, reports[b].outcomes)) for a, b in pairs],
        confidence,
    )


def _resamples(tests: int) -> int:
    return min(max(_RESAMPLES, _RESAMPLES_PER_TEST * tests), 10 * _RESAMPLES)


def _metric_names(
    reports: Mapping[str, EvaluationReport], wanted: Sequence[str] | None
) -> list[str]:
    first, *others = (report.definitions for report in reports.values())
    shared = [name for name in first if all(name in other for other in others)]
    if not shared:
        raise LinkwrightError("the systems share no metric that derives from their items")
    usual = [name for name in shared if name != CALIBRATION_ERROR.name]
    names = list(dict.fromkeys([wanted] if isinstance(wanted, str) else wanted or usual))
    for name in names:
        if name not in shared:
            raise LinkwrightError(f"cannot compare on {name!r}: choose from {', '.join(shared)}")
    return names


def _on_shared_units(reports: Mapping[str, EvaluationReport]) -> dict[str, EvaluationReport]:
    """Give a source one unit everywhere, though only some files may name its document."""
    frames = [report.outcomes for report in reports.values()]
    if not all("source_id" in rows.columns for rows in frames):
        return dict(reports)
    units = pl.concat([rows.select("source_id", pl.col("unit").cast(pl.String)) for rows in frames])
    named = units.filter(pl.col("unit") != pl.col("source_id")).unique("source_id", keep="first")
    if named.is_empty():
        return dict(reports)
    unit = pl.col("source_id").replace(named["source_id"], named["unit"])
    return {
        name: replace(report, outcomes=report.outcomes.with_columns(unit=unit))
        for name, report in reports.items()
    }


def _paired_slices(
    reports: Mapping[str, EvaluationReport],
    pairs: Sequence[tuple[str, str]],
    by: Sequence[str] | None,
) -> list[tuple[tuple[str, str], str, str, tuple[EvaluationReport, EvaluationReport]]]:
    columns = shared_columns(reports) if by is None else [by] if isinstance(by, str) else by
    found = []
    for column in dict.fromkeys(columns):
        parts = dict(zip(reports, split(list(reports.values()), column), strict=True))
        for a, b in pairs:
            found += [
                ((a, b), column, value, (part, parts[b][value]))
                for value, part in parts[a].items()
                if value in parts[b]
            ]
    return found


def shared_columns(reports: Mapping[str, EvaluationReport]) -> list[str]:
    """Name the built-in slices on which all these systems can be compared."""
    first, *others = map(built_in_columns, reports.values())
    return [c for c in first if c != "candidates" and all(c in other for other in others)]
