"""Candidates for the rows of large tables: a look-up by rare keys, then a cheap score."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linkwright.core.arrays import Floats, Ints
from linkwright.core.entities import Entities
from linkwright.kernels.thread_pool import ThreadPool
from linkwright.linkers.tables.large.hashed_terms import TermWeights, hash_texts
from linkwright.linkers.tables.large.packed_records import PackedRecords
from linkwright.linkers.tables.large.packed_texts import Texts
from linkwright.linkers.tables.large.rare_keys import KeyIndex
from linkwright.linkers.tables.records import MAX_ROW_CHARS_AS_NGRAMS

WEIGHT_SAMPLE = 100_000
# Shares of a row's best votes and best score, below which a candidate stands no real chance.
_LEAST_VOTES, _LEAST_SCORE = 0.25, 0.7
# A row without a partner is about as far from many, so past the first few a score must be good.
_FEW, _GOOD_SCORE = 3, 0.6
# The shares in a score of the names' cosine, the whole rows' cosine, and the votes.
_NAME, _ROW, _VOTES = 2 / 7, 4 / 7, 1 / 7


class Spelling(NamedTuple):
    """The words of some rows' names, and of the rows as a whole."""

    names: Texts
    rows: Texts

    @classmethod
    def of(cls, records: PackedRecords) -> "Spelling":
        """Return those of some records."""
        return cls(records.name.code_words(), records.rows)

    @classmethod
    def concat(cls, parts: Sequence["Spelling"]) -> "Spelling":
        """Put lists end to end."""
        return cls(*map(Texts.concat, zip(*parts, strict=True)))

    def take(self, rows: Ints) -> "Spelling":
        """Return some rows."""
        return Spelling(self.names.take(rows), self.rows.take(rows))

    def starts(self) -> "Spelling":
        """Return as much as is compared by trigrams."""
        return Spelling(self.names, self.rows.head(MAX_ROW_CHARS_AS_NGRAMS))


class Depth(NamedTuple):
    """A source keeps its `least` best candidates, and up to `most` that are nearly as good."""

    least: int
    most: int


class Shortlist:
    """Each source's targets with enough votes, as a line of `Keys.tally`.

    Attributes:
        rivals: The targets, pair by pair, of the sources that have several to choose from.
    """

    def __init__(self, found: Ints, votes: Floats, depth: Depth) -> None:
        votes /= np.maximum(votes[:, :1], 1e-9)
        self._found, self._spared = found, np.arange(depth.most) < depth.least
        rows, places = np.nonzero((votes > 0) & (self._spared | (votes >= _LEAST_VOTES)))
        self._scores = np.full(found.shape, -1.0)
        self._scores[rows, places] = _VOTES * votes[rows, places]
        rivalled = np.bincount(rows)[rows] > 1
        self._rivalled = rows[rivalled], places[rivalled]
        self.rivals = found[self._rivalled]

    def best(
        self, likeness: "Likeness", source: Spelling, target: Spelling, rivals: Ints
    ) -> tuple[Ints, Ints]:
        """Return the pairs that are kept, by source. `rivals` are their places in `target`."""
        scores = self._scores.copy()
        scores[self._rivalled] += likeness(source.starts(), target, self._rivalled[0], rivals)
        ranking = np.argsort(-scores, axis=1, kind="stable")
        found, scores = (np.take_along_axis(values, ranking, 1) for values in (self._found, scores))
        close = scores >= _LEAST_SCORE * scores[:, :1]
        close[:, _FEW:] &= scores[:, _FEW:] >= _GOOD_SCORE
        rows, places = np.nonzero((scores >= 0) & (self._spared | close))
        return rows, found[rows, places]


class Likeness:
    """A cheap score, with trigrams weighed by the target's first `WEIGHT_SAMPLE` rows."""

    def __init__(self, sample: Spelling) -> None:
        self.names, self.rows = (TermWeights.fit(texts, trigrams=True) for texts in sample)

    def __call__(self, source: Spelling, target: Spelling, rows: Ints, columns: Ints) -> Floats:
        by_name = self.names.cosines(source.names, target.names, rows, columns)
        return _NAME * by_name + _ROW * self.rows.cosines(source.rows, target.rows, rows, columns)


class RowFinder:
    """Finds each source's few likely partners in one target, whatever the other sources are.

    Attributes:
        order: The target's rows in their neutral order. `find` gives places in this.
        places: The place of each row.
    """

    def __init__(self, target: Entities, records: PackedRecords, pool: ThreadPool) -> None:
        spelling = pool.start(Spelling.of, records)
        self.order = neutral_order(hash_texts(records.rows), target)
        self.places, whole = np.empty_like(self.order), spelling()
        self.places[self.order] = np.arange(len(target))
        self._target = whole.starts()
        likeness = pool.start(Likeness, self._target.take(self.order[:WEIGHT_SAMPLE]))
        self._keys = KeyIndex.of(whole.rows, whole.names, pool, self.places)
        self._likeness = likeness()

    def find(self, source: PackedRecords, depth: Depth) -> tuple[Ints, Ints]:
        """Return pairs by source, the most alike first."""
        spelling = Spelling.of(source)
        voted = Shortlist(*self._keys.search(spelling.rows, spelling.names, depth.most), depth)
        return voted.best(self._likeness, spelling, self._target, self.order[voted.rivals])

    def nearest(self, source: PackedRecords) -> tuple[Ints, Ints]:
        """Pair a few sources with their nearest targets by trigrams, looking at every target."""
        found = self._likeness.rows.nearest(Spelling.of(source).starts().rows, self._target.rows)
        rows = np.flatnonzero(found >= 0)
        return rows, found[rows]


def neutral_order(hashes: Ints, target: Entities) -> Ints:
    """Order rows by a hash of their words. Only ties need the slow `Entities.neutral_order`."""
    order = np.argsort(hashes)
    as_next = np.diff(hashes[order]) == 0
    if as_next.any():
        tied = np.flatnonzero(np.append(as_next, False) | np.append(False, as_next))
        rows = order[tied][target.take(order[tied]).neutral_order("target")]
        order[tied] = rows[np.argsort(hashes[rows], kind="stable")]
    return order
