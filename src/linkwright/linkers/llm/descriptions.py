"""What a model is told about an entity: never its id, and never more than there is room for."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import zip_longest
from typing import Any

import numpy as np

from linkwright.core.arrays import Ints
from linkwright.core.entities import Entities
from linkwright.core.entity import Context, description_text, label_texts
from linkwright.text.normalise import local_name

_BOOKKEEPING = {"document", "alt_ids", "prior"}
# These repeat the definition, or tell which sense is the commonest and so the base's likely choice.
_SENSE_BOOKKEEPING = {"synset", "gloss", "sense_number", "count"}
_MOST_VALUES = 6
_LEAST_FIELD = 24


class Describer:
    """Describes the entities of one side.

    Args:
        neighbours: How many of an entity's relations to list, where the side has a graph.
    """

    def __init__(self, side: Entities, task: str, neighbours: int = 0) -> None:
        self._side = side
        self._neighbours = neighbours
        self._of_mentions = task in ("el", "wsd")
        self._hidden = _BOOKKEEPING | (_SENSE_BOOKKEEPING if task in ("wsd", "wsa") else set())

    def describe(self, position: int, room: int) -> dict[str, Any]:
        """Return an entity's fields, with about `room` characters in all."""
        entity = self._side[position]
        labels = label_texts(entity)
        fields = {"name": _joined(labels[:1]), "description": description_text(entity)}
        fields["other names"] = _joined(labels[1:])
        fields["relations"] = "; ".join(self._relations(entity.id))
        described: dict[str, Any] = {}
        if entity.context:
            room //= 2
        # A mention's other columns are annotations, and may well hold the answer.
        annotated = self._of_mentions and entity.context
        properties = {
            _cut(local_name(name), 40): _joined(value)
            for name, value in entity.properties.items()
            if name not in self._hidden and (not annotated or name == "pos")
        }
        own, others = _share(room, fields, properties)
        described |= own
        if entity.context:
            described["context"] = _excerpt(entity.context, labels, room)
        if others:
            described["properties"] = others
        return described

    def _relations(self, id_: str) -> list[str]:
        graph = self._side.graph
        if graph is None or not self._neighbours or id_ not in self._nodes:
            return []
        node, by_kind = self._nodes[id_], dict[tuple[int, bool], list[str]]()
        ends, triples = self._incidence
        start, end = np.searchsorted(ends, [node, node + 1])
        for head, relation, tail in graph.triples[triples[start:end]].tolist():
            other = self._side.positions.get(graph.nodes[tail if head == node else head])
            if other is not None and (name := self._side.names[other]):
                kind = local_name(graph.relations[relation])
                fact = f"this -{kind}-> {name}" if head == node else f"{name} -{kind}-> this"
                by_kind.setdefault((relation, head == node), []).append(fact)
        # One of each kind in turn, so that a hub's commonest relation cannot crowd out the rest.
        turns = zip_longest(*sorted(map(sorted, by_kind.values()), key=len))
        return [fact for turn in turns for fact in turn if fact][: self._neighbours]

    @cached_property
    def _nodes(self) -> dict[str, int]:
        assert self._side.graph is not None
        return {id_: node for node, id_ in enumerate(self._side.graph.nodes)}

    @cached_property
    def _incidence(self) -> tuple[Ints, Ints]:
        """Both ends of every triple, sorted, and the triple of each."""
        assert self._side.graph is not None
        ends = self._side.graph.triples[:, [0, 2]].ravel()
        order = np.argsort(ends, kind="stable")
        return ends[order], order // 2


def _share(room: int, *groups: dict[str, str]) -> list[dict[str, str]]:
    """Cut the longest values first, and drop the last fields only if that is not enough."""
    fields = [(g, name, text) for g, group in enumerate(groups) for name, text in group.items()]
    kept, spare = [], room
    for group, name, text in fields:
        if text and spare > 0:
            kept.append((group, name, text))
            spare -= len(name) + min(len(text), _LEAST_FIELD)
    spare, longest = room - sum(len(name) for _, name, _ in kept), room
    for place, length in enumerate(sorted(len(text) for _, _, text in kept)):
        if length > (longest := spare // (len(kept) - place)):
            break
        spare -= length
    shared: list[dict[str, str]] = [{} for _ in groups]
    for group, name, text in kept:
        shared[group][name] = _cut(text, max(longest, _LEAST_FIELD))
    return shared


def _excerpt(context: Context, labels: Sequence[str], room: int) -> str:
    """Return the passage around the mention, which is marked where its place is given."""
    if isinstance(context, str):
        found = re.search(re.escape(labels[0]), context, re.IGNORECASE) if labels else None
        text, (start, end) = context, found.span() if found else (0, 0)
        middle = _cut(text[start:end], room)
    else:
        text, start, end = context
        middle = f"[[{_cut(text[start:end], room)}]]"
    before = min(start, max(room // 2, room - (len(text) - end)))
    left = ("…" if before < start else "") + text[start - before : start]
    return left + middle + _cut(text[end : end + room + 1], max(room - before, 1))


def _joined(value: Any) -> str:
    if isinstance(value, set | frozenset):
        value = sorted(map(str, value))
    if isinstance(value, list | tuple):
        return "; ".join(map(str, value[:_MOST_VALUES]))
    return "" if value is None else str(value)


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
