"""What a record's properties say for or against each candidate.

Agreement counts for more the rarer the value is in the target (Fellegi and Sunter 1969, "A theory
for record linkage"; Winkler's frequency-based weights).
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz import fuzz

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.core.entity import Entity, description_text
from linkwright.linkers.tables.lookup.listing import Listing, as_list, keys_of

# How often a true pair agrees, and what a clear disagreement adds to the log-odds.
_AGREES, _DIFFERS = 0.9, -3.0
# Two sources word long texts, and round quantities, in their own ways.
_LONG_TEXT, _LOOSELY_DIFFERS = 30, -0.5
# The share of an agreement that is news beside a name; less for a brand in it, or a long text.
_TRUST_IF_NEW, _TRUST_IF_REPEATED = 0.8, 0.5
_UNLIKE = 0.6
_NUMBER = re.compile(r"\d+|\b(?:ii|iii|iv)\b")
_IMAGINED_ROWS = 10


@dataclass(frozen=True, eq=False)
class Claim:
    """A record's values of one of the target's properties.

    Args:
        agreeing: The rows that have one of them.
        worth: The log likelihood ratio of having one.
    """

    name: str
    values: list[str]
    keys: list[str]
    agreeing: Mask
    worth: float

    def weigh(self, listing: Listing, rows: Ints, names: Sequence[str]) -> Floats:
        """Return what this adds to each row's log-odds. A blank cell adds nothing.

        Args:
            names: The keys of the record's names.
        """
        loose = any(len(value) > _LONG_TEXT or _is_quantity(value) for value in self.values)
        told = any(key in name for key in self.keys for name in names)
        trust = 1 if not names else _TRUST_IF_REPEATED if loose or told else _TRUST_IF_NEW
        worst, best = _LOOSELY_DIFFERS if loose else _DIFFERS, trust * self.worth
        added = np.where(self.agreeing[rows], best, 0.0)
        for place in np.flatnonzero(~self.agreeing[rows]):
            if theirs := listing.values(self.name, rows[place], "key"):
                added[place] = worst + (best / 2 - worst) * _nearness(self.keys, theirs)
        return added


def values_of(record: Entity) -> dict[str, list[str]]:
    """Return the texts of a record's description and of each of its properties."""
    given = {"description": description_text(record), **record.properties}
    return {name: as_list(value) for name, value in given.items()}


def claims_of(record: Entity, listing: Listing) -> list[Claim]:
    """Return a claim for each of the record's properties that the target has too."""
    claims = []
    for name, values in values_of(record).items():
        if name in listing.facts and any(values) and any(keys := keys_of(values).to_list()):
            agreeing = listing.having(name, keys)
            chance = max(agreeing.sum(), 1) / (len(agreeing) + _IMAGINED_ROWS)
            claims.append(Claim(name, values, keys, agreeing, max(math.log(_AGREES / chance), 0)))
    return claims


def numbers_clash(ours: str, theirs: str) -> bool:
    """Tell whether each text holds a number that the other lacks."""
    left, right = set(_NUMBER.findall(ours)), set(_NUMBER.findall(theirs))
    return bool(left - right and right - left)


def _is_quantity(value: str) -> bool:
    whole, point, fraction = value.strip("$€£ ").replace(",", "").partition(".")
    return bool(point) and whole.lstrip("-").isdecimal() and fraction.isdecimal()


def _nearness(ours: Sequence[str], theirs: Sequence[str]) -> float:
    """Score from 0 to 1. A number that is nearly spelled alike is still another number."""
    pairs = [(a, b) for a in ours for b in theirs if not numbers_clash(a, b)]
    alike = max((fuzz.token_set_ratio(a, b) / 100 for a, b in pairs), default=0)
    return max(alike - _UNLIKE, 0) / (1 - _UNLIKE)
