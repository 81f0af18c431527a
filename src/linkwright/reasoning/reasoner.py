"""The rule reasoner."""

import math
import os
from collections.abc import Mapping, Sequence

import numpy as np

from linkwright.core.arrays import Floats
from linkwright.core.errors import LinkwrightError, require_positive
from linkwright.core.graph import Graph
from linkwright.core.paths import Path
from linkwright.core.rule_table import RuleOrigin, RuleTable
from linkwright.formats.completion.facts import Facts, Triples, read_facts, triple_table
from linkwright.reasoning.answers import Answer, Model, Query
from linkwright.reasoning.index import Index, fingerprint
from linkwright.reasoning.mining import mine
from linkwright.reasoning.rules import RuleSet
from linkwright.reasoning.workers import in_threads

_QUERIES_A_JOB = 32
# A path of three steps is counted under one 64-bit code.
_MAX_RELATIONS = 1_000_000


class RuleReasoner:
    """Completes a graph with rules mined from it, and says why.

    Args:
        budget: The work to spend on path rules, as a multiple of the default. It counts edges read
            and not seconds, so the same triples, budget and seed give the same rules.
        jobs: Threads; all cores by default. They do not change the result.
    """

    def __init__(self, *, budget: float = 1.0, seed: int = 0, jobs: int | None = None) -> None:
        if not 0 < budget < math.inf:
            raise LinkwrightError(f"budget must be a number above 0, not {budget}")
        if seed < 0:
            raise LinkwrightError(f"seed must not be negative, but is {seed}")
        self.budget, self.seed = budget, seed
        self.jobs = None if jobs is None else require_positive("jobs", jobs)
        self._state: tuple[Model, RuleSet] | None = None

    def fit(self, triples: Triples, *, labels: Mapping[str, str] | None = None) -> "RuleReasoner":
        """Mine rules from a file, a `Graph`, or `(head, relation, tail)` rows.

        Args:
            labels: Names to show for ids of entities and relations, besides any in the file.
        """
        graph, names = _graph(triples, labels)
        index = Index.of(graph)
        rows = mine(index, graph.triples, self.budget, self.seed, self.jobs)
        table = RuleTable(graph.nodes, graph.relations, rows)
        miner = f"linkwright, budget {self.budget:g}, seed {self.seed}"
        rules = RuleSet(table, RuleOrigin(fingerprint(graph), miner))
        self._state = Model(graph, index, table, names), rules
        return self

    @classmethod
    def from_rules(
        cls,
        rules: RuleSet | str | os.PathLike[str],
        triples: Triples,
        *,
        labels: Mapping[str, str] | None = None,
        jobs: int | None = None,
    ) -> "RuleReasoner":
        """Apply rules, or a file of them, to a graph. It need not be the one they came from."""
        reasoner = cls(jobs=jobs)
        rules = rules if isinstance(rules, RuleSet) else RuleSet.read(rules)
        graph, names = _graph(triples, labels)
        table = RuleTable(graph.nodes, graph.relations, rules.coded_for(graph))
        reasoner._state = Model(graph, Index.of(graph), table, names), rules
        return reasoner

    @property
    def rules(self) -> RuleSet:
        """The rules in use."""
        return self._fitted()[1]

    @property
    def entities(self) -> list[str]:
        """The graph's ids, in the order of the scores' columns."""
        return self._fitted()[0].graph.nodes

    def tails(
        self, head: str, relation: str, top_k: int = 10, *, known: bool = False
    ) -> list[Answer]:
        """Answer `(head, relation, ?)`. With `known`, also rank what the graph already holds."""
        return self._answers(head, relation, False, top_k, known)

    def heads(
        self, relation: str, tail: str, top_k: int = 10, *, known: bool = False
    ) -> list[Answer]:
        """Answer `(?, relation, tail)`. With `known`, also rank what the graph already holds."""
        return self._answers(tail, relation, True, top_k, known)

    def score_tails(self, heads: Sequence[str], relations: Sequence[str]) -> Floats:
        """Score every entity as the tail of each query. An unknown id gives a row of zeros."""
        return self._scores(heads, relations, False)

    def score_heads(self, relations: Sequence[str], tails: Sequence[str]) -> Floats:
        """Score every entity as the head of each query. An unknown id gives a row of zeros."""
        return self._scores(tails, relations, True)

    def generate_paths(self, head: str, relation: str, limit: int = 128) -> list[Path]:
        """Return the best rule's path to each of the best new tails, with that tail's score."""
        require_positive("limit", limit)
        coded = self._coded(head, relation, False)
        return Query(self._fitted()[0], *coded).paths(limit) if coded else []

    def _fitted(self) -> tuple[Model, RuleSet]:
        if self._state is None:
            raise LinkwrightError("the reasoner has no rules yet: call fit first")
        return self._state

    def _coded(self, given: str, relation: str, inverse: bool) -> tuple[int, int] | None:
        model, _ = self._fitted()
        if given in model.nodes and relation in model.relations:
            return model.nodes[given], 2 * model.relations[relation] + inverse
        return None

    def _answers(
        self, given: str, relation: str, inverse: bool, top_k: int, known: bool
    ) -> list[Answer]:
        model, _ = self._fitted()
        require_positive("top_k", top_k)
        if not (coded := self._coded(given, relation, inverse)):
            lacking = f"relation {relation!r}" if given in model.nodes else f"entity {given!r}"
            raise LinkwrightError(f"the graph has no {lacking}")
        query = Query(model, *coded)
        return [query.answer(end) for end in query.ranked(known)[:top_k]]

    def _scores(self, given: Sequence[str], relations: Sequence[str], inverse: bool) -> Floats:
        model, _ = self._fitted()
        if isinstance(given, str) or isinstance(relations, str) or len(given) != len(relations):
            raise LinkwrightError("give two lists of one length: entities and their relations")
        queries = [self._coded(*query, inverse) for query in zip(given, relations, strict=True)]
        scores = np.zeros((len(queries), len(model.nodes)))

        def fill(first: int) -> None:
            firing = model.firing()
            for row, query in enumerate(queries[first : first + _QUERIES_A_JOB], first):
                if query:
                    scores[row] = firing.scores(*query)

        in_threads(fill, range(0, len(queries), _QUERIES_A_JOB), self.jobs)
        return scores


def _graph(triples: Triples, labels: Mapping[str, str] | None) -> tuple[Graph, dict[str, str]]:
    if isinstance(triples, str | os.PathLike):
        facts = read_facts(triples)
    else:
        facts = Facts(triple_table(triples, "triples"))
    graph = Graph.of(facts.triples)
    if not len(graph.triples):
        raise LinkwrightError("there are no triples to reason over")
    if len(graph.relations) > _MAX_RELATIONS:
        raise LinkwrightError(f"over {_MAX_RELATIONS:,} relations: are they in the second column?")
    return graph, {**facts.labels, **(labels or {})}
