"""Pairs that no evidence tells apart share the probability of one link."""

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints, Mask

_DIGITS = 3


def shared_among_ties(own: Floats, settled: Floats, ends: list[Ints], known: Mask) -> Floats:
    """Lower the log-odds of an entity's equally good pairs until their chances sum to 1 at most.

    Args:
        own: Each pair's log-odds on its own evidence.
        settled: The same, among its rivals.
        ends: The pairs' sources, their targets, or both.

    >>> sure, one_source = np.full(2, 9.0), np.zeros(2, int)
    >>> shared_among_ties(sure, sure, [one_source], np.zeros(2, bool)).tolist()
    [0.0, 0.0]
    """
    log_chances, totals = -np.logaddexp(0, -settled), np.ones(len(own))
    rows = pl.DataFrame({"own": np.round(own, _DIGITS), "chance": np.exp(log_chances) * ~known})
    for owners in ends:
        tied = rows.with_columns(owner=owners).select(pl.col("chance").sum().over("owner", "own"))
        totals = np.maximum(totals, tied.to_series().to_numpy())
    over = (totals > 1 + 10.0**-_DIGITS) & ~known
    lowered, log_shares = settled.copy(), log_chances[over] - np.log(totals[over])
    lowered[over] = np.round(log_shares - np.log1p(-np.exp(log_shares)), 6) + 0.0
    return lowered
