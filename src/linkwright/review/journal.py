"""A review's decisions, in the store and in today's ids."""

import secrets
from collections.abc import Sequence
from typing import NamedTuple

from linkwright.core.errors import warn
from linkwright.review.identity import Side
from linkwright.review.store import Entry, Store


class Decision(NamedTuple):
    """One action.

    Args:
        action: `accept`, `replace` (accept in place of earlier ones), `reject` or `no match`.
        closes: Whether it leaves the source with no link besides the accepted ones.
    """

    action: str
    source_id: str
    target_id: str | None
    closes: bool = False


class Journal:
    """Decisions in steps. A step is stored whole, and one undo takes it back.

    Attributes:
        steps: Each step's decisions, under a number that grows.
        set_aside: How many stored steps are about entities that are gone.
        learned: The last step that the links were made with.
    """

    def __init__(self, store: Store, source: Side, target: Side) -> None:
        self._store, self._source, self._target = store, source, target
        self.steps: dict[int, list[Decision]] = {}
        self.learned: int = store.get("learned", 0)
        entries = store.entries()
        for step, (action, ours, theirs, closes) in entries:
            source_id, target_id = source.find(ours), theirs and target.find(theirs)
            if source_id is not None and (theirs is None or target_id is not None):
                decision = Decision(action, source_id, target_id, closes)
                self.steps.setdefault(step, []).append(decision)
        stored = {step for step, _ in entries}
        self.set_aside = len(stored) - len(self.steps)
        if self.set_aside:
            warn(
                f"{store.path}: {self.set_aside:,} of {len(stored):,} decisions are about rows "
                "that are gone or changed; they are kept, and count again if the rows return"
            )

    @property
    def latest(self) -> int:
        """The number of the last step, or 0."""
        return next(reversed(self.steps), 0)

    @property
    def token(self) -> str:
        """A secret for the review's page, which stays the same so that a tab outlives a restart."""
        if self._store.get("token") is None:
            self._store.put("token", secrets.token_hex(24))
        return str(self._store.get("token"))

    def decisions(self, *, after: int = 0, up_to: int | None = None) -> list[Decision]:
        """Return the decisions of a range of steps, oldest first."""
        last = self.latest if up_to is None else up_to
        return [made for step, all_ in self.steps.items() if after < step <= last for made in all_]

    def counts(self) -> dict[str, int]:
        """Count the steps, those that were not learned from, and those set aside."""
        return {
            "decisions": len(self.steps),
            "since_relink": sum(step > self.learned for step in self.steps),
            "set_aside": self.set_aside,
        }

    def record(self, decisions: Sequence[Decision]) -> None:
        """Add a step, unless it is empty."""
        ours, theirs = self._source.refer, self._target.refer
        entries = [
            Entry(action, ours(source), None if target is None else theirs(target), closes)
            for action, source, target, closes in decisions
        ]
        if entries:
            self.steps[self._store.add(entries)] = list(decisions)

    def take_back(self) -> list[Decision]:
        """Forget the last step, and return its decisions."""
        self._store.remove(self.latest)
        return self.steps.pop(self.latest)

    def mark_learned(self) -> None:
        """Note that the links were made with every step so far."""
        self._store.put("learned", self.latest)
        self.learned = self.latest
