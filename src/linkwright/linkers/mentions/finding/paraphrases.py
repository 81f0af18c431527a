"""Phrases that say what an alias says in other words.

The knowledge base's own swaps propose aliases for a phrase, and the encoder checks them: the less
evidence a swap has, the nearer the two must be. The encoder proposes nothing itself: a small model
puts "normal development" nearer to "abnormal development" than most paraphrases to their aliases.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from linkwright.core.arrays import unit_rows
from linkwright.core.system.turns import give_way
from linkwright.encoders import Encoder
from linkwright.linkers.mentions.finding.lexicon import (
    Lexicon,
    dangles,
    has_object,
    turns_head,
)
from linkwright.linkers.mentions.finding.matches import Alias
from linkwright.linkers.mentions.finding.swaps import Bag
from linkwright.linkers.mentions.finding.words import Word, is_symbol
from linkwright.text.english import is_stop_word, root

LONGEST_PARAPHRASE = 5  # in words that are not linking

# What each kind of change costs, and the most that a phrase may cost.
_SURE, _LIKELY, _LOOSE = 1, 3, 5
_BUDGET, _UNCHECKED_BUDGET = _LOOSE + _SURE, 2 * _SURE
_LEAST_COSINE, _LEAST_LOOSE_COSINE = 0.6, 0.85
_MOST_PROPOSALS = 8
_REMEMBERED = 2**11


class _Proposal(NamedTuple):
    cost: int
    alias: Alias


class Paraphrases:
    """Answers which alias, if any, a phrase rewords. With no encoder, only sure swaps count."""

    def __init__(self, lexicon: Lexicon, encoder: Encoder | None) -> None:
        self._lexicon = lexicon
        self._encoder = encoder
        self._budget = _UNCHECKED_BUDGET if encoder is None else _BUDGET
        self._optional = set(lexicon.swaps.sure.get("", ()))
        # By a word, and by how many words a phrase needs to spell the bag.
        self._bags: dict[tuple[str, int], list[Bag]] = defaultdict(list)
        for bag in lexicon.aliases:
            for size in {len(bag), len(bag) - (not self._optional.isdisjoint(bag))}:
                if 1 < size <= LONGEST_PARAPHRASE:
                    for word in set(bag):
                        self._bags[word, size].append(bag)
        uses = Counter(word for bag in lexicon.aliases for word in bag)
        self._commonest = max(sorted(uses), key=uses.__getitem__, default="")
        self._general = {self._commonest, *lexicon.swaps.sure.get(self._commonest, ())}
        self._reach = lru_cache(_REMEMBERED)(self._bags_within_reach)

    def __reduce__(self) -> tuple[type["Paraphrases"], tuple[Lexicon, Encoder | None]]:
        """Let a linker go to another process, which the cache cannot."""
        return Paraphrases, (self._lexicon, self._encoder)

    def look_up(self, phrases: Sequence[Sequence[Word]], text: str) -> list[Alias | None]:
        """Return the alias that each phrase of `text` rewords most closely."""
        proposals = [self._proposals(words, text) for words in phrases]
        if self._encoder is None or not any(proposals):
            return [own[0].alias if own else None for own in proposals]
        wordings = {
            place: " ".join(word.form for word in phrases[place])
            for place, own in enumerate(proposals)
            if own
        }
        texts = sorted({*wordings.values(), *(p.alias.text for own in proposals for p in own)})
        encoded = unit_rows(np.asarray(self._encoder.encode(texts), np.float32))
        vectors = dict(zip(texts, encoded, strict=True))
        found: list[Alias | None] = [None] * len(phrases)
        for place, wording in wordings.items():
            margins = [
                round(float(vectors[alias.text] @ vectors[wording]), 4)
                - (_LEAST_COSINE if cost < _LOOSE else _LEAST_LOOSE_COSINE)
                for cost, alias in proposals[place]
            ]
            if max(margins) >= 0:
                found[place] = proposals[place][margins.index(max(margins))].alias
        return found

    def _proposals(self, words: Sequence[Word], text: str) -> list[_Proposal]:
        """Return the aliases that these words can stand for, cheapest first."""
        give_way()
        places = [place for place, word in enumerate(words) if not word.linking]
        if not 1 < len(places) <= LONGEST_PARAPHRASE or any(word.gap for word in words[1:]):
            return []
        roots = [root(words[place].form) for place in places]
        heads = [place == places[-1] or words[place + 1].linking for place in places]
        bags = [*self._swapped(roots, heads), *self._thinned(words)]
        if not bags or min(len(words[0].form), len(words[-1].form)) <= 2 or has_object(words):
            return []
        symbols = {root(word.form) for word in words if is_symbol(text[word.start : word.end])}
        found = [
            _Proposal(cost, alias)
            for cost, bag in bags
            if cost <= self._budget and (symbols <= set(bag) or symbols == set(roots))
            for alias in self._lexicon.aliases[bag]
            for named in [list(self._lexicon.words_of(alias.spelling))]
            if not (dangles(words[-1], named) or turns_head(words, named))
        ]
        return sorted(found, key=lambda p: (p.cost, not p.alias.preferred, p.alias))[
            :_MOST_PROPOSALS
        ]

    def _swapped(self, roots: list[str], heads: list[bool]) -> Iterator[tuple[int, Bag]]:
        """Yield the bags whose words pair off with these. One left over must be optional."""
        slots = list(zip(roots, heads, strict=True))
        fewest, *others = sorted((self._reach(*slot, len(slots)) for slot in slots), key=len)
        if not (bags := fewest.intersection(*others)):
            return
        costs = [self._costs(*slot) for slot in slots]
        for bag in bags:
            totals = [
                sum(own[word] for own, word in zip(costs, order, strict=False))
                + _SURE * (len(bag) - len(slots))
                for order in permutations(bag)
                if all(map(dict.__contains__, costs, order))
                and self._optional.issuperset(order[len(slots) :])
            ]
            if least := min(totals, default=0):
                yield least, bag

    def _thinned(self, words: Sequence[Word]) -> Iterator[tuple[int, Bag]]:
        """Read "recurrent mild infections" as "recurrent infections"."""
        forms = [word.form for word in words if not word.linking]
        for place, form in enumerate(forms[1:-1], 1):
            bag = tuple(sorted(map(root, forms[:place] + forms[place + 1 :])))
            if bag in self._lexicon.aliases and not (is_stop_word(form) or form.endswith("ing")):
                yield _LOOSE, bag

    def _costs(self, word: str, is_head: bool) -> dict[str, int]:
        """Return the roots that a root can stand for, each with its cost."""
        sure, likely, loose = (swaps.get(word, []) for swaps in self._lexicon.swaps)
        costs = dict.fromkeys(loose, _LOOSE) | dict.fromkeys(likely, _LIKELY)
        # A noun that names nothing, such as "manifestation", may mean the most general one.
        if is_head and (word,) not in self._lexicon.aliases and not self._general.isdisjoint(costs):
            costs[self._commonest] = _LIKELY
        costs |= dict.fromkeys(sure, _SURE) | {word: 0}
        return {other: cost for other, cost in costs.items() if cost <= self._budget}

    def _bags_within_reach(self, word: str, is_head: bool, size: int) -> frozenset[Bag]:
        others = self._costs(word, is_head)
        return frozenset(bag for other in others for bag in self._bags.get((other, size), ()))
