"""A report's metrics on parts of its items."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import polars as pl

from linkwright.core.errors import LinkwrightError, warn
from linkwright.core.system.progress import track
from linkwright.eval.report import EvaluationReport
from linkwright.eval.stats.confidence import Interval, interval_records, intervals

NO_VALUE = "(none)"
_MOST_NUMBERS = 50
_ID_COLUMN = r"(?i)(^|[\W_])(id|document|unit)$"
_SLICE = "__slice"


@dataclass(frozen=True)
class Slice:
    """The `size` items that have one `value` in one `column`, and their scores."""

    column: str
    value: str
    size: int
    report: EvaluationReport
    intervals: dict[str, Interval]

    def to_dict(self) -> dict[str, Any]:
        """Return the slice ready for JSON."""
        return {
            "column": self.column,
            "value": self.value,
            "size": self.size,
            "metrics": dict(self.report.metrics),
            "intervals": interval_records(self.intervals),
        }


def slices(
    report: EvaluationReport,
    by: Sequence[str] | None = None,
    *,
    confidence: float = 0.95,
    seed: int = 0,
) -> list[Slice]:
    """Score the items of each value of each column.

    Args:
        by: Columns of the outcomes or of the files behind them, or the built-in `label_length`,
            `candidates`, `seen` and `type`. `None` takes each built-in that divides the items.
    """
    columns = built_in_columns(report) if by is None else [by] if isinstance(by, str) else by
    parts = [
        (column, value, part)
        for column in dict.fromkeys(columns)
        for value, part in split([report], column)[0].items()
    ]
    interval = partial(intervals, confidence=confidence, seed=seed)
    return [
        Slice(column, value, part.outcomes.height, part, interval(part))
        for column, value, part in track(parts, "Scoring slices")
    ]


def built_in_columns(report: EvaluationReport) -> list[str]:
    """Name the built-in slices that divide this report's items without giving the answer away."""
    outcomes = report.outcomes
    found = {name: values(outcomes) for name, (values, _) in _BUILT_IN.items()}
    return [
        name
        for name, values in found.items()
        if values is not None
        and values.drop_nulls().n_unique() > 1
        and not _only_misses_lack(values, outcomes)
        and (name != "candidates" or set(values.unique()) != {"0", "1"})
    ]


def split(reports: Sequence[EvaluationReport], column: str) -> list[dict[str, EvaluationReport]]:
    """Divide each report by the same values, in natural order.

    An item that has a list of values is in each of their slices.
    """
    found = [_values(report.outcomes, column) for report in reports]
    if not re.search(_ID_COLUMN, column) and len({values.dtype for values in found}) == 1:
        together, ends = _in_ranges(pl.concat(found)), accumulate(map(len, found), initial=0)
        found = [together[start:end] for start, end in pairwise(ends)]
    return [_parts(r, values, column) for r, values in zip(reports, found, strict=True)]


def _parts(report: EvaluationReport, values: pl.Series, column: str) -> dict[str, EvaluationReport]:
    outcomes = report.outcomes
    if _only_misses_lack(values, outcomes):
        warn(
            f"{column!r} is unknown only for missed items, which flatters the other slices' "
            "recall: put it in the gold or the source table"
        )
    rows = outcomes.with_columns(values.alias(_SLICE))
    if values.dtype == pl.List:
        listed = pl.col(_SLICE).list.unique()
        rows = rows.with_columns(pl.when(listed.list.len() > 0).then(listed).otherwise([None]))
        rows = rows.explode(_SLICE)
    rows = rows.with_columns(pl.col(_SLICE).cast(pl.String).fill_null(NO_VALUE))
    parts = rows.partition_by(_SLICE, as_dict=True, include_key=False)
    return {
        key[0]: EvaluationReport.from_outcomes(parts[key], report.definitions.values())
        for key in sorted(parts, key=lambda key: _natural(key[0]))
    }


def _values(outcomes: pl.DataFrame, column: str) -> pl.Series:
    if column in _BUILT_IN:
        find, needs = _BUILT_IN[column]
        if (values := find(outcomes)) is None:
            raise LinkwrightError(f"cannot slice by {column!r}: it needs {needs}")
        return values
    if (values := _column(outcomes, column)) is None:
        names = dict.fromkeys([*_BUILT_IN, *(n for n in outcomes.columns if n != "unit")])
        raise LinkwrightError(f"cannot slice by {column!r}: choose from {', '.join(names)}")
    return values


def _column(outcomes: pl.DataFrame, name: str) -> pl.Series | None:
    """Find a column. The files' own are `gold.NAME`, and so on, and answer to `NAME` too."""
    tiers = [
        [name],
        [f"{side}.{name}" for side in ("gold", "source", "predicted")],
        [f"target.{name}"],
    ]
    for fold in (str, str.casefold):
        known = {fold(column): column for column in reversed(outcomes.columns)}
        for tier in tiers:
            found = [outcomes[known[fold(n)]] for n in tier if fold(n) in known]
            if found := [values for values in found if values.is_not_null().any()]:
                alike = [values for values in found if values.dtype == found[0].dtype]
                return pl.select(pl.coalesce(alike)).to_series()
    return outcomes[name] if name in outcomes.columns else None


def _in_ranges(values: pl.Series) -> pl.Series:
    """Put a column of many different numbers into five ranges of about equal size."""
    if values.dtype != pl.String and not values.dtype.is_numeric():
        return values
    numbers = values.cast(pl.Float64, strict=False)
    if numbers.null_count() > values.null_count() or numbers.n_unique() <= _MOST_NUMBERS:
        return values
    number = pl.col("number")
    fifth = (number.rank("min") - 1).cast(pl.Int64) * 5 // number.count()
    low, high = (
        end.over("fifth").cast(pl.String).str.strip_suffix(".0")
        for end in (number.min(), number.max())
    )
    table = numbers.to_frame("number").with_columns(fifth=fifth)
    return table.select(low + " to " + high).to_series()


def _only_misses_lack(values: pl.Series, outcomes: pl.DataFrame) -> bool:
    lacking = outcomes["outcome"].filter(values.is_null())
    return 0 < len(lacking) < len(values) and bool((lacking == "missed").all())


def _natural(value: str) -> tuple[bool, float, str]:
    number = re.match(r"-?\d+(\.\d+)?(e[-+]?\d+)?", value)
    return value == NO_VALUE, float(number[0]) if number else float("inf"), value


def _binned(counts: pl.Series, starts: Sequence[int]) -> pl.Series:
    def names() -> Iterator[str]:
        for start, following in pairwise(starts):
            yield str(start) if following == start + 1 else f"{start}-{following - 1}"
        yield f"{starts[-1]}+"

    bins = pl.Series(starts[1:]).search_sorted(counts.cast(pl.Int64).fill_null(0), side="right")
    return pl.select(
        pl.when(counts.is_not_null()).then(pl.Series(names()).gather(bins))
    ).to_series()


def _label_length(outcomes: pl.DataFrame) -> pl.Series | None:
    for name in ("mention", "source_label"):
        if name in outcomes.columns and outcomes[name].is_not_null().any():
            return _binned(outcomes[name].str.count_matches(r"\S+"), (0, 1, 2, 3, 5, 9))
    return None


def _candidates(outcomes: pl.DataFrame) -> pl.Series | None:
    if (given := _column(outcomes, "candidates")) is None:
        return None
    counts = given.list.len() if given.dtype == pl.List else given.cast(pl.Int64, strict=False)
    if counts.null_count() > given.null_count():
        return given
    return _binned(counts, (0, 1, 2, 3, 6, 11, 101))


def _type(outcomes: pl.DataFrame) -> pl.Series | None:
    found = (_column(outcomes, name) for name in ("type", "entity_type"))
    return next((values for values in found if values is not None), None)


_BUILT_IN: dict[str, tuple[Callable[[pl.DataFrame], pl.Series | None], str]] = {
    "label_length": (_label_length, "the text, a source_label column or --source"),
    "candidates": (_candidates, "a file of links or rankings"),
    "seen": (lambda outcomes: _column(outcomes, "seen"), "--train FILE"),
    "type": (_type, "a column named type"),
}
