"""Letting long work in one thread pause while urgent work is done in another.

Python runs one thread at a time, and one that often leaves it for a library waits at every return.
So sharing the processor evenly would slow a small job many times over.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# Patient work waits this long at most, and then has this share of that time to itself.
_LONGEST_WAIT, _OWN_SHARE = 1.0, 0.25


class Turns:
    """Gives `urgent` blocks precedence over `patient` ones, which are slowed but never stopped."""

    def __init__(self) -> None:
        self._urgent = 0
        self._changed = threading.Condition()
        self._own_until = 0.0

    @contextmanager
    def urgent(self) -> Iterator[None]:
        """Hold patient work at its next `give_way`."""
        self._count(1)
        try:
            yield
        finally:
            self._count(-1)

    @contextmanager
    def patient(self) -> Iterator[None]:
        """Let `give_way` pause this thread."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def _count(self, change: int) -> None:
        with self._changed:
            self._urgent += change
            self._changed.notify_all()

    def _wait(self) -> None:
        if self._urgent and time.monotonic() >= self._own_until:
            with self._changed:
                if not self._changed.wait_for(lambda: not self._urgent, _LONGEST_WAIT):
                    self._own_until = time.monotonic() + _OWN_SHARE * _LONGEST_WAIT


_current: ContextVar[Turns | None] = ContextVar("turns", default=None)


def give_way() -> None:
    """Pause while urgent work is under way, if this is patient work. Long loops call it often."""
    if turns := _current.get():
        turns._wait()
