"""Queues that answer like requests together, and small ones before large ones."""

import threading
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from linkwright.core.system.turns import Turns

Q = TypeVar("Q")
A = TypeVar("A")

# The largest request of each lane but the last, and the most that is answered at once.
_LARGEST, _BATCH = (6_000, 60_000), 100_000
# Requests that are still being read may join a batch within this many seconds.
_GATHERING = 0.2
# Callers who were just answered tend to ask again. A batch waits this long for each next one.
_NEXT_CALLER = 0.01


def _rank(size: int) -> int:
    """Return the lane for work of this many characters."""
    return sum(size > largest for largest in _LARGEST)


@dataclass(frozen=True, eq=False)
class _Waiting(Generic[Q, A]):
    question: Q
    size: int
    kind: Hashable
    answer: Future[A] = field(default_factory=Future)


class Lanes(Generic[Q, A]):
    """A thread for each size of request, which bounds memory. Each gives way to the smaller ones.

    Args:
        answer: Answers several questions of one kind, each as it would be answered alone.
    """

    def __init__(self, answer: Callable[[Sequence[Q]], Sequence[A]]) -> None:
        ranks = range(len(_LARGEST) + 1)
        self.turns = Turns(len(ranks))
        self._answer = answer
        self._workers = [ThreadPoolExecutor(1) for _ in ranks]
        self._waiting: list[list[_Waiting[Q, A]]] = [[] for _ in ranks]
        self._readers = [threading.Lock() for _ in ranks]
        self._callers = [0 for _ in ranks]
        self._arrived = threading.Condition()

    @contextmanager
    def turn(self, size: int = 0) -> Iterator[None]:
        """Read a request or write its reply, at the rank of its size. Do not `ask` meanwhile.

        One does so at a time, since threads that hand Python back and forth slow each other.
        """
        rank = _rank(size)
        with self.turns.at(rank), self._readers[rank]:
            yield

    def ask(self, question: Q, size: int, kind: Hashable) -> A:
        """Wait for an answer.

        Args:
            size: The work, in characters of text.
            kind: Equal for questions that can be answered together; `None` for one that cannot.
        """
        rank = _rank(size)
        waiting: _Waiting[Q, A] = _Waiting(question, size, object() if kind is None else kind)
        with self._arrived:
            self._waiting[rank].append(waiting)
            self._arrived.notify_all()
        self._workers[rank].submit(self._work, rank)
        return waiting.answer.result()

    def _work(self, rank: int) -> None:
        """Answer the oldest question, with those of its kind that have come meanwhile."""
        if not self._waiting[rank]:
            return
        self._gather(rank)
        with self._arrived:
            queue, room = self._waiting[rank], _BATCH
            batch: list[_Waiting[Q, A]] = []
            for each in queue:
                if each.kind == queue[0].kind and (not batch or each.size <= room):
                    batch.append(each)
                    room -= each.size
            queue[:] = [each for each in queue if each not in batch]
        with self.turns.at(rank):
            self._settle(batch)
        self._callers[rank] = len(batch) + len(self._waiting[rank])

    def _gather(self, rank: int) -> None:
        """Wait for requests that are on their way, since a batch costs little more than one."""
        queue, end = self._waiting[rank], time.monotonic() + _GATHERING
        while self.turns.wait_for_lull(0, end - time.monotonic()) and time.monotonic() < end:
            with self._arrived:
                if len(queue) >= self._callers[rank] or not self._arrived.wait(_NEXT_CALLER):
                    break
        self.turns.wait_for_lull(0, end - time.monotonic())

    def _settle(self, batch: Sequence[_Waiting[Q, A]]) -> None:
        try:
            answers = self._answer([each.question for each in batch])
        except BaseException as error:  # a panic in a library is no `Exception`
            if len(batch) == 1:
                batch[0].answer.set_exception(error)
                return
            for each in batch:  # so that only the faulty one fails
                self._settle([each])
        else:
            for each, answer in zip(batch, answers, strict=True):
                each.answer.set_result(answer)
