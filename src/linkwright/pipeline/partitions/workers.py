"""What a partitioned job asks of a cluster. This imports no Polars, as a worker loads it first."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# For `on`: the node of the driver, where its files are.
DRIVER = -1


@dataclass(frozen=True)
class Held:
    """A value that the workers hold, or will once its task has run."""

    reference: Any


@dataclass(frozen=True)
class Shared:
    """Wraps a large result that many tasks read. They get its arrays read-only, and uncopied."""

    value: Any


class Workers(ABC):
    """Runs tasks: pure functions, so that one whose result is lost can simply run again.

    An argument that is `Held`, or a list of those, reaches the task as its value.

    Attributes:
        count: How many tasks can run at once.
        nodes: How many machines they are on.
    """

    count: int
    nodes: int

    @abstractmethod
    def put(self, value: Any) -> Held:
        """Hand over a value that several tasks will need."""

    @abstractmethod
    def split(
        self, results: int, task: Callable[..., Any], *arguments: Any, on: int | None = None
    ) -> list[Held]:
        """Start a task that returns this many values, which can then go different ways.

        Args:
            on: Tasks with the same number run on the same node, for as long as it lives.
        """

    @abstractmethod
    def get(self, held: Held) -> Any:
        """Bring a value to the driver. With a task's first come its notes and warnings."""

    @abstractmethod
    def later(self, held: Sequence[Held]) -> Iterable[Any]:
        """Return an argument by which a task fetches these values one at a time."""

    @abstractmethod
    def wait(self, held: Sequence[Held]) -> None:
        """Return once the tasks of these values have ended."""

    @abstractmethod
    def sizes(self, held: Sequence[Held]) -> tuple[int, int]:
        """Return the bytes of these values in all, and on the node that has the most of them."""

    @abstractmethod
    def all_see(self, path: Path) -> bool:
        """Tell whether every node has this very file."""

    def start(self, task: Callable[..., Any], *arguments: Any, on: int | None = None) -> Held:
        """Start a task that returns one value."""
        return self.split(1, _as_one, task, *arguments, on=on)[0]


def regrouped(pieces: Sequence[Sequence[Held]]) -> list[list[Held]]:
    """Turn each task's piece for every receiver into each receiver's piece from every task."""
    return [list(received) for received in zip(*pieces, strict=True)]


def _as_one(task: Callable[..., Any], *arguments: Any) -> list[Any]:
    return [task(*arguments)]
