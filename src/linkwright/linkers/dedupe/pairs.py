"""Which pairs of a table's rows to judge: near ones, and those that clustering will ask about."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.core.entities import Entities
from linkwright.kernels.groups import distinct
from linkwright.linkers.dedupe.incidental import ALIKE_NAMES
from linkwright.linkers.dedupe.scoring import (
    PLAUSIBLE,
    Held,
    RowJudge,
    RowPairs,
    RowScorer,
    hold_whole,
)
from linkwright.linkers.dedupe.search import (
    VectorSearch,
    beyond_crowds,
    evenly,
    new_pairs,
    partners_of_partners,
)
from linkwright.linkers.dedupe.values import ValueCounts
from linkwright.linkers.tables.naming import Naming, find_naming
from linkwright.matching.clustering import components

if TYPE_CHECKING:
    from linkwright.linkers.dedupe.key_search import Screen, Sketches, Voted

# A table with more distinct rows than this is searched by keys, and learnt from a sample.
LARGE_ROWS = 20_000
SAMPLE_QUERIES, SAMPLE_ROWS = 1_000, 50_000
_CROWD_SEARCHES = 2


@dataclass(frozen=True, eq=False)
class Survey:
    """The judged pairs around some rows, from which clustering learns what the table is like.

    Args:
        size: How many distinct rows the table has.
        queries: Those whose neighbours were looked for.
        chance_counts: For each of the pairs' `levels`, how many random pairs have each level.
        kinds: What each of those columns is taken for.
    """

    size: int
    queries: Ints
    pairs: RowPairs
    chance_counts: Floats
    kinds: tuple[str, ...]


class PairFinder(ABC):
    """Surveys a table, and then gathers the judged pairs of any of its rows.

    Attributes:
        pairs: Those so far.
    """

    scorer: RowScorer
    survey: Survey
    pairs: RowPairs
    _searched: Mask

    @staticmethod
    def of(rows: Entities, kinds: Mapping[str, str], *, whole: bool) -> "PairFinder":
        """Return the one that suits a table's distinct rows.

        Args:
            kinds: What the user says that some columns hold.
            whole: Whether all rows will be searched, so that a small table need not be sampled.
        """
        spread = evenly(len(rows), SAMPLE_ROWS)
        sample = rows.take(spread)
        naming = find_naming(sample, sample)[0]
        rows = copy(naming.applied(rows))
        rows.origin = replace(rows.origin, rows=None)
        values = ValueCounts.of(rows.take(spread), len(rows))
        if len(rows) > LARGE_ROWS:
            return _KeyFinder(rows, naming, kinds, values)
        return _ExactFinder(rows, naming, kinds, values, whole)

    def search(self, rows: Ints) -> None:
        """Add the neighbours of these rows."""
        if len(rows := rows[~self._searched[rows]]):
            self._searched[rows] = True
            self._add(*self._near(rows))

    def partners(self, rows: Ints) -> Ints:
        """Return the rows that may well be duplicates of these."""
        pairs = self.pairs.take(may_join(self.pairs))
        return np.append(
            pairs.right[np.isin(pairs.left, rows)], pairs.left[np.isin(pairs.right, rows)]
        )

    def completed(self) -> RowPairs:
        """Add the pairs that the search is blind to, and return all."""
        self._add(*introduced(self.pairs))
        return self.pairs

    @abstractmethod
    def _near(self, rows: Ints) -> tuple[Ints, Ints]: ...

    def _surveyed(self, queries: Ints, pairs: RowPairs) -> None:
        self.pairs, judge = pairs.take(pairs.left != pairs.right), self.scorer.judge
        size = len(self.scorer.rows)
        self._searched = np.zeros(size, bool)
        self._searched[queries] = True
        self.survey = Survey(size, queries, self.completed(), judge.chance_counts, judge.kinds)

    def _add(self, left: Ints, right: Ints) -> None:
        size = len(self._searched)
        left, right = new_pairs(size, (left, right), (self.pairs.left, self.pairs.right))
        if self.scorer.whole is None:  # so that a row is folded for few steps
            order = np.argsort(components(size, left, right)[left], kind="stable")
            left, right = left[order], right[order]
        self.pairs = RowPairs.concat([self.pairs, *self.scorer(left, right)])


def may_join(pairs: RowPairs) -> Mask:
    """Mark the plausible pairs, and those of like names with nothing in conflict."""
    calm = (pairs.levels[:, 0] >= ALIKE_NAMES) & ~pairs.conflicts.any(axis=1)
    return np.asarray(calm | (pairs.own > PLAUSIBLE))


def introduced(pairs: RowPairs) -> tuple[Ints, Ints]:
    """Return the pairs of each row's best partners. They lie within the pairs' components."""
    likely = pairs.own > PLAUSIBLE
    return partners_of_partners(pairs.left[likely], pairs.right[likely], pairs.own[likely])


def _at_least_one(size: int, left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """Any pair will do to find what the columns hold."""
    left, right = new_pairs(size, (left, right))
    return (left, right) if len(left) else (np.array([0]), np.array([size - 1]))


class _ExactFinder(PairFinder):
    def __init__(
        self,
        rows: Entities,
        naming: Naming,
        kinds: Mapping[str, str],
        values: ValueCounts,
        whole: bool,
    ) -> None:
        held = hold_whole(rows, naming)
        self._search, self._done = VectorSearch(held.views), 0
        queries = evenly(len(rows), len(rows) if whole else SAMPLE_QUERIES)
        found = _at_least_one(len(rows), *self._near(queries))
        judge, pairs = RowJudge.fit(held, *found, kinds, values)
        self.scorer = RowScorer(judge, rows, held)
        self._surveyed(queries, pairs)

    def completed(self) -> RowPairs:
        if self._done < len(searched := np.flatnonzero(self._searched)):
            self._done = len(searched)
            for _ in range(_CROWD_SEARCHES):
                likely = self.pairs.take(may_join(self.pairs))
                groups = components(len(self._searched), likely.left, likely.right)
                self._add(*beyond_crowds(self._search, groups, searched))
            super().completed()
        return self.pairs

    def _near(self, rows: Ints) -> tuple[Ints, Ints]:
        return self._search.near(rows)[:2]


class KeySample:
    """What the keys found for a few rows of a large table.

    Attributes:
        used: The rows that it takes to learn from that.
    """

    def __init__(self, size: int, queries: Ints, found: "Voted") -> None:
        self.size, self._queries, self._found = size, queries, found
        self._pairs = _at_least_one(size, found.rows, found.others)
        self.used = distinct(np.concatenate([queries, *self._pairs]))

    def learn(
        self,
        rows: Entities,
        sketches: Sequence["Sketches"],
        naming: Naming,
        kinds: Mapping[str, str],
        values: ValueCounts,
    ) -> tuple[RowJudge, Survey, "Screen"]:
        """Learn from the `used` rows, given the sketches of those and of evenly spaced ones."""
        from linkwright.linkers.dedupe.key_search import Screen, Voted
        from linkwright.linkers.tables.large.packed_texts import Texts
        from linkwright.linkers.tables.large.sampled import SampledCorpus

        size, found, (left, right), corpus = self.size, self._found, self._pairs, SampledCorpus()
        held = Held.of(self.used, rows, corpus, Texts, naming)
        judge, pairs = RowJudge.fit(held, left, right, kinds, values)
        corpus.close()
        wanted = np.minimum(*found[:2]) * size + np.maximum(*found[:2])
        log_odds = pairs.own[np.searchsorted(left * size + right, wanted)]
        placed = Voted(*held.find(found.rows, found.others), found.figures)
        screen = Screen.fit(sketches[1], sketches[0], placed, log_odds)
        more = new_pairs(size, introduced(pairs), (left, right))
        pairs = RowPairs.concat([pairs, *RowScorer(judge, rows, held)(*more)])
        return judge, Survey(size, self._queries, pairs, judge.chance_counts, judge.kinds), screen


class _KeyFinder(PairFinder):
    def __init__(
        self, rows: Entities, naming: Naming, kinds: Mapping[str, str], values: ValueCounts
    ) -> None:
        from linkwright.linkers.dedupe.key_search import KeySearch

        size, search = len(rows), KeySearch(rows)
        queries = evenly(size, SAMPLE_QUERIES)
        sample = KeySample(size, queries, search.voted(queries))
        sketches = map(search.sketches.take, (sample.used, evenly(size, SAMPLE_ROWS)))
        judge, self.survey, search.screen = sample.learn(
            rows.take(sample.used), tuple(sketches), naming, kinds, values
        )
        # The sample's rows are searched again, so that they are treated like all others.
        self.scorer, self.pairs = RowScorer(judge, rows, None), self.survey.pairs.take(slice(0))
        self._searched = np.zeros(size, bool)
        self._search: KeySearch | None = search

    def _near(self, rows: Ints) -> tuple[Ints, Ints]:
        assert self._search is not None
        found = self._search.near(rows)
        if self._searched.all():  # the index is the largest thing in memory
            self._search = None
        return found
