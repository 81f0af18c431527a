"""Retrieve, then cross-encode.

Wu, Petroni, Josifoski, Riedel and Zettlemoyer 2020, "Scalable Zero-shot Entity Linking with Dense
Entity Retrieval".
"""

from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from linkwright.blocking import BlockingStrategy
from linkwright.core.arrays import Floats, Mask
from linkwright.core.candidates import Candidates
from linkwright.core.errors import InputError, LinkwrightError, require_positive, warn
from linkwright.core.system.files import PathLike
from linkwright.core.system.store import MANIFEST, read_manifest, write_manifest
from linkwright.kernels.groups import expand_ranges
from linkwright.kernels.logistic import fit_logistic
from linkwright.linkers.neural.candidates import SensesOrNames
from linkwright.linkers.neural.linkers import BiEncoderLinker, CrossEncoderLinker
from linkwright.neural.inference import BATCH_SIZE, Model
from linkwright.pipeline.linker import Job
from linkwright.pipeline.plain_explainers import by_model
from linkwright.pipeline.registry import Method, Request

RETRIEVER, RERANKER, _ENTITIES = "retriever", "reranker", "retriever/entities"
DEFAULT_RETRIEVER = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
# A mention's neighbouring words and an entity's first names. Time grows in step with it.
SHORT_INPUT = 48
_KIND, _FORMAT_VERSION = "blink", 2
_FIRST_RERANKER_WEIGHT = 0.05


class BlinkLinker(CrossEncoderLinker):
    """Retrieves each mention's candidates with a `BiEncoder`, and reranks with a `CrossEncoder`.

    The score is the first stage's, plus the reranker's times a weight that `fit` learns.

    Args:
        retriever: A `BiEncoder`, a Hugging Face name or a model's folder.
        reranker: The same for a `CrossEncoder`. It is kept as `linker.model`.
        top_k: How many candidates to list for a mention. The retriever gives at least 10.
        by_name: Add as many again by their spelling, and let the spelling count in the score.
        batch_size: The most inputs in one pass. It changes speed and memory only.
        entity_encoder: A second `BiEncoder` for the entities, where the retriever reads mentions.
        reranked: How many of a mention's best candidates the reranker reads; `None` for all.
    """

    def __init__(
        self,
        retriever: Model | PathLike = DEFAULT_RETRIEVER,
        reranker: Model | PathLike = DEFAULT_RERANKER,
        *,
        top_k: int = 10,
        by_name: bool = True,
        batch_size: int = BATCH_SIZE,
        entity_encoder: Model | PathLike | None = None,
        reranked: int | None = 5,
    ) -> None:
        from linkwright.linkers.neural.first_stage import FIRST_STAGE_WEIGHTS, FirstStage
        from linkwright.linkers.neural.retrieval import DenseCandidates

        super().__init__(**_model_options(reranker), batch_size=batch_size)
        self.retriever = BiEncoderLinker(**_model_options(retriever)).model
        self.entity_encoder: Any = None
        if entity_encoder is not None:
            self.entity_encoder = BiEncoderLinker(**_model_options(entity_encoder)).model
        self.reranked = None if reranked is None else require_positive("reranked", reranked)
        self._names = [*FIRST_STAGE_WEIGHTS, RERANKER]
        # The default reranker has learnt web search. It counts for nothing until `fit` says so.
        origin = getattr(getattr(self.model, "network", None), "name_or_path", None)
        weight = 0.0 if origin == DEFAULT_RERANKER else _FIRST_RERANKER_WEIGHT
        self._weights = np.array([*FIRST_STAGE_WEIGHTS.values(), weight])
        top_k = self._depth_for(top_k)
        dense = DenseCandidates(self.retriever, top_k, batch_size, self.entity_encoder)
        names = SensesOrNames(True, top_k) if by_name else None
        self.blocking = self._first = FirstStage(dense, names, self._weights[:-1])

    def shortlist(self) -> BlockingStrategy:
        """Return a blocker of the candidates that the reranker reads, for its trainer."""
        return replace(self._first, most=self.reranked)

    def score(self, candidates: Candidates, job: Job) -> Candidates:
        if self.model.untrained:
            warn("the reranker's scoring layer is untrained, so it adds only noise: train it")
        if job.blocking is not self._first:
            candidates = candidates.with_scores(
                self._first.features(candidates) @ self._weights[:-1]
            )
        explainer = by_model("retriever and reranker", "they read the source and {description}")
        if not self._weights[-1]:
            return candidates.explained_by(explainer)
        read, logits = self._rerank(candidates)
        # What was not read gains the least that any did, and so stays below all that was.
        least = np.full(len(candidates.source), np.inf)
        np.minimum.at(least, candidates.sources[read], self._weights[-1] * logits)
        gains = least[candidates.sources]
        gains[read] = self._weights[-1] * logits
        return candidates.with_scores(candidates.scores + gains).explained_by(explainer)

    def fit(self, source: Any, target: Any, known: Any, validation: Any = None) -> Self:
        """Learn what the cosine, the names and the reranker are worth. The networks do not change.

        Give links that the networks were not trained on.
        """
        found, job = self.prepare(source, target, known=known)
        if not job.proposed.any():
            warn("the first stage found none of the known links, so its weights stay as they are")
            return self
        answers = job.known_sources[job.proposed], job.known_targets[job.proposed]
        found = found.keep(np.isin(found.sources, answers[0]))
        features = self._first.features(found)
        self._weights[:-1] = _ranking_weights(
            found, found.contains(*answers), features, self._weights[:-1]
        )
        found = found.with_scores(features @ self._weights[:-1])
        read, logits = self._rerank(found)
        found = found.keep(read)
        (weight,) = _ranking_weights(
            found, found.contains(*answers), logits[:, None], self._weights[-1:], found.scores
        )
        self._weights[-1] = max(weight, 0)
        return self

    @classmethod
    def load(cls, folder: PathLike, **options: Any) -> Self:
        """Open what `save` or `linkwright train --method blink` wrote."""
        manifest = read_manifest(folder, _KIND, _FORMAT_VERSION)
        retriever = BiEncoderLinker._saved(Path(folder, RETRIEVER))
        stored: dict[str, Any] = {"reranked": manifest.get("reranked")}
        if manifest.get("entity_encoder"):
            stored["entity_encoder"] = BiEncoderLinker._saved(Path(folder, _ENTITIES))
        reranker = CrossEncoderLinker._saved(Path(folder, RERANKER))
        try:
            linker = cls(retriever, reranker, **stored | options)
            # In the first format the reranker alone decides, and names are searched as they stand.
            alone = dict.fromkeys(linker._names, 0) | {RERANKER: 1}
            weights = alone if manifest["format_version"] == 1 else manifest["weights"]
            linker._weights[:] = [weights[name] + 0.0 for name in linker._names]
        except (KeyError, TypeError) as error:
            raise InputError(Path(folder, MANIFEST), f"damaged ({error!r})") from error
        spell_out = manifest.get("spell_out") is True
        linker.blocking = linker._first = replace(linker._first, spell_out=spell_out)
        return linker

    def save(self, folder: PathLike, *, onnx: bool = False) -> None:
        """Write the models. With `onnx`, the folder also opens in the base install."""
        models = {RETRIEVER: self.retriever, RERANKER: self.model}
        if self.entity_encoder is not None:
            models[_ENTITIES] = self.entity_encoder
        if not all(hasattr(model, "save") for model in models.values()):
            raise LinkwrightError("an exported model cannot be saved again: copy its folder")
        for name, model in models.items():
            model.save(Path(folder, name))
            if onnx:
                model.export_onnx(Path(folder, name))
        content = {
            "weights": dict(zip(self._names, self._weights.tolist(), strict=True)),
            "reranked": self.reranked,
            "spell_out": self._first.spell_out,
            "entity_encoder": _ENTITIES in models,
        }
        write_manifest(folder, _KIND, _FORMAT_VERSION, content)

    def _rerank(self, candidates: Candidates) -> tuple[Mask, Floats]:
        read = candidates.ranks <= (self.reranked or len(candidates))
        return read, self.model.predict(candidates.keep(read).entity_pairs(), self.batch_size)


def from_request(method: Method, request: Request) -> BlinkLinker:
    """Open the saved model that the options name, or else start from the pretrained ones."""
    model, options = request.options.model, request.options.given("top_k")
    return BlinkLinker(**options) if model is None else BlinkLinker.load(model, **options)


def _ranking_weights(
    found: Candidates, right: Mask, features: Floats, start: Floats, offsets: Floats | None = None
) -> Floats:
    """Fit the odds that an answer beats each wrong candidate of its mention, from `start`."""
    answers = np.flatnonzero(right)
    sources = found.sources[answers]
    turns, rivals = expand_ranges(found.offsets[sources], np.diff(found.offsets)[sources])
    answers, rivals = answers[turns][~right[rivals]], rivals[~right[rivals]]
    if not len(rivals):
        return start
    gaps = features[answers] - features[rivals]
    lead = np.zeros(len(rivals)) if offsets is None else offsets[answers] - offsets[rivals]
    # Each contest is given both ways round, which leaves nothing for the intercept.
    weights = fit_logistic(
        np.vstack((gaps, -gaps)),
        np.repeat([1, 0], len(gaps)),
        offsets=np.append(lead, -lead),
        prior=np.append(0, start),
        penalty=1.0,
    )
    return np.asarray(weights[1:])


def _model_options(given: Model | PathLike) -> dict[str, Any]:
    if isinstance(given, Model):
        return {"model": given}
    short = given in (DEFAULT_RETRIEVER, DEFAULT_RERANKER)
    return {"model_name_or_path": given, "max_length": SHORT_INPUT if short else None}
