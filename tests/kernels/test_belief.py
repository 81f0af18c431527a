import itertools

import numpy as np
import pytest

from linkwright.kernels.belief import LinkPrior, compete
from linkwright.kernels.compiled_belief import BeliefPropagation
from linkwright.kernels.logistic import sigmoid


def enumerated(log_odds, sides):
    worlds = np.array(list(itertools.product([0, 1], repeat=len(log_odds))))
    weights = np.exp(worlds @ log_odds)
    for owners, prior in sides:
        for owner in set(owners):
            links = worlds[:, owners == owner].sum(axis=1)
            further = prior.further ** np.maximum(links - 1, 0)
            weights *= np.where(links, prior.first * further, 1)
    return weights @ worlds / weights.sum()


@pytest.mark.parametrize("further", [0.0, 0.05, 1.0])
@pytest.mark.parametrize("seed", range(4))
def test_is_exact_on_a_tree(seed, further):
    sources, targets = np.array([0, 0, 1, 1, 2, 3, 3]), np.array([0, 1, 1, 2, 2, 2, 3])
    log_odds = np.random.default_rng(seed).normal(0, 4, 7)
    left, right = LinkPrior(3, further), LinkPrior(1.5, 0.01)
    np.testing.assert_allclose(
        sigmoid(compete(log_odds, sources, targets, left, right)),
        enumerated(log_odds, [(sources, left), (targets, right)]),
        atol=5e-3,
    )


def test_huge_odds_stay_finite():
    ends = np.array([0, 0]), np.array([0, 1])
    settled = compete(np.array([1e9, -np.inf]), *ends, LinkPrior(), LinkPrior())
    assert settled[0] > 20 > -20 > settled[1] > -np.inf


@pytest.mark.parametrize("further", [0.0, 0.05, 1.0])
@pytest.mark.parametrize("size", [0, 500])
def test_the_compiled_loop_agrees(size, further):
    rng = np.random.default_rng(0)
    ends, log_odds = rng.integers(200, size=(2, size)), rng.normal(0, 15, size)
    priors = LinkPrior(3, further), LinkPrior(1.5, 0.01)
    compiled = BeliefPropagation(*ends).compete(log_odds, *priors)
    np.testing.assert_allclose(compiled, compete(log_odds, *ends, *priors), atol=1e-6)
