"""A dictionary's entries of several words, matched against running text."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from linkwright.blocking.dictionaries import Dictionary
from linkwright.linkers.senses.candidates import Reading
from linkwright.sources.wordnet import WnEntitySource
from linkwright.text.tokens import Token, first_word, plain, tokenise, word_key

# Most entries are spelt so, and need no tokeniser.
_PLAIN = re.compile("[a-z0-9]+(?:_[a-z0-9]+)*")

_Step = tuple[str, str]  # a word's gap and key
# An entry, its words after the first, and the punctuation after the last.
_Spelt = tuple[str, list[_Step], str]


class Phrase(NamedTuple):
    """An entry that some tokens spell.

    Args:
        length: How many tokens.
        tail: The punctuation that ends the entry, as in "U.S." and "C++".
        pos: The part of speech that an inflected word in it calls for.
    """

    length: int
    lemma: str
    tail: str
    pos: str | None


class _Node:
    """The entries that begin with the same words."""

    def __init__(self, members: list[_Spelt], depth: int = 0) -> None:
        self.entries: list[tuple[str, str]] = []
        self._longer: dict[_Step, list[_Spelt]] = defaultdict(list)
        self._children: dict[_Step, _Node] = {}
        self._depth = depth
        for member in members:
            lemma, steps, tail = member
            if len(steps) == depth:
                self.entries.append((lemma, tail))
            else:
                self._longer[steps[depth]].append(member)

    def after(self, step: _Step) -> "_Node | None":
        if step in self._longer and step not in self._children:
            self._children[step] = _Node(self._longer[step], self._depth + 1)
        return self._children.get(step)


class Phrases:
    """A trie of entries by word, of which only the branches that a text enters are built."""

    def __init__(self, lemmas: Iterable[str]) -> None:
        self._by_first_word: dict[str, list[str]] = defaultdict(list)
        self._roots: dict[str, _Node] = {}
        for lemma in lemmas:
            first: str | None = lemma.partition("_")[0]
            if not (first and first.isascii() and first.isalnum()) or "@" in lemma:
                first = first_word(lemma)
            if first and first != lemma and lemma.startswith(first):
                self._by_first_word[first].append(lemma)
        for first in [first for first in self._by_first_word if not _PLAIN.fullmatch(first)]:
            entries = self._by_first_word.pop(first)
            self._by_first_word[word_key(first)] += entries

    def at(
        self, tokens: Sequence[Token], first: int, forms: Callable[[Token], Sequence[Reading]]
    ) -> Iterator[Phrase]:
        """Yield the entries that begin at a token, as written or with words inflected.

        Args:
            forms: Gives a token's own key, and those of its base forms with their parts of speech.
        """
        paths = [(node, pos) for key, pos in forms(tokens[first]) if (node := self._root(key))]
        place = first + 1
        while paths:
            for node, pos in paths:
                yield from (Phrase(place - first, *entry, pos) for entry in node.entries)
            if place == len(tokens):
                return
            token = tokens[place]
            paths = [
                (child, pos or tag)
                for node, pos in paths
                for key, tag in forms(token)
                # Only a noun inflects after its first word: "ice creams", but "points out".
                if tag is None or (tag == "n" and pos in (None, "n"))
                if (child := node.after((token.gap, key)))
            ]
            place += 1

    def _root(self, key: str) -> _Node | None:
        if key not in self._roots and key in self._by_first_word:
            self._roots[key] = _Node(list(map(_spelt, self._by_first_word[key])))
        return self._roots.get(key)


_OF_WORDNET: WeakKeyDictionary[WnEntitySource, Phrases] = WeakKeyDictionary()


def phrases_of(dictionary: Dictionary) -> Phrases:
    """Return a dictionary's phrases. A wordnet never changes, so one trie serves all batches."""
    if type(dictionary) is not WnEntitySource:
        return Phrases(dictionary.lemmas())
    if dictionary not in _OF_WORDNET:
        _OF_WORDNET[dictionary] = Phrases(dictionary.lemmas())
    return _OF_WORDNET[dictionary]


def _spelt(lemma: str) -> _Spelt:
    if _PLAIN.fullmatch(lemma):
        return lemma, [(" ", word) for word in lemma.split("_")[1:]], ""
    words = tokenise(lemma)
    return lemma, [(word.gap, word.key) for word in words[1:]], plain(lemma[words[-1].end :])
