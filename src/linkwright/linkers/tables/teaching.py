"""What known links and rejected pairs add to the shipped judges."""

from dataclasses import replace

import numpy as np

from linkwright.kernels.logistic import fit_logistic
from linkwright.linkers.tables.comparison import Measurements
from linkwright.linkers.tables.model import RecordModel
from linkwright.linkers.tables.standing import standing
from linkwright.matching.competition import Competition
from linkwright.pipeline.deciding import LikelyPairs
from linkwright.pipeline.judge import Judge

# How firmly the shipped judges stand. Known links are a sample of the rows that have a partner,
# so they say little of how likely a pair is to begin with.
_INTERCEPT_PENALTY, _PENALTY = 10.0, 1.0


def taught(model: RecordModel, measured: Measurements, competition: Competition) -> RecordModel:
    """Fit a weighted sum to the errors that the judges would make on the pairs with a verdict.

    The other candidates of a source with a known link count as wrong.
    """
    known, sources = competition.known, competition.pairs.sources
    judged = np.flatnonzero(np.isin(sources, sources[known]) | competition.rejected)
    if not len(judged):
        return model
    blind = type(competition)(competition.pairs, np.zeros(len(known), bool))
    unaided = standing(model.opinion(measured), blind, LikelyPairs()).log_odds()
    terms = model.terms(measured.take(judged))
    intercept, *weights = fit_logistic(
        np.column_stack(list(terms.values())),
        known[judged],
        offsets=unaided[judged],
        penalty=[_INTERCEPT_PENALTY, *[_PENALTY] * len(terms)],
    ).tolist()
    return replace(model, taught=Judge(dict(zip(terms, weights, strict=True)), intercept))
