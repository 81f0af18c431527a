"""What known links, rejected pairs and many rows add to the shipped judges."""

from dataclasses import replace

import numpy as np

from linkwright.kernels.logistic import fit_logistic, sigmoid
from linkwright.linkers.tables.comparison import Measurements
from linkwright.linkers.tables.fitting import first_look
from linkwright.linkers.tables.model import RecordModel
from linkwright.linkers.tables.standing import competed, standing
from linkwright.matching.competition import Competition
from linkwright.pipeline.deciding import LikelyPairs
from linkwright.pipeline.judge import Judge

# How firmly the shipped judges stand. Known links are a sample of the rows that have a partner,
# so they say little of how likely a pair is to begin with.
_INTERCEPT_PENALTY, _PENALTY = 10.0, 1.0
# The links without a verdict weigh as much as this many with one.
_HELD_LINKS = 20
_TRUST, _ROUNDS, _MOST_PAIRS = 0.25, 4, 60_000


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
    # Rejections alone would teach that being alike counts against a pair. So the likely links
    # that have no verdict keep their chances, and terms count from what is usual among those.
    unjudged = np.setdiff1d(np.flatnonzero(unaided > 0), judged)
    held = (
        unjudged[:: len(unjudged) // _MOST_PAIRS + 1] if competition.rejected.any() else judged[:0]
    )
    used = np.concatenate([judged, held])
    terms = model.terms(measured.take(used))
    table = np.column_stack(list(terms.values()))
    usual = table[len(judged) :].sum(axis=0) / max(len(held), 1)
    intercept, *weights = fit_logistic(
        table - usual,
        np.concatenate([known[judged], sigmoid(unaided[held])]),
        counts=np.repeat(
            [1.0, _HELD_LINKS / max(len(held), _HELD_LINKS)], [len(judged), len(held)]
        ),
        offsets=unaided[used],
        penalty=[_INTERCEPT_PENALTY, *[_PENALTY] * len(terms)],
    ).tolist()
    learnt = Judge(dict(zip(terms, weights, strict=True)), intercept - float(usual @ weights))
    return replace(model, taught=learnt)


def self_taught(
    model: RecordModel, measured: Measurements, competition: Competition
) -> RecordModel:
    """Let long tables weigh each of their columns, by who wins the competition.

    The judge keeps its share of every score, and no label falls below half of what it first was,
    so the fit cannot talk itself into finding nothing.
    """
    shipped, terms = model.log_odds(measured), model.terms(measured)
    used = slice(None, None, len(shipped) // _MOST_PAIRS + 1)
    some = {name: values[used] for name, values in terms.items()}
    first = labels = sigmoid(competed(shipped, competition, LikelyPairs()))
    for _ in range(_ROUNDS):
        local = first_look(len(measured.columns)).refitted(some, labels[used], penalty=_PENALTY)
        own = _TRUST * shipped + (1 - _TRUST) * local.log_odds(terms)
        labels = np.maximum(sigmoid(competed(own, competition, LikelyPairs())), first / 2)
    weights = {
        name: (1 - _TRUST) * weight + _TRUST * model.taught.weights.get(name, 0.0)
        for name, weight in local.weights.items()
    }
    intercept = (1 - _TRUST) * local.intercept + _TRUST * model.taught.intercept
    return replace(model, taught=Judge(weights, intercept), trust=_TRUST)
