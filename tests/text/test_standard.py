import random

import polars as pl

from linkwright.text.standard import standardised

PIECES = [
    "Oak",
    "elm",
    "12",
    "0.5",
    "1,200",
    "3rd",
    "g",
    "Kg",
    "in",
    "%",
    "per cent",
    "fl. oz",
    "&",
    "&amp;",
    "A.B.",
    "n.v",
    "W",
    "ne",
    "St",
    "Street",
    "way",
    "Limited",
    "twenty",
    "First",
    "per second",
    "II",
    "v",
    "Part",
    "of",
    "(株)",
    "é",
    "K",
    "μg",
    "\t",
    ".",
]


def test_many_texts_come_out_as_few_do():
    """Many are first sifted for those that need any rewriting."""
    rng = random.Random(0)
    texts = pl.Series(
        "".join(rng.choice(PIECES) + rng.choice(["", " ", " ", "-"]) for _ in range(n % 4))
        + rng.choice(PIECES)
        for n in range(9_000)
    )
    few = pl.concat(standardised(texts[start : start + 3_000]) for start in (0, 3_000, 6_000))
    assert standardised(texts).to_list() == few.to_list()
    assert 1_000 < (few == texts.str.to_lowercase()).sum() < 5_000
