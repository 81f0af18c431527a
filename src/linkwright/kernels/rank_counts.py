"""Ranks by counting, one tile of whole rows at a time, with no sort.

CSLS is from Lample et al., "Word Translation Without Parallel Data" (ICLR 2018).
"""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property

import numpy as np
from threadpoolctl import ThreadpoolController

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.core.system.progress import track
from linkwright.core.system.threads import thread_count
from linkwright.kernels.similarity import Similarities

_TILE_ROWS = 384
_TILE_BYTES = 48 * 2**20
_ALL_TILES_BYTES = 384 * 2**20
_CACHED_BYTES = 2**19  # of a tile, compared twice while they are in the processor's cache
_GROUP = 32


class Ranker:
    """Orders the columns of a matrix for each row, by similarity or, given `csls_k`, by CSLS."""

    def __init__(self, similarities: Similarities, csls_k: int = 0) -> None:
        self._matrix = similarities
        self._csls_k = csls_k

    def keys(self, rows: Ints) -> Floats:
        """Return values that order the columns for those rows as the scores do."""
        tile = self._similarities(rows)
        self._adjust(tile, self._penalties)
        return tile[:, self._matrix.columns.places]

    def scores(self, rows: Ints) -> Floats:
        """Return the scores of those rows."""
        keys = self.keys(rows).astype(np.float64)
        if self._penalties is None:
            return keys + self._matrix.offset
        return 2 * keys - _mean_of_largest(self._similarities(rows), self._csls_k)[:, None]

    def count(self, rows: Ints, columns: Ints) -> tuple[Ints, Ints]:
        """Count for each cell those in its row that beat it, and that equal it (itself too)."""
        better, equal = np.zeros((2, len(rows)), np.int64)
        if not len(rows):
            return better, equal
        needed, row_of = np.unique(self._matrix.rows.places[rows], return_inverse=True)
        by_row = np.argsort(row_of, kind="stable")
        starts = np.searchsorted(row_of[by_row], np.arange(len(needed) + 1))
        columns, penalties = self._matrix.columns.places[columns], self._penalties

        def count_tile(top: int, tile: Floats) -> None:
            self._adjust(tile, penalties)
            cells = by_row[starts[top] : starts[top + len(tile)]]
            better[cells], equal[cells] = _count(tile, row_of[cells] - top, columns[cells])

        _each_tile(self._matrix, needed, count_tile, "Ranking")
        return better, equal

    @cached_property
    def _penalties(self) -> Floats | None:
        # A row's own mean shifts all its columns alike, so ordering needs only the columns' means.
        if not (self._csls_k and len(self._matrix.rows) and len(self._matrix.columns)):
            return None
        halves = np.empty(len(self._matrix.columns), self._matrix.dtype)

        def measure(top: int, tile: Floats) -> None:
            halves[top : top + len(tile)] = _mean_of_largest(tile, self._csls_k) / 2

        _each_tile(self._matrix.transposed(), np.arange(len(halves)), measure, "Finding neighbours")
        return halves

    def _similarities(self, rows: Ints) -> Floats:
        tile = np.empty((len(rows), len(self._matrix.columns)), self._matrix.dtype)
        self._matrix.fill(self._matrix.rows.places[rows], tile)
        return tile

    def _adjust(self, tile: Floats, penalties: Floats | None) -> None:
        if penalties is not None:
            tile -= penalties
        # Identical vectors must tie, however their own products were rounded.
        axis = self._matrix.columns
        if len(axis.copies):
            for row in tile:
                row[axis.copies] = row[axis.originals]


def _each_tile(
    matrix: Similarities, rows: Ints, visit: Callable[[int, Floats], None], description: str
) -> None:
    """Call `visit(top, tile)` with the tile of `rows[top : top + len(tile)]`, on every core."""
    width = len(matrix.columns)
    row_bytes = width * matrix.dtype.itemsize
    height = max(1, min(_TILE_ROWS, _TILE_BYTES // row_bytes, len(rows)))
    local = threading.local()

    def work(top: int) -> None:
        if not hasattr(local, "tile"):
            local.tile = np.empty((height, width), matrix.dtype)
        some = rows[top : top + height]
        matrix.fill(some, local.tile[: len(some)])
        visit(top, local.tile[: len(some)])

    if height == len(rows):
        work(0)
        return
    # A tile for each thread, unlike threads inside BLAS, shares out the counting too.
    threads = max((pool["num_threads"] for pool in _blas().info()), default=thread_count())
    workers = max(1, min(threads, _ALL_TILES_BYTES // (height * row_bytes)))
    with _blas().limit(limits=1):
        pool = ThreadPoolExecutor(workers)
        try:
            tasks = [pool.submit(work, top) for top in range(0, len(rows), height)]
            for task in track(tasks, description):
                task.result()
        finally:
            pool.shutdown(cancel_futures=True)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _count(tile: Floats, rows: Ints, columns: Ints) -> tuple[Ints, Ints]:
    """Count for cells that come in the order of their rows, at least one to a row."""
    better, equal = np.ones((2, len(rows)), np.int64)
    values = tile[rows, columns][:, None]
    step = max(1, _CACHED_BYTES // tile[0].nbytes)
    for start in range(0, len(rows), step):
        part = slice(start, start + step)
        block = tile[part] if len(rows) == len(tile) else tile[rows[part]]
        better[part] = _row_counts(block > values[part])
        same = block == values[part]
        if np.count_nonzero(same) > len(block):
            equal[part] = _row_counts(same)
    return better, equal


def _row_counts(mask: Mask) -> Ints:
    # Several times quicker than summing the mask, which widens every byte.
    counts: Ints = np.bitwise_count(np.packbits(mask, axis=1)).sum(axis=1, dtype=np.uint32)
    return counts


def _mean_of_largest(tile: Floats, k: int) -> Floats:
    height, width = tile.shape
    k, groups = min(k, width), width // _GROUP
    if groups >= 4 * k:
        # The k largest values lie in the k groups with the largest maxima, or in no group.
        grouped = tile[:, : groups * _GROUP].reshape(height, _GROUP, groups)
        best = np.argpartition(grouped.max(axis=1), -k, axis=1)[:, -k:]
        members = grouped[np.arange(height)[:, None], :, best].reshape(height, -1)
        tile = np.hstack((members, tile[:, groups * _GROUP :]))
    largest = np.sort(np.partition(tile, -k, axis=1)[:, -k:], axis=1)
    means: Floats = largest.mean(axis=1, dtype=np.float64)
    return means
