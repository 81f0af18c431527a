"""Linkers that score their candidates with a cross-encoder or a bi-encoder."""

from pathlib import Path
from typing import Any, Self

import numpy as np

from linkwright import neural
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError, require_positive, warn
from linkwright.core.source import EntitySource
from linkwright.core.system.files import PathLike
from linkwright.core.system.store import MANIFEST
from linkwright.linkers.neural.candidates import SensesOrNames
from linkwright.linkers.senses.base import WordLinker
from linkwright.linkers.senses.candidates import SenseCandidates
from linkwright.neural.exported import (
    ExportedDocumentModel,
    ExportedPairModel,
    ExportedVectorModel,
    read_settings,
)
from linkwright.neural.inference import (
    BATCH_SIZE,
    BI_ENCODER,
    CROSS_ENCODER,
    GLOSSBERT,
    REFINED,
    Model,
)
from linkwright.pipeline.linker import BaseLinker, Job
from linkwright.pipeline.plain_explainers import by_model
from linkwright.pipeline.registry import Method, Request
from linkwright.pipeline.tasks import choose_task

_PAIRS_AT_ONCE = 16_384
_RUNNERS = {BI_ENCODER: ExportedVectorModel, REFINED: ExportedDocumentModel}


class _NeuralLinker(BaseLinker):
    model: Any
    _KIND: str
    _CLASS: str

    def __init__(
        self,
        model: Model | None = None,
        *,
        model_name_or_path: PathLike | None = None,
        max_length: int | None = None,
        batch_size: int = BATCH_SIZE,
        by_pos: bool = True,
        top_k: int | None = None,
    ) -> None:
        self.batch_size = require_positive("batch_size", batch_size)
        self.blocking = SensesOrNames(by_pos, self._depth_for(top_k))
        self._list_at_most(top_k)
        if model is None and model_name_or_path is not None:
            model = self._open(model_name_or_path)
        elif model_name_or_path is not None or model is None:
            raise LinkwrightError("give either model or model_name_or_path")
        if not isinstance(model, Model) or not self._takes(model):
            raise LinkwrightError(
                f"model must be a {self._CLASS}, not a {type(model).__name__}; give a name or a "
                "folder as model_name_or_path"
            )
        if max_length is not None:
            model.max_length = max_length
        self.model = model

    @classmethod
    def load(cls, folder: PathLike, **options: Any) -> Self:
        """Open a saved model: in ONNX Runtime if it was exported, and else in torch."""
        return cls(cls._saved(folder), **options)

    def find_mentions(self, documents: Entities, target: Entities | EntitySource) -> Entities:
        """Find the words, or the names, that the target lists."""
        if choose_task(documents, target) == "wsd":
            return WordLinker().find_mentions(documents, target)
        from linkwright.linkers.mentions.linker import MentionLinker

        return MentionLinker(encoder="none").find_mentions(documents, target)

    def _takes(self, model: Model) -> bool:
        return model.kind == self._KIND

    def _open(self, name: PathLike) -> Any:
        return self._saved(name) if Path(name, MANIFEST).is_file() else self._pretrained(name)

    def _pretrained(self, name: PathLike) -> Any:
        return getattr(neural, self._CLASS)(name)

    @classmethod
    def _saved(cls, folder: PathLike) -> Any:
        if not read_settings(folder, cls._KIND).onnx:
            return getattr(neural, cls._CLASS).load(folder)
        return _RUNNERS.get(cls._KIND, ExportedPairModel)(folder, cls._KIND)


class CrossEncoderLinker(_NeuralLinker):
    """Links each source to the candidate that a `CrossEncoder` scores highest.

    Args:
        model: The model, which is kept as `linker.model`.
        model_name_or_path: Or a Hugging Face name, or the folder of a model, saved or exported.
        max_length: Sets the model's most tokens in one input.
        batch_size: The most inputs in one pass. It changes speed and memory only.
        by_pos: Limit a word's senses to its part of speech, where that is known.
        top_k: How many candidates to list for a source. All senses, and at least 10 near names,
            are considered.
    """

    _KIND, _CLASS = CROSS_ENCODER, "CrossEncoder"

    def score(self, candidates: Candidates, job: Job) -> Candidates:
        if self.model.untrained:
            warn("this model's scoring layer is untrained, so its links are arbitrary: train it")
        return candidates.with_scores(
            self.model.predict(candidates.entity_pairs(), self.batch_size)
        ).explained_by(by_model("cross-encoder", "it read the source together with {description}"))

    def _takes(self, model: Model) -> bool:
        return model.kind in (self._KIND, GLOSSBERT)


class GlossBertLinker(CrossEncoderLinker):
    """Links each word to the sense that a `GlossBertEncoder` scores highest.

    The arguments are those of `CrossEncoderLinker`. `model_name_or_path` may also be the authors'
    checkpoint, as a folder or a zip file. As in the paper, all parts of speech compete.
    """

    _KIND, _CLASS = GLOSSBERT, "GlossBertEncoder"

    def __init__(
        self,
        model: Model | None = None,
        *,
        model_name_or_path: PathLike | None = None,
        max_length: int | None = None,
        batch_size: int = BATCH_SIZE,
        by_pos: bool = False,
        top_k: int | None = None,
    ) -> None:
        super().__init__(
            model,
            model_name_or_path=model_name_or_path,
            max_length=max_length,
            batch_size=batch_size,
        )
        self.blocking = SenseCandidates(by_pos)
        self._list_at_most(top_k)

    def find_mentions(self, documents: Entities, target: Entities | EntitySource) -> Entities:
        """Find the words that the target has senses for."""
        return WordLinker().find_mentions(documents, target)

    def _pretrained(self, name: PathLike) -> Any:
        if neural.GlossBertEncoder._is_checkpoint(Path(name)):
            return neural.GlossBertEncoder.from_checkpoint(name)
        return neural.GlossBertEncoder(name)


class BiEncoderLinker(_NeuralLinker):
    """Links each source to the candidate whose `BiEncoder` vector is nearest, by cosine.

    The arguments are those of `CrossEncoderLinker`.
    """

    _KIND, _CLASS = BI_ENCODER, "BiEncoder"

    def score(self, candidates: Candidates, job: Job) -> Candidates:
        sources, rows = np.unique(candidates.sources, return_inverse=True)
        targets, columns = np.unique(candidates.targets, return_inverse=True)
        left = self.model.vectors(list(candidates.source.take(sources)), self.batch_size)
        right = self.model.vectors(list(candidates.target.take(targets)), self.batch_size)
        cosines = np.empty(len(candidates))
        for start in range(0, len(candidates), _PAIRS_AT_ONCE):
            part = slice(start, start + _PAIRS_AT_ONCE)
            cosines[part] = np.einsum("ij,ij->i", left[rows[part]], right[columns[part]])
        explainer = by_model("cosine", "of the vectors of the source and of {description}")
        return candidates.with_scores(cosines).explained_by(explainer)


class ReFinEDLinker(_NeuralLinker):
    """Links all of a document's mentions from one pass of a `ReFinEDModel` over it.

    A trained model also gives probabilities, which leave a share to "none of these". The arguments
    are those of `CrossEncoderLinker`.
    """

    _KIND, _CLASS = REFINED, "ReFinEDModel"

    def score(self, candidates: Candidates, job: Job) -> Candidates:
        scores = self.model.predict(candidates.entity_pairs(), self.batch_size)
        explainer = by_model("model", "it read the document, and compared it with {description}")
        if self.model.untrained:
            return candidates.with_scores(scores).explained_by(explainer)
        totals = np.zeros(len(candidates.source))  # "none of these" scores 0
        np.logaddexp.at(totals, candidates.sources, scores)
        chances = np.exp(scores - totals[candidates.sources])
        return candidates.with_scores(scores, chances).explained_by(explainer)


def from_request(method: Method, request: Request) -> BaseLinker:
    """Open the saved model, checkpoint or encoder that the options name."""
    if request.options.model is None:
        raise LinkwrightError("this method needs a saved model, checkpoint or encoder (--model)")
    linker: BaseLinker = method.linker_class(
        model_name_or_path=request.options.model, top_k=request.options.top_k
    )
    return linker


def linker_for(model: Model, **options: Any) -> _NeuralLinker:
    """Return the linker that goes with a model."""
    for linker in (GlossBertLinker, CrossEncoderLinker, BiEncoderLinker, ReFinEDLinker):
        if getattr(model, "kind", None) == linker._KIND:
            return linker(model, **options)
    raise LinkwrightError(f"expected a CrossEncoder or a BiEncoder, not a {type(model).__name__}")
