"""The largest inner products between two sets of dense rows."""

import numpy as np

from linkwright.core.arrays import Floats, Hits, Ints
from linkwright.core.system.progress import track
from linkwright.kernels.distinct_rows import search_distinct
from linkwright.kernels.groups import best_per_group
from linkwright.kernels.neighbour_graph import HOW, NeighbourGraph
from linkwright.kernels.recall import report_recall

# Indexing a target costs as much as comparing it with 10,000 to 15,000 queries.
_MANY_QUERIES, _MANY_PAIRS = 20_000, 1_000_000_000
_FEW_TARGETS = 20_000
_FEW_PER_PLACE = 4


def dense_top_k(queries: Floats, targets: Floats, k: int) -> Hits:
    """Return `(query, target, product)` for each query's `k` largest products, best first.

    Of equal targets the first ones are kept. A large search among unit vectors is approximate,
    given the `ann` extra; its products stay exact.
    """
    large = len(queries) >= _MANY_QUERIES and len(targets) > _FEW_TARGETS
    if large and len(queries) * len(targets) >= _MANY_PAIRS and NeighbourGraph.is_available():
        return search_distinct(_approximate_top_k, queries, targets, k)
    return exact_top_k(queries, targets, k)


def exact_top_k(
    queries: Floats, targets: Floats, k: int, *, tile: tuple[int, int] = (512, 8192)
) -> Hits:
    """As `dense_top_k`, comparing all pairs. Only one `tile` of products is held at a time."""
    nothing = np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, queries.dtype)
    found: list[Hits] = [nothing]
    for top in track(range(0, len(queries), tile[0]), "Searching"):
        rows, columns, scores = nothing
        for left in range(0, len(targets), tile[1]):
            products = queries[top : top + tile[0]] @ targets[left : left + tile[1]].T
            is_full = len(rows) == k * len(products)
            down, across = (
                _above(products, scores[k - 1 :: k], k) if is_full else _largest(products, k)
            )
            rows = np.concatenate((rows, top + down))
            columns = np.concatenate((columns, left + across))
            scores = np.concatenate((scores, products[down, across]))
            best = best_per_group(rows, scores, columns, k)
            rows, columns, scores = rows[best], columns[best], scores[best]
        found.append((rows, columns, scores))
    rows, columns, scores = map(np.concatenate, zip(*found, strict=True))
    return rows, columns, scores


def _approximate_top_k(queries: Floats, targets: Floats, k: int) -> Hits:
    hits = NeighbourGraph.build(targets).top_k(queries, targets, k)
    report_recall(HOW, hits, len(queries), k, lambda some: exact_top_k(queries[some], targets, k))
    return hits


def _above(products: Floats, floors: Floats, k: int) -> tuple[Ints, ...]:
    """Find what beats each row's `k` best so far. That is usually little, and needs no ranking."""
    found = np.flatnonzero(products > floors[:, None])
    if len(found) > _FEW_PER_PLACE * k * len(products):
        return _largest(products, k)
    return np.divmod(found, products.shape[1])


def _largest(products: Floats, k: int) -> tuple[Ints, ...]:
    k = min(k, products.shape[1])
    least = np.partition(products, -k, axis=1)[:, [-k]]
    kept = products >= least
    crowded = np.flatnonzero(kept.sum(axis=1) > k)
    tied = products[crowded] == least[crowded]
    room = k - (kept[crowded] & ~tied).sum(axis=1, keepdims=True)
    kept[crowded] &= ~tied | (np.cumsum(tied, axis=1, dtype=np.int32) <= room)
    return np.nonzero(kept)
