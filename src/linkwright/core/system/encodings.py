"""The encoding of a file that is not UTF-8: that of `--encoding`, or else chardet's guess."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from linkwright.core.errors import LinkwrightError

_MARKS = codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
_ACCENTED = re.compile(rb"[\x80-\xff][0-9@-\xff]{0,200}")
_SAMPLE_WORDS = 5000
# A few words fit several code pages about equally, and this one is by far the commonest.
_PRIORS = {"Windows-1252": 2.5}

_assumed: str | None = None


@contextmanager
def assumed_encoding(encoding: str | None) -> Iterator[None]:
    """Within the block, read files that are not UTF-8 in this encoding. `None` guesses it."""
    global _assumed
    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, ValueError):
        cause = "give one such as cp1252, cp850, mac_roman or shift_jis"
        raise LinkwrightError(f"no encoding {encoding!r}: {cause}") from None
    before, _assumed = _assumed, encoding
    try:
        yield
    finally:
        _assumed = before


def is_marked(data: bytes) -> bool:
    """Tell whether the first bytes show the encoding: a byte order mark, or UTF-16's zeros."""
    return data.startswith(_MARKS) or b"\0" in data[:1024]


def encoding_of(data: bytes) -> str | None:
    """Return the likeliest encoding, or `None` for what is not text."""
    import chardet

    if is_marked(data):
        sample = data[:1024]
    elif _assumed:
        return _assumed
    else:  # only the words with accents tell, and they may lie anywhere in a long file
        words = islice(_ACCENTED.finditer(data), _SAMPLE_WORDS)
        starts = ((data[max(0, word.start() - 20) : word.start()], word[0]) for word in words)
        sample = b" ".join(re.split(rb"[^A-Za-z]", start)[-1] + rest for start, rest in starts)
    guesses = chardet.detect_all(
        sample, True, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True
    )
    best = max(guesses, key=lambda g: g["confidence"] * _PRIORS.get(g["encoding"] or "", 1))
    return best["encoding"]
