"""What the trainers share: the data's checks, validation through `link`, resuming and saving."""

import logging
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import numpy as np

from linkwright import neural
from linkwright.blocking import BlockingStrategy
from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError, warn
from linkwright.core.source import EntitySource
from linkwright.eval import EvaluationReport, Evaluator
from linkwright.linkers import BaseLinker
from linkwright.sources import open_target
from linkwright.train.arguments import TrainingArguments, loop_settings
from linkwright.train.examples import Example, Pair, checked_pairs, fingerprint, mine, side_of

if TYPE_CHECKING:
    import torch

Batch = TypeVar("Batch")

CHECKPOINT = "checkpoint"
_logger = logging.getLogger(__name__)


class BaseTrainer(ABC, Generic[Batch]):
    """Trains a model on `(source Entity, target Entity)` pairs. A subclass gives the loss.

    Args:
        train_data: The right pairs. Give all the answers of each source that you give.
        eval_data: Other right pairs, linked and scored after each epoch.
        eval_dataset2: The whole inventory that `eval_data` is linked against.
        blocking: Proposes negatives, and validation's candidates. By default the model's linker's.
        train_dataset2: Where negatives are looked for. By default `eval_dataset2`, if it has the
            training targets, or else the training targets themselves.

    Attributes:
        eval_history: After `train`, each epoch's report, with `Hits@1` and `MRR`.
        loss_history: Each epoch's mean loss.
        best_epoch: The epoch that was kept, from 1: the first with the best `Hits@1`, or the last
            where there is no `eval_data`.
    """

    _LOSSES: ClassVar[tuple[str, ...]]
    _MODELS: ClassVar[tuple[str, ...]]

    def __init__(
        self,
        model: Any,
        args: TrainingArguments,
        train_data: Iterable[Pair],
        eval_data: Iterable[Pair] | None = None,
        eval_dataset2: Any = None,
        blocking: BlockingStrategy | None = None,
        *,
        train_dataset2: Any = None,
    ) -> None:
        own = type(self).__name__
        if not any(isinstance(model, getattr(neural, name)) for name in self._MODELS):
            raise LinkwrightError(f"{own} trains a {self._MODELS[0]}, not a {type(model).__name__}")
        if args.loss is not None and args.loss not in self._LOSSES:
            raise LinkwrightError(f"{own}'s loss is {' or '.join(self._LOSSES)}, not {args.loss}")
        if eval_data is not None and eval_dataset2 is None:
            raise LinkwrightError(
                "eval_data needs eval_dataset2, the whole inventory to link against: a pool of "
                "the right answers alone would overstate the score"
            )
        self.model, self.args = model, args
        self.train_data = checked_pairs(train_data, "train_data")
        self.eval_data = None if eval_data is None else checked_pairs(eval_data, "eval_data")
        self.eval_dataset2 = None if eval_dataset2 is None else open_target(eval_dataset2)
        self.train_dataset2 = None if train_dataset2 is None else open_target(train_dataset2)
        self.blocking = blocking or self._linker().blocking
        self.eval_history: list[EvaluationReport] = []
        self.loss_history: list[float] = []
        self.best_epoch: int | None = None

    def train(self) -> None:
        """Update the model in place, and save it. After a kill, the same call goes on."""
        from linkwright.fitting import loop
        from linkwright.train.adapters import adapted, fixed_embeddings

        args, examples = self.args, self._examples()
        checkpoint = Path(args.output_dir, CHECKPOINT)
        reports: list[EvaluationReport] = []

        def validate() -> dict[str, float]:
            reports.append(report := self.evaluate())
            metrics = {name: value or 0.0 for name, value in report.metrics.items()}
            _logger.info("validation: Hits@1 %.4f, MRR %.4f", metrics["Hits@1"], metrics["MRR"])
            return metrics

        objective = loop.Objective(
            batches=lambda rng: self._batches(examples, rng),
            loss=self._mixed_precision_loss if args.bf16 else self._loss,
            validate=validate if self.eval_data else None,
            monitor="Hits@1",
            identity=self._identity(examples),
        )
        adapter = adapted(self.model.network, args.peft_config, args.seed)
        try:
            with (
                adapter if args.use_peft else nullcontext(),
                fixed_embeddings(self.model.network) if args.freeze_embeddings else nullcontext(),
            ):
                history = loop.train(
                    self.model, objective, loop_settings(args), checkpoint=checkpoint
                )
        except BaseException:
            # With nothing to resume, the folder would only stand in the way of the next try.
            with suppress(OSError):
                if [file.name for file in checkpoint.iterdir()] == ["manifest.json"]:
                    shutil.rmtree(checkpoint)
            raise
        # Of the epochs before a kill, the checkpoint kept the metrics and not each item's outcome.
        earlier = history.epochs[: len(history.epochs) - len(reports)]
        self.eval_history = [EvaluationReport(dict(e.metrics)) for e in earlier if e.metrics]
        self.eval_history += reports
        self.loss_history = [epoch.loss for epoch in history.epochs]
        self.best_epoch = history.best_epoch
        self.model.untrained = False  # a resumed run may have had no step left to take
        self.model.save(args.output_dir)
        shutil.rmtree(checkpoint)

    def evaluate(self) -> EvaluationReport:
        """Link `eval_data`'s sources with the model as it is, and score each by its best answer."""
        if self.eval_data is None:
            raise LinkwrightError("there is no eval_data to score")
        sources = side_of((source for source, _ in self.eval_data), "source")
        links = self._linker().link(sources, self.eval_dataset2, blocking=self.blocking)
        return Evaluator.evaluate_ranked(links, self.eval_data, [1], best_answer=True)

    def _mixed_precision_loss(self, batch: Batch) -> "torch.Tensor":
        import torch

        from linkwright.fitting.runtime import has_bfloat16

        if not has_bfloat16(self.model.device):
            return self._loss(batch)
        with torch.autocast(self.model.device.type, torch.bfloat16):
            return self._loss(batch)

    def _linker(self) -> BaseLinker:
        from linkwright.linkers.neural.linkers import linker_for

        return linker_for(self.model)

    def _examples(self) -> list[Example]:
        trained = {source for source, _ in self.train_data}
        shared = [pair for pair in self.eval_data or () if pair[0] in trained]
        if shared:
            warn(
                f"{len({source for source, _ in shared}):,} sources of eval_data are in train_data "
                "too, so validation overstates the score"
            )
        examples = mine(self.train_data, self._pool(), self.blocking)
        if held_out := {(source.id, target.id) for source, target in shared}:
            examples = [
                replace(
                    e, negatives=[n for n in e.negatives if (e.source.id, n.id) not in held_out]
                )
                for e in examples
            ]
        if self.args.negative_samples_ratio and not any(e.negatives for e in examples):
            warn(
                f"{type(self.blocking).__name__} proposed no wrong target to learn from: give "
                "another blocker, or the whole inventory as train_dataset2"
            )
        return examples

    def _pool(self) -> Entities | EntitySource:
        if self.train_dataset2 is not None:
            return self.train_dataset2
        targets, whole = side_of((t for _, t in self.train_data), "target"), self.eval_dataset2
        if whole is not None and all(whole.get(id_) for id_ in targets.ids):
            return whole
        return targets

    def _identity(self, examples: Sequence[Example]) -> str:
        from linkwright.train.adapters import describe

        args = self.args
        options = replace(args, output_dir="", device=None, peft_config=None)
        taught = chain.from_iterable((e.source, *e.answers, *e.negatives) for e in examples)
        data = fingerprint(chain(taught, *self.eval_data or ()))
        # Named only where they are set, so that a checkpoint made without them still resumes.
        flags = args.bf16, args.freeze_embeddings, getattr(self.model, "sense_prior", False)
        data += f" {flags}" if any(flags) else ""
        return f"{type(self.model).__name__} {options} {describe(args.peft_config)} {data}"

    @abstractmethod
    def _batches(self, examples: Sequence[Example], rng: np.random.Generator) -> list[Batch]:
        """Return one epoch's batches."""

    @abstractmethod
    def _loss(self, batch: Batch) -> "torch.Tensor":
        """Return a batch's loss."""
