"""What a review of links and one of clusters share: the store, undoing and learning."""

import threading
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Generic, Self, TypeVar

from linkwright.core.errors import InputError
from linkwright.core.internal import internal
from linkwright.core.system.files import PathLike
from linkwright.review.journal import Decision, Journal
from linkwright.review.store import Store

Result = TypeVar("Result")


class BaseReview(ABC, Generic[Result]):
    """A result that was made with the steps up to some point, and the later ones laid over it."""

    kind: ClassVar[str]
    _journal: Journal
    _base: Result

    def __init__(self, database: PathLike) -> None:
        self._lock, self._revision = threading.RLock(), 0
        self._store = store = Store(database)
        try:
            kind = store.get("kind", "links" if store.get("source") else self.kind)
            if kind != self.kind:
                raise InputError(database, f"this is a review of {kind}; give another database")
            self._resume()
            store.put("kind", kind)
        except BaseException:
            store.close()
            raise

    def undo(self) -> str | None:
        """Take back the last step, and return its source's or row's id, or `None` if there is none.

        If relinking has learned from that step, this links again without it.
        """
        with self._lock:
            journal = self._journal
            if not journal.steps:
                return None
            unlearn = journal.latest <= journal.learned
            base = self._link(journal.latest - 1) if unlearn else self._base
            last = journal.take_back()[-1]
            self._base = base
            self._refresh()
            return last.source_id

    def close(self) -> None:
        """Let go of the database. Every decision is in it already."""
        with self._lock:
            self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    @internal
    def token(self) -> str:
        """The secret of the review's page."""
        with self._lock:
            return self._journal.token

    @property
    @internal
    def revision(self) -> int:
        """A number that grows with every change."""
        return self._revision

    @internal
    @abstractmethod
    def rules(self) -> dict[str, bool]:
        """Say what kind of result this is, so that a page offers only what fits."""

    @internal
    @abstractmethod
    def lines(self, ids: list[str]) -> list[dict[str, Any]]:
        """Return a line about each item, for a list."""

    @abstractmethod
    def _resume(self) -> None:
        """Read the journal, make the result and refresh."""

    @abstractmethod
    def _link(self, step: int) -> Result:
        """Make the result again, learning from the steps up to this one."""

    @abstractmethod
    def _refresh(self) -> None:
        """Lay the decisions over the result, and count a revision."""

    def _decide(self, step: list[Decision]) -> None:
        self._journal.record(step)
        self._refresh()

    def _learn(self) -> None:
        base = self._link(self._journal.latest)
        self._journal.mark_learned()
        self._base = base
        self._refresh()
