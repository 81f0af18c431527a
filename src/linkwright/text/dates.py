"""Dates and times in any spelling. Other languages' month names come from Unicode's CLDR."""

from functools import cache

import polars as pl

from linkwright.text.normalise import fold, fold_word

_LANGUAGES = "en fr de es it pt nl sv da nb fi pl cs hu ro tr ru uk el id"
LANGUAGES = _LANGUAGES.split()

_TIME = (
    r"(?:(?<hour>\d{1,2}):(?<minute>\d\d)(?::(?<second>\d\d)(?:\.\d+)?)?"
    r" ?(?:(?<half>[ap])\.?m\b\.?)?"
    r"|\b(?<whole>\d{1,2}) ?(?<whole_half>[ap])\.?m\b\.?)"
    r" ?(?:(?<utc>z|utc|gmt)\b)?(?:(?<sign>[-+])(?<ahead>\d\d):?(?<and>\d\d)?$)?"
)
_FILLERS = "t st nd rd th of the at de del er г года r 年 月 日 년 월 일"
_LAST_SHORT_YEAR = 35  # "35" is 2035 and "36" is 1936, until another date says otherwise


def parse_dates(cells: pl.Series, column: pl.Series | None = None) -> pl.DataFrame:
    """Read dates, times, or both.

    A column is read in one order of day and month, which dates such as 13/01/2020 show.

    Args:
        column: The cells that show the order, if not these. If empty, each cell is read alone.

    Returns:
        `year`, `month`, `day`, `seconds` since midnight and the zone's `offset`, each null if not
        given; `either_order` where day and month may be exchanged, and `short_year`.

    >>> parse_dates(pl.Series(["4 März 1971", "03/04/71", "12/25/1999"]))["month"].to_list()
    [3, 3, 12]
    """
    text = fold(cells).str.strip_chars()
    date = text.str.replace(_TIME, " ").str.replace(
        r"^((?:1[5-9]|20)\d\d)([01]\d)([0-3]\d)(t? *)$", "$1-$2-$3"
    )
    parts = pl.DataFrame(
        {
            "numbers": date.str.extract_all("[0-9]+"),
            "named": _named_months(date),
            "dotted": date.str.contains(r"\d\.\d+\.\d"),
        }
    )
    count, named = pl.col("numbers").list.len(), pl.col("named")
    written = [pl.col("numbers").list.get(n, null_on_oob=True) for n in range(3)]
    first, second, third = (each.cast(pl.Int32, strict=False) for each in written)
    last = pl.col("numbers").list.last()
    year_first = written[0].str.len_bytes() == 4
    year = pl.when(year_first).then(written[0]).otherwise(last)
    short_year = (year.str.len_bytes() == 2) & (count + (named > 0) == 3)
    number = year.cast(pl.Int32, strict=False)
    numeric = (count == 3) & (named == 0) & ~year_first
    day_first, month_first = numeric & (first > 12), numeric & (second > 12)
    lead = pl.lit(_order(cells if column is None else column))
    is_month_first = month_first | (~day_first & (lead < 0))
    other = pl.when(count > 1).then(pl.when(year_first).then(second).otherwise(first))
    dates = parts.select(
        year=pl.when(short_year)
        .then(number + pl.when(number > _LAST_SHORT_YEAR).then(1900).otherwise(2000))
        .when(year.str.len_bytes() == 4)
        .then(number),
        month=pl.when(named > 0)
        .then(named)
        .when(numeric & ~is_month_first)
        .then(second)
        .otherwise(other),
        day=pl.when(named > 0)
        .then(other)
        .when(numeric)
        .then(pl.when(is_month_first).then(second).otherwise(first))
        .otherwise(third),
        either_order=numeric & ~day_first & ~month_first & (lead == 0) & ~pl.col("dotted"),
        short_year=short_year,
        readable=named.is_not_null() & (count + (named > 0) <= 3),
        dated=(count > 0) | (named > 0),
    ).with_columns(pl.col("month", "day").replace(0, None))
    possible = (pl.col("month").fill_null(1) <= 12) & (pl.col("day").fill_null(1) <= 31)
    valid = pl.col("readable") & (~pl.col("dated") | (pl.col("year").is_not_null() & possible))
    return (
        dates.hstack(_times(text))
        .select(pl.when(valid).then(pl.exclude("readable", "dated")))
        .with_columns(pl.col("either_order", "short_year").fill_null(False))
    )


def _order(column: pl.Series) -> int:
    """Return 1 for day first, -1 for month first, and 0 for a column that is silent or mixed."""
    over_twelve = "(1[3-9]|2[0-9]|3[01])"
    days, months = (
        len(column.filter(column.str.contains(rf"^\s*{pattern}[-./ ]+\d\d")))
        for pattern in (rf"{over_twelve}[-./ ]+\d\d?", rf"\d\d?[-./ ]+{over_twelve}")
    )
    return (days > 10 * months) - (months > 10 * days)


def _times(text: pl.Series) -> pl.DataFrame:
    def number(*names: str) -> pl.Expr:
        return pl.coalesce(names).cast(pl.Int32, strict=False)

    hour, half = number("hour", "whole"), pl.coalesce("half", "whole_half")
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
    ahead = 3600 * number("ahead") + 60 * number("and").fill_null(0)
    return (
        text.str.extract_groups(_TIME)
        .struct.unnest()
        .select(
            seconds=3600 * hour
            + 60 * number("minute").fill_null(0)
            + number("second").fill_null(0),
            offset=pl.coalesce(
                pl.when(pl.col("sign") == "-").then(-ahead).otherwise(ahead),
                pl.when(pl.col("utc").is_not_null()).then(0),
            ),
        )
    )


def _named_months(dates: pl.Series) -> pl.Series:
    """Return the month that each text names: 0 for none, and null if it has other words."""
    words = dates.str.extract_all(r"\p{L}+")
    known = dict.fromkeys(_FILLERS.split(), 0)
    # A language is loaded only for a word that stands where a month would.
    likely = dates.str.contains(
        r"^(\p{L}+\W+)?\d\d?\D{3,20}\d{4}\D{0,6}$|^\d{4}\W+\p{L}+\W+\d\d?\W*$"
    )
    wanted = set(words.filter(likely).explode().drop_nulls().unique())
    for language in LANGUAGES:
        if language != "en" and wanted <= known.keys():
            break
        known = _calendar_words(language) | known
    english = _calendar_words("en") | dict.fromkeys(_FILLERS.split(), 0)
    everywhere, months = (
        words.list.eval(pl.element().replace_strict(names, default=99, return_dtype=pl.Int32))
        for names in (english, known)
    )
    return months.zip_with(likely, everywhere).list.max().fill_null(0).replace(99, None)


@cache
def _calendar_words(language: str) -> dict[str, int]:
    """Return the number of each month's names, and 0 for each weekday's."""
    from babel import Locale

    locale = Locale(language)
    return {"sept": 9} | {
        fold_word(name).strip("."): number * is_month
        for names, is_month in ((locale.days, False), (locale.months, True))
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for number, name in names[context][width].items()
    }
