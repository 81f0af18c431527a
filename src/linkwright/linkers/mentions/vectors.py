"""The vectors of an index's aliases, made only when they are needed."""

from functools import cached_property

import numpy as np

from linkwright.core.arrays import Floats, Hits, Ints, unit_rows
from linkwright.encoders import Encoder
from linkwright.sources.index import AliasIndex


def unit_vectors(encoder: Encoder, texts: list[str]) -> Floats:
    """Encode texts, of which there is at least one."""
    return unit_rows(np.asarray(encoder.encode(texts), np.float32))


class AliasVectors:
    """Reads an index's own vectors. If it has none, only a search by meaning encodes them all."""

    def __init__(self, index: AliasIndex, encoder: Encoder) -> None:
        self._index = index
        self._encoder = encoder
        self._some: dict[int, Floats] = {}

    def of(self, aliases: Ints) -> Floats:
        """Return the unit vector of each of at least one alias."""
        if self._index.encoder is not None or "_encoded" in vars(self):
            return self._encoded.alias_vectors(aliases)
        if new := sorted(set(aliases.tolist()) - self._some.keys()):
            texts = self._index.alias_table(np.array(new))["text"].to_list()
            self._some.update(zip(new, unit_vectors(self._encoder, texts), strict=True))
        return np.array([self._some[alias] for alias in aliases.tolist()])

    def nearest(self, vectors: Floats, top_k: int) -> Hits:
        """Do as `AliasIndex.meaning_like` does."""
        return self._encoded.meaning_like(vectors, top_k)

    @cached_property
    def _encoded(self) -> AliasIndex:
        index = self._index
        return index if index.encoder is not None else index.encoded_by(self._encoder)
