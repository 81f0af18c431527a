"""A knowledge base's aliases, looked up by the roots of their words in any order."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import polars as pl

from linkwright.linkers.mentions.finding.swaps import Bag, learn_swaps
from linkwright.linkers.mentions.finding.words import ARTICLES, Word, is_symbol, words_of
from linkwright.text.english import (
    has_adverb,
    is_adjective,
    is_english,
    is_stop_word,
    root,
    uninflected,
)
from linkwright.text.tokens import is_unspaced

LONGEST_ALIAS = 40  # in words
_LONGEST_REWORDED = 6
_SHORTEST_DERIVED = 6
_LONGEST_SYMBOL = 5
_FEWEST_QUALIFIED = _FEWEST_HEADED = 3
_ADJECTIVE_ENDINGS = ("al", "ar", "ic", "ous", "ive", "ing")


class Alias(NamedTuple):
    """A name and its concept."""

    text: str
    id: str
    preferred: bool


class Lexicon:
    """Answers which alias, if any, some words spell.

    Args:
        aliases: Columns `id`, `text` and `preferred`.

    Attributes:
        aliases: By their bag of roots, preferred ones first.
        swaps: The words that the aliases use for one another.
    """

    def __init__(self, aliases: pl.DataFrame) -> None:
        self.aliases: dict[Bag, list[Alias]] = {}
        self._qualified: Counter[str] = Counter()
        self._heads: Counter[str] = Counter()
        ordered = aliases.sort("preferred", "text", "id", descending=[True, False, False])
        for text, id_, preferred in ordered.select("text", "id", "preferred").iter_rows():
            words = list(words_of(text))
            if 0 < len(words) <= LONGEST_ALIAS and (bag := _bag(words)):
                self.aliases.setdefault(bag, []).append(Alias(text, id_, preferred))
                if len(words) > 1:
                    self._qualified[words[0].form] += 1
                    self._heads[root(words[-1].form)] += preferred
        self.swaps = learn_swaps({bag: [a.id for a in own] for bag, own in self.aliases.items()})
        self._roots = {word for bag in self.aliases for word in bag}
        self.longest = max(map(len, self.aliases), default=0)
        phrases = aliases["text"].filter(aliases["text"].str.contains(r"\p{L} \p{L}"))
        # Where even the phrases are in capitals, capitals do not mark a symbol.
        self._has_case = 2 * phrases.str.contains(r"\p{Ll}").sum() >= len(phrases)

    def knows(self, word: Word) -> bool:
        """Tell whether the word can be part of a mention."""
        return word.linking or root(word.form) in self._roots

    def may_qualify(self, word: Word) -> bool:
        """Tell a word such as "lower" from one such as "also", which describes no noun."""
        return not is_stop_word(word.form) or self._qualified[word.form] >= _FEWEST_QUALIFIED

    def ends_phrase(self, words: Sequence[Word], place: int) -> bool:
        """Tell whether a noun phrase can end at a word, as "skin" cannot in "skin fibroblasts"."""
        if place + 1 == len(words) or (after := words[place + 1]).gap or after.linking:
            return True
        if self._heads[root(after.form)] >= _FEWEST_HEADED:
            return False
        return is_stop_word(after.form) or after.form.endswith(("ed", "ing", "ly"))

    def look_up(self, words: Sequence[Word], text: str) -> Alias | None:
        """Return the alias that these words of `text` spell most closely."""
        bag = _bag(words)
        if own := self.aliases.get(bag):
            fitting = [(fit, a) for a in own if (fit := self._fit(words, text, a)) is not None]
            return min(fitting, key=lambda pair: pair[0])[1] if fitting else None
        if not 1 < len(bag) <= _LONGEST_REWORDED or any(word.gap for word in words[1:]):
            return None
        if any(len(word.form) <= 2 for word in (words[0], words[-1])) or has_object(words):
            return None
        for reworded in self._rewordings(bag):
            for alias in self.aliases.get(reworded, ()):
                if not dangles(words[-1], list(words_of(alias.text))):
                    return alias
        return None

    def _rewordings(self, bag: Bag) -> Iterator[Bag]:
        """Yield the bag with one word swapped."""
        for place, word in enumerate(bag):
            for other in filter(None, self.swaps.sure.get(word, ())):
                yield tuple(sorted((*bag[:place], other, *bag[place + 1 :])))

    def _fit(self, words: Sequence[Word], text: str, alias: Alias) -> int | None:
        """Return how far the words are from an alias with the same roots; `None` if too far."""
        named = list(words_of(alias.text))
        ours, theirs = ([w for w in side if not w.linking] for side in (words, named))
        if len(ours) == 1 and not self._stands_alone(ours[0], text, theirs[0], alias):
            return None
        if len(ours) == 1 and len(named) > 1:  # "Hague" alone is not "The Hague"
            before = text[max(0, ours[0].start - theirs[0].start) : ours[0].start]
            if before.lower() != alias.text[: theirs[0].start].lower() or named[-1].linking:
                return None
        in_order = [root(w.form) for w in ours] == [root(w.form) for w in theirs]
        if any(word.gap for word in words[1:]):
            pairs = zip(ours[1:], theirs[1:], strict=True)
            if not in_order or any(a.gap and a.gap != b.gap for a, b in pairs):
                return None
            if any(word.gap and word.linking for word in words) and len(words) != len(named):
                return None
        if len(ours) > 1 and dangles(words[-1], named):
            return None
        if has_object(words) and not has_object(named):
            return None
        if not in_order:
            return None if any(is_unspaced(w.form) or len(w.form) == 1 for w in ours[:1]) else 4
        if text[words[0].start : words[-1].end] == alias.text:
            return 0
        if [w.form for w in ours] == [w.form for w in theirs]:
            return 1
        return 2 + any(
            uninflected(a.form) != uninflected(b.form) for a, b in zip(ours, theirs, strict=True)
        )

    def _stands_alone(self, word: Word, text: str, named: Word, alias: Alias) -> bool:
        """Tell whether one word is a mention. With no neighbour to confirm it, more is asked."""
        written, name, form = (
            text[word.start : word.end],
            alias.text[named.start : named.end],
            word.form,
        )
        if form.isdigit() or (len(form) == 1 and form.isascii()):
            return False
        if is_symbol(name) and self._has_case:
            if written.startswith(name) and len(written) - len(name) <= 2:
                return True
            return form == named.form and len(form) > 3 and not is_english(form)
        # A capital that no sentence gave the word marks a name, as in "May" or "United".
        opens = not text[max(0, word.start - 2) : word.start].strip() or word.gap not in ("", ",")
        is_name = written == name and written[0].isupper() and not opens
        if len(form) < _LONGEST_SYMBOL and is_stop_word(form) and not is_name:
            return False
        if is_symbol(written) and len(form) <= _LONGEST_SYMBOL:
            return form == named.form
        if not is_name and self._only_qualifies(named.form, alias):
            return False
        return uninflected(form) == uninflected(named.form) or (
            len(form) >= _SHORTEST_DERIVED and form.endswith("ic") and _is_classical(named.form)
        )

    def _only_qualifies(self, form: str, alias: Alias) -> bool:
        """Tell "severe", which names nothing alone, from "obese", another word for obesity."""
        if self._qualified[form] >= max(_FEWEST_QUALIFIED, self._heads[root(form)]):
            return has_adverb(form)
        return alias.preferred and is_adjective(form)


def dangles(last: Word, named: Sequence[Word]) -> bool:
    """Tell an adjective at the end, as in "atrophy of the retinal", whose noun is still to come."""
    if not last.form.endswith(_ADJECTIVE_ENDINGS) or last.form == named[-1].form:
        return False
    is_noun = any(word.form == last.form and after.linking for word, after in pairwise(named))
    return not is_noun and not (last.form.endswith("ic") and _is_classical(named[-1].form))


def has_object(words: Sequence[Word]) -> bool:
    """Tell a verb and its object, as in "increase the platelet count", from a name."""
    return any(
        after.linking and after.form in ARTICLES and not word.linking
        for word, after in pairwise(words)
    )


def _bag(words: Sequence[Word]) -> Bag:
    return tuple(sorted([root(word.form) for word in words if not word.linking]))


def _is_classical(form: str) -> bool:
    """Tell nouns such as "ataxia", whose adjective means the same, from those like "position"."""
    return form.endswith(("ia", "sis", "aly", "phy", "thy", "ism", "oma"))
