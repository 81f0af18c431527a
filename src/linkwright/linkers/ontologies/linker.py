"""The default for ontologies."""

from collections.abc import Collection

import numpy as np

from linkwright.blocking import LabelOverlap
from linkwright.core.arrays import Mask
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError
from linkwright.core.internal import internal
from linkwright.core.links import Links
from linkwright.core.source import EntitySource
from linkwright.encoders import Encoder
from linkwright.encoders.multilingual import multilingual_encoder
from linkwright.linkers.graphs.languages import are_proper, given_encoder, unshared_languages
from linkwright.linkers.graphs.linker import align_graphs
from linkwright.linkers.ontologies.alignment import Alignment
from linkwright.linkers.ontologies.explanation import TermExplainer
from linkwright.linkers.ontologies.instances import instances_with_facts, joined
from linkwright.linkers.ontologies.rounds import score_in_rounds
from linkwright.linkers.ontologies.subsumption import RelatedLinks
from linkwright.matching import Matcher
from linkwright.matching.coherence import CoherentLinks
from linkwright.pipeline.deciding import (
    LikelyPairs,
    follow_matcher,
    with_log_odds,
    with_ties_shared,
)
from linkwright.pipeline.evidence import check_evidence
from linkwright.pipeline.judge import shipped_judges
from linkwright.pipeline.linker import BaseLinker, Job

# F1 is highest with a threshold of half that F1 (Lipton et al. 2014), so somewhat below 0.5.
_THRESHOLD = 0.4


class _OwnSearch(LabelOverlap):
    """Searches only a queried target. In a listed one, the linker finds pairs as it learns."""

    def candidates(self, source: Entities, target: Entities | EntitySource) -> Candidates:
        if isinstance(target, EntitySource):
            return super().candidates(source, target)
        return Candidates.from_pairs(source, target, [], [])


class OntologyLinker(BaseLinker):
    """Links the equivalent classes, properties and individuals of two ontologies, each apart.

    It weighs names and synonyms, definitions and literal values, and the links between
    neighbours. `score` is the log-odds of a link in view of its rivals. Of two links that
    contradict the hierarchies or a disjointness, the weaker is dropped, whatever the matcher.
    Individuals that have facts of their own are aligned as `GraphLinker` would.

    Args:
        matcher: By default, every pair with a probability of 0.4 or more.
        top_k: How many candidates to list for a source. At least 10 near names are considered.
        evidence: Any of `names`, `attributes` and `structure`; by default all.
        encoder: A model's name, or any object with `encode`, to compare names by meaning too.
            By default a multilingual one if the sides share no language, and otherwise `none`.
        relations: Also link each class that has no equivalent to broader and narrower ones, and
            give every link a `relation`.
    """

    def __init__(
        self,
        matcher: Matcher | None = None,
        *,
        top_k: int = 10,
        evidence: str | Collection[str] | None = None,
        encoder: str | Encoder | None = None,
        relations: bool = False,
    ) -> None:
        self.matcher = matcher or LikelyPairs().with_min_probability(_THRESHOLD)
        self.top_k = self._depth_for(top_k)
        self.blocking = _OwnSearch(top_k=self.top_k)
        self.evidence = check_evidence(evidence)
        self._chooses_encoder, self.encoder = given_encoder(encoder)
        self.relations = relations

    def score(self, candidates: Candidates, job: Job) -> Candidates:
        source, target = candidates.source, candidates.target
        if not len(source) or not len(target):
            return with_log_odds(candidates, candidates.scores)
        own_search = isinstance(job.blocking, _OwnSearch)
        apart = instances_with_facts(source, target)
        instances = None
        if apart is not None:
            instances = align_graphs(
                candidates, job, self.evidence, self.encoder, self.top_k, blocked=not own_search
            )[1]
            instances = instances.keep(apart[0][instances.sources] & apart[1][instances.targets])
        alignment, kind = self.compare(
            source, target, apart, has_known=bool(len(job.known_sources))
        )
        if not alignment.has_content and not len(job.known_sources) and instances is None:
            raise LinkwrightError(
                "there are no names or attributes to compare: give some known links (--known)"
            )
        judge, depth = shipped_judges(__package__)[kind], self.top_k if own_search else None
        scored = score_in_rounds(alignment, judge, candidates, job, depth, instances)
        found, competition = scored.candidates, scored.competition
        follow_matcher(competition, job.matcher)
        settled = with_ties_shared(
            competition,
            scored.log_odds,
            competition.compete(scored.log_odds, 1),
            (found.sources, found.targets),
            job.matcher,
        )
        terms = with_log_odds(found, settled).explained_by(TermExplainer(alignment, judge, scored))
        return terms if instances is None else joined(instances, terms)

    @internal
    def compare(
        self,
        source: Entities,
        target: Entities,
        apart: tuple[Mask, Mask] | None = None,
        *,
        has_known: bool = False,
    ) -> tuple[Alignment, str]:
        """Return the evidence about two sides, and the name of the judge that suits it."""
        encoder, kind = self.encoder, "wording"
        if "names" in self.evidence and (encoder is not None or self._chooses_encoder):
            terms = [source, target]
            if apart is not None:
                terms = [s.take(np.flatnonzero(~m)) for s, m in zip(terms, apart, strict=True)]
            reason = unshared_languages(*terms)
            # Beside instances of proper names, or known links, a few classes repay no download.
            is_graph = "graph" in (source.origin.kind, target.origin.kind)
            if (
                encoder is None
                and reason
                and not (is_graph and (has_known or are_proper(source, target)))
            ):
                encoder = multilingual_encoder(reason)
            if encoder is not None:
                kind = "translation" if reason else "meaning"
        encode = None if encoder is None else encoder.encode
        return Alignment(source, target, self.evidence, encode, apart), kind

    def _decide(self, candidates: Candidates, known: Mask) -> Links:
        links = CoherentLinks(super()._decide(candidates, known))
        return RelatedLinks(links, self.rejected) if self.relations else links
