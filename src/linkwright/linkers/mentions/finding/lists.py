"""The items of a list, each with the words that the list shares put back."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from linkwright.linkers.mentions.finding.lexicon import Lexicon
from linkwright.linkers.mentions.finding.words import CONJUNCTIONS, Word

_LONGEST_CONJUNCT = 3
_LONGEST_LIST = 8


def list_items(
    words: Sequence[Word], mentions: Iterable[tuple[int, int]], lexicon: Lexicon
) -> Iterator[list[int]]:
    """Yield the places of the words of each way to read an item.

    Args:
        mentions: The first and last place of each mention that needs no shared word.
    """
    ending = defaultdict(list)
    for first, last in mentions:
        ending[last].append(first)
    for place, word in enumerate(words[:-1]):
        if word.form not in CONJUNCTIONS or word.gap not in ("", ",") or not place:
            continue
        after = _phrase_after(words, place)
        for last in _conjunct_ends(words, place):
            if last not in ending:
                for left, right in _shared_head(words, last, after):
                    if all(map(lexicon.may_qualify, words[after[0] : right[0]])):
                        yield [*left, *right]
            # After a comma, "severe myopia, and deafness" says nothing of severe deafness.
            elif last == place - 1 and not word.gap:
                for left, right in _shared_opening(ending[last], last, after):
                    if lexicon.ends_phrase(words, right[-1]):
                        yield [*left, *right]


def _phrase_after(words: Sequence[Word], conjunction: int) -> range:
    end, limit = conjunction + 1, min(len(words), conjunction + 2 * _LONGEST_CONJUNCT)
    while end < limit and not words[end].gap and words[end].form not in CONJUNCTIONS:
        end += 1
    return range(conjunction + 1, end)


def _conjunct_ends(words: Sequence[Word], conjunction: int) -> Iterator[int]:
    """Yield the last word of each earlier item of a list, nearest first."""
    last = conjunction - 1
    yield last
    for place in range(last, max(0, conjunction - _LONGEST_LIST), -1):
        if words[place].gap not in ("", ",") or last - place >= _LONGEST_CONJUNCT - 1:
            return
        if words[place].gap:
            last = place - 1
            yield last


def _shared_opening(firsts: list[int], last: int, after: range) -> Iterator[tuple[range, range]]:
    """Read "short fingers and toes" as "short toes"."""
    for first, size in product(firsts, range(1, min(len(after), _LONGEST_CONJUNCT) + 1)):
        if first < last:
            yield range(first, last), after[:size]


def _shared_head(words: Sequence[Word], last: int, after: range) -> Iterator[tuple[range, range]]:
    """Read "palmar and plantar pits" as "palmar pits"."""
    for first in range(last, max(-1, last - _LONGEST_CONJUNCT), -1):
        for skipped, end in product((1, 2), range(2, len(after) + 1)):
            if skipped < end and not any(words[i].linking for i in after[: skipped + 1]):
                yield range(first, last + 1), after[skipped:end]
        if words[first].gap:
            return
