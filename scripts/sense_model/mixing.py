"""Fits the weights of the terms on documents that the heads never saw."""

from dataclasses import replace

import numpy as np

from linkwright.linkers.senses.model.groups import group_sums, log_totals
from linkwright.linkers.senses.model.scorer import Evidence, SenseModel

_PENALTY = 0.1
_PLENTY = 30
# Set by hand. WordNet is ordered by SemCor, so SemCor cannot say what an order alone is worth:
# `without_own_document` shuffles it. With this, a first sense is half again as likely as a second.
_ORDER_WEIGHT = 0.6


def fit_weights(
    model: SenseModel, glimpsed: Evidence, evidence: Evidence, right: np.ndarray
) -> SenseModel:
    """Return the model with the weights under which the right senses are most probable."""
    model = replace(model, alone=_fit(evidence, evidence.features, right))
    model = replace(model, together=_fit(evidence, model.all_features(evidence), right))
    # The slower preset reads every sense.
    if model.large is None:
        model = replace(model, glance=_fit(glimpsed, glimpsed.features, right))
    for weights in filter(None, (model.glance, model.alone, model.together)):
        weights["prior"][-1] += _ORDER_WEIGHT
    return model


def word_weights(evidence: Evidence) -> np.ndarray:
    """Count the commonest lemmas for less, or "be" would decide the weights."""
    pairs = evidence.pairs
    entries = pairs.senses[np.unique(pairs.words, return_index=True)[1]]
    return np.minimum(1, _PLENTY / np.bincount(entries)[entries]) ** 0.5


def _fit(evidence: Evidence, features: dict, right: np.ndarray) -> dict[str, list[float]]:
    """Fit a conditional logit by Newton's method."""
    words, design = evidence.pairs.words, np.hstack(list(features.values())).astype(float)
    times = word_weights(evidence)
    wanted = right / np.bincount(words, right)[words]
    weights = np.zeros(design.shape[1])
    for step in range(12):
        logits = design @ weights
        chances = np.exp(logits - log_totals(words, logits))
        centred = design - group_sums(words, design, len(times), chances)[words]
        gradient = centred.T @ (times[words] * wanted) - _PENALTY * weights
        curvature = (centred.T * times[words] * chances) @ centred + _PENALTY * np.eye(len(weights))
        weights += np.linalg.solve(curvature, gradient) * (0.5 if step < 5 else 1)
    ends = np.cumsum([columns.shape[1] for columns in features.values()])
    parts = np.split(weights.round(4), ends[:-1])
    return {name: part.tolist() for name, part in zip(features, parts, strict=True)}
