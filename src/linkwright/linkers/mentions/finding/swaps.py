"""Words that a knowledge base itself uses for one another, such as "renal" and "kidney".

Two aliases of a concept that differ in one word speak for the swap (Pesquita et al. 2013, "What's
in a 'nym'?"). Aliases of two concepts that differ in the same way speak against it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import combinations, islice
from typing import NamedTuple

Bag = tuple[str, ...]  # roots, sorted

_MOST_ALIASES = 30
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
    support = _support(concepts)
    uses = Counter(
        w for w, _ in {(w, i) for bag, ids in concepts.items() for w in bag for i in ids}
    )
    frames: dict[str, dict[Bag, Bag]] = {word: {} for pair in support for word in pair}
    for bag in concepts:
        for place, word in enumerate(bag):
            if word in frames:
                frames[word][bag[:place] + bag[place + 1 :]] = bag
    frames[""] = {bag: bag for bag in concepts}
    swaps = Swaps({}, {}, {})
    for (one, other), count in sorted(support.items(), key=lambda item: (-item[1], item[0])):
        attested = count >= _needed((one, other), uses)
        if not (one or attested):
            continue
        contrasts = sum(
            set(concepts[frames[one][rest]]).isdisjoint(concepts[frames[other][rest]])
            for rest in frames[one].keys() & frames[other].keys()
        )
        # Words that stand side by side, as in "bone fracture", do not stand for each other.
        rarer, commoner = sorted((one, other), key=lambda word: len(frames[word]))
        together = sum(commoner in rest for rest in frames[rarer]) if one else 0
        is_sure = attested and count >= max(_SUPPORT_PER_CONTRAST * contrasts, together)
        if not is_sure and (not one or count <= contrasts or count < together / 2):
            continue
        for word, substitute in ((one, other), (other, one)):
            is_likely = count >= _LIKELY_SHARE * uses[word]
            kind = swaps.sure if is_sure else swaps.likely if is_likely else swaps.loose
            if len(own := kind.setdefault(word, [])) < _MOST_SWAPS:
                own.append(substitute)
    return swaps


def _needed(pair: tuple[str, str], uses: Counter[str]) -> float:
    """Return how many concepts must attest a swap. Leaving a word out takes more."""
    one, other = pair
    if one:
        return max(_FEWEST_CONCEPTS, _LEAST_SHARE * min(uses[one], uses[other]))
    return _LEAVING_OUT * max(_FEWEST_CONCEPTS, _LEAST_SHARE * uses[other])


def _support(concepts: Mapping[Bag, Iterable[str]]) -> Counter[tuple[str, str]]:
    bags = defaultdict(list)
    for bag, ids in concepts.items():
        for id_ in ids:
            bags[id_].append(bag)
    support: Counter[tuple[str, str]] = Counter()
    for own in bags.values():
        sets = map(frozenset, islice(own, _MOST_ALIASES))
        pairs = {
            (min(only) if len(only) == 2 else "", max(only))
            for a, b in combinations(sets, 2)
            if min(len(a), len(b)) > 1 and max(len(a - b), len(b - a)) == 1 and (only := a ^ b)
        }
        # Numbers and letters are what tells the members of a series apart.
        support.update(p for p in pairs if all(w.isalpha() and len(w) > 2 for w in p if w))
    return support
