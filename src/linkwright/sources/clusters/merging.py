"""One record for each cluster."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import polars as pl

from linkwright.core.arrays import Ints
from linkwright.core.errors import LinkwrightError
from linkwright.formats.tables.table import frame_of, trimmed
from linkwright.sources.clusters.stack import Stack
from linkwright.text.dates import parse_dates
from linkwright.text.stand_ins import without_stand_ins

# Rules as `RULE` for all columns or `COLUMN=RULE` for one, or by column.
Keep: TypeAlias = str | Sequence[str] | Mapping[str, str] | None

_DAY = 86_400
_RULES = "commonest, longest, latest:COLUMN or source:TABLE"


@dataclass(frozen=True, eq=False)
class Rule:
    """Which filled value a column takes. Among equals, the commonest wins, then the longest.

    Args:
        preference: A figure for each row, the highest first.
    """

    longest: bool = False
    preference: pl.Series | None = None


def read_rules(keep: Keep, stack: Stack) -> dict[str, Rule]:
    """Return each column's rule."""
    if isinstance(keep, Mapping):
        given = list(keep.items())
    else:
        texts = [keep] if isinstance(keep, str) else keep or ()
        given = [(column, rule) for column, _, rule in (text.rpartition("=") for text in texts)]
    rules = {stack.column(column) if column else "": _rule(rule, stack) for column, rule in given}
    return {header: rules.get(header, rules.get("", Rule())) for header in stack.cells.columns}


def merged_cells(stack: Stack, cluster: Ints, rules: Mapping[str, Rule]) -> pl.DataFrame:
    """Return the chosen cells, with a row for each cluster in the order of their numbers."""
    rows = pl.DataFrame({"cluster": cluster}).with_row_index("row")
    firsts = rows.group_by("cluster").agg(pl.col("row").min(), pl.len()).sort("cluster")
    shared = rows.filter(pl.col("cluster").is_duplicated())
    columns = []
    for cells in stack.cells:
        chosen = firsts.join(
            _chosen(cells, shared, rules[cells.name]), "cluster", "left", maintain_order="left"
        )
        columns.append(trimmed(cells.gather(chosen["row_right"].fill_null(chosen["row"]))))
    return pl.DataFrame(columns)


def merged_records(stack: Stack, cluster: Ints, keep: Keep = None) -> pl.DataFrame:
    """Return `cluster`, the list of its `rows`, and a value for each column."""
    members = pl.DataFrame({"cluster": cluster, "rows": stack.unique_ids})
    members = members.group_by("cluster").agg("rows").sort("cluster").cast({"cluster": pl.String})
    columns = [*members, *merged_cells(stack, cluster, read_rules(keep, stack))]
    return frame_of(columns, (column.name for column in columns))


def _rule(text: str, stack: Stack) -> Rule:
    name, _, argument = (part.strip() for part in text.partition(":"))
    match name.lower(), bool(argument):
        case "commonest" | "longest" as plain, False:
            return Rule(longest=plain == "longest")
        case "latest", True:
            return Rule(preference=_moments(stack.cells[stack.column(argument)]))
        case "source", True:
            tables = [stack.table(each.strip()) for each in argument.split(",")]
            ranks = {table: -place for place, table in enumerate(tables)}
            return Rule(preference=stack.keys["source"].replace_strict(ranks, default=None))
    raise LinkwrightError(f"unknown rule {text!r} to keep a value: use {_RULES}")


def _moments(cells: pl.Series) -> pl.Series:
    """Return what puts a column's dates in order, refusing one that holds none."""
    texts = without_stand_ins(_text(cells))
    year, month, day, seconds, offset = (
        pl.col(part).cast(pl.Int64) for part in ("year", "month", "day", "seconds", "offset")
    )
    days = pl.date(year, month.fill_null(1), 1).cast(pl.Int64) + day.fill_null(1)
    moment = days * _DAY + seconds.fill_null(0) - offset.fill_null(0)
    numbers = texts.cast(pl.Float64, strict=False).fill_nan(None)  # timestamps, or versions
    in_numbers = numbers.count() == texts.count()
    moments = numbers if in_numbers else parse_dates(texts).select(moment).to_series()
    if moments.count() <= texts.count() / 2:
        raise LinkwrightError(f"the column {cells.name!r} holds no dates to find the latest by")
    return moments


def _chosen(cells: pl.Series, rows: pl.DataFrame, rule: Rule) -> pl.DataFrame:
    """Return the `row` whose cell each `cluster` takes."""
    text, value = _text(cells.gather(rows["row"])), pl.col("value")
    preference = None if rule.preference is None else rule.preference.gather(rows["row"])
    rows = rows.with_columns(
        value=text, real=without_stand_ins(text).is_not_null(), preference=preference
    ).filter(value.is_not_null())
    length = value.str.len_chars()
    order = [
        pl.col("real"),
        *([length] if rule.longest else []),
        *([] if preference is None else [pl.col("preference")]),
        pl.len().over("cluster", value.str.to_lowercase()),
        pl.len().over("cluster", "value"),
        length,
        value,
    ]
    best = rows.sort(order, descending=True, nulls_last=True).unique("cluster", keep="first")
    return best.select("cluster", "row")


def _text(cells: pl.Series) -> pl.Series:
    return trimmed(cells.list.join("; ") if cells.dtype == pl.List else cells)
