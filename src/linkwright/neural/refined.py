"""The disambiguation half of ReFinED.

Ayoola, Tyagi, Fisher, Christodoulopoulos and Pierleoni 2022, "ReFinED: An Efficient
Zero-shot-capable Approach to End-to-End Entity Linking".
"""

from collections.abc import Sequence
from typing import Any, Self

import torch
from torch import Tensor, nn

from linkwright.core.arrays import Floats
from linkwright.core.entity import Entity
from linkwright.core.system.files import PathLike
from linkwright.neural.base import NeuralModel
from linkwright.neural.documents import (
    FIRST_WEIGHTS,
    DocumentModel,
    pair_features,
    passes,
    read_weights,
)
from linkwright.neural.inference import REFINED
from linkwright.neural.inputs import Reader, Row
from linkwright.neural.pretrained import read_config, read_network, read_tokenizer

# At a transformer's learning rate, the few weights of the scoring layer would hardly move.
_HEAD_PACE = 100.0


class ReFinEDModel(DocumentModel, NeuralModel):
    """Reads a document once, and scores each of its mentions against descriptions and priors.

    Args:
        model_name_or_path: A Hugging Face name or folder. A sentence encoder works untrained.
        max_length: The most tokens in one pass. A longer document is read in overlapping windows.
    """

    kind = REFINED
    _has_head = False

    def __init__(self, model_name_or_path: PathLike, max_length: int = 256) -> None:
        config = read_config(model_name_or_path)
        reader = read_tokenizer(model_name_or_path, config, max_length)
        network, _ = read_network(model_name_or_path, config, head=False, seed=0)
        self._adopt(network, reader, untrained=True)

    def _adopt(self, network: Any, reader: Reader, *, untrained: bool) -> Self:
        super()._adopt(network, reader, untrained=untrained)
        self.head = nn.Parameter(torch.tensor(list(FIRST_WEIGHTS.values())) / _HEAD_PACE)
        return self

    @classmethod
    def load(cls, folder: PathLike) -> Self:
        """Read what `save` wrote."""
        model = super().load(folder)
        model.head.data = torch.from_numpy(read_weights(folder) / _HEAD_PACE).float()
        return model

    def forward(self, pairs: Sequence[tuple[Entity, Entity]]) -> Tensor:
        """Return each `(mention, target)` pair's score, as log odds, with gradients."""
        if not pairs:
            return torch.zeros(0, device=self.device)
        rows, left, right = self._spans(pairs)
        sharers = passes(rows)
        pooled: dict[int, torch.Tensor] = {}
        for group in self._groups(list(sharers)):
            for whole, states in zip(group, self._compute(**self._tensors(group)), strict=True):
                pooled |= {i: states[slice(*rows[i].pooled)].sum(0) for i in sharers[whole]}
        vectors = nn.functional.normalize(torch.stack([pooled[i] for i in range(len(rows))]))
        cosines = (vectors[left.tolist()] * vectors[right.tolist()]).sum(1)
        features = torch.column_stack((cosines, cosines.new_tensor(pair_features(pairs))))
        return features @ (self.head * _HEAD_PACE)

    def _weights(self) -> Floats:
        weights: Floats = self.head.detach().cpu().double().numpy()
        return weights * _HEAD_PACE

    def _stored(self) -> dict[str, Any]:
        return {"weights": dict(zip(FIRST_WEIGHTS, self._weights().tolist(), strict=True))}

    def _pooled(self, rows: Sequence[Row], batch_size: int) -> Floats:
        with self._inferring():
            return super()._pooled(rows, batch_size)

    def _compute(
        self,
        input_ids: Tensor,
        token_type_ids: Tensor,
        pooling_mask: Tensor,
        attention_mask: Tensor | None = None,
    ) -> Tensor:
        return self._states(input_ids, attention_mask)
