"""All the mentions of a document from one pass over it, whichever runtime holds the network."""

import math
import re
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from rapidfuzz.fuzz import token_sort_ratio

from linkwright.core.arrays import Floats, Ints
from linkwright.core.entity import Entity, label_texts
from linkwright.core.errors import InputError, LinkwrightError
from linkwright.core.system.files import PathLike
from linkwright.core.system.progress import track
from linkwright.core.system.store import MANIFEST, read_manifest
from linkwright.neural.inference import BATCH_SIZE, FORMAT_VERSION, REFINED, PairModel
from linkwright.neural.inputs import Row, sorted_batches
from linkwright.neural.texts import describe, located
from linkwright.text.normalise import exact_key

# The scoring layer before any training: set by hand, and fitted to nothing.
FIRST_WEIGHTS = {
    "description": 5.0,
    "spelling": 5.0,
    "same name": 2.0,
    "alias count": 0.5,
    "prior": 0.5,
    "same type": 1.0,
    "bias": -7.0,
}
_PAIRS_AT_ONCE = 16_384


class DocumentModel(PairModel):
    """Scores a pair by its two vectors' cosine, its names, its target's prior and their types."""

    def predict(
        self, pairs: Sequence[tuple[Entity, Entity]], batch_size: int = BATCH_SIZE
    ) -> Floats:
        """Return each pair's score, the log of the odds that it is right."""
        if not pairs:
            return np.zeros(0)
        rows, left, right = self._spans(pairs)
        vectors, cosines = self._pooled(rows, batch_size), np.empty(len(pairs))
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            part = slice(start, start + _PAIRS_AT_ONCE)
            cosines[part] = np.einsum("ij,ij->i", vectors[left[part]], vectors[right[part]])
        return np.column_stack((cosines, pair_features(pairs))) @ self._weights()

    def _weights(self) -> Floats:
        raise NotImplementedError

    def _spans(self, pairs: Sequence[tuple[Entity, Entity]]) -> tuple[list[Row], Ints, Ints]:
        """Return a row for each distinct entity, and the rows of each pair's source and target."""
        sources, targets = (
            {entity: place for place, entity in enumerate(dict.fromkeys(side))}
            for side in zip(*pairs, strict=True)
        )
        rows = self.reader.windows([located(source) for source in sources])
        rows += self.reader.singles([describe(target) for target in targets])
        left, right = np.array([(sources[s], len(sources) + targets[t]) for s, t in pairs]).T
        return rows, left, right

    def _pooled(self, rows: Sequence[Row], batch_size: int) -> Floats:
        sharers = passes(rows)
        vectors = {}
        for batch in track(sorted_batches(sharers, batch_size), "Encoding"):
            for whole, states in zip(batch, self._run(batch), strict=True):
                for place in sharers[whole]:
                    total = states[slice(*rows[place].pooled)].sum(0)
                    vectors[place] = total / max(float(np.linalg.norm(total)), 1e-12)
        return np.stack([vectors[place] for place in range(len(rows))])


def passes(rows: Sequence[Row]) -> dict[Row, list[int]]:
    """Return the distinct inputs, each with the places of the rows that pool from it."""
    sharers: dict[Row, list[int]] = {}
    for place, row in enumerate(rows):
        sharers.setdefault(row._replace(pooled=(0, 0)), []).append(place)
    return sharers


def pair_features(pairs: Sequence[tuple[Entity, Entity]]) -> Floats:
    """Return the columns that `FIRST_WEIGHTS` names after the first."""
    entities = dict.fromkeys(entity for pair in pairs for entity in pair)
    names = {entity: _names(entity) for entity in entities}
    rows = []
    for source, target in pairs:
        ratios = (token_sort_ratio(a, b) for a in names[source] for b in names[target])
        rows.append(
            (
                max(ratios, default=0) / 100,
                bool(names[source].keys() & names[target].keys()),
                math.log1p(max((names[target].get(name, 0) for name in names[source]), default=0)),
                math.log1p(max(_counts(target, "prior"), default=0)),
                bool(_types(source) & _types(target)),
                1,
            )
        )
    return np.array(rows, np.float64)


def read_weights(folder: PathLike) -> Floats:
    """Read a saved model's scoring layer."""
    stored: Any = read_manifest(folder, REFINED, FORMAT_VERSION).get("weights")
    try:
        weights = np.array([float(stored[name]) for name in FIRST_WEIGHTS])
    except (KeyError, TypeError, ValueError):
        weights = np.array([math.nan])
    if not np.isfinite(weights).all():
        raise InputError(Path(folder, MANIFEST), "damaged: weights is missing or wrong")
    return weights


def _names(entity: Entity) -> dict[str, float]:
    """Return how often each of an entity's names has meant it, or 0 where that is not known."""
    names: dict[str, float] = {}
    for label, count in zip_longest(label_texts(entity), _counts(entity, "alias_counts")):
        if name := exact_key(label or ""):
            names[name] = names.get(name, 0) + (count or 0)
    return names


def _values(entity: Entity, name: str) -> list[str]:
    given = entity.properties.get(name)
    if isinstance(given, list | tuple | set):
        return ["" if value is None else str(value).strip() for value in given]
    return [] if given is None else [value.strip() for value in re.split("[|;,]", str(given))]


def _types(entity: Entity) -> set[str]:
    return set(map(exact_key, _values(entity, "type"))) - {""}


def _counts(entity: Entity, name: str) -> list[float]:
    try:
        counts = [float(value or 0) for value in _values(entity, name)]
    except ValueError:
        counts = [math.nan]
    if not all(0 <= count < math.inf for count in counts):
        given = entity.properties[name]
        raise LinkwrightError(f"entity {entity.id!r}: {name} must be 0 or more, not {given!r}")
    return counts
