"""Names compared by what they mean, where the user gives an encoder."""

from weakref import WeakKeyDictionary, proxy

import numpy as np

from linkwright.blocking.embeddings import unit_vectors
from linkwright.core.arrays import Floats, Hits, Ints
from linkwright.encoders import Encoder
from linkwright.kernels.dense_topk import dense_top_k
from linkwright.linkers.tables.features import closest_labels
from linkwright.linkers.tables.records import RecordVectors

_NEAREST = 5
_PAIRS_PER_STEP = 20_000


class Meanings:
    """A vector for each label of two tables."""

    def __init__(self, views: RecordVectors, encoder: Encoder) -> None:
        self._encoder, count = encoder, len(views.left.owners)
        self._views = proxy(views)
        labels = [*views.left.written_labels, *views.right.written_labels]
        texts, places = np.unique(np.array(labels, object), return_inverse=True)
        vectors = encoder.encode(list(texts)) if labels else np.zeros((0, 1))
        vectors = unit_vectors(vectors, list(texts), "encoder")
        self._left, self._right = vectors[places[:count]], vectors[places[count:]]
        # Encoders differ in how alike they find any two texts, so cosines are measured from there.
        both = len(self._left) * len(self._right) or 1
        self._usual = min(float(self._left.sum(axis=0) @ self._right.sum(axis=0)) / both, 0.9)

    @classmethod
    def of(cls, views: RecordVectors, encoder: Encoder) -> "Meanings":
        """Return those of two tables, encoded once for as long as their views live."""
        if views not in _encoded or _encoded[views]._encoder is not encoder:
            _encoded[views] = cls(views, encoder)
        return _encoded[views]

    def nearest(self) -> Hits:
        """Return each source's nearest targets."""
        ours, theirs, cosines = dense_top_k(self._left, self._right, _NEAREST)
        return self._views.left.owners[ours], self._views.right.owners[theirs], cosines

    def features(self, rows: Ints, columns: Ints) -> dict[str, Floats]:
        """Compare the labels of each pair that are spelled most alike."""
        ours, theirs, _ = closest_labels(self._views, rows, columns)
        named, cosines = np.flatnonzero(ours >= 0), np.full(len(rows), np.nan)
        for step in np.array_split(named, len(named) // _PAIRS_PER_STEP + 1):
            cosines[step] = np.einsum("ij,ij->i", self._left[ours[step]], self._right[theirs[step]])
        return {"meaning": ((cosines - self._usual) / (1 - self._usual)).round(5)}


_encoded: WeakKeyDictionary[RecordVectors, Meanings] = WeakKeyDictionary()
