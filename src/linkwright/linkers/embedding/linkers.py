"""The embedding linkers and their options."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from linkwright.core.errors import import_extra, require_positive
from linkwright.core.system.files import PathLike
from linkwright.encoders import DEFAULT_ENCODER, Encoder, load_encoder
from linkwright.fitting.settings import Settings
from linkwright.linkers.embedding.base import EmbeddingLinker
from linkwright.linkers.embedding.names import name_vectors
from linkwright.linkers.embedding.options import Contrast
from linkwright.linkers.embedding.problem import Problem
from linkwright.linkers.embedding.space import ManhattanSpace
from linkwright.matching import Matcher

if TYPE_CHECKING:
    from linkwright.linkers.embedding.network import Network


class KGELinker(EmbeddingLinker):
    """Trains a PyKEEN model on both graphs, with each known link's two ends as one node.

    Relations that the known links show to be the same are one too. It needs the `kge` extra.

    Args:
        model: A PyKEEN model's name or class.
        model_options: Arguments for that class. Distances are Euclidean unless they say otherwise.
        matcher: By default, each source's nearest target.
        top_k: How many near targets to keep for each source.
        dimensions: The model's `embedding_dim`.
        epochs: The most passes over the triples.
        batch_size: Triples in a step.
        negatives: How many nodes of each graph a step draws as wrong answers.
        temperature: Scores are divided by this before the softmax.
        patience: Stop after this many epochs with no gain on the validation links; `None`: never.
        device: A torch device. By default CUDA where present, or else the CPU.
        checkpoint: A folder in which a fit keeps its state, and from which it resumes if killed.
    """

    def __init__(
        self,
        model: str | type = "TransE",
        *,
        model_options: Mapping[str, Any] | None = None,
        matcher: Matcher | None = None,
        top_k: int = 10,
        dimensions: int = 100,
        epochs: int = 60,
        learning_rate: float = 0.02,
        batch_size: int = 4096,
        negatives: int = 128,
        temperature: float = 0.1,
        patience: int | None = 10,
        seed: int = 0,
        device: str | None = None,
        checkpoint: PathLike | None = None,
    ) -> None:
        for module in "pykeen", "torch", "safetensors":
            import_extra(module, "kge")
        from linkwright.linkers.embedding.kge import model_class

        settings = Settings(
            epochs=epochs, learning_rate=learning_rate, patience=patience, seed=seed, device=device
        )
        super().__init__(settings, matcher, top_k, checkpoint)
        self._model, self._options = model_class(model), dict(model_options or {})
        self._dimensions = require_positive("dimensions", dimensions)
        self._contrast = Contrast(batch_size, negatives, temperature)

    def _network(self, problem: Problem) -> "Network":
        from linkwright.linkers.embedding.kge import KgeNetwork

        return KgeNetwork(problem, self._contrast, self._model, self._dimensions, self._options)


class GcnAlignLinker(EmbeddingLinker):
    """Trains a small graph convolutional network that brings known links' two ends together.

    It needs the `torch` extra. The options not listed here are those of `KGELinker`.

    Args:
        layers: How many steps away a node's neighbours count.
        epochs: The most passes over the known links.
        batch_size: The most known links in a step, which never takes more than a quarter.
    """

    def __init__(
        self,
        *,
        matcher: Matcher | None = None,
        top_k: int = 10,
        dimensions: int = 200,
        layers: int = 4,
        epochs: int = 20,
        learning_rate: float = 0.01,
        batch_size: int = 4096,
        negatives: int = 1024,
        temperature: float = 0.1,
        patience: int | None = 5,
        seed: int = 0,
        device: str | None = None,
        checkpoint: PathLike | None = None,
    ) -> None:
        for module in "torch", "safetensors":
            import_extra(module, "torch")
        settings = Settings(
            epochs=epochs, learning_rate=learning_rate, patience=patience, seed=seed, device=device
        )
        super().__init__(settings, matcher, top_k, checkpoint)
        self._dimensions = require_positive("dimensions", dimensions)
        self._layers = require_positive("layers", layers)
        self._contrast = Contrast(batch_size, negatives, temperature)

    def _network(self, problem: Problem) -> "Network":
        from linkwright.linkers.embedding.gcn import GcnNetwork

        return GcnNetwork(problem, self._contrast, self._dimensions, self._layers)


class RDGCNLinker(EmbeddingLinker):
    """Refines vectors of the entities' names through their relations and neighbours.

    It links by Manhattan distance with CSLS, and needs the `torch` extra. The options not listed
    here are those of `KGELinker`.

    Args:
        encoder: Gives the names' vectors: a Hugging Face name, a folder, or any object with
            `encode(texts)`. With `none`, they are made from the spelling.
        epochs: The most passes over the known links.
        batch_size: The most known links in a step.
    """

    _SPACE = ManhattanSpace

    def __init__(
        self,
        encoder: PathLike | Encoder = DEFAULT_ENCODER,
        *,
        matcher: Matcher | None = None,
        top_k: int = 10,
        epochs: int = 5,
        learning_rate: float = 0.02,
        batch_size: int = 1200,
        negatives: int = 4096,
        temperature: float = 0.03,
        patience: int | None = 2,
        seed: int = 0,
        device: str | None = None,
        checkpoint: PathLike | None = None,
    ) -> None:
        for module in "torch", "safetensors":
            import_extra(module, "torch")
        settings = Settings(
            epochs=epochs, learning_rate=learning_rate, patience=patience, seed=seed, device=device
        )
        super().__init__(settings, matcher, top_k, checkpoint)
        self._encoder = load_encoder(encoder) if isinstance(encoder, str | os.PathLike) else encoder
        self._contrast = Contrast(batch_size, negatives, temperature)

    def _with_features(self, problem: Problem) -> Problem:
        return replace(problem, names=name_vectors(problem, self._encoder))

    def _network(self, problem: Problem) -> "Network":
        from linkwright.linkers.embedding.rdgcn import RdgcnNetwork

        return RdgcnNetwork(problem, self._contrast)
