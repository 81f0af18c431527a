"""Pairs of rows of one table, measured and judged by the table linker's own parts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.explanations import Account
from linkwright.core.system.progress import track
from linkwright.formats.tables.columns import name_parts
from linkwright.kernels.groups import distinct
from linkwright.kernels.record_vectors import Corpus
from linkwright.kernels.text_lists import SeriesTexts, TextList
from linkwright.kernels.thread_pool import ThreadPool, steps
from linkwright.linkers.dedupe.distinct import DistinctRows
from linkwright.linkers.dedupe.search import Search, VectorSearch
from linkwright.linkers.tables import comparators
from linkwright.linkers.tables.columns import (
    LEVEL_EDGES,
    LEVELS,
    MISSING,
    ColumnPair,
    column_of,
    kind_of,
)
from linkwright.linkers.tables.comparison import Measurements, compare, measure
from linkwright.linkers.tables.explanation import account
from linkwright.linkers.tables.fitting import adapted
from linkwright.linkers.tables.layout import Layout
from linkwright.linkers.tables.model import RecordModel
from linkwright.linkers.tables.naming import columns_of, find_naming
from linkwright.linkers.tables.records import Records, RecordVectors

# A table with more distinct rows than this is searched by keys, and judged from a sample.
LARGE_ROWS = 20_000
LONE_WORD = "rarest lone word, less"  # how telling a word each name has that the other lacks
LIKENESSES = ("name trigrams", "name spelling", "row trigrams", "row words", LONE_WORD)
_PAIRS_PER_STEP = 100_000


@dataclass(frozen=True, eq=False)
class RowPairs:
    """What is kept of each judged pair.

    Args:
        own: Its log-odds, by the judge of `link`.
        likenesses: A column for each of `LIKENESSES`.
        levels: A column for the names' level of agreement, and one for each compared column's.
        conflicts: Likewise, how surely the cells are two values and not two spellings of one.
    """

    left: Ints
    right: Ints
    own: Floats
    likenesses: Floats
    levels: Ints
    conflicts: Floats

    def __len__(self) -> int:
        return len(self.own)

    def take(self, places: Ints | Mask) -> "RowPairs":
        """Return some of them."""
        return RowPairs(*(part[places] for part in vars(self).values()))

    @staticmethod
    def concat(parts: Sequence["RowPairs"]) -> "RowPairs":
        """Put them end to end."""
        return RowPairs(*map(np.concatenate, zip(*(vars(p).values() for p in parts), strict=True)))


class RowScorer:
    """Judges any pairs of a table's distinct rows, once it has been fitted to some.

    Args:
        kinds: What the user says that some columns hold.
    """

    search: Search
    model: RecordModel

    def __init__(self, table: DistinctRows, kinds: Mapping[str, str]) -> None:
        self._naming, self._kinds = find_naming(table.rows, table.rows), kinds
        self._rows = self._naming[0].applied(table.rows)
        self._views: RecordVectors | None = None
        self._form: type[TextList] = SeriesTexts
        self.is_large = len(table) > LARGE_ROWS
        if self.is_large:
            from linkwright.linkers.dedupe.key_search import KeySearch
            from linkwright.linkers.tables.large.packed_texts import Texts
            from linkwright.linkers.tables.large.sampled import SampledCorpus

            sampled = SampledCorpus()
            self._corpus: Corpus = sampled
            self._end_sample: Callable[[], None] = sampled.close
            self._form, self.search = Texts, KeySearch(table)
        else:
            self._corpus, self._end_sample = Corpus(), lambda: None
            self._views = self._views_of(self._rows)
            self.search = VectorSearch(self._views)

    @property
    def columns(self) -> str:
        """The compared columns and their kinds, for people."""
        layout = self.model.layout
        return ", ".join(
            [f"names ({layout.name_kind})", *(f"{p.source} ({p.kind})" for p in layout.pairs)]
        )

    def fit(self, left: Ints, right: Ints) -> RowPairs:
        """Learn how the columns agree from these pairs, and return them judged."""
        rows, views, ours, theirs = self._holding(left, right)
        candidates = Candidates.from_pairs(rows, rows, ours, theirs)
        nothing = np.zeros(len(candidates), bool)
        comparison = compare(candidates, nothing, self._layout(views), views)
        self.model = adapted(comparison, nothing, nothing)
        self._end_sample()
        return _kept(left, right, self.model.log_odds(comparison.measured), comparison.measured)

    def __call__(self, left: Ints, right: Ints) -> list[RowPairs]:
        """Judge pairs, and return them in parts."""
        if not len(left):
            return []
        with ThreadPool() as pool:
            parts = steps(len(left), _PAIRS_PER_STEP)
            started = [pool.start(self._judged, left[part], right[part]) for part in parts]
            return [result() for result in track(started, "Comparing rows")]

    def account(self, left: int, right: int) -> Account:
        """Return the evidence for one pair's own log-odds."""
        _, views, ours, theirs = self._holding(np.array([left]), np.array([right]))
        measured = measure(views, self.model.layout, ours, theirs)
        return account(self.model, measured, views, int(ours[0]), int(theirs[0]))

    def shares(self, rows: Ints) -> Floats:
        """Return, for each of `RowPairs.levels`, the share of the table that has a row's value."""
        cells = columns_of(self._rows)
        columns = [self._rows.names, *(cells[pair.source] for pair in self.model.layout.pairs)]
        values = pl.DataFrame({str(place): column for place, column in enumerate(columns)})
        counts = values.select(
            (pl.len().over(pl.col(c).str.to_lowercase()) / (pl.col(c).count() + 1)).alias(c)
            for c in values.columns
        )
        return counts[rows].to_numpy().astype(np.float32)

    def _layout(self, views: RecordVectors) -> Layout:
        """Pair each column with itself. Given and family names are people's, however they look."""
        labels, names = self._rows.origin.label_columns, views.left.written_labels
        given = dict.fromkeys(name_parts(labels), "person") | dict(self._kinds)
        kinds = {header.strip().lower(): kind for header, kind in given.items()}
        columns = {header: column_of(views.left, header) for header in views.left.columns}
        pairs = [ColumnPair(h, h, kinds.get(h) or kind_of(c, c)) for h, c in columns.items()]
        told = [given[header] for header in labels if header in given]
        name_kind = told[0] if told else comparators.kind_of(names, names)
        return Layout(tuple(pairs), (), (), self._naming, name_kind)

    def _judged(self, left: Ints, right: Ints) -> RowPairs:
        _, views, ours, theirs = self._holding(left, right)
        measured = measure(views, self.model.layout, ours, theirs)
        return _kept(left, right, self.model.log_odds(measured), measured)

    def _holding(self, left: Ints, right: Ints) -> tuple[Entities, RecordVectors, Ints, Ints]:
        """Return rows that hold these pairs, ready to be compared, and the pairs' places there."""
        if self._views is not None:
            return self._rows, self._views, left, right
        used = distinct(np.append(left, right))
        rows = self._rows.take(used)
        return rows, self._views_of(rows), np.searchsorted(used, left), np.searchsorted(used, right)

    def _views_of(self, rows: Entities) -> RecordVectors:
        records = Records(rows, self._form)
        return RecordVectors(records, records, self._corpus, self._naming)


def _kept(left: Ints, right: Ints, own: Floats, measured: Measurements) -> RowPairs:
    features = measured.features
    spelling = features["name spelling"]
    by_name = np.where(features["same name"] == 1, LEVELS - 1, np.digitize(spelling, LEVEL_EDGES))
    levels = [np.where(np.isnan(spelling), MISSING, by_name), *(c.levels for c in measured.columns)]
    clashes = [values for name, values in features.items() if name.startswith("another ")]
    in_name = np.nan_to_num(np.max([features["numbers clash"], *clashes], axis=0))
    return RowPairs(
        left,
        right,
        own.astype(np.float32),
        np.column_stack([features[name] for name in LIKENESSES]).astype(np.float32),
        np.column_stack(levels).astype(np.int8),
        np.column_stack([in_name, *(c.conflict for c in measured.columns)]).astype(np.float16),
    )
