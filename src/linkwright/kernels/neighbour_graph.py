"""An approximate index of unit vectors: HNSW (Malkov and Yashunin 2018), by FAISS."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linkwright.core.arrays import Floats, Hits, Ints, Mask
from linkwright.core.errors import LinkwrightError, MissingExtraError, import_extra, warn
from linkwright.core.system.progress import track
from linkwright.core.system.threads import thread_count
from linkwright.kernels.groups import best_per_group
from linkwright.kernels.sparse_rows import dense_pair_products

HOW = "by an approximate index"

_LINKS, _BEAM_TO_BUILD, _BEAM_TO_SEARCH = 16, 80, 128
_SPARE_HITS = 10  # the codes may misorder close hits, so some more are scored in full
_ROWS_PER_STEP = 16_384


class NeighbourGraph:
    """Leads a query to its nearest vectors in about logarithmic time. It does not hold them."""

    def __init__(self, index: Any) -> None:
        self._index = index

    @staticmethod
    def is_available() -> bool:
        """Tell whether the `ann` extra is installed, and if not, warn of the slower search."""
        try:
            _faiss()
        except MissingExtraError as error:
            warn(f"comparing with every vector is slow at this size; to use an index, {error}")
            return False
        return True

    @classmethod
    def build(cls, vectors: Floats) -> "NeighbourGraph":
        """Index the rows. The same rows give the same graph."""
        faiss = _faiss()
        index = faiss.IndexHNSWSQ(
            vectors.shape[1], faiss.ScalarQuantizer.QT_8bit, _LINKS, faiss.METRIC_INNER_PRODUCT
        )
        index.hnsw.efConstruction = _BEAM_TO_BUILD
        # With more threads, the links could depend on which one came first.
        with _threads(1):
            index.train(np.array([vectors.min(axis=0), vectors.max(axis=0)], np.float32))
            for start in track(range(0, len(vectors), _ROWS_PER_STEP), "Indexing vectors"):
                index.add(np.ascontiguousarray(vectors[start : start + _ROWS_PER_STEP], np.float32))
        return cls(index)

    @classmethod
    def unpack(cls, packed: NDArray[np.uint8]) -> "NeighbourGraph":
        """Read what `pack` gave."""
        try:
            return cls(_faiss().deserialize_index(packed))
        except (RuntimeError, MemoryError) as error:
            raise LinkwrightError("cannot read the index of vectors; build it again") from error

    def pack(self) -> NDArray[np.uint8]:
        """Return the graph as bytes."""
        return np.asarray(_faiss().serialize_index(self._index))

    def top_k(self, queries: Floats, vectors: Floats, k: int, live: Mask | None = None) -> Hits:
        """Return `(query, row, product)`, best first. A query's hits owe nothing to the others.

        Args:
            vectors: The indexed rows, from which the products are exact.
            live: The rows that may be returned.
        """
        faiss, depth = _faiss(), min(k + _SPARE_HITS, len(vectors))
        options = faiss.SearchParametersHNSW(efSearch=max(_BEAM_TO_SEARCH, 2 * depth))
        if live is not None:
            bits = np.packbits(live, bitorder="little")
            selector = faiss.IDSelectorBitmap(bits)  # `options` does not keep it alive
            options.sel = selector
        found: list[Ints] = [np.zeros((0, depth), np.int64)]
        with _threads(thread_count()):
            for start in track(range(0, len(queries), _ROWS_PER_STEP), "Searching"):
                step = np.ascontiguousarray(queries[start : start + _ROWS_PER_STEP], np.float32)
                found.append(self._index.search(step, depth, params=options)[1])
        table = np.concatenate(found)
        rows, columns = np.nonzero(table >= 0)[0], table[table >= 0]
        products = dense_pair_products(queries, vectors, rows, columns)
        best = best_per_group(rows, products, columns, k)
        return rows[best], columns[best], products[best]


def _faiss() -> ModuleType:
    return import_extra("faiss", "ann")


@contextmanager
def _threads(count: int) -> Iterator[None]:
    faiss = _faiss()
    before = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(count)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(before)
