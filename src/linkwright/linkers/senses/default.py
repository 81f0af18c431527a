"""The default linker of words to senses."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import numpy as np

from linkwright.blocking import BlockingStrategy
from linkwright.core.arrays import Floats
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError
from linkwright.core.source import EntitySource
from linkwright.core.system.files import PathLike
from linkwright.linkers.senses.base import WordLinker
from linkwright.linkers.senses.explanation import SenseExplainer
from linkwright.linkers.senses.model.profiles import Neighbours
from linkwright.linkers.senses.model.stored import SHIPPED, load_model
from linkwright.linkers.senses.phrase_choice import SPAN_PROBABILITY
from linkwright.pipeline.explaining import ScoredPairs
from linkwright.pipeline.linker import Job, read_sides
from linkwright.pipeline.plans import Plan
from linkwright.pipeline.text_plan import TextPlan
from linkwright.sources.wordnet import WnEntitySource


class SenseLinker(WordLinker):
    """Chooses each word's sense from its sentence and document, with a model trained on English.

    A link's score is the log of its probability among the word's candidates. In plain text that
    includes the chance that the word is meant by itself, or the phrase as a whole.

    Args:
        preset: `fast`, or `accurate`, which adds a larger encoder and needs the `torch` extra.
        weights: A folder of rebuilt weights, in place of those that ship.
        encoder: A folder with a copy of the preset's largest encoder, for use with no network.
        by_pos: Limit a mention's candidates to its part of speech, where that is known.
        top_k: How many senses to list for a mention. All of them are considered.
        language: The code of the text's language, for finding words; guessed if not given.
    """

    def __init__(
        self,
        preset: str = "fast",
        *,
        weights: PathLike | None = None,
        encoder: PathLike | None = None,
        by_pos: bool = True,
        top_k: int | None = None,
        language: str | None = None,
    ) -> None:
        super().__init__(by_pos=by_pos, top_k=top_k, language=language)
        if encoder == "none":
            raise LinkwrightError(
                "the sense method needs its encoder; first-sense and lesk (--method) need none"
            )
        self._model = load_model(preset, weights or SHIPPED, encoder)

    def prepare(
        self,
        dataset1: Any,
        dataset2: Any,
        graph: Any = None,
        blocking: BlockingStrategy | None = None,
        *,
        known: Any = None,
    ) -> tuple[Candidates, Job]:
        """Prepare as `WordLinker` does, and keep the way to a wordnet's graph for `score`."""
        source, target = read_sides(dataset1, dataset2, graph)
        candidates, job = super().prepare(source, target, None, blocking, known=known)
        neighbours = getattr(target, "neighbours", None)
        wordnet = target.identity if type(target) is WnEntitySource else None
        return candidates, _JobWithGraph(**vars(job), neighbours=neighbours, wordnet=wordnet)

    def plan(
        self, sample: Entities, target: Entities | EntitySource, source_count: int
    ) -> Plan | None:
        # A subclass may look across documents.
        return TextPlan(self, target, "wsd") if type(self) is SenseLinker else None

    def working_on(self, source: Entities) -> AbstractContextManager[None]:
        return self._model.reading_ahead(source.texts if source.origin.kind == "text" else ())

    def score(self, candidates: Candidates, job: Job) -> Candidates:
        graph = (job.neighbours, job.wordnet) if isinstance(job, _JobWithGraph) else (None, None)
        kept: dict[str, Floats] = {}
        scores = np.zeros(len(candidates))
        for places, terms in self._model.terms(candidates, *graph):
            scores[places] = np.minimum(sum(terms.values()), 0)
            kept = kept or {name: np.zeros(len(candidates), np.float32) for name in terms}
            for name, values in terms.items():
                kept[name][places] = values
        if SPAN_PROBABILITY in candidates.source.properties and len(candidates):
            spans = candidates.source.properties[SPAN_PROBABILITY].cast(float).to_numpy()
            kept["phrase"] = np.log(spans)[candidates.sources]
            scores += kept["phrase"]
        explainer = SenseExplainer(ScoredPairs.of(candidates), kept)
        return candidates.with_scores(scores, np.exp(scores)).explained_by(explainer)


@dataclass(frozen=True, eq=False)
class _JobWithGraph(Job):
    neighbours: Neighbours | None = None
    wordnet: str | None = None
