"""The default for ontologies."""

from collections.abc import Collection

from linkwright.blocking import LabelOverlap
from linkwright.core.arrays import Mask
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError
from linkwright.core.links import Links
from linkwright.core.source import EntitySource
from linkwright.encoders import Encoder, load_encoder
from linkwright.linkers.ontologies.alignment import Alignment
from linkwright.linkers.ontologies.explanation import TermExplainer
from linkwright.linkers.ontologies.rounds import score_in_rounds
from linkwright.matching import Matcher
from linkwright.matching.coherence import CoherentLinks
from linkwright.pipeline.deciding import LikelyPairs, follow_matcher, with_log_odds
from linkwright.pipeline.evidence import check_evidence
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

    Args:
        matcher: By default, every pair with a probability of 0.4 or more.
        top_k: How many candidates to list for a source. At least 10 near names are considered.
        evidence: Any of `names`, `attributes` and `structure`; by default all.
        encoder: A model's name, or any object with `encode`, to compare names by meaning too.
    """

    def __init__(
        self,
        matcher: Matcher | None = None,
        *,
        top_k: int = 10,
        evidence: str | Collection[str] | None = None,
        encoder: str | Encoder | None = None,
    ) -> None:
        self.matcher = matcher or LikelyPairs().with_min_probability(_THRESHOLD)
        self.top_k = self._depth_for(top_k)
        self.blocking = _OwnSearch(top_k=self.top_k)
        self.evidence = check_evidence(evidence)
        self.encoder = load_encoder(encoder) if isinstance(encoder, str) else encoder

    def score(self, candidates: Candidates, job: Job) -> Candidates:
        source, target = candidates.source, candidates.target
        if not len(source) or not len(target):
            return with_log_odds(candidates, candidates.scores)
        encode = None if self.encoder is None else self.encoder.encode
        alignment = Alignment(source, target, self.evidence, encode)
        if not alignment.has_content and not len(job.known_sources):
            raise LinkwrightError(
                "there are no names or attributes to compare: give some known links (--known)"
            )
        scored = score_in_rounds(
            alignment,
            candidates,
            (job.known_sources, job.known_targets),
            self.top_k if isinstance(job.blocking, _OwnSearch) else None,
            job.rejected,
        )
        follow_matcher(scored.competition, job.matcher)
        settled = with_log_odds(scored.candidates, scored.competition.compete(scored.log_odds, 1))
        return settled.explained_by(TermExplainer(alignment, scored))

    def _decide(self, candidates: Candidates, known: Mask) -> Links:
        return CoherentLinks(super()._decide(candidates, known))
