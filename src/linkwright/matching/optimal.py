"""One-to-one matching."""

import numpy as np

from linkwright.core.arrays import Mask
from linkwright.core.candidates import Candidates
from linkwright.matching.base import Matcher


class OptimalMatcher(Matcher):
    """Links one to one for the greatest total, and is free to leave a source unmatched.

    A pair is worth its probability less `min_probability`; without probabilities, its score.
    Pairs worth zero or less never displace another, but link what is still free: set a
    threshold to refuse them. A score of `inf` goes before all others, and `-inf` is never linked.

    >>> OptimalMatcher().match({"a": [("x", 0.9), ("y", 0.8)], "b": [("x", 0.7)]}).pairs()
    [('a', 'y'), ('b', 'x')]
    """

    one_per_source = True
    one_per_target = True

    def select(self, candidates: Candidates) -> Mask:
        from linkwright.kernels.assignment import max_weight_matching  # slow to import

        worth = candidates.scores
        if candidates.probabilities is not None:
            worth = candidates.probabilities - (self.min_probability or 0.0)
        # The solver breaks ties by position, which must say nothing of the rows' order.
        rows = np.argsort(candidates.source.neutral_order("source"))[candidates.sources]
        columns = np.argsort(candidates.target.neutral_order("target"))[candidates.targets]

        chosen = np.zeros(len(candidates), bool)
        finite = np.isfinite(worth)
        for tier in (worth == np.inf, finite & (worth > 0), finite & (worth <= 0)):
            free = tier & ~np.isin(rows, rows[chosen]) & ~np.isin(columns, columns[chosen])
            if free.any():
                weights = np.where(finite[free], worth[free], 1.0)
                weights /= np.abs(weights).max() or 1.0
                if weights.max() <= 0:
                    weights += 2  # into 1 to 2, where two links are worth at least any one
                chosen[free] = max_weight_matching(rows[free], columns[free], weights)
        return chosen
