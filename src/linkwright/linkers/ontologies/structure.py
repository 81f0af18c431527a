"""Whether the neighbours of two terms are linked too.

After Melnik et al. 2002, "Similarity flooding", with one figure for each kind of neighbour.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array, hstack

from linkwright.core import ontology
from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.core.entities import Entities
from linkwright.kernels.sparse_topk import pair_products

_ABOVE = ontology.SUBCLASS_OF, ontology.SUBPROPERTY_OF, ontology.INSTANCE_OF
SCHEMA = (
    *_ABOVE,
    *(ontology.DOMAIN, ontology.RANGE, ontology.INVERSE_OF),
    *(ontology.DISJOINT_WITH, ontology.EQUIVALENT_CLASS),
)
_DECAY = 0.5
_STEPS = 3
_MOST_EDGES_ONWARD = 50
_SMOOTHING = 0.25


@dataclass(frozen=True, eq=False)
class Neighbours:
    """For each kind of neighbour, how near each entity is to each other one, from 0 to 1."""

    kinds: dict[str, csr_array]

    @classmethod
    def of(cls, side: Entities, *, blind: bool = False, apart: Mask | None = None) -> "Neighbours":
        """Read a side's graph. With `blind`, or with no graph, nothing has a neighbour.

        Args:
            apart: Instances of which only the classes are read.
        """
        size, graph = len(side), None if blind else side.graph
        heads = relations = tails = np.zeros(0, np.int64)
        names: list[str] = []
        if graph is not None:
            places = np.array([side.positions.get(node, -1) for node in graph.nodes], np.int64)
            heads, relations, tails = graph.triples.T
            heads, tails, names = places[heads], places[tails], graph.relations
        inside = (heads >= 0) & (tails >= 0) & (heads != tails)

        def among(*wanted: str) -> Mask:
            return np.isin(relations, [i for i, name in enumerate(names) if name in wanted])

        if apart is not None:
            inside &= ~apart[tails] & (~apart[heads] | among(ontology.INSTANCE_OF))

        def edges(kept: Mask) -> csr_array:
            cells = heads[kept & inside], tails[kept & inside]
            return csr_array((np.ones(len(cells[0])), cells), (size, size)).sign()

        # One ontology's part is often the other's subclass, so both count as being below.
        ancestors = _walks(edges(among(*_ABOVE) | ~among(*SCHEMA)))
        superclasses = _walks(edges(among(*_ABOVE)))
        upward = csr_array(eye_array(size) + _DECAY * superclasses)
        inverse = edges(among(ontology.INVERSE_OF))
        inverse = csr_array(inverse.maximum(inverse.T))
        domains, ranges = edges(among(ontology.DOMAIN)), edges(among(ontology.RANGE))
        domains, ranges = domains.maximum(inverse @ ranges), ranges.maximum(inverse @ domains)
        kinds = {
            "ancestors": ancestors,
            "descendants": ancestors.T,
            "subclasses": superclasses.T,
            "domains": (domains @ upward).minimum(1),
            "ranges": (ranges @ upward).minimum(1),
            "properties": domains.maximum(ranges).T.maximum(inverse),
        }
        return cls({kind: csr_array(near) for kind, near in kinds.items()})

    @property
    def has_ends(self) -> Mask:
        """Marks the properties with a stated domain or range."""
        return np.asarray((self.kinds["domains"] + self.kinds["ranges"]).sum(axis=1) > 0)

    @property
    def is_leaf(self) -> Mask:
        """Marks the terms with no subclass or instance."""
        return np.asarray(self.kinds["subclasses"].sum(axis=1) == 0)

    @property
    def context(self) -> csr_array:
        """The terms whose names a term's own name may leave unsaid."""
        kinds = self.kinds
        return csr_array(kinds["ancestors"] + kinds["domains"] + kinds["ranges"] >= _DECAY)


def agreement(
    source: Neighbours, target: Neighbours, links: csr_array, rows: Ints, columns: Ints
) -> dict[str, Floats]:
    """Say how far each pair's linked neighbours are linked to each other, or to other terms.

    Args:
        links: The probability that each source is each target.
    """
    found = {}
    for kind, left in source.kinds.items():
        right = target.kinds[kind]
        shared = pair_products(csr_array(left @ links), right, rows, columns)
        at_source = (left.power(2) @ links.sum(axis=1))[rows]
        at_target = (right.power(2) @ links.sum(axis=0))[columns]
        scale = np.sqrt((at_source + _SMOOTHING) * (at_target + _SMOOTHING))
        found[f"linked {kind}"] = shared / scale
        found[f"other {kind}"] = np.maximum(np.sqrt(at_source * at_target) - shared, 0) / scale
    found["linked ends"] = np.sqrt(found["linked domains"] * found["linked ranges"])
    return found


def near_links(
    source: Neighbours, target: Neighbours, links: csr_array
) -> tuple[csr_array, csr_array]:
    """Return vectors whose product is large for two terms with linked neighbours."""
    left = hstack([near @ links for near in source.kinds.values()], format="csr")
    linked = diags_array(links.sum(axis=0))
    right = hstack([near @ linked for near in target.kinds.values()], format="csr")
    return csr_array(left), csr_array(right)


def _walks(step: csr_array) -> csr_array:
    """Return how near each node is to those a few steps on, itself left out."""
    reached = total = step
    # Walks through a hub would join all that point at it to all that it points at.
    onward = csr_array(diags_array(1.0 * (np.diff(step.indptr) <= _MOST_EDGES_ONWARD)) @ step)
    for length in range(1, _STEPS):
        reached = csr_array(reached @ onward).sign()
        total = csr_array(total.maximum(reached * _DECAY**length))
    return csr_array(total - diags_array(total.diagonal()))
