"""What a job will need, said before it starts."""

import logging
from dataclasses import dataclass
from typing import NamedTuple

from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError
from linkwright.core.source import EntitySource
from linkwright.core.system.memory import free_memory, used_memory
from linkwright.pipeline.choice import Choice
from linkwright.pipeline.linker import USUAL_DEPTH
from linkwright.pipeline.options import Options
from linkwright.pipeline.plans import Plan
from linkwright.pipeline.text_plan import CHARACTERS_PER_MENTION

_GB = 10**9
# A job with fewer pairs is over too soon to be worth a forecast.
_LONG_PAIRS = 500_000

_logger = logging.getLogger(__name__)


class _Rates(NamedTuple):
    """Bytes of working memory for each of these, beyond what holds the inputs."""

    source: int
    target: int
    pair: int


# Rounded from the peaks in benchmarks/. The rates for tables also serve any other method.
_TABLES = _Rates(400, 700, 60)
_GRAPHS = _Rates(6_000, 6_000, 500)
_TEXT = {"el": _Rates(1_000, 10_000, 400), "wsd": _Rates(1_000, 1_000, 250)}


@dataclass(frozen=True)
class Size:
    """How large a source is: its entities, or for plain text its documents and characters."""

    count: int
    characters: int = 0
    is_graph: bool = False

    @classmethod
    def of(cls, source: Entities) -> "Size":
        """Measure a source that is in memory."""
        characters = sum(map(len, source.texts)) if source.origin.kind == "text" else 0
        return cls(len(source), characters, source.graph is not None)

    def __add__(self, other: "Size") -> "Size":
        return Size(self.count + other.count, self.characters + other.characters)


def check_fit(
    choice: Choice,
    size: Size,
    target: Entities | EntitySource,
    options: Options,
    plan: Plan | None = None,
) -> None:
    """Log the pairs and memory of a long job, and refuse one that cannot fit.

    Args:
        plan: What will take the source in batches, if it is not to be linked whole.
    """
    max_memory = options.max_memory
    if max_memory is not None and not max_memory > 0:
        raise LinkwrightError(f"--max-memory must be more than 0, not {max_memory:g}")
    sources, top_k = size.count, max(options.top_k or 0, USUAL_DEPTH)
    if size.characters:
        sources = size.characters // CHARACTERS_PER_MENTION.get(choice.task, 100)
    targets = len(target) if isinstance(target, Entities) else 0
    top_k = min(top_k, targets or top_k)
    if choice.task == "wsd":
        top_k = min(top_k, USUAL_DEPTH)  # a word has only so many senses
    if sources * top_k < _LONG_PAIRS and max_memory is None:
        return
    rates = _GRAPHS if size.is_graph else _TEXT.get(choice.task, _TABLES)
    used = used_memory()
    limit = used + free_memory() if max_memory is None else max_memory * _GB

    def needed(top_k: int, batch: int, is_global: bool) -> int:
        pairs = (sources if is_global else batch) * top_k
        return used + batch * rates.source + targets * rates.target + pairs * rates.pair

    batch = sources if plan is None else min(sources, plan.batch_size)
    is_global = plan is None or plan.is_global
    need = needed(top_k, batch, is_global)
    expected = f"up to {sources * top_k:,} pairs and about {need / _GB:.1f} GB of memory"
    if need <= limit:
        _logger.info("expecting %s", expected)
        return

    ways = []
    if fitting := [
        k for k in range(USUAL_DEPTH, min(top_k, 1_000)) if needed(k, batch, is_global) <= limit
    ]:
        ways.append(f"--top-k {fitting[-1]}")
    if choice.task in _TEXT and is_global and needed(top_k, 0, False) <= limit:
        if choice.linker.matcher.one_per_target:
            ways.append("--match best")
        else:
            ways.append(
                "the command's -o with a table, and no --known or --llm, so that it streams"
            )
    advice = f"it would fit with {' or '.join(ways)}" if ways else "link a part at a time"
    room = f"{limit / _GB:.1f} GB {'are free' if max_memory is None else 'are allowed'}"
    raise LinkwrightError(
        f"this job needs {expected}, but {room}; {advice} "
        f"(or --max-memory {-(-need // _GB)} to try anyway)"
    )
