"""One vector for each entity.

Texts are pooled as in Reimers and Gurevych 2019, "Sentence-BERT", and mentions as in Blevins and
Zettlemoyer 2020, "Moving Down the Long Tail of Word Sense Disambiguation".
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from linkwright.core.entity import Entity
from linkwright.core.system.files import PathLike
from linkwright.neural.base import NeuralModel
from linkwright.neural.inference import BI_ENCODER, VectorModel
from linkwright.neural.pretrained import read_config, read_network, read_tokenizer


class BiEncoder(VectorModel, NeuralModel):
    """Embeds both sides with one transformer; a pair's score is the cosine.

    A vector is the mean over a mention's own tokens, or over all of any other entity's.

    Args:
        model_name_or_path: A Hugging Face name or folder.
        max_length: The most tokens of one entity, if the model has that many positions.
    """

    kind = BI_ENCODER
    _has_head = False

    def __init__(self, model_name_or_path: PathLike, max_length: int = 128) -> None:
        config = read_config(model_name_or_path)
        reader = read_tokenizer(model_name_or_path, config, max_length)
        network, _ = read_network(model_name_or_path, config, head=False, seed=0)
        self._adopt(network, reader, untrained=False)

    def forward(self, entities: Sequence[Entity]) -> Tensor:
        """Return a unit vector for each entity, with gradients."""
        if not len(entities):
            return torch.from_numpy(self.vectors([])).to(self.device)
        return self._outputs(self._rows(entities))

    def embed_sources(self, entities: Sequence[Entity]) -> Tensor:
        """Return the sources' unit vectors."""
        vectors: Tensor = self(entities)
        return vectors

    def embed_targets(self, entities: Sequence[Entity]) -> Tensor:
        """Return the targets' unit vectors."""
        return self.embed_sources(entities)

    def _compute(
        self,
        input_ids: Tensor,
        token_type_ids: Tensor,
        pooling_mask: Tensor,
        attention_mask: Tensor | None = None,
    ) -> Tensor:
        states = self._states(input_ids, attention_mask)
        return torch.nn.functional.normalize((states * pooling_mask[:, :, None]).sum(1), dim=1)
