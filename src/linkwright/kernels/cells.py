"""About the largest inner products, among only the targets that lie near each query.

Targets are grouped by k-means, as in the inverted file of Jégou et al., "Product quantization for
nearest neighbor search", 2011.
"""

from itertools import pairwise

import numpy as np

from linkwright.core.arrays import Floats, Ints, unit_rows
from linkwright.core.system.turns import give_way
from linkwright.kernels.groups import best_per_group
from linkwright.kernels.sparse_rows import sparse

_TARGETS_PER_CELL, _ROUNDS = 512, 3
# A query visits this share of the cells, and at least this many.
_VISITED_SHARE, _FEWEST_VISITED = 0.25, 16
_ROWS_PER_STEP = 4096


class Cells:
    """Targets in groups. The work is per query, so that an answer owes nothing to the others.

    Args:
        order: All targets' positions. The groups grow from some that are evenly spaced in it.

    >>> Cells(np.eye(3), np.arange(3)).top_k(np.array([[0.1, 0.9, 0.3]]), 2)[1].tolist()
    [1, 2]
    """

    def __init__(self, targets: Floats, order: Ints) -> None:
        centres, places = unit_rows(targets[order[::_TARGETS_PER_CELL]]), np.arange(len(targets))
        shape = len(centres), len(targets)
        steps = np.array_split(targets, len(targets) // _ROWS_PER_STEP + 1)
        for _ in range(_ROUNDS):
            cells = np.concatenate([(step @ centres.T).argmax(axis=1) for step in steps])
            centres = unit_rows(sparse(np.ones(len(targets)), cells, places, shape) @ targets)
        self._centres, self._members = centres, np.argsort(cells, kind="stable")
        self._targets = targets[self._members]
        self._bounds = cells[self._members].searchsorted(np.arange(len(centres) + 1)).tolist()
        self._visited = max(_FEWEST_VISITED, round(_VISITED_SHARE * len(centres)))

    def top_k(self, queries: Floats, k: int) -> tuple[Ints, Ints]:
        """Return `(query, target)` for each query's `k` best, best first."""
        found = [np.zeros((2, 0), np.int64)]
        for start in range(0, len(queries), _ROWS_PER_STEP):
            rows, targets = self._top_k(queries[start : start + _ROWS_PER_STEP], k)
            found.append(np.array([start + rows, targets]))
        rows, targets = np.concatenate(found, axis=1)
        return rows, targets

    def _top_k(self, queries: Floats, k: int) -> tuple[Ints, Ints]:
        nearest = np.argsort(-(queries @ self._centres.T), axis=1)[:, : self._visited]
        # What a query finds in its nearest cell is a floor that little in the others will pass.
        floors, found = np.full(len(queries), -np.inf, queries.dtype), []
        for visits, is_first in (nearest[:, :1], True), (nearest[:, 1:], False):
            order = np.argsort(visits, axis=None, kind="stable")
            edges = visits.ravel()[order].searchsorted(np.arange(len(self._bounds))).tolist()
            visitors = order // max(visits.shape[1], 1)
            for (first, last), (start, end) in zip(
                pairwise(edges), pairwise(self._bounds), strict=True
            ):
                if first == last:
                    continue
                give_way()
                rows = visitors[first:last]
                products = queries[rows] @ self._targets[start:end].T
                if is_first and end - start >= k:
                    floors[rows] = np.partition(products, -k, axis=1)[:, -k]
                kept = np.flatnonzero(products >= floors[rows, None])
                down, across = np.divmod(kept, max(end - start, 1))
                found.append((rows[down], start + across, products.ravel()[kept]))
        rows, places, scores = map(np.concatenate, zip(*found, strict=True))
        best = best_per_group(rows, scores, self._members[places], k)
        return rows[best], self._members[places[best]]
