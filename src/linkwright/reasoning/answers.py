"""Answers, with the rules and triples behind them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linkwright.core.arrays import Floats
from linkwright.core.graph import Graph
from linkwright.core.paths import Hop, Path, path_text
from linkwright.core.rule_table import ANCHOR, BACKWARD, BODY, CONSTANT, FORWARD, HEAD, RuleTable
from linkwright.formats.completion.anyburl import rule_text
from linkwright.reasoning.answering import Firing, Triggers
from linkwright.reasoning.index import Index
from linkwright.reasoning.rules import Rule


class Reason(NamedTuple):
    """A rule that fired, and the triples that made its body true.

    Args:
        rule: Spelled with labels, and counted in the direction of the query.
        hops: By id. They run from head to tail, unless the rule has a constant.
        text: The hops in labels.
    """

    rule: Rule
    hops: tuple[Hop, ...]
    text: str


@dataclass(frozen=True)
class Answer:
    """An entity that may complete a query, and its reasons, the most confident first."""

    id: str
    label: str
    score: float
    reasons: tuple[Reason, ...]

    def __str__(self) -> str:
        lines = [f"{self.score:.3f}  {self.label}"]
        for rule, _, text in self.reasons:
            lines.append(f"  {rule.confidence:.3f}  {rule.text}")
            if text:
                lines.append(f"         {text}")
        return "\n".join(lines)


class Query:
    """One query, fired."""

    def __init__(self, model: "Model", start: int, step: int) -> None:
        self._model, self._start, self._step = model, start, step
        self._firing = model.firing()
        self.scores: Floats = self._firing.scores(start, step)

    def ranked(self, known: bool) -> list[int]:
        """Return the entities that some rule predicts, best first, with or without known ones."""
        index, scores = self._model.index, self.scores.copy()
        groups = range(index.groups[self._start], index.groups[self._start + 1])
        for group in groups:
            if not known and index.steps[group] == self._step:
                ends = index.members_of(group)
                scores[np.where(ends == len(scores), self._start, ends)] = 0
        found = np.flatnonzero(scores)
        ranked: list[int] = found[np.argsort(-scores[found], kind="stable")].tolist()
        return ranked

    def answer(self, end: int) -> Answer:
        """Explain an entity's score."""
        model, firing = self._model, self._firing
        reasons = []
        for slot in np.flatnonzero(firing.best[end]):
            fired = int(firing.rows[end, slot])
            row = model.table.rows[model.triggers.rules[fired]].tolist()
            forward = row[HEAD] == self._step
            predicted, correct = row[FORWARD if forward else BACKWARD]
            text = rule_text(row, model.relation_label, model.entity_label).rstrip()
            rule = Rule(text, float(firing.best[end, slot]), correct, predicted)
            if row[CONSTANT] < 0:
                hops = self._walk(end, firing.trails[end, :, 0].tolist().index(fired))
            else:
                hops = self._constant_hop(row, self._start if forward else end)
            reasons.append(Reason(rule, hops, model.spell(hops)))
        name = model.graph.nodes[end]
        return Answer(name, model.entity_label(end), float(self.scores[end]), tuple(reasons))

    def paths(self, limit: int) -> list[Path]:
        """Return the best path to each of the best new answers that a path rule reaches."""
        reached = self._firing.trails[:, 0, 0] >= 0
        ends = [end for end in self.ranked(known=False) if reached[end]][:limit]
        return [Path(self._walk(end, 0), float(self.scores[end])) for end in ends]

    def _walk(self, end: int, slot: int) -> tuple[Hop, ...]:
        fired, *middle = self._firing.trails[end, slot].tolist()
        steps = [step for step in self._model.triggers.payloads[fired].tolist() if step >= 0]
        stops = [self._start, *middle[: len(steps) - 1], end]
        if self._step & 1:
            steps, stops = [step ^ 1 for step in reversed(steps)], stops[::-1]
        return tuple(map(self._model.hop, stops, steps, stops[1:]))

    def _constant_hop(self, row: list[int], node: int) -> tuple[Hop, ...]:
        index, step, anchor = self._model.index, row[BODY.start], row[ANCHOR]
        if step < 0:
            return ()
        if anchor < 0:
            first, last = index.groups[node : node + 2]
            anchor = index.members_of(first + np.searchsorted(index.steps[first:last], step))[0]
        return (self._model.hop(node, step, node if anchor == index.size - 1 else anchor),)


class Model:
    """A graph, its labels, and rules in its codes."""

    def __init__(
        self, graph: Graph, index: Index, table: RuleTable, labels: Mapping[str, str]
    ) -> None:
        self.graph, self.index, self.table, self._labels = graph, index, table, labels
        self.triggers = Triggers.of(index, table.rows)
        self.nodes = {name: code for code, name in enumerate(graph.nodes)}
        self.relations = {name: code for code, name in enumerate(graph.relations)}

    def firing(self) -> Firing:
        """Return fresh memory for answering."""
        return Firing(self.index, self.triggers)

    def hop(self, start: int, step: int, end: int) -> Hop:
        """Name a step between two nodes."""
        nodes = self.graph.nodes
        return Hop(nodes[start], self.graph.relations[step >> 1], nodes[end], bool(step & 1))

    def entity_label(self, code: int) -> str:
        """Return an entity's label, or else its id."""
        return "itself" if code == len(self.nodes) else self._label(self.graph.nodes[code])

    def relation_label(self, code: int) -> str:
        """Return a relation's label, or else its id."""
        return self._label(self.graph.relations[code])

    def spell(self, hops: tuple[Hop, ...]) -> str:
        """Return hops in labels, with arrows that point as the triples do."""
        return path_text(Path(hops), self._label)

    def _label(self, id_: str) -> str:
        return self._labels.get(id_, id_)
