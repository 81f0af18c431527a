"""A pair's score as a sum of named terms, and the probability that it is right."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats
from linkwright.pipeline.judge import Judge, shipped_judges

_CLEAR_LEAD = 4.0


@dataclass(frozen=True)
class MentionModel:
    """The judges of a pair's `score`, and of the `confidence` in a mention's best candidate."""

    ranking: Judge
    confidence: Judge

    @classmethod
    def default(cls, *, with_encoder: bool) -> "MentionModel":
        """Return the weights that stand until a linker is fitted."""
        judges = shipped_judges(__package__)
        return cls(judges["meaning" if with_encoder else "wording"], judges["confidence"])

    @classmethod
    def from_json(cls, content: Mapping[str, Any]) -> "MentionModel":
        """Read stored weights, or raise `KeyError`, `TypeError` or `ValueError`."""
        names = cls.default(with_encoder=True).ranking.weights
        weights = {"intercept": 0.0} | {name: content["weights"][name] for name in names}
        return cls(Judge.from_json(weights), Judge.from_json(content["confidence"]))

    def score(self, pairs: pl.DataFrame) -> pl.Series:
        """Return the sum of the terms, rounded so that equal pairs tie."""
        return pl.Series("score", self.ranking.log_odds(pairs)).round(9)

    def probabilities(self, pairs: pl.DataFrame) -> Floats:
        """Return the chance of each scored pair. Rows come by `unit`, best first."""
        best = standing(pairs)
        first = pairs["unit"].is_first_distinct().to_numpy()
        units = np.cumsum(first) - 1
        top = self.confidence.probabilities(best)[units]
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
    return pairs.filter(first).with_columns(lead=lead)
