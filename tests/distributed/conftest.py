import runpy
from contextlib import nullcontext

import pytest

from linkwright.distributed import connection
from linkwright.distributed.tasks import Parcel
from linkwright.pipeline.batches import Executor
from linkwright.pipeline.partitions.workers import Held, Workers


class Here(Workers):
    """Runs each task at once, with its values packed and read-only as on Ray."""

    count = nodes = 3

    def __init__(self):
        self.brought = []

    def put(self, value):
        parcel = Parcel.of(value)
        buffers = [each.copy() for each in parcel.buffers]
        for each in buffers:
            each.flags.writeable = False
        return Held(parcel._replace(buffers=buffers))

    def split(self, results, task, *arguments, on=None):
        task, arguments = self.put((task, list(arguments))).reference.open()
        values = list(map(self.put, task(*self._opened(arguments))))
        assert len(values) == results
        return values

    def _opened(self, value):
        if isinstance(value, Held):
            return value.reference.open()
        return list(map(self._opened, value)) if isinstance(value, list) else value

    def get(self, held):
        self.brought.append(value := self._opened(held))
        return value

    def later(self, held):
        return held

    def wait(self, held):
        pass

    def sizes(self, held):
        return 0, 0

    def all_see(self, path):
        return "unshared" not in path.name


@pytest.fixture
def here(monkeypatch):
    """Let `--ray` run its tasks in this process."""
    executor = Executor()
    executor.workers = Here()
    monkeypatch.setattr(connection, "connect", lambda *_: nullcontext(executor))
    return executor.workers


@pytest.fixture(scope="session")
def synthetic(root):
    return runpy.run_path(str(root / "benchmarks/synthetic/tables.py"))
