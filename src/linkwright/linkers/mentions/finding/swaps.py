"""How surely one root stands for another in a knowledge base's aliases."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import polars as pl

from linkwright.text.synonyms import SynonymMiner

Bag = tuple[str, ...]  # roots, sorted

_FEWEST_CONCEPTS = 3
_SUPPORT_PER_CONTRAST = 3
_MOST_SWAPS = 12
_LEAVING_OUT = 3
_LEAST_SHARE = 0.1  # of the concepts that use the rarer word
_LIKELY_SHARE = 0.03


class Swaps(NamedTuple):
    """The roots that can stand for each root, best attested first.

    Args:
        sure: Attested by several concepts, and seldom contradicted. The empty root stands for no
            word: its list holds the words that can be left out.
        likely: Attested for a fair share of the concepts that use the word to be replaced.
        loose: Attested at all, and more often than contradicted.
    """

    sure: dict[str, list[str]]
    likely: dict[str, list[str]]
    loose: dict[str, list[str]]


def learn_swaps(concepts: Mapping[Bag, Iterable[str]]) -> Swaps:
    """Return the swaps that a knowledge base attests.

    Args:
        concepts: The ids of the concepts that each bag names.
    """
    named = [(id_, bag) for bag, ids in concepts.items() for id_ in ids]
    miner = SynonymMiner.of([id_ for id_, _ in named], [bag for _, bag in named])
    uses: dict[str, int] = dict(miner.uses.iter_rows())
    # Numbers and letters are what tells the members of a series apart.
    found = miner.swaps(shortest=2).filter(
        pl.all_horizontal(pl.col("word", "other").str.contains(r"^(\p{L}{3,})?$"))
    )
    found = found.with_columns(contrasts=miner.contrasts(found), together=miner.together(found))
    swaps = Swaps({}, {}, {})
    for one, other, count, contrasts, together in found.iter_rows():
        attested = count >= _needed((one, other), uses)
        is_sure = attested and count >= max(_SUPPORT_PER_CONTRAST * contrasts, together)
        if not is_sure and (not one or count <= contrasts or count < together / 2):
            continue
        for word, substitute in ((one, other), (other, one)):
            is_likely = count >= _LIKELY_SHARE * uses.get(word, 0)
            kind = swaps.sure if is_sure else swaps.likely if is_likely else swaps.loose
            if len(own := kind.setdefault(word, [])) < _MOST_SWAPS:
                own.append(substitute)
    return swaps


def _needed(pair: tuple[str, str], uses: Mapping[str, int]) -> float:
    """Return how many concepts must attest a swap. Leaving a word out takes more."""
    one, other = pair
    if one:
        return max(_FEWEST_CONCEPTS, _LEAST_SHARE * min(uses[one], uses[other]))
    return _LEAVING_OUT * max(_FEWEST_CONCEPTS, _LEAST_SHARE * uses[other])
