"""Scoring and embedding, whichever runtime holds the network."""

from collections.abc import Sequence

import numpy as np

from linkwright.core.arrays import Floats
from linkwright.core.entity import Entity
from linkwright.neural.inputs import Reader, Row, run_sorted
from linkwright.neural.priors import sense_priors
from linkwright.neural.texts import describe, describe_pair, gloss_pair

FORMAT_VERSION = 1
CROSS_ENCODER, GLOSSBERT, BI_ENCODER = "cross-encoder", "glossbert", "bi-encoder"
REFINED = "refined"
WEIGHTS, GRAPH = "model.safetensors", "model.onnx"
BATCH_SIZE = 16
# How many inputs are tokenised at a time, which bounds the memory.
_CHUNK = 65_536


class Model:
    """A network and its reader.

    Attributes:
        kind: Its name in a manifest.
        untrained: Whether its scoring layer is still random.
    """

    kind: str
    reader: Reader
    untrained: bool

    @property
    def max_length(self) -> int:
        """The most tokens in one input. It stops at what the network has positions for."""
        return self.reader.max_length

    @max_length.setter
    def max_length(self, tokens: int) -> None:
        self.reader.limit(tokens)

    def _predict(self, rows: Sequence[Row], batch_size: int, description: str) -> Floats:
        return run_sorted(rows, self._run, batch_size, description)

    def _run(self, rows: Sequence[Row]) -> Floats:
        raise NotImplementedError


class PairModel(Model):
    """Reads a source and a target together.

    Attributes:
        sense_prior: Whether the network's score is added to what a wordnet says of each sense.
    """

    sense_prior = False

    def predict(
        self, pairs: Sequence[tuple[Entity, Entity]], batch_size: int = BATCH_SIZE
    ) -> Floats:
        """Return each pair's score, the log of the odds that it is right."""
        parts = [
            self._predict(self._rows(pairs[at : at + _CHUNK]), batch_size, "Scoring pairs")
            for at in range(0, len(pairs), _CHUNK)
        ]
        return np.concatenate(parts) + self._priors(pairs) if parts else np.zeros(0, np.float32)

    def _priors(self, pairs: Sequence[tuple[Entity, Entity]]) -> Floats:
        return sense_priors(pairs) if self.sense_prior else np.zeros(len(pairs), np.float32)

    def _rows(self, pairs: Sequence[tuple[Entity, Entity]]) -> list[Row]:
        texts = gloss_pair if self.kind == GLOSSBERT else describe_pair
        return self.reader.pairs([texts(source, target) for source, target in pairs])


class VectorModel(Model):
    """Reads each entity alone."""

    def vectors(self, entities: Sequence[Entity], batch_size: int = BATCH_SIZE) -> Floats:
        """Return a unit vector for each entity."""
        if not len(entities):
            return self.vectors([Entity("", ["a"])])[:0]
        parts = [
            self._predict(self._rows(entities[at : at + _CHUNK]), batch_size, "Encoding")
            for at in range(0, len(entities), _CHUNK)
        ]
        return np.concatenate(parts)

    def encode(self, texts: Sequence[str]) -> Floats:
        """Return a unit vector for each text, so that the model can serve as any encoder."""
        return self.vectors([Entity("", [text]) for text in texts])

    def _rows(self, entities: Sequence[Entity]) -> list[Row]:
        return self.reader.singles([describe(entity) for entity in entities])
