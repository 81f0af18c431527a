"""Metrics at three levels, and their margins of error (Wilson, JASA 1927)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, fields
from numbers import Integral, Real
from statistics import NormalDist
from typing import Any, NamedTuple

from linkwright.core.errors import LinkwrightError
from linkwright.eval.suites.cases import DataObject, require_distinct

_SIZE_FIELDS = (
    "N", "n", "nTestSamples", "n_test_samples", "sampleSize", "sample_size", "SampleSize",
)  # fmt: skip


@dataclass(frozen=True)
class MetricsTestSample(DataObject):
    """The base of your frozen dataclass of metrics for one sample."""


@dataclass(frozen=True)
class MetricsTestCase(DataObject):
    """The base of your frozen dataclass of metrics for one case.

    A field may hold a list of further `MetricsTestCase` rows, one level deep. A row's first string
    field names it. An integer field `N`, `n`, `nTestSamples`, `n_test_samples`, `sampleSize`,
    `sample_size` or `SampleSize` is the sample size behind its margins of error, and one such as
    `n_precision` is the size for `precision` alone.
    """


@dataclass(frozen=True)
class MetricsTestSuite(DataObject):
    """The base of your frozen dataclass of metrics across cases."""


class Figure(NamedTuple):
    """One number of a case. `group` and `row` are the field and the name of a nested row."""

    group: str | None
    row: str | None
    metric: str
    value: float
    n: int | None
    margin: float | None


def figures(metrics: MetricsTestCase, samples: int, confidence: float = 0.95) -> list[Figure]:
    """List a case's numbers, nested ones included. Its size is `samples` unless it gives one."""
    if not 0 < confidence < 1:
        raise LinkwrightError(f"confidence must lie between 0 and 1, not {confidence}")
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    found = list(_row_figures(metrics, None, None, samples, z))
    for group, rows in _nested(metrics).items():
        names = [_row_name(row, place) for place, row in enumerate(rows)]
        require_distinct(f"rows of {type(metrics).__name__}.{group}", names)
        for name, row in zip(names, rows, strict=True):
            if _nested(row):
                raise LinkwrightError(f"{type(row).__name__}: metrics nest only one level deep")
            found += _row_figures(row, group, name, None, z)
    return found


def field_values(metrics: Any) -> dict[str, Any]:
    """Return a dataclass's fields by name, without copying them."""
    return {field.name: getattr(metrics, field.name) for field in fields(metrics)}


def _nested(metrics: MetricsTestCase) -> dict[str, list[MetricsTestCase]]:
    groups = {}
    for name, value in field_values(metrics).items():
        items = value if isinstance(value, list | tuple) else [value]
        if rows := [item for item in items if isinstance(item, MetricsTestCase)]:
            groups[name] = rows
    return groups


def _row_name(row: MetricsTestCase, place: int) -> str:
    return next((v for v in field_values(row).values() if isinstance(v, str)), str(place))


def _row_figures(
    metrics: MetricsTestCase, group: str | None, row: str | None, size: int | None, z: float
) -> Iterator[Figure]:
    values = field_values(metrics)
    counts = {
        name: int(value)
        for name, value in values.items()
        if isinstance(value, Integral) and not isinstance(value, bool)
    }
    size = next((counts[name] for name in _SIZE_FIELDS if name in counts), size)
    sizes = {*_SIZE_FIELDS, *(f"n_{name}" for name in values)} & counts.keys()
    # A share computed as the integer 0 or 1 is still a share where its field says float.
    declared = {field.name for field in fields(metrics) if field.type in (float, "float")}
    for name, value in values.items():
        if name in sizes or not isinstance(value, Real):
            continue
        n, number = counts.get(f"n_{name}", size), float(value)
        fractional = name in declared or not isinstance(value, Integral)
        is_share = fractional and name != "threshold" and 0 <= number <= 1
        margin = _wilson_margin(number, n, z) if is_share and n and n > 0 else None
        yield Figure(group, row, name, number, n, margin)


def _wilson_margin(share: float, n: int, z: float) -> float:
    # The interval's longer arm. Unlike z * sqrt(p(1 - p) / n), it does not vanish at 0 and 1.
    centre = (share + z * z / (2 * n)) / (1 + z * z / n)
    half = z * math.sqrt(share * (1 - share) / n + (z / (2 * n)) ** 2) / (1 + z * z / n)
    return half + abs(centre - share)
