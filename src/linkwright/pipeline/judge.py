"""The one judge: named features in; log-odds, and what each feature added to them, out."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib import resources
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from linkwright.core.arrays import Floats
from linkwright.kernels.logistic import fit_logistic, sigmoid
from linkwright.kernels.trees import Trees

# One value for each pair, under each feature's name.
Features: TypeAlias = Mapping[str, Floats] | pl.DataFrame
_TREES = "(trees)"


@dataclass(frozen=True)
class Judge:
    """Weighs pairs. A feature that the pairs lack adds nothing, nor does one that has no weight.

    A feature of several columns has a list of weights. Boosted `trees` add to the weighted sum;
    to them NaN, or an absent feature, is a missing value, which has a meaning of its own.

    >>> Judge({"name": 4.0}, intercept=-1.0).log_odds({"name": np.array([0.0, 1.0])})
    array([-1.,  3.])
    """

    weights: Mapping[str, Any]
    intercept: float = 0.0
    trees: Trees | None = None

    def contributions(self, features: Features) -> dict[str, Floats]:
        """Return what each feature adds to each pair. With `intercept` they sum to `log_odds`."""
        parts = self._terms(features)
        if self.trees:
            for name, values in self.trees.contributions(*_columns(features)).items():
                parts[name] = values + parts.get(name, 0)
        return parts

    def log_odds(self, features: Features) -> Floats:
        """Return each pair's log-odds."""
        columns, count = _columns(features)
        start = self.trees.total(columns, count) if self.trees else np.zeros(count)
        return sum(self._terms(columns).values(), start + self.intercept)

    def probabilities(self, features: Features) -> Floats:
        """Return each pair's probability."""
        return sigmoid(self.log_odds(features))

    def refitted(
        self,
        features: Mapping[str, Floats],
        labels: ArrayLike,
        *,
        counts: ArrayLike = 1.0,
        penalty: ArrayLike,
    ) -> "Judge":
        """Fit a weight to each feature. `penalty` holds them, intercept first, to the present."""
        intercept, *weights = fit_logistic(
            np.column_stack(list(features.values())),
            labels,
            counts=counts,
            offsets=self.trees.total(*_columns(features)) if self.trees else 0.0,
            prior=[self.intercept, *(self.weights.get(name, 0.0) for name in features)],
            penalty=penalty,
        ).tolist()
        return replace(self, weights=dict(zip(features, weights, strict=True)), intercept=intercept)

    def to_json(self, intercept: str = "intercept") -> dict[str, Any]:
        """Return the weights as plain data, with the intercept under that name."""
        trees = {_TREES: self.trees.roots} if self.trees else {}
        return {intercept: self.intercept, **self.weights, **trees}

    @classmethod
    def from_json(cls, stored: Any, intercept: str = "intercept") -> "Judge":
        """Read what `to_json` gave. Damage raises `KeyError`, `TypeError` or `ValueError`."""
        stored = dict(stored)
        roots = stored.pop(_TREES, None)
        weights = {name: float(value) for name, value in stored.items()}
        if not all(map(math.isfinite, weights.values())):
            raise ValueError("a weight is not a number")
        start = weights.pop(intercept)
        return cls(weights, start, Trees(roots) if roots else None)

    def _terms(self, features: Features) -> dict[str, Floats]:
        weights = self.weights.items()
        return {name: np.dot(features[name], w) for name, w in weights if name in features}


def _columns(features: Features) -> tuple[Mapping[str, Any], int]:
    if isinstance(features, pl.DataFrame):
        return features.to_dict(), features.height
    return features, len(next(iter(features.values())))


@cache
def shipped_judges(package: str) -> dict[str, Judge]:
    """Return the judges in a package's `weights.json`, by name."""
    stored = json.loads(resources.files(package).joinpath("weights.json").read_bytes())
    return {name: Judge.from_json(judge) for name, judge in stored.items()}
