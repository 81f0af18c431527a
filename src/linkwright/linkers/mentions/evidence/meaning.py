"""How near a text's meaning is to a whole concept's, and not only to that of one alias."""

from collections.abc import Callable

import numpy as np

from linkwright.core.arrays import Floats, Ints
from linkwright.kernels.sparse_rows import dense_pair_products

MEANINGS = ("name_meaning", "concept_meaning")

_CONCEPTS_PER_STEP = 2048


def concept_meanings(
    vectors: Floats, rows: Ints, concepts: Ints, ids: list[str], of: Callable[[list[str]], Floats]
) -> dict[str, Floats]:
    """Return the cosines of `vectors[rows]` to the main names of `ids[concepts]`, and their means.

    Args:
        of: Gives the `concept_vectors` of some ids.
    """
    pairs, places = np.unique(concepts * len(vectors) + rows, return_inverse=True)
    concepts, rows = np.divmod(pairs, len(vectors))
    found = np.zeros((len(MEANINGS), len(pairs)))
    for start in range(0, len(ids), _CONCEPTS_PER_STEP):
        part = slice(*concepts.searchsorted([start, start + _CONCEPTS_PER_STEP]))
        both = of(ids[start : start + _CONCEPTS_PER_STEP])
        for kind, cosines in enumerate(found):
            cosines[part] = dense_pair_products(
                vectors, both[:, kind], rows[part], concepts[part] - start
            )
    return dict(zip(MEANINGS, found.round(5)[:, places], strict=True))
