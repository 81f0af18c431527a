"""What runs on the cluster. Polars must not load before the worker has limited its threads."""

import warnings
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

import pyarrow as pa
import ray
from ray import cloudpickle

from linkwright.core.errors import LinkwrightError, LinkwrightWarning
from linkwright.core.system.threads import limited_threads


class Reply(NamedTuple):
    """A partition's result, or the error that the user can fix, and its warnings."""

    result: Any
    error: LinkwrightError | None
    warnings: list[str]


class Worker:
    """Fetches the work once, and applies it to one partition at each call.

    Args:
        work: A reference to a function of a partition, which holds the plan.
        partitions: A reference to each partition.
    """

    def __init__(self, work: Any, partitions: Sequence[Any], threads: int) -> None:
        self._lifetime = ExitStack()
        self._lifetime.enter_context(limited_threads(threads))
        self._work, self._partitions = _fetch(work), partitions

    def __call__(self, block: Mapping[str, Any]) -> Any:
        numbers = block["number"]
        replies = [cloudpickle.dumps(self._reply(_fetch(self._partitions[n]))) for n in numbers]
        return pa.table({"number": numbers, "reply": pa.array(replies, pa.large_binary())})

    def _reply(self, partition: Any) -> Reply:
        result, error = None, None
        with warnings.catch_warnings(record=True) as raised:
            warnings.simplefilter("always", LinkwrightWarning)
            try:
                result = self._work(partition)
            except LinkwrightError as caught:
                error = caught
        said = [str(each.message) for each in raised if each.category is LinkwrightWarning]
        return Reply(result, error, said)


def share(value: Any) -> Any:
    """Put a value in the cluster's object store, for workers to fetch."""
    # As bytes, since Ray would make its arrays read-only, and Numba compile again for those.
    try:
        return ray.put(cloudpickle.dumps(value))
    except (TypeError, cloudpickle.pickle.PicklingError) as error:
        raise LinkwrightError(f"this job cannot be sent to Ray's workers: {error}") from error


def _fetch(reference: Any) -> Any:
    return cloudpickle.loads(ray.get(reference))
