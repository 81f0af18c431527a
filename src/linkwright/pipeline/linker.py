"""The steps from two sides to links, which every linker takes: propose, score, decide."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from linkwright.blocking import BlockingStrategy, LabelOverlap
from linkwright.core.arrays import Ints, Mask
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError, require_positive
from linkwright.core.internal import internal
from linkwright.core.links import Links
from linkwright.core.rejections import Rejections
from linkwright.core.source import EntitySource
from linkwright.formats import read_entities
from linkwright.formats.graphs.in_memory import with_graphs
from linkwright.kernels.recall import pooled_recall
from linkwright.matching import GreedyMatcher, Matcher
from linkwright.pipeline.known import add_pairs, among_pairs, locate_known
from linkwright.pipeline.plain_explainers import by_blocker
from linkwright.pipeline.plans import Plan
from linkwright.pipeline.rejected import RejectedIds, drop_rejected, locate_rejected
from linkwright.pipeline.results import pass_prefixes
from linkwright.sources import open_target

if TYPE_CHECKING:
    from linkwright.pipeline.partitions.tables import Partitioned
    from linkwright.pipeline.partitions.workers import Held

USUAL_DEPTH = 10


@dataclass(frozen=True, eq=False)
class Job:
    """What a linker may use, besides the candidates, while it scores.

    Args:
        known_sources: The source of each known link, as a position in `candidates.source`.
        known_targets: Its target, as a position in `candidates.target`.
        proposed: Whether the blocker found it; if not, it was added to the candidates.
        blocking: What proposed the candidates.
        matcher: What will decide the links.
        rejected: Pairs to learn from as wrong. They are dropped after scoring.
        scored: Whether the linker's own search has scored the candidates already.
    """

    known_sources: Ints
    known_targets: Ints
    proposed: Mask
    blocking: BlockingStrategy
    matcher: Matcher
    rejected: Rejections = field(default_factory=Rejections)
    scored: bool = False


class BaseLinker:
    """Links two data sets. A subclass overrides `score`, or the whole of `link`.

    A data set is a path, a Polars or pandas frame, a list of `Entity` or `Entities`. The second
    may also be an `EntitySource`. Known links are a path, a frame, `Links` or pairs of ids.

    Attributes:
        blocking: Proposes the candidates, unless `link` is given another.
        matcher: Decides the links.
        rejected: Pairs of ids that are not links, as `linkwright.link` takes them.
    """

    blocking: BlockingStrategy = LabelOverlap()
    matcher: Matcher = GreedyMatcher()
    rejected: RejectedIds = ()
    # Such a linker is given each side in an order that owes nothing to rows or ids.
    _breaks_ties_by_position = True
    _listed: int | None = None
    # Marks the pairs that cannot be links, so that they are nobody's rivals.
    _impossible: Callable[[Candidates], Mask] | None = None

    @pooled_recall()
    def link(
        self,
        dataset1: Any,
        dataset2: Any,
        graph: Any = None,
        blocking: BlockingStrategy | None = None,
        *,
        known: Any = None,
    ) -> Links:
        """Link each entity of `dataset1` to those of `dataset2` that are the same thing.

        Args:
            graph: Relations between the entities, for linkers that use them.
            blocking: Replaces the linker's own blocker.
            known: Links that are certain. They are always in the result, and a linker that
                can learn does so from them, for this call only.
        """
        known = list(known) if isinstance(known, Iterator) else known
        with self.working_on(dataset1) if isinstance(dataset1, Entities) else nullcontext():
            source, target = self._read(dataset1, dataset2, graph)
            linker, known = self._adapt(source, target, blocking, known)
            candidates, job = linker.prepare(source, target, None, blocking, known=known)
            rows, columns = job.known_sources, job.known_targets
            scored = add_pairs(linker.score(candidates, job), rows, columns)
        if linker._breaks_ties_by_position:  # from the neutral order back to the caller's
            listed = target if isinstance(target, Entities) else scored.target
            rows, columns = (
                source.locate(scored.source)[rows],
                listed.locate(scored.target)[columns],
            )
            scored = scored.among(source, listed)
        certain = scored.contains(rows, columns)
        if scored.probabilities is not None and certain.any():
            scored = replace(scored, probabilities=np.where(certain, 1.0, scored.probabilities))
        pass_prefixes(target, scored.target)
        return self.listed(linker._decide(*drop_rejected(self.rejected, scored, certain)))

    def fit(self, source: Any, target: Any, known: Any, validation: Any = None) -> Self:
        """Learn from known links, for later calls of `link`. Not every linker learns.

        Args:
            validation: Other known links, for linkers that stop training early.
        """
        return self

    def prepare(
        self,
        dataset1: Any,
        dataset2: Any,
        graph: Any = None,
        blocking: BlockingStrategy | None = None,
        *,
        known: Any = None,
    ) -> tuple[Candidates, Job]:
        """Return what `score` is given, so that `fit` can learn from the very same.

        The known links are among the candidates. Neither side need be in the caller's order.
        """
        source, target = self._read(dataset1, dataset2, graph)
        if self._breaks_ties_by_position:
            source = source.take(source.neutral_order("source"))
            if isinstance(target, Entities):
                target = target.take(target.neutral_order("target"))
        blocking = blocking or self.blocking
        candidates = self._propose(source, target, blocking)
        if self._impossible is not None:
            candidates = candidates.keep(~self._impossible(candidates))
        candidates, sources, targets = locate_known(known, candidates, target)
        proposed = among_pairs(candidates, sources, targets)
        rejected = locate_rejected(self.rejected, candidates)
        scored = self._scores_as_it_proposes(target, blocking)
        job = Job(sources, targets, proposed, blocking, self.matcher, rejected, scored)
        return add_pairs(candidates, sources, targets), job

    def score(self, candidates: Candidates, job: Job) -> Candidates:
        """Return the candidates with this linker's scores. By default the blocker's stand."""
        return candidates.explained_by(by_blocker(job.blocking))

    @internal
    def plan(
        self, sample: Entities, target: Entities | EntitySource, source_count: int
    ) -> Plan | None:
        """Return what scores sources in batches; `None` if this linker or job runs whole.

        Args:
            sample: Some of the sources, as `plans.sample_of` chooses them.
            source_count: How many there are in all.
        """
        return None

    @internal
    def working_on(self, source: Entities) -> AbstractContextManager[None]:
        """Return a context in which a source is linked, for work that can go on beside that."""
        return nullcontext()

    @internal
    def can_spread(self, source_count: int, target_count: int) -> bool:
        """Tell whether it would `spread` two tables of these sizes."""
        return False

    @internal
    def spread(
        self,
        source: "Partitioned",
        target: "Partitioned",
        seen: tuple[Entities, Entities],
        known: Any,
        *,
        join: bool,
    ) -> list["Held"]:
        """Return each partition's pairs, as `partitions.deciding` takes them.

        Args:
            seen: Of each side, at least the rows that a known or rejected pair names, in order.
            join: Keep the target's own columns too.
        """
        raise NotImplementedError

    @internal
    def listed(self, links: Links) -> Links:
        """Return decided links with no more candidates than it was asked to list."""
        return links if self._listed is None else links.listing(self._listed)

    def find_mentions(self, documents: Entities, target: Entities | EntitySource) -> Entities:
        """Return the spans to link, where the source is plain text. Not every linker can."""
        raise LinkwrightError(
            f"{documents.origin.name} is plain text, in which {type(self).__name__} cannot find "
            "mentions; if it is a list of names, save it as .csv or .tsv with a header"
        )

    def _read(
        self, dataset1: Any, dataset2: Any, graph: Any
    ) -> tuple[Entities, Entities | EntitySource]:
        source, target = read_sides(dataset1, dataset2, graph)
        if source.origin.kind == "text":
            source = self.find_mentions(source, target)
        return source, target

    def _adapt(
        self,
        source: Entities,
        target: Entities | EntitySource,
        blocking: BlockingStrategy | None,
        known: Any,
    ) -> tuple[Self, Any]:
        """Return this linker, or a copy that has learnt from one job, and the links that stand."""
        return self, known

    def _propose(
        self, source: Entities, target: Entities | EntitySource, blocking: BlockingStrategy
    ) -> Candidates:
        return blocking.candidates(source, target)

    def _scores_as_it_proposes(
        self, target: Entities | EntitySource, blocking: BlockingStrategy
    ) -> bool:
        return False

    def _decide(self, candidates: Candidates, known: Mask) -> Links:
        return self.matcher.match(candidates, known=known)

    def _list_at_most(self, top_k: int | None) -> None:
        """Keep this many of a source's candidates, once all of them have had their say."""
        self._listed = None if top_k is None else require_positive("top_k", top_k)

    def _depth_for(self, top_k: int | None, own: int = USUAL_DEPTH) -> int:
        """Return how deep to search. A `top_k` below the linker's own depth only lists fewer."""
        self._list_at_most(top_k if top_k is not None and top_k < own else None)
        return max(top_k or own, own)


def read_sides(
    dataset1: Any, dataset2: Any, graph: Any = None
) -> tuple[Entities, Entities | EntitySource]:
    """Convert the arguments of `link`, once."""
    return with_graphs(read_entities(dataset1, name="source"), open_target(dataset2), graph)
