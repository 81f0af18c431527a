"""The largest entries in each row of a sparse product."""

from importlib.util import find_spec

import numpy as np
from scipy.sparse import coo_matrix, csr_matrix

_ENTRIES_PER_STEP = 8_000_000


def top_products(left: csr_matrix, right: csr_matrix, k: int, threads: int) -> coo_matrix:
    """Return the `k` largest products of each row of `left`, by row, in no further order."""
    # It has no wheel for ARM Linux, and so is not installed there.
    if find_spec("sparse_dot_topn") is None:
        return top_products_by_scipy(left, right, k)
    from sparse_dot_topn import sp_matmul_topn

    top: coo_matrix = sp_matmul_topn(left, right, k, n_threads=threads).tocoo()
    return top


def top_products_by_scipy(left: csr_matrix, right: csr_matrix, k: int) -> coo_matrix:
    """Do the same on one thread, by whole products of a few rows at a time."""
    work = np.append(0, np.cumsum(np.diff(right.indptr)[left.indices]))[left.indptr]
    sizes = np.minimum(np.diff(work), right.shape[1])
    cuts = np.flatnonzero(np.diff(np.cumsum(sizes) // _ENTRIES_PER_STEP)) + 1
    counts, columns, values = [], [left.indices[:0]], [left.data[:0]]
    for rows in np.split(np.arange(left.shape[0]), cuts):
        product = left[rows] @ right
        for start, end in zip(product.indptr[:-1], product.indptr[1:], strict=True):
            row = product.data[start:end]
            kept = np.argpartition(row, -k)[-k:] if len(row) > k else np.arange(len(row))
            counts.append(len(kept))
            columns.append(product.indices[start + kept])
            values.append(row[kept])
    owners = np.repeat(np.arange(left.shape[0]), counts)
    entries = np.concatenate(values), (owners, np.concatenate(columns))
    return coo_matrix(entries, shape=(left.shape[0], right.shape[1]))
