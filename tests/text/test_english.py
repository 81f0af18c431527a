import pytest

from linkwright.text.english import base_form, root, uninflected


@pytest.mark.parametrize(
    "pair",
    [
        "arteries artery",
        "abscesses abscess",
        "reflexes reflex",
        "headaches headache",
        "approaches approach",
        "tumours tumor",
        "oedema edema",
        "diarrhoea diarrhea",
        "centres center",
        "organisations organization",
    ],
)
def test_every_level_of_comparison_has_the_same_plural_and_spelling_rule(pair):
    one, other = pair.split()
    for key in (base_form, uninflected, root):
        assert key(one) == key(other)


@pytest.mark.parametrize("word", ["class", "virus", "pelvis", "gas", "four", "shoe"])
def test_a_singular_keeps_its_ending(word):
    assert base_form(word) == {"four": "4"}.get(word, word)


@pytest.mark.parametrize("pair", ["viruses virus", "stenoses stenosis", "vertebrae vertebra"])
def test_classical_plurals(pair):
    assert len(set(map(uninflected, pair.split()))) == 1
