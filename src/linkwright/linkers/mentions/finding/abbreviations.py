"""A short form means what its document says that it means."""

import re
from itertools import islice

from linkwright.core.system.turns import give_way
from linkwright.linkers.mentions.evidence.abbreviations import definitions
from linkwright.linkers.mentions.finding.lexicon import Lexicon
from linkwright.linkers.mentions.finding.matches import Alias, Match

_MORE_WORDS, _MORE_CHARACTERS = 2, 60
_IN_A_PAIR = re.compile(r"(?<=\b\w/)\w\b|\w/\w\b")


def with_abbreviations(text: str, matches: list[Match], lexicon: Lexicon) -> list[Match]:
    """Add each use of a short form whose long form is a mention, and drop the other short forms.

    After "cerebral palsy (CP)", no `CP` is a cleft palate, whatever the knowledge base says.
    After "embryonic stem (ES)", an "ES cell" is an embryonic stem cell.
    """
    by_end = {match.end: text[match.start : match.end] for match in reversed(matches)}
    if not (long_forms := definitions(text, by_end)):
        return matches
    long_forms = {_other_number(short): long for short, long in long_forms.items()} | long_forms
    named = {text[match.start : match.end]: match.alias for match in matches}
    found = {
        (match.start, match.end): match
        for match in matches
        if text[match.start : match.end] not in long_forms
    }
    lengths = sorted(set(map(len, long_forms)), reverse=True)
    for word in lexicon.words_of(text):
        give_way()
        start = word.start
        for end in (min(start + length, len(text)) for length in lengths):
            long = long_forms.get(text[start:end])
            if long is None or text[end : end + 1].isalnum():
                continue
            # One letter is too often something else, unless it stands as it was defined.
            if end - start == 1 and not _IN_A_PAIR.match(text, start):
                continue
            more, alias = _continued(long, text[end : end + _MORE_CHARACTERS], lexicon)
            if alias := alias or named.get(long):
                found[start, end + more] = Match(start, end + more, alias, "abbreviation")
                break
    return sorted(found.values(), key=lambda match: (match.start, -match.end))


def _continued(long: str, after: str, lexicon: Lexicon) -> tuple[int, Alias | None]:
    """Return the alias that a long form spells with the next words, and how far those reach."""
    phrase = long + after
    size = len(list(lexicon.words_of(long)))
    words = list(islice(lexicon.words_of(phrase), size + _MORE_WORDS))
    for last in range(len(words) - 1, size - 1, -1):
        run = words[: last + 1]
        whole = not (run[-1].linking or any(word.gap for word in run[size:]))
        if whole and (alias := lexicon.look_up(run, phrase)):
            return run[-1].end - len(long), alias
    return 0, None


def _other_number(short: str) -> str:
    if len(short) == 1:
        return short.swapcase()
    return short[:-1] if short.endswith("s") and len(short) > 2 else f"{short}s"
