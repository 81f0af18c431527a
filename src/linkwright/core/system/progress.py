"""Progress on stderr, only on a terminal."""

import sys
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

from linkwright.core.system.turns import give_way

T = TypeVar("T")

_QUIET_SECONDS = 1.0


def track(steps: Sequence[T], description: str) -> Iterator[T]:
    """Yield the steps, with a bar once the work has taken long enough to need one."""
    started = time.monotonic()
    for done, step in enumerate(steps):
        give_way()
        if time.monotonic() - started > _QUIET_SECONDS and sys.stderr.isatty():
            yield from _with_bar(steps, done, description)
            return
        yield step


def _with_bar(steps: Sequence[T], done: int, description: str) -> Iterator[T]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task(description, total=len(steps), completed=done)
        for step in steps[done:]:
            give_way()
            yield step
            progress.advance(task)
