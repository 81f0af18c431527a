"""A pair's score as a sum of named terms, and the probability that it is right."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats
from linkwright.kernels.logistic import sigmoid

# Set by hand. These compare the mention with one alias, and so choose a concept's winning alias.
NAME_WEIGHTS = {
    "exact": 1.0,
    "same_words": 1.5,
    "spelling": 2.0,
    "meaning": 8.0,
    "mention_covered": 3.0,
    "alias_covered": 2.5,
    "mention_rest": 0.0,
    "alias_rest": -0.5,
    "mention_words": 0.0,
    "alias_words": -0.5,
    "mention_number": -0.5,
    "alias_number": -0.5,
    "head": 0.5,
    "last_name": 2.0,
    "initials": 7.0,
    "qualified": -1.5,
    "other_case": -0.5,
    "near_acronym": -1.0,
    "preferred": 0.3,
    "unexpanded": -4.0,
    "taught": 0.0,
    "taught_exact": 1.5,
    "alias_prior": 2.0,
}
# These belong to the concept and the document.
CONCEPT_WEIGHTS = {
    "support": 0.5,
    "names": 0.3,
    "prior": 0.3,
    "taught_concept": 0.3,
    "other_type": -1.5,
    "pronoun": -20.0,
    "name_entry": -8.0,
    "rest_of_name": 5.0,
    "name_in_document": 1.0,
    "description_in_document": 0.1,
    "context": 13.0,
    "agreement": 1.5,
}
# The log-odds that a mention's best candidate is right. Fitting may weigh any feature here too.
_CONFIDENCE = {"intercept": -5.6, "score": 0.38, "lead": 0.6}
_WITHOUT_ENCODER = {
    "meaning": 0.0,
    "spelling": 5.0,
    "mention_covered": 5.0,
    "alias_covered": 4.0,
    "description_in_document": 2.0,
}
_CLEAR_LEAD = 4.0


@dataclass(frozen=True)
class MentionModel:
    """The `weights` of the score's terms, and those of the `confidence` in a best candidate."""

    weights: Mapping[str, float]
    confidence: Mapping[str, float]

    @classmethod
    def default(cls, *, with_encoder: bool) -> "MentionModel":
        """Return the weights that stand until a linker is fitted."""
        weights = NAME_WEIGHTS | CONCEPT_WEIGHTS | ({} if with_encoder else _WITHOUT_ENCODER)
        return cls(weights, _CONFIDENCE)

    @classmethod
    def from_json(cls, content: Mapping[str, Any]) -> "MentionModel":
        """Read stored weights, or raise `KeyError`, `TypeError` or `ValueError`."""
        weights = {name: float(content["weights"][name]) for name in NAME_WEIGHTS | CONCEPT_WEIGHTS}
        confidence = {name: float(content["confidence"][name]) for name in _CONFIDENCE | weights}
        if not all(map(math.isfinite, [*weights.values(), *confidence.values()])):
            raise ValueError("a weight is not a number")
        return cls(weights, confidence)

    def terms(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Return each feature that the pairs have, times its weight."""
        return pairs.select(
            pl.col(name) * weight for name, weight in self.weights.items() if name in pairs
        )

    def score(self, pairs: pl.DataFrame) -> pl.Series:
        """Return the sum of the terms, rounded so that equal pairs tie."""
        return self.terms(pairs).sum_horizontal().round(9).alias("score")

    def probabilities(self, pairs: pl.DataFrame) -> Floats:
        """Return the chance of each scored pair. Rows come by `unit`, best first."""
        best = standing(pairs)
        log_odds = best.select(
            pl.sum_horizontal(pl.col(name) * weight for name, weight in self.confidence.items())
        )
        first = pairs["unit"].is_first_distinct().to_numpy()
        units = np.cumsum(first) - 1
        top = sigmoid(log_odds.to_series().to_numpy())[units]
        odds = np.exp(pairs["score"].to_numpy() - best["score"].to_numpy()[units])
        rivals = np.bincount(units, odds * ~first)[units]
        others = np.minimum(top * odds, (1 - top) * odds / np.maximum(rivals, 1e-300))
        return np.asarray(np.where(first, top, others))


def shares(pairs: pl.DataFrame) -> Floats:
    """Return the softmax of `score` within each `unit`."""
    odds = (pl.col("score") - pl.col("score").max().over("unit")).exp()
    return (
        pairs.select("unit", odds=odds)
        .select(pl.col("odds") / pl.col("odds").sum().over("unit"))
        .to_series()
        .to_numpy()
    )


def standing(pairs: pl.DataFrame) -> pl.DataFrame:
    """Return each unit's first row, with its `lead`: its log-odds against the others."""
    first = pairs["unit"].is_first_distinct()
    share = shares(pairs)[first.to_numpy()]
    lead = np.log(share) - np.log(1 - share + math.exp(-_CLEAR_LEAD))
    return pairs.filter(first).with_columns(lead=lead, intercept=1.0)
