"""The finished vectors of a wordnet's senses, kept on disk."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from linkwright.core.arrays import Floats, Ints
from linkwright.core.system.progress import track
from linkwright.encoders.vector_cache import VectorCache

SenseVectors: TypeAlias = dict[tuple[str, str], Floats]

# Raise this when the same model and sense would give other vectors.
_METHOD_VERSION = 1
_SENSES_PER_STEP = 2048


class SenseStore:
    """The vectors of some senses. Those that are new are worked out at once, in large steps.

    Only what the cache does not take stays in memory.

    Args:
        compute: Gives the vectors of some positions among the keys.
        identity: Stands for all else that the vectors depend on. With `None`, no cache is used.
    """

    def __init__(
        self, keys: Sequence[str], compute: Callable[[Ints], SenseVectors], identity: object | None
    ) -> None:
        self._keys, self._compute = keys, compute
        self._widths = {name: each.shape[1] for name, each in compute(np.zeros(1, int)).items()}
        self._held: dict[int, Floats] = {}
        self._cache: VectorCache | None = None
        new: Ints = np.arange(len(keys))
        if identity is not None:
            described = repr(("senses", _METHOD_VERSION, identity, self._widths))
            self._cache = VectorCache(hashlib.sha256(described.encode()).hexdigest()[:32])
            new = new[~self._cache.holds(keys)]
        for step, rows in self._made(new):
            if not (self._cache and self._cache.write([keys[place] for place in step], rows)):
                self._held.update(zip(step.tolist(), rows, strict=True))

    def take(self, places: Ints) -> SenseVectors:
        """Return the vectors of some distinct positions."""
        ends = np.cumsum(list(self._widths.values()))
        rows, missing = np.zeros((len(places), ends[-1]), np.float32), np.ones(len(places), bool)
        keys = [self._keys[place] for place in places]
        for found, stored in self._cache.read(keys) if self._cache else ():
            rows[found], missing[found] = stored, False
        # The cache may have been deleted meanwhile.
        lost = [place for place in places[missing].tolist() if place not in self._held]
        for step, made in self._made(np.array(lost, int)):
            self._held.update(zip(step.tolist(), made, strict=True))
        for row in np.flatnonzero(missing):
            rows[row] = self._held[int(places[row])]
        return dict(zip(self._widths, np.hsplit(rows, ends[:-1]), strict=True))

    def _made(self, places: Ints) -> Iterator[tuple[Ints, Floats]]:
        for start in track(range(0, len(places), _SENSES_PER_STEP), "Reading senses"):
            step = places[start : start + _SENSES_PER_STEP]
            yield step, np.hstack(list(self._compute(step).values()), dtype=np.float32)
