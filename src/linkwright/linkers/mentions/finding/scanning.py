"""Every alias in a text, nested and coordinated ones too, in time linear in its length."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from linkwright.core.system.turns import give_way
from linkwright.linkers.mentions.finding.hierarchy import Hierarchy
from linkwright.linkers.mentions.finding.lexicon import LONGEST_ALIAS, Lexicon
from linkwright.linkers.mentions.finding.lists import list_items
from linkwright.linkers.mentions.finding.matches import Alias, Match
from linkwright.linkers.mentions.finding.paraphrases import LONGEST_PARAPHRASE, Paraphrases
from linkwright.linkers.mentions.finding.topic import Topic
from linkwright.linkers.mentions.finding.words import Word, words_of
from linkwright.text.adjectives import nouns_of
from linkwright.text.english import is_english

_BLOCK = 4096  # words held at once
_MARGIN = LONGEST_ALIAS
_POSSESSIVES = tuple(mark + letter for mark in "'’ʼ" for letter in "sS")
_HYPHENS = ("-", "‐", "‑")


class _Run(NamedTuple):
    first: int
    last: int
    alias: Alias
    way: str

    @property
    def places(self) -> range:
        return range(self.first, self.last + 1)


@dataclass(frozen=True, eq=False)
class Scanner:
    """Finds the mentions of one knowledge base."""

    lexicon: Lexicon
    paraphrases: Paraphrases
    hierarchy: Hierarchy
    topic: Topic

    def scan(self, text: str) -> list[Match]:
        """Return the distinct spans that name a concept, in order."""
        found = []
        for words, own in _blocks(self.lexicon.words_of(text)):
            spelled = list(self._spelled(words, text))
            whole = spelled + self._reworded(words, text, spelled) + self._adjectives(words, text)
            listed = self._listed(words, text, whole)
            around = _longer_runs(whole)
            whole = [
                run
                for run in whole
                if run.first < run.last or self._counts_alone(run, words, text, around[run.first])
            ]
            found += [
                _with_edges(Match(words[first].start, words[last].end, alias, way), text)
                for first, last, alias, way in _without_repeats(whole + listed)
                if first in own
            ]
        return sorted(found, key=lambda match: (match.start, -match.end))

    def _spelled(self, words: list[Word], text: str) -> Iterator[_Run]:
        """Yield the runs of words that spell an alias, the longer of two with one start first."""
        known = [self.lexicon.knows(word) for word in words]
        for first, opening in enumerate(words):
            give_way()
            if opening.linking or _continues_name(words, first, text):
                continue
            count, runs = 0, []
            for last in range(first, min(len(words), first + LONGEST_ALIAS)):
                count += not words[last].linking
                if (
                    not known[last]
                    or count > self.lexicon.longest
                    or (last > first and words[last].gap == "\n")
                ):
                    break
                if not words[last].linking and (
                    alias := self.lexicon.look_up(words[first : last + 1], text)
                ):
                    runs.append(_Run(first, last, alias, "spelled"))
            yield from reversed(runs)

    def _reworded(self, words: list[Word], text: str, spelled: list[_Run]) -> list[_Run]:
        """Return the paraphrases that end a noun phrase, and are no part of a longer mention."""
        around, spans = _longer_runs(spelled), []
        for last, closing in enumerate(words):
            give_way()
            if closing.linking or not self.lexicon.knows(closing):
                continue
            if not self.lexicon.ends_phrase(words, last):
                continue
            inside = min((run.first for run in around[last]), default=last)
            for first in range(last - 1, max(-1, last - 2 * LONGEST_PARAPHRASE), -1):
                if words[first + 1].gap or not self.lexicon.knows(words[first]):
                    break
                if first < inside and not (
                    words[first].linking or _follows_hyphen(words, first, text)
                ):
                    spans.append((first, last))
        aliases = self.paraphrases.look_up([words[a : b + 1] for a, b in spans], text)
        longest = {
            b: _Run(a, b, one, "reworded")
            for (a, b), one in zip(spans, aliases, strict=True)
            if one
        }
        return list(longest.values())

    def _adjectives(self, words: list[Word], text: str) -> list[_Run]:
        """Return the adjectives of aliases, as "retinal" and "South African" are."""
        found = []
        for last, word in enumerate(words):
            if not nouns_of(text[word.start : word.end]):
                continue
            is_pair = last > 0 and not word.gap and text[words[last - 1].start].isupper()
            for first in range(last - (is_pair and text[word.start].isupper()), last + 1):
                if alias := self.lexicon.noun_of(text[words[first].start : word.end]):
                    found.append(_Run(first, last, alias, "adjective"))
                    break
        return found

    def _listed(self, words: list[Word], text: str, whole: list[_Run]) -> list[_Run]:
        """Return the items of lists. A span runs from the first word used to the last."""
        found, unspelled = [], []
        for places in list_items(words, [run[:2] for run in whole], self.lexicon):
            item = [words[place]._replace(gap="") for place in places]
            if item[0].linking or item[-1].linking or not all(map(self.lexicon.knows, item)):
                continue
            if alias := self.lexicon.look_up(item, text):
                found.append(_Run(places[0], places[-1], alias, "listed"))
            elif self.lexicon.ends_phrase(words, places[-1]):
                unspelled.append((places[0], places[-1], item))
        aliases = self.paraphrases.look_up([item for _, _, item in unspelled], text)
        found += [
            _Run(a, b, one, "listed")
            for (a, b, _), one in zip(unspelled, aliases, strict=True)
            if one
        ]
        return found

    def _counts_alone(self, run: _Run, words: list[Word], text: str, around: list[_Run]) -> bool:
        """Tell whether one word is a mention, given the longer mentions `around` it."""
        word, concept = words[run.first], run.alias.id
        if around:
            # An "acoustic neuroma" is a schwannoma, so it is no mention of a neuroma.
            return run.way == "spelled" and any(
                self.hierarchy.may_be_kind_of(longer.alias.id, concept) for longer in around
            )
        is_participle = word.form.endswith("ing") and text[word.start].islower()
        if (
            is_participle
            and is_english(word.form)
            and not self.lexicon.ends_phrase(words, run.first)
        ):
            return False  # "collecting system"
        return not self.hierarchy.describes(concept)


def _blocks(stream: Iterator[Word]) -> Iterator[tuple[list[Word], range]]:
    """Yield overlapping lists of words, and the places in each where its own mentions start."""
    words, first = list(islice(stream, _BLOCK)), 0
    while more := list(islice(stream, _BLOCK)):
        yield words, range(first, len(words) - _MARGIN)
        words, first = words[-2 * _MARGIN :] + more, _MARGIN
    yield words, range(first, len(words))


def _longer_runs(runs: Iterable[_Run]) -> dict[int, list[_Run]]:
    """Return, for each place, the runs of several words that cover it."""
    around = defaultdict(list)
    for run in runs:
        for place in run.places if run.first < run.last else ():
            around[place].append(run)
    return around


def _follows_hyphen(words: Sequence[Word], place: int, text: str) -> bool:
    return place > 0 and text[words[place - 1].end : words[place].start] in _HYPHENS


def _continues_name(words: Sequence[Word], place: int, text: str) -> bool:
    """Tell the "Tooth" of "Charcot-Marie-Tooth disease", at which no mention starts."""
    return _follows_hyphen(words, place, text) and all(
        text[word.start : word.end].istitle() for word in words[place - 1 : place + 1]
    )


def _with_edges(match: Match, text: str) -> Match:
    """Take in the alias's own "The", "." or ")", and leave out a possessive that is not its own."""
    name = match.alias.spelling
    if text[match.start : match.end].endswith(_POSSESSIVES) and not name.endswith(_POSSESSIVES):
        return match._replace(end=match.end - 2)
    inner = [word for word in words_of(name) if not word.linking]
    before, after = name[: inner[0].start].lstrip(), name[inner[-1].end :].rstrip()
    start, end = match.start - len(before), match.end + len(after)
    opens = start >= 0 and text[start : match.start].lower() == before.lower()
    closes = text[match.end : end] == after
    return match._replace(
        start=start if opens and not text[start - 1 : start].isalnum() else match.start,
        end=end if closes and not text[end : end + 1].isalnum() else match.end,
    )


def _without_repeats(runs: Iterable[_Run]) -> Iterator[_Run]:
    """Drop a run that has an earlier one's span, or overlaps an earlier one for its concept."""
    spans: set[range] = set()
    taken: dict[str, set[int]] = defaultdict(set)
    for run in runs:
        if run.places not in spans and taken[run.alias.id].isdisjoint(run.places):
            spans.add(run.places)
            taken[run.alias.id].update(run.places)
            yield run
