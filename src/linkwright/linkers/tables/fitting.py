"""Fitting a record model, with known links or without."""

import numpy as np

from linkwright.core.arrays import Mask
from linkwright.kernels.logistic import sigmoid
from linkwright.linkers.tables.comparison import Comparison
from linkwright.linkers.tables.model import RecordModel
from linkwright.matching.competition import Competition

_ROUNDS = 8
_KNOWN_COUNT = 3.0


def fit_by_competition(comparison: Comparison, competition: Competition) -> RecordModel:
    """Fit by expectation-maximisation.

    Competition stands in for labels. A look-alike that loses to a better pair shows what a
    non-match looks like, and a poor pair that has no rival shows how poor a match can be.
    """
    known = competition.known
    model = fit_to_known(comparison, known) if known.any() else RecordModel.untrained(comparison)
    counts = np.where(_touches_known(comparison, known) | competition.rejected, _KNOWN_COUNT, 1.0)
    for _ in range(_ROUNDS):
        chances = sigmoid(competition.compete(model.log_odds(comparison)))
        model = model.refitted(comparison, np.maximum(chances, known), counts)
    return model


def fit_to_known(comparison: Comparison, known: Mask, rejected: Mask | None = None) -> RecordModel:
    """Fit to the known links, taking the other candidates of their sources as non-matches."""
    sources = comparison.candidates.sources
    counts = np.isin(sources, sources[known]).astype(float)
    if rejected is not None:
        counts[rejected] = 1.0
    return RecordModel.untrained(comparison).refitted(comparison, known.astype(float), counts)


def _touches_known(comparison: Comparison, known: Mask) -> Mask:
    sources, targets = comparison.candidates.sources, comparison.candidates.targets
    return np.isin(sources, sources[known]) | np.isin(targets, targets[known])
