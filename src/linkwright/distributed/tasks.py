"""`Workers` as Ray's tasks. Ray runs a task again when its worker dies or its result is lost."""

import io
import logging
import os
import pickle
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import ray
from ray import cloudpickle
from ray.exceptions import RayError, RayTaskError
from ray.experimental import get_object_locations
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from linkwright.core.errors import LinkwrightError, LinkwrightWarning, warn
from linkwright.core.system.threads import limited_threads
from linkwright.pipeline.partitions.workers import DRIVER, Held, Shared, Workers

_logger = logging.getLogger("linkwright")


class Parcel(NamedTuple):
    """A value as bytes, since Polars must not load before a worker has limited its threads.

    Args:
        buffers: Its arrays, which Ray keeps in the node's shared memory.
        said: The notes and warnings of its task, each with its level.
    """

    data: bytes
    buffers: list[Any]
    is_shared: bool
    said: Sequence[tuple[int, str]] = ()

    @classmethod
    def of(cls, value: Any) -> "Parcel":
        """Pack a value."""
        is_shared, data = isinstance(value, Shared), io.BytesIO()
        buffers: list[pickle.PickleBuffer] = []
        pickler = (_ArrowPickler if is_shared else cloudpickle.CloudPickler)(
            data, 5, buffer_callback=buffers.append
        )
        try:
            pickler.dump(value.value if is_shared else value)
        except (TypeError, pickle.PicklingError) as error:
            raise LinkwrightError(f"this job cannot be sent to Ray's workers: {error}") from error
        return cls(data.getvalue(), [np.frombuffer(b.raw(), np.uint8) for b in buffers], is_shared)

    def open(self) -> Any:
        """Return the value. Ray makes arrays read-only, for which Numba would compile again."""
        buffers = self.buffers if self.is_shared else [each.copy() for each in self.buffers]
        return pickle.loads(self.data, buffers=buffers)


class _ArrowPickler(cloudpickle.CloudPickler):  # type: ignore[misc]
    """Keeps Polars' columns as they lie in memory, so that they too are read in place."""

    def reducer_override(self, value: Any) -> Any:
        polars = sys.modules["polars"]
        if isinstance(value, polars.DataFrame):
            return polars.DataFrame, (value.get_columns(),)
        if isinstance(value, polars.Series):
            return polars.Series, (
                value.name,
                value.to_arrow(compat_level=polars.CompatLevel.newest()),
            )
        return super().reducer_override(value)


@dataclass(frozen=True)
class _Later:
    references: list[Any]

    def __iter__(self) -> Iterator[Any]:
        return (ray.get(reference).open() for reference in self.references)


class RayWorkers(Workers):
    """The cluster that this process has joined, with `threads` CPUs for each task."""

    def __init__(self, threads: int) -> None:
        self._threads, self._remote = threads, ray.remote(_run)
        self.count, self._nodes = room_for(threads), sorted(_room(threads))
        self.nodes = len(self._nodes)

    def put(self, value: Any) -> Held:
        return Held(ray.put(Parcel.of(value)))

    def split(
        self, results: int, task: Callable[..., Any], *arguments: Any, on: int | None = None
    ) -> list[Held]:
        references: list[Any] = []

        def placed(argument: Any) -> Any:
            if isinstance(argument, Held | _Later):  # Ray must see the references in either
                references.append(argument.reference if isinstance(argument, Held) else argument)
                return Held(len(references) - 1)
            return list(map(placed, argument)) if isinstance(argument, list) else argument

        call = Parcel.of((task, placed(list(arguments))))
        options: dict[str, Any] = {"num_cpus": self._threads, "num_returns": results}
        if on is not None:
            own = ray.get_runtime_context().get_node_id()
            node = own if on == DRIVER else self._nodes[on % self.nodes]
            options["scheduling_strategy"] = NodeAffinitySchedulingStrategy(node, on != DRIVER)
            options["num_cpus"] *= node in self._nodes  # a head node may have none
        settings = self._threads, _logger.getEffectiveLevel()
        made = self._remote.options(**options).remote(call, *settings, *references)
        return list(map(Held, made if results > 1 else [made]))

    def get(self, held: Held) -> Any:
        with _own_errors():
            parcel = ray.get(held.reference)
        for level, message in parcel.said:
            if level == logging.WARNING:
                warn(message)
            else:
                _logger.log(level, "%s", message)
        return parcel.open()

    def later(self, held: Sequence[Held]) -> Iterable[Any]:
        return _Later([each.reference for each in held])

    def wait(self, held: Sequence[Held]) -> None:
        ray.wait([each.reference for each in held], num_returns=len(held), fetch_local=False)

    def sizes(self, held: Sequence[Held]) -> tuple[int, int]:
        total, by_node = 0, Counter[str]()
        for place in get_object_locations([each.reference for each in held]).values():
            total += (size := place["object_size"] or 0)
            by_node.update(dict.fromkeys(place["node_ids"], size))
        return total, max(by_node.values(), default=0)

    def all_see(self, path: Path) -> bool:
        stamps = [self.start(_stamp, path, on=node) for node in range(self.nodes)]
        return {self.get(stamp) for stamp in stamps} == {_stamp(path)}


def room_for(threads: int) -> int:
    """Return how many workers of this many CPUs fit on the nodes that are alive."""
    if not (room := sum(_room(threads).values())):
        most = max(_room(1).values(), default=0)
        advice = f"use --jobs {most}" if most else "add one"
        raise LinkwrightError(f"no node of the cluster has {threads} CPUs for a worker; {advice}")
    return room


def _room(threads: int) -> dict[str, int]:
    cpus = {n["NodeID"]: int(n["Resources"].get("CPU", 0)) for n in ray.nodes() if n["Alive"]}
    return {node: count // threads for node, count in cpus.items() if count >= threads}


def _stamp(path: Path) -> tuple[int, int] | None:
    found = path.stat() if os.access(path, os.R_OK) else None
    return None if found is None else (found.st_size, found.st_mtime_ns)


@contextmanager
def _own_errors() -> Iterator[None]:
    """Raise what a task raised, or say in one line why the cluster gave it up."""
    try:
        yield
    except RayError as error:
        cause: BaseException = error
        while isinstance(cause, RayTaskError):
            cause = cause.cause
        if not isinstance(cause, RayError):
            raise cause from error
        raise LinkwrightError(
            "a step failed each time that it was tried; if memory ran out, a larger --jobs puts "
            f"fewer workers on a node. Ray says: {str(cause).strip().splitlines()[0]}"
        ) from error


def _run(call: Parcel, threads: int, level: int, *held: Parcel | _Later) -> Any:
    def fetched(argument: Any) -> Any:
        if isinstance(argument, Held):
            value = held[argument.reference]
            return value.open() if isinstance(value, Parcel) else value
        return list(map(fetched, argument)) if isinstance(argument, list) else argument

    _limit(threads)
    with ExitStack() as stack:
        raised = stack.enter_context(warnings.catch_warnings(record=True))
        warnings.simplefilter("always", LinkwrightWarning)
        _logger.addHandler(notes := BufferingHandler(sys.maxsize))
        stack.callback(_logger.removeHandler, notes)
        stack.callback(_logger.setLevel, _logger.level)
        _logger.setLevel(level)
        task, arguments = call.open()
        first, *others = map(Parcel.of, task(*fetched(arguments)))
    said = [(note.levelno, note.getMessage()) for note in notes.buffer]
    said += [(logging.WARNING, str(w.message)) for w in raised if w.category is LinkwrightWarning]
    first = first._replace(said=said)
    return (first, *others) if others else first


@lru_cache(1)
def _limit(threads: int) -> ExitStack:
    """Limit a worker's threads once, for as long as it lives."""
    lifetime = ExitStack()
    lifetime.enter_context(limited_threads(threads))
    return lifetime
