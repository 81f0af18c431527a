"""Rewriting a column of texts, with Python called once for each distinct match."""

from collections.abc import Callable, Iterable, Mapping

import polars as pl

_OPEN, _CLOSE = "\x02", "\x03"


def rewrite(texts: pl.Series, pattern: str, replace: Callable[[str], str]) -> pl.Series:
    """Replace each match of a pattern by a function of it.

    >>> rewrite(pl.Series(["a1 b22"]), "[0-9]+", lambda digits: str(len(digits))).to_list()
    ['a1 b2']
    """
    rows = texts.str.contains(pattern).arg_true()
    if not len(rows):
        return texts
    marked = texts.gather(rows).str.replace_all(f"[{_OPEN}{_CLOSE}]", " ")
    marked = marked.str.replace_all(pattern, _OPEN + "${0}" + _CLOSE)
    found = marked.str.extract_all(f"{_OPEN}[^{_CLOSE}]*{_CLOSE}").explode().drop_nulls().unique()
    changed = marked.str.replace_many({each: replace(each[1:-1]) for each in found})
    return texts.clone().scatter(rows, changed)


def replace_words(texts: pl.Series, replacements: Mapping[str, str]) -> pl.Series:
    """Replace whole words."""
    return rewrite(texts, any_word(replacements), replacements.__getitem__)


def any_word(words: Iterable[str]) -> str:
    """Return a pattern for any of these words or phrases, standing whole."""
    return rf"\b(?:{'|'.join(sorted(words, key=lambda word: (-len(word), word)))})\b"


def per_distinct(texts: pl.Series, function: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Apply a function of a column to each distinct text once."""
    distinct = texts.unique()
    if 2 * len(distinct) > len(texts):
        return function(texts)
    return texts.replace_strict(distinct, function(distinct))
