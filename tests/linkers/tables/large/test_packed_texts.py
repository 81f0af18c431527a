"""The compiled comparisons of texts, against those of Polars and RapidFuzz."""

import random
from random import Random

import numpy as np
import polars as pl
import pytest

from linkwright.kernels.text_lists import SeriesTexts
from linkwright.linkers.tables.large.packed_texts import Texts
from linkwright.text import standard
from linkwright.text.amounts import UNITS
from linkwright.text.numerals import NUMERALS


@pytest.fixture(scope="module")
def texts():
    rng = random.Random(0)
    lengths = [0, 1, 2, 3, 5, 8, 13, 63, 64, 65, 150]
    drawn = ["".join(rng.choices("aaabbc1é東   -.’+_\t", k=n)) for n in lengths * 5]
    return pl.Series([*drawn, "+ +", "ab c", "a bc", "c ab", "ba c"])


def same(packed, series):
    return packed.series.to_list() == series.series.to_list()


@pytest.mark.parametrize("texts", [[], [""], ["", ""], ["a\0b", "", "c"], ["aé", "", "東😀𠀠"]])
def test_packing_loses_nothing(texts):
    assert Texts.of(pl.Series(texts, dtype=pl.String)).series.to_list() == texts


def test_cells_are_folded_and_joined_alike():
    cells = [" AZ@[ b\t", None, "Caf&eacute; & Co", "ÆSIR™", " ", "X" * 1_200, "a😀𠀠 𐐷-b", "\x1fq"]
    packed, series = (form.folded(pl.Series(cells)) for form in (Texts, SeriesTexts))
    assert same(packed, series)
    assert same(packed.words(), series.words())
    wanted = np.arange(len(cells)) != 2
    assert same(*(side.joined([side.head(1), side], wanted) for side in (packed, series)))


def test_texts_are_reshaped_alike(texts):
    packed, series = Texts.of(texts), SeriesTexts(texts)
    assert same(packed.words(), series.words())
    assert same(packed.code_words(), series.code_words())
    assert same(packed.head(4), series.head(4))
    assert same(packed.take(np.array([9, 0, 9])), SeriesTexts(texts[[9, 0, 9]]))
    assert same(Texts.concat([Texts.of(texts[:7]), Texts.of(texts[7:])]), series)
    assert packed.words().blank().tolist() == series.words().blank().tolist()


@pytest.mark.parametrize("measure", ["same_letters", "edit_similarities", "shared_spelling"])
def test_pairs_are_measured_alike(texts, measure):
    rows, columns = np.indices((len(texts), len(texts))).reshape(2, -1)
    sides = Texts.of(texts), SeriesTexts(texts)
    sides = sides if measure == "shared_spelling" else [side.words() for side in sides]
    packed, series = (getattr(side, measure)(side, rows, columns) for side in sides)
    np.testing.assert_allclose(packed, series, atol=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_the_compiled_loop_standardises_as_the_patterns_do(seed):
    random = Random(seed)
    vocabularies = [
        sorted(standard._ABBREVIATIONS),
        *map(sorted, standard.SIGN_WORDS),
        sorted({*UNITS, *NUMERALS, "per cent", "fl oz", "fl.oz", "hundred", "part", "n.v", "s.a."}),
        ["1", "12", "0.5", "1,000", "a", "B", "Elm", "way", "é", "&", "&amp;", "%", "x" * 600],
        ["2", "40", "Oak", "St", "j"],
    ]
    gaps = [" "] * 6 + ["", "", ".", ". ", "-", ", ", "_", "  ", "\t", "/", "'"]

    def text():
        pieces = (
            random.choice([str, str.title])(random.choice(random.choice(vocabularies)))
            + random.choice(gaps)
            for _ in range(random.randrange(5))
        )
        return random.choice([str, str.strip, str.strip])("".join(pieces))

    cells = pl.Series([None, " ", *(text() for _ in range(20_000))])
    expected = SeriesTexts.folded(standard._standardised(cells.fill_null(""))).series
    assert Texts.standard(cells).series.to_list() == expected.to_list()
