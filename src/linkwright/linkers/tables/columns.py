"""How far two cells agree, in a few levels, by a rule that suits their columns."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints
from linkwright.kernels.record_vectors import Corpus
from linkwright.kernels.text_lists import TextList, closed_up
from linkwright.kernels.thread_pool import lazy

Kind = Literal["quantity", "short text", "long text"]

# The last level is equality.
LEVEL_EDGES = (0.15, 0.35, 0.55, 0.75, 1.0)
LEVELS = len(LEVEL_EDGES) + 1
MISSING = -1
_SHORT_TEXT_CHARS = 14


@dataclass(frozen=True)
class ColumnPair:
    """Two columns that hold the same kind of fact.

    Args:
        equivalents: Pairs of different values that mean the same, such as a venue's two names.
    """

    source: str
    target: str
    kind: Kind
    equivalents: tuple[tuple[str, str], ...] = ()

    def __str__(self) -> str:
        return self.source if self.source == self.target else f"{self.source} ~ {self.target}"


class Column:
    """One column's folded cells, prepared for comparison."""

    def __init__(self, cells: TextList) -> None:
        self._texts, self.words = cells, cells.words()

    @lazy
    def keys(self) -> pl.Series:
        """Each cell's letters and digits."""
        return closed_up(self.words.series)

    @lazy
    def numbers(self) -> pl.Series:
        """Each cell as a number, or null."""
        return _numbers(self._cells)

    @lazy
    def is_long(self) -> bool:
        """Whether the cells are too long to compare by edit distance."""
        return bool(len(self._lengths) and self._lengths.mean() > _SHORT_TEXT_CHARS)

    @lazy
    def is_numeric(self) -> bool:
        """Whether nearly every cell that is filled holds a number."""
        return self.numbers.count() > 0.9 * len(self._lengths) > 0

    @lazy
    def is_quantity(self) -> bool:
        """Digits of one length are years, postcodes or phone numbers: mistyped, never rounded."""
        marked = self._cells.filter(self.keys != "").str.contains(r"[.,\p{Sc}]").sum()
        filled = len(self._lengths)
        return self.is_numeric and bool(
            marked > 0.3 * filled or np.bincount(self._lengths).max() < 0.8 * filled
        )

    @lazy
    def _cells(self) -> pl.Series:
        return self._texts.series

    @lazy
    def _lengths(self) -> Ints:
        return self._cells.filter(self.keys != "").str.len_chars().to_numpy()


def kind_of(left: Column, right: Column) -> Kind:
    """Choose the rule for comparing two columns."""
    if left.is_numeric and right.is_numeric and (left.is_quantity or right.is_quantity):
        return "quantity"
    return "long text" if left.is_long or right.is_long else "short text"


def agreement_levels(
    pair: ColumnPair, left: Column, right: Column, rows: Ints, columns: Ints, corpus: Corpus
) -> Ints:
    """Return the level of agreement of each pair of rows, or `MISSING` where a cell is blank."""
    if pair.kind == "quantity":
        ours, theirs = left.numbers.gather(rows), right.numbers.gather(columns)
        missing = (ours.is_null() | theirs.is_null()).to_numpy()
        equal = ours.eq_missing(theirs).to_numpy()
    else:
        missing = left.words.blank()[rows] | right.words.blank()[columns]
        equal = left.words.same_letters(right.words, rows, columns)
        if pair.equivalents:
            both = left.keys.gather(rows) + " " + right.keys.gather(columns)
            equal = equal | both.is_in([" ".join(each) for each in pair.equivalents]).to_numpy()
    levels = np.where(missing, MISSING, LEVELS - 1).astype(np.int8)

    differing = np.flatnonzero(~(equal | missing))
    rows, columns, topic = rows[differing], columns[differing], f"column {pair.source}"
    if pair.kind == "quantity":
        ranks, distinct = corpus.ranks(topic, pl.concat([left.numbers, right.numbers]))
        # A gap is judged by the share of values inside it, which suits prices and latitudes alike.
        gaps = np.abs(ranks[rows] - ranks[len(left.numbers) + columns]) / max(distinct, 20)
        similarity: Floats = (1 - gaps) ** 6
    elif pair.kind == "long text":
        similarity = corpus.texts(topic, left.words, right.words, 3).cosines(rows, columns)
    else:
        similarity = left.words.edit_similarities(right.words, rows, columns)
    levels[differing] = np.digitize(similarity, LEVEL_EDGES[:-1])
    return levels


def _numbers(cells: pl.Series) -> pl.Series:
    bare = cells.str.replace_all(r"[\p{Sc}\s]|\b(usd|eur|gbp)\b", "")
    with_point = bare.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
    bare = with_point.zip_with(bare.str.contains(r",\d{1,2}$"), bare.str.replace_all(",", ""))
    return bare.cast(pl.Float64, strict=False).fill_nan(None)
