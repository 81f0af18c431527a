"""Confidence intervals from a bootstrap over units.

Percentiles of the resamples are too narrow with few units, and have no width at 0 or 100%. So the
bootstrap gives the variance, which becomes an effective sample size (Korn and Graubard, Survey
Methodology 1998) for Wilson's (1927) interval, with Student's t for the number of units.
"""

import math
from typing import TypeAlias

from scipy.special import stdtrit

from linkwright.core.arrays import Floats
from linkwright.core.errors import LinkwrightError
from linkwright.eval.metric import Metric
from linkwright.eval.report import EvaluationReport
from linkwright.eval.stats.resampling import UnitSums

Interval: TypeAlias = tuple[float, float]

_FEWEST_UNITS = 1.2
_NO_SPREAD = 1e-12


def intervals(
    report: EvaluationReport, *, confidence: float = 0.95, seed: int = 0
) -> dict[str, Interval]:
    """Return `(low, high)` for each metric that derives from the outcomes.

    Items that share a `unit`, such as a document, are resampled together. One unit says nothing
    about the next, so its interval is the metric's whole range.

    >>> from linkwright.eval import Evaluator
    >>> gold = [(f"e{n}", f"t{n}") for n in range(20)]
    >>> [round(end, 2) for end in intervals(Evaluator.evaluate_pairs(gold, gold))["f1"]]
    [0.82, 1.0]
    """
    if not 0 < confidence < 1:
        raise LinkwrightError(f"confidence must be between 0 and 1, not {confidence}")
    if seed < 0:
        raise LinkwrightError(f"seed must be at least 0, not {seed}")
    if not report.definitions:
        return {}
    units = UnitSums.of([report.outcomes], report.definitions.values())
    [resampled], total = units.bootstrap(seed), units.sums[0].sum(axis=0)
    found = {}
    for name, metric in report.definitions.items():
        value = report.metrics.get(name)
        value = float(units.score(metric, total)) if value is None else value
        draws = units.score(metric, resampled)
        found[name] = _interval(metric, value, draws, units.effective_units(metric), confidence)
    return found


def difference_interval(
    metric: Metric, difference: float, draws: Floats, units: float, confidence: float
) -> Interval:
    """Return the interval of a difference between two systems, from its paired resamples."""
    width = metric.bounds[1] - metric.bounds[0]
    if units < _FEWEST_UNITS:
        return -width, width
    t, error = _t_and_error(draws, units, confidence)
    # Units that all agree leave room for as many exceptions as Wilson's interval does at 0.
    unseen = error < _NO_SPREAD and math.isfinite(width)
    reach = width * t**2 / (units + t**2) if unseen else t * error
    return max(difference - reach, -width), min(difference + reach, width)


def interval_records(found: dict[str, Interval]) -> dict[str, list[float | None]]:
    """Return intervals ready for JSON, where an end without a limit is null."""
    return {name: [e if math.isfinite(e) else None for e in ends] for name, ends in found.items()}


def _t_and_error(draws: Floats, units: float, confidence: float) -> tuple[float, float]:
    t = float(stdtrit(units - 1, (1 + confidence) / 2))
    return t, float(draws.std()) * math.sqrt(units / (units - 1))


def _interval(
    metric: Metric, value: float, draws: Floats, units: float, confidence: float
) -> Interval:
    lowest, highest = map(float, metric.bounds)
    if units < _FEWEST_UNITS:
        return lowest, highest
    t, error = _t_and_error(draws, units, confidence)
    width = highest - lowest
    if not math.isfinite(width):
        return max(value - t * error, lowest), min(value + t * error, highest)
    share = min(max((value - lowest) / width, 0.0), 1.0)
    variance = share * (1 - share)
    size = variance / (error / width) ** 2 if min(error, variance) > _NO_SPREAD else units
    pull = t**2 / size
    centre = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * variance + pull**2 / 4) / (1 + pull)
    low, high = lowest + width * (centre - reach), lowest + width * (centre + reach)
    return max(min(low, value), lowest), min(max(high, value), highest)
