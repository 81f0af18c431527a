"""Inner products of pairs of sparse rows in a compiled loop, for very many pairs.

Importing this loads Numba, so only large jobs do.
"""

import numba
import numpy as np
from scipy.sparse import csr_array

from linkwright.core.arrays import Floats, Ints
from linkwright.core.system.threads import thread_count
from linkwright.kernels.thread_pool import ThreadPool


def compiled_pair_products(left: csr_array, right: csr_array, rows: Ints, columns: Ints) -> Floats:
    """Return the product of each pair. This is quickest when equal `rows` are adjacent."""
    # One type for each array, so that one loop is compiled.
    sides = [
        (
            side.indptr.astype(np.int64),
            np.asarray(side.indices, np.int32),
            np.asarray(side.data, "f4"),
        )
        for side in (left, right)
    ]
    shares = [np.array_split(ends.astype(np.int64), thread_count()) for ends in (rows, columns)]
    with ThreadPool() as pool:
        started = [
            pool.start(_products, *sides[0], *sides[1], *ends, np.zeros(left.shape[1], np.float32))
            for ends in zip(*shares, strict=True)
        ]
        return np.concatenate([result() for result in started])


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _products(
    starts: Ints, terms: Ints, values: Floats,
    other_starts: Ints, other_terms: Ints, other_values: Floats,
    rows: Ints, columns: Ints, dense: Floats,
) -> Floats:  # fmt: skip
    products, start, end = np.empty(len(rows)), 0, 0
    for pair in range(len(rows)):
        if not pair or rows[pair] != rows[pair - 1]:
            for place in range(start, end):
                dense[terms[place]] = 0
            start, end = starts[rows[pair]], starts[rows[pair] + 1]
            for place in range(start, end):
                dense[terms[place]] += values[place]
        total = 0.0
        for place in range(other_starts[columns[pair]], other_starts[columns[pair] + 1]):
            total += dense[np.uint32(other_terms[place])] * other_values[place]
        products[pair] = total
    return products
