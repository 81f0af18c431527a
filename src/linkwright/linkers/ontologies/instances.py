"""The instances beside a schema, which the graph aligner suits if they have facts of their own."""

from dataclasses import dataclass

import numpy as np

from linkwright.core import ontology
from linkwright.core.arrays import Mask
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.entity import Entity
from linkwright.core.explanations import Account
from linkwright.linkers.ontologies.alignment import KINDS, kinds_of
from linkwright.linkers.ontologies.structure import SCHEMA
from linkwright.pipeline.deciding import with_log_odds

_SHARE_WITH_FACTS = 0.5


def instances_with_facts(source: Entities, target: Entities) -> tuple[Mask, Mask] | None:
    """Mark each side's instances, if on both sides most have values or relations.

    Instances with only a name and a class are more like terms, and are aligned with them.
    """
    ours, theirs = _instances(source), _instances(target)
    return (ours, theirs) if _have_facts(source, ours) and _have_facts(target, theirs) else None


def joined(first: Candidates, second: Candidates) -> Candidates:
    """Return the pairs of both, each with its own log-odds and explanation."""
    second = second.keep(~second.contains(first.sources, first.targets))
    rows, columns, scores = (
        np.append(getattr(first, name), getattr(second, name))
        for name in ("sources", "targets", "scores")
    )
    both = Candidates.from_pairs(first.source, first.target, rows, columns, scores)
    return with_log_odds(both, both.scores).explained_by(EitherExplainer(first, second))


@dataclass(frozen=True, eq=False)
class EitherExplainer:
    """Explains a pair as the first candidates do if it is among them, and else as the second."""

    first: Candidates
    second: Candidates

    def __call__(self, source: Entity, target: Entity, score: float) -> Account | None:
        first = self.first
        row = first.source.positions[source.id]
        own = first.targets[first.offsets[row] : first.offsets[row + 1]]
        explainer = (first if first.target.positions[target.id] in own else self.second).explainer
        return explainer and explainer(source, target, score)


def _instances(side: Entities) -> Mask:
    kinds = kinds_of(side)
    unstated = (kinds < 0) & (side.origin.kind == "graph")
    return np.asarray((kinds == KINDS.index(ontology.INDIVIDUAL)) | unstated)


def _have_facts(side: Entities, instances: Mask) -> bool:
    graph = side.graph
    if graph is None or not instances.any():
        return False
    facts = graph.edge_table()
    facts = facts.filter(~facts["relation"].is_in(SCHEMA))
    ids = side.table["id"].filter(instances)
    described = np.zeros(len(ids), bool)
    for nodes in facts["head"], facts["tail"], graph.literal_table()["node"]:
        described |= ids.is_in(nodes.implode()).to_numpy()
    return bool(described.mean() >= _SHARE_WITH_FACTS)
