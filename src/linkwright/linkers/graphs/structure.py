"""What the neighbourhoods of two nodes say, given the nodes matched so far.

Matches spread as labels along edges and relations, after LightEA (Mao, Wang, Wu and Lan 2022).
Labels one edge away stay sparse and exact; those two edges away are randomly projected.
"""

from functools import cached_property, partial
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack

from linkwright.core.arrays import Floats, Ints, Mask, unit_rows
from linkwright.kernels.groups import expand_ranges
from linkwright.kernels.sparse_rows import (
    dense_pair_products,
    scaled_rows,
    sparse,
    unit_sparse_rows,
)
from linkwright.kernels.sparse_topk import pair_products, sparse_top_k
from linkwright.linkers.graphs.relations import map_relations
from linkwright.linkers.graphs.sides import CROWD, Side

_Rows = TypeVar("_Rows", csr_array, Floats)

_LABEL_SIZE = 128
_AGAINST = "neighbours that do not match", "broken rules"
_FEW_EDGES, _TWO_NEIGHBOURS = 2, 1.5
_SURE_MATCH = 0.95
_FAN_GAIN = 12  # even a large fan rules most nodes out
_IMAGINED_NODES = 5  # in a tiny graph, a node's own partner would set the level of chance
# Every round searches four times, and a hub that thousands share says little of any of them.
_search = partial(sparse_top_k, work_per_query=500)


class Neighbourhoods:
    """The left graph's neighbourhoods, rewritten in the right graph's nodes and fans.

    Args:
        matches: Left by right nodes: the chance that they are the same.
    """

    def __init__(self, left: Side, right: Side, matches: csr_array) -> None:
        self.left, self.right, self.matches = left, right, matches
        pairs = matches.tocoo()
        likely = pairs.data > 0.5
        self.relations = map_relations(left, right, pairs.row[likely], pairs.col[likely])
        self.left_matched, self.right_matched = (np.minimum(matches.sum(a), 1) for a in (1, 0))
        rarity = np.minimum(
            left.rarity(left.degrees[pairs.row]), right.rarity(right.degrees[pairs.col])
        )
        rare_matches = sparse(pairs.data * rarity, pairs.row, pairs.col, matches.shape)
        self.neighbours = (left.adjacent @ rare_matches).sorted_indices()
        self.fans = (left.members @ self._fan_matches()).sorted_indices()

    def proposals(self, top_k: int) -> list[tuple[Ints, Ints]]:
        """Return pairs that share neighbours, searching deeper among nodes not yet settled."""
        left, right = self.left, self.right
        ours = csr_array(hstack([self.fans, 0.15 * self.neighbours]))[: left.things]
        theirs = scaled_rows(hstack([right.members, right.adjacent]), (right.degrees + 1) ** -0.25)
        ours, theirs = unit_sparse_rows(ours), theirs[: right.things]
        open_left, open_right = map(np.flatnonzero, self.unsettled)
        anywhere = _search(ours, theirs, top_k // 3 + 1)
        forth = _search(ours[open_left], theirs[open_right], top_k)
        back = _search(theirs[open_right], ours[open_left], top_k // 2 + 1)
        # Where no match has reached yet, an unusual mix of relations may still tell.
        ours, theirs = self._profiles
        lost = open_left[np.diff(self.fans.indptr)[open_left] == 0]
        alike = _search(ours[lost], theirs[open_right], top_k)
        return [
            anywhere[:2],
            (lost[alike[0]], open_right[alike[1]]),
            (open_left[forth[0]], open_right[forth[1]]),
            (open_left[back[1]], open_right[back[0]]),
        ]

    def features(self, rows: Ints, columns: Ints, unlike: Mask | None) -> dict[str, Floats]:
        """Measure each pair's neighbourhoods.

        Args:
            unlike: Marks the pairs whose names differ.
        """
        left, right, relations = self.left, self.right, self.relations
        shared = pair_products(self.neighbours, right.adjacent, rows, columns)
        in_fans = pair_products(self.fans, right.members, rows, columns)
        due = np.array(
            [
                (side.weighted(side.edge_rarity * mirrored[side.relations]) @ matched)[nodes]
                for side, mirrored, matched, nodes in [
                    (left, relations.left_mirrored, self.left_matched, rows),
                    (right, relations.right_mirrored, self.right_matched, columns),
                ]
            ]
        )
        sides, backward = (left, right), _profiles(right, left, relations.backward)
        found = {
            "same relation to a matched neighbour": np.log1p(_FAN_GAIN * in_fans),
            "matched neighbours": np.log1p(2 * shared),
            "share of neighbours that match": np.minimum(shared / (due + 0.3), 1.5).sum(axis=0),
            "neighbours that do not match": np.log1p(np.maximum(due - shared, 0)).sum(axis=0),
            "broken rules": self._broken_rules(rows, columns),
            "matches two edges away": _above_chance(*self._far_labels, sides, rows, columns),
            "same kinds of neighbour": _above_chance(*self._kinds_nearby, sides, rows, columns),
            "same kinds of relation": (
                _above_chance(*self._profiles, sides, rows, columns)
                + _above_chance(*backward, sides[::-1], columns, rows)
            ),
        }
        telling = ~self._only_of_a_kind(rows, columns, unlike, shared > 0, in_fans)
        found |= {name: values * telling for name, values in found.items() if name not in _AGAINST}
        sizes = [np.log1p(side.degrees / side.degrees.mean().clip(1)) for side in (left, right)]
        return found | {"degrees differ": np.abs(sizes[0][rows] - sizes[1][columns])}

    def views(self) -> list[tuple[csr_array | Floats, csr_array | Floats, float]]:
        """Return each side's vectors in several shared spaces, and the weight of each space."""
        right = self.right
        rarity = diags_array(right.rarity(right.fan_sizes) / np.sqrt(right.fan_sizes))
        return [
            (self.fans, csr_array(right.members @ rarity), 1.0),
            (self.neighbours, right.weighted(right.rarity(right.degrees)[right.neighbours]), 0.7),
            (*self._far_labels, 0.5),
            (*self._profiles, 0.5),
        ]

    @cached_property
    def unsettled(self) -> tuple[Mask, Mask]:
        """Marks each side's nodes, other than values, that have no sure match."""
        ours, theirs = (self.matches.max(axis=axis).toarray() < _SURE_MATCH for axis in (1, 0))
        return ours[: self.left.things], theirs[: self.right.things]

    @cached_property
    def _far_labels(self) -> tuple[Floats, Floats]:
        random = np.random.default_rng(0)
        labels = random.standard_normal((self.right.size, _LABEL_SIZE), dtype=np.float32)
        return (
            unit_rows(self.left.two_hops(self.matches @ labels)),
            unit_rows(self.right.two_hops(labels * self.right_matched[:, None])),
        )

    @cached_property
    def _profiles(self) -> tuple[csr_array, csr_array]:
        return _profiles(self.left, self.right, self.relations.forward)

    @cached_property
    def _kinds_nearby(self) -> tuple[Floats, Floats]:
        random = np.random.default_rng(0)
        labels = random.standard_normal((self.right.relation_count, _LABEL_SIZE), dtype=np.float32)
        return (
            unit_rows(self.left.one_hop(self._profiles[0] @ labels)),
            unit_rows(self.right.one_hop(self._profiles[1] @ labels)),
        )

    def _only_of_a_kind(
        self, rows: Ints, columns: Ints, unlike: Mask | None, near: Mask, in_fans: Floats
    ) -> Mask:
        """Mark the pairs that are at most of one class, or in one crowd under unlike names.

        Args:
            near: Marks the pairs that have a matched neighbour.
            in_fans: How small the fans are that each pair shares.
        """
        left, right = self.left, self.right
        idle: Mask = ~near & (left.bare[rows] | right.bare[columns])
        if left.classified.any() and right.classified.any():
            facts = ~left.classified, ~right.classified
            idle[near] = self._shared(rows[near], columns[near], *facts) == 0
        if unlike is not None:
            # Nodes with more edges have more to show, if only two edges away.
            plain = unlike & (np.maximum(left.degrees[rows], right.degrees[columns]) <= _FEW_EDGES)
            crowd = plain & near & (in_fans < CROWD**-0.5)
            idle[crowd] |= self._shared(rows[crowd], columns[crowd], True, True) < _TWO_NEIGHBOURS
            # To be in two different crowds says still less.
            idle |= plain & ~near & (left.crowded[rows] | right.crowded[columns])
        return idle

    def _shared(self, rows: Ints, columns: Ints, ours: Mask | bool, theirs: Mask | bool) -> Floats:
        """Count each pair's matched neighbours, along the marked edges."""
        near = csr_array(
            self.left.weighted(np.asarray(ours, float)) @ self.matches
        ).sorted_indices()
        return pair_products(near, self.right.weighted(np.asarray(theirs, float)), rows, columns)

    def _fan_matches(self) -> csr_array:
        """Pair the fans whose hubs match and whose relations correspond."""
        left, right = self.left, self.right
        fans, hubs = _entries(self.matches, left.fan_hubs)
        options, kinds = _entries(self.relations.affinity, left.fan_relations[fans])
        fans, hubs = fans[options], hubs[options]
        keys = self.matches.indices[hubs].astype(np.int64) * right.relation_count
        keys += self.relations.affinity.indices[kinds]
        others = np.searchsorted(right.fan_keys, keys)
        found = np.append(right.fan_keys, -1)[others] == keys
        fans, others = fans[found], others[found]
        strength = self.matches.data[hubs[found]] * self.relations.affinity.data[kinds[found]]
        crowd = np.maximum(left.fan_sizes[fans], right.fan_sizes[others])
        return sparse(
            strength / crowd**0.5, fans, others, (len(left.fan_keys), len(right.fan_keys))
        )

    def _broken_rules(self, rows: Ints, columns: Ints) -> Floats:
        """Weigh the edges that do not recur although their relation nearly always does."""
        total = np.zeros(len(rows))
        for own, other, matches, mirrored, nodes, partners in [
            (self.left, self.right, self.matches, self.relations.left_mirrored, rows, columns),
            (
                self.right,
                self.left,
                self.matches.T.tocsr(),
                self.relations.right_mirrored,
                columns,
                rows,
            ),
        ]:
            surprise = own.weighted(np.maximum(-np.log1p(-mirrored) - 1.5, 0)[own.relations])
            surprise.eliminate_zeros()
            expected = csr_array(surprise @ matches).sorted_indices()
            due = (surprise @ np.minimum(matches.sum(axis=1), 1))[nodes]
            met = pair_products(expected, other.adjacent, nodes, partners)
            total += np.log1p(np.maximum(due - met, 0))
        return total


class SharedEdges(NamedTuple):
    """Pairs of edges that lead two nodes to matched neighbours, and their parts in two sums.

    Args:
        by_relation: In the sum behind `same relation to a matched neighbour`.
        anyhow: In the sum behind `matched neighbours`.
    """

    ours: Ints
    theirs: Ints
    by_relation: Floats
    anyhow: Floats


def shared_edges(
    left: Side, right: Side, matches: csr_array, affinity: csr_array, row: int, column: int
) -> SharedEdges:
    """Take apart what `Neighbourhoods.features` sums for one pair."""
    ours, theirs = (
        np.arange(*np.searchsorted(side.nodes, [node, node + 1]))
        for side, node in ((left, row), (right, column))
    )
    found = matches[left.neighbours[ours]][:, right.neighbours[theirs]].tocoo()
    ours, theirs = ours[found.row], theirs[found.col]
    if not len(ours):
        return SharedEdges(ours, theirs, found.data, found.data)
    crowds, rarities = [], []
    for side, edges in (left, ours), (right, theirs):
        keys = side.neighbours[edges] * side.relation_count + side.relations[edges]
        crowds.append(side.fan_sizes[np.searchsorted(side.fan_keys, keys)])
        rarities.append(side.rarity(side.degrees[side.neighbours[edges]]))
    shares = left.shares[ours] * right.shares[theirs]
    alike = affinity[left.relations[ours], right.relations[theirs]]
    by_relation = found.data * alike * np.sqrt(shares / np.max(crowds, axis=0))
    return SharedEdges(ours, theirs, by_relation, found.data * shares * np.min(rarities, axis=0))


def _above_chance(
    ours: _Rows, theirs: _Rows, sides: tuple[Side, Side], rows: Ints, columns: Ints
) -> Floats:
    """Return each pair's cosine, less what its two nodes have with just any node."""
    our_mean, their_mean = (
        vectors[: side.things].sum(axis=0) / (side.things + _IMAGINED_NODES)
        for vectors, side in zip((ours, theirs), sides, strict=True)
    )
    chance = ((ours @ their_mean)[rows] + (theirs @ our_mean)[columns]) / 2
    if isinstance(ours, csr_array):
        return np.asarray(pair_products(ours, theirs, rows, columns) - chance)
    return np.asarray(dense_pair_products(ours, theirs, rows, columns) - chance)


def _entries(matrix: csr_array, rows: Ints) -> tuple[Ints, Ints]:
    return expand_ranges(matrix.indptr[rows], np.diff(matrix.indptr)[rows])


def _profiles(own: Side, other: Side, mapping: csr_array) -> tuple[csr_array, csr_array]:
    """Return both sides' bags of relations in the other's terms, less those with no counterpart."""
    known = np.minimum(mapping.sum(axis=0), 1)
    return (
        unit_sparse_rows(csr_array(own.profile @ mapping @ diags_array(other.relation_rarity))),
        unit_sparse_rows(csr_array(other.profile @ diags_array(known * other.relation_rarity))),
    )
