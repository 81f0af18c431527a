"""Paired tests of two systems on the same units, and Holm's (1979) correction."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from linkwright.core.arrays import Floats
from linkwright.eval.metric import Metric
from linkwright.eval.report import EvaluationReport
from linkwright.eval.stats.confidence import Interval, difference_interval, interval_records
from linkwright.eval.stats.resampling import UnitSums

_ROUNDING = 1e-12


@dataclass(frozen=True, kw_only=True)
class PairedTest:
    """One metric of a `system` against a `baseline`.

    Args:
        before: The baseline's value.
        after: The system's value.
        interval: Of `difference`, which is `after - before`. It is not corrected.
        p_value: Two-sided, from swapping the two outputs unit by unit.
        p_adjusted: After Holm's correction.
        verdict: `better`, `worse` or `unclear`, by `p_adjusted`.
        wins: The units, such as sources or documents, on which the system scores better.
        column: With `value` and `size`, the slice that was tested; `None` for all the items.
    """

    baseline: str
    system: str
    metric: str
    before: float
    after: float
    difference: float
    interval: Interval
    p_value: float
    p_adjusted: float
    verdict: str
    wins: int
    ties: int
    losses: int
    higher_is_better: bool
    column: str | None = None
    value: str | None = None
    size: int | None = None

    def to_dict(self) -> dict[str, Any]:
        """Return the test ready for JSON."""
        fields = {name: value for name, value in asdict(self).items() if value is not None}
        return fields | interval_records({"interval": self.interval})


def paired_tests(
    names: tuple[str, str],
    reports: tuple[EvaluationReport, EvaluationReport],
    metrics: Sequence[str],
    *,
    confidence: float,
    resamples: int,
    seed: int,
) -> list[PairedTest]:
    """Test the second report against the first. `corrected` gives the verdicts."""
    rules = {name: [report.definitions[name] for report in reports] for name in metrics}
    units = UnitSums.of([r.outcomes for r in reports], (m for two in rules.values() for m in two))
    totals = [sums.sum(axis=0) for sums in units.sums]
    moved, chances = units.swaps(resamples, seed)
    resampled = units.bootstrap(seed)
    tests = []
    for name, (old, new) in rules.items():
        # A macro average reads each system's own labels. Using both rules keeps the test fair.
        gaps = np.abs(
            sum(
                units.score(rule, totals[1] - moved) - units.score(rule, totals[0] + moved)
                for rule in ([old] if old.columns == new.columns else [old, new])
            )
        )
        as_large = gaps >= gaps[0] - _ROUNDING
        p_value = 1.0 if as_large.all() else min(float(chances[as_large].sum()), 1.0)
        before, after = float(units.score(old, totals[0])), float(units.score(new, totals[1]))
        draws = units.score(new, resampled[1]) - units.score(old, resampled[0])
        gains = _merit(units, new, units.sums[1]) - _merit(units, old, units.sums[0])
        wins, losses = int((gains > _ROUNDING).sum()), int((gains < -_ROUNDING).sum())
        count = units.effective_units(old)
        tests.append(
            PairedTest(
                baseline=names[0],
                system=names[1],
                metric=name,
                before=before,
                after=after,
                difference=after - before,
                interval=difference_interval(old, after - before, draws, count, confidence),
                p_value=p_value,
                p_adjusted=p_value,
                verdict="unclear",
                wins=wins,
                ties=len(gains) - wins - losses,
                losses=losses,
                higher_is_better=old.higher_is_better,
            )
        )
    return tests


def corrected(tests: Sequence[PairedTest], alpha: float) -> list[PairedTest]:
    """Correct a family of tests together, and give each its verdict."""

    def verdict(test: PairedTest, p_adjusted: float) -> str:
        if p_adjusted > alpha or test.difference == 0:
            return "unclear"
        return "better" if (test.difference > 0) == test.higher_is_better else "worse"

    adjusted = holm([test.p_value for test in tests])
    return [
        replace(test, p_adjusted=p, verdict=verdict(test, p))
        for test, p in zip(tests, adjusted, strict=True)
    ]


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values so that a level holds for all of them at once.

    >>> holm([0.04, 0.01, 0.03])
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values)
    scaled = np.asarray(p_values, np.float64)[order] * np.arange(len(order), 0, -1)
    adjusted = np.minimum(np.maximum.accumulate(scaled), 1)[np.argsort(order)]
    return [float(p) for p in adjusted]


def _merit(units: UnitSums, metric: Metric, sums: Floats) -> Floats:
    """Score each unit, higher being better. A unit with nothing to get wrong is perfect."""
    scores = units.score(metric, sums)
    best = metric.bounds[metric.higher_is_better]
    if np.isfinite(best):
        counted = sums[:, [units.columns.index(name) for name in metric.columns]].any(axis=1)
        scores = np.where(counted, scores, best)
    return scores if metric.higher_is_better else -scores
