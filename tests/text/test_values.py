import datetime

import polars as pl
import pytest
from babel.dates import format_date
from hypothesis import given, settings
from hypothesis import strategies as st

from linkwright.text.amounts import parse_amounts
from linkwright.text.dates import LANGUAGES, parse_dates
from linkwright.text.stand_ins import without_stand_ins
from linkwright.text.standard import _standardised, standardised


@pytest.mark.parametrize(
    "spellings",
    [
        ["Henry VIII", "Henry 8th", "henry eighth"],
        ["one hundred and twenty-five", "125"],
        ["0.25 L", "250 ml", "25cl", "0,25 litres"],
        ["50 µg", "50mcg", "0.05 mg"],
        ["Dunn & Sons Limited", "DUNN AND SONS LTD"],
        ["Oro S.A.", "Oro SA", "Oro Sociedad Anónima"],
        ["ЗАО Вега", "Закрытое акционерное общество Вега"],
        ["北斗電子株式会社", "北斗電子㈱"],
        ["4 Elm Avenue NW", "4 Elm Ave Northwest"],
        ["ｶﾞﾗｽ", "ガラス", "がらす"],
        ["أَحْمَد", "احمـــد"],
        ["Санкт", "Sankt"],
    ],
)
def test_spellings_become_one(spellings):
    assert standardised(pl.Series(spellings)).n_unique() == 1


@pytest.mark.parametrize("text", ["x men", "i robot", "2 in 1 shampoo", "李静", "xi an", "c++"])
def test_what_only_looks_like_a_numeral_or_a_unit_stays(text):
    assert standardised(pl.Series([text]))[0] == text


@settings(max_examples=15)
@given(st.lists(st.text() | st.text("ivx 12.,-mgnse&αt"), max_size=8))
def test_a_text_is_read_alike_in_any_company(texts):
    column = pl.Series(texts, dtype=pl.String)
    for read in (_standardised, parse_amounts, lambda cells: parse_dates(cells, cells[:0])):
        assert read(column)[:1].equals(read(column[:1]))


@pytest.mark.parametrize("language", sorted(set(LANGUAGES) - {"hu", "cs", "pl", "uk", "ro"})[::2])
def test_dates_as_each_language_writes_them(language):
    days = [datetime.date(1987, month, month + 14) for month in range(1, 13)]
    written = pl.Series([format_date(day, "long", language) for day in days])
    read = parse_dates(written).select("year", "month", "day").rows()
    assert read == [day.timetuple()[:3] for day in days]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Tuesday, March 4th, 1971", (1971, 3, 4, None)),
        ("04-Mar-71", (1971, 3, 4, None)),
        ("19710304", (1971, 3, 4, None)),
        ("1971年3月4日", (1971, 3, 4, None)),
        ("4.3.1971 2:30 pm", (1971, 3, 4, 52_200)),
        ("1971-03-04T14:30:00.000Z", (1971, 3, 4, 52_200)),
        ("March 1971", (1971, 3, None, None)),
        ("1971", (1971, None, None, None)),
        ("12 am", (None, None, None, 0)),
        ("14 Alder Row 1971", (None,) * 4),
        ("1971-14-40", (None,) * 4),
        ("555-123-4567", (None,) * 4),
    ],
)
def test_dates(text, expected):
    assert (
        parse_dates(pl.Series([text])).select("year", "month", "day", "seconds").row(0) == expected
    )


def test_a_column_has_one_order_of_day_and_month():
    def first(*cells, **options):
        return parse_dates(pl.Series(cells), **options).select("month", "either_order").row(0)

    assert first("03/04/2020", "25/12/2020") == (4, False)
    assert first("03/04/2020", "12/25/2020") == (3, False)
    assert (
        first("03/04/2020")
        == first("03/04/2020", "12/25/2020", column=pl.Series([], dtype=pl.String))
        == (4, True)
    )


def test_amounts():
    values = {"2 lb": 907.18474, "€ 1.234,50": 1234.5, "(12.5)": -12.5, "1 200 000": 1.2e6}
    values |= {"seven": 7, "1:02:03": 3723, "3m 39sec": 219, "7.5 %": 7.5, ".5": 0.5}
    values |= {"$1.2M": 1.2e6, "1.5k": 1500, "1.2 m": 1.2, "1 1/2 kg": 1500, "½ l": 0.5}
    assert parse_amounts(pl.Series(values.keys()))["value"].to_list() == pytest.approx(
        [*values.values()]
    )
    assert not parse_amounts(pl.Series(["12 Elm", "nan", "1e999", "", None]))["value"].count()


def test_stand_ins_are_blank_and_real_values_are_not():
    blanks = ["N/A", "[unknown]", "Unknown Unknown", "not provided", " - ", "?", "", "01/01/1900"]
    blanks += ["9999-12-31", "1900-01-01 00:00:00", "(999) 999-9999", "noemail@example.com"]
    real = ["Unknown Pleasures", "0", "1000000", "1900-01-02", "Nana", "Anna", "nora@example.com"]
    assert without_stand_ins(pl.Series(blanks + real)).drop_nulls().to_list() == real
