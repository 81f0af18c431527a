"""Which words stand for each other, as spelling, a thesaurus and the two ontologies tell."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import compress

import numpy as np
import polars as pl
from rapidfuzz.distance import OSA, Prefix
from scipy.sparse import csr_array

from linkwright.core.arrays import Floats
from linkwright.kernels.sparse_topk import sparse_top_k
from linkwright.kernels.tfidf import Tfidf
from linkwright.linkers.ontologies.names import Names
from linkwright.linkers.ontologies.thesaurus import PERTAINYMS, SYNONYMS, thesaurus
from linkwright.text.english import stem
from linkwright.text.synonyms import SynonymMiner

Swap = tuple[str, str]  # two words in order; the first is empty where a word is left out

_SAME_STEM, _NEAR_SPELLING, _SAME_ROOT = 0.9, 0.85, 0.7
_LISTED = {SYNONYMS: 0.7, PERTAINYMS: 0.9}
_SURE_SWAP = 0.97
_DOUBT = 0.5
_LOOK_ALIKES = 12


class Lexicon:
    """The words of two ontologies.

    Attributes:
        positions: The place of each word in the arrays here.
        rarity: Each word's inverse document frequency.
    """

    def __init__(self, source: Names, target: Names) -> None:
        self._miners = [
            SynonymMiner.of(side.owners[own].tolist(), list(compress(side.words, own)))
            for side in (source, target)
            for own in [side.scoped("preferred", "exact") & ~side.abbreviations]
        ]
        counted = pl.concat(miner.uses for miner in self._miners).group_by("word").sum()
        uses = {word: 1 for name in source.words + target.words for word in name}
        uses.update(counted.iter_rows())
        vocabulary = sorted(uses)
        self.positions = {word: place for place, word in enumerate(vocabulary)}
        terms = sum(len(np.unique(side.owners)) for side in (source, target))
        self.rarity = np.log1p(terms / np.array([uses[word] for word in vocabulary], float))
        self._spellings = dict(_look_alikes(vocabulary))
        for kind, likeness in _LISTED.items():
            for word in vocabulary:
                for other in thesaurus(kind).get(word, ()):
                    if word < other and other in uses:
                        spelled = self._spellings.get((word, other), 0.0)
                        self._spellings[word, other] = max(spelled, likeness)
        ours, theirs = (_support(miner.swaps()) for miner in self._miners)
        self._own_swaps = ours + theirs

    def learn(
        self, likely: Iterable[tuple[int, int]], known: Iterable[tuple[int, int]]
    ) -> tuple[csr_array, Floats]:
        """Return how alike each two words are, and how freely each is left out, from 0 to 1.

        Args:
            likely: Plausible links. One alone teaches nothing, or it would vouch for itself.
            known: Certain links.
        """
        seen = self._link_swaps(likely)
        support = self._own_swaps + self._link_swaps(known) + (seen - Counter(seen.keys()))
        optional = np.zeros(len(self.positions))
        alike = {}
        swaps = sorted(support.keys() | self._spellings.keys())
        table = pl.DataFrame(swaps, {"word": pl.String, "other": pl.String}, orient="row")
        ours, theirs = (miner.contrasts(table) for miner in self._miners)
        for swap, contrasts in zip(swaps, (ours + theirs).tolist(), strict=True):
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
        return _support(self._miners[0].swaps_across(self._miners[1], list(links)))


def _support(swaps: pl.DataFrame) -> Counter[Swap]:
    return Counter({(word, other): support for word, other, support in swaps.iter_rows()})


def _look_alikes(vocabulary: list[str]) -> Iterator[tuple[Swap, float]]:
    spelled = [word for word in vocabulary if len(word) > 2 and word.isalpha()]
    if not spelled:
        return
    stems = list(map(stem, spelled))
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
