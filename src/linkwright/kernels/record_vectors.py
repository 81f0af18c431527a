"""Two tables' rows as the sparse vectors that blocking and scoring both use."""

from dataclasses import dataclass
from typing import Protocol
from weakref import WeakKeyDictionary, ref

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from linkwright.core.arrays import Floats, Ints
from linkwright.core.entities import Entities
from linkwright.kernels.sparse_topk import pair_products
from linkwright.kernels.text_lists import MAX_CELL_CHARS as MAX_CELL_CHARS
from linkwright.kernels.text_lists import SeriesTexts, TextList
from linkwright.kernels.text_lists import code_words as code_words
from linkwright.kernels.tfidf import Tfidf
from linkwright.kernels.thread_pool import lazy

MAX_ROW_CHARS_AS_NGRAMS = 200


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


class Records:
    """One table's cells as folded text.

    Args:
        form: How to hold the texts.

    Attributes:
        labels: Every label that is not blank.
        owners: The row of each label.
        name: Each row's labels, joined.
        columns: The other cells, by column name.
        rows: All the words of each row; nothing for a row without a label.
    """

    def __init__(self, entities: Entities, form: type[TextList] = SeriesTexts) -> None:
        def folded(cells: pl.Series) -> TextList:
            return form.folded(cells.list.join(" ") if cells.dtype == pl.List else cells)

        owners, cells = entities.flat_labels()
        labels = folded(cells)
        named = np.flatnonzero(~labels.blank())
        self.labels, self.owners = labels.take(named), owners[named]
        self.label_counts = np.bincount(self.owners, minlength=len(entities))
        one_each = np.array_equal(owners, np.arange(len(entities)))
        self.name = labels if one_each else folded(entities.table["labels"])

        columns = {column.name: column for column in entities.properties}
        if entities.table["description"].count():
            header = entities.origin.description_column or "description"
            columns[header.lower()] = entities.table["description"]
        self.columns = {name: folded(columns[name]) for name in sorted(columns)}
        joined = self.name.joined(list(self.columns.values()), self.label_counts > 0)
        self.rows = joined.code_words()

    @lazy
    def whole(self) -> pl.Series:
        """`rows` in Polars."""
        return self.rows.series


class RecordVectors:
    """The views of two tables: names and whole rows, as character trigrams and as words."""

    def __init__(self, left: Records, right: Records, corpus: Corpus) -> None:
        self.left, self.right, self.corpus = left, right, corpus

    @staticmethod
    def of(source: Entities, target: Entities) -> "RecordVectors":
        """Return the views of these two sides, computed once for as long as the source lives."""
        if source not in _computed or _computed[source][0]() is not target:
            views = RecordVectors(Records(source), Records(target), Corpus())
            _computed[source] = ref(target), views
        return _computed[source][1]

    @lazy
    def label_ngrams(self) -> Cosines:
        """One vector per label."""
        left, right = self.left.labels.code_words(), self.right.labels.code_words()
        return self.corpus.texts("name trigrams", left, right, 3)

    @lazy
    def label_words(self) -> Cosines:
        """One vector per label."""
        left, right = self.left.labels.words(), self.right.labels.words()
        return self.corpus.texts("name words", left, right, None)

    @lazy
    def row_ngrams(self) -> Cosines:
        """One vector per row."""
        left, right = (s.rows.head(MAX_ROW_CHARS_AS_NGRAMS) for s in (self.left, self.right))
        return self.corpus.texts("row trigrams", left, right, 3)

    @lazy
    def row_words(self) -> Cosines:
        """One vector per row."""
        return self.corpus.texts("row words", self.left.rows, self.right.rows, None)


_computed: WeakKeyDictionary[Entities, tuple[ref[Entities], RecordVectors]] = WeakKeyDictionary()
