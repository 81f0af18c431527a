"""A pool of Ray Data actors that maps one function over partitions, and survives their deaths."""

import logging
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from typing import Any, TypeVar

import ray
import ray.data
from ray import cloudpickle
from ray.exceptions import ObjectLostError, OutOfMemoryError, RayActorError

from linkwright.core.errors import LinkwrightError, warn
from linkwright.core.system.progress import track
from linkwright.distributed.tasks import room_for
from linkwright.distributed.worker import Reply, Worker, share

P = TypeVar("P")
R = TypeVar("R")

_TRIES = 3
_LOSSES = (RayActorError, ObjectLostError, OutOfMemoryError)

_logger = logging.getLogger(__name__)


def spread(work: Callable[[P], R], partitions: Iterable[P], threads: int) -> Iterator[R]:
    """Yield `work(partition)` for each partition, in order. A worker receives `work` once.

    Args:
        threads: The CPUs of one worker. There are as many workers as the cluster has room for.
    """
    shared = [share(partition) for partition in partitions]
    if not shared:
        return
    said: set[str] = set()
    # Ray's iterator must end while the cluster is joined, not whenever it is collected.
    with closing(_persistently(share(work), shared, threads)) as replies, ExitStack() as stack:
        # Ray Data reports each stage, and logs a traceback for what we recover from.
        logger = logging.getLogger("ray.data")
        stack.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.CRITICAL)
        for reply, _ in zip(replies, track(shared, "Linking"), strict=True):
            for message in reply.warnings:
                if message not in said:
                    said.add(message)
                    warn(message)
            if reply.error is not None:
                raise reply.error
            yield reply.result


def _persistently(work: Any, partitions: Sequence[Any], threads: int) -> Generator[Reply]:
    # Ray's own restart of an actor waits for a free CPU, which a lost node may never give back.
    done = failures = 0
    while done < len(partitions):
        try:
            for reply in _replies(work, partitions[done:], threads):
                done, failures = done + 1, 0
                yield reply
        except _LOSSES as error:
            if (failures := failures + 1) == _TRIES:
                raise LinkwrightError(
                    f"workers died {_TRIES} times at partition {done + 1}; if memory ran out, "
                    f"a larger --jobs puts fewer on a node. Ray says: {_last_line(error)}"
                ) from error
            _logger.info("a worker was lost; going on from partition %d", done + 1)


def _replies(work: Any, partitions: Sequence[Any], threads: int) -> Iterator[Reply]:
    count = len(partitions)
    workers = min(room_for(threads), count)
    _logger.info("on Ray: partitions %d, workers %d, threads each %d", count, workers, threads)
    numbers = ray.data.from_items([{"number": n} for n in range(count)], override_num_blocks=count)
    # The data set has its own copy of the settings.
    numbers.context.execution_options.preserve_order = True
    numbers.context.enable_progress_bars = False
    numbers.context.print_on_execution_start = False
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")
        replies = numbers.map_batches(
            Worker,
            fn_constructor_args=(work, partitions, threads),
            batch_size=None,
            batch_format="numpy",
            compute=ray.data.ActorPoolStrategy(size=workers, max_tasks_in_flight_per_actor=1),
            num_cpus=threads,
            max_restarts=0,
        )
    for block in replies.iter_batches(batch_size=None, batch_format="pyarrow"):
        yield from map(cloudpickle.loads, block["reply"].to_pylist())


def _last_line(error: Exception) -> str:
    return str(error).strip().rpartition("\n")[2]
