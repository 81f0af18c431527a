"""Small differences that make two similar texts name different things."""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.text import opposites
from linkwright.text.amounts import UNITS
from linkwright.text.english import base_form
from linkwright.text.numerals import SERIES_WORD
from linkwright.text.rewriting import any_word, rewrite
from linkwright.text.scripts import GREEK_LETTERS
from linkwright.text.standard import standardised
from linkwright.text.word_sets import WordSets, distinct_used

CONTRASTS = (
    "numbers differ",
    "number on one side",
    "amounts differ",
    "negation",
    "opposites",
    "letters differ",
    "generation",
    "order",
    "symbols",
)

_WORD = r"[\p{L}\p{M}]+|\d+"
_SYMBOLS = {unit.symbol: unit.dimension for unit in UNITS.values()}
_AMOUNT = rf"\b\d+(?:\.\d+)?(?:{any_word(_SYMBOLS.keys() - {'%'})[2:]}|%)"
_NEGATOR = r"\b(?:non|not|no|without|w/o|never|except|excluding)[- ]+(?:(?:an?|the|any) )?"
_NEGATED = rf"{_NEGATOR}(\p{{L}}+)|\b(\p{{L}}+)(?:-free\b| free$)"
_RELATION = r" (?:per|to|into|over|before|after) |/|→|->"
_SIGNS = {
    r"\w\+(?:[^+\w]|$)": r"\+|\b(?:plus|positive|pos)\b",
    r"\w\+\+": r"\bplus plus\b|\bcpp\b",
    r"\b[a-z]#": r"\bsharp\b",
    r"\b[a-z]{1,3}\d*[-−](?:$|[,)])": r"\b(?:minus|negative|neg)\b",
    "[<≤] ?[0-9]": r"\b(?:less|under|below|fewer)\b",
    "[>≥] ?[0-9]": r"\b(?:more|over|above|greater)\b",
}


def contrasts(
    left: pl.Series, right: pl.Series, rows: Ints, columns: Ints, kinds: Iterable[str] = CONTRASTS
) -> dict[str, Floats]:
    """Return each kind of contrast, from 0 to 1, for the texts `left[rows]` and `right[columns]`.

    >>> ours, theirs = pl.Series(["Type II"]), pl.Series(["type 2", "type 1"])
    >>> contrasts(ours, theirs, np.array([0, 0]), np.array([0, 1]))["numbers differ"].tolist()
    [0.0, 1.0]
    """
    both = pl.concat([left.cast(pl.String).alias(""), right.cast(pl.String).alias("")])
    texts, places = distinct_used(both, np.concatenate([rows, len(left) + columns]).astype(int))
    marks = Marks(texts)
    return marks.contrasts(marks, places[: len(rows)], places[len(rows) :], kinds)


class Marks:
    """What `contrasts` reads in each text. Keep one to compare the same texts again."""

    def __init__(self, texts: pl.Series) -> None:
        text = standardised(texts).str.replace_all(r"['’]s\b", "")
        text = text.str.replace_all(opposites.HYPHENATED_PREFIX, "$1")
        text = text.str.replace_all(r"\b(north|south)[- ](east|west)", "$1$2")
        numbers = text.str.replace_all(r"(\d),(\d{3})\b", "$1$2").str.extract_all(r"\d+(?:\.\d+)?")
        self._numbers = WordSets(
            numbers.list.eval(pl.element().str.replace(r"^0*(\d+?)(?:\.0*|(\.\d*?)0*)?$", "$1$2"))
        )
        amounts = text.str.extract_all(_AMOUNT)
        self._amounts = WordSets(amounts)
        self._dimensions = WordSets(
            amounts.list.eval(pl.element().str.replace(r"^[\d.]+", "").replace(_SYMBOLS))
        )
        polar = text.str.extract_all(opposites.MAY_HAVE_POLE)
        self._axes = WordSets(_mapped(polar, lambda word: (opposites.pole_of(word) or (None,))[0]))
        self._poles = WordSets(
            _mapped(polar, lambda word: " ".join(opposites.pole_of(word) or ()) or None)
        )
        marked = rewrite(text, opposites.MAY_DENY, _with_denial).str.replace_all(_NEGATED, "¬$1$2")
        self._denied = WordSets(
            marked.str.extract_all(r"¬\p{L}+").list.eval(pl.element().str.slice(1))
        )
        self._affirmed = WordSets(
            marked.str.replace_all(r"¬\p{L}+", "").str.extract_all(r"\p{L}{3,}")
        )
        self._negated = _has(text, _NEGATED)
        self._letters = WordSets(_letters(text))
        self._filled, self._text = _has(text, r"\S"), text

    @cached_property
    def _generation(self) -> Ints:
        return _has(self._text, r"\w,? jr\b") + 2 * _has(self._text, r"\w,? sr\b")

    @cached_property
    def _sides(self) -> list[WordSets]:
        return list(map(WordSets, _related(self._text)))

    @cached_property
    def _signs(self) -> tuple[Ints, Ints]:
        """The signs that are written, and those that are said in words."""
        return _bits(self._text, _SIGNS), _bits(self._text, _SIGNS.values())

    def contrasts(
        self, other: "Marks", rows: Ints, columns: Ints, kinds: Iterable[str] = CONTRASTS
    ) -> dict[str, Floats]:
        """Return each kind of contrast for our `rows` and the other's `columns`."""

        def shared(ours: WordSets, theirs: WordSets) -> Ints:
            return ours.overlap(theirs, rows, columns).shared

        def differ(ours: WordSets, theirs: WordSets) -> Mask:
            overlap = ours.overlap(theirs, rows, columns)
            return (overlap.ours > 0) & (overlap.theirs > 0)

        def negation() -> Floats:
            denied = self._denied.overlap(other._denied, rows, columns)
            denies = (denied.ours > 0) & (shared(self._denied, other._affirmed) > 0)
            denies |= (denied.theirs > 0) & (shared(self._affirmed, other._denied) > 0)
            one_negated = (self._negated[rows] != other._negated[columns]) & (denied.shared == 0)
            return np.asarray(np.maximum(denies, 0.5 * one_negated))

        def generation() -> Floats:
            ours, theirs = self._generation[rows], other._generation[columns]
            return np.asarray((ours != theirs) * np.where(ours * theirs > 0, 1, 0.3))

        def order() -> Mask:
            crossed = np.minimum(*map(shared, self._sides, other._sides[::-1]))
            return np.asarray(crossed > np.minimum(*map(shared, self._sides, other._sides)))

        def symbols() -> Mask:
            signs, spoken = (each[rows] for each in self._signs)
            their_signs, their_spoken = (each[columns] for each in other._signs)
            unsaid = signs & ~(their_signs | their_spoken) | their_signs & ~(signs | spoken)
            return np.asarray(unsaid > 0)

        numbers = self._numbers.overlap(other._numbers, rows, columns)
        tests: dict[str, Callable[[], Floats | Mask]] = {
            "numbers differ": lambda: (numbers.ours > 0) & (numbers.theirs > 0),
            "number on one side": lambda: (numbers.ours > 0) != (numbers.theirs > 0),
            "amounts differ": lambda: (
                differ(self._amounts, other._amounts)
                & (shared(self._dimensions, other._dimensions) > 0)
            ),
            "negation": negation,
            "opposites": lambda: (
                shared(self._axes, other._axes) > shared(self._poles, other._poles)
            ),
            "letters differ": lambda: differ(self._letters, other._letters),
            "generation": generation,
            "order": order,
            "symbols": symbols,
        }
        filled = (self._filled[rows] & other._filled[columns]).astype(float)
        return {kind: filled * tests[kind]() for kind in kinds}


def _has(texts: pl.Series, pattern: str) -> Ints:
    return texts.str.contains(pattern).to_numpy().astype(np.int16)


def _bits(texts: pl.Series, patterns: Iterable[str]) -> Ints:
    """Return a number whose bits say which patterns each text has."""
    return np.asarray(sum(_has(texts, each) << place for place, each in enumerate(patterns)))


def _mapped(lists: pl.Series, function: Callable[[str], str | None]) -> pl.Series:
    results = {word: function(word) for word in lists.explode().drop_nulls().unique()}
    if not results:
        return lists
    return lists.list.eval(pl.element().replace_strict(results, return_dtype=pl.String))


def _with_denial(word: str) -> str:
    denied = opposites.denied_by(word)
    return f"{word} ¬{denied}" if denied else word


def _letters(text: pl.Series) -> pl.Series:
    """Return the letters that stand alone or end a number. An article is none, nor is a unit."""
    text = text.str.replace_all(_AMOUNT, " ").str.replace_all(rf"({SERIES_WORD}) a\b", "$1 (a)")
    text = text.str.replace_all(r"(^|\s)a (\w)", " $2").str.replace_all(r"(\d)([a-z])\b", "$1 $2")
    letters = text.str.extract_all(rf"\b[a-z]\b|{any_word(GREEK_LETTERS.values())}")
    return letters.list.eval(pl.element().replace({"alpha": "a", "beta": "b"}))


def _related(text: pl.Series) -> list[pl.Series]:
    """Return the words before and after a word such as "per", whose two sides cannot be swapped."""
    sides = text.str.extract_groups(rf"^(.{{1,60}}?)(?:{_RELATION})(.{{1,60}})$").struct.unnest()
    return [_mapped(side.str.extract_all(_WORD), base_form) for side in sides]
