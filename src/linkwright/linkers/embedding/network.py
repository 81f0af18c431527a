"""What a model of two graphs gives to the gradient loop."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import partial

import torch

from linkwright.core.arrays import Floats, Ints
from linkwright.core.system.files import PathLike
from linkwright.fitting.loop import Objective, shuffled_batches, train
from linkwright.fitting.settings import History, Settings
from linkwright.linkers.embedding.options import Contrast
from linkwright.linkers.embedding.problem import Problem


class Network(torch.nn.Module, ABC):
    """Gives each node a vector, and learns to tell examples from sampled nodes.

    Args:
        examples: The rows that batches are drawn from.
        options: Whatever else tells this model from another, in words.
    """

    examples: torch.Tensor

    def __init__(self, examples: Ints, contrast: Contrast, options: str) -> None:
        super().__init__()
        self.register_buffer("examples", torch.tensor(examples), persistent=False)
        self.contrast, self.options = contrast, options

    @abstractmethod
    def loss(self, examples: torch.Tensor) -> torch.Tensor:
        """Return the mean loss of some rows of `examples`."""

    @abstractmethod
    def nodes(self) -> torch.Tensor:
        """Return a row for each node of the problem."""

    def constrain(self) -> None:
        """Bring the weights back within their bounds after a step, if they have any."""

    def node_vectors(self) -> Floats:
        """Return `nodes` as an array."""
        with torch.no_grad():
            return self.nodes().cpu().numpy()

    def learn(self, problem: Problem, settings: Settings, checkpoint: PathLike | None) -> History:
        """Train, stopping by the problem's validation links if it has any."""

        def validate() -> dict[str, float]:
            return problem.validate(self.node_vectors())

        objective = Objective[Ints](
            batches=partial(shuffled_batches, len(self.examples), self.contrast.batch_size),
            loss=lambda rows: self.loss(self.examples[torch.as_tensor(rows)]),
            validate=validate if len(problem.validation) else None,
            after_step=self.constrain,
            identity=f"{self.options} {self.contrast} {problem.digest()}",
        )
        return train(self, objective, settings, checkpoint=checkpoint)

    def alignment_loss(
        self, nodes: torch.Tensor, links: torch.Tensor, spans: Iterable[tuple[int, int]]
    ) -> torch.Tensor:
        """Return the mean loss of finding, by cosine, either end of some links from the other.

        Args:
            spans: The range of each graph's nodes, from which wrong answers are drawn.
        """
        drawn = [torch.randint(*s, (self.contrast.negatives,)).to(nodes.device) for s in spans]
        wanted = [links[:, 0], links[:, 1], *drawn]
        vectors = torch.nn.functional.normalize(nodes.index_select(0, torch.cat(wanted)), eps=1e-6)
        sources, targets, other_sources, other_targets = torch.split(
            vectors, [len(each) for each in wanted]
        )
        right = (sources * targets).sum(dim=1)
        forward = self.softmax_loss(right, sources @ other_targets.T, links[:, 1], drawn[1])
        backward = self.softmax_loss(right, targets @ other_sources.T, links[:, 0], drawn[0])
        return (forward + backward) / (2 * len(links))

    def softmax_loss(
        self, right: torch.Tensor, rivals: torch.Tensor, answers: torch.Tensor, drawn: torch.Tensor
    ) -> torch.Tensor:
        """Return the summed loss of picking each answer from among it and the `drawn` nodes.

        Args:
            right: Each answer's score.
            rivals: A row for each answer, with a score for each drawn node.
        """
        rivals = rivals.masked_fill(answers[:, None] == drawn, -torch.inf)
        logits = torch.cat((right.reshape(-1, 1), rivals), dim=1) / self.contrast.temperature
        return torch.nn.functional.cross_entropy(logits, torch.zeros_like(answers), reduction="sum")
