"""Names for the array types in signatures, and what every layer does to vectors."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Mask: TypeAlias = NDArray[np.bool_]
# What a search found: query, target and score.
Hits: TypeAlias = tuple[Ints, Ints, Floats]


def unit_rows(vectors: Floats) -> Floats:
    """Scale each row to length 1, leaving one that is all but zero as it is."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 1e-5, lengths, 1), np.float32)


def row_shares(counts: Floats) -> Floats:
    """Divide each row by its sum."""
    return np.asarray(counts / counts.sum(axis=-1, keepdims=True))
