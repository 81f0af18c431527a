"""The log-odds that two rows match, judged on their own.

A logistic model over text similarities and, for each pair of columns, the likelihood ratio of its
level of agreement (Fellegi and Sunter 1969, "A theory for record linkage"). The weights on those
ratios discount columns that repeat each other.
"""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from linkwright.core.arrays import Floats
from linkwright.linkers.tables.columns import LEVELS, MISSING, ColumnPair
from linkwright.linkers.tables.comparison import Comparison, Measurements
from linkwright.linkers.tables.layout import Layout
from linkwright.pipeline.explaining import at, take
from linkwright.pipeline.judge import Judge, shipped_judges

# Where fitting starts for 1,000 rows, and what it falls back on when the tables are too small.
_START = shipped_judges(__package__)["pair"]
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
        judge: Has a weight per feature, and two per column pair.
    """

    layout: Layout
    level_ratios: Floats
    judge: Judge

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
        penalty = np.full(1 + len(self.judge.weights), _COLUMN_PENALTY)
        penalty[: 1 + len(_START.weights)] = _FEATURE_PENALTY
        # A few rows offer no rivals to learn from, and would only confirm their own guesses.
        penalty *= 1 + _FEW_ROWS / _typical_rows(comparison)
        terms = {name: values[used] for name, values in _terms(comparison, ratios).items()}
        judge = _prior(comparison).refitted(
            terms, labels[used], counts=counts[used], penalty=penalty
        )
        return RecordModel(self.layout, ratios, judge)

    def log_odds(self, measured: Measurements) -> Floats:
        """Return each pair's log-odds, before it meets its rivals."""
        return self.judge.log_odds(_terms(measured, self.level_ratios))

    def parts(
        self, comparison: Comparison, pair: int
    ) -> tuple[float, dict[str, float], list[float]]:
        """Split one pair's `log_odds` into the intercept, the features and the column pairs."""
        alone = replace(
            comparison,
            features={name: values[[pair]] for name, values in comparison.features.items()},
            levels=[levels[[pair]] for levels in comparison.levels],
        )
        terms = at(self.judge.contributions(_terms(alone, self.level_ratios)), 0)
        columns = [take(terms, *_column_terms(i)) for i in range(len(self.level_ratios))]
        return self.judge.intercept, terms, columns

    def to_json(self) -> dict[str, Any]:
        """Return the model as plain data."""
        weights, places = self.judge.weights, range(len(self.level_ratios))
        return {
            "layout": asdict(self.layout),
            "level_ratios": self.level_ratios.tolist(),
            "intercept": self.judge.intercept,
            "feature_weights": {name: weights[name] for name in _START.weights},
            "column_weights": [[weights[name] for name in _column_terms(i)] for i in places],
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "RecordModel":
        """Read what `to_json` gave. Damage raises `KeyError`, `TypeError` or `ValueError`."""
        stored = data["layout"]
        pairs = tuple(
            ColumnPair(p["source"], p["target"], p["kind"], tuple(map(tuple, p["equivalents"])))
            for p in stored["pairs"]
        )
        features = {name: float(data["feature_weights"][name]) for name in _START.weights}
        columns = np.array(data["column_weights"], float).reshape(len(pairs), 2)
        return cls(
            Layout(pairs, tuple(stored["source_codes"]), tuple(stored["target_codes"])),
            np.array(data["level_ratios"], float).reshape(len(pairs), LEVELS),
            Judge(features | _by_column(columns), float(data["intercept"])),
        )


def _typical_rows(comparison: Comparison) -> float:
    return float(np.sqrt(len(comparison.candidates.source) * len(comparison.candidates.target)))


def _prior(comparison: Comparison) -> Judge:
    # The larger the tables, the more look-alikes there are for each true partner.
    intercept = _START.intercept - np.log(_typical_rows(comparison) / 1000) / 2
    columns = _by_column([_AGREE_AND_DIFFER_PRIORS] * len(comparison.levels))
    return Judge({**_START.weights, **columns}, float(intercept))


def _column_terms(place: int) -> tuple[str, str]:
    return f"column {place} agrees", f"column {place} differs"


def _by_column(values: Any) -> dict[str, Any]:
    return {
        n: v for i, two in enumerate(values) for n, v in zip(_column_terms(i), two, strict=True)
    }


def _level_ratios(comparison: Comparison, matches: Floats) -> Floats:
    ratios = np.zeros((len(comparison.levels), LEVELS))
    for i, levels in enumerate(comparison.levels):
        filled = levels != MISSING
        matching = np.bincount(levels[filled], matches[filled], LEVELS) + _MATCH_COUNTS
        by_chance = comparison.chance_counts[i] + _CHANCE_COUNTS
        ratios[i] = np.log(matching / matching.sum()) - np.log(by_chance / by_chance.sum())
    return ratios


def _terms(comparison: Measurements, level_ratios: Floats) -> dict[str, Floats]:
    evidence = (
        np.where(levels == MISSING, 0, ratios[levels])
        for levels, ratios in zip(comparison.levels, level_ratios, strict=True)
    )
    features = {name: comparison.features[name] for name in _START.weights}
    return features | _by_column((np.maximum(e, 0), np.minimum(e, 0)) for e in evidence)
