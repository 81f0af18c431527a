"""What a sample with thousands of links teaches of each column's worth."""

from dataclasses import replace

import numpy as np

from linkwright.kernels.logistic import fit_logistic, sigmoid
from linkwright.linkers.tables.comparison import Measurements
from linkwright.linkers.tables.fitting import first_look
from linkwright.linkers.tables.model import RecordModel
from linkwright.linkers.tables.standing import competed
from linkwright.matching.competition import Competition
from linkwright.pipeline.deciding import LikelyPairs
from linkwright.pipeline.judge import Judge

_LEAST_LINKS, _MOST_PAIRS = 2_000, 40_000
_TRUST, _PENALTY = 0.25, 1.0
# Each round's labels are its log-odds times this. Bolder labels save dozens of rounds, and the
# last ones restore the scale.
_BOLDNESS = (1.0, 1.5, 1.5, 1.5, 1.0, 1.0)


def reweighed(
    model: RecordModel, measured: Measurements, competition: Competition
) -> RecordModel | None:
    """Fit a weighted sum to what the judge gets wrong, by expectation-maximisation.

    A sample lacks the rival sources that would beat a look-alike, such as a housemate. Only the
    sources that have both it and a partner show that it loses, so `self_taught`, which keeps to
    the judge's first opinion, would go on linking it. With few links, this returns `None`.
    """
    own = shipped = model.log_odds(measured)
    if len(np.unique(competition.pairs.sources[shipped > 0])) < _LEAST_LINKS:
        return None
    terms, look = model.terms(measured), first_look(len(measured.columns))
    table = np.column_stack(list(terms.values()))
    used = slice(None, None, len(table) // _MOST_PAIRS + 1)
    prior = (1 - _TRUST) * np.array([look.intercept, *(look.weights[name] for name in terms)])
    for boldness in _BOLDNESS:
        labels = sigmoid(boldness * competed(own, competition, LikelyPairs()))
        fitted = fit_logistic(
            table[used], labels[used], offsets=_TRUST * shipped[used], prior=prior, penalty=_PENALTY
        )
        own = _TRUST * shipped + fitted[0] + table @ fitted[1:]
    intercept, *weights = fitted.tolist()
    summed = {
        name: weight + _TRUST * model.taught.weights.get(name, 0.0)
        for name, weight in zip(terms, weights, strict=True)
    }
    taught = Judge(summed, intercept + _TRUST * model.taught.intercept)
    return replace(model, taught=taught, trust=_TRUST)
