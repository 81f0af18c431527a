"""Two lists of texts as sparse vectors, and what is rare among them."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from linkwright.core.arrays import Floats, Ints
from linkwright.kernels.sparse_topk import pair_products
from linkwright.kernels.text_lists import MAX_CELL_CHARS as MAX_CELL_CHARS
from linkwright.kernels.text_lists import SeriesTexts, TextList
from linkwright.kernels.text_lists import code_words as code_words
from linkwright.kernels.tfidf import Tfidf

_IMAGINED_ROWS = 10


class Cosines(Protocol):
    """Two lists of texts, ready to be compared."""

    def cosines(self, rows: Ints, columns: Ints) -> Floats:
        """Return the cosine of each pair."""


@dataclass(frozen=True, eq=False)
class Vectors:
    """Unit TF-IDF vectors of two lists of texts, over one vocabulary."""

    left: csr_array
    right: csr_array

    @classmethod
    def of(cls, left: pl.Series, right: pl.Series, ngram: int | None) -> "Vectors":
        """Weigh terms by their rarity on both sides together."""
        _, matrix = Tfidf.fit_transform(pl.concat([left, right]), ngram)
        return cls(matrix[: len(left)], matrix[len(left) :])

    def cosines(self, rows: Ints, columns: Ints) -> Floats:
        """Return the cosine of each pair."""
        return pair_products(self.left, self.right, rows, columns)


class Corpus:
    """Says what is rare and what is close, judging by the very values that it is asked about.

    `topic` names what the values are, for a subclass that judges by others.
    """

    def texts(self, topic: str, left: TextList, right: TextList, ngram: int | None) -> Cosines:
        """Prepare texts to be compared by their words, or by their character n-grams."""
        assert isinstance(left, SeriesTexts)
        assert isinstance(right, SeriesTexts)
        return Vectors.of(left.series, right.series, ngram)

    def counts(self, topic: str, values: pl.Series) -> Ints:
        """Return how often each value occurs."""
        return values.to_frame("value").select(pl.len().over("value")).to_series().to_numpy()

    def ranks(self, topic: str, numbers: pl.Series) -> tuple[Floats, float]:
        """Return each number's rank among the distinct ones, and how many of those there are."""
        ranks = numbers.rank("dense").fill_null(0).to_numpy().astype(float)
        return ranks, ranks.max(initial=0)

    def rarities(
        self, topic: str, left: pl.Series, right: pl.Series, sizes: tuple[int, int]
    ) -> tuple[Floats, Floats]:
        """Return how well each value singles out a row of its side, from 0 (not at all) to 1.

        Args:
            sizes: How many rows the values of each side come from.
        """
        topics = f"{topic}, source", f"{topic}, target"
        rows = [self.size(*each) + _IMAGINED_ROWS for each in zip(topics, sizes, strict=True)]
        ours, theirs = (
            np.log(np.minimum((self.counts(its, values) - 1) / size + 1 / max(rows), 0.9))
            for its, values, size in zip(topics, (left, right), rows, strict=True)
        )
        return ours / -np.log(max(rows)), theirs / -np.log(max(rows))

    def wholes(self, topic: str, left: pl.Series, right: pl.Series) -> tuple[pl.Series, pl.Series]:
        """Return the cells that show how two columns are written, such as day or month first."""
        return left, right

    def singling_out(self, size: int) -> float:
        """Return the evidence, in log-odds, that a rarity of 1 stands for."""
        return float(np.log(self.size("rows", size) + _IMAGINED_ROWS))

    def size(self, topic: str, size: int) -> int:
        """Return how many rows `counts` are out of, given how many it is being asked about."""
        return size
