"""Which relations of two graphs correspond, judged by the nodes matched so far.

After PARIS: Suchanek, Abiteboul and Senellart 2011, "Probabilistic alignment of relations,
instances, and schema".
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from linkwright.core.arrays import Floats, Ints
from linkwright.kernels.groups import distinct, expand_ranges
from linkwright.kernels.sparse_rows import scaled_rows, sparse, unit_sparse_rows
from linkwright.linkers.graphs.sides import Side

_NEGLIGIBLE = 0.03


@dataclass(frozen=True, eq=False)
class RelationMap:
    """How the relations of two graphs meet.

    Args:
        forward: The chance that an edge of a left relation recurs as each right relation.
        backward: The same from right to left.
        affinity: Left by right relations: how far either implies the other.
        left_mirrored: For each left relation, the chance that its edge recurs at all.
    """

    forward: csr_array
    backward: csr_array
    affinity: csr_array
    left_mirrored: Floats
    right_mirrored: Floats


def map_relations(left: Side, right: Side, rows: Ints, columns: Ints) -> RelationMap:
    """Count how often edges between these matched nodes recur on the other side."""
    partner = np.full(left.size, -1)
    partner[rows] = columns
    matched = np.zeros(right.size, bool)
    matched[columns] = True
    ours = np.flatnonzero((partner[left.nodes] >= 0) & (partner[left.neighbours] >= 0))
    wanted = partner[left.nodes[ours]] * right.size + partner[left.neighbours[ours]]
    starts = np.searchsorted(right.keys, wanted)
    hits, theirs = expand_ranges(starts, np.searchsorted(right.keys, wanted, "right") - starts)

    left_tried = _count(left, ours)
    right_tried = _count(right, np.flatnonzero(matched[right.nodes] & matched[right.neighbours]))
    shape = left.relation_count, right.relation_count
    counts = sparse(np.ones(len(hits)), left.relations[ours[hits]], right.relations[theirs], shape)
    # Few seeds are seldom neighbours. Until some are, relations that the same nodes have will do.
    uses = (unit_sparse_rows(csr_array(p.T)) for p in (left.profile[rows], right.profile[columns]))
    hunch = csr_array(next(uses) @ next(uses).T).power(2) / 2
    # What holds of two relations holds of their inverses.
    ours_back, theirs_back = (np.roll(np.arange(count), count // 2) for count in shape)
    inverted: Any = csr_array(hunch)[ours_back][:, theirs_back]
    hunch = hunch.maximum(inverted)
    forward = scaled_rows(counts + hunch, 1 / (left_tried + 1))
    backward = scaled_rows((counts + hunch).T, 1 / (right_tried + 1))
    affinity = forward.maximum(backward.T)
    return RelationMap(
        _pruned(forward),
        _pruned(backward),
        _pruned(affinity),
        (_count(left, ours[distinct(hits)]) + 0.5) / (left_tried + 1),
        (_count(right, distinct(theirs)) + 0.5) / (right_tried + 1),
    )


def _count(side: Side, edges: Ints) -> Floats:
    return np.bincount(side.relations[edges], minlength=side.relation_count).astype(float)


def _pruned(matrix: csr_array) -> csr_array:
    matrix.data[matrix.data < _NEGLIGIBLE] = 0
    matrix.eliminate_zeros()
    return matrix
