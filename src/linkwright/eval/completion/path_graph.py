"""A graph that can be walked both ways, to check paths and to look for them."""

from collections.abc import Set

import polars as pl

from linkwright.core.paths import Body, Hop

Step = tuple[str, bool]

_NOWHERE: frozenset[str] = frozenset()


class PathGraph:
    """Where each relation leads from each entity, forwards and backwards."""

    def __init__(self, triples: pl.DataFrame) -> None:
        self._ends: dict[str, dict[Step, set[str]]] = {}
        self._neighbours: dict[str, set[str]] = {}
        for start, end, inverse in ("head", "tail", False), ("tail", "head", True):
            for node, relation, ends in triples.group_by(start, "relation").agg(end).iter_rows():
                self._ends.setdefault(node, {})[relation, inverse] = set(ends)
                self._neighbours.setdefault(node, set()).update(ends)

    def __contains__(self, entity: str) -> bool:
        return entity in self._ends

    def steps(self, entity: str) -> dict[Step, set[str]]:
        """Return the ends of each step that can be taken from an entity."""
        return self._ends.get(entity, {})

    def has(self, hop: Hop) -> bool:
        """Say whether the hop walks along a triple."""
        return hop.end in self.steps(hop.start).get((hop.relation, hop.inverse), _NOWHERE)

    def joins(self, head: str, body: Body, tail: str) -> bool:
        """Say whether these steps lead from head to tail, working inwards from both."""
        front: Set[str] = {head}
        back: Set[str] = {tail}
        while len(body) > 1 and front and back:
            if len(front) <= len(back):
                front, body = self._after(front, body[0]), body[1:]
            else:
                back, body = self._after(back, _turned(body[-1])), body[:-1]
        step = body[0]
        if len(front) > len(back):
            front, back, step = back, front, _turned(step)
        return any(not back.isdisjoint(self._ends[n].get(step, _NOWHERE)) for n in front)

    def within(self, hops: int, head: str, tail: str) -> bool:
        """Say whether any path of at most so many hops joins two entities."""
        if head not in self or tail not in self:
            return False
        near, far = {head}, {tail}
        for _ in range(hops):
            if len(near) > len(far):
                near, far = far, near
            if any(not far.isdisjoint(self._neighbours[node]) for node in near):
                return True
            near = near.union(*(self._neighbours[node] for node in near))
        return False

    def _after(self, entities: Set[str], step: Step) -> Set[str]:
        ends = [self._ends[entity].get(step, _NOWHERE) for entity in entities]
        return ends[0] if len(ends) == 1 else _NOWHERE.union(*ends)


def _turned(step: Step) -> Step:
    return step[0], not step[1]
