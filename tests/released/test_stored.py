"""What release 0.1 stored must open, and mean the same, in every later release.

When one of these fails, teach the reader the old format. Do not make the files again.
"""

import csv
import shutil
from pathlib import Path

import pytest

from linkwright import AliasIndex, Review, RuleReasoner, SenseLinker, link
from linkwright.eval import FixedThreshold, LinkEvaluator, Model, SuiteRun, TestCase, TestSuite
from linkwright.eval import test as run_suite

pytestmark = pytest.mark.filterwarnings("error::linkwright.LinkwrightWarning")


@pytest.fixture(autouse=True)
def released(root, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(root / "tests/released/0.1", tmp_path / "0.1"))


def rows(name):
    with Path(f"data/{name}.csv").open(encoding="utf-8") as file:
        return [tuple(row) for row in csv.reader(file)][1:]


def test_table_model():
    links = link("data/shop.csv", "data/stock.csv", model="table-model")
    assert set(links.pairs()) == set(rows("shop-gold"))


def test_mention_model_knows_the_nicknames_that_it_was_taught():
    files, gold = ("data/mentions.csv", "data/ailments.csv"), set(rows("mentions-gold"))
    assert set(link(*files, model="mention-model").pairs()) == gold
    assert not gold <= set(link(*files, encoder="none").pairs())


def test_sense_alignment_model_gives_the_relation_that_it_was_taught():
    def aligned(**options):
        links = link("data/senses-l.csv", "data/senses-r.csv", task="wsa", **options)
        return set(links.to_frame().select("source_id", "target_id", "relation").rows())

    assert aligned(model="sense-alignment-model") == set(rows("senses-gold"))
    assert aligned(encoder="none") != set(rows("senses-gold"))


def test_sense_weights_give_the_same_scores(root):
    files = (root / "examples/data" / name for name in ("essay.txt", "tiny-wordnet"))
    links = link(*files, method=SenseLinker(weights="sense-weights"), match="ranked").to_frame()
    found = {(row["source_id"], row["target_id"]): row["score"] for row in links.to_dicts()}
    stored = {(source, target): float(score) for source, target, score in rows("sense-scores")}
    assert found == pytest.approx(stored, abs=0.1)


@pytest.mark.parametrize("weights", ["onnx", "safetensors"])
def test_neural_model_gives_the_same_scores(weights):
    from linkwright import CrossEncoderLinker, neural

    options = {"model": "cross-encoder"}
    if weights == "safetensors":
        options = {"method": CrossEncoderLinker(neural.CrossEncoder.load("cross-encoder"))}
    links = link("data/shop.csv", "data/stock.csv", match="ranked", top_k=40, **options).to_frame()
    found = {(row["source_id"], row["target_id"]): row["score"] for row in links.to_dicts()}
    stored = {
        (source, target): float(score) for source, target, score in rows("cross-encoder-scores")
    }
    assert {pair: found[pair] for pair in stored} == pytest.approx(stored, abs=1e-4)


def test_index_is_searched_and_changed():
    index = AliasIndex.open("index")
    assert len(index) == 4
    assert index.get("A4") is None
    queries = ["Bog Shakes", "millers cogh", "lantern blindness", "weaver's knee"]
    assert [index.search(query)[0].id for query in queries] == ["A1", "A2", "A3", "A5"]

    index.add([{"id": "A6", "name": "cooper's thumb"}])
    index.compact()
    again = AliasIndex.open("index")
    assert [again.search(query)[0].id for query in ("wick eye", "coopers thumb")] == ["A3", "A6"]


def test_suite_run_opens():
    metrics = SuiteRun.open("run").case_metrics("all", "threshold 0.5")
    assert (metrics.precision, metrics.recall) == pytest.approx((1 / 2, 1 / 3))


def test_suite_run_resumes_from_its_inferences():
    gold = [("Arden", "C1"), ("Belmor", "C2"), ("NB", "C3"), ("Nowhere", None)]
    knows_nothing = Model("lookup", infer={}.get, metadata={"version": 1})
    suite, evaluator = (
        TestSuite("towns", [TestCase("all", gold)]),
        LinkEvaluator([FixedThreshold(0)]),
    )
    run = run_suite(knows_nothing, suite, evaluator, folder="run")
    assert run.case_metrics("all").recall == pytest.approx(2 / 3)


def test_rules_answer_with_a_name_that_only_the_side_car_holds():
    best = RuleReasoner.from_rules("rules.txt", "data/triples.tsv").tails("person0", "citizen")[0]
    assert best.id == "land0"
    assert best.reasons[0].text == "person0 -born-> town0 -lies in-> land0"
    assert best.reasons[0].rule.confidence == pytest.approx(14 / (14 + 5))


def test_review_goes_on_where_it_stopped():
    with Review("data/shop-no-ids.csv", "data/stock.csv", "review.sqlite") as review:
        ids, pairs = review.links().source.ids, set(review.links().pairs())
        counts = {"accepted": 2, "rejected": 1, "no_match": 1, "since_relink": 0, "set_aside": 0}
        assert {name: review.progress()[name] for name in counts} == counts
        assert {(ids[4], "T4"), (ids[0], "T39")} <= pairs
        assert not {(ids[5], "T5"), (ids[6], "T6")} & pairs
        assert len(review.audit()["remaining"]) == 3
        assert review.undo() == ids[0]
