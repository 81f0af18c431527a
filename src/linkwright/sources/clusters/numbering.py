"""Cluster ids that stay the same from one run to the next."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from linkwright.core.arrays import Ints

NEW = 0  # in place of the earlier id of a row that had none
CHANGES = {"change": pl.String, "old": pl.Int64, "new": pl.Int64}


@dataclass(frozen=True, eq=False)
class Numbering:
    """Each row's cluster id, and the first that has never been given.

    Args:
        changes: A row for each `old` id that was `merged` into a `new` one, for each part that
            was `split` off to one, and for each that was `removed` with its last row.
    """

    cluster: Ints
    next_id: int
    changes: pl.DataFrame


def in_order(groups: Ints) -> Ints:
    """Number groups from 1, in the order of their first rows.

    >>> in_order(np.array([7, 3, 7])).tolist()
    [1, 2, 1]
    """
    _, firsts, places = np.unique(groups, return_index=True, return_inverse=True)
    return np.asarray(np.argsort(np.argsort(firsts))[places] + 1)


def renumber(groups: Ints, earlier: Ints, stored: Ints, next_id: int) -> Numbering:
    """Give ids to a new grouping. An id goes to its largest part, and of several the oldest wins.

    Args:
        earlier: Each row's id before, or `NEW`.
        stored: All the ids before, with those of rows that are gone.
    """
    rows = pl.DataFrame({"group": groups, "old": earlier}).with_row_index()
    parts = rows.filter(pl.col("old") != NEW).group_by("old", "group")
    sized = parts.agg(pl.len(), pl.col("index").min()).sort(
        "len", "index", descending=[True, False]
    )
    sized = sized.with_columns(largest=pl.col("old").is_first_distinct())
    heirs = sized.filter("largest").group_by("group").agg(pl.col("old").min())
    ids = np.full(groups.max(initial=0) + 1, NEW)
    ids[heirs["group"].to_numpy()] = heirs["old"].to_numpy()
    fresh = groups[ids[groups] == NEW]
    ids[fresh] = numbers = next_id - 1 + in_order(fresh)

    moved = sized.with_columns(new=ids[sized["group"].to_numpy()]).filter(
        pl.col("old") != pl.col("new")
    )
    change = pl.when("largest").then(pl.lit("merged")).otherwise(pl.lit("split"))
    emptied = pl.DataFrame({"old": np.unique(stored[~np.isin(stored, earlier)])})
    changes = [
        moved.select(change=change, old="old", new="new"),
        emptied.with_columns(change=pl.lit("removed"), new=None).select(*CHANGES),
    ]
    listed = pl.concat(part.cast(pl.Schema(CHANGES)) for part in changes).sort("old", "new")
    return Numbering(ids[groups], int(numbers.max(initial=next_id - 1)) + 1, listed)
