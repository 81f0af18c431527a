import py3langid
import pytest

from linkwright.text.languages import language_of_texts


@pytest.mark.parametrize(
    ("names", "language"),
    [
        ("kidney, renal artery, glomerulus, vena cava, left lung", "en"),
        ("paper", "en"),
        ("chien, cheval, oiseau de proie, poisson rouge", "fr"),
        ("perro, caballo, ave de presa, pez de colores", "es"),
        ("собака, лошадь, хищная птица", "ru"),
        ("撰写论文, 程序委员会主席", "zh"),
        ("garivu nikosa, firivu figate, koteni dalofi", None),
        ("12, A-7, ", None),
    ],
)
def test_the_language_of_a_few_names(names, language):
    assert language_of_texts(names.split(", ")) == language


def test_technical_english_prose_loads_no_model_of_letters(monkeypatch):
    monkeypatch.setattr(py3langid, "rank", lambda _: 1 / 0)
    text = "Acrochordons and genodermatosis were seen with the nevoid syndrome in this family"
    assert language_of_texts([text]) == "en"


def test_an_english_title_does_not_make_foreign_prose_english():
    text = "Wir haben gestern the Beauty and the Beast gesehen, und die Kinder fanden ihn schön"
    assert language_of_texts([text]) == "de"
