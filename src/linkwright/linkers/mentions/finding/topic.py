"""What an encoder says of an alias, whatever the text: how typical of its concept and its field."""

from collections.abc import Sequence
from functools import cached_property
from zlib import crc32

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, unit_rows
from linkwright.encoders import Encoder
from linkwright.linkers.mentions.finding.matches import Alias
from linkwright.linkers.mentions.vectors import unit_vectors

_SAMPLED_NAMES = 200
_USUAL_DISTANCE = 0.3  # of a synonym from its concept's main name


class Topic:
    """Knows what a knowledge base is about from a sample of its main names.

    Args:
        aliases: Columns `id`, `text` and `preferred`.
    """

    def __init__(self, aliases: pl.DataFrame, encoder: Encoder | None) -> None:
        self._names: dict[str, str] = dict(aliases.filter("preferred").select("id", "text").rows())
        self._encoder = encoder
        self._known: dict[Alias, tuple[float, float]] = {}

    def prepare(self) -> object:
        """Load the encoder and read the sample now, and not at the first mention."""
        return self._centre

    def distances(self, aliases: Sequence[Alias]) -> Floats:
        """Return how far each alias is from its main name, and how much further from the topic.

        The second is 0 for a usual name. "Loss" is far from "copy number loss" and from genetics.
        """
        if self._encoder is None:
            rows = [(_USUAL_DISTANCE * (not alias.preferred), 0.0) for alias in aliases]
            return np.array(rows).reshape(-1, 2)
        if new := list(dict.fromkeys(alias for alias in aliases if alias not in self._known)):
            texts = [
                text for each in new for text in (each.text, self._names.get(each.id, each.text))
            ]
            vectors, (centre, usual) = unit_vectors(self._encoder, texts), self._centre
            own, main = vectors[::2], vectors[1::2]
            found = np.array([1 - (own * main).sum(axis=1), usual - (own * centre).sum(axis=1)])
            self._known.update(zip(new, map(tuple, found.T.round(4).tolist()), strict=True))
        return np.array([self._known[alias] for alias in aliases]).reshape(-1, 2)

    @cached_property
    def _centre(self) -> tuple[Floats, float]:
        """The mean direction of the names, and their median cosine with it."""
        assert self._encoder is not None
        names = sorted(set(self._names.values()), key=lambda name: (crc32(name.encode()), name))
        vectors = unit_vectors(self._encoder, names[:_SAMPLED_NAMES] or [""])
        centre = unit_rows(vectors.mean(axis=0, keepdims=True))[0]
        return centre, float(np.median(vectors @ centre))
