"""Retrieve, then cross-encode.

Wu, Petroni, Josifoski, Riedel and Zettlemoyer 2020, "Scalable Zero-shot Entity Linking with Dense
Entity Retrieval".
"""

from pathlib import Path
from typing import Any, Self

from linkwright.blocking import BlockingStrategy
from linkwright.core.errors import LinkwrightError
from linkwright.core.system.files import PathLike
from linkwright.core.system.store import read_manifest, write_manifest
from linkwright.linkers.neural.candidates import SensesOrNames
from linkwright.linkers.neural.linkers import BiEncoderLinker, CrossEncoderLinker
from linkwright.neural.inference import BATCH_SIZE, Model
from linkwright.pipeline.registry import Method, Request

RETRIEVER, RERANKER = "retriever", "reranker"
_KIND, _FORMAT_VERSION = "blink", 1


class BlinkLinker(CrossEncoderLinker):
    """Retrieves each mention's candidates with a `BiEncoder`, and ranks them with a `CrossEncoder`.

    Args:
        retriever: A `BiEncoder`, a Hugging Face name or a model's folder.
        reranker: The same for a `CrossEncoder`. It is kept as `linker.model`.
        top_k: How many candidates to list for a mention. The retriever gives at least 10.
        by_name: Add as many again by their spelling, which a small retriever tends to miss.
        batch_size: The most inputs in one pass. It changes speed and memory only.
    """

    def __init__(
        self,
        retriever: Model | PathLike,
        reranker: Model | PathLike,
        *,
        top_k: int = 10,
        by_name: bool = True,
        batch_size: int = BATCH_SIZE,
    ) -> None:
        from linkwright.linkers.neural.retrieval import DenseCandidates

        super().__init__(**_model_option(reranker), batch_size=batch_size)
        self.retriever = BiEncoderLinker(**_model_option(retriever)).model
        top_k = self._depth_for(top_k)
        dense: BlockingStrategy = DenseCandidates(self.retriever, top_k, batch_size)
        self.blocking = dense | SensesOrNames(True, top_k) if by_name else dense

    @classmethod
    def load(cls, folder: PathLike, **options: Any) -> Self:
        """Open what `save` or `linkwright train --method blink` wrote."""
        read_manifest(folder, _KIND, _FORMAT_VERSION)
        retriever = BiEncoderLinker._saved(Path(folder, RETRIEVER))
        return cls(retriever, CrossEncoderLinker._saved(Path(folder, RERANKER)), **options)

    def save(self, folder: PathLike, *, onnx: bool = False) -> None:
        """Write both models. With `onnx`, the folder also opens in the base install."""
        models = {RETRIEVER: self.retriever, RERANKER: self.model}
        if not all(hasattr(model, "save") for model in models.values()):
            raise LinkwrightError("an exported model cannot be saved again: copy its folder")
        for name, model in models.items():
            model.save(Path(folder, name))
            if onnx:
                model.export_onnx(Path(folder, name))
        write_manifest(folder, _KIND, _FORMAT_VERSION, {})


def from_request(method: Method, request: Request) -> BlinkLinker:
    """Open the saved model that the options name."""
    if request.options.model is None:
        raise LinkwrightError("the blink method needs a model (--model) from linkwright train")
    return BlinkLinker.load(request.options.model, **request.options.given("top_k"))


def _model_option(given: Model | PathLike) -> dict[str, Any]:
    return {"model" if isinstance(given, Model) else "model_name_or_path": given}
