"""Words of any script, found in the text as it stands, so that offsets need no mapping back."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from linkwright.text.normalise import exact_key

# Thai, Lao, Myanmar, Khmer, kana and Han put no space between words: each letter is a token.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_UNSPACED += "\uff66-\uff9f\U00020000-\U0003ffff"
_UNSPACED_LETTER = re.compile(f"[{_UNSPACED}]")
_INVISIBLE = "\u00ad\u200c\u200d\u2060"
_PLAIN = str.maketrans("’ʼ‐‑", "''--", _INVISIBLE)
_ADDRESS = r"(?:https?://|www\.)[!-~]++|(?<![\w.+-])[a-zA-Z0-9.+_-]{1,64}+@[\w.-]++"


class Token(NamedTuple):
    """A word.

    Args:
        key: The word as `word_key` gives it.
        gap: What parts it from the word before. Any white space, or a hyphen, is one space.
    """

    start: int
    end: int
    key: str
    gap: str


def tokenise(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    """Return the words between two offsets. Web and mail addresses are not words.

    >>> [token.key for token in tokenise("Don’t re-enter www.example.org")]
    ['don', 't', 're', 'enter']
    """
    tokens = []
    for found in _words().finditer(text, start, len(text) if end is None else end):
        if word := found["word"]:
            gap = _gap_key(text[start : found.start()])
            tokens.append(Token(*found.span(), word_key(word), gap))
            start = found.end()
    return tokens


def word_keys(text: str) -> Iterator[str]:
    """Yield just the keys of `tokenise`, which is quicker."""
    return map(word_key, filter(None, _words().findall(text)))


def windows(count: int, size: int) -> Iterator[tuple[range, range]]:
    """Yield overlapping windows, each with the part for which it has context on both sides.

    >>> list(windows(12, 8))
    [(range(0, 8), range(0, 7)), (range(6, 12), range(7, 12))]
    """
    margin, done = size // 8, 0
    while done < count:
        start = max(0, done - margin)
        end = min(count, start + size)
        owned = range(done, end if end == count else end - margin)
        yield range(start, end), owned
        done = owned.stop


def first_word(text: str) -> str | None:
    """Return the first word of a text, as it is written."""
    found = _words().search(text)
    return found and found["word"]


@lru_cache(maxsize=100_000)
def word_key(word: str) -> str:
    """Return a word without its case, Unicode form and invisible characters."""
    return exact_key(plain(word))


def plain(text: str) -> str:
    """Return a text with composed accents, and the apostrophes and hyphens of a keyboard."""
    return unicodedata.normalize("NFC", text.translate(_PLAIN))


def is_unspaced(word: str) -> bool:
    """Tell whether a word is in a script that is written without spaces."""
    return bool(_UNSPACED_LETTER.match(word))


def _gap_key(gap: str) -> str:
    if gap == " ":
        return gap
    gap = re.sub(r"\s+", " ", plain(gap))
    return " " if gap in ("-", "_") else gap.replace("_", " ")


@cache
def word_pattern(prefix: str = "", suffix: str = "") -> str:
    """Return the expression for a word, whose spaced form may have these optional parts."""
    # `\w` lacks the combining marks. Those from U+FE00 to U+FE0F belong to emoji.
    points = (chr(point) for point in range(0x300, 0x1F000) if not 0xFE00 <= point <= 0xFE0F)
    marks = "".join(point for point in points if unicodedata.category(point) in ("Mn", "Mc"))
    letter = rf"[^\W_ʼ{_UNSPACED}]"
    # The look-ahead spares most words a search through the long class.
    mark = rf"(?=[^\x00-\u02ff])[{marks}]"
    spaced = rf"{letter}(?:{letter}++|{mark}|[{_INVISIBLE}](?={letter}))*+"
    return rf"{prefix}{spaced}{suffix}|(?=\w)[{_UNSPACED}](?:{mark})*+"


@cache
def _words() -> re.Pattern[str]:
    return re.compile(rf"{_ADDRESS}|(?P<word>{word_pattern()})")
