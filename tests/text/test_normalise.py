import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkwright.text.normalise import exact_key, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Straße™ Ørsted", "strasse orsted"),
        ("R&amp;D_2", "r d 2"),
        ("ＡＢ１", "ab1"),
        (None, ""),
        ("ガス", "ガス"),
        ("हिन्दी", "हिन्दी"),
        ("서울", "서울"),
    ],
)
def test_words(text, expected):
    assert words(pl.Series([text], dtype=pl.String)).to_list() == [expected]


def test_exact_key_keeps_accents_and_punctuation():
    assert exact_key("CAFE\u0301") == exact_key("caf\u00e9") != exact_key("cafe")
    assert exact_key("C++") != exact_key("C")


@given(st.text())
def test_exact_key_is_settled_in_one_pass(text):
    assert exact_key(exact_key(text)) == exact_key(text)
