"""Models that learn nothing, to show what the interpretability metrics give for free."""

import random
from collections.abc import Iterator

from linkwright.core.errors import require_positive
from linkwright.core.paths import Hop, Path
from linkwright.eval.completion.path_graph import PathGraph
from linkwright.eval.completion.paths import MAX_PATHS
from linkwright.formats.completion.facts import Triples, triple_table


class _Baseline:
    def __init__(
        self, triples: Triples, *, max_hops: int = 3, max_paths: int = MAX_PATHS, seed: int = 0
    ) -> None:
        self._graph = PathGraph(table := triple_table(triples, "triples"))
        self._tails = {r: set(t) for r, t in table.group_by("relation").agg("tail").iter_rows()}
        self._max_hops = require_positive("max_hops", max_hops)
        self._max_paths = require_positive("max_paths", max_paths)
        self._seed = seed
        self._hops: dict[str, list[Hop]] = {}

    def _random(self, head: str, relation: str) -> random.Random:
        return random.Random(f"{self._seed}\t{head}\t{relation}")

    def _hops_from(self, entity: str) -> list[Hop]:
        if entity not in self._hops:
            self._hops[entity] = sorted(
                Hop(entity, relation, end, inverse)
                for (relation, inverse), ends in self._graph.steps(entity).items()
                for end in ends
            )
        return self._hops[entity]


class ShortestPaths(_Baseline):
    """One shortest path to each of the nearest entities that could be a new answer.

    These are the relation's tails anywhere in the graph, less those that the head already has.
    Paths of one length come in random order.
    """

    def generate_paths(self, head: str, relation: str) -> list[Path]:
        """Return the paths, shortest first."""
        known = self._graph.steps(head).get((relation, False), set())
        wanted = self._tails.get(relation, set()) - known - {head}
        paths: list[Path] = []
        for level in self._levels(head, self._random(head, relation), wanted):
            paths += (Path(hops, 1 / len(hops)) for hops in level if hops[-1].end in wanted)
            if len(paths) >= min(self._max_paths, len(wanted)):
                break
        return paths[: self._max_paths]

    def _levels(
        self, head: str, draw: random.Random, wanted: set[str]
    ) -> Iterator[list[tuple[Hop, ...]]]:
        reached = {head}
        level: list[tuple[Hop, ...]] = [()]
        for left in reversed(range(self._max_hops)):
            before, level = level, []
            for hops in before:
                start = hops[-1].end if hops else head
                ways: dict[str, list[Hop]] = {}
                for hop in self._hops_from(start):
                    if hop.end not in reached and (left or hop.end in wanted):
                        ways.setdefault(hop.end, []).append(hop)
                reached.update(ways)
                level += ((*hops, draw.choice(parallel)) for parallel in ways.values())
            draw.shuffle(level)
            yield level


class RandomWalks(_Baseline):
    """Walks of a random length, each hop drawn evenly from the entity's triples."""

    def generate_paths(self, head: str, relation: str) -> list[Path]:
        """Return distinct walks in the order drawn. The relation only varies the draw."""
        if head not in self._graph:
            return []
        draw = self._random(head, relation)
        walks: dict[tuple[Hop, ...], None] = {}
        for _ in range(4 * self._max_paths):  # a small neighbourhood has too few to fill the list
            hops = [draw.choice(self._hops_from(head))]
            for _ in range(draw.randrange(self._max_hops)):
                hops.append(draw.choice(self._hops_from(hops[-1].end)))
            walks[tuple(hops)] = None
            if len(walks) == self._max_paths:
                break
        return [Path(hops) for hops in walks]
