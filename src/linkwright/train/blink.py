"""Training BLINK: the retriever against every target, the reranker, and then what each is worth."""

import math
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from linkwright.core.entities import Entities
from linkwright.core.entity import label_texts
from linkwright.core.source import EntitySource
from linkwright.linkers import BaseLinker
from linkwright.linkers.neural.blink import RERANKER, RETRIEVER, BlinkLinker
from linkwright.linkers.neural.candidates import SensesOrNames
from linkwright.linkers.neural.retrieval import DenseCandidates, listed
from linkwright.pipeline.linker import USUAL_DEPTH
from linkwright.train.arguments import TrainingArguments
from linkwright.train.base import CHECKPOINT, BaseTrainer
from linkwright.train.examples import Example, Pair, dealt, mine, side_of
from linkwright.train.trainers import CrossEncoderTrainer

if TYPE_CHECKING:
    import torch

# The reranker reads several pairs for each mention, and has less left to learn.
_RETRIEVER_EPOCHS_PER_RERANKER_EPOCH = 3


def train_blink(
    linker: BlinkLinker,
    args: TrainingArguments,
    pairs: list[Pair],
    held_out: list[Pair] | None,
    target: Entities | EntitySource,
) -> None:
    """Train a linker that has an `entity_encoder` in place, and save it with its export."""
    # The stages work apart from the output, so that a kill leaves an earlier model whole.
    work = Path(args.output_dir, CHECKPOINT)
    first = replace(args, output_dir=work / RETRIEVER)
    dense = DenseCandidates(linker.retriever, USUAL_DEPTH, entity_encoder=linker.entity_encoder)
    _RetrieverTrainer(
        linker.retriever, first, pairs, held_out, target, dense, train_dataset2=target
    ).train()
    epochs = max(1, args.num_epochs // _RETRIEVER_EPOCHS_PER_RERANKER_EPOCH)
    second = replace(args, output_dir=work / RERANKER, loss="softmax", num_epochs=epochs)
    examples = [Example(source, [answer], []) for source, answer in pairs]
    kept = {each.source.id for each in _thinned(examples, np.random.default_rng(args.seed), 0)}
    CrossEncoderTrainer(
        linker.model,
        second,
        [pair for pair in pairs if pair[0].id in kept],
        blocking=linker.shortlist(),
        train_dataset2=target,
    ).train()
    if held_out:
        linker.fit(side_of((source for source, _ in held_out), "source"), target, held_out)
    linker.save(args.output_dir, onnx=True)
    shutil.rmtree(work)


class _RetrieverTrainer(BaseTrainer[list[Example]]):
    """Moves mentions towards their answers. The entities' vectors stay, so all can be rivals."""

    _LOSSES, _MODELS = ("infonce", "margin"), ("BiEncoder",)
    blocking: DenseCandidates

    def _linker(self) -> BaseLinker:
        return BaseLinker()

    def _examples(self) -> list[Example]:
        import torch

        pool = listed(self._pool())
        if isinstance(pool, Entities):
            answers: dict[Any, list[Any]] = {}
            for source, answer in sorted(
                self.train_data, key=lambda pair: (pair[0].id, pair[1].id)
            ):
                answers.setdefault(source.id, []).append(answer)
            sources = side_of((source for source, _ in self.train_data), "source")
            examples = [Example(source, answers[source.id], []) for source in sources]
            pool = pool.take(pool.neutral_order("target"))
        else:
            examples = mine(self.train_data, pool, SensesOrNames(True, USUAL_DEPTH))
            pool = side_of(
                (t for each in examples for t in (*each.answers, *each.negatives)), "target"
            )
        self._columns = pool.positions
        self._keys = torch.from_numpy(self.blocking.target_vectors(pool))
        return examples

    def _batches(
        self, examples: Sequence[Example], rng: np.random.Generator
    ) -> list[list[Example]]:
        return dealt(_thinned(examples, rng, 0.5), self.args.batch_size, rng)

    def _loss(self, batch: list[Example]) -> "torch.Tensor":
        import torch

        mentions = self.model.embed_sources([example.source for example in batch])
        self._keys = self._keys.to(mentions.device)
        # Near neighbours differ in the third digit of their cosines, which bfloat16 lacks.
        with torch.autocast(mentions.device.type, enabled=False):
            cosines: torch.Tensor = mentions.float() @ self._keys.T
        right = torch.zeros_like(cosines, dtype=torch.bool)
        for row, example in zip(right, batch, strict=True):
            row[[self._columns[answer.id] for answer in example.answers]] = True
        answers = cosines.masked_fill(~right, -torch.inf)
        if self.args.loss == "margin":
            rivals = cosines.masked_fill(right, -1).amax(1)
            return (self.args.margin - answers.amax(1) + rivals).relu().mean()
        scale = 1 / self.args.temperature
        return ((scale * cosines).logsumexp(1) - (scale * answers).logsumexp(1)).mean()


def _thinned(examples: Sequence[Example], rng: np.random.Generator, power: float) -> list[Example]:
    """Shuffle, and of the n examples that give one name the same answers, keep n to this power."""
    alike: dict[tuple[tuple[str, ...], ...], list[Example]] = {}
    for place in rng.permutation(len(examples)):
        example = examples[place]
        key = tuple(label_texts(example.source)), tuple(each.id for each in example.answers)
        alike.setdefault(key, []).append(example)
    kept = [each for same in alike.values() for each in same[: math.ceil(len(same) ** power)]]
    return [kept[place] for place in rng.permutation(len(kept))]
