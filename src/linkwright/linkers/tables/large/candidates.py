"""Candidates for the rows of large tables: a look-up by rare keys, then a cheap score."""

from dataclasses import dataclass

import numpy as np

from linkwright.core.arrays import Floats, Ints
from linkwright.core.entities import Entities
from linkwright.kernels.thread_pool import ThreadPool
from linkwright.linkers.tables.large.hashed_terms import TermWeights, hash_texts
from linkwright.linkers.tables.large.packed_records import PackedRecords
from linkwright.linkers.tables.large.packed_texts import Texts
from linkwright.linkers.tables.large.rare_keys import KeyIndex
from linkwright.linkers.tables.records import MAX_ROW_CHARS_AS_NGRAMS

_WEIGHT_SAMPLE = 100_000
# Shares of a row's best votes and best score, below which a candidate stands no real chance.
_LEAST_VOTES, _LEAST_SCORE = 0.25, 0.7
# A row without a partner is about as far from many, so past the first few a score must be good.
_FEW, _GOOD_SCORE = 3, 0.6
# The shares in a score of the names' cosine, the whole rows' cosine, and the votes.
_NAME, _ROW, _VOTES = 2 / 7, 4 / 7, 1 / 7


@dataclass(frozen=True, eq=False)
class _Spelling:
    names: Texts
    rows: Texts

    @classmethod
    def of(cls, names: Texts, rows: Texts) -> "_Spelling":
        return cls(names, rows.head(MAX_ROW_CHARS_AS_NGRAMS))


class RowFinder:
    """Finds each source's few likely partners in one target, whatever the other sources are."""

    def __init__(self, target: Entities, records: PackedRecords, pool: ThreadPool) -> None:
        names = pool.start(records.name.code_words)
        self._order = _neutral_order(target, records)
        rows = records.rows.take(self._order)
        self._target = _Spelling.of(names().take(self._order), rows)
        weights = [pool.start(_weights, each) for each in (self._target.names, self._target.rows)]
        self._keys = KeyIndex.of(rows, self._target.names, pool)
        self._name_weights, self._row_weights = (result() for result in weights)

    def find(self, source: PackedRecords, *, least: int, most: int) -> tuple[Ints, Ints]:
        """Return pairs by source: its `least` best, and up to `most` that are nearly as good."""
        spelling = _Spelling.of(source.name.code_words(), source.rows)
        found, votes = self._keys.search(source.rows, spelling.names, most)
        votes /= np.maximum(votes[:, :1], 1e-9)
        spared = np.arange(most) < least
        rows, places = np.nonzero((votes > 0) & (spared | (votes >= _LEAST_VOTES)))
        scores = np.full(found.shape, -1.0)
        scores[rows, places] = _VOTES * votes[rows, places]
        rivalled = np.bincount(rows)[rows] > 1
        rows, places = rows[rivalled], places[rivalled]
        scores[rows, places] += self._likeness(spelling, rows, found[rows, places])

        ranking = np.argsort(-scores, axis=1, kind="stable")
        found, scores = (np.take_along_axis(values, ranking, 1) for values in (found, scores))
        close = scores >= _LEAST_SCORE * scores[:, :1]
        close[:, _FEW:] &= scores[:, _FEW:] >= _GOOD_SCORE
        rows, places = np.nonzero((scores >= 0) & (spared | close))
        return rows, self._order[found[rows, places]]

    def nearest(self, source: PackedRecords) -> tuple[Ints, Ints]:
        """Pair a few sources with their nearest targets by trigrams, looking at every target."""
        starts = source.rows.head(MAX_ROW_CHARS_AS_NGRAMS)
        found = self._row_weights.nearest(starts, self._target.rows)
        rows = np.flatnonzero(found >= 0)
        return rows, self._order[found[rows]]

    def _likeness(self, source: _Spelling, rows: Ints, columns: Ints) -> Floats:
        by_name = self._name_weights.cosines(source.names, self._target.names, rows, columns)
        by_row = self._row_weights.cosines(source.rows, self._target.rows, rows, columns)
        return _NAME * by_name + _ROW * by_row


def _weights(texts: Texts) -> TermWeights:
    return TermWeights.fit(texts.take(np.arange(min(len(texts), _WEIGHT_SAMPLE))), trigrams=True)


def _neutral_order(target: Entities, records: PackedRecords) -> Ints:
    """Order rows by a hash of their words. Only ties need the slow `Entities.neutral_order`."""
    hashes = hash_texts(records.rows)
    order = np.argsort(hashes)
    as_next = np.diff(hashes[order]) == 0
    tied = np.flatnonzero(np.append(as_next, False) | np.append(False, as_next))
    if as_next.any():
        rows = order[tied][target.take(order[tied]).neutral_order("target")]
        order[tied] = rows[np.argsort(hashes[rows], kind="stable")]
    return order
