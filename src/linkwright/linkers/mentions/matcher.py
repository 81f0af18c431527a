"""One link for a mention, or one for each part of a composite mention."""

import numpy as np
import polars as pl

from linkwright.core.arrays import Mask
from linkwright.core.candidates import Candidates
from linkwright.matching import GreedyMatcher

THRESHOLD = 0.3


class PartMatcher(GreedyMatcher):
    """Links each source to its best candidate, and each `part` of a split one to its own."""

    def select(self, candidates: Candidates) -> Mask:
        details = candidates.details
        if details is None or "part" not in details or candidates.probabilities is None:
            return super().select(candidates)
        order = np.argsort(-candidates.probabilities, kind="stable")
        units = details.select("part", source=candidates.sources)[order]
        chosen = np.zeros(len(candidates), bool)
        chosen[order] = units.select(pl.struct(pl.all()).is_first_distinct()).to_series().to_numpy()
        return chosen
