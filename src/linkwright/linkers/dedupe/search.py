"""Finding the rows that are near a row of the same table."""

from collections.abc import Sequence

import numpy as np

from linkwright.core.arrays import Floats, Hits, Ints
from linkwright.kernels.groups import best_per_group, distinct, expand_ranges
from linkwright.kernels.record_vectors import Vectors
from linkwright.kernels.sparse_topk import sparse_top_k
from linkwright.linkers.tables.records import RecordVectors

DEPTH = 10
# How many of a row's likely partners are compared with each other.
_INTRODUCED = 5


class VectorSearch:
    """Looks at every row, by name and by whole row, as the table linker does."""

    def __init__(self, views: RecordVectors) -> None:
        self._views = views

    def near(self, queries: Ints, depth: int = DEPTH) -> Hits:
        """Return the other rows that are nearest to each of these, and how near."""
        views, every = self._views, np.arange(len(self._views.left))
        searches = [
            (views.label_ngrams, views.left.owners, depth // 2),
            (views.row_ngrams, every, depth),
            (views.row_words, every, depth // 2),
        ]
        found = []
        for vectors, owners, k in searches:
            assert isinstance(vectors, Vectors)
            asked = np.flatnonzero(np.isin(owners, queries))
            rows, others, cosines = sparse_top_k(vectors.left[asked], vectors.right, k + 1)
            found.append((owners[asked[rows]], owners[others], cosines))
        rows, others, cosines = map(np.concatenate, zip(*found, strict=True))
        return rows[rows != others], others[rows != others], cosines[rows != others]


def new_pairs(size: int, found: Sequence[Ints], known: Sequence[Ints] = ()) -> tuple[Ints, Ints]:
    """Return each pair of two rows once, the lower first and in order, but for those `known`."""

    def keys(left: Ints, right: Ints) -> Ints:
        return np.asarray((np.minimum(left, right) * size + np.maximum(left, right))[left != right])

    pairs = distinct(keys(found[0], found[1]))
    if len(known):
        pairs = pairs[~np.isin(pairs, keys(known[0], known[1]), assume_unique=True)]
    return np.divmod(pairs, max(size, 1))


def partners_of_partners(left: Ints, right: Ints, log_odds: Floats) -> tuple[Ints, Ints]:
    """Pair each row's best partners with each other, so that it cannot chain them unseen."""
    rows, others = np.append(left, right), np.append(right, left)
    best = best_per_group(rows, np.tile(log_odds, 2), others, _INTRODUCED)
    rows, others, places = rows[best], others[best], np.arange(len(best))
    firsts, seconds = expand_ranges(places + 1, np.searchsorted(rows, rows, "right") - places - 1)
    return others[firsts], others[seconds]


def beyond_crowds(search: VectorSearch, groups: Ints, asked: Ints) -> tuple[Ints, Ints]:
    """Search deeper from groups of rows so alike that each found only the others."""
    sizes = np.bincount(groups)[groups]
    asked = asked[sizes[asked] >= DEPTH // 2]
    asked = asked[np.argsort(groups[asked], kind="stable")]
    ahead = np.arange(len(asked)) - np.searchsorted(groups[asked], groups[asked])
    # The deeper a search, the fewer of them, so that all together cost what one for each row does.
    asked = asked[ahead % np.maximum(sizes[asked] // 4, DEPTH) == 0]
    depths = 2 ** np.ceil(np.log2(sizes[asked] + DEPTH)).astype(np.int64)
    found = [np.zeros((2, 0), np.int64)]
    for depth in np.unique(depths).tolist():
        rows, others, nearness = search.near(np.sort(asked[depths == depth]), depth)
        outside = np.flatnonzero(groups[rows] != groups[others])
        best = outside[best_per_group(rows[outside], nearness[outside], others[outside], DEPTH)]
        found.append(np.array([rows[best], others[best]]))
    rows, others = np.concatenate(found, axis=1)
    return rows, others


def evenly(size: int, most: int) -> Ints:
    """Return up to `most` positions, evenly spaced."""
    return np.arange(0, size, max(-(-size // most), 1))
