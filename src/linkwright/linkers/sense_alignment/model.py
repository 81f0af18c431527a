"""Logistic models of whether two senses are linked, and how.

A first opinion weighs the two definitions alone. The verdict weighs them again, beside the
standing that the first opinion gives the pair among its rivals (stacking; Wolpert 1992).
"""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import resources
from typing import Any

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.core.candidates import Candidates
from linkwright.formats.links.relations import SENSE_RELATIONS
from linkwright.kernels.logistic import fit_logistic
from linkwright.linkers.sense_alignment import likeness
from linkwright.linkers.sense_alignment.answers import UNSTATED, Answers
from linkwright.linkers.sense_alignment.likeness import Definitions, Encode, Features
from linkwright.linkers.sense_alignment.standing import Rivals

BASE = "base"
_OPINION, _LINK = "opinion", "link"
# How firmly known links are held to the weights that they start from.
_PENALTY = 0.5

Weights = Mapping[str, float]


@dataclass(frozen=True, eq=False)
class Comparison:
    """What is known of each pair of senses before any weights are applied."""

    features: Features
    rivals: Rivals

    @classmethod
    def of(
        cls, candidates: Candidates, encode: Encode | None, larger: Encode | None = None
    ) -> "Comparison":
        """Compare the pairs, of which there must be some. Senses in no pair are not read."""
        sources, left = np.unique(candidates.sources, return_inverse=True)
        targets, right = np.unique(candidates.targets, return_inverse=True)
        table = pl.concat([candidates.source.table[sources], candidates.target.table[targets]])
        senses = Definitions(
            table["labels"].list.first(), table["description"], left, right + len(sources)
        )
        features = likeness.wording(senses)
        vectors: Any
        if encode is None:
            vectors = likeness.letter_vectors(senses)
        else:
            more, vectors = likeness.meaning(senses, encode, larger)
            features |= more
        return cls(features, Rivals(senses.left, senses.right, vectors))

    def with_standing(self, opinion: Weights) -> Features:
        """Return the features, and those of the standing that these first weights give."""
        return self.rivals.standing(_log_odds(self.features, opinion)) | self.features


@dataclass(frozen=True)
class SensePairModel:
    """Weights by feature name: for the first opinion, for a link, and for each relation."""

    weights: Mapping[str, Weights]

    @classmethod
    def shipped(cls, *, with_encoder: bool) -> "SensePairModel":
        """Return the weights that `benchmarks/sense_alignment.py --rebuild` fitted."""
        stored = json.loads(resources.files(__package__).joinpath("weights.json").read_bytes())
        return cls.from_json(stored["meaning" if with_encoder else "wording"])

    @classmethod
    def from_json(cls, stored: Any) -> "SensePairModel":
        """Take in stored `weights`, raising `KeyError`, `TypeError` or `ValueError` if damaged."""
        weights = {
            part: {name: float(value) for name, value in dict(stored[part]).items()}
            for part in (_OPINION, _LINK, *SENSE_RELATIONS)
        }
        if not all(BASE in w and all(map(math.isfinite, w.values())) for w in weights.values()):
            raise ValueError("a weight is missing or is not a number")
        return cls(weights)

    def judge(self, comparison: Comparison) -> tuple[Floats, Ints]:
        """Return each pair's log-odds of a link, and its likeliest relation if it is one."""
        features = comparison.with_standing(self.weights[_OPINION])
        return _log_odds(features, self.weights[_LINK]), self._relations(features)

    def parts(self, comparison: Comparison) -> Features:
        """Return what each of a pair's own features adds to its log-odds, its standing aside.

        A feature counts directly, and again by way of the first opinion.
        """
        opinion = _parts(comparison.features, self.weights[_OPINION])
        parts = _parts(comparison.with_standing(self.weights[_OPINION]), self.weights[_LINK])
        total = np.sum(list(opinion.values()), axis=0)
        echo = np.divide(parts["first opinion"], total, out=np.zeros(len(total)), where=total != 0)
        return {name: parts[name] + echo * values for name, values in opinion.items()}

    def taught(self, lessons: Sequence[tuple[Comparison, Answers]]) -> "SensePairModel":
        """Return the model that these answers lead to, starting from this one."""
        judged = np.concatenate([answers.judged for _, answers in lessons])
        linked = np.concatenate([answers.linked for _, answers in lessons])
        relations = np.concatenate([answers.relations for _, answers in lessons])
        alone = _stacked([compared.features for compared, _ in lessons])
        opinion = _fit(alone, judged, linked, self.weights.get(_OPINION, {}))
        features = _stacked([compared.with_standing(opinion) for compared, _ in lessons])
        weights = {
            _OPINION: opinion,
            _LINK: _fit(features, judged, linked, self.weights.get(_LINK, {})),
        }
        stated = relations != UNSTATED
        for place, name in enumerate(SENSE_RELATIONS):
            weights[name] = _fit(features, stated, relations == place, self.weights.get(name, {}))
        return SensePairModel(weights)

    def _relations(self, features: Features) -> Ints:
        odds = [_log_odds(features, self.weights[name]) for name in SENSE_RELATIONS]
        return np.asarray(np.argmax(odds, axis=0))


def _parts(features: Features, weights: Weights) -> Features:
    count = len(next(iter(features.values())))
    parts = {name: weights.get(name, 0.0) * values for name, values in features.items()}
    return {BASE: np.full(count, weights[BASE])} | parts


def _log_odds(features: Features, weights: Weights) -> Floats:
    return np.asarray(sum(_parts(features, weights).values()))


def _stacked(parts: Sequence[Features]) -> Features:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _fit(features: Features, rows: Mask, labels: Mask, prior: Weights) -> Weights:
    names = [BASE, *features]
    found = fit_logistic(
        np.column_stack([values[rows] for values in features.values()]),
        labels[rows],
        prior=[prior.get(name, 0.0) for name in names],
        penalty=_PENALTY,
    )
    return dict(zip(names, found.round(5).tolist(), strict=True))
