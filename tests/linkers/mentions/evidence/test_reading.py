import polars as pl
import pytest

from linkwright.linkers.mentions.evidence.abbreviations import definitions, expand, spelled_out
from linkwright.linkers.mentions.evidence.composites import splits
from linkwright.linkers.mentions.evidence.lexicon import Lexicon


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Found in heat shock protein (HSP) genes.", {"HSP": "heat shock protein"}),
        ("The WHO (World Health Organization) met.", {"WHO": "World Health Organization"}),
        ("It rose (P < 0.05) in mice (Table 2) and (XQZ).", {}),
    ],
)
def test_definitions(text, expected):
    assert definitions(text) == expected


def test_a_marked_mention_defines_letters_in_another_order():
    text = "In myotonic dystrophy (DM) we saw"
    assert definitions(text) == {}
    assert definitions(text, {21: "myotonic dystrophy"}) == {"DM": "myotonic dystrophy"}


def test_only_whole_words_are_expanded():
    forms = {"AS": "Angelman syndrome"}
    assert expand("ASD", forms) == "ASD"
    assert expand("Angelman syndrome (AS) type", forms) == "Angelman syndrome type"
    assert spelled_out("AS", ["asthma", "Angelman syndrome"]) == "Angelman syndrome"


def test_splits():
    assert splits("lung, skin and/or bone cancer") == ["lung cancer", "skin cancer", "bone cancer"]
    assert splits("m/s") == splits("anemia, hemolytic") == []


def test_synonyms_show_which_words_swap():
    rows = [(n, f"{w} {n}") for n in ("failure", "stone", "cyst") for w in ("kidney", "renal")]
    aliases = pl.DataFrame([*rows, ("other", "liver cyst")], ["id", "text"], orient="row")
    swaps = {word: list(others) for word, others in Lexicon.of(aliases).swaps.items()}
    assert swaps == {"kidney": ["renal"], "renal": ["kidney"]}
