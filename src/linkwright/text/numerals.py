"""Numbers written as words, ordinals, Roman numerals, or with separators."""

import re

import polars as pl

from linkwright.text.rewriting import any_word, rewrite

NUMBER = r"\d+(?:[.,]\d+)*"

_UNITS = "one two three four five six seven eight nine"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SMALL = {word: n for series in (_UNITS, _ORDINALS) for n, word in enumerate(series.split(), 1)}
_ROUND = {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_WORDS = {
    "zero": 0,
    **_SMALL,
    **_ROUND,
    **{word[:-1] + "ieth": n for word, n in _ROUND.items()},
    **{word: n for n, word in enumerate(_TEENS.split(), 10)},
    **{word.replace("lve", "lf") + "th": n for n, word in enumerate(_TEENS.split(), 10)},
}
_SCALES = {"hundred": 100, "thousand": 1_000, "million": 1_000_000}
_ROMAN = {
    "x" * (n // 10) + ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")[n % 10]: n
    for n in range(1, 30)
}
NUMERALS = {word: str(n) for word, n in (_WORDS | _ROMAN).items() if 1 <= n <= 12}

_BELOW_HUNDRED = rf"(?:{any_word(_ROUND)}[- ]{any_word(_SMALL)}|{any_word(_WORDS)})"
_SPELLED = rf"{_BELOW_HUNDRED}(?:(?: {any_word(_SCALES)})+(?:(?: and)? {_BELOW_HUNDRED})?)*"
# What follows these words numbers a member of a series, be it a single letter.
SERIES_WORD = (
    r"\b(?:part|pt|type|vol|volume|book|chapter|class|grade|stage|phase|level|group|series|season"
    r"|episode|act|mark|mk|factor|complex|war|vitamin|hepatitis|flat|unit|block|suite)\b"
)
_ROMAN_NUMERAL = (
    rf"[^\s]\s+{any_word(numeral for numeral in _ROMAN if len(numeral) > 1)}"
    rf"|{SERIES_WORD}\.? [ivx]\b|\p{{L}}{{2}} [ivx](?:$|[:,)]| [-(]| of\b)"
)
_ORDINAL = r"(\d)(?:st|nd|rd|th)\b"
# `in_digits` changes no text without this.
NUMERAL_SIGN = rf"{_ORDINAL}|{any_word(_WORDS)}|\s{any_word(_ROMAN)}"
# That takes one of these: anywhere, after a space, or after a digit.
NUMERAL_WORDS = set(_WORDS), set(_ROMAN), {"st", "nd", "rd", "th"}


def in_digits(folded: pl.Series) -> pl.Series:
    """Write numerals as digits. A lone I, V or X counts only where it numbers something.

    >>> in_digits(pl.Series(["twenty-first", "3rd", "rocky v", "x men ii"])).to_list()
    ['21', '3', 'rocky 5', 'x men 2']
    """
    texts = folded.str.replace_all(_ORDINAL, "$1")
    texts = rewrite(texts, rf"\bper second\b|{_SPELLED}", _spelled_number)
    return rewrite(texts, _ROMAN_NUMERAL, _roman_number)


def parse_numbers(texts: pl.Expr) -> pl.Expr:
    """Read digits with separators. A lone comma before three digits parts thousands.

    >>> texts = pl.lit(pl.Series(["1,200", "1.234,5", "2,5", "0,125", "1.200.300", "1.2.3"]))
    >>> pl.select(parse_numbers(texts)).to_series().to_list()
    [1200.0, 1234.5, 2.5, 0.125, 1200300.0, None]
    """
    return (
        pl.when(texts.str.contains(r"^-?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d+)?$"))
        .then(texts.str.replace_all(",", ""))
        .when(texts.str.contains(r"^-?\d{1,3}((\.\d{3}){2,}(,\d+)?|\.\d{3},\d+)$"))
        .then(texts.str.replace_all(r"\.", "").str.replace(",", "."))
        .otherwise(texts.str.replace(",", "."))
        .cast(pl.Float64, strict=False)
    )


def _spelled_number(text: str) -> str:
    if text == "per second":
        return text
    total = group = 0
    for word in re.findall("[a-z]+", text):
        if word == "hundred":
            group *= 100
        elif word in _SCALES:
            total, group = total + group * _SCALES[word], 0
        else:
            group += _WORDS.get(word, 0)
    return str(total + group)


def _roman_number(text: str) -> str:
    return re.sub(r"(?<=\s)[ivx]+\b", lambda found: str(_ROMAN[found[0]]), text)
