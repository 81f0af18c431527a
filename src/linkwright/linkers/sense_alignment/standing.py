"""A pair's standing among the other pairs of its two senses."""

from typing import Any

import numpy as np

from linkwright.core.arrays import Floats, Ints
from linkwright.kernels.assignment import max_weight_matching
from linkwright.kernels.logistic import sigmoid
from linkwright.linkers.sense_alignment.likeness import Features, dot_rows

# Log-odds further apart than this say no more.
_WIDEST = 4.0
_BALANCING_ROUNDS = 20


class Rivals:
    """The pairs, grouped by their source and by their target.

    Args:
        left: Each pair's source, as a row of `vectors`. So too `right`.
    """

    def __init__(self, left: Ints, right: Ints, vectors: Any) -> None:
        self.left, self.right, self._vectors = left, right, vectors

    def standing(self, log_odds: Floats) -> Features:
        """Describe how each pair fares against its rivals, given a first opinion of all."""
        # Rounded, so that noise in the last digits does not part equal definitions.
        log_odds = np.round(np.clip(log_odds, -12, 12), 5)
        chance, odds = sigmoid(log_odds), np.exp(log_odds)
        features = {"first opinion": log_odds / _WIDEST}
        leads, alone = [], []
        for side, own, other in (
            ("source", self.left, self.right),
            ("target", self.right, self.left),
        ):
            count = np.bincount(own)[own]
            rival = _best_rival(own, log_odds)
            contested = count > 1
            lead = np.clip(log_odds - log_odds[rival], -_WIDEST, _WIDEST) / _WIDEST * contested
            best = (lead >= 0).astype(float)
            kinship = dot_rows(self._vectors, other, other[rival]) * contested
            features |= {
                f"{side}'s choices": np.log(count) / 2,
                f"{side}'s only choice": 1.0 - contested,
                f"{side}'s best": best,
                f"{side}'s lead": np.maximum(lead, 0),
                f"{side}'s lag": np.minimum(lead, 0),
                f"{side}'s share": odds / np.bincount(own, odds)[own],
                f"{side}'s other links": np.log1p(np.bincount(own, chance)[own] - chance),
                f"resembles the {side}'s best rival": kinship * chance[rival],
            }
            leads.append(best)
            alone.append(~contested)
        return features | {
            "best for both": leads[0] * leads[1],
            "only pair": (alone[0] & alone[1]).astype(float),
            "in the best assignment": max_weight_matching(self.left, self.right, chance) * 1.0,
            "balanced share": self._balanced(odds),
        }

    def _balanced(self, odds: Floats) -> Floats:
        """Scale the odds until no sense's pairs add up to more than one (Sinkhorn)."""
        shares = odds * np.exp(_WIDEST / 2)
        scales = [np.ones(len(odds)), np.ones(len(odds))]
        for _ in range(_BALANCING_ROUNDS):
            for side, own in enumerate((self.left, self.right)):
                scales[side] = 1 / (1 + np.bincount(own, shares * scales[1 - side])[own])
        return np.asarray(shares * scales[0] * scales[1])


def _best_rival(groups: Ints, scores: Floats) -> Ints:
    """Return the best other pair in each pair's group, or the pair itself if it is alone."""
    order = np.lexsort((-scores, groups))
    starts = np.searchsorted(groups[order], groups)
    first = order[starts]
    second = order[np.minimum(starts + 1, len(order) - 1)]
    second = np.where(groups[second] == groups, second, first)
    return np.where(first == np.arange(len(groups)), second, first)
