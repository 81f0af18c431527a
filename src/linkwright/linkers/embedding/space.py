"""The vectors that a fit leaves behind, and the search among them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linkwright.blocking.base import BlockingStrategy
from linkwright.core.arrays import Floats, Hits, Ints
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError
from linkwright.core.source import EntitySource
from linkwright.kernels.dense_topk import dense_top_k
from linkwright.kernels.groups import best_per_group

_PAIRS_AT_ONCE = 8192
_CSLS_NEIGHBOURS = 10
# Between unit vectors the two distances all but agree, and a search by cosine is far quicker.
_SHORTLIST = 30


@dataclass(frozen=True, eq=False)
class Side:
    """One side's vectors, by id."""

    name: str
    positions: dict[str, int]
    vectors: Floats

    def locate(self, ids: Iterable[str]) -> Ints:
        try:
            return np.array([self.positions[id_] for id_ in ids], np.int64)
        except KeyError as error:
            raise LinkwrightError(
                f"{error} is not an id of the {self.name} that this linker was fitted on"
            ) from None

    def embed(self, ids: Iterable[str]) -> Floats:
        return self.vectors[self.locate(ids)]


@dataclass(frozen=True, eq=False)
class Space(BlockingStrategy):
    """Proposes each seed's partner, and for other sources the nearest targets that are free."""

    source: Side
    target: Side
    seeds: Ints
    top_k: int

    MEASURE = "cosine", "of two vectors learnt from the edges and the known links"
    ranked = True

    def candidates(self, source: Entities, target: Entities | EntitySource) -> Candidates:
        if not isinstance(target, Entities):
            raise LinkwrightError("graph embeddings need the target's entities, not a source")
        left, right = self.source.locate(source.ids), self.target.locate(target.ids)
        queries, pool = self.source.vectors[left], self.target.vectors[right]
        asked = np.flatnonzero(queries.any(axis=1) & ~np.isin(left, self.seeds[:, 0]))
        free = np.flatnonzero(pool.any(axis=1) & ~np.isin(right, self.seeds[:, 1]))
        rows, columns, scores = self._search(left[asked], right[free])
        given = self.seeds[np.isin(self.seeds[:, 0], left) & np.isin(self.seeds[:, 1], right)]
        return Candidates.from_pairs(
            source,
            target,
            np.concatenate((asked[rows], _places(given[:, 0], left))),
            np.concatenate((free[columns], _places(given[:, 1], right))),
            np.concatenate((scores, np.ones(len(given)))),
        )

    def scores(self, candidates: Candidates) -> Floats:
        """Return each pair's score."""
        rows = self.source.locate(candidates.source.ids)[candidates.sources]
        columns = self.target.locate(candidates.target.ids)[candidates.targets]
        return np.round(self._scores(rows, columns), 6)

    def _search(self, asked: Ints, free: Ints) -> Hits:
        return dense_top_k(self.source.vectors[asked], self.target.vectors[free], self.top_k)

    def _scores(self, rows: Ints, columns: Ints) -> Floats:
        return _paired(np.vecdot, self.source.vectors, self.target.vectors, rows, columns)


class ManhattanSpace(Space):
    """Scores by Manhattan distance with CSLS (Conneau et al. 2018), which marks down hubs."""

    MEASURE = "nearness", "of two vectors made from the names and the neighbours"

    def _search(self, asked: Ints, free: Ints) -> Hits:
        queries, pool = self.source.vectors[asked], self.target.vectors[free]
        rows, columns, _ = dense_top_k(queries, pool, max(self.top_k, _SHORTLIST))
        scores = self._scores(asked[rows], free[columns])
        best = best_per_group(rows, scores, columns, self.top_k)
        return rows[best], columns[best], scores[best]

    def _scores(self, rows: Ints, columns: Ints) -> Floats:
        apart = _paired(_manhattan, self.source.vectors, self.target.vectors, rows, columns)
        return self._usual_distances[0][rows] + self._usual_distances[1][columns] - 2 * apart

    @cached_property
    def _usual_distances(self) -> list[Floats]:
        """Return each entity's mean distance to the nearest of the other side that are free."""
        sides = self.source.vectors, self.target.vectors
        means: list[Floats] = []
        for own, other, taken in zip(sides, sides[::-1], self.seeds.T[::-1], strict=True):
            pool = np.delete(other, taken, axis=0)
            pool = pool[pool.any(axis=1)]
            rows, columns, _ = dense_top_k(own, pool, _SHORTLIST)
            apart = _paired(_manhattan, own, pool, rows, columns)
            best = best_per_group(rows, -apart, columns, _CSLS_NEIGHBOURS)
            counts = np.bincount(rows[best], minlength=len(own))
            means.append(np.bincount(rows[best], apart[best], len(own)) / np.maximum(counts, 1))
        return means


def _manhattan(left: Floats, right: Floats) -> Floats:
    return np.asarray(np.abs(left - right).sum(axis=1))


def _paired(
    measure: Callable[[Floats, Floats], Floats],
    left: Floats,
    right: Floats,
    rows: Ints,
    columns: Ints,
) -> Floats:
    values = np.zeros(len(rows))
    for start in range(0, len(rows), _PAIRS_AT_ONCE):
        some = slice(start, start + _PAIRS_AT_ONCE)
        values[some] = measure(left[rows[some]], right[columns[some]])
    return values


def _places(wanted: Ints, among: Ints) -> Ints:
    order = np.argsort(among)
    return order[np.searchsorted(among, wanted, sorter=order)]
