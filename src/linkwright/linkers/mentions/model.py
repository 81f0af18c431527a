"""A pair's score as a sum of named terms, and the probability that it is right."""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats
from linkwright.core.system.turns import give_way
from linkwright.pipeline.judge import Judge, shipped_judges

_CLEAR_LEAD = 5.0
# The features that are 1 for a mention that is a concept's main name.
_OF_THE_SAME_NAME = (
    *("exact", "same_words", "spelling", "trigrams", "mention_covered", "alias_covered", "head"),
    *("meaning", "name_meaning", "concept_meaning", "preferred", "both_covered"),
)
# In a large knowledge base, some wrong concept gets this share of that name's score. A small one
# has no such rival, which must not make its best candidate look surer.
_CHANCE_SHARE = 0.35
# An opposite, or another numbered type, stays under the usual threshold however alike it looks.
_MOST_FOR_A_CONTRAST = 0.25


@dataclass(frozen=True)
class MentionModel:
    """The judges of a pair's `score`, and of the `confidence` in a mention's best candidate."""

    ranking: Judge
    confidence: Judge

    @classmethod
    def default(cls, *, with_encoder: bool) -> "MentionModel":
        """Return the weights that stand until a linker is fitted."""
        judges, mode = shipped_judges(__package__), "meaning" if with_encoder else "wording"
        return cls(judges[f"ranking by {mode}"], judges[f"confidence by {mode}"])

    def score(self, pairs: pl.DataFrame) -> pl.Series:
        """Return the sum of the terms, rounded so that equal pairs tie."""
        give_way()
        return pl.Series("score", self.ranking.log_odds(columns_of(pairs, self.ranking)).round(9))

    def probabilities(self, pairs: pl.DataFrame) -> Floats:
        """Return the chance of each scored pair. Rows come by `unit`, best first.

        The best candidate and its namesakes divide one chance among them, by their scores.
        """
        units = np.cumsum(pairs["unit"].is_first_distinct().to_numpy()) - 1
        top = self.confidence.probabilities(self.standing(pairs))[units]
        share, leading = shares(pairs), namesakes(pairs).to_numpy()
        ours, theirs = (np.bincount(units, share * each)[units] for each in (leading, ~leading))
        others = np.minimum(top / ours, (1 - top) / np.maximum(theirs, 1e-300))
        contrasts = (pairs["opposite"] + pairs["other_number"]).to_numpy() > 0
        most = np.where(contrasts, _MOST_FOR_A_CONTRAST, 1)
        return np.asarray(np.clip(share * np.where(leading, top / ours, others), 0, most))

    def standing(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Return each unit's first row, with the `lead` of it and its namesakes, in log-odds."""
        first, leading = pairs["unit"].is_first_distinct(), namesakes(pairs).to_numpy()
        best, units = pairs.filter(first), first.cum_sum().to_numpy() - 1
        top = best["score"].to_numpy()
        odds = np.exp(pairs["score"].to_numpy() - top[units])
        # Namesakes count as one, so that a twin makes the best candidate no surer.
        rivals = np.bincount(units, odds * ~leading) + math.exp(-_CLEAR_LEAD)
        chance = _CHANCE_SHARE * sum(self.ranking.weights[name] for name in _OF_THE_SAME_NAME)
        return best.with_columns(
            lead=-np.logaddexp(np.log(rivals), chance - top),
            main_name=pl.col("exact") * pl.col("preferred"),
        )


def columns_of(pairs: pl.DataFrame, judge: Judge) -> dict[str, Floats]:
    """Return the features that a judge weighs as arrays, which it reads more quickly."""
    return {each.name: each.to_numpy() for each in pairs if each.name in judge.weights}


def shares(pairs: pl.DataFrame) -> Floats:
    """Return the softmax of `score` within each `unit`."""
    odds = (pl.col("score") - pl.col("score").max().over("unit")).exp()
    return (
        pairs.select("unit", odds=odds)
        .select(pl.col("odds") / pl.col("odds").sum().over("unit"))
        .to_series()
        .to_numpy()
    )


def namesakes(pairs: pl.DataFrame) -> pl.Series:
    """Mark each unit's first row, and those that have its alias or its score."""
    alike = (pl.col("alias").str.to_lowercase(), pl.col("score"))
    marks = pl.any_horizontal(each == each.first().over("unit") for each in alike)
    return pairs.select(marks).to_series()
