"""A pair's score as a sum of named terms, and the probability that it is right."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints, Mask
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

    def score(self, pairs: pl.DataFrame) -> Floats:
        """Return the sum of the terms, rounded so that equal pairs tie."""
        start = np.full(pairs.height, self.ranking.intercept)
        return self.added(start, columns_of(pairs, self.ranking))

    def added(self, scores: Floats, features: Mapping[str, Floats]) -> Floats:
        """Return scores with the terms of some more features."""
        give_way()
        weights = self.ranking.weights
        terms = (weights[name] * values for name, values in features.items() if weights.get(name))
        return np.round(sum(terms, scores), 9)

    def probabilities(self, pairs: pl.DataFrame) -> Floats:
        """Return the chance of each scored pair. Rows come by `unit`, best first.

        The best candidate and its namesakes divide one chance among them, by their scores.
        """
        units, leading = units_of(pairs), namesakes(pairs)
        top = self.confidence.probabilities(self._standing(pairs, units, leading))[units]
        share = shares(units, pairs["score"].to_numpy())
        ours, theirs = (np.bincount(units, share * each)[units] for each in (leading, ~leading))
        others = np.minimum(top / ours, (1 - top) / np.maximum(theirs, 1e-300))
        contrasts = pairs["opposite"].to_numpy() + pairs["other_number"].to_numpy() > 0
        most = np.where(contrasts, _MOST_FOR_A_CONTRAST, 1)
        return np.asarray(np.clip(share * np.where(leading, top / ours, others), 0, most))

    def standing(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Return each unit's first row, with the `lead` of it and its namesakes, in log-odds."""
        units = units_of(pairs)
        found = self._standing(pairs, units, namesakes(pairs))
        return pairs[_firsts(units)].with_columns(lead=found["lead"], main_name=found["main_name"])

    def _standing(self, pairs: pl.DataFrame, units: Ints, leading: Mask) -> dict[str, Floats]:
        firsts, scores = _firsts(units), pairs["score"].to_numpy()
        best = {name: each[firsts] for name, each in columns_of(pairs, self.confidence).items()}
        top = scores[firsts]
        odds = np.exp(scores - top[units])
        # Namesakes count as one, so that a twin makes the best candidate no surer.
        rivals = np.bincount(units, odds * ~leading) + math.exp(-_CLEAR_LEAD)
        chance = _CHANCE_SHARE * sum(self.ranking.weights[name] for name in _OF_THE_SAME_NAME)
        return best | {
            "lead": -np.logaddexp(np.log(rivals), chance - top),
            "main_name": (pairs["exact"].to_numpy() * pairs["preferred"].to_numpy())[firsts],
        }


def columns_of(pairs: pl.DataFrame, judge: Judge) -> dict[str, Floats]:
    """Return the features that a judge weighs as arrays, which it reads more quickly."""
    return {name: pairs[name].to_numpy() for name in pairs.columns if name in judge.weights}


def units_of(pairs: pl.DataFrame) -> Ints:
    """Number the units from 0. The rows of each stand together."""
    return pairs["unit"].rle_id().to_numpy().astype(np.int64)


def shares(units: Ints, scores: Floats) -> Floats:
    """Return the softmax of the scores within each unit."""
    odds = np.exp(scores - highest(units, scores))
    return np.asarray(odds / np.bincount(units, odds)[units])


def highest(units: Ints, scores: Floats) -> Floats:
    """Return, for each row, the best score of its unit."""
    top = np.full(units.max(initial=0) + 1, -np.inf)
    np.maximum.at(top, units, scores)
    return np.asarray(top[units])


def namesakes(pairs: pl.DataFrame) -> Mask:
    """Mark each unit's first row, and those that have its alias or its score."""
    units = units_of(pairs)
    alike = pairs["alias"].str.to_lowercase().hash().to_numpy(), pairs["score"].to_numpy()
    first = _firsts(units)[units]
    return np.asarray(np.any([each == each[first] for each in alike], axis=0))


def _firsts(units: Ints) -> Ints:
    return np.flatnonzero(np.diff(units, prepend=-1))
