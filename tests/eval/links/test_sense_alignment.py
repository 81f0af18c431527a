import pytest

from linkwright.eval.files import evaluate_files
from linkwright.eval.links.sense_alignment import evaluate_alignment

GOLD = [("a", "x", "exact"), ("b", "x", "broader")]
LINKS = [("a", "x", "related"), ("a", "y", "exact"), ("c", "z", "exact")]
LEFT, RIGHT = (
    [
        {"id": id_, "lemma": lemma, "definition": f"sense {id_}"}
        for id_, lemma in zip(ids, ("bank", "bank", "cape"), strict=True)
    ]
    for ids in ("abc", "xyz")
)


@pytest.mark.parametrize(
    ("name", "published"),
    [
        ("english_nuig", [0.7629, 0.6190, 0.7820, 0.6910]),
        ("elmo", [0.7665, 0.6121, 0.5338, 0.5703]),
    ],
)
def test_published_outputs_get_their_published_scores(shared, name, published):
    folder = shared / "wsa/mwsa-2020"
    gold = folder / "reference_data/english_nuig.tsv"
    metrics = evaluate_files(folder / f"system-outputs/{name}.tsv", gold).metrics
    assert [round(metrics[m], 4) for m in ("accuracy", "precision", "recall", "f1")] == published


def test_accuracy_needs_every_pair():
    assert "accuracy" not in evaluate_alignment(LINKS, GOLD).metrics
    metrics = evaluate_alignment(LINKS, GOLD, source=LEFT, target=RIGHT).metrics
    # Of five pairs, only (b, y) has the right label.
    assert metrics == pytest.approx(
        {"precision": 1 / 3, "recall": 0.5, "f1": 0.4, "accuracy": 0.2, "relation_accuracy": 0}
    )


def test_a_partial_gold_judges_only_its_headwords():
    report = evaluate_alignment(LINKS, GOLD, source=LEFT, target=RIGHT, partial_gold=True)
    assert (report.counts["pairs"], report.metrics["precision"]) == (4, 0.5)
    assert report.errors()["outcome"].to_list() == ["related, not exact", "wrong", "missed"]
