"""A node of a graph or a term of an ontology, with what stands around it put into words."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from linkwright.core import ontology
from linkwright.core.entities import Entities
from linkwright.core.entity import Entity, description_text, label_texts
from linkwright.formats.graphs.fragments import readable_name

# What the other end of an edge is to its head, and to its tail.
_HEADINGS = {
    ontology.SUBCLASS_OF: ("parents", "children"),
    ontology.SUBPROPERTY_OF: ("parents", "children"),
    ontology.INSTANCE_OF: ("instance of", "instances"),
    ontology.DOMAIN: ("domain", "domain of"),
    ontology.RANGE: ("range", "range of"),
    ontology.DISJOINT_WITH: ("disjoint with",) * 2,
    ontology.INVERSE_OF: ("inverse of",) * 2,
}
_FIRST = ("parents", "children")
# How a file was kept says nothing of what a term means. Synonyms are among its names already.
_BOOKKEEPING = re.compile(
    r"type|id|alt ids|.*(namespace|subset|synonym)|created by|creation date|is defined by"
)
_MOST_RELATIONS = 12


class Relatives:
    """Describes the entities of one graph."""

    def __init__(self, entities: Entities) -> None:
        assert entities.graph is not None
        self._entities, self._graph = entities, entities.graph

    def described(self, entity: Entity) -> Entity:
        """Return the entity with its neighbours among its properties, under readable names."""
        around = self._around(entity.id)
        headings = sorted(around, key=lambda heading: [*_FIRST, heading].index(heading))
        fields: dict[str, Any] = {h: sorted(around[h]) for h in headings[:_MOST_RELATIONS]}
        is_term = self._entities.origin.kind == "ontology"
        if is_term:
            # A definition is long, and would push the hierarchy out of sight.
            own = {"synonyms": label_texts(entity)[1:], **fields}
            fields = own | {"definition": description_text(entity)}
            if (kind := entity.properties.get("type")) != ontology.CLASS:
                fields["kind"] = kind
            entity = replace(entity, labels=entity.labels[:1], description=None)
        for key, value in entity.properties.items():
            name = self._heading(key)
            if not (is_term and _BOOKKEEPING.fullmatch(name)):
                fields[key if name in fields else name] = value
        return replace(entity, properties=fields)

    def _around(self, id: str) -> dict[str, set[str]]:
        around = defaultdict(set)
        triples, node = self._graph.triples, self._nodes.get(id, -1)
        for own, other, arrow in (0, 2, "{}"), (2, 0, "{} (incoming)"):
            for edge in triples[np.flatnonzero(triples[:, own] == node)].tolist():
                relation = self._graph.relations[edge[1]]
                if name := self._name(self._graph.nodes[edge[other]]):
                    usual = _HEADINGS.get(relation)
                    heading = usual[own > 0] if usual else arrow.format(self._heading(relation))
                    around[heading].add(name)
        return around

    def _name(self, id: str) -> str | None:
        row = self._entities.positions.get(id)
        if row is None:
            return None if id.startswith("_:") else readable_name(id) or id
        return self._entities.names[row] or id

    def _heading(self, id: str) -> str:
        return (self._name(id) or id).replace("_", " ").lower()

    @cached_property
    def _nodes(self) -> dict[str, int]:
        return {id_: node for node, id_ in enumerate(self._graph.nodes)}
