"""Two tables' rows as folded text, and as the vectors that blocking and scoring both use."""

import zlib
from collections.abc import Callable
from itertools import accumulate, pairwise
from weakref import WeakKeyDictionary, ref

import numpy as np
import polars as pl

from linkwright.core.entities import Entities
from linkwright.kernels.record_vectors import Corpus, Cosines
from linkwright.kernels.text_lists import MAX_CELL_CHARS, SeriesTexts, TextList
from linkwright.kernels.thread_pool import lazy
from linkwright.linkers.tables.naming import AS_READ, Naming, columns_of, find_naming
from linkwright.text.normalise import words
from linkwright.text.passages import units
from linkwright.text.scripts import sound_keys
from linkwright.text.stand_ins import without_stand_ins

MAX_ROW_CHARS_AS_NGRAMS = 200
_PHRASE_WORDS = 3


class Records:
    """One table's cells as folded text.

    Args:
        form: How to hold the texts.

    Attributes:
        labels: Every label that is not blank.
        written_labels: The same, as the table has them.
        owners: The row of each label.
        name: Each row's labels, joined.
        columns: The other cells, by column name.
        written: The same as the table has them, with null for a stand-in.
        rows: All the words of each row.
        filled_count: How many rows have any, and at least 1.
    """

    def __init__(
        self, entities: Entities, form: type[TextList] = SeriesTexts, naming: Naming = AS_READ
    ) -> None:
        entities = naming.applied(entities)
        owners, cells = entities.flat_labels()
        columns = columns_of(entities)
        # All cells go through each step together, as a step costs much the same for a few rows.
        written = _cleaned(pl.concat([cells, *columns.values()]))
        folded = form.standard(written)
        cuts = list(accumulate([len(cells), *[len(entities)] * len(columns)]))
        spans = dict(zip(columns, pairwise(cuts), strict=True))
        self.written = {name: written[start:end] for name, (start, end) in spans.items()}
        self.columns = {name: folded.span(*span) for name, span in spans.items()}

        labels = folded.span(0, cuts[0])
        if naming.by_sound:
            labels = form.folded(sound_keys(written[: cuts[0]]))
        named = np.flatnonzero(~labels.blank())
        self.labels, self.owners = labels.take(named), owners[named]
        self.written_labels = cells.gather(named)
        self.label_counts = np.bincount(self.owners, minlength=len(entities))
        one_each = np.array_equal(owners, np.arange(len(entities)))
        self.name = labels if one_each else form.folded(self._joined_labels())

        others = list(self.columns.values())
        filled = ~np.all([cells.blank() for cells in (self.name, *others)], axis=0)
        self.rows = self.name.joined(others, filled).code_words()
        self.filled_count = max(int(filled.sum()), 1)

    def __len__(self) -> int:
        return len(self.label_counts)

    @lazy
    def whole(self) -> pl.Series:
        """`rows` in Polars."""
        return self.rows.series

    def _joined_labels(self) -> pl.Series:
        labels = pl.DataFrame({"row": self.owners, "text": self.labels.series})
        joined = labels.group_by("row", maintain_order=True).agg(pl.col("text").str.join(" "))
        return pl.repeat("", len(self), eager=True).scatter(joined["row"], joined["text"])


class RecordVectors:
    """The views of two tables: names and whole rows, as character trigrams and as words."""

    def __init__(
        self, left: Records, right: Records, corpus: Corpus, naming: tuple[Naming, Naming]
    ) -> None:
        self.left, self.right, self.corpus, self.naming = left, right, corpus, naming

    @staticmethod
    def of(
        source: Entities, target: Entities, naming: tuple[Naming, Naming] | None = None
    ) -> "RecordVectors":
        """Return the views of these two sides, computed once for as long as the source lives."""
        other, views = _computed.get(source, (lambda: None, None))
        if views is None or other() is not target or naming not in (None, views.naming):
            chosen = naming or find_naming(source, target)
            left = Records(source, naming=chosen[0])
            right = left if source is target else Records(target, naming=chosen[1])
            views = RecordVectors(left, right, Corpus(), chosen)
            if naming is None:
                _computed[source] = ref(target), views
        return views

    @property
    def singling_out(self) -> float:
        """The evidence, in log-odds, that it takes to single out one row."""
        return self.corpus.singling_out(max(len(self.left), len(self.right)))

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


def _cleaned(cells: pl.Series) -> pl.Series:
    if (cells.str.len_bytes() > MAX_CELL_CHARS).any():
        long = (cells.str.len_chars() > MAX_CELL_CHARS).fill_null(False)
        cells = cells.clone().scatter(
            long.arg_true(), pl.Series(map(_sketch, words(cells.filter(long))), dtype=pl.String)
        )
    return without_stand_ins(cells)


def _sketch(text: str) -> str:
    """Stand in for a long text by the phrases that hash lowest, wherever in it they lie.

    Texts share about as much of their sketches as of their phrases (Broder 1997, "On the
    resemblance and containment of documents"). A word is kept beside each phrase, so that a sketch
    still resembles a shorter text that was left whole.
    """
    parts = units(text)
    starts = range(max(len(parts) - _PHRASE_WORDS, 0) + 1) if parts else ()
    phrases = {f"{parts[i]} {''.join(parts[i : i + _PHRASE_WORDS])}" for i in starts}
    ordered = sorted(phrases, key=lambda phrase: (zlib.crc32(phrase.encode()), phrase))
    return " ".join(ordered[:MAX_CELL_CHARS])[:MAX_CELL_CHARS]


_computed: WeakKeyDictionary[Entities, tuple[Callable[[], Entities | None], RecordVectors]] = (
    WeakKeyDictionary()
)
