import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkwright.text.contrasts import CONTRASTS, contrasts

PAIRS = {
    "numbers differ": [
        ("Ataxia type 14", "ataxia type 41"),
        ("Harbour Lights II", "Harbour Lights 3"),
        ("the first season", "the 2nd season"),
    ],
    "number on one side": [("Harbour Lights", "Harbour Lights IV")],
    "amounts differ": [("Ramipril 2.5 mg", "RAMIPRIL 25MG"), ("flour 5 kg", "flour 5 g")],
    "negation": [
        ("non-ionic detergent", "ionic detergent"),
        ("nonionic detergent", "ionic detergent"),
        ("fever without rash", "fever with rash"),
        ("atypical mole", "typical mole"),
        ("sugar-free syrup", "sugar syrup"),
    ],
    "opposites": [
        ("left atrium", "right atrium"),
        ("hypokalemia", "hyperkalaemia"),
        ("pre-operative care", "postoperative care"),
        ("12 N. Elm Street", "12 South Elm St"),
        ("9 Elm Ave E", "9 Elm Avenue West"),
        ("men's boots", "women's boots"),
    ],
    "letters differ": [
        ("vitamin A deficiency", "vitamin K deficiency"),
        ("Flat 6A", "Flat 6B"),
        ("interleukin-1α", "interleukin 1 beta"),
    ],
    "generation": [("Al Reyes Jr.", "Al Reyes, Senior")],
    "order": [
        ("miles per gallon", "gallons per mile"),
        ("mg/dl", "dl/mg"),
        ("litre per hour gauge", "hour per litre gauge"),
    ],
    "symbols": [("F#", "F"), ("Notepad++", "Notepad"), ("CD8+ cell", "CD8 cell")],
}
ALIKE = [
    ("Type II diabetes", "diabetes, type 2"),
    ("Part Twenty-One", "part 21"),
    ("Aspirin 0.5 g", "aspirin 500mg"),
    ("Track 07, 1,000 takes", "track 7 1000.0 takes"),
    ("TNF-α", "TNF alpha"),
    ("non-ionic", "nonionic"),
    ("unstable angina", "angina, unstable"),
    ("superior lobe", "upper lobe"),
    ("12 N Elm St", "12 North Elm Street"),
    ("CD8+ cell", "CD8-positive cell"),
    ("a tale of a tub", "Tale of the Tub"),
    ("metres per second", "meter per second"),
    ("part 2", None),
]


def found(pairs):
    left, right = (pl.Series(side, dtype=pl.String) for side in zip(*pairs, strict=True))
    return contrasts(left, right, np.arange(len(pairs)), np.arange(len(pairs)))


@pytest.mark.parametrize("name", CONTRASTS)
def test_each_contrast_is_seen_from_either_side(name):
    pairs = PAIRS[name] + [pair[::-1] for pair in PAIRS[name]]
    assert dict(zip(pairs, found(pairs)[name], strict=True)) == dict.fromkeys(pairs, 1)


def test_other_spellings_are_no_contrast():
    seen = [(name, ALIKE[n]) for name, each in found(ALIKE).items() for n in np.flatnonzero(each)]
    assert not seen


def test_no_pairs():
    nothing = pl.Series([], dtype=pl.String)
    assert contrasts(nothing, nothing, np.zeros(0, int), np.zeros(0, int))["order"].shape == (0,)


@settings(max_examples=10)
@given(st.lists(st.text(), min_size=1, max_size=30))
def test_a_text_has_no_contrast_with_itself(texts):
    texts += [text for pairs in PAIRS.values() for pair in pairs for text in pair]
    assert not any(each.any() for each in found([(text, text) for text in texts]).values())
