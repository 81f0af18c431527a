"""Sets of words, compared pair by pair with no Python work for a pair."""

from typing import NamedTuple

import numpy as np
import polars as pl

from linkwright.core.arrays import Ints


class Overlap(NamedTuple):
    """For each pair, how many members both sets have, and how many each has alone."""

    shared: Ints
    ours: Ints
    theirs: Ints


class WordSets:
    """One set for each row.

    Args:
        lists: A list of words, or of any values, in each row.
    """

    def __init__(self, lists: pl.Series) -> None:
        self._hashes = lists.list.eval(pl.element().drop_nulls().hash()).list.unique()
        self.sizes: Ints = self._hashes.list.len().fill_null(0).to_numpy().astype(np.int32)
        # A bit for each member shows at once that most sets share nothing.
        owners = np.repeat(np.arange(len(lists)), self.sizes)
        members = self._hashes.explode().drop_nulls().to_numpy().astype(np.uint64)
        self._bits = np.zeros(len(lists), np.uint64)
        np.bitwise_or.at(self._bits, owners, np.uint64(1) << (members % np.uint64(64)))

    def overlap(self, other: "WordSets", rows: Ints, columns: Ints) -> Overlap:
        """Compare our `rows` with the other's `columns`."""
        shared = np.zeros(len(rows), np.int32)
        some = np.flatnonzero(self._bits[rows] & other._bits[columns])
        if len(some):
            ours, theirs = self._hashes.gather(rows[some]), other._hashes.gather(columns[some])
            shared[some] = ours.list.set_intersection(theirs).list.len().to_numpy()
        return Overlap(shared, self.sizes[rows] - shared, other.sizes[columns] - shared)


def distinct_used(texts: pl.Series, rows: Ints) -> tuple[pl.Series, Ints]:
    """Return the distinct texts of these rows, and each row's place among them. Null is empty."""
    used = np.zeros(len(texts), bool)
    used[rows] = True
    wanted = texts.filter(used).cast(pl.String).fill_null("")
    distinct, places = wanted.unique(maintain_order=True), np.zeros(len(texts), np.int64)
    places[used] = wanted.cast(pl.Enum(distinct)).to_physical().to_numpy()
    return distinct, places[rows]
