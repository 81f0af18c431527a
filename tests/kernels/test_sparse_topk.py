import numpy as np
import pytest
from scipy.sparse import csr_array, random_array

from linkwright.kernels import recall, sparse_topk
from linkwright.kernels.sparse_topk import pair_products, sparse_top_k


def matrices(seed):
    return [random_array((n, 30), density=0.2, rng=seed + n, format="csr") for n in (25, 40)]


@pytest.mark.parametrize("seed", range(5))
def test_agrees_with_a_dense_sort(seed):
    queries, targets = matrices(seed)
    dense = (queries @ targets.T).toarray()
    rows, columns, scores = sparse_top_k(queries, targets, 4)
    for i, products in enumerate(dense):
        assert list(columns[rows == i]) == [j for j in np.argsort(-products)[:4] if products[j]]
    np.testing.assert_allclose(scores, dense[rows, columns], rtol=1e-5)


def test_a_pruned_search_keeps_exact_scores(monkeypatch):
    monkeypatch.setattr(sparse_topk, "_EXACT_WORK", 0)
    monkeypatch.setattr(sparse_topk, "_WORK_PER_QUERY", 15)
    queries, targets = matrices(0)
    rows, columns, scores = sparse_top_k(queries, targets, 4)
    assert set(rows) == set(queries.nonzero()[0])
    np.testing.assert_allclose(scores, (queries @ targets.T).toarray()[rows, columns])


def test_of_equal_targets_the_first_are_kept():
    same = csr_array(np.ones((65_000, 2)))
    rows, columns, _ = sparse_top_k(same, same, 3)
    assert len(rows) == 3 * 65_000
    assert set(columns) == {0, 1, 2}


@pytest.mark.parametrize("budget", [3, 15])
def test_a_pruned_search_says_its_true_recall_once(budget, monkeypatch, caplog):
    monkeypatch.setattr(sparse_topk, "_EXACT_WORK", 0)
    monkeypatch.setattr(sparse_topk, "_WORK_PER_QUERY", budget)
    monkeypatch.setattr(recall, "_said", set())
    queries, targets = matrices(1)
    with caplog.at_level("INFO", "linkwright"):
        rows, columns, _ = sparse_top_k(queries, targets, 4)
        sparse_top_k(queries, targets, 4)
    dense, found = (queries @ targets.T).toarray(), set(zip(rows, columns, strict=True))
    best, every = (
        np.mean(
            [(i, j) in found for i, row in enumerate(dense) for j in np.argsort(-row)[:k] if row[j]]
        )
        for k in (1, 4)
    )
    assert every < 1
    (note,) = caplog.messages
    assert f"recall {best:.3f} of the best hits and {every:.3f} of all" in note


def test_an_exact_search_says_nothing(caplog):
    with caplog.at_level("INFO", "linkwright"), recall.pooled_recall():
        sparse_top_k(*matrices(0), 4)
    assert not caplog.messages


def test_products_with_hubs_agree_with_dense_ones():
    random = np.random.default_rng(0)
    density = np.array([0, 0.002, 0.02, 0.1, 0.5, 0.9])[:, None]
    left, right = random.normal(size=(2, 6, 1_000)) * (random.random((2, 6, 1_000)) < density)
    rows, columns = np.divmod(random.permutation(36), 6)
    found = pair_products(csr_array(left), csr_array(right), rows, columns)
    np.testing.assert_allclose(found, (left @ right.T)[rows, columns], atol=1e-12)


@pytest.mark.parametrize("seed", range(3))
def test_very_many_pairs_have_the_same_products(seed, monkeypatch):
    monkeypatch.setattr(sparse_topk, "_MANY_PAIRS", 0)
    left, right = matrices(seed)
    rows, columns = np.random.default_rng(seed).integers([[25], [40]], size=(2, 300))
    rows[:200].sort()
    expected = (left.toarray() @ right.toarray().T)[rows, columns]
    np.testing.assert_allclose(pair_products(left, right, rows, columns), expected, atol=1e-6)
