"""Lists of folded texts, and the ways in which a pair of cells is compared by spelling."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Self

import numpy as np
import polars as pl
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.kernels.thread_pool import lazy
from linkwright.text.normalise import bare_words, fold
from linkwright.text.standard import standardised

# What identifies a row comes early, and comparing the rest costs time.
MAX_CELL_CHARS = 1_000
CODE_MARKS = "-./'’"


class TextList(ABC):
    """Texts, none of which is null. A pair is text `rows[i]` here and `columns[i]` of `other`."""

    @classmethod
    @abstractmethod
    def folded(cls, cells: pl.Series) -> Self:
        """Return the start of each cell, folded and stripped. Null becomes empty."""

    @classmethod
    def standard(cls, cells: pl.Series) -> Self:
        """Return the cells `standardised`, and then `folded`."""
        return cls.folded(standardised(cells))

    @property
    @abstractmethod
    def series(self) -> pl.Series:
        """The texts in Polars."""

    @abstractmethod
    def take(self, rows: Ints) -> Self:
        """Return these texts."""

    @abstractmethod
    def span(self, start: int, end: int) -> Self:
        """Return consecutive texts, without copying them."""

    @abstractmethod
    def joined(self, others: Sequence[Self], wanted: Mask) -> Self:
        """Add the other lists' texts to each, after spaces. Those not `wanted` become empty."""

    @abstractmethod
    def words(self) -> Self:
        """Return the texts as `bare_words`."""

    @abstractmethod
    def code_words(self) -> Self:
        """Return the texts as `code_words`."""

    @abstractmethod
    def head(self, characters: int) -> Self:
        """Return the start of each text."""

    @abstractmethod
    def blank(self) -> Mask:
        """Mark the empty texts."""

    @abstractmethod
    def has_digits(self) -> bool:
        """Tell whether any text holds a digit."""

    @abstractmethod
    def same_letters(self, other: Self, rows: Ints, columns: Ints) -> Mask:
        """Mark the pairs that are equal but for spaces."""

    @abstractmethod
    def edit_similarities(self, other: Self, rows: Ints, columns: Ints) -> Floats:
        """Return one less each pair's relative OSA distance, in the better of two orders.

        Sorted words let `2001 03 04` meet `04 03 2001`, and `lee ann` meet `ann lee`.
        """

    @abstractmethod
    def shared_spelling(self, other: Self, rows: Ints, columns: Ints) -> Floats:
        """Return the percentage of each pair's sorted words that is a common subsequence."""


class SeriesTexts(TextList):
    """Texts in Polars, which needs nothing compiled."""

    def __init__(self, series: pl.Series) -> None:
        self._series = series

    @classmethod
    def folded(cls, cells: pl.Series) -> Self:
        return cls(fold(cells.str.head(MAX_CELL_CHARS)).str.strip_chars())

    @property
    def series(self) -> pl.Series:
        return self._series

    def take(self, rows: Ints) -> Self:
        return type(self)(self.series.gather(rows))

    def span(self, start: int, end: int) -> Self:
        return type(self)(self.series[start:end])

    def joined(self, others: Sequence[Self], wanted: Mask) -> Self:
        parts = [self.series, *(other.series for other in others)]
        texts = pl.select(pl.concat_str(parts, separator=" ")).to_series()
        return type(self)(texts.set(pl.Series(~wanted), ""))

    def words(self) -> Self:
        return type(self)(bare_words(self.series))

    def code_words(self) -> Self:
        return type(self)(code_words(self.series))

    def head(self, characters: int) -> Self:
        return type(self)(self.series.str.head(characters))

    def blank(self) -> Mask:
        return (self.series == "").to_numpy()

    def has_digits(self) -> bool:
        return self.series.str.contains(r"\d").any()

    def same_letters(self, other: Self, rows: Ints, columns: Ints) -> Mask:
        return (self._letters.gather(rows) == other._letters.gather(columns)).to_numpy()

    def edit_similarities(self, other: Self, rows: Ints, columns: Ints) -> Floats:
        def similarities(ours: list[str], theirs: list[str]) -> Floats:
            return np.asarray(process.cpdist(ours, theirs, scorer=OSA.normalized_similarity), float)

        left, right = self.series.gather(rows), other.series.gather(columns)
        best = similarities(left.to_list(), right.to_list())
        spaced = left.str.contains(" ", literal=True) | right.str.contains(" ", literal=True)
        in_order = (_sorted_words(side.filter(spaced).to_list()) for side in (left, right))
        places = spaced.to_numpy()
        best[places] = np.maximum(best[places], similarities(*in_order))
        return best

    def shared_spelling(self, other: Self, rows: Ints, columns: Ints) -> Floats:
        left, right = self.series.gather(rows).to_list(), other.series.gather(columns).to_list()
        return np.asarray(process.cpdist(left, right, scorer=fuzz.token_sort_ratio), float)

    @lazy
    def _letters(self) -> pl.Series:
        return closed_up(self.series)


def code_words(texts: pl.Series) -> pl.Series:
    """Return the words of folded texts with codes closed up. Symbols alone stay as they are.

    >>> code_words(pl.Series(["sony kdl-32m/b (tv)", "+++"])).to_list()
    ['sony kdl32mb tv', '+++']
    """
    closed = bare_words(texts.str.replace_all(f"[{CODE_MARKS}]", ""))
    return closed.zip_with(closed != "", texts)


def closed_up(texts: pl.Series) -> pl.Series:
    """Return texts without their spaces."""
    return texts.str.replace_all(" ", "", literal=True)


def _sorted_words(texts: list[str]) -> list[str]:
    # Polars takes twenty times as long to sort so many short lists.
    in_order = {text: " ".join(sorted(text.split(" "))) for text in set(texts)}
    return [in_order[text] for text in texts]
