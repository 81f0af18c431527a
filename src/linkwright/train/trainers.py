"""The losses: binary cross-entropy, softmax, InfoNCE (van den Oord et al. 2018) and a margin."""

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from linkwright.core.entity import Entity
from linkwright.train.base import BaseTrainer
from linkwright.train.examples import Example, Pair, dealt, shuffled_by_length

if TYPE_CHECKING:
    import torch

_Labelled: TypeAlias = tuple[Pair, float]
_Contrast: TypeAlias = tuple[Example, Entity, list[Entity]]  # with one answer and its negatives


class CrossEncoderTrainer(BaseTrainer[list[_Labelled]]):
    """Trains a `CrossEncoder`, `GlossBertEncoder` or `ReFinEDModel` to tell right from wrong.

    `bce` judges each pair alone. `softmax` has an answer compete with its source's negatives (Yap,
    Koh and Chng 2020), and so spends nothing on a source that has none. The arguments and
    attributes are those of `BaseTrainer`.
    """

    _LOSSES, _MODELS = ("bce", "softmax"), ("CrossEncoder", "ReFinEDModel")

    def _batches(
        self, examples: Sequence[Example], rng: np.random.Generator
    ) -> list[list[_Labelled]]:
        if self.args.loss == "softmax":
            return self._contests(examples, rng)
        # A source's pairs stay together: what they share then cancels out of the gradient.
        rows: list[_Labelled] = []
        for example in shuffled_by_length(examples, self.args.batch_size, rng):
            wrong = example.draw(self.args.negative_samples_ratio * len(example.answers), rng)
            rows += [((example.source, answer), 1.0) for answer in example.answers]
            rows += [((example.source, negative), 0.0) for negative in wrong]
        return dealt(rows, self.args.batch_size, rng)

    def _contests(
        self, examples: Sequence[Example], rng: np.random.Generator
    ) -> list[list[_Labelled]]:
        """Return batches in which each answer is followed by its negatives."""
        count = self.args.negative_samples_ratio
        size = max(1, self.args.batch_size // (1 + count))
        # With nothing to tell apart the loss is 0, and the model is saved as it came.
        contested = [example for example in examples if example.negatives] or examples[:1]
        contests = []
        for example in shuffled_by_length(contested, size, rng):
            # A rival that the prior already rules out would teach nothing.
            priors = self.model._priors([(example.source, each) for each in example.negatives])
            for answer in example.answers:
                targets = [answer, *example.draw_likely(count, priors, rng)]
                contests.append([((example.source, t), float(t is answer)) for t in targets])
        return [list(chain.from_iterable(batch)) for batch in dealt(contests, size, rng)]

    def _loss(self, batch: list[_Labelled]) -> "torch.Tensor":
        import torch
        from torch.nn.functional import binary_cross_entropy_with_logits

        scores = self.model([pair for pair, _ in batch])
        if self.args.loss == "softmax":
            contests = scores.tensor_split([at for at, (_, y) in enumerate(batch) if y][1:])
            return -torch.stack([contest.log_softmax(0)[0] for contest in contests]).mean()
        return binary_cross_entropy_with_logits(scores, scores.new_tensor([y for _, y in batch]))


class Trainer(BaseTrainer[list[_Contrast]]):
    """Trains a `BiEncoder` to put each source nearer its answers than other targets.

    `infonce` also sets an answer against the batch's other targets, which cost nothing more.
    `margin` does so only where the blocker gave no negative. The arguments and attributes are
    those of `BaseTrainer`.
    """

    _LOSSES, _MODELS = ("infonce", "margin"), ("BiEncoder",)

    def _batches(
        self, examples: Sequence[Example], rng: np.random.Generator
    ) -> list[list[_Contrast]]:
        rows = [
            (example, answer, example.draw(self.args.negative_samples_ratio, rng))
            for example in shuffled_by_length(examples, self.args.batch_size, rng)
            for answer in example.answers
        ]
        return dealt(rows, self.args.batch_size, rng)

    def _loss(self, batch: list[_Contrast]) -> "torch.Tensor":
        import torch

        targets = {each.id: each for _, answer, drawn in batch for each in (answer, *drawn)}
        column = {id_: j for j, id_ in enumerate(targets)}
        wrong = np.ones((len(batch), len(targets)), bool)
        for row, (example, _, drawn) in zip(wrong, batch, strict=True):
            if drawn and self.args.loss == "margin":
                row[:] = False
                row[[column[negative.id] for negative in drawn]] = True
            row[[column[right.id] for right in example.answers if right.id in column]] = False

        sources = self.model.embed_sources([example.source for example, _, _ in batch])
        cosines: torch.Tensor = sources @ self.model.embed_targets(list(targets.values())).T
        positive = cosines[list(range(len(batch))), [column[answer.id] for _, answer, _ in batch]]
        mask = torch.as_tensor(wrong, device=cosines.device)
        if self.args.loss == "margin":
            shortfall = (self.args.margin - positive[:, None] + cosines).relu() * mask
            return (shortfall.sum(1) / mask.sum(1).clamp(min=1)).mean()
        logits = torch.column_stack((positive, cosines.masked_fill(~mask, -torch.inf)))
        return -(logits / self.args.temperature).log_softmax(1)[:, 0].mean()
