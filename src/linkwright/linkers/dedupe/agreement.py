"""What agreeing in each column is worth in this table, learnt from its own likely duplicates.

Two tables show only each row's best partner. Clusters also show how unlike two duplicates can be,
so they give better rates for the model of Fellegi and Sunter (1969).
"""

from dataclasses import dataclass

import numpy as np

from linkwright.core.arrays import Floats, Ints
from linkwright.kernels.logistic import fit_logistic
from linkwright.linkers.dedupe.pairs import Survey
from linkwright.linkers.dedupe.search import evenly
from linkwright.linkers.tables.columns import LEVELS, MISSING
from linkwright.linkers.tables.fitting import MATCH_COUNTS

_FITTED_PAIRS = 40_000
_MOST_COLUMNS = 16
# Imagined random pairs at each level, each half as many as at the one below.
_CHANCE_COUNTS = 6 / 2.0 ** np.arange(LEVELS)
# Where the fit starts, and what a table too small to teach anything keeps.
_AGREES, _DIFFERS, _PENALTY = 0.5, 0.7, 30.0
_IMAGINED_CONFLICTS, _IMAGINED_MATCHES = 0.3, 10.0


@dataclass(frozen=True, eq=False)
class Agreement:
    """The evidence in each pair's cells, in the most telling columns. A blank cell gives NaN.

    Args:
        ratios: How much likelier duplicates are to agree so far than other rows, as logarithms.
        weighed: The same, with columns that repeat each other discounted.
        base: What `weighed` is added to, to give log-odds.
        surprises: How seldom duplicates have such a conflict, as a logarithm.
    """

    ratios: Floats
    weighed: Floats
    base: float
    surprises: Floats


def learn_agreement(survey: Survey, matches: Floats) -> Agreement:
    """Weigh the cells of all pairs, given how far each pair counts as a duplicate."""
    pairs, used = survey.pairs, evenly(len(matches), _FITTED_PAIRS)
    counts = np.array([_counts(levels, matches[used]) for levels in pairs.levels[used].T])
    match_rates = _shares(counts + MATCH_COUNTS)
    by_level = np.log(match_rates / _shares(survey.chance_counts + _CHANCE_COUNTS))
    worth = ((counts + match_rates) * by_level).sum(axis=1)
    columns = np.sort(np.argsort(-worth, kind="stable")[:_MOST_COLUMNS])

    levels = pairs.levels[:, columns]
    # An equal value says as much as it is rare (Winkler 1989), and a like one no more.
    equal = (np.log(match_rates[columns, -1]) - np.log(survey.shares[:, columns])).clip(0)
    ratios = np.where(levels == LEVELS - 1, equal, np.minimum(by_level[columns, levels], equal))
    ratios = np.where(levels == MISSING, 0, ratios).astype(np.float32)
    agrees, differs = ratios.clip(0), ratios.clip(None, 0)
    prior = np.array([-np.log(survey.size) / 2, *np.repeat([_AGREES, _DIFFERS], len(columns))])
    penalty = np.append(_PENALTY / 10, np.full(len(prior) - 1, _PENALTY))
    terms = np.hstack([agrees[used], differs[used]])
    fitted = fit_logistic(terms, matches[used], prior=prior, penalty=penalty)
    up, down = np.split(fitted[1:].clip(0).astype(np.float32), 2)

    conflicts = pairs.conflicts[:, columns].astype(np.float32)
    seen = matches[used] @ conflicts[used] + _IMAGINED_CONFLICTS
    rarity = np.log((counts[columns].sum(axis=1) + _IMAGINED_MATCHES) / seen, dtype=np.float32)
    blank = np.where(levels == MISSING, np.float32(np.nan), np.float32(0))
    weighed = up * agrees + down * differs
    return Agreement(ratios + blank, weighed + blank, float(fitted[0]), conflicts * rarity + blank)


def _counts(levels: Ints, matches: Floats) -> Floats:
    return np.asarray(np.bincount(levels[levels != MISSING], matches[levels != MISSING], LEVELS))


def _shares(counts: Floats) -> Floats:
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))
