"""A short form means what its document says that it means."""

from linkwright.linkers.mentions.evidence.abbreviations import definitions
from linkwright.linkers.mentions.finding.scanning import Match
from linkwright.linkers.mentions.finding.words import words_of


def with_abbreviations(text: str, matches: list[Match]) -> list[Match]:
    """Add each use of a short form whose long form is a mention, and drop the other short forms.

    After "cerebral palsy (CP)", no `CP` is a cleft palate, whatever the knowledge base says.
    """
    if not (long_forms := definitions(text)):
        return matches
    named = {text[match.start : match.end]: match.alias for match in matches}
    meanings = {short: named.get(long) for short, long in long_forms.items()}
    meanings = {_other_number(short): alias for short, alias in meanings.items()} | meanings
    found = {
        (match.start, match.end): match
        for match in matches
        if text[match.start : match.end] not in meanings
    }
    lengths = sorted(set(map(len, meanings)), reverse=True)
    for word in words_of(text):
        for end in (word.start + length for length in lengths):
            if (alias := meanings.get(text[word.start : end])) and not text[
                end : end + 1
            ].isalnum():
                end = min(end, len(text))
                found[word.start, end] = Match(word.start, end, alias)
                break
    return sorted(found.values(), key=lambda match: (match.start, -match.end))


def _other_number(short: str) -> str:
    return short[:-1] if short.endswith("s") and len(short) > 2 else f"{short}s"
