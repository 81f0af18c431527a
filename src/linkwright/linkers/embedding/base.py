"""What the embedding linkers share: fitting, looking vectors up, and linking by them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from copy import copy
from typing import TYPE_CHECKING, Any, Self

from linkwright.blocking import BlockingStrategy
from linkwright.core.arrays import Floats
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError
from linkwright.core.source import EntitySource
from linkwright.core.system.files import PathLike
from linkwright.fitting.settings import History, Settings
from linkwright.formats import read_entities
from linkwright.formats.graphs.in_memory import with_graphs
from linkwright.linkers.embedding.problem import Problem
from linkwright.linkers.embedding.space import Side, Space
from linkwright.matching import Matcher
from linkwright.pipeline.linker import BaseLinker, Job
from linkwright.pipeline.plain_explainers import by_model

if TYPE_CHECKING:
    from linkwright.linkers.embedding.network import Network


class EmbeddingLinker(BaseLinker, ABC):
    """Learns one space for two graphs from their relations and known links.

    It links the fitted entities, or some of them. If it is not fitted, it learns from the known
    links of `link`, for that call only.

    Attributes:
        history: Each epoch's loss and validation metrics, and the epoch kept; `None` before `fit`.
    """

    _SPACE = Space

    def __init__(
        self, settings: Settings, matcher: Matcher | None, top_k: int, checkpoint: PathLike | None
    ) -> None:
        self.matcher = matcher or self.matcher
        self.history: History | None = None
        self._settings, self._checkpoint = settings, checkpoint
        self._top_k = self._depth_for(top_k)
        self._space: Space | None = None

    def fit(
        self, source: Any, target: Any, known: Any, validation: Any = None, *, graph: Any = None
    ) -> Self:
        """Learn a vector for each entity, starting afresh.

        Args:
            validation: Other known links. They choose the epoch to keep and when to stop, by
                their MRR against all targets not in `known`, and are never trained on.
            graph: The relations, where `source` and `target` do not bring their own.
        """
        sides = read_entities(source, name="source"), read_entities(target, name="target")
        problem = self._with_features(Problem.of(*with_graphs(*sides, graph), known, validation))

        from linkwright.fitting.runtime import seeded

        with seeded(self._settings.seed):
            network = self._network(problem)
        self.history = network.learn(problem, self._settings, self._checkpoint)
        left, right = problem.sides(network.node_vectors())
        self.blocking = self._space = self._SPACE(
            Side("source", problem.source.positions, left),
            Side("target", problem.target.positions, right),
            problem.seeds,
            self._top_k,
        )
        return self

    def _adapt(
        self,
        source: Entities,
        target: Entities | EntitySource,
        blocking: BlockingStrategy | None,
        known: Any,
    ) -> tuple[Self, Any]:
        if self._space is not None:
            return self, known
        if known is None:
            raise LinkwrightError(
                f"{type(self).__name__} learns from known links: give known=, or call fit first"
            )
        return copy(self).fit(source, target, known), known

    def score(self, candidates: Candidates, job: Job) -> Candidates:
        space = self._fitted()
        return candidates.with_scores(space.scores(candidates)).explained_by(
            by_model(*space.MEASURE)
        )

    def source_embedding(self, id: str) -> Floats:
        """Return a source's unit vector, or zeros if the graph says nothing of it."""
        return self.source_embeddings([id]).ravel()

    def target_embedding(self, id: str) -> Floats:
        """Return a target's vector, in the same space."""
        return self.target_embeddings([id]).ravel()

    def source_embeddings(self, ids: Iterable[str]) -> Floats:
        """Return a row for each of these sources."""
        return self._fitted().source.embed(ids)

    def target_embeddings(self, ids: Iterable[str]) -> Floats:
        """Return a row for each of these targets."""
        return self._fitted().target.embed(ids)

    def _with_features(self, problem: Problem) -> Problem:
        return problem

    @abstractmethod
    def _network(self, problem: Problem) -> "Network":
        """Return the untrained model."""

    def _fitted(self) -> Space:
        if self._space is None:
            raise LinkwrightError(f"this {type(self).__name__} has no vectors yet: call fit first")
        return self._space
