"""A ridge logistic regression in which each weight has a fixed sign."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from linkwright.pipeline.judge import Judge


def fit_signed(features, labels, signs, counts, offsets, ridge, prior):
    """Return the `Judge` of the features that `signs` names, each held towards its `prior` or 0."""
    table = np.column_stack([np.ones(len(labels)), *(features[name] for name in signs)])
    start = np.array([0.0, *(prior.get(name, 0.0) for name in signs)])
    penalty = np.array([0.0, *[ridge] * len(signs)])

    def loss(weights):
        odds, away = table @ weights + offsets, weights - start
        total = counts @ (np.logaddexp(0, odds) - labels * odds) + penalty @ away**2
        return total, table.T @ (counts * (expit(odds) - labels)) + 2 * penalty * away

    bounds = [(None, None), *((0, None) if sign > 0 else (None, 0) for sign in signs.values())]
    intercept, *weights = (
        np.round(minimize(loss, start, jac=True, bounds=bounds).x, 2) + 0
    ).tolist()
    return Judge(dict(zip(signs, weights, strict=True)), intercept)
