"""One transformer pass for each pair (Nogueira and Cho 2019, "Passage Re-ranking with BERT")."""

from collections.abc import Sequence

import torch
from torch import Tensor

from linkwright.core.entity import Entity
from linkwright.core.system.files import PathLike
from linkwright.neural.base import NeuralModel
from linkwright.neural.inference import CROSS_ENCODER, PairModel
from linkwright.neural.pretrained import read_config, read_network, read_tokenizer


class CrossEncoder(PairModel, NeuralModel):
    """Scores a source and a target by reading them together: rows, senses or mentions.

    Args:
        model_name_or_path: A Hugging Face name or folder. A classifier with one or two labels
            keeps its scoring layer; any other model gets a new one, and must be trained.
        max_length: The most tokens in a pair, if the model has that many positions.
        seed: Decides a new scoring layer's weights.
    """

    kind = CROSS_ENCODER
    _has_head = True
    _label_counts: tuple[int, ...] = (1, 2)

    def __init__(
        self, model_name_or_path: PathLike, max_length: int = 256, *, seed: int = 0
    ) -> None:
        config = read_config(model_name_or_path)
        if config.num_labels not in self._label_counts:
            config.num_labels = 2
        reader = read_tokenizer(model_name_or_path, config, max_length)
        network, new = read_network(model_name_or_path, config, head=True, seed=seed)
        self._adopt(network, reader, untrained=new)

    def forward(self, pairs: Sequence[tuple[Entity, Entity]]) -> Tensor:
        """Return each `(source, target)` pair's score, as log odds, with gradients."""
        if not pairs:
            return torch.zeros(0, device=self.device)
        priors = torch.from_numpy(self._priors(pairs)).to(self.device)
        return self._outputs(self._rows(pairs)) + priors

    def _compute(
        self,
        input_ids: Tensor,
        token_type_ids: Tensor,
        pooling_mask: Tensor,
        attention_mask: Tensor | None = None,
    ) -> Tensor:
        config = self.network.config
        inputs = {"input_ids": input_ids, "attention_mask": attention_mask}
        if getattr(config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = token_type_ids
        logits: Tensor = self.network(**inputs).logits.float()
        return logits[:, 0] if config.num_labels == 1 else logits[:, 1] - logits[:, 0]
