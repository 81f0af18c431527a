"""Whether two documents differ in what they say, and not only in slips or in length."""

from functools import lru_cache
from itertools import pairwise

import numpy as np
import polars as pl

from linkwright.core.arrays import Ints, Mask
from linkwright.text.normalise import words

# One word that differs spoils two pairs of neighbours, and a slip nearby makes that four.
_PASSAGE = b"\1" * 5


def passages_differ(left: pl.Series, right: pl.Series, rows: Ints, columns: Ints) -> Mask:
    """Mark the pairs of texts of which each has a run of words that the other lacks.

    >>> ours = pl.Series(["We agree to sell one red trawler"])
    >>> theirs = pl.Series(["We agree on a lease of the warehouse", "We agre to sell"])
    >>> passages_differ(ours, theirs, np.array([0, 0]), np.array([0, 1])).tolist()
    [True, False]
    """

    @lru_cache(256)
    def neighbours(side: int, place: int) -> tuple[list[tuple[str, str]], set[tuple[str, str]]]:
        pairs = list(pairwise(units(words((left, right)[side][place : place + 1])[0])))
        return pairs, set(pairs)

    def differ(row: int, column: int) -> bool:
        ours, theirs = neighbours(0, row), neighbours(1, column)
        return all(
            _PASSAGE in bytes(pair not in held for pair in pairs)
            for (pairs, _), (_, held) in ((ours, theirs), (theirs, ours))
        )

    return np.fromiter(map(differ, rows.tolist(), columns.tolist()), bool, len(rows))


def units(text: str) -> list[str]:
    """Return a text's words, or its characters if its script has no spaces."""
    return text.split() if text.count(" ") > len(text) / 20 else list(text.replace(" ", ""))
