"""A run's state on disk: one safetensors file, which the manifest points to."""

import hashlib
import json
from collections import defaultdict
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from linkwright.core.errors import InputError
from linkwright.core.system.files import PathLike, atomic_file
from linkwright.core.system.store import MANIFEST, read_manifest, write_manifest
from linkwright.fitting.settings import Epoch, Settings

_KIND, _VERSION = "training checkpoint", 1


@dataclass
class Position:
    """How far a run has come.

    Args:
        epochs: The finished ones.
        step: How many batches of the next epoch are done.
        loss: The sum of their losses.
        best_weights: The weights after `best_epoch`; empty without validation.
    """

    epochs: list[Epoch] = field(default_factory=list)
    step: int = 0
    loss: float = 0.0
    best_epoch: int = 0
    best_weights: dict[str, torch.Tensor] = field(default_factory=dict)


class Checkpoints:
    """The folder in which one run keeps its latest state.

    A run is known by its settings, its model's starting weights and `identity`.
    """

    def __init__(
        self,
        folder: PathLike,
        model: torch.nn.Module,
        optimizer: torch.optim.Optimizer,
        settings: Settings,
        identity: str,
    ) -> None:
        self._folder, self._model, self._optimizer = Path(folder), model, optimizer
        self._run = {
            "settings": asdict(replace(settings, device=None)),
            "starting weights": _digest(model),
            "data or options": hashlib.sha256(identity.encode()).hexdigest(),
        }

    def resume(self) -> Position:
        """Load the model and the optimiser as they were saved; in a new folder, claim it."""
        if not (self._folder / MANIFEST).exists():
            self._write_manifest(Position())
            return Position()
        manifest = read_manifest(self._folder, _KIND, _VERSION)
        try:
            position = self._position(manifest)
            if position.epochs or position.step:
                position.best_weights = self._load(self._file(position))
        except InputError:
            raise
        except (KeyError, TypeError, ValueError, OSError, SafetensorError) as error:
            raise InputError(
                self._folder, f"the checkpoint is damaged ({error}); delete it to start again"
            ) from error
        return position

    def save(self, position: Position) -> None:
        """Replace the stored state. A kill at any moment leaves the old one or the new one."""
        groups = {"model": copy_weights(self._model), "best": position.best_weights}
        for index, moments in self._optimizer.state_dict()["state"].items():
            groups[str(index)] = moments
        tensors = {
            f"{group}/{name}": tensor.cpu().contiguous()
            for group, members in groups.items()
            for name, tensor in members.items()
        }
        file = self._file(position)
        with atomic_file(file) as scratch:
            try:
                save_file(tensors, scratch)
            except SafetensorError as error:
                raise InputError(file, f"cannot write: {error}") from error
        self._write_manifest(position)
        for old in set(self._folder.glob("state-*-*.safetensors")) - {file}:
            old.unlink()

    def _file(self, position: Position) -> Path:
        return self._folder / f"state-{len(position.epochs)}-{position.step}.safetensors"

    def _write_manifest(self, position: Position) -> None:
        content = {
            "run": self._run,
            "epochs": [asdict(epoch) for epoch in position.epochs],
            "step": position.step,
            "loss": position.loss,
            "best_epoch": position.best_epoch,
        }
        write_manifest(self._folder, _KIND, _VERSION, content)

    def _position(self, manifest: dict[str, Any]) -> Position:
        epochs = [Epoch(**epoch) for epoch in manifest["epochs"]]
        step, best_epoch = int(manifest["step"]), int(manifest["best_epoch"])
        if others := [part for part, own in self._run.items() if manifest["run"][part] != own]:
            raise InputError(
                self._folder,
                f"this checkpoint is of another run, with other {' and '.join(others)}; "
                "give a new folder, or delete this one",
            )
        return Position(epochs, step, float(manifest["loss"]), best_epoch)

    def _load(self, file: Path) -> dict[str, torch.Tensor]:
        """Fill the model and the optimiser, and return the best epoch's weights."""
        groups: dict[str, dict[str, torch.Tensor]] = defaultdict(dict)
        for key, tensor in load_file(file).items():
            group, _, name = key.partition("/")
            groups[group][name] = tensor.clone()  # the file is mapped, and will be deleted
        restore_weights(self._model, groups.pop("model", {}))
        best = groups.pop("best", {})
        state = {int(index): moments for index, moments in groups.items()}
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": state})
        return best


def copy_weights(model: torch.nn.Module) -> dict[str, torch.Tensor]:
    """Return a copy, on the CPU, of all that training can change."""
    return {name: own.detach().to("cpu", copy=True) for name, own in _changing(model).items()}


def restore_weights(model: torch.nn.Module, weights: dict[str, torch.Tensor]) -> None:
    """Put back what `copy_weights` gave."""
    with torch.no_grad():
        for name, own in _changing(model).items():
            own.copy_(weights[name])


def _changing(model: torch.nn.Module) -> dict[str, torch.Tensor]:
    # Frozen weights are left out, so that an adapter's checkpoint is as small as the adapter.
    stored = model.state_dict().keys()
    buffers = {n: b for n, b in model.named_buffers() if n in stored and b.layout == torch.strided}
    return buffers | {name: own for name, own in model.named_parameters() if own.requires_grad}


def _digest(model: torch.nn.Module) -> str:
    digest = hashlib.sha256()
    for name, weight in model.named_parameters():
        digest.update(json.dumps([name, weight.shape, weight.requires_grad]).encode())
        digest.update(weight.detach().cpu().flatten().view(torch.uint8).numpy().data)
    return digest.hexdigest()
