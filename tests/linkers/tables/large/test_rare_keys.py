import random
from itertools import product

import numpy as np
import polars as pl
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from linkwright.kernels.thread_pool import ThreadPool
from linkwright.linkers.tables.large.hashed_terms import TermWeights
from linkwright.linkers.tables.large.packed_texts import Texts
from linkwright.linkers.tables.large.rare_keys import KeyIndex


def packed(texts):
    return Texts.of(pl.Series(texts, dtype=pl.String))


def best(targets, queries):
    with ThreadPool() as pool:
        index = KeyIndex.of(packed(targets), packed(targets), pool)
    found, votes = index.search(packed(queries), packed(queries), 3)
    return [targets[row[0]] if vote[0] else None for row, vote in zip(found, votes, strict=True)]


@pytest.mark.parametrize("trigrams", [True, False])
def test_cosines_and_nearest_agree_with_stored_vectors(trigrams):
    rng = random.Random(0)
    words = ["".join(rng.choices("abcé東", k=rng.randint(1, 5))) for _ in range(40)]
    texts = ["", *(" ".join(rng.choices(words, k=rng.randint(1, 6))) for _ in range(60))]

    def terms(text):
        return [f" {text} "[i : i + 3] for i in range(len(text))] if trigrams else text.split()

    counts = CountVectorizer(analyzer=terms).fit_transform(texts).toarray()
    idf = 1 + np.log((len(texts) + 3) / np.maximum((counts > 0).sum(axis=0), 3))
    vectors = normalize((counts > 0) * (1 + np.log(np.maximum(counts, 1))) * idf)
    expected = vectors @ vectors.T

    weights = TermWeights.fit(packed(texts), trigrams=trigrams)
    rows, columns = np.indices(expected.shape).reshape(2, -1)
    cosines = weights.cosines(packed(texts), packed(texts), rows, columns)
    assert cosines == pytest.approx(expected.ravel(), abs=1e-5)
    nearest = weights.nearest(packed(texts[:20]), packed(texts[20:]))
    assert nearest[0] == -1
    assert expected[range(1, 20), nearest[1:] + 20] == pytest.approx(expected[1:20, 20:].max(1))


def test_common_words_find_a_row_together():
    targets = [f"a{a} b{b} c{c} d{d}" for a, b, c, d in product(range(7), repeat=4)]
    wanted = targets[::97]
    assert best(targets, [" ".join(text.split()[::-1]) + " new" for text in wanted]) == wanted


def test_a_typo_in_every_word_is_borne():
    targets = ["margaret thornton", "richard ellison", "", "wolfgang"]
    queries = ["nargaret thorntom", "rihcard elison", "wolfgnag", "zzz", ""]
    assert best(targets, queries) == [*targets[:2], "wolfgang", None, None]


def test_a_crowd_of_equal_rows_is_capped_but_found():
    assert best(["acme ltd"] * 500, ["ltd acme", "acme"]) == ["acme ltd", None]
