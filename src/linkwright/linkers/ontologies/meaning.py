"""How alike the names of two terms are to an encoder."""

from collections.abc import Callable

import numpy as np

from linkwright.core.arrays import Floats, Ints, unit_rows
from linkwright.kernels.group_pairs import best_of_groups
from linkwright.kernels.sparse_rows import dense_pair_products, sparse
from linkwright.linkers.ontologies.names import Names
from linkwright.linkers.ontologies.rivals import lead

Encode = Callable[[list[str]], Floats]


class Meanings:
    """The vectors of each term's preferred names, one for each of its languages.

    Attributes:
        of_terms: For each side, the mean of each term's vectors, or zeros.
    """

    def __init__(self, sides: tuple[Names, Names], sizes: tuple[int, int], encode: Encode) -> None:
        owners, self._vectors, self.of_terms = [], [], []
        for names, size in zip(sides, sizes, strict=True):
            kept = np.flatnonzero(names.scoped("preferred", "symbol", "respelled"))
            labels = names.labels.gather(kept).str.to_lowercase().to_list()
            vectors = unit_rows(np.asarray(encode(labels), np.float32))
            places = np.arange(len(kept))
            owned = sparse(np.ones(len(kept)), names.owners[kept], places, (size, len(kept)))
            owners.append(names.owners[kept])
            self._vectors.append(vectors)
            self.of_terms.append(unit_rows(np.asarray(owned @ vectors, np.float32)))
        self._owners = owners[0], owners[1]

    def features(self, rows: Ints, columns: Ints, same_name: Floats) -> dict[str, Floats]:
        """Describe each pair by its closest two names, and by how they stand among their rivals."""
        cosines = best_of_groups(self._owners, (rows, columns), self._cosines)
        meaning = np.maximum(np.round(cosines, 5), same_name)
        leads = np.array([lead(meaning, rows), lead(meaning, columns)])
        return {
            "meaning": meaning,
            "close meaning": np.maximum(meaning - 0.7, 0) / 0.3,
            "closest meaning for both": (leads.min(axis=0) >= 0).astype(float),
            "meaning ahead": np.clip(leads, 0, 0.3).sum(axis=0),
            "meaning behind": np.clip(-leads, 0, 0.3).sum(axis=0),
        }

    def _cosines(self, ours: Ints, theirs: Ints) -> Floats:
        return dense_pair_products(self._vectors[0], self._vectors[1], ours, theirs)
