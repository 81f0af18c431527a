"""The evidence for a pair of nodes."""

from dataclasses import dataclass

import numpy as np

from linkwright.core.arrays import Floats
from linkwright.core.entities import Entities
from linkwright.core.entity import Entity
from linkwright.core.explanations import Account, Evidence
from linkwright.linkers.graphs.alignment import Alignment
from linkwright.linkers.graphs.sides import Side
from linkwright.linkers.graphs.structure import SharedEdges, shared_edges
from linkwright.pipeline import explaining as parts
from linkwright.text.normalise import local_name

_MOST_NEIGHBOURS = 8
_DETAILS = {
    "neighbours that do not match": "some neighbours are matched, but not to the other's",
    "degrees differ": "one has more edges than the other, for its graph",
    "broken rules": "an edge is missing whose relation nearly always recurs in the other graph",
    "matches two edges away": "how far the neighbours' neighbours are matched",
    "same kinds of relation": "how alike their mixes of relations are",
    "same kinds of neighbour": "how alike their neighbours' mixes of relations are",
}


@dataclass(frozen=True, eq=False)
class NodeExplainer:
    """Reads the last round's terms, and shares those of the neighbours out among them."""

    alignment: Alignment

    def __call__(self, source: Entity, target: Entity, score: float) -> Account | None:
        aligned = self.alignment
        pairs = parts.ScoredPairs(aligned.source, aligned.target, aligned.rows, aligned.columns)
        pair = pairs.find(source, target)
        if pair is None:
            return None
        row, column = int(aligned.rows[pair]), int(aligned.columns[pair])
        terms, evidence = parts.at(aligned.terms, pair), []
        if amount := parts.take(terms, "names", "names are expected"):
            names = parts.versus(*aligned.closest_names(row, column))
            evidence.append(Evidence("name", names, amount))
        if amount := parts.take(terms, *(name for name in terms if name.startswith("values"))):
            values = _values(aligned.left, row), _values(aligned.right, column)
            evidence.append(Evidence("values", parts.versus(*values), amount))
        edges = shared_edges(aligned.left, aligned.right, *aligned.scored_by, row, column)
        if len(edges.ours):
            by_relation = parts.take(terms, "same relation to a matched neighbour")
            anyhow = parts.take(terms, "matched neighbours", "share of neighbours that match")
            amounts = by_relation * _shares(edges.by_relation) + anyhow * _shares(edges.anyhow)
            evidence += self._neighbours(edges, amounts)
        evidence += parts.remaining(terms, _DETAILS)
        return parts.contested(evidence, aligned.intercept, aligned.competition.head_start)

    def _neighbours(self, edges: SharedEdges, amounts: Floats) -> list[Evidence]:
        """Give one piece for each two matched neighbours, named by their weightiest edges."""
        aligned = self.alignment
        left, right = aligned.left, aligned.right
        order = np.argsort(-amounts, kind="stable")
        ours, theirs = edges.ours[order], edges.theirs[order]
        keys = left.neighbours[ours] * right.size + right.neighbours[theirs]
        _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
        totals = np.bincount(groups, amounts[order])
        ranked, pieces = np.argsort(-totals, kind="stable"), []
        for group in ranked[:_MOST_NEIGHBOURS]:
            edge, twin = ours[firsts[group]], theirs[firsts[group]]
            near, far = left.neighbours[edge], right.neighbours[twin]
            detail = f"{_edge(left, aligned.source, edge)} ~ {_edge(right, aligned.target, twin)}"
            if near < left.things:
                ids = left.ids[near], right.ids[far]
                pieces.append(Evidence("neighbour", detail, float(totals[group]), ids))
            else:
                pieces.append(Evidence("value", detail, float(totals[group])))
        if len(rest := ranked[_MOST_NEIGHBOURS:]):
            more = f"{len(rest):,} more neighbours and values"
            pieces.append(Evidence("other matches", more, float(totals[rest].sum())))
        return pieces


def _shares(weights: Floats) -> Floats:
    return np.asarray(weights / (weights.sum() or 1))


def _values(side: Side, node: int) -> list[str]:
    return side.literals.filter(node=node)["value"].unique(maintain_order=True).to_list()


def _edge(side: Side, entities: Entities, edge: int) -> str:
    inverse, relation = divmod(int(side.relations[edge]), side.relation_count // 2)
    name, node = local_name(side.relation_names[relation]), int(side.neighbours[edge])
    if node >= side.things:
        return f"{name} {parts.quoted(side.values[node - side.things])}"
    label = parts.quoted(parts.name_of(entities, side.ids[node]))
    return f"{label} {name} (this)" if inverse else f"{name} {label}"
