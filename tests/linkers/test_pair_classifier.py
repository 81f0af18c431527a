"""`FeatureClassifierLinker` with LinkingTK's arguments."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from linkwright import (
    BlockingStrategy,
    Entity,
    FeatureClassifierLinker,
    LinkwrightError,
    OptimalMatcher,
    StringSimilarityLinker,
    sample_hard_negatives,
)

# The names mislead: only the shelf tells which is which.
LEFT = [Entity(f"a{n}", [f"box{n}"], properties={"shelf": n}) for n in range(6)]
RIGHT = [Entity(f"b{n}", [f"box{5 - n}"], properties={"shelf": n}) for n in range(6)]
GOLD = [(f"a{n}", f"b{n}") for n in range(6)]
SHELF = [("shelf", lambda a, b: a.properties["shelf"] == b.properties["shelf"])]


class Every(BlockingStrategy):
    ranked = True

    def candidate_pairs(self, dataset1, dataset2):
        return [(a, b) for a in dataset1 for b in dataset2]


class Recorder:
    def fit(self, features, labels):
        self.features, self.labels = np.array(features), list(labels)

    def predict_proba(self, features):
        return [[1 - row[0] / 2, row[0] / 2] for row in features]


@pytest.mark.parametrize("classifier", [None, LogisticRegression()])
def test_a_feature_of_ones_own_decides(classifier):
    linker = FeatureClassifierLinker(features=SHELF, classifier=classifier)
    with pytest.raises(LinkwrightError, match="learn first"):
        linker.link(LEFT, RIGHT)
    assert linker.link(LEFT, RIGHT, blocking=Every(), known=GOLD[:3]).pairs() == GOLD
    linker.fit(LEFT, RIGHT, ground_truth=GOLD[:3], blocking=Every())
    assert linker.link(LEFT, RIGHT, blocking=Every()).pairs() == GOLD


def test_the_classifier_learns_from_the_negatives_asked_for_and_gives_the_score(tmp_path):
    seen = Recorder()
    linker = FeatureClassifierLinker(features=SHELF, classifier=seen)
    linker.fit(LEFT, RIGHT, GOLD[:2], Every(), negative_ratio=3)
    assert seen.labels == [1] * 2 + [0] * 6
    negatives = sample_hard_negatives(LEFT, RIGHT, GOLD[:2], Every(), top_k=2)
    linker.fit(LEFT, RIGHT, GOLD[:2], blocking=Every(), negatives=negatives)
    assert seen.features.shape == (6, 2)  # the cosine comes last
    assert seen.features[:, 0].tolist() == seen.labels == [1, 1, 0, 0, 0, 0]
    assert {each.score for each in linker.link(LEFT, RIGHT, blocking=Every())} == {0.5}
    with pytest.raises(LinkwrightError, match="only the table model"):
        linker.save(tmp_path)


def test_the_default_features_read_descriptions():
    glosses = ["keeps money safe", "edge of the river", "row of switches"]
    left, right = (
        [Entity(f"{side}{n}", ["bank"], f"{gloss} {more}") for n, gloss in enumerate(glosses)]
        for side, more in (("a", "mostly"), ("b", "usually"))
    )
    linker = FeatureClassifierLinker().fit(left, right, GOLD[:2], random_state=0)
    assert linker.link(left, right).pairs() == GOLD[:3]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"negatives": []}, "no wrong pairs"),
        ({"negatives": [("a0", "b1")]}, "two entities"),
        ({"ground_truth": GOLD}, "not both"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(LinkwrightError, match=message):
        FeatureClassifierLinker().fit(LEFT, RIGHT, GOLD, blocking=Every(), **options)


@pytest.mark.parametrize("make", [StringSimilarityLinker, FeatureClassifierLinker])
def test_matching_is_the_matcher(make):
    matcher = OptimalMatcher()
    assert make(matching=matcher).matcher is make(matcher=matcher).matching is matcher
