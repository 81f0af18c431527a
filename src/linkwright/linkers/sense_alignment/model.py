"""Logistic models of whether two senses are linked, and how.

A first opinion weighs the two definitions alone. The verdict weighs them again, beside the
standing that the first opinion gives the pair among its rivals (stacking; Wolpert 1992).
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import resources
from typing import Any

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.core.candidates import Candidates
from linkwright.formats.links.relations import SENSE_RELATIONS
from linkwright.linkers.sense_alignment import likeness
from linkwright.linkers.sense_alignment.answers import UNSTATED, Answers
from linkwright.linkers.sense_alignment.likeness import Definitions, Encode, Features
from linkwright.linkers.sense_alignment.standing import Rivals
from linkwright.pipeline.judge import Judge

BASE = "base"
_OPINION, _LINK = "opinion", "link"
# How firmly known links are held to the weights that they start from.
_PENALTY = 0.5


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

    def with_standing(self, opinion: Judge) -> Features:
        """Return the features, and those of the standing that this first opinion gives."""
        return self.rivals.standing(opinion.log_odds(self.features)) | self.features


@dataclass(frozen=True)
class SensePairModel:
    """A judge for the first opinion, for a link, and for each relation."""

    judges: Mapping[str, Judge]

    @property
    def weights(self) -> dict[str, Any]:
        """What `from_json` reads."""
        return {part: judge.to_json(BASE) for part, judge in self.judges.items()}

    @classmethod
    def shipped(cls, *, with_encoder: bool) -> "SensePairModel":
        """Return the weights that `scripts/sense_alignment_weights.py` fitted."""
        stored = json.loads(resources.files(__package__).joinpath("weights.json").read_bytes())
        return cls.from_json(stored["meaning" if with_encoder else "wording"])

    @classmethod
    def from_json(cls, stored: Any) -> "SensePairModel":
        """Take in stored `weights`, raising `KeyError`, `TypeError` or `ValueError` if damaged."""
        parts = _OPINION, _LINK, *SENSE_RELATIONS
        return cls({part: Judge.from_json(stored[part], BASE) for part in parts})

    def judge(self, comparison: Comparison) -> tuple[Floats, Ints]:
        """Return each pair's log-odds of a link, and its likeliest relation if it is one."""
        features = comparison.with_standing(self.judges[_OPINION])
        odds = [self.judges[name].log_odds(features) for name in SENSE_RELATIONS]
        return self.judges[_LINK].log_odds(features), np.asarray(np.argmax(odds, axis=0))

    def parts(self, comparison: Comparison) -> Features:
        """Return what each of a pair's own features adds to its log-odds, its standing aside.

        A feature counts directly, and again by way of the first opinion.
        """
        first, link = self.judges[_OPINION], self.judges[_LINK]
        opinion = {BASE: first.intercept} | first.contributions(comparison.features)
        parts = {BASE: link.intercept} | link.contributions(comparison.with_standing(first))
        total = first.log_odds(comparison.features)
        echo = np.divide(parts["first opinion"], total, out=np.zeros(len(total)), where=total != 0)
        return {name: parts[name] + echo * values for name, values in opinion.items()}

    def taught(self, lessons: Sequence[tuple[Comparison, Answers]]) -> "SensePairModel":
        """Return the model that these answers lead to, starting from this one."""
        judged = np.concatenate([answers.judged for _, answers in lessons])
        linked = np.concatenate([answers.linked for _, answers in lessons])
        relations = np.concatenate([answers.relations for _, answers in lessons])
        alone = _stacked([compared.features for compared, _ in lessons])
        opinion = self._refitted(_OPINION, alone, judged, linked)
        features = _stacked([compared.with_standing(opinion) for compared, _ in lessons])
        judges = {_OPINION: opinion, _LINK: self._refitted(_LINK, features, judged, linked)}
        for place, name in enumerate(SENSE_RELATIONS):
            judges[name] = self._refitted(name, features, relations != UNSTATED, relations == place)
        return SensePairModel(judges)

    def _refitted(self, part: str, features: Features, rows: Mask, labels: Mask) -> Judge:
        chosen = {name: values[rows] for name, values in features.items()}
        return self.judges.get(part, Judge({})).refitted(chosen, labels[rows], penalty=_PENALTY)


def _stacked(parts: Sequence[Features]) -> Features:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
