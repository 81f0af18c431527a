"""The most resident memory that this process holds during a block of work."""

import sys
import threading
from typing import Self

import psutil

_SECONDS_BETWEEN_SAMPLES = 0.005


class PeakMemory:
    """A context manager whose `bytes` is the peak resident memory inside it.

    The system keeps only the peak of a process's whole life. That is exact for a block that sets
    a new record; for any other, a thread takes samples.
    """

    def __enter__(self) -> Self:
        self._process = psutil.Process()
        self._record = _lifetime_peak()
        self.bytes: int = self._process.memory_info().rss
        self._done = threading.Event()
        self._sampler = threading.Thread(target=self._sample, daemon=True)
        self._sampler.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._sampler.join()
        if (record := _lifetime_peak()) > self._record:
            self.bytes = max(self.bytes, record)

    def _sample(self) -> None:
        finished = False
        while not finished:
            finished = self._done.wait(_SECONDS_BETWEEN_SAMPLES)
            self.bytes = max(self.bytes, self._process.memory_info().rss)


def _lifetime_peak() -> int:
    if sys.platform == "win32":
        return int(psutil.Process().memory_info().peak_wset)
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
