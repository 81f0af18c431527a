"""Running independent jobs on threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from linkwright.core.system.progress import track
from linkwright.core.system.threads import thread_count

T = TypeVar("T")
R = TypeVar("R")


def in_threads(
    work: Callable[[T], R], items: Sequence[T], jobs: int | None, description: str = ""
) -> list[R]:
    """Return the result for each item, in order. `None` jobs means every core."""
    pool = ThreadPoolExecutor(jobs or thread_count())
    try:
        futures = [pool.submit(work, item) for item in items]
        return [
            future.result() for future in (track(futures, description) if description else futures)
        ]
    finally:
        pool.shutdown(cancel_futures=True)
