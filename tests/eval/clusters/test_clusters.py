import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.cluster import pair_confusion_matrix

from linkwright import InputError
from linkwright.eval import evaluate_files
from linkwright.eval.clusters.scores import score_clusters

GOLD = "id,cluster\na,1\nb,1\nc,1\nd,2\ne,2\nf,3\n"


@pytest.fixture
def score(tmp_path):
    def run(predicted, gold=GOLD, **options):
        for name, text in ("p.csv", predicted), ("g.csv", gold):
            (tmp_path / name).write_text(text)
        return evaluate_files(tmp_path / "p.csv", tmp_path / "g.csv", **options)

    return run


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1))
def test_against_scikit_learn_and_plain_sets(rows):
    report = score_clusters(pl.DataFrame(rows, ["cluster", "gold_cluster"], orient="row"))
    ours, theirs = zip(*rows, strict=True)
    (_, wrong), (missed, correct) = pair_confusion_matrix(theirs, ours) // 2
    assert [report.counts[f"{n}_pairs"] for n in ("correct", "wrong", "missed")] == [
        correct,
        wrong,
        missed,
    ]
    found, gold = (
        [frozenset(i for i, x in enumerate(side) if x == c) for c in side]
        for side in (ours, theirs)
    )
    recall = sum(len(a & b) / len(b) for a, b in zip(found, gold, strict=True)) / len(rows)
    assert report.metrics["b3_recall"] == pytest.approx(recall)
    assert report.metrics["cluster_precision"] == pytest.approx(
        len({*found} & {*gold}) / len({*found})
    )


def test_a_worked_case(score):
    report = score("id,cluster\na,x\nb,x\nc,y\nd,y\ne,y\nf,z\n")
    expected = {"precision": 2 / 4, "recall": 2 / 4, "b3_precision": 7 / 9, "cluster_f1": 1 / 3}
    assert {name: report.metrics[name] for name in expected} == pytest.approx(expected)
    assert report.errors()["outcome"].to_list() == [
        "split",
        "split",
        "mixed and split",
        "mixed",
        "mixed",
    ]


@pytest.mark.parametrize(
    "predicted",
    [
        "id,cluster\nf,1\ne,3\nd,3\nc,2\nb,2\na,2\n",
        "Cluster ID;unique_id\n7;a\n7;b\n7;c\n8;d\n8;e\n;f\n",
        "source_id,target_id\nb,a\nb,c\ne,d\n",
    ],
)
def test_numbers_order_and_direction_do_not_matter(score, predicted):
    for report in score(predicted), score(GOLD, predicted):
        assert list(report.metrics.values()) == pytest.approx([1] * 9)


def test_tables_whose_ids_clash(score):
    rows = "source,id,cluster\ncrm,1,a\nshop,1,b\nshop,2,a\n"
    assert score(rows, rows).counts["correct_pairs"] == 1
    with pytest.raises(InputError, match="'1' is listed more than once; give both files a source"):
        score(rows, "id,cluster\n1,a\n2,a\n")


def test_rows_beyond_the_gold(score):
    assert score(GOLD + "g,1\n").counts["wrong_pairs"] == 3
    assert score(GOLD + "g,1\n", partial_gold=True).counts["wrong_pairs"] == 0
    with pytest.raises(InputError, match="none of its ids"):
        score("id,cluster\nx,1\n")


def test_links_that_also_name_a_cluster_stay_links(score):
    links = "source_id,target_id,cluster\na,b,1\n"
    assert "b3_f1" not in score(links, links).metrics


def test_the_commands(cli, tmp_path):
    rows = pl.DataFrame({"id": range(120), "cluster": [n // 3 for n in range(120)]})
    rows.write_csv(gold := tmp_path / "gold.csv")
    rows.with_columns(probability=0.9).write_csv(good := tmp_path / "good.csv")
    rows.with_columns(cluster=pl.col("id") // 4).write_csv(bad := tmp_path / "bad.csv")
    scored = json.loads(cli("eval", good, gold, "--json").out)
    assert scored["metrics"]["calibration_error"] == pytest.approx(0.1)
    assert 0.85 < scored["intervals"]["f1"][0] < 1
    page = tmp_path / "page.html"
    assert "gold_cluster" in cli("eval", bad, gold, "--errors", "--slices", "--html", page).out
    assert "mixed and split" in page.read_text()
    compared = json.loads(cli("compare", bad, good, "--gold", gold, "--json", "--html", page).out)
    assert {test["verdict"] for test in compared["tests"]} == {"better"}
    assert len(compared["changes"][0]["fixed"]) == 120
