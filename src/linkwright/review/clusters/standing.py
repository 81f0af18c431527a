"""The clusters as they stand under a person's decisions, and as a page shows them."""

from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from linkwright.core.arrays import Ints
from linkwright.core.candidates import Candidates
from linkwright.linkers.dedupe.result import Clusters
from linkwright.review import display
from linkwright.review.clusters.groups import Groups

_NEAR_MISS = 0.01
_MOST_ROWS, _MOST_NEIGHBOURS = 50, 9


class Standing:
    """One state of a review. A cluster goes by the id of its first row.

    Args:
        base: The clusters as they were last made.
        cluster: Each row's cluster now.
    """

    def __init__(self, base: Clusters, cluster: Ints, groups: Groups) -> None:
        self._rows, self._cluster, self._groups = base.rows, cluster, groups
        self._pairs: Candidates = base.pairs
        self.sizes = np.bincount(cluster)
        positions, chances = self._rows.positions, base.probability.copy()
        self.confirmed = np.zeros(len(cluster), bool)
        for id_ in groups.of.keys() | groups.apart.keys():
            row, size = positions[id_], self.sizes[cluster[positions[id_]]]
            if id_ in groups.whole and size == len(groups.of[id_]):
                self.confirmed[row], chances[row] = True, 1
            elif size == 1:
                open_ = [p for p, _, other in self._near(id_) if not self._is_apart(id_, other)]
                chances[row] = 1 - max(open_, default=0)
        self.clusters = base.with_clusters(cluster, chances)
        self._least = np.ones(len(self.sizes))
        np.minimum.at(self._least, cluster, chances)

    @cached_property
    def firsts(self) -> Ints:
        """The first row of each cluster, the least certain first."""
        firsts = np.sort(np.unique(self._cluster, return_index=True)[1])
        return np.asarray(firsts[np.argsort(self._least[self._cluster[firsts]], kind="stable")])

    @cached_property
    def queue(self) -> list[str]:
        """The unconfirmed clusters that have several rows, or might have."""
        own = self._cluster[self.firsts]
        doubtful = (self.sizes[own] > 1) | (self._least[own] <= 1 - _NEAR_MISS)
        return self.ids(self.firsts[doubtful & ~self.confirmed[self.firsts]])

    def ids(self, rows: Ints | list[int]) -> list[str]:
        """Return the ids of rows."""
        return self._rows.table["id"].gather(rows).to_list()

    def leaders(self, ids: list[str]) -> list[str]:
        """Return the clusters of these rows, each once."""
        first = np.zeros(len(self.sizes), np.int64)
        first[self._cluster[self.firsts]] = self.firsts
        rows = [self._rows.positions[id_] for id_ in ids]
        return list(dict.fromkeys(self.ids(first[self._cluster[rows]])))

    def members(self, id: str) -> list[str]:
        """Return the rows of a row's cluster."""
        return self.ids(self._members(id))

    def probability(self, id: str) -> float:
        """Return that of the least certain row in a row's cluster."""
        return float(self._least[self._cluster[self._rows.positions[id]]])

    def line(self, id: str) -> dict[str, Any]:
        """Return a cluster's name, number, size and state."""
        row = self._rows.positions[id]
        number, size = int(self._cluster[row]), int(self.sizes[self._cluster[row]])
        return {
            "id": id,
            "label": self._rows.names[row] or id,
            "cluster": number,
            "size": size,
            "detail": f"cluster {number} · {size:,} row{'s' * (size > 1)}",
            "probability": self.probability(id),
            "decision": "accepted" if self.confirmed[row] else None,
        }

    def item(self, id: str) -> dict[str, Any]:
        """Return a row's cluster with its rows, and the nearest other clusters as `candidates`."""
        nearest: dict[int, dict[str, Any]] = {}
        for chance, ours, theirs in self._near(id):
            number = self._cluster[self._rows.positions[theirs]]
            if number not in nearest and len(nearest) < _MOST_NEIGHBOURS:
                found = {"probability": chance, "nearest": [ours, theirs]}
                nearest[number] = self.candidate(theirs, id) | found
        candidates = sorted(nearest.values(), key=lambda each: each["decision"] is not None)
        return self._shown(id, id) | {"columns": self._cells.columns, "candidates": candidates}

    def candidate(self, id: str, beside: str) -> dict[str, Any]:
        """Return a row's cluster, as one that another's might be merged with."""
        decision = "rejected" if self._is_apart(beside, id) else None
        own = {"decision": decision, "probability": None, "nearest": [beside, id]}
        return self._shown(id, beside) | own

    def _shown(self, id: str, beside: str) -> dict[str, Any]:
        """Mark in each row the words that the surest row of the other's cluster lacks."""
        chances, members, others = self.clusters.probability, *map(self._members, (id, beside))
        shown = members[np.argsort(chances[members], kind="stable")][:_MOST_ROWS]
        surest = self._cells.row(int(others[np.argmax(chances[others])]))
        rows = [
            {
                "id": self._rows.ids[row],
                "probability": float(chances[row]),
                "cells": display.cells(self._cells.row(row), surest),
            }
            for row in sorted(shown.tolist(), key=lambda row: (-chances[row], row))
        ]
        return self.line(self._rows.ids[members[0]]) | {"rows": rows}

    @cached_property
    def _cells(self) -> pl.DataFrame:
        origin = self._rows.origin
        assert origin.rows is not None and origin.id_column is not None
        return origin.rows.drop(origin.id_column)

    def _members(self, id: str) -> Ints:
        return np.flatnonzero(self._cluster == self._cluster[self._rows.positions[id]])

    def _is_apart(self, id: str, other: str) -> bool:
        apart = self._groups.apart
        theirs = set(self.members(other)) if apart else set()
        return any(apart.get(member, set()) & theirs for member in self.members(id))

    def _near(self, id: str) -> list[tuple[float, str, str]]:
        """Return the judged pairs that lead out of a row's cluster, the likeliest first."""
        pairs, members, ids = self._pairs, self._members(id), self._rows.ids
        assert pairs.probabilities is not None
        own = np.concatenate([np.arange(*pairs.offsets[row : row + 2]) for row in members])
        own = own[self._cluster[pairs.targets[own]] != self._cluster[members[0]]]
        return [
            (float(pairs.probabilities[pair]), ids[pairs.sources[pair]], ids[pairs.targets[pair]])
            for pair in own[np.argsort(-pairs.scores[own], kind="stable")].tolist()
        ]
