"""The largest inner products between two sets of sparse rows."""

from functools import partial

import numpy as np
from scipy.sparse import csr_array, csr_matrix

from linkwright.core.arrays import Floats, Hits, Ints, Mask
from linkwright.core.system.progress import track
from linkwright.core.system.threads import thread_count
from linkwright.kernels.distinct_rows import search_distinct
from linkwright.kernels.groups import expand_ranges
from linkwright.kernels.recall import report_recall
from linkwright.kernels.sparse_products import top_products

HOW = "under each row's rarest terms"

# Multiplications allowed for an exact search, and for each query once that is too few.
_EXACT_WORK = 2_000_000_000
_WORK_PER_QUERY = 20_000
_QUERIES_PER_STEP = 10_000
_ENTRIES_PER_STEP = 4_000_000
_MANY_PAIRS = 1_000_000  # which repay the loading of Numba
# A row is a hub beside another if it is this long, and this many times as long.
_HUB_ENTRIES, _HUB_RATIO = 256, 8


def sparse_top_k(
    queries: csr_array, targets: csr_array, k: int, *, work_per_query: int | None = None
) -> Hits:
    """Return `(query, target, product)` for each query's `k` largest positive products.

    Equal rows are searched once, and of equal targets the first ones are kept. Where an exact
    search would be slow, each query looks only under its rarest terms; its products stay exact.

    Args:
        work_per_query: A tighter limit on multiplications, for a search that is often repeated.
    """
    return search_distinct(partial(_search, work=work_per_query), queries, targets, k)


def pair_products(left: csr_array, right: csr_array, rows: Ints, columns: Ints) -> Floats:
    """Return the inner product of `left[rows[i]]` and `right[columns[i]]` for each `i`.

    A pair costs about as much as its shorter row, so a hub can be in any number of pairs.
    """
    products = np.zeros(len(rows))
    ours, theirs = np.diff(left.indptr)[rows], np.diff(right.indptr)[columns]
    shorter, longer = np.minimum(ours, theirs), np.maximum(ours, theirs)
    uneven = (longer > _HUB_ENTRIES) & (longer // _HUB_RATIO > shorter)
    even, sizes = ~uneven & (shorter > 0), ours + theirs
    if len(rows) > _MANY_PAIRS:
        from linkwright.kernels.compiled_products import compiled_pair_products

        products[even] = compiled_pair_products(left, right, rows[even], columns[even])
    else:
        for step in _steps(even, sizes):
            products[step] = left[rows[step]].multiply(right[columns[step]]).sum(axis=1)
    for step in _steps(uneven & (ours < theirs), ours):
        products[step] = _with_hubs(left, right, rows[step], columns[step])
    for step in _steps(uneven & (ours > theirs), theirs):
        products[step] = _with_hubs(right, left, columns[step], rows[step])
    return products


def largest_products(queries: csr_array, postings: csr_matrix, k: int) -> Hits:
    """Search exactly, given the targets as terms by rows. A query's hits are in no order."""
    found = []
    for start in track(range(0, queries.shape[0], _QUERIES_PER_STEP), "Searching"):
        step = csr_matrix(queries[start : start + _QUERIES_PER_STEP], dtype=np.float32)
        top = top_products(step, postings, k, thread_count())
        found.append((top.row.astype(np.int64) + start, top.col.astype(np.int64), top.data))
    rows, columns, scores = map(np.concatenate, zip(*found, strict=True))
    return rows, columns, scores.astype(np.float64)


def rarest_terms(queries: csr_array, costs: Ints, budget: int) -> csr_array:
    """Keep each query's rarest terms up to the budget, and always one that has a posting."""
    rows = np.repeat(np.arange(queries.shape[0]), np.diff(queries.indptr))
    order = np.argsort(rows * (int(costs.max(initial=0)) + 1) + costs, kind="stable")
    spent = np.concatenate(([0], np.cumsum(costs[order])))
    before = spent[:-1] - spent[queries.indptr[rows]]
    kept = queries.copy()
    kept.data[order[(before > 0) & (before + costs[order] > budget)]] = 0
    kept.eliminate_zeros()
    return kept


def _search(queries: csr_array, targets: csr_array, k: int, work: int | None) -> Hits:
    if not (queries.nnz and targets.nnz):
        return np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0)
    count, postings = queries.shape[0], csr_matrix(targets.T, dtype=np.float32)
    costs = np.diff(postings.indptr).astype(np.int64)[queries.indices]
    budget = max(_EXACT_WORK // count, _WORK_PER_QUERY)
    if work is not None:
        budget = budget * work // _WORK_PER_QUERY
    if costs.sum() <= budget * count:
        return largest_products(queries, postings, k)
    probes = rarest_terms(queries, costs, budget)
    rows, columns, _ = largest_products(probes, _heaviest(postings, budget), 3 * k)
    hits = rows, columns, pair_products(queries, targets, rows, columns)
    report_recall(HOW, hits, count, k, lambda some: largest_products(queries[some], postings, k))
    return hits


def _heaviest(postings: csr_matrix, limit: int) -> csr_matrix:
    """Cut each term's list to its heaviest rows, for the queries that have no rare term."""
    kept = postings.copy()
    for term in np.flatnonzero(np.diff(kept.indptr) > limit):
        weights = kept.data[kept.indptr[term] : kept.indptr[term + 1]]
        weights[np.argsort(-weights, kind="stable")[limit:]] = 0
    kept.eliminate_zeros()
    return kept


def _steps(chosen: Mask, sizes: Ints) -> list[Ints]:
    """Split the chosen positions into runs of a bounded total size."""
    places = np.flatnonzero(chosen)
    cuts = np.flatnonzero(np.diff(np.cumsum(sizes[places]) // _ENTRIES_PER_STEP)) + 1
    return np.split(places, cuts) if len(places) else []


def _with_hubs(small: csr_array, large: csr_array, rows: Ints, hubs: Ints) -> Floats:
    """Look each small row's entries up in its hub, which is never read through."""
    distinct, hubs = np.unique(hubs, return_inverse=True)
    large = large[distinct]
    large.sum_duplicates()
    width = np.int64(large.shape[1])
    keys = np.repeat(np.arange(len(distinct)), np.diff(large.indptr)) * width + large.indices
    pairs, entries = expand_ranges(small.indptr[rows], np.diff(small.indptr)[rows])
    wanted = hubs[pairs] * width + small.indices[entries]
    places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    terms = small.data[entries] * large.data[places] * (keys[places] == wanted)
    return np.asarray(np.bincount(pairs, terms, len(rows)), np.float64)
