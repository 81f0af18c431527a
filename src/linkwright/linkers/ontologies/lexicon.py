"""Which words stand for each other, as their spelling and the two ontologies themselves tell.

Two names of one term that differ in a single word suggest that the words are interchangeable, or
that one can be left out (Pesquita et al. 2013, "What's in a 'nym'? Synonyms in biomedical ontology
matching"). Names of two terms of one ontology that differ in the same way say the opposite.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, groupby, islice, product

import numpy as np
import polars as pl
from rapidfuzz.distance import OSA, Prefix
from scipy.sparse import csr_array
from snowballstemmer import stemmer

from linkwright.core.arrays import Floats
from linkwright.kernels.sparse_topk import sparse_top_k
from linkwright.kernels.tfidf import Tfidf
from linkwright.linkers.ontologies.names import Name, Names

Swap = tuple[str, str]  # two words in order; the first is empty where a word is left out

_SAME_STEM, _NEAR_SPELLING, _SAME_ROOT = 0.9, 0.85, 0.7
_SURE_SWAP = 0.97
_DOUBT = 0.5
_LOOK_ALIKES = 12
_MOST_SYNONYMS = 30


class Lexicon:
    """The words of two ontologies.

    Attributes:
        positions: The place of each word in the arrays here.
        rarity: Each word's inverse document frequency.
    """

    def __init__(self, source: Names, target: Names) -> None:
        self._sides = source, target
        uses = Counter(
            word
            for side in self._sides
            for _, word in {
                (owner, word)
                for owner, name in zip(side.owners.tolist(), side.words, strict=True)
                for word in name
            }
        )
        vocabulary = sorted(uses)
        self.positions = {word: place for place, word in enumerate(vocabulary)}
        terms = sum(len(np.unique(side.owners)) for side in self._sides)
        self.rarity = np.log1p(terms / np.array([uses[word] for word in vocabulary], float))
        self._spellings = dict(_look_alikes(vocabulary))
        self._frames = [_frames(side) for side in self._sides]
        self._contrasted: dict[Swap, int] = {}
        self._own_swaps = Counter(swap for side in self._sides for swap in _synonym_swaps(side))

    def learn(
        self, likely: Iterable[tuple[int, int]], known: Iterable[tuple[int, int]]
    ) -> tuple[csr_array, Floats]:
        """Return how alike each two words are, and how freely each is left out, from 0 to 1.

        Args:
            likely: Confident links. One alone teaches nothing, or it would vouch for itself.
            known: Certain links.
        """
        seen = self._link_swaps(likely)
        support = self._own_swaps + self._link_swaps(known) + (seen - Counter(seen.keys()))
        optional = np.zeros(len(self.positions))
        alike = {}
        for swap in sorted(support.keys() | self._spellings.keys()):
            if swap not in self._contrasted:
                self._contrasted[swap] = self._contrasts(swap)
            contrasts = self._contrasted[swap]
            learned = _SURE_SWAP * support[swap] / (support[swap] + contrasts + _DOUBT)
            if swap[0]:
                spelled = self._spellings.get(swap, 0.0) * (0.5 if contrasts else 1.0)
                alike[swap] = max(learned, spelled)
            else:
                optional[self.positions[swap[1]]] = learned
        size = len(self.positions)
        rows, columns = ([self.positions[swap[end]] for swap in alike] for end in (0, 1))
        values, same = list(alike.values()), list(range(size))
        entries = values + values + [1.0] * size, (rows + columns + same, columns + rows + same)
        return csr_array(entries, shape=(size, size)), optional

    def _link_swaps(self, links: Iterable[tuple[int, int]]) -> Counter[Swap]:
        source, target = self._sides
        return Counter(
            swap
            for i, j in links
            for swap in _swaps(
                product(source.of_entity(i)[:_MOST_SYNONYMS], target.of_entity(j)[:_MOST_SYNONYMS])
            )
        )

    def _contrasts(self, swap: Swap) -> int:
        """Count the pairs of terms of one ontology that only this swap tells apart."""
        total = 0
        for frames in self._frames:
            one, other = (frames.get(word, {}) for word in swap)
            total += sum(one[rest].isdisjoint(other[rest]) for rest in one.keys() & other.keys())
        return total


def _frames(side: Names) -> dict[str, dict[frozenset[str], set[int]]]:
    """Index the owners of names by one word, or none, and then by the other words."""
    frames: dict[str, dict[frozenset[str], set[int]]] = defaultdict(lambda: defaultdict(set))
    for owner, name in zip(side.owners.tolist(), side.words, strict=True):
        bag = frozenset(name)
        for word in ("", *bag):
            frames[word][bag - {word}].add(owner)
    return frames


def _synonym_swaps(side: Names) -> Iterator[Swap]:
    named = zip(side.owners.tolist(), side.words, strict=True)
    for _, rows in groupby(named, key=lambda row: row[0]):
        yield from _swaps(combinations([name for _, name in islice(rows, _MOST_SYNONYMS)], 2))


def _swaps(pairs: Iterable[tuple[Name, Name]]) -> set[Swap]:
    found = set()
    for one, other in pairs:
        only_one, only_other = set(one) - set(other), set(other) - set(one)
        if max(len(only_one), len(only_other)) == 1:
            first, second = sorted(("".join(only_one), "".join(only_other)))
            found.add((first, second))
    return found


def _look_alikes(vocabulary: list[str]) -> Iterator[tuple[Swap, float]]:
    spelled = [word for word in vocabulary if len(word) > 2 and word.isalpha()]
    if not spelled:
        return
    stems = stemmer("english").stemWords(spelled)
    grams = Tfidf.fit_transform(pl.Series(spelled), 3)[1]
    rows, columns, _ = sparse_top_k(grams, grams, _LOOK_ALIKES)
    for i, j in zip(rows.tolist(), columns.tolist(), strict=True):
        if i == j:
            continue
        one, other = sorted((spelled[i], spelled[j]))
        shorter, longer = sorted((len(one), len(other)))
        root = Prefix.similarity(one, other)
        if stems[i] == stems[j]:
            yield (one, other), _SAME_STEM
        elif shorter > 4 and OSA.distance(one, other) == 1:
            yield (one, other), _NEAR_SPELLING
        elif root >= max(4, shorter - 2, longer - 5):
            yield (one, other), _SAME_ROOT
