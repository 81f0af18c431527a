"""Fitting the weights to annotated mentions."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from linkwright.core.arrays import Floats
from linkwright.linkers.mentions.model import MentionModel, namesakes
from linkwright.pipeline.judge import Judge

# How firmly weights are held to their defaults, so that a few examples change little.
_PENALTY = 0.5
_CONFIDENCE_PENALTY = 2.0


def fit_weights(
    pairs: pl.DataFrame, prior: MentionModel, signs: Mapping[str, int] | None = None
) -> MentionModel:
    """Make each unit's `right` candidates likely among its others. A unit counts `times`.

    Args:
        signs: 1 for a feature that never counts against a pair, -1 for one that never counts for.
    """
    from scipy.optimize import minimize  # slow to import, and linking does not need it

    pairs = pairs.filter(pl.col("right").any().over("unit"))
    if not pairs.height:
        return prior
    names, centre = list(prior.ranking.weights), np.array(list(prior.ranking.weights.values()))
    features = pairs.select(names).to_numpy()
    first = pairs["unit"].is_first_distinct().to_numpy()
    starts, units = np.flatnonzero(first), np.cumsum(first) - 1
    right, times = pairs["right"].to_numpy(), pairs["times"].to_numpy()

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = features @ weights
        odds = np.exp(np.maximum(scores - np.maximum.reduceat(scores, starts)[units], -200))
        total, good = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts)
        pull = times * odds * (1 / total[units] - right / good[units])
        away = weights - centre
        misfit = times[starts] @ np.log(total / good) + _PENALTY * away @ away / 2
        return float(misfit), pull @ features + _PENALTY * away

    limits = {1: (0, None), -1: (None, 0), 0: (None, None)}
    bounds = [limits[(signs or {}).get(name, 0)] for name in names]
    with threadpool_limits(1, "blas"):
        fitted = minimize(loss, centre, jac=True, method="L-BFGS-B", bounds=bounds).x
    return MentionModel(Judge(dict(zip(names, fitted.tolist(), strict=True))), prior.confidence)


def fit_confidence(pairs: pl.DataFrame, model: MentionModel) -> MentionModel:
    """Learn when a unit's best candidate, or a namesake of it, is `right`."""
    best = leading(pairs, model)
    confidence = model.confidence.refitted(
        {
            name: best[name].to_numpy()
            for name in ("score", "lead", "main_name", *model.ranking.weights)
        },
        best["right"].to_numpy(),
        counts=best["times"].to_numpy(),
        penalty=_CONFIDENCE_PENALTY,
    )
    return MentionModel(model.ranking, confidence)


def leading(pairs: pl.DataFrame, model: MentionModel) -> pl.DataFrame:
    """Return each unit's `standing`, which is `right` if any of the namesakes in front is."""
    right = (pl.col("right") & pl.col("namesake")).any().over("unit")
    return model.standing(pairs.with_columns(namesake=namesakes(pairs)).with_columns(right=right))
