"""Keeping every core busy with batches of one length, while the next are being made."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeAlias, TypeVar

import numpy as np

from linkwright.core.arrays import Ints
from linkwright.core.system.threads import thread_count
from linkwright.core.system.turns import give_way

T = TypeVar("T")
R = TypeVar("R")

# Token ids, each with what the caller wants handed back beside its vectors.
Tagged: TypeAlias = Iterable[tuple[Sequence[int], T]]

# Enough to last while the caller tokenises a step.
_QUEUED_PER_THREAD = 4


def even_batches(
    sequences: Tagged[T], opening: Sequence[int], closing: Sequence[int], tokens: int
) -> Iterator[tuple[list[T], Ints]]:
    """Yield the tags and framed ids of batches of one length, so that nothing is padded.

    A batch goes as soon as it holds about so many `tokens`. An empty sequence is in none.

    >>> for tags, ids in even_batches([([5], "a"), ([6, 7], "b"), ([8], "c")], [1], [], 4):
    ...     print(tags, ids.tolist())
    ['b'] [[1, 6, 7]]
    ['a', 'c'] [[1, 5], [1, 8]]
    """
    waiting: dict[int, list[tuple[Sequence[int], T]]] = defaultdict(list)

    def batch(length: int) -> tuple[list[T], Ints]:
        give_way()
        members = waiting.pop(length)
        framed = [[*opening, *ids, *closing] for ids, _ in members]
        return [tag for _, tag in members], np.array(framed, np.int64)

    for ids, tag in sequences:
        if ids:
            length = len(opening) + len(ids) + len(closing)
            waiting[length].append((ids, tag))
            if len(waiting[length]) >= tokens // length:
                yield batch(length)
    yield from map(batch, sorted(waiting))


def on_threads(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Map in order, drawing only a few items ahead. The first runs alone, to load what it needs."""
    items, threads = iter(items), thread_count()
    yield from map(function, islice(items, 1 if threads > 1 else None))
    running: deque[Future[R]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > threads * _QUEUED_PER_THREAD:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
