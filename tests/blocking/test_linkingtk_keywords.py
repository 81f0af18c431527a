"""The blockers' keywords that come from LinkingTK, against direct computations."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein
from sklearn.feature_extraction.text import TfidfVectorizer

from linkwright import (
    EmbeddingSimilarityBlocker,
    Entities,
    Entity,
    ExactMatch,
    LabelOverlap,
    LinkwrightError,
    sample_hard_negatives,
)


def side(*labels):
    return Entities.of([Entity(str(place), [label]) for place, label in enumerate(labels)])


def scores(blocker, left, right):
    found = blocker.candidates(side(*left), side(*right))
    pairs = zip(found.sources.tolist(), found.targets.tolist(), strict=True)
    return dict(zip(pairs, found.scores.tolist(), strict=True))


def shared_bigrams(a, b):
    ours, theirs = (Counter(pairwise(text)) for text in (a, b))
    return (ours & theirs).total() / (len(a) + len(b))


MEASURES = {
    "ngram": shared_bigrams,
    "levenshtein": lambda a, b: 1 - Levenshtein.distance(a, b) / (len(a) + len(b)),
}
labels = st.lists(st.text("abA-é", min_size=1, max_size=6), min_size=1, max_size=5)


@settings(max_examples=40, deadline=None)
@given(labels, labels, st.sampled_from(list(MEASURES)), st.booleans())
def test_the_metrics_agree_with_a_double_loop(left, right, metric, lowercase):
    case, expected = str.lower if lowercase else str, {}
    for i, a in enumerate(left):
        row = [(MEASURES[metric](case(a), case(b)), j) for j, b in enumerate(right)]
        best = sorted(row, key=lambda each: -each[0])[:2]
        expected |= {(i, j): score for score, j in best if score}
    blocker = LabelOverlap(2, metric=metric, max_matches=2, lowercase=lowercase)
    assert scores(blocker, left, right) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("most", "kept"), [(None, 3), (0.12, 2), (0.0, 1)])
def test_for_edits_the_threshold_is_a_greatest_distance(most, kept):
    options = {} if most is None else {"threshold": most}
    blocker = LabelOverlap(metric="levenshtein", **options)
    assert len(scores(blocker, ["grey"], ["grey", "greys", "pink"])) == kept


def test_only_its_keywords_bring_its_defaults():
    towns = [f"Newton {number}" for number in range(12)]
    blockers = LabelOverlap(), LabelOverlap(lowercase=True), LabelOverlap(3, 10, metric="ngram")
    assert [len(scores(blocker, ["Newton"], towns)) for blocker in blockers] == [10, 5, 10]
    assert not scores(LabelOverlap(max_ngram_document_frequency=11), ["Newton"], towns)


def test_a_vectorizer_is_fitted_on_the_target():
    left, right = ["red wine", "green tea", "ink"], ["red ink", "red wine gum", "tea", "tea"]
    oracle = TfidfVectorizer().fit(right)
    cosines = (oracle.transform(left) @ oracle.transform(right).T).toarray()
    expected = {place: value for place, value in np.ndenumerate(cosines) if value}

    class Dense(TfidfVectorizer):
        def fit_transform(self, texts):
            return super().fit_transform(texts).toarray()

        def transform(self, texts):
            return super().transform(texts).toarray()

    for vectorizer in TfidfVectorizer(), Dense():
        blocker = EmbeddingSimilarityBlocker(vectorizer=vectorizer, threshold=None)
        assert scores(blocker, left, right) == pytest.approx(expected, abs=1e-4)


def test_trigrams_find_spellings_and_words_but_not_chance():
    wordy = "the quite unremarkable history of seventeen provincial railway junctions by a fox"
    right = ["harbour", wordy, "the old mill stream behind our farm"]
    left = ["harbor", "the fox was never photographed during daylight"]
    assert set(scores(EmbeddingSimilarityBlocker(), left, right)) == {(0, 0), (1, 1)}
    assert (1, 2) in scores(EmbeddingSimilarityBlocker(threshold=0), left, right)


def test_hard_negatives_skip_every_answer_and_follow_the_gold(caplog):
    left, right = side("bath", "york", "hull"), side("bath", "baths", "bathgate", "yorks", "hulls")
    gold = [("1", "absent"), ("0", "0"), ("0", "1"), ("absent", "0")]
    found = sample_hard_negatives(left, right, gold, LabelOverlap(), top_k=1)
    assert [(a.id, b.id) for a, b in found] == [("1", "3"), ("0", "2")]
    assert not caplog.records
    assert sample_hard_negatives(left, right, gold, ExactMatch()) == []
    assert [record.levelname for record in caplog.records] == ["WARNING"] * 2


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: LabelOverlap("levenshtein"), "write metric="),
        (lambda: LabelOverlap(metric="soundex"), "unknown metric"),
        (lambda: LabelOverlap(top_k=2, max_matches=3), "not both"),
        (lambda: LabelOverlap(threshold=2), "from 0 to 1"),
        (lambda: EmbeddingSimilarityBlocker("description"), "as field="),
        (lambda: EmbeddingSimilarityBlocker(vectorizer="tfidf"), "needs fit_transform"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(LinkwrightError, match=message):
        make()
