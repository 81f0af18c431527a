"""Sharing work among exactly `--jobs` threads, the caller's included."""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, Generic, Self, TypeVar

from linkwright.core.system.threads import thread_count

T = TypeVar("T")
Item = TypeVar("Item")


class ThreadPool:
    """Runs tasks in the order given. The caller is one of the threads: it works while it waits.

    So it may start tasks and go on with a step of its own, without one thread too many.

    >>> with ThreadPool() as pool:
    ...     pool.map(abs, [-2, 1])
    [2, 1]
    """

    def __init__(self) -> None:
        self._waiting: deque[tuple[Future[Any], Callable[[], Any]]] = deque()
        others = thread_count() - 1
        self._others = ThreadPoolExecutor(others) if others else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._waiting.clear()
        if self._others:
            self._others.shutdown()

    def start(
        self, task: Callable[..., T], *arguments: Any, first: bool = False
    ) -> Callable[[], T]:
        """Queue a task, last or `first`, and return the function that waits for its result."""
        future: Future[T] = Future()
        add = self._waiting.appendleft if first else self._waiting.append
        add((future, partial(task, *arguments)))
        if self._others:
            self._others.submit(self._run_next)

        def result() -> T:
            while not future.done() and self._run_next():
                pass
            return future.result()

        return result

    def map(self, task: Callable[[Item], T], items: Iterable[Item]) -> list[T]:
        """Return the task's result for each item."""
        return [result() for result in [self.start(task, item) for item in items]]

    def _run_next(self) -> bool:
        try:
            future, task = self._waiting.popleft()
        except IndexError:
            return False
        try:
            future.set_result(task())
        except BaseException as error:
            future.set_exception(error)
            if not isinstance(error, Exception):  # an interrupt must not wait for its turn
                raise
        return True


class lazy(Generic[T]):
    """`cached_property` without the lock that all instances share before Python 3.12."""

    def __init__(self, method: Callable[[Any], T]) -> None:
        self._method, self.__doc__ = method, method.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self._method.__name__] = self._method(instance)
        return value


def steps(size: int, most: int) -> list[slice]:
    """Cut `size` rows into at least one step, of at most `most` rows each.

    >>> steps(5, 3)
    [slice(0, 3, None), slice(3, 5, None)]
    """
    return [slice(start, min(start + most, size)) for start in range(0, max(size, 1), most)]
