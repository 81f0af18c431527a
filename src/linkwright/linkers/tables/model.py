"""The log-odds that two rows match, judged on their own.

A logistic model over text similarities and, for each pair of columns, the likelihood ratio of its
level of agreement (Fellegi and Sunter 1969, "A theory for record linkage"). The weights on those
ratios discount columns that repeat each other.
"""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from linkwright.core.arrays import Floats
from linkwright.kernels.logistic import fit_logistic
from linkwright.linkers.tables.columns import LEVELS, MISSING, ColumnPair
from linkwright.linkers.tables.comparison import Comparison, Measurements
from linkwright.linkers.tables.layout import Layout

# Where fitting starts, and what it falls back on when the tables are too small to say more.
_FEATURE_PRIORS = {
    "name trigrams": 4.0,
    "name words": 1.0,
    "name spelling": 1.0,
    "numbers clash": -1.5,
    "row trigrams": 3.0,
    "row words": 2.0,
    "a code is shared": 2.0,
    "both codes are shared": 1.0,
    "a code is nearly shared": 1.0,
    "a code is missing": -1.5,
    "codes differ": -1.5,
    "codes are unrelated": -2.5,
    "common codes differ": -1.0,
}
_INTERCEPT_AT_1000_ROWS = -7.0
_AGREE_AND_DIFFER_PRIORS = (0.3, 0.6)
_FEATURE_PENALTY, _COLUMN_PENALTY = 1.0, 10.0
# Imagined pairs at each level of agreement, among matches and among random pairs.
_MATCH_COUNTS = np.array([0.6, 0.6, 0.8, 1.0, 1.5, 5.5])
_CHANCE_COUNTS = np.array([6.0, 2.0, 0.8, 0.4, 0.3, 0.5])
_FEW_ROWS = 20
_MAX_TRAINING_PAIRS = 200_000


@dataclass(frozen=True, eq=False)
class RecordModel:
    """A fitted model.

    Args:
        level_ratios: For each column pair, the log likelihood ratio of each level.
        weights: The intercept, one weight per feature, and two per column pair.
    """

    layout: Layout
    level_ratios: Floats
    weights: Floats

    @classmethod
    def untrained(cls, comparison: Comparison) -> "RecordModel":
        """Return the model to start from."""
        ratios = _level_ratios(comparison, comparison.anchors.astype(float))
        return cls(comparison.layout, ratios, _prior(comparison))

    def refitted(self, comparison: Comparison, labels: Floats, counts: Floats) -> "RecordModel":
        """Fit to each pair's chance of being a link. A pair with a count of 0 is left out."""
        ratios = _level_ratios(comparison, labels * (counts > 0))
        used = np.flatnonzero(counts)
        used = used[:: len(used) // _MAX_TRAINING_PAIRS + 1]
        penalty = np.full(len(self.weights), _COLUMN_PENALTY)
        penalty[: 1 + len(_FEATURE_PRIORS)] = _FEATURE_PENALTY
        # A few rows offer no rivals to learn from, and would only confirm their own guesses.
        penalty *= 1 + _FEW_ROWS / _typical_rows(comparison)
        weights = fit_logistic(
            np.column_stack([values[used] for values in _terms(comparison, ratios)]),
            labels[used],
            counts=counts[used],
            prior=_prior(comparison),
            penalty=penalty,
            start=self.weights,
        )
        return RecordModel(self.layout, ratios, weights)

    def log_odds(self, measured: Measurements) -> Floats:
        """Return each pair's log-odds, before it meets its rivals."""
        terms = _terms(measured, self.level_ratios)
        total = np.full(len(terms[0]), self.weights[0])
        for weight, values in zip(self.weights[1:], terms, strict=True):
            total += weight * values
        return total

    def parts(
        self, comparison: Comparison, pair: int
    ) -> tuple[float, dict[str, float], list[float]]:
        """Split one pair's `log_odds` into the intercept, the features and the column pairs."""
        alone = replace(
            comparison,
            features={name: values[[pair]] for name, values in comparison.features.items()},
            levels=[levels[[pair]] for levels in comparison.levels],
        )
        terms = self.weights[1:] * np.concatenate(_terms(alone, self.level_ratios))
        features, columns = np.split(terms, [len(_FEATURE_PRIORS)])
        named = dict(zip(_FEATURE_PRIORS, features.tolist(), strict=True))
        return float(self.weights[0]), named, columns.reshape(-1, 2).sum(axis=1).tolist()

    def to_json(self) -> dict[str, Any]:
        """Return the model as plain data."""
        return {
            "layout": asdict(self.layout),
            "level_ratios": self.level_ratios.tolist(),
            "intercept": float(self.weights[0]),
            "feature_weights": dict(zip(_FEATURE_PRIORS, self.weights[1:].tolist(), strict=False)),
            "column_weights": self.weights[1 + len(_FEATURE_PRIORS) :].reshape(-1, 2).tolist(),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "RecordModel":
        """Read what `to_json` gave. Damage raises `KeyError`, `TypeError` or `ValueError`."""
        stored = data["layout"]
        pairs = tuple(
            ColumnPair(p["source"], p["target"], p["kind"], tuple(map(tuple, p["equivalents"])))
            for p in stored["pairs"]
        )
        features = [data["feature_weights"][name] for name in _FEATURE_PRIORS]
        columns = np.array(data["column_weights"], float).reshape(2 * len(pairs))
        return cls(
            Layout(pairs, tuple(stored["source_codes"]), tuple(stored["target_codes"])),
            np.array(data["level_ratios"], float).reshape(len(pairs), LEVELS),
            np.array([data["intercept"], *features, *columns], float),
        )


def _typical_rows(comparison: Comparison) -> float:
    return float(np.sqrt(len(comparison.candidates.source) * len(comparison.candidates.target)))


def _prior(comparison: Comparison) -> Floats:
    # The larger the tables, the more look-alikes there are for each true partner.
    intercept = _INTERCEPT_AT_1000_ROWS - np.log(_typical_rows(comparison) / 1000) / 2
    columns = _AGREE_AND_DIFFER_PRIORS * len(comparison.levels)
    return np.array([intercept, *_FEATURE_PRIORS.values(), *columns])


def _level_ratios(comparison: Comparison, matches: Floats) -> Floats:
    ratios = np.zeros((len(comparison.levels), LEVELS))
    for i, levels in enumerate(comparison.levels):
        filled = levels != MISSING
        matching = np.bincount(levels[filled], matches[filled], LEVELS) + _MATCH_COUNTS
        by_chance = comparison.chance_counts[i] + _CHANCE_COUNTS
        ratios[i] = np.log(matching / matching.sum()) - np.log(by_chance / by_chance.sum())
    return ratios


def _terms(comparison: Measurements, level_ratios: Floats) -> list[Floats]:
    terms = [comparison.features[name] for name in _FEATURE_PRIORS]
    for levels, ratios in zip(comparison.levels, level_ratios, strict=True):
        evidence = np.where(levels == MISSING, 0, ratios[levels])
        terms += [np.maximum(evidence, 0), np.minimum(evidence, 0)]
    return terms
