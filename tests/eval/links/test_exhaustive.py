import subprocess
import sys
import tracemalloc
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import rankdata
from threadpoolctl import threadpool_limits

from linkwright.core.entity import Entity
from linkwright.core.errors import LinkwrightError
from linkwright.eval.links.evaluator import Evaluator
from linkwright.eval.links.exhaustive import rank_exhaustive, rank_scores
from linkwright.kernels import similarity

METRICS = ["cosine", "inner", "manhattan"]
METHODS = {"optimistic": "min", "realistic": "average", "pessimistic": "max"}


def dense(sources, targets, metric, k):
    scores = sources @ targets.T
    if metric != "inner":
        scores = 1 - cdist(sources, targets, "cosine" if metric == "cosine" else "cityblock")
    if not k:
        return scores
    by_row, by_column = np.sort(scores, 1)[:, -k:].mean(1), np.sort(scores, 0)[-k:].mean(0)
    return 2 * scores - by_row[:, None] - by_column


def pairs(rows, columns):
    return [(str(row), str(column)) for row, column in zip(rows, columns, strict=True)]


def ranks(ranking, gold, **options):
    return Evaluator.evaluate_ranked(ranking, gold, **options).outcomes["rank"].to_list()


def linker(sources, targets):
    return SimpleNamespace(source_embedding=sources.get, target_embedding=targets.get)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("k", [0, 3, 5000])
def test_scores_lists_and_counts_agree_with_the_dense_matrix(metric, k):
    random = np.random.default_rng(0)
    sources, targets = random.normal(size=(801, 7)), random.normal(size=(450, 7))
    expected = dense(sources, targets, metric, k)
    ranking = rank_exhaustive((sources, targets), metric=metric, csls_k=k)
    rows, columns = random.integers(801, size=2000), random.integers(450, size=2000)
    assert ranks(ranking, pairs(rows, columns)) == list(rankdata(-expected, axis=1)[rows, columns])
    assert ranking.scores("5") == pytest.approx(expected[5])
    assert ranking[-1] == ("800", [str(j) for j in np.argsort(-expected[-1])])


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("k", [0, 2])
@pytest.mark.parametrize("size", [10, 37, 1031])
def test_identical_float32_targets_tie_wherever_they_stand(metric, k, size):
    random = np.random.default_rng(size)
    sources, kinds = random.normal(size=(391, 67)), random.normal(size=(3, 67))
    kind = random.integers(3, size=size)
    sides = sources.astype(np.float32), kinds[kind].astype(np.float32)
    columns = random.integers(size, size=391)
    ranking = rank_exhaustive(sides, metric=metric, csls_k=k)
    report = Evaluator.evaluate_ranked(ranking, pairs(range(391), columns))
    assert report.outcomes["tied"].to_list() == list(np.bincount(kind)[kind[columns]])


def test_the_order_of_the_input_does_not_show_in_rounding():
    random = np.random.default_rng(1)
    sources, targets = (random.integers(2, size=(n, 40)).astype(np.float32) for n in (99, 203))
    a, b, gold = random.permutation(99), random.permutation(203), pairs(range(99), range(99))
    shuffled = rank_exhaustive((sources[a], targets[b]), map(str, a), map(str, b))
    assert ranks(shuffled, gold) == ranks(rank_exhaustive((sources, targets)), gold)


@pytest.mark.parametrize(
    ("ties", "rank"), [("optimistic", 1), ("realistic", 5.5), ("pessimistic", 10)]
)
def test_ten_equal_scores(ties, rank):
    table = pl.DataFrame({"source_id": "0", "target_id": list("0123456789"), "score": 0.5})
    zeros = rank_exhaustive((np.zeros((1, 4)), np.eye(10, 4)))
    multiples = rank_exhaustive(([[1, 2, 5]], np.outer(range(1, 11), [3, 7, 1])))
    for ranking in (table, zeros, multiples, rank_scores(np.ones((1, 10)))):
        report = Evaluator.evaluate_ranked(ranking, [("0", "0"), ("0", "9")], ties=ties)
        places = report.outcomes.select("optimistic_rank", "rank", "pessimistic_rank")
        assert places.rows() == [(1, rank, 10)] * 2
        assert f"({ties}); MRR lies between 0.1000 and 1.0000" in report.notes[-1]


def test_the_best_of_several_tied_answers():
    ranking, gold = rank_scores([[2, 1, 1, 1, 1, 1, 0]]), pairs([0] * 3, [1, 4, 6])
    assert [ranks(ranking, gold, ties=t, best_answer=True) for t in METHODS] == [[2], [3], [5]]


@pytest.mark.parametrize("ties", METHODS)
def test_a_score_matrix_with_ties_and_masked_cells(ties):
    scores = np.random.default_rng(2).choice([-np.inf, 0, 1, 2], size=(400, 30))
    expected = rankdata(-scores, METHODS[ties], axis=1)[:, 7]
    assert ranks(rank_scores(scores), pairs(range(400), [7] * 400), ties=ties) == list(expected)


def test_csls_over_a_score_matrix():
    sources, targets = np.random.default_rng(3).normal(size=(2, 20, 4))
    scores = rank_scores(sources @ targets.T, csls_k=4).scores("3")
    assert scores == pytest.approx(dense(sources, targets, "inner", 4)[3])


def test_it_reads_as_a_list():
    model = linker({"s": [1, 0], "u": [0, 1]}, {"a": [0, 2], "b": [3, 1]})
    ranking = rank_exhaustive(model, [Entity("s", ["S"]), Entity("u", ["U"])], ["a", "b"])
    assert ranking == [("s", ["b", "a"]), ("u", ["a", "b"])]
    assert ranking[1:] == [("u", dict(ranking)["u"])]
    with pytest.raises(IndexError):
        ranking[2]
    assert rank_exhaustive(model, ["s"], [], csls_k=3) == [("s", [])]
    assert rank_exhaustive(model, [], ["a"]) == []
    assert ranks(rank_exhaustive(([[1.0]], []), csls_k=3), [("0", "a")]) == [None]


def test_batch_methods_are_preferred_and_their_arrays_left_alone():
    vectors = np.array([[3.0, 0], [0, 2]])
    model = linker({}, {})
    model.source_embeddings = model.target_embeddings = lambda ids: vectors
    assert rank_exhaustive(model, ["s", "u"], ["a", "b"])[1] == ("u", ["b", "a"])
    assert vectors.tolist() == [[3, 0], [0, 2]]


def test_reports_state_the_pool():
    ranking = rank_scores(np.eye(2))
    closed = Evaluator.evaluate_ranked(ranking, pairs([0, 1], [0, 1]))
    assert closed.counts["pool"] == 2
    assert "nothing but gold answers" in closed.notes[1]
    assert Evaluator.evaluate_ranked(ranking, pairs([0, 1, 7], [0, 9, 0])).notes == (
        "Ranked by the given scores. Targets in the pool: 2.",
        "Gold links whose target is not in the pool, counted as misses: 1.",
        "Gold links whose source was not ranked, counted as misses: 1.",
    )
    assert Evaluator.evaluate_ranked(ranking, []).metrics["MRR"] == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rank_exhaustive(([[1]], [[1], [np.nan]]), ["s"], ["a", "b"]), "'b' holds NaN"),
        (lambda: rank_exhaustive(([[np.inf]], [[1]]), ["s"]), "source 's' holds an infinite"),
        (lambda: rank_scores([[1, np.nan]], ["s"], ["a", "b"]), "'s' and target 'b' is NaN"),
        (lambda: rank_scores([[-np.inf]], csls_k=1), "CSLS cannot average"),
        (lambda: rank_exhaustive(([[1]], [[1, 2]])), "1 dimensions"),
        (lambda: rank_exhaustive(([[1e200]], [[1e200]]), metric="inner"), "overflow"),
        (lambda: rank_exhaustive(([[1]], [[1]]), metric="l2"), "cosine, inner or manhattan"),
        (lambda: rank_exhaustive(([[1]], [[1]]), csls_k=-1), "csls_k"),
        (lambda: rank_exhaustive(np.eye(2)), "use rank_scores"),
        (lambda: rank_exhaustive(linker({}, {}), ["s"], ["a"]), "source 's' is no vector"),
        (lambda: rank_scores(np.eye(2), ["s"]), "1 source ids for an array of 2"),
        (lambda: rank_scores(np.eye(2), ["s", "s"]), "'s' is given more than once"),
        (lambda: rank_scores(np.eye(2), [1, 2]), "ids as strings"),
        (lambda: Evaluator.evaluate_ranked([], [], ties="best"), "ties must be"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(LinkwrightError, match=message):
        call()


def test_no_full_matrix_is_held():
    size = 12_000
    vectors = np.random.default_rng(4).standard_normal((size, 8), np.float32)
    tracemalloc.start()
    with threadpool_limits(2):
        found = ranks(rank_exhaustive((vectors, vectors)), pairs(range(size), range(size)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert set(found) == {1}
    assert peak < 4 * size**2 / 8


def test_compiled_manhattan_equals_numpy_to_the_bit(monkeypatch):
    random = np.random.default_rng(5)
    sides = [random.standard_normal((n, 11), np.float32) for n in (3, 700)]
    ranking = rank_exhaustive(sides, metric="manhattan")
    plain = ranking.scores("2")
    monkeypatch.setattr(similarity, "_SMALL_JOB", 0)
    assert ranking.scores("2").tolist() == plain.tolist()
    assert "linkwright.kernels.manhattan" in sys.modules


def test_a_small_job_never_loads_numba():
    code = (
        "import sys; from linkwright.eval.links.exhaustive import rank_exhaustive;"
        "list(rank_exhaustive(([[1]], [[2]]), metric='manhattan', csls_k=1));"
        "sys.exit('numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
