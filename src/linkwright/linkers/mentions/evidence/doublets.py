"""Names that are written once for each gender, as titles are in many languages."""

import re

from linkwright.text.normalise import fold_word

_MARKED = re.compile(
    r"(?<=[^\W\d]{4})(?:[/*:_]-?(?:in|innen)\b|\((?:in|innen|e|a)\))|\s*\([mwfh](?:/[mwfdxh]){1,2}\)"
)
# Two forms of one word, with a space between them.
_FORMS = re.compile(
    r"(.*) \1|(.*)mann? \2(?:frau|woman)"
    r"|(.{3,}?)(?:[eor]|e[nrs]|eur)? \3(?:[aen]|in|[nl]e|rice|e?u?se)"
)
_MARKS = frozenset("/*:_(")
_MOST_WORDS = 12


def said_once(text: str) -> str:
    """Leave out what only repeats a name in another gender.

    >>> said_once("Technischer Leiter/Technische Leiterin im Bergbau (m/w/d)")
    'Technischer Leiter im Bergbau'
    >>> said_once("BRCA1/BRCA2")
    'BRCA1/BRCA2'
    """
    if _MARKS.isdisjoint(text):
        return text
    first, *rest = (_MARKED.sub("", text) or text).split("/")
    for part in rest:
        before, after = first.split(), part.split()
        sizes = range(min(len(before), len(after), _MOST_WORDS), 0, -1)
        size = next((n for n in sizes if _repeats(before[-n:], after[:n])), 0)
        first = " ".join(before + after[size:]) if size else f"{first}/{part}"
    return first


def _repeats(words: list[str], others: list[str]) -> bool:
    pairs = (
        " ".join(fold_word(word.strip(",()")) for word in pair)
        for pair in zip(words, others, strict=True)
    )
    return words != others and all(map(_FORMS.fullmatch, pairs))
