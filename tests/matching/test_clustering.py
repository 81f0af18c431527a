import itertools

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist

from linkwright.matching.clustering import Agglomeration, Bridges, Constraints, components


def by_average(size, left, right, log_odds, constraints=None):
    sums = np.column_stack([np.ones(len(left)), log_odds])
    state = Agglomeration(
        size, Bridges(left, right, sums, sums[:, 1:]), constraints or Constraints()
    )
    state.grow(lambda s, places: s.bridges.sums[places, 1] / s.bridges.sums[places, 0], 0.0)
    return state


def parts(labels):
    return {frozenset(np.flatnonzero(labels == label).tolist()) for label in set(labels)}


@pytest.mark.parametrize("seed", range(5))
def test_separate_blobs_come_out_as_in_scipys_average_linkage(seed):
    random = np.random.default_rng(seed)
    points = 30 * random.integers(6, size=(40, 1)) + random.normal(size=(40, 2))
    expected = fcluster(linkage(points, "average"), 8, "distance")
    found = by_average(40, *np.triu_indices(40, 1), 8 - pdist(points))
    assert parts(found.labels) == parts(expected)


def test_an_item_that_fits_two_does_not_chain_them():
    state = by_average(3, np.array([0, 1, 0]), np.array([1, 2, 2]), np.array([4.0, 3.9, -9.0]))
    assert parts(state.labels) == {frozenset({0, 1}), frozenset({2})}


@pytest.mark.parametrize("seed", range(20))
def test_constraints_hold_across_whole_clusters_and_nothing_else_keeps_them_apart(seed):
    random, size = np.random.default_rng(seed), 60
    left, right = np.triu_indices(size, 1)
    apart = random.choice(np.arange(3, size), (2, 4), replace=False)
    values = np.where(random.random(size) < 0.15, random.integers(3, size=size), -1)
    values[:3] = -1
    constraints = Constraints(np.array([[0], [1]]), apart, np.array([2]), (values,))
    log_odds = 4 + random.random(len(left)) + 3 * (left < 12)
    labels = by_average(size, left, right, log_odds, constraints).labels

    def allowed(rows):
        rejected = any({a, b} <= rows for a, b in apart.T.tolist())
        return (
            not rejected
            and len({*values[list(rows)]} - {-1}) < 2
            and (2 not in rows or rows == {2})
        )

    assert labels[0] == labels[1]
    assert all(map(allowed, parts(labels)))
    assert not any(allowed(a | b) for a, b in itertools.combinations(parts(labels), 2))


@pytest.mark.parametrize("shape", ["star", "chain"])
def test_rounds_stay_few(shape):
    others = np.arange(1, 3_000)
    state = by_average(3_000, others * 0 if shape == "star" else others - 1, others, np.ones(2_999))
    assert len(parts(state.labels)) == 1
    assert state.rounds[np.isfinite(state.rounds)].max() < 60


def test_the_meeting_is_the_join_that_first_held_both():
    left, right = np.array([0, 2, 1]), np.array([1, 3, 2])
    state = by_average(4, left, right, np.array([9.0, 8.0, 1.0]))
    joins = [state.joined_at[state.meeting(*pair)] for pair in [(1, 0), (2, 3), (0, 3), (3, 1)]]
    assert joins == [9, 8, 1, 1]
    assert state.inner[state.labels[0]].tolist() == [3, 18]


def test_no_pairs():
    nothing = np.zeros(0, np.int64)
    assert by_average(2, nothing, nothing, nothing).labels.tolist() == [0, 1]
    assert components(2, nothing, nothing).tolist() == [0, 1]
