import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkwright.linkers.tables.comparators import KINDS, compare, keys, kind_of

STORY = "The ferry leaves the north quay at dawn and calls at three islands before noon. " * 3
# For each kind: pairs that are the same, pairs that may be, and pairs that are not.
PAIRS = {
    "person": (
        [
            ("Walsh, Thomas", "THOMAS WALSH"),
            ("Dr. Ann O'Neil", "Ann ONeil"),
            ("Eva de Wit", "Eva Dewit"),
        ],
        [
            ("Edward Platt", "Ted Platt"),
            ("Platt EJ", "Edward James Platt"),
            ("Helen Ruiz Mora", "Helen Ruiz"),
            ("Mohamed Saleh", "Muhammad Salah"),
            ("Kate Holm", "Catherine Holm"),
            ("Steven Holm", "Stephen Holm"),
            ("Peter Holm", "Petre Holm"),
        ],
        [
            ("Paul Holm Jr.", "Paul Holm Sr."),
            ("Mary Holm", "Ruth Holm"),
            ("Paul Holm", "Bill Holm"),
            ("H. Holm", "Ruth Holm"),
        ],
    ),
    "organisation": (
        [
            ("Norvik A.G.", "Norvik Aktiengesellschaft"),
            ("The Bell & Ray Co.", "Bell and Ray"),
            ("ЗАО «Вега»", "Вега"),
            ("北斗電子株式会社", "北斗電子"),
        ],
        [
            ("Delta Mfg Grp", "Delta Manufacturing Group Ltd"),
            ("RHS", "Royal Horticultural Society"),
            ("Norvik NV", "Norvik BV"),
        ],
        [("Norvik Steel Ltd", "Norvik Travel Ltd"), ("A.B.C. Group", "X.K.Z. Group")],
    ),
    "address": (
        [
            ("12 N. Elm Street, Apt 4", "#4, 12 North Elm St"),
            ("Lindenstraße 5", "5 Linden Str."),
            ("12 W Elm St", "12 West Elm Street"),
            ("Apt 3-B, 7 A Elm Rd", "7a Elm Rd #3B"),
        ],
        [("12 Elm St", "12 Elm St, Dover 19901"), ("10-14 Elm Rd", "12 Elm Road")],
        [
            ("12 Elm St", "14 Elm St"),
            ("2nd floor, 9 Elm Rd", "9 Elm Rd, Floor 3"),
            ("Flat 1, 9 Elm Rd", "Flat 2, 9 Elm Rd"),
            ("9 Elm Rd E", "9 Elm Rd W"),
            ("9 Elm Rd, Bath", "9 Oak Rd, Bath"),
        ],
    ),
    "date": (
        [
            ("1971-03-04", "4 Mar 71"),
            ("1921-03-04", "04/03/21"),
            ("1971-03-04", "03/04/1971"),
            ("2:30 pm", "14:30"),
            ("2020-01-01T00:30+01:00", "2019-12-31 23:30Z"),
        ],
        [("1971-03-04", "March 1971"), ("2024-02-29", "2024-03-01")],
        [("1971-03-04", "2013-03-04"), ("1971-03-04", "1971-11-23")],
    ),
    "amount": (
        [("0.5 kg", "500 g"), ("1 lb", "454 g"), ("3:39", "219"), ("75 cl", "75")],
        [("1000 g", "1002 g")],
        [("5 mg", "50 mg"), ("5 kg", "5 km")],
    ),
    "number": (
        [("1,200.00", "1200"), ("12", "twelve"), ("$5", "5.0")],
        [("1000", "1003"), ("1994", "94")],
        [("3", "4"), ("-3", "3")],
    ),
    "phone": (
        [("+44 (0)20 7946 0018", "020 7946 0018"), ("(312) 555-0142 x7", "555-0142")],
        [],
        [("312-555-0142", "312-555-7719")],
    ),
    "email": (
        [("Ann <ANN+news@example.org>", "ann@example.org")],
        [("ann.lee@example.org", "annlee@example.com")],
        [("ann@example.org", "bob@example.org")],
    ),
    "code": (
        [("AB-0012", "ab12"), ("DE811907980", "811907980"), ("https://doi.org/10.1/X7", "10.1/x7")],
        [],
        [("AB-1234", "AB-1987"), ("A1", "A2")],
    ),
    "country": (
        [
            ("Germany", "DE"),
            ("USA", "United States"),
            ("Spain", "Espagne"),
            ("Cent. African Rep.", "CF"),
        ],
        [("Czech Rep.", "Czech Republic")],
        [("Slovakia", "Slovenia")],
    ),
    "coordinates": (
        [("48.85, 2.35", "POINT(2.35 48.85)"), ("33°30'0\"S 70°45'0\"W", "-33.5, -70.75")],
        [("48.8500, 2.3500", "48.8502, 2.3501")],
        [("48.85, 2.35", "48.85, -2.35")],
    ),
    "list": (
        [("jazz; soul; funk", "Funk|Jazz|Soul")],
        [("Lee A; Ray B; Fox C", "Fox, Lee and Ray")],
        [("jazz; soul", "rock|pop")],
    ),
    "transliterated": (
        [("Anna Karenina", "Анна Каренина"), ("Wei Zhang", "张伟")],
        [
            ("Thomas Miller", "토마스 밀러"),
            ("Abdullah Karim", "عبدالله كريم"),
        ],
        [("Anna Karenina", "Борис Годунов")],
    ),
    "long text": ([(STORY, STORY.upper())], [(STORY + "Dogs go free.", "Note: " + STORY)], []),
    "text": (
        [("Part II", "part 2")],
        [("dark oak", "oak, dark")],
        [("oak", "pine"), ("size 10", "size 12")],
    ),
}


def compared(kind, pairs):
    left, right = (pl.Series([pair[n] for pair in pairs], dtype=pl.String) for n in (0, 1))
    found = compare(kind, left, right, np.arange(len(pairs)), np.arange(len(pairs)), alone=True)
    return list(zip(pairs, *found, strict=True))


@pytest.mark.parametrize("kind", KINDS)
def test_same_near_and_different_values(kind):
    same, near, different = (compared(kind, each + [p[::-1] for p in each]) for each in PAIRS[kind])
    assert [row for row in same if row[1:] != (1, 0)] == []
    assert [row for row in near if not (0.7 < row[1] < 1 and row[2] < 0.2)] == []
    assert [row for row in different if not (row[1] < 0.9 and row[2] >= 0.7)] == []


@pytest.mark.parametrize("kind", KINDS)
def test_the_kind_is_found_from_the_values(kind):
    pairs = [pair for group in PAIRS[kind] for pair in group]
    assert kind_of(*map(pl.Series, zip(*pairs, strict=True))) == kind


@pytest.mark.parametrize("kind", KINDS)
def test_blanks_and_stand_ins_say_nothing(kind):
    value = PAIRS[kind][0][0][0]
    found = compared(kind, [(value, None), ("", value), ("Unknown", "Unknown"), (value, value)])
    assert np.isnan([row[1:] for row in found[:3]]).all()
    assert found[3][1:] == (1, 0)
    assert keys(kind, pl.Series([value, "n/a"])).is_null().to_list() == [False, True]


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=2)
@given(st.lists(st.text(min_size=1) | st.text("019 ,.-:/@a°"), min_size=6, max_size=12))
def test_any_text_compares_within_bounds_and_alike_both_ways(kind, texts):
    texts = pl.Series(texts + [text for pair in PAIRS[kind][0] for text in pair])
    rows, columns = np.indices((len(texts),) * 2).reshape(2, -1)
    found = np.array(compare(kind, texts, texts, rows, columns)).reshape(2, len(texts), -1)
    assert not ((found < 0) | (found > 1)).any()
    np.testing.assert_allclose(found, found.transpose(0, 2, 1))


def test_a_feminine_ending_is_no_slip():
    found = compared("person", [("Paola Neri", "Paolo Neri"), ("Paola Neri", "Paula Neri")])
    assert found[0][2] > 0.5 > found[1][2]
