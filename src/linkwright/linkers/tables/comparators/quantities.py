"""Dates, times, numbers and amounts."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl
from rapidfuzz.distance import OSA

from linkwright.core.arrays import Floats, Ints
from linkwright.linkers.tables.comparators.base import (
    Agreement,
    Comparator,
    differ,
    ends,
    ramp,
    scores,
    share_matching,
)
from linkwright.text.amounts import UNITS, parse_amounts
from linkwright.text.dates import parse_dates
from linkwright.text.numerals import NUMERALS

_DAY = 86_400
_YEAR = r"^(1[5-9]|20)\d\d(\.0)?$"
_NUMERIC_DATE = (
    r"^(?:[12]\d{3}(?:\D ?[01]?\d\D ?[0-3]?\d\D?|-[01]\d|(?:0\d|1[0-2])[0-3]\d)"
    r"|[0-3]?\d([-./]) ?[0-3]?\d\1 ?(?:[12]\d)?\d\d)(?:[ T,]+\d\d?:.*)?$"
)
_WORDED_DATE = (
    r"^(?=.*[^\W\d]{3})\D{0,25}(\d\d?\D{1,20})?(\d\d?[-/ ]\w+[-/ ]\d\d|[12]\d{3})\b.{0,20}$"
)
_TIME = r"(?i)^([01]?\d|2[0-3])(:\d\d){0,2}(?:(?<=:\d\d)| ?[ap]\.?m\.?)$"
_QUANTITY = re.compile(r"(?:us|usd|eur|gbp|chf)?\W{0,3}\d[\d.,' ]*(?:e[-+]?\d+)?(.*?)[.)]?")
_DURATION = re.compile(r"\d+(:\d\d){1,2}|\d+m(in)? ?\d+ ?s(ec)?")
_ROUNDING = 0.01  # of an amount that was converted from another unit


class Date(Comparator):
    """Dates and times in any spelling, whole or in part, with slips and with drift."""

    kind = "date"

    def share(self, cells: Sequence[str]) -> float:
        share = share_matching(_NUMERIC_DATE, cells)
        if worded := [cell for cell in cells if re.search(_WORDED_DATE, cell)]:
            months = parse_dates(pl.Series(worded))["month"] if 4 * len(worded) > len(cells) else ()
            share += sum(map(bool, months)) / len(cells)
        # 3:39 may be a duration, but 14:30 and 3:39 pm are times of day.
        if share_matching(r"(?i)^(1[3-9]|2[0-3]):|[ap]\.?m", cells) > 0.2:
            share += share_matching(_TIME, cells)
        # Years can meet dates, though two columns of years are numbers.
        return share + 0.55 * share_matching(_YEAR, cells)

    def read_sides(self, cells: pl.Series, split: int, wholes: Sequence[pl.Series]) -> pl.DataFrame:
        return pl.concat(map(self.read, (cells[:split], cells[split:]), wholes))

    def read(self, cells: pl.Series, column: pl.Series | None = None) -> pl.DataFrame:
        dates = parse_dates(cells.str.replace(r"^(\d{4})\.0$", "$1"), column)
        two_digits = (pl.col(name).cast(pl.String).str.zfill(2) for name in ("month", "day"))
        digits = pl.concat_str("year", *two_digits, separator="-", ignore_nulls=True)
        timed = pl.col("seconds").is_not_null() & (
            pl.col("year").is_null() | (pl.col("seconds") > 0)
        )
        key = pl.concat_str(
            digits,
            pl.when(timed).then("seconds"),
            pl.when(timed).then("offset"),
            separator=" ",
            ignore_nulls=True,
        )
        return dates.with_columns(
            key=key.replace("", None), digits=digits, seconds=pl.when(timed).then("seconds")
        )

    def compare(self, values: pl.DataFrame, rows: Ints, columns: Ints) -> Agreement:
        years, months, days, seconds, offsets, short, either = (
            np.array(ends(values[name], rows, columns))
            for name in ("year", "month", "day", "seconds", "offset", "short_year", "either_order")
        )
        years[0] = np.where(short.any(0) & (years[0] % 100 == years[1] % 100), years[1], years[0])
        # The first of January often stands for a year whose day is not known.
        vague = ((months == 1) & (days == 1)).any(0) & (years[0] == years[1])
        swapped = (years[0] == years[1]) & (months[0] == days[1]) & (months[1] == days[0])
        gap = np.abs(np.subtract(*_day_numbers(years, months, days)))
        gap[swapped & either.any(0)] = 0
        whole = ~np.isnan(days).any(0)
        agree = ~((np.abs(years[0] - years[1]) > 0) | (np.abs(months[0] - months[1]) > 0))
        slip = scores(OSA.distance, values["digits"], rows, columns) == 1
        near = 0.93 * np.exp(-np.nan_to_num(gap, nan=1e4) / 15)
        similarity = np.select(
            [whole & (gap == 0), ~whole & agree, whole & (slip | swapped), vague],
            [1, 0.9, np.maximum(near, 0.7), np.maximum(near, 0.6)],
            np.maximum(near, 0.3 * np.exp(-np.nan_to_num(np.abs(years[0] - years[1])) / 2)),
        )
        lag = np.subtract(*(_day_numbers(years, months, days) * _DAY))
        lag = np.nan_to_num(np.where(gap == 0, 0, lag)) + seconds[0] - seconds[1]
        lag = np.abs(lag - np.nan_to_num(offsets[0] - offsets[1]))
        timed = lag < _DAY
        floor = np.where(np.isnan(years).all(0), 0, 0.88)
        similarity[timed] = (floor + (1 - floor) * np.exp(-lag / 1800))[timed]
        return Agreement(similarity, ramp(similarity, 0.88, 0.3))


class Number(Comparator):
    """Numbers in digits or in words, with any separators or currency, by their ratio."""

    kind = "number"

    def share(self, cells: Sequence[str]) -> float:
        return sum(_unit_of(cell) is not None for cell in cells) / len(cells)

    def read(self, cells: pl.Series) -> pl.DataFrame:
        value = pl.col("value").round_sig_figs(15).cast(pl.String).str.strip_suffix(".0")
        return parse_amounts(cells).with_columns(
            key=(value + " " + pl.col("dimension")).str.strip_chars(),
            dimension=pl.col("dimension").replace("", None),
            two_digits=cells.str.contains(r"^\s*'?\d\d\s*$"),
            factor=(pl.col("value") / pl.col("number")).round_sig_figs(6).fill_nan(None),
        )

    def compare(self, values: pl.DataFrame, rows: Ints, columns: Ints) -> Agreement:
        gap = _relative_gap(*ends(values["value"], rows, columns))
        bare = values["dimension"].is_null().to_numpy()
        # A bare number is in the unit that the other names, or in its base, or a thousandth.
        one_bare = np.flatnonzero(bare[rows] != bare[columns])
        scaled = values["value"] * pl.Series(np.where(bare, 1, 1000))
        for numbers in (values["number"], scaled):
            other = _relative_gap(*ends(numbers, rows[one_bare], columns[one_bare]))
            gap[one_bare] = np.minimum(gap[one_bare], other)
        converted = (differ(values["factor"], rows, columns) > 0) | (bare[rows] != bare[columns])
        gap[converted & (gap < _ROUNDING)] = 0
        gap = np.maximum(gap, differ(values["dimension"], rows, columns))
        smaller, larger = np.sort(ends(values["number"], rows, columns), axis=0)
        short_year = np.any(ends(values["two_digits"], rows, columns), axis=0)
        gap[short_year & np.isin(larger - smaller, (1900, 2000))] = _ROUNDING / 100
        similarity = np.where(gap == 0, 1, 0.95 * (1 - np.sqrt(gap)) ** 2)
        return Agreement(similarity, ramp(gap, _ROUNDING, 0.15))


class Amount(Number):
    """Numbers with units, converted where the units differ."""

    kind = "amount"

    def share(self, cells: Sequence[str]) -> float:
        # Bare numbers count in part: they can meet amounts, but two columns of them are numbers.
        units = [unit for unit in map(_unit_of, cells) if unit is not None]
        return (
            sum(2 if unit else 0.6 for unit in units) / len(cells) * (len(units) > 0.6 * len(cells))
        )


def _unit_of(cell: str) -> str | None:
    """Return a cell's unit: empty for a bare number or money, and `None` if it is no number."""
    text = cell.lower().replace("µ", "u").replace("fl oz", "floz")
    if _DURATION.fullmatch(text):
        return "sec"
    found = _QUANTITY.fullmatch(text)
    if found and found[1] in UNITS:
        return found[1]
    is_bare = bool(found and re.fullmatch(r"[^\w\s]?|usd|eur|gbp|chf|k|bn|[mb]illion", found[1]))
    return "" if is_bare or (text in NUMERALS and len(text) > 1) else None


def _relative_gap(ours: Floats, theirs: Floats) -> Floats:
    larger = np.maximum(np.maximum(np.abs(ours), np.abs(theirs)), np.finfo(float).tiny)
    return np.asarray(np.minimum(np.abs(ours / larger - theirs / larger), 1))


def _day_numbers(years: Floats, months: Floats, days: Floats) -> Floats:
    """Count days from a fixed one, by years that begin in March so that a leap day comes last."""
    years, months = years - (months < 3), (months + 9) % 12
    leap_days = years // 4 - years // 100 + years // 400
    return np.asarray(365 * years + leap_days + (153 * months + 2) // 5 + days)
