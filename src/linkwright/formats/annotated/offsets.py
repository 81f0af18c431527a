"""Texts that a checkout or an editor has changed since their spans were counted."""

import re
import unicodedata
from collections.abc import Callable, Sequence

_IN_A_WORD = re.compile(r"[\w\u0300-\u036f]{2}")


def letters(text: str) -> str:
    """Return what to compare a quoted mention by: corpora drop its quotation marks."""
    return re.sub(r"\W", "", unicodedata.normalize("NFC", text))


def as_annotated(text: str, misquoted: Callable[[str], Sequence[object]]) -> str:
    """Return the text, or the earlier form of it in which fewest mentions are misquoted."""
    if not misquoted(text):
        return text
    forms = [text, text.replace("\r\n", "\n")]
    forms += [unicodedata.normalize("NFC", each) for each in forms]
    forms += ["\n".join(line.rstrip(" \t") for line in each.split("\n")) for each in forms]
    return min(dict.fromkeys(forms), key=lambda each: len(misquoted(each)))


def composed_if_counted_so(text: str, spans: Sequence[tuple[int, int]]) -> str:
    r"""Join accents to their letters, if only then all spans are whole words.

    >>> composed_if_counted_so("Ko\u0308ln has flu", [(9, 12)])[9:12]
    'flu'
    """
    if (composed := unicodedata.normalize("NFC", text)) == text:
        return text
    return composed if _are_words(composed, spans) and not _are_words(text, spans) else text


def _are_words(text: str, spans: Sequence[tuple[int, int]]) -> bool:
    return all(
        end <= len(text)
        and text[start:end] == text[start:end].strip()
        and not any(cut and _IN_A_WORD.match(text, cut - 1) for cut in (start, end))
        for start, end in spans
    )
