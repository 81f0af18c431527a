"""What agreeing in each column is worth in this table, learnt from its own likely duplicates.

Two tables show only each row's best partner. Clusters also show how unlike two duplicates can be,
so they give better rates for the model of Fellegi and Sunter (1969).
"""

from dataclasses import dataclass, replace

import numpy as np

from linkwright.core.arrays import Floats, Ints, row_shares
from linkwright.kernels.logistic import fit_logistic
from linkwright.linkers.dedupe.pairs import Survey
from linkwright.linkers.dedupe.scoring import RowPairs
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


@dataclass(frozen=True, eq=False)
class ColumnWorth:
    """What has been learnt of the most telling `columns` of the pairs' levels.

    Args:
        by_level: How much likelier duplicates are to have each level than others, as logarithms.
        equal: The logarithm of the share of duplicates that have equal cells.
        weights: The intercept, then the weight of each column's agreeing, then of its differing.
        surprises: How seldom duplicates have a conflict there, as a logarithm.
    """

    columns: Ints
    by_level: Floats
    equal: Floats
    weights: Floats
    surprises: Floats

    @classmethod
    def learn(cls, survey: Survey, matches: Floats) -> "ColumnWorth":
        """Learn from a survey, given how far each of its pairs counts as a duplicate."""
        used = evenly(len(matches), _FITTED_PAIRS)
        pairs, matches = survey.pairs.take(used), matches[used]
        counts = np.array([_counts(levels, matches) for levels in pairs.levels.T])
        match_rates = row_shares(counts + MATCH_COUNTS)
        by_level = np.log(match_rates / row_shares(survey.chance_counts + _CHANCE_COUNTS))
        worth = ((counts + match_rates) * by_level).sum(axis=1)
        columns = np.sort(np.argsort(-worth, kind="stable")[:_MOST_COLUMNS])
        seen = matches @ pairs.conflicts[:, columns].astype(np.float32) + _IMAGINED_CONFLICTS
        surprises = np.log((counts[columns].sum(axis=1) + _IMAGINED_MATCHES) / seen)
        prior = np.array([-np.log(survey.size) / 2, *np.repeat([_AGREES, _DIFFERS], len(columns))])
        parts = by_level[columns], np.log(match_rates[columns, -1]), prior, surprises
        start = cls(columns, *(part.astype(np.float32) for part in parts))

        ratios = np.nan_to_num(start.of(pairs).ratios)
        terms = np.hstack([ratios.clip(0), ratios.clip(None, 0)])
        penalty = np.append(_PENALTY / 10, np.full(len(prior) - 1, _PENALTY))
        fitted = fit_logistic(terms, matches, prior=prior, penalty=penalty)
        return replace(start, weights=fitted.astype(np.float32))

    def of(self, pairs: RowPairs) -> Agreement:
        """Weigh the cells of some pairs."""
        columns, levels = self.columns, pairs.levels[:, self.columns]
        # An equal value says as much as it is rare (Winkler 1989), and a like one no more.
        equal = (self.equal + pairs.rarities[:, columns]).clip(0)
        like = np.minimum(self.by_level[np.arange(len(columns)), levels], equal)
        blank = np.where(levels == MISSING, np.float32(np.nan), np.float32(0))
        ratios = np.where(levels == LEVELS - 1, equal, like) + blank
        up, down = np.split(self.weights[1:].clip(0), 2)
        surprises = pairs.conflicts[:, columns] * self.surprises + blank
        weighed = ratios * np.where(ratios > 0, up, down)
        return Agreement(ratios, weighed, float(self.weights[0]), surprises)


def _counts(levels: Ints, matches: Floats) -> Floats:
    return np.asarray(np.bincount(levels[levels != MISSING], matches[levels != MISSING], LEVELS))
