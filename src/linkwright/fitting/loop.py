"""The gradient loop, with AdamW (Loshchilov and Hutter 2019)."""

import logging
import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
import torch

from linkwright.core.arrays import Ints
from linkwright.core.errors import LinkwrightError
from linkwright.core.system.files import PathLike
from linkwright.core.system.progress import track
from linkwright.fitting.checkpoints import Checkpoints, Position, copy_weights, restore_weights
from linkwright.fitting.runtime import choose_device, seeded
from linkwright.fitting.settings import Epoch, History, Settings

Batch = TypeVar("Batch")

_logger = logging.getLogger(__name__)
_TICKS = 100  # of the progress bar, in one epoch


@dataclass(frozen=True, kw_only=True)
class Objective(Generic[Batch]):
    """What a model is to learn.

    Args:
        batches: Gives one epoch's batches, as a function of the random generator alone.
        loss: Gives one batch's loss. It may draw from torch's generator, which is seeded afresh
            for each step. It moves the batch to the model's device.
        validate: Gives metrics by name, after each epoch, in evaluation mode with no gradients.
        monitor: The metric that chooses the best epoch; more is better.
        after_step: Called after each update, to constrain the weights.
        identity: Names the data and any options of the loss, to tell one run from another.
    """

    batches: Callable[[np.random.Generator], Sequence[Batch]]
    loss: Callable[[Batch], torch.Tensor]
    validate: Callable[[], Mapping[str, float]] | None = None
    monitor: str = "MRR"
    after_step: Callable[[], None] | None = None
    identity: str = ""


def shuffled_batches(count: int, batch_size: int, rng: np.random.Generator) -> list[Ints]:
    """Deal the positions below `count` into the fewest batches, of nearly equal size."""
    return list(np.array_split(rng.permutation(count), -(-count // batch_size))) if count else []


def train(
    model: torch.nn.Module,
    objective: Objective[Batch],
    settings: Settings,
    *,
    checkpoint: PathLike | None = None,
    save_every: float = 600.0,
) -> History:
    """Train a model in place, and leave it on its device in evaluation mode, at its best epoch.

    Args:
        checkpoint: A folder for the run's state. The same call on the same starting weights
            (see `runtime.seeded`) resumes from it, and ends as an unbroken run would have.
        save_every: The state is saved after each epoch, and within one after this many seconds.
    """
    device = choose_device(settings.device)
    if settings.device is None:
        _logger.info("training on %s", device)
    run = _Run(model.to(device), objective, settings, device, checkpoint, save_every)
    position = run.position
    if position.epochs or position.step:
        _logger.info("resuming from %s, with %d epochs done", checkpoint, len(position.epochs))
    # One bar for the whole run: epochs may be too long to wait for, or too short to show.
    for tick in track(range(len(position.epochs) * _TICKS, settings.epochs * _TICKS), "Training"):
        if run.out_of_patience():
            break
        run.advance((tick % _TICKS + 1) / _TICKS)
    if position.best_weights:
        restore_weights(model, position.best_weights)
        _logger.info("kept epoch %d of %d", position.best_epoch, len(position.epochs))
    model.eval()
    return History(tuple(position.epochs), position.best_epoch)


class _Run(Generic[Batch]):
    def __init__(
        self,
        model: torch.nn.Module,
        objective: Objective[Batch],
        settings: Settings,
        device: torch.device,
        checkpoint: PathLike | None,
        save_every: float,
    ) -> None:
        self.model, self.objective, self.settings, self.device = model, objective, settings, device
        self.optimizer = _optimizer(model, settings)
        self.position, self.store = Position(), None
        self.batches: Sequence[Batch] | None = None
        if checkpoint is not None:
            self.store = Checkpoints(
                checkpoint, model, self.optimizer, settings, objective.identity
            )
            self.position = self.store.resume()
        self.save_every, self.saved_at = save_every, time.monotonic()

    def out_of_patience(self) -> bool:
        waited = len(self.position.epochs) - self.position.best_epoch
        return waited >= (self.settings.patience or math.inf)

    def advance(self, share: float) -> None:
        """Train until this share of the current epoch is done."""
        settings, position, done = self.settings, self.position, len(self.position.epochs)
        if self.batches is None:
            self.batches = self.objective.batches(np.random.default_rng([settings.seed, done]))
            self.model.train()
        if not (count := len(self.batches)):
            raise LinkwrightError("there is nothing to train on")
        for step in range(position.step, int(share * count)):
            # The rate at the middle of a step, so that neither the first nor the last is wasted.
            rate = settings.rate_at((done + (step + 0.5) / count) / settings.epochs)
            # A seed for each step leaves no generator's state to be saved.
            with seeded(settings.seed, done + 1, step + 1, device=self.device):
                position.loss += self._update(self.batches[step], rate)
            position.step += 1
            if time.monotonic() - self.saved_at >= self.save_every:
                self._save()
        if share == 1:
            self.batches = None
            self._end_epoch(position.loss / count)

    def _end_epoch(self, loss: float) -> None:
        position, monitor = self.position, self.objective.monitor
        epoch = Epoch(len(position.epochs) + 1, loss, self._validate())
        position.epochs.append(epoch)
        position.step, position.loss = 0, 0.0
        if not epoch.metrics:
            position.best_epoch = epoch.number
        elif all(epoch.metrics[monitor] > old.metrics[monitor] for old in position.epochs[:-1]):
            position.best_epoch, position.best_weights = epoch.number, copy_weights(self.model)
        self._save()

    def _update(self, batch: Batch, rate: float) -> float:
        for group in self.optimizer.param_groups:
            group["lr"] = rate
        self.optimizer.zero_grad()
        loss = self.objective.loss(batch)
        if not math.isfinite(value := loss.item()):
            raise LinkwrightError(
                f"the loss became {value} in epoch {len(self.position.epochs) + 1}: "
                "try a lower learning_rate"
            )
        torch.autograd.backward(loss)
        if self.settings.max_gradient_norm is not None:
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), self.settings.max_gradient_norm)
        self.optimizer.step()
        if self.objective.after_step is not None:
            with torch.no_grad():
                self.objective.after_step()
        return value

    def _validate(self) -> dict[str, float]:
        if self.objective.validate is None:
            return {}
        self.model.eval()
        with torch.no_grad(), seeded(self.settings.seed, device=self.device):
            metrics = {name: float(value) for name, value in self.objective.validate().items()}
        if math.isnan(metrics.get(self.objective.monitor, math.nan)):
            raise LinkwrightError(f"validation gave no {self.objective.monitor}, only {metrics}")
        return metrics

    def _save(self) -> None:
        if self.store is not None:
            self.store.save(self.position)
        self.saved_at = time.monotonic()


def _optimizer(model: torch.nn.Module, settings: Settings) -> torch.optim.Optimizer:
    decayed, spared = [], []
    for name, weight in model.named_parameters():
        if not weight.requires_grad:
            continue
        owner, _, own_name = name.rpartition(".")
        # A norm's gain is a vector, whatever its class is called, unless it spans several axes.
        in_norm = isinstance(model.get_submodule(owner), torch.nn.LayerNorm)
        if weight.ndim < 2 or in_norm or own_name.endswith("bias"):
            spared.append(weight)
        else:
            decayed.append(weight)
    if not decayed and not spared:
        raise LinkwrightError("the model has no weights to train")
    groups: list[dict[str, Any]] = [{"params": decayed}, {"params": spared, "weight_decay": 0.0}]
    fused = all(weight.is_floating_point() for weight in decayed + spared)
    return torch.optim.AdamW(groups, weight_decay=settings.weight_decay, fused=fused)
