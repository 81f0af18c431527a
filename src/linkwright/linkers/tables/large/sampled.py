"""Rarity and closeness as a sample showed them, so that no row's score depends on its batch."""

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints
from linkwright.kernels.record_vectors import Corpus, Cosines
from linkwright.kernels.text_lists import TextList
from linkwright.linkers.tables.large.hashed_terms import TermWeights, WeighedTexts
from linkwright.linkers.tables.large.packed_texts import Texts

_TELLING_CELLS = 12_000


class SampledCorpus(Corpus):
    """Learns each topic from the first values that it is asked about, until it is `close`d."""

    def __init__(self) -> None:
        self._weights: dict[str, TermWeights] = {}
        self._counts: dict[str, pl.DataFrame] = {}
        self._numbers: dict[str, Floats] = {}
        self._sizes: dict[str, int] = {}
        self._wholes: dict[str, tuple[pl.Series, pl.Series]] = {}
        self._open = True

    def close(self) -> None:
        """End the sample. A code of which it showed nothing counts as rare."""
        self._open = False

    def texts(self, topic: str, left: TextList, right: TextList, ngram: int | None) -> Cosines:
        assert isinstance(left, Texts)
        assert isinstance(right, Texts)
        if self._open and topic not in self._weights:
            both = Texts.concat([left, right])
            self._weights[topic] = TermWeights.fit(both, trigrams=ngram is not None)
        return WeighedTexts(left, right, self._weights[topic])

    def counts(self, topic: str, values: pl.Series) -> Ints:
        if self._open and topic not in self._counts:
            self._counts[topic] = values.alias("value").value_counts().filter(pl.col("count") > 1)
        if topic not in self._counts:
            return np.ones(len(values), np.int64)
        return values.replace_strict(*self._counts[topic], default=1).to_numpy()

    def wholes(self, topic: str, left: pl.Series, right: pl.Series) -> tuple[pl.Series, pl.Series]:
        if self._open and topic not in self._wholes:
            self._wholes[topic] = left[:_TELLING_CELLS].rechunk(), right[:_TELLING_CELLS].rechunk()
        return self._wholes.get(topic, (left, right))

    def size(self, topic: str, size: int) -> int:
        return self._sizes.setdefault(topic, size) if self._open else self._sizes.get(topic, 0)

    def ranks(self, topic: str, numbers: pl.Series) -> tuple[Floats, float]:
        if self._open and topic not in self._numbers:
            self._numbers[topic] = numbers.drop_nulls().unique().sort().to_numpy()
        seen = self._numbers[topic]
        return np.searchsorted(seen, numbers.fill_null(0).to_numpy()).astype(float), len(seen)
