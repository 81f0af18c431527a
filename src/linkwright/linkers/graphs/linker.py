"""The default for knowledge graphs."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any, Self

import numpy as np

from linkwright.blocking import BlockingStrategy
from linkwright.core.arrays import Floats
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError
from linkwright.core.source import EntitySource
from linkwright.encoders import Encoder
from linkwright.encoders.multilingual import multilingual_encoder
from linkwright.linkers.graphs.alignment import Alignment
from linkwright.linkers.graphs.explanation import NodeExplainer
from linkwright.linkers.graphs.languages import are_proper, given_encoder, unshared_languages
from linkwright.matching import Matcher
from linkwright.pipeline.deciding import (
    LikelyPairs,
    follow_matcher,
    with_log_odds,
    with_ties_shared,
)
from linkwright.pipeline.evidence import check_evidence
from linkwright.pipeline.linker import BaseLinker, Job


class _Unblocked(BlockingStrategy):
    """Proposes nothing: the aligner finds its own candidates as its matches spread."""

    def candidates(self, source: Entities, target: Entities | EntitySource) -> Candidates:
        if isinstance(target, EntitySource):
            raise LinkwrightError("a graph cannot be aligned with an EntitySource: list the target")
        return Candidates.from_pairs(source, target, [], [])


class GraphLinker(BaseLinker):
    """Aligns two graphs by their names, attribute values and structure, and any known links.

    `score` is the log-odds of a link in view of its rivals. After `fit` or `link`, the
    embedding methods give each entity's vector.

    Args:
        matcher: By default, every pair with a probability of 0.5 or more.
        top_k: How many candidates to list for a source. Each search finds at least 10.
        evidence: Any of `names`, `attributes` and `structure`; by default all.
        encoder: A model's name, or any object with `encode`, to compare names by meaning too.
            By default there is none, unless common words in two languages are all there is to
            start from.
    """

    blocking = _Unblocked()

    def __init__(
        self,
        matcher: Matcher | None = None,
        *,
        top_k: int = 10,
        evidence: str | Collection[str] | None = None,
        encoder: str | Encoder | None = None,
    ) -> None:
        self.matcher = matcher or LikelyPairs()
        self.top_k = self._depth_for(top_k)
        self.evidence = check_evidence(evidence)
        self._chooses_encoder, self.encoder = given_encoder(encoder)
        self._known: Any = None
        self._aligned: _Aligned | None = None

    def fit(
        self,
        source: Any,
        target: Any,
        known: Any = None,
        validation: Any = None,
        *,
        graph: Any = None,
    ) -> Self:
        """Align the graphs for their embeddings, and keep `known` for later calls of `link`.

        Nothing is trained, so `validation` has no use.
        """
        self._known = None
        links = self.link(source, target, graph, known=known)
        if links.known is not None and links.known.any():
            given = links.candidates.keep(links.known)
            self._known = [(left.id, right.id) for left, right in given.entity_pairs()]
        return self

    def _adapt(
        self,
        source: Entities,
        target: Entities | EntitySource,
        blocking: BlockingStrategy | None,
        known: Any,
    ) -> tuple[Self, Any]:
        return self, self._known if known is None else known

    def score(self, candidates: Candidates, job: Job) -> Candidates:
        source, target = candidates.source, candidates.target
        if not len(source) or not len(target):
            return with_log_odds(candidates, candidates.scores)
        encoder = self.encoder
        unaided = self._chooses_encoder and encoder is None and not len(job.known_sources)
        if unaided and "names" in self.evidence and not are_proper(source, target):
            reason = unshared_languages(source, target)
            encoder = multilingual_encoder(reason) if reason else None
        blocked = not isinstance(job.blocking, _Unblocked)
        alignment, scored = align_graphs(
            candidates, job, self.evidence, encoder, self.top_k, blocked=blocked
        )
        self._aligned = _Aligned(alignment)
        return scored

    def source_embedding(self, id: str) -> Floats:
        """Return a source's unit vector, in the space that it shares with the targets."""
        return np.asarray(self.source_embeddings([id])[0])

    def target_embedding(self, id: str) -> Floats:
        """Return a target's unit vector."""
        return np.asarray(self.target_embeddings([id])[0])

    def source_embeddings(self, ids: Iterable[str]) -> Floats:
        """Return one row for each source."""
        return self._vectors(0, ids)

    def target_embeddings(self, ids: Iterable[str]) -> Floats:
        """Return one row for each target."""
        return self._vectors(1, ids)

    def _vectors(self, side: int, ids: Iterable[str]) -> Floats:
        if self._aligned is None:
            raise LinkwrightError("there are no embeddings yet: call fit() or link() first")
        entities = self._aligned.sides[side]
        try:
            return self._aligned.vectors[side][[entities.positions[id_] for id_ in ids]]
        except KeyError as error:
            raise LinkwrightError(f"{error} is not an id of {entities.origin.name}") from None


def align_graphs(
    candidates: Candidates,
    job: Job,
    evidence: Collection[str],
    encoder: Encoder | None,
    top_k: int,
    *,
    blocked: bool,
) -> tuple[Alignment, Candidates]:
    """Return the finished alignment, and its scored pairs of entities.

    Args:
        blocked: Whether only the given candidates may be considered.
    """
    source, target = candidates.source, candidates.target
    alignment = Alignment(
        source,
        target,
        (job.known_sources, job.known_targets),
        evidence=evidence,
        encoder=encoder,
        top_k=top_k,
        rejected=job.rejected,
    )
    alignment.run((candidates.sources, candidates.targets) if blocked else None)
    rows, columns, competition = alignment.rows, alignment.columns, alignment.competition
    own, log_odds = alignment.own_log_odds, alignment.log_odds
    if follow_matcher(competition, job.matcher):
        log_odds = competition.compete(own, 1)
    log_odds = with_ties_shared(competition, own, log_odds, (rows, columns), job.matcher)
    kept = (rows < len(source)) & (columns < len(target))
    found = Candidates.from_pairs(source, target, rows[kept], columns[kept])
    return alignment, with_log_odds(found, log_odds[kept]).explained_by(NodeExplainer(alignment))


class _Aligned:
    """The last alignment. Few callers want its vectors, so they are made on demand."""

    def __init__(self, alignment: Alignment) -> None:
        self.alignment = alignment
        self.sides = alignment.source, alignment.target

    @cached_property
    def vectors(self) -> tuple[Floats, Floats]:
        return self.alignment.embeddings()
