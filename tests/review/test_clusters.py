import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import linkwright
from linkwright.core.errors import InputError, LinkwrightError
from linkwright.review import ClusterReview, Review
from linkwright.review.clusters.groups import Groups, apart, regrouped, together

SAMPLE = "examples/data/contacts.csv"
ZOE, KATE = {"1", "3", "8"}, {"4", "7"}


@pytest.fixture(scope="module")
def contacts(root, tmp_path_factory):
    """The sample, without the move that leaves a doubt about one row."""
    path, text = tmp_path_factory.mktemp("a") / "a.csv", (root / SAMPLE).read_text("utf-8")
    path.write_text(text.replace("Long Tarn", "Eskerby"), "utf-8")
    return path


@pytest.fixture(scope="module")
def found(contacts):
    return linkwright.dedupe(contacts)


@pytest.fixture
def review(found, tmp_path):
    with ClusterReview(found, tmp_path / "review.db") as opened:
        yield opened


def mates(clusters, id_):
    frame = clusters.to_frame()
    return set(frame.filter(cluster=frame.filter(id=id_)["cluster"][0])["id"])


def test_the_least_certain_cluster_comes_first_and_a_confirmed_one_leaves(review, found):
    least = found.to_frame().group_by("cluster").agg(pl.col("probability").min(), pl.first("id"))
    chances = dict(least.select("id", "probability").rows())
    queue = review.queue(99)
    assert {"1", "4"} <= set(queue)
    assert [chances[id_] for id_ in queue] == sorted(chances[id_] for id_ in queue)
    review.confirm("8")
    assert review.queue(99) == [id_ for id_ in queue if id_ != "1"]
    assert review.find("decided") == review.find(query="brandvold") == ["1"]


def test_why_two_rows_are_together(review):
    why = review.why("4", "7")
    assert why["together"] and "kohalloran" in str(why["evidence"])
    review.split("7")
    assert not review.why("4", "7")["together"]


def test_decisions_hold_through_relinking_a_restart_and_a_later_run(
    review, found, contacts, tmp_path
):
    assert (mates(found, "1"), mates(found, "4")) == (ZOE, KATE)
    review.split("8")
    review.merge("4", "11")
    review.merge("8", "13")
    review.split(["4", "11"])
    expected = [{"1", "3"}, {"4", "11"}, {"7"}, {"8", "13"}]
    review.export(tmp_path / "a.csv")
    results = [review.clusters()]
    review.relink()
    with ClusterReview(found, tmp_path / "review.db") as again:
        results += [review.clusters(), again.clusters()]
    decisions = {kind: tmp_path / f"a.{kind}.csv" for kind in ("known", "rejected")}
    for clusters in *results, linkwright.dedupe(contacts, **decisions):
        assert [mates(clusters, id_) for id_ in ("1", "4", "7", "8")] == expected
    written = pl.read_csv(tmp_path / "a.csv", infer_schema=False)
    assert set(written.filter(reviewed="true")["id"]) == {"4", "11", "8", "13"}
    while review.undo():
        pass
    assert review.clusters().to_frame().equals(found.to_frame())


def test_impossible_decisions_are_refused(contacts, tmp_path):
    with ClusterReview(linkwright.dedupe(contacts, must_agree="born"), tmp_path / "a.db") as review:
        for decide, cause in [
            (lambda: review.merge("2", "5"), "must agree"),
            (lambda: review.merge("4", "7"), "in one cluster"),
            (lambda: review.split(["4", "7"]), "not all"),
            (lambda: review.split(["4", "1"]), "of one cluster"),
            (lambda: review.confirm("nobody"), "not an id"),
        ]:
            with pytest.raises(LinkwrightError, match=cause):
                decide()
        assert review.undo() is None
    with pytest.raises(InputError, match="a review of clusters"):
        Review(contacts, contacts, tmp_path / "a.db")


@given(st.lists(st.tuples(st.sampled_from("csma"), st.sets(st.integers(0, 5), min_size=1))))
def test_the_clusters_obey_whatever_was_decided(moves):
    ids, first, steps = list("abcdef"), np.array([1, 1, 1, 2, 2, 3]), []
    positions = {id_: row for row, id_ in enumerate(ids)}
    for move, rows in moves:
        cluster = regrouped(first, steps, positions)
        ours, theirs = (
            [ids[row] for row in np.flatnonzero(cluster == cluster[end(rows)])]
            for end in (min, max)
        )
        taken = [id_ for id_ in ours if positions[id_] in rows]
        if move == "c" or (move == "m" and ours != theirs):
            steps.append(together({*ours, *(theirs if move == "m" else [])}, whole=True))
        elif move == "a" and ours != theirs:
            steps.append(apart(ours, theirs))
        elif move == "s" and taken != ours:
            rest = [id_ for id_ in ours if id_ not in taken]
            steps.append([*together(taken, whole=len(taken) > 1), *apart(taken, rest)])
    cluster = dict(zip(ids, regrouped(first, steps, positions), strict=True))
    groups = Groups.after(steps)
    assert all(cluster[a] == cluster[b] for a, b in groups.known())
    for a, b in groups.rejected():
        assert cluster[a] != cluster[b] if b else list(cluster.values()).count(cluster[a]) == 1
