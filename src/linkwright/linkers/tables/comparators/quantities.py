"""Dates, times, numbers and amounts."""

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
    share_of,
)
from linkwright.text.amounts import parse_amounts
from linkwright.text.dates import parse_dates

_DAY = 86_400
_YEAR = r"^(1[5-9]|20)\d\d(\.0)?$"
_ROUNDING = 0.01  # of an amount that was converted from another unit


class Date(Comparator):
    """Dates and times in any spelling, whole or in part, with slips and with drift."""

    kind = "date"
    shape = (
        r"^\D{0,25}\d{1,4}\D{1,20}\d.{0,35}$"
        r"|^(19|20)\d{6}$|^\D{3,12}\d{4}$|(?i)^\d\d? ?[ap]m$"
    )

    def share(self, cells: pl.Series) -> float:
        likely = cells.filter(
            cells.str.contains(self.shape) & ~cells.str.contains(r"^-?\d*[.,]\d+$")
        )
        if 2 * len(likely) < len(cells):
            # Years can meet dates, though two columns of years are numbers.
            return self.least_on_both * round(share_of(cells.str.contains(_YEAR)))
        dates = parse_dates(likely)
        # 3:39 may be a duration, but 14:30 and 3:39 pm are times of day.
        timed = (dates["seconds"] < _DAY) & (share_of(dates["seconds"] > _DAY / 2) > 0.2)
        return len((dates["month"].is_not_null() | timed).arg_true()) / max(len(cells), 1)

    def read(self, cells: pl.Series, column: pl.Series) -> pl.DataFrame:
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

    def share(self, cells: pl.Series) -> float:
        return share_of(_amounts_in(cells)["value"].is_not_null())

    def read(self, cells: pl.Series, column: pl.Series) -> pl.DataFrame:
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

    def share(self, cells: pl.Series) -> float:
        # Bare numbers count in part: they can meet amounts, but two columns of them are numbers.
        dimensions = _amounts_in(cells)["dimension"]
        bare = share_of(dimensions == "")
        return min(1, 2 * share_of(dimensions != "") + 0.6 * bare) * (
            share_of(dimensions.is_not_null()) > 0.6
        )


def _amounts_in(cells: pl.Series) -> pl.DataFrame:
    short = cells.str.contains(r"^\D{0,4}\d\S{0,20}( \S{1,12}){0,2}$|^[a-zA-Z-]{3,12}$")
    return parse_amounts(cells if share_of(short) > 0.5 else cells[:0])


def _relative_gap(ours: Floats, theirs: Floats) -> Floats:
    larger = np.maximum(np.maximum(np.abs(ours), np.abs(theirs)), np.finfo(float).tiny)
    return np.asarray(np.minimum(np.abs(ours / larger - theirs / larger), 1))


def _day_numbers(years: Floats, months: Floats, days: Floats) -> Floats:
    """Count days from a fixed one, by years that begin in March so that a leap day comes last."""
    years, months = years - (months < 3), (months + 9) % 12
    leap_days = years // 4 - years // 100 + years // 400
    return np.asarray(365 * years + leap_days + (153 * months + 2) // 5 + days)
