"""Letting long work in one thread pause while shorter work is done in another.

Python runs one thread at a time, and one that often leaves it for a library waits at every return.
So sharing the processor evenly would slow a small job many times over.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# In seconds. Work that has waited this long goes on for a while, so that it is never stopped.
_LONGEST_WAIT, _RESPITE = 1.0, 0.25


class Turns:
    """Gives work of a lower rank precedence over work of a higher one."""

    def __init__(self, ranks: int) -> None:
        self._busy = [0] * ranks
        self._excused_until = [0.0] * ranks
        self._changed = threading.Condition()

    @contextmanager
    def at(self, rank: int) -> Iterator[None]:
        """Run a block at this rank. Its `give_way` pauses while one of a lower rank is running."""
        token = _current.set((self, rank))
        self._count(rank, 1)
        try:
            yield
        finally:
            self._count(rank, -1)
            _current.reset(token)

    def wait_for_lull(self, rank: int, seconds: float) -> bool:
        """Wait until no block of this rank or a lower one is running, and tell if that came."""
        with self._changed:
            return self._changed.wait_for(lambda: not any(self._busy[: rank + 1]), seconds)

    def _count(self, rank: int, change: int) -> None:
        with self._changed:
            self._busy[rank] += change
            self._changed.notify_all()

    def _wait(self, rank: int) -> None:
        must_wait = any(self._busy[:rank]) and time.monotonic() >= self._excused_until[rank]
        if must_wait and not self.wait_for_lull(rank - 1, _LONGEST_WAIT):
            self._excused_until[rank] = time.monotonic() + _RESPITE


_current: ContextVar[tuple[Turns, int] | None] = ContextVar("turn", default=None)


def give_way() -> None:
    """Pause if work with precedence is under way. Long loops call this often."""
    if current := _current.get():
        current[0]._wait(current[1])
