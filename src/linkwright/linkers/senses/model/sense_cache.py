"""The finished vectors of a wordnet's senses, kept on disk."""

import hashlib
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.core.system.progress import track
from linkwright.encoders.vector_cache import VectorCache

SenseVectors: TypeAlias = dict[tuple[str, str], Floats]

# Raise this when the same model and sense would give other vectors.
_METHOD_VERSION = 2
_SENSES_PER_STEP = 4096


class SenseStore:
    """The vectors of some senses. Each is worked out when it is first wanted.

    Only what the cache does not take stays in memory.

    Args:
        compute: Gives the vectors of some positions among the keys.
        identity: Stands for all else that the vectors depend on. With `None`, no cache is used.
    """

    def __init__(
        self, keys: Sequence[str], compute: Callable[[Ints], SenseVectors], identity: object | None
    ) -> None:
        self._keys, self._compute = keys, compute
        self._widths = {name: each.shape[1] for name, each in compute(np.zeros(0, int)).items()}
        self._held: dict[int, Floats] = {}
        self._cache: VectorCache | None = None
        if identity is not None:
            described = repr(("senses", _METHOD_VERSION, identity, self._widths))
            self._cache = VectorCache(hashlib.sha256(described.encode()).hexdigest()[:32])

    def take(self, places: Ints, wanted: Mask) -> SenseVectors:
        """Return a row for each of some distinct positions: zeros where it is not `wanted`."""
        ends = np.cumsum(list(self._widths.values()))
        rows, missing = np.zeros((len(places), ends[-1]), np.float32), wanted.copy()
        for row in np.flatnonzero(wanted) if self._held else ():
            if (held := self._held.get(places[row])) is not None:
                rows[row], missing[row] = held, False
        asked = np.flatnonzero(missing)
        for found, stored in self._cache.read(self._keys_at(places[asked])) if self._cache else ():
            rows[asked[found]], missing[asked[found]] = stored, False
        new = np.flatnonzero(missing)
        for start in track(range(0, len(new), _SENSES_PER_STEP), "Reading senses"):
            step = new[start : start + _SENSES_PER_STEP]
            rows[step] = self._made(places[step])
        return dict(zip(self._widths, np.hsplit(rows, ends[:-1]), strict=True))

    def _made(self, places: Ints) -> Floats:
        rows = np.hstack(list(self._compute(places).values()), dtype=np.float32)
        if not (self._cache and self._cache.write(self._keys_at(places), rows)):
            self._held.update(zip(places.tolist(), rows, strict=True))
        return rows

    def _keys_at(self, places: Ints) -> list[str]:
        return [self._keys[place] for place in places.tolist()]
