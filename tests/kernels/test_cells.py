import numpy as np
import pytest

from linkwright.kernels import cells


def clustered(count, seed):
    centres = np.random.default_rng(0).normal(size=(40, 16))
    random = np.random.default_rng(seed)
    rows = centres[random.integers(40, size=count)] + 0.4 * random.normal(size=(count, 16))
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)


def best(queries, targets, k):
    return np.argsort(-(queries @ targets.T), axis=1, kind="stable")[:, :k]


@pytest.mark.parametrize(("count", "k"), [(1, 3), (300, 5), (2000, 700)])
def test_a_search_of_few_cells_is_exact(count, k):
    targets, queries = clustered(count, 1).astype(float), clustered(20, 2).astype(float)
    _, found = cells.Cells(targets, np.arange(count)).top_k(queries, k)
    assert found.tolist() == best(queries, targets, k).ravel().tolist()


def test_many_cells_find_nearly_all_whatever_the_batch(monkeypatch):
    monkeypatch.setattr(cells, "_TARGETS_PER_CELL", 20)
    monkeypatch.setattr(cells, "_ROWS_PER_STEP", 30)
    targets, queries = clustered(3000, 1), clustered(50, 2)
    index = cells.Cells(targets, np.arange(3000))
    rows, found = index.top_k(queries, 10)
    assert rows.tolist() == np.repeat(np.arange(50), 10).tolist()
    assert (found == best(queries, targets, 10).ravel()).mean() > 0.95
    assert index.top_k(queries[41:42], 10)[1].tolist() == found[rows == 41].tolist()


def test_equal_targets_leave_empty_cells_and_the_first_are_kept(monkeypatch):
    monkeypatch.setattr(cells, "_TARGETS_PER_CELL", 2)
    index = cells.Cells(np.tile([[1.0, 0.0]], (10, 1)), np.arange(10))
    assert index.top_k(np.array([[-1.0, 0.0], [1.0, 0.0]]), 2)[1].tolist() == [0, 1, 0, 1]
    assert not len(index.top_k(np.zeros((0, 2)), 2)[0])
