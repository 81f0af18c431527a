"""Two graphs in one numbering, with the links to learn from and to stop by."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.errors import InputError, LinkwrightError, warn
from linkwright.core.graph import Graph
from linkwright.eval.links.exhaustive import rank_exhaustive
from linkwright.pipeline.known import locate_known


@dataclass(frozen=True, eq=False)
class Problem:
    """The source's nodes and relations come first, and then the target's, whatever their ids.

    Args:
        graphs: Each side's graph, whose first nodes are that side's entities.
        seeds: `(source, target)` rows of positions among the entities.
        validation: Likewise; there may be none.
        names: A vector for each node, if the method starts from one.
    """

    source: Entities
    target: Entities
    graphs: tuple[Graph, Graph]
    seeds: Ints
    validation: Ints
    names: Floats | None = None

    @classmethod
    def of(cls, source: Entities, target: Entities, known: Any, validation: Any) -> "Problem":
        """Put both sides in their neutral order, and locate the links."""
        source = source.take(source.neutral_order("source"))
        target = target.take(target.neutral_order("target"))
        graphs = _graph(source), _graph(target)
        nothing = Candidates.from_pairs(source, target, [], [])
        seeds, held = (
            np.column_stack(locate_known(links, nothing, target)[1:])
            for links in (known, validation)
        )
        if not len(seeds):
            raise LinkwrightError("graph embeddings learn from known links, and there are none")
        seen = np.isin(held[:, 0], seeds[:, 0]) | np.isin(held[:, 1], seeds[:, 1])
        if seen.any():
            shared = f"{seen.sum():,} of {len(held):,} validation links share an entity"
            if seen.all():
                raise LinkwrightError(f"{shared} with a known link: hold some links out")
            warn(f"{shared} with a known link, and are left out")
        return cls(source, target, graphs, seeds, held[~seen])

    @property
    def offset(self) -> int:
        """The number of the target's first node."""
        return len(self.graphs[0].nodes)

    @property
    def node_count(self) -> int:
        return self.offset + len(self.graphs[1].nodes)

    @cached_property
    def triples(self) -> Ints:
        """Both graphs' `(head, relation, tail)` rows."""
        left, right = self.graphs
        shift = np.array([self.offset, len(left.relations), self.offset])
        return np.concatenate((left.triples, right.triples + shift))

    @property
    def seed_nodes(self) -> Ints:
        """The seeds as pairs of nodes."""
        return np.column_stack((self.seeds[:, 0], self.seeds[:, 1] + self.offset))

    def digest(self) -> str:
        """Return a hash of all that training sees."""
        names = [] if self.names is None else [self.names]
        parts = [self.triples, self.seeds, self.validation, *names]
        return " ".join(hashlib.sha256(part.tobytes()).hexdigest() for part in parts)

    def sides(self, nodes: Floats) -> tuple[Floats, Floats]:
        """Return each side's entities' unit vectors; zero for one with no triple, seed or name."""
        informed = np.full((self.node_count, 1), self.names is not None)
        informed[self.triples[:, [0, 2]]] = informed[self.seed_nodes] = True
        lengths = np.linalg.norm(nodes, axis=1, keepdims=True)
        units = nodes * informed / np.where(lengths > 0, lengths, 1)
        return units[: len(self.source)], units[self.offset :][: len(self.target)]

    def validate(self, nodes: Floats) -> dict[str, float]:
        """Rank the validation links' targets among all targets that are not seeds."""
        left, right = self.sides(nodes)
        asked = np.unique(self.validation[:, 0])
        pool = np.setdiff1d(np.arange(len(right)), self.seeds[:, 1])
        ranking = rank_exhaustive(
            (left[asked], right[pool]), map(str, asked), map(str, pool), "inner"
        )
        pairs = pl.DataFrame(self.validation, ["source_id", "target_id"], orient="row")
        ranked = ranking.ranks_of(pairs.cast(pl.String))
        ranks = np.sort(ranked.group_by("source_id").agg(pl.min("rank"))["rank"].to_numpy())
        return {"Hits@1": float(np.mean(ranks == 1)), "MRR": float(np.mean(1 / ranks))}


def _graph(side: Entities) -> Graph:
    if side.graph is None or not len(side.graph.triples):
        raise InputError(
            side.origin.name, "it has no relations to learn from: give a graph file, or graph="
        )
    return side.graph.starting_with(side.ids)
