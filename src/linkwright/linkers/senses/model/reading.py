"""What a frozen encoder makes of a word in a passage."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from linkwright.encoders import TextEncoder
from linkwright.encoders.vector_cache import VectorCache

Span: TypeAlias = tuple[str, int, int]
Halves: TypeAlias = NDArray[np.float16]

# Bounds memory, and the work that a kill can lose.
_SPANS_PER_STEP = 8192


class Reader:
    """Reads spans: a row is the word's vector in each of `layers`, then the whole passage's.

    Each part of a row has length 1 and is `width` long. A passage is encoded once for all its
    spans.
    """

    def __init__(self, encoder: TextEncoder, layers: Sequence[int]) -> None:
        self.encoder = encoder
        self.layers = tuple(layers)

    @cached_property
    def width(self) -> int:
        # The encoder's own `dimension` would load the model for its last layer, and then again.
        return int(self.encoder.encode_spans([], [], layers=self.layers).shape[1]) // len(
            self.layers
        )

    def read(
        self, spans: Sequence[Span], *, keep: bool, also: Mapping[str, Sequence[Span]] | None = None
    ) -> Halves:
        """Give one row per span.

        Args:
            keep: Look rows up on disk, and store them there.
            also: By passage, other spans to store if it has to be encoded, since a later call
                may want them.
        """
        places = {span: place for place, span in enumerate(dict.fromkeys(spans))}
        distinct = list(places)
        rows = np.zeros((len(distinct), (len(self.layers) + 1) * self.width), np.float16)
        missing = set(range(len(distinct)))
        # The cache holds 32-bit words, each of which here is two halves.
        for found, stored in self._cache.read(_keys(distinct)) if keep else ():
            rows[found] = stored.view(np.float16)
            missing.difference_update(found)
        ordered = sorted(missing, key=lambda place: (len(distinct[place][0]), distinct[place]))
        for start in range(0, len(ordered), _SPANS_PER_STEP):
            part = ordered[start : start + _SPANS_PER_STEP]
            wanted = [distinct[place] for place in part]
            if also:
                others = (span for text, _, _ in wanted for span in also.get(text, ()))
                wanted = list(dict.fromkeys([*wanted, *others]))
            made = self._encode(wanted)
            rows[part] = made[: len(part)]
            if keep:
                self._cache.write(_keys(wanted), made.view(np.float32))
        return rows if len(distinct) == len(spans) else rows[[places[span] for span in spans]]

    def _encode(self, spans: list[Span]) -> Halves:
        texts = {text: n for n, text in enumerate(dict.fromkeys(text for text, _, _ in spans))}
        wanted = [(texts[text], start, end) for text, start, end in spans]
        wanted += [(number, 0, len(text)) for text, number in texts.items()]
        vectors = self.encoder.encode_spans(texts, wanted, layers=self.layers)
        # In place, since these are the largest arrays of a run.
        parts = vectors.reshape(-1, self.width)
        lengths = np.sqrt(np.einsum("ij,ij->i", parts, parts))[:, None]
        np.divide(parts, lengths, out=parts, where=lengths > 0)
        passages = vectors[len(spans) :, -self.width :][[texts[text] for text, _, _ in spans]]
        return np.hstack([vectors[: len(spans)], passages], dtype=np.float16)

    @cached_property
    def _cache(self) -> VectorCache:
        name = repr(("spans", 1, self.encoder.identity, self.layers))
        return VectorCache(hashlib.sha256(name.encode()).hexdigest()[:32])


def _keys(spans: Sequence[Span]) -> list[str]:
    return [f"{start}:{end}:{text}" for text, start, end in spans]
