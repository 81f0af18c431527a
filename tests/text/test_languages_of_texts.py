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
