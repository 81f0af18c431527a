"""Columns that tell of a row and not of its thing: when it was entered, or on what occasion."""

import re
from collections.abc import Sequence

import numpy as np

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.linkers.tables.columns import LEVELS, MISSING

ALIKE, ALIKE_NAMES = 4, 5  # the levels of agreement from which two cells may be one value
FREE_KINDS = ("long text", "list")
# Beside like names, an equal cell of these kinds all but shows that two rows are one thing.
_ANCHOR_KINDS = ("email", "phone", "address", "coordinates", "date")
# Cells of these kinds tell things apart however often they differ, as do dates of birth.
_TELLING_KINDS = ("person", "address", "coordinates", "amount")
_BIRTH = re.compile(r"birth|born|dob|b_?day|geb|naiss|nac|nasc")
_STAMP = re.compile(r"creat|updat|modif|chang|edit|import|insert|regist|added|last|stamp")
_ALWAYS, _LEAST_PAIRS = 0.85, 2
# From the first share of rows that name a thing again to the second, a table becomes a register.
_REGISTER_SHARES, _IMAGINED_ROWS = (0.3, 0.6), 10


def unlike_cells(levels: Ints, conflicts: Floats) -> Mask:
    """Mark the filled cells that hold two values."""
    return np.asarray((levels != MISSING) & ((levels < ALIKE) | (conflicts > 0.5)))


def anchored_counts(levels: Ints, conflicts: Floats, kinds: Sequence[str]) -> tuple[Ints, Ints]:
    """Count, for each column, the pairs that the other columns show to be duplicates.

    Return how many of them differ in it, and how many have it filled. The names come first.
    """
    named = (levels[:, 0] >= ALIKE_NAMES) & (conflicts[:, 0] == 0)
    levels, conflicts = levels[named], conflicts[named]
    anchors = (levels == LEVELS - 1) & np.isin(kinds, _ANCHOR_KINDS)
    anchors[:, 0] = False
    counted = (anchors.sum(axis=1, keepdims=True) > anchors) & (levels != MISSING)
    return (counted & unlike_cells(levels, conflicts)).sum(axis=0), counted.sum(axis=0)


def find_incidental(
    levels: Ints, conflicts: Floats, kinds: Sequence[str], headers: Sequence[str]
) -> Mask:
    """Mark the columns in which duplicates nearly always differ, and the dates of entry."""
    dates = np.isin(kinds, "date")
    births, stamps = (
        dates & [bool(words.search(header)) for header in headers] for words in (_BIRTH, _STAMP)
    )
    telling = np.isin(kinds, _TELLING_KINDS) | births
    telling[0] = True
    calm = ~unlike_cells(levels, conflicts)[:, telling].any(axis=1)
    differing, filled = anchored_counts(levels[calm], conflicts[calm], kinds)
    always = (differing >= _LEAST_PAIRS) & (differing >= _ALWAYS * filled)
    return np.asarray((always | stamps) & ~telling)


def register_share(ends: Ints, levels: Ints, conflicts: Floats, kinds: Sequence[str]) -> float:
    """Say from 0 to 1 how usual it is for rows to have one name and differ only in free text."""
    unlike, free = unlike_cells(levels, conflicts), np.isin(kinds, FREE_KINDS)
    again = (levels[:, 0] == LEVELS - 1) & unlike[:, free].any(1) & ~unlike[:, ~free].any(1)
    share = len(np.unique(ends[:, again])) / (len(np.unique(ends)) + _IMAGINED_ROWS)
    return float(np.interp(share, _REGISTER_SHARES, (0, 1)))
