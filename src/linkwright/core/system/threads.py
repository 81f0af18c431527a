"""How many threads the work may use: the one setting behind `--jobs`."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from linkwright.core.errors import require_positive

# Each library reads its own when it loads.
_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "POLARS_MAX_THREADS",
    "RAYON_NUM_THREADS",
)
_HANDOVER_SECONDS = 1e-4

_jobs: int | None = None


def thread_count() -> int:
    """Return `--jobs`, or else `OMP_NUM_THREADS`, or else the cores that this process may use."""
    if _jobs is not None:
        return _jobs
    given = os.environ.get("OMP_NUM_THREADS", "")
    return int(given) if given.isdecimal() and int(given) else usable_cores()


def usable_cores() -> int:
    """Return how many cores this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def quick_handovers() -> Iterator[None]:
    """Let threads that come back from a library go on at once, though another is busy in Python.

    By default each waits 5 ms for the interpreter, which is as long as a small batch takes.
    """
    usual = sys.getswitchinterval()
    sys.setswitchinterval(min(usual, _HANDOVER_SECONDS))
    try:
        yield
    finally:
        if usual > 2 * _HANDOVER_SECONDS:  # else another block began first, and sets it back
            sys.setswitchinterval(usual)


@contextmanager
def limited_threads(jobs: int | None) -> Iterator[None]:
    """Use this many threads within the block. `None` changes nothing.

    Polars fixes its pool when it loads, so it obeys only if it is first imported in the block.
    Numba's loops here run on threads of our own, which `thread_count` sizes.
    """
    global _jobs
    if jobs is None:
        yield
        return
    require_positive("jobs", jobs)
    from threadpoolctl import threadpool_limits

    before, _jobs = _jobs, jobs
    variables = {name: os.environ.get(name) for name in _VARIABLES}
    os.environ.update(dict.fromkeys(_VARIABLES, str(jobs)))
    try:
        with ExitStack() as stack:
            if torch := sys.modules.get("torch"):
                stack.callback(torch.set_num_threads, torch.get_num_threads())
                torch.set_num_threads(jobs)
            stack.enter_context(threadpool_limits(jobs))
            yield
    finally:
        _jobs = before
        for name, value in variables.items():
            os.environ.pop(name, None)
            if value is not None:
                os.environ[name] = value
