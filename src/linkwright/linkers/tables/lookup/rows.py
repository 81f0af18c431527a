"""One record against a table's rows, by the tables' judge. All statistics come from the table."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from linkwright.core.arrays import Floats, Ints, row_shares
from linkwright.core.entities import Entities
from linkwright.kernels.record_vectors import Corpus, Cosines, Vectors
from linkwright.kernels.text_lists import TextList
from linkwright.kernels.tfidf import Tfidf
from linkwright.linkers.tables import comparators
from linkwright.linkers.tables.codes import codes_in
from linkwright.linkers.tables.columns import LEVELS, Agreement, ColumnPair
from linkwright.linkers.tables.comparison import Measurements, measure
from linkwright.linkers.tables.fitting import CHANCE_COUNTS, MATCH_COUNTS, USUAL_BLEMISHES
from linkwright.linkers.tables.layout import Layout
from linkwright.linkers.tables.lookup.properties import Property
from linkwright.linkers.tables.model import RecordModel
from linkwright.linkers.tables.naming import Naming
from linkwright.linkers.tables.records import MAX_ROW_CHARS_AS_NGRAMS, Records, RecordVectors

# How often a true pair is in conflict, in a usual property and in a loose one.
_CONFLICTS, _LOOSE_CONFLICTS = 0.03, 0.5
# Unrelated things share a "1000mg" or a postcode, however rare it is in the target.
_COMMONPLACE, _COMMON = r"^(\d+0[a-z]{1,3}|\d{1,6})$", 9


class _TargetCorpus(Corpus):
    """Says what is rare in the target, whatever records it is asked about."""

    def __init__(self, target: Records) -> None:
        names, rows = target.labels, target.rows
        topics = {
            "name trigrams": (names.code_words(), 3),
            "name words": (names.words(), None),
            "row trigrams": (rows.head(MAX_ROW_CHARS_AS_NGRAMS), 3),
            "row words": (rows, None),
        }
        self.models, self.postings = {}, {}
        for topic, (texts, ngram) in topics.items():
            self.models[topic], vectors = Tfidf.fit_transform(texts.series, ngram)
            self.postings[topic] = csr_array(vectors.T)
        # Namesakes will share one chance, so their number must not lower it as well.
        lists = names.words().series.unique().str.split(" "), codes_in(target, (), slice(None))
        self._words, self._codes = (
            x.explode().alias("x").drop_nulls().value_counts() for x in lists
        )
        self._size = len(target)

    def texts(self, topic: str, left: TextList, right: TextList, ngram: int | None) -> Cosines:
        return Vectors(*(self.models[topic].transform(side.series) for side in (left, right)))

    def counts(self, topic: str, values: pl.Series) -> Ints:
        seen = self._codes if topic.endswith("codes") else self._words
        found = values.to_frame("x").join(seen, on="x", how="left", maintain_order="left")
        counts = found["count"].fill_null(1).to_numpy()
        if seen is self._words:
            return counts
        least = _COMMON * values.str.contains(_COMMONPLACE).to_numpy()
        return np.asarray(np.maximum(counts, least))

    def size(self, topic: str, size: int) -> int:
        return self._size

    def cosines(self, topic: str, texts: TextList) -> Iterator[Floats]:
        """Yield each text's cosine with all of the target's, reading only its own terms."""
        vectors = self.models[topic].transform(texts.series)
        for start, end in zip(vectors.indptr, vectors.indptr[1:], strict=False):
            yield self.postings[topic][vectors.indices[start:end]].T @ vectors.data[start:end]


class RowIndex:
    """A table's names and whole rows, vectorised once.

    Args:
        by_sound: Whether the records' names are in another script.
    """

    def __init__(self, target: Entities, *, by_sound: bool) -> None:
        self._target, self._naming = target, Naming(by_sound=by_sound)
        records = Records(target, naming=self._naming)
        self._corpus, self._owners = _TargetCorpus(records), records.owners
        names = records.written_labels
        kind = "transliterated" if by_sound else comparators.kind_of(names, names)
        self._layout = Layout((), (), (), (self._naming, self._naming), kind)

    def records(self, side: Entities) -> Records:
        """Fold some records, or some of the target's rows."""
        return Records(side, naming=self._naming)

    def cosines(self, records: Records) -> Iterator[tuple[Floats, Floats]]:
        """Yield each record's cosines with every row: by their closest names, and whole."""
        by_label = self._corpus.cosines("name trigrams", records.labels.code_words())
        by_row = self._corpus.cosines("row trigrams", records.rows.head(MAX_ROW_CHARS_AS_NGRAMS))
        for count, whole in zip(records.label_counts, by_row, strict=True):
            by_name = np.zeros(len(self._target))
            for _ in range(count):
                np.maximum.at(by_name, self._owners, next(by_label))
            yield by_name, whole

    def measure(
        self, records: Records, places: Ints, rows: Ints
    ) -> tuple[Measurements, RecordVectors]:
        """Measure the names and the whole rows of pairs."""
        used, columns = np.unique(rows, return_inverse=True)
        theirs = self.records(self._target.take(used))
        views = RecordVectors(records, theirs, self._corpus, self._layout.naming)
        measured = measure(views, self._layout, places, columns)
        # A bare name says nothing of a row's other cells, which must not count against it.
        for terms in ("trigrams", "words"):
            row = f"row {terms}"
            measured.features[row] = np.fmax(
                measured.features[row], measured.features[f"name {terms}"]
            )
        return measured, views

    def judging(
        self, measured: Measurements, compared: Mapping[str, tuple[Property, Agreement]]
    ) -> tuple[RecordModel, Measurements]:
        """Return the model for pairs that have these properties, and all that it weighs."""
        pairs = tuple(ColumnPair(name, name, each.kind) for name, (each, _) in compared.items())
        loose = np.array([each.is_loose for each, _ in compared.values()], bool)
        chance = np.reshape([each.chance_counts for each, _ in compared.values()], (-1, LEVELS))
        chance_rates = row_shares(chance + CHANCE_COUNTS)
        match_rates = np.where(loose[:, None], chance_rates, 0) + row_shares(MATCH_COUNTS)
        model = RecordModel(
            replace(self._layout, pairs=pairs),
            row_shares(match_rates),
            chance_rates,
            np.where(loose, _LOOSE_CONFLICTS, _CONFLICTS),
            USUAL_BLEMISHES,
        )
        return model, replace(measured, columns=[found for _, found in compared.values()])
