"""What each rule, and so each of its paths, scores for interpretability."""

import os
from collections.abc import Collection, Iterable, Mapping
from typing import Protocol, TypeAlias

from linkwright.core.errors import LinkwrightError
from linkwright.core.paths import Body, PathRule
from linkwright.core.rule_table import RuleOrigin
from linkwright.core.system.files import PathLike
from linkwright.eval.completion.path_graph import PathGraph, Step
from linkwright.formats.completion.interpretability import read_interpretability
from linkwright.formats.io.streams import read_start


class MinedRules(Protocol):
    """Rules with confidences, such as a `RuleSet`."""

    def path_confidences(self) -> Mapping[PathRule, float]: ...


Scored: TypeAlias = PathLike | MinedRules | Mapping[PathRule, float]


class RuleScores:
    """Scores from 0 to 1, annotated or mined, and the origin of mined ones if it is known."""

    def __init__(self, rules: Scored, relations: Collection[str]) -> None:
        self._mined = False
        self.origin: RuleOrigin | None = None
        if isinstance(rules, str | os.PathLike):
            rules = _read(rules, relations)
        if not isinstance(rules, Mapping):
            self._mined, self.origin = True, origin_of(rules)
            rules = rules.path_confidences()
        self._scores = rules
        self._best_first: dict[str, dict[Step, list[tuple[float, Body]]]] = {}
        for (relation, body), score in sorted(rules.items(), key=lambda item: -item[1]):
            if not (body and 0 <= score <= 1):
                raise LinkwrightError(f"rules: {relation!r} needs a body and a score from 0 to 1")
            self._best_first.setdefault(relation, {}).setdefault(body[0], []).append((score, body))
        self.longest = max((len(body) for _, body in rules), default=0)

    def get(self, relation: str, body: Body) -> float | None:
        """Return a rule's score, if it has one."""
        return self._scores.get((relation, body))

    def covers(self, relations: Iterable[str]) -> bool:
        """Say whether any rule is about one of these relations."""
        return any(relation in self._best_first for relation in relations)

    def best(self, graph: PathGraph, head: str, relation: str, tail: str) -> float:
        """Return the highest score of any path that joins head to tail."""
        by_first_step = self._best_first.get(relation, {})
        last_steps = {(name, not inverse) for name, inverse in graph.steps(tail)}
        best = 0.0
        for step in graph.steps(head):
            for score, body in by_first_step.get(step, ()):
                if score <= best:
                    break
                if body[-1] in last_steps and graph.joins(head, body, tail):
                    best = score
        return best

    def notes(self, model_origin: RuleOrigin | None) -> list[str]:
        """Say what the scores are, and whether circularity could be checked."""
        source = "mined confidences (R)" if self._mined else "annotations (A)"
        notes = [f"Scores are {source} of {len(self._scores):,} rules; a path without one has 0."]
        if self._mined:
            notes.append(
                f"Origin of the scoring rules: {_told(self.origin)}. "
                f"Of the model's rules: {_told(model_origin)}."
            )
            traced = all(origin and origin.triples for origin in (self.origin, model_origin))
            if not traced and not self.circularity(model_origin):
                notes.append("Not checked: if the model mined these rules, LI and GI are circular.")
        return notes

    def circularity(self, model_origin: RuleOrigin | None) -> str | None:
        """Say how the scores repeat the model's own judgement, if they do."""
        if self.origin is None or model_origin is None:
            return None
        if self.origin == model_origin:
            return "the model's own rules"
        if self.origin.triples and self.origin.triples == model_origin.triples:
            return "rules mined on the same triples as the model's"
        return None


def origin_of(holder: object) -> RuleOrigin | None:
    """Return the origin of a set of rules, or of those of a model."""
    origin = getattr(getattr(holder, "rules", holder), "origin", None)
    return origin if isinstance(origin, RuleOrigin) else None


def _told(origin: RuleOrigin | None) -> str:
    if origin is None:
        return "not stated"
    return f"{origin.miner}, on triples {origin.triples or 'unknown'}"


def _read(path: PathLike, relations: Collection[str]) -> MinedRules | dict[PathRule, float]:
    if "<=" not in read_start(path):
        return read_interpretability(path, relations)
    from linkwright.reasoning import RuleSet

    return RuleSet.read(path)
