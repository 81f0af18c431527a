import random

import numpy as np
import polars as pl
import pytest

from linkwright.kernels.tfidf import Tfidf
from linkwright.linkers.sense_alignment import spelling


def test_the_features_agree_with_a_loop_over_pairs(monkeypatch):
    monkeypatch.setattr(spelling, "_PAIRS_PER_STEP", 7)
    rng = random.Random(0)
    words = ["baum", "bäume", "avocadobaum", "avocado", "frucht", "früchte", "ei"]
    tokens = [words, *(rng.choices(words, k=rng.randint(1, 4)) for _ in range(7))]
    left, right = np.indices((8, 8)).reshape(2, -1)
    found = np.column_stack(list(spelling.near_spellings(tokens, left, right).values()))

    vectors = Tfidf.fit_transform(pl.Series(words), 3)[1].toarray()
    rarity = np.log([9 / sum(word in its for its in tokens) for word in words]) ** 2
    for i, j, features in zip(left, right, found, strict=True):
        a, b = np.isin(words, tokens[i]), np.isin(words, tokens[j])
        cosines = vectors[a] @ vectors[b].T
        expected = [
            np.average(cosines.max(1), weights=rarity[a]),
            np.average(cosines.max(0), weights=rarity[b]),
            (cosines * np.sqrt(np.outer(rarity[a], rarity[b]))).max() / rarity.max(),
        ]
        assert features == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("tokens", [[[], []], [["a"], []], [[], [], ["a"]]])
def test_a_definition_with_no_words_matches_nothing(tokens):
    found = spelling.near_spellings(tokens, np.array([0]), np.array([1]))
    assert [values.tolist() for values in found.values()] == [[0], [0], [0]]
