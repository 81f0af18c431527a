"""Encoding texts on spare cores, before it is known which of their spans are wanted."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import copy_context

from linkwright.core.arrays import Floats, Ints
from linkwright.core.system.threads import quick_handovers, thread_count
from linkwright.core.system.turns import give_way
from linkwright.encoders.networks import Network

Tokens = tuple[int, ...]


class Ahead:
    """The hidden states of some batches, by their texts' token ids."""

    def __init__(
        self, network: Network, layers: Sequence[int], batches: Iterable[tuple[list[Tokens], Ints]]
    ) -> None:
        self._network, self._layers, self._waiting = network, list(layers), deque(batches)
        self._states: dict[Tokens, Floats] = {}
        self._workers: list[Future[None]] = []

    @contextmanager
    def running(self) -> Iterator[None]:
        """Work on every core but the caller's, until the block ends."""
        with quick_handovers(), ThreadPoolExecutor(thread_count()) as pool:
            spare = range(thread_count() - 1)
            self._workers = [pool.submit(copy_context().run, self._work) for _ in spare]
            try:
                yield
            finally:
                self._waiting.clear()

    def finished(self, network: Network, layers: Sequence[int]) -> dict[Tokens, Floats]:
        """Help with the rest, and return the states, if they are of this network and layers."""
        if (network, list(layers)) != (self._network, self._layers):
            return {}
        self._work()
        for worker in self._workers:
            worker.result()
        return self._states

    def _work(self) -> None:
        while batch := self._next():
            give_way()
            states = self._network.run(batch[1], self._layers)
            self._states.update(zip(batch[0], states, strict=True))

    def _next(self) -> tuple[list[Tokens], Ints] | None:
        with suppress(IndexError):
            return self._waiting.pop()  # the longest first, so that all end together
        return None
