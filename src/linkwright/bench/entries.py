"""What a row of the benchmarks is made of: a dataset under a protocol, and a method."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

from linkwright.core.links import Links
from linkwright.datasets.catalogue import Dataset
from linkwright.eval.harness.runs import CallCounter
from linkwright.eval.report import EvaluationReport
from linkwright.linkers import link


@dataclass(frozen=True)
class Problem:
    """All that a method gets to see.

    Args:
        options: What the protocol passes to `link`, such as `known`, `graph` or `match`.
    """

    source: Any
    target: Any
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Case:
    """A problem, and the scorer of a method's answer to it, which alone holds the gold.

    Args:
        name: Tells apart the cases of one benchmark.
    """

    problem: Problem
    score: Callable[[Any], EvaluationReport]
    name: str = ""


@dataclass(frozen=True)
class Benchmark:
    """A dataset under one protocol.

    Args:
        kind: What its problems are, such as `tables`. Methods list the kinds that they take.
        cases: Makes them from the dataset's folder and a seed, with ids and rows disguised.
            Several cases are micro-averaged.
    """

    task: str
    kind: str
    dataset: Dataset
    cases: Callable[[Path, int], Sequence[Case]]
    protocol: str


@dataclass(frozen=True)
class Method:
    """A way to answer problems.

    Args:
        about: The evidence that it uses and how it decides, to stand beside its figures.
        client: The language-model client that `solve` calls.
        on_request: Whether it runs only when named, being slow or needing an extra.
    """

    tier: str
    kinds: Collection[str]
    solve: Callable[[Problem], Any]
    about: str
    _: KW_ONLY
    client: CallCounter | None = None
    on_request: bool = False


def through_link(**options: Any) -> Callable[[Problem], Links]:
    """Answer problems by `linkwright.link` with these options, and the protocol's."""
    return lambda problem: link(problem.source, problem.target, **options, **problem.options)
