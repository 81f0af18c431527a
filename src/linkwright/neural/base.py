"""What the torch models share: batching, saving, loading and export."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from linkwright.core.arrays import Floats
from linkwright.core.errors import InputError
from linkwright.core.system.files import PathLike, atomic_file
from linkwright.core.system.store import write_manifest
from linkwright.neural.export import write_graph
from linkwright.neural.exported import Settings, read_settings
from linkwright.neural.inference import BATCH_SIZE, FORMAT_VERSION, GRAPH, WEIGHTS, Model
from linkwright.neural.inputs import TOKENIZER, Reader, Row, stack
from linkwright.neural.pretrained import handling, read_config, read_network


class NeuralModel(Model, nn.Module):
    """A transformer as a torch module. It starts in evaluation mode, on the CPU.

    Attributes:
        network: The model from transformers, which holds the parameters.
    """

    network: Any
    _has_head: bool

    def _adopt(self, network: Any, reader: Reader, *, untrained: bool) -> Self:
        nn.Module.__init__(self)
        self.network, self.reader, self.untrained = network, reader, untrained
        self.register_load_state_dict_post_hook(_note_trained)  # type: ignore[no-untyped-call]
        return self.eval()

    @classmethod
    def _of(cls, network: Any, reader: Reader, *, untrained: bool = False) -> Self:
        return cls.__new__(cls)._adopt(network, reader, untrained=untrained)

    @property
    def device(self) -> torch.device:
        """Where the weights are."""
        return next(self.parameters()).device

    def save(self, folder: PathLike) -> None:
        """Write the weights as safetensors, with the tokenizer and a manifest."""
        self._write(Path(folder), weights=True, graph=False)

    def export_onnx(self, folder: PathLike) -> None:
        """Write a model that runs in the base install. Weights saved there are kept in step."""
        self._write(Path(folder), weights=Path(folder, WEIGHTS).exists(), graph=True)

    @classmethod
    def load(cls, folder: PathLike) -> Self:
        """Read what `save` wrote."""
        settings = read_settings(folder, cls.kind)
        if not Path(folder, WEIGHTS).is_file():
            raise InputError(folder, f"has no {WEIGHTS}, so torch cannot load it")
        reader = Reader(Path(folder), settings.max_length, settings.positions)
        network, new = read_network(folder, read_config(folder), head=cls._has_head, seed=0)
        if new:
            raise InputError(Path(folder, WEIGHTS), "lacks the weights of the scoring layer")
        return cls._of(network, reader, untrained=settings.untrained)

    def _write(self, folder: Path, *, weights: bool, graph: bool) -> None:
        # All is made before anything is replaced, so that a failure leaves the old model whole.
        with tempfile.TemporaryDirectory() as name, handling(folder, "write"):
            made = Path(name)
            (made / TOKENIZER).write_text(self.reader.definition, encoding="utf-8")
            if weights:
                self.network.save_pretrained(made)
            if graph:
                write_graph(self, made / GRAPH)
            folder.mkdir(parents=True, exist_ok=True)
            for file in sorted(made.iterdir()):
                with atomic_file(folder / file.name) as scratch:
                    shutil.copyfile(file, scratch)
        settings = Settings(self.max_length, self.reader.positions, self.untrained, graph)
        write_manifest(folder, self.kind, FORMAT_VERSION, settings._asdict() | self._stored())

    def _stored(self) -> dict[str, Any]:
        """Return what else the manifest is to hold."""
        return {}

    def _groups(self, rows: Sequence[Row]) -> list[list[Row]]:
        """Group rows for training, by length so that little is padding."""
        if self.training and torch.is_grad_enabled():
            self.untrained = False
        ordered = sorted(rows, key=lambda row: len(row.ids))
        # In bfloat16 a product is so quick that fewer, larger ones are worth some padding.
        on_cpu = BATCH_SIZE if torch.is_autocast_enabled("cpu") else BATCH_SIZE // 2
        size = on_cpu if self.device.type == "cpu" else 4 * BATCH_SIZE
        return [ordered[at : at + size] for at in range(0, len(rows), size)]

    def _outputs(self, rows: Sequence[Row]) -> Tensor:
        """Run rows with gradients."""
        order = np.argsort([len(row.ids) for row in rows], kind="stable")
        outputs = torch.cat([self._compute(**self._tensors(group)) for group in self._groups(rows)])
        return outputs[torch.from_numpy(np.argsort(order)).to(self.device)]

    def _predict(self, rows: Sequence[Row], batch_size: int, description: str) -> Floats:
        with self._inferring():
            return super()._predict(rows, batch_size, description)

    @contextmanager
    def _inferring(self) -> Iterator[None]:
        training = self.training
        try:
            self.eval()
            with torch.no_grad():
                yield
        finally:
            self.train(training)

    def _run(self, rows: Sequence[Row]) -> Floats:
        return self._compute(**self._tensors(rows)).float().cpu().numpy()

    def _tensors(self, rows: Sequence[Row]) -> dict[str, Tensor]:
        arrays = stack(rows, self.network.config.pad_token_id or 0)
        return {name: torch.from_numpy(array).to(self.device) for name, array in arrays.items()}

    def _states(self, input_ids: Tensor, attention_mask: Tensor | None) -> Tensor:
        """Return each token's last state, from a network with no head."""
        network = self.network
        encoder = network.get_encoder() if network.config.is_encoder_decoder else network
        states: Tensor = encoder(input_ids=input_ids, attention_mask=attention_mask)[0]
        return states

    def _compute(
        self,
        input_ids: Tensor,
        token_type_ids: Tensor,
        pooling_mask: Tensor,
        attention_mask: Tensor | None = None,
    ) -> Tensor:
        raise NotImplementedError


def _note_trained(model: NeuralModel, _: object) -> None:
    model.untrained = False
