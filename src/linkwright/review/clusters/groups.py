"""What a person's decisions on clusters add up to, and the clusters with those laid over them.

A step names one group of rows by `accept`, which takes them out of any earlier group, and pairs
that are apart by `reject`. If it `closes`, the group is a whole cluster.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from linkwright.core.arrays import Ints
from linkwright.review.journal import Decision

_MOST_PAIRS = 10_000
Step = Sequence[Decision]


def together(ids: Iterable[str], *, whole: bool) -> list[Decision]:
    """Say that these rows are one thing."""
    return [Decision("accept", id_, None, whole) for id_ in ids]


def apart(ours: Sequence[str], theirs: Sequence[str]) -> list[Decision]:
    """Say that no row of one list is the same as a row of the other."""
    if len(ours) * len(theirs) <= _MOST_PAIRS:
        pairs = [*product(ours, theirs)]
    else:
        pairs = [*product(ours[:1], theirs), *product(ours[1:], theirs[:1])]
    return [Decision("reject", *pair) for pair in pairs]


@dataclass
class Groups:
    """The decisions in force.

    Attributes:
        of: Each named row's group, which those rows share. The latest comes last.
        whole: The rows whose group was confirmed as a cluster.
        apart: For each row, those that it is not the same as.
    """

    of: dict[str, set[str]] = field(default_factory=dict)
    whole: set[str] = field(default_factory=set)
    apart: dict[str, set[str]] = field(default_factory=dict)

    @classmethod
    def after(cls, steps: Iterable[Step]) -> "Groups":
        """Replay steps, oldest first. A later one wins."""
        groups = cls()
        for step in steps:
            groups._apply(step)
        return groups

    def known(self) -> list[tuple[str, str]]:
        """Return pairs that chain each group together."""
        distinct = (sorted(group) for group in {id(g): g for g in self.of.values()}.values())
        return sorted((first, other) for first, *others in distinct for other in others)

    def rejected(self) -> list[tuple[str, str | None]]:
        """Return the pairs that are apart, and beside `None` each row that has no duplicate."""
        pairs = sorted((a, b) for a, others in self.apart.items() for b in others if a < b)
        return [*pairs, *((id_, None) for id_ in sorted(self.whole) if len(self.of[id_]) == 1)]

    def _apply(self, step: Step) -> None:
        group = {made.source_id for made in step if made.action == "accept"}
        for action, id_, other, closes in step:
            if other is not None:
                self.apart.setdefault(id_, set()).add(other)
                self.apart.setdefault(other, set()).add(id_)
            elif action == "accept":
                left = self.of.pop(id_, set())
                left.discard(id_)
                if len(left) == 1:  # to lose its last partner does not show that it has none
                    self.whole -= left
                self.of[id_] = group
                self.apart.get(id_, set()).difference_update(group)
                (self.whole.add if closes else self.whole.discard)(id_)


def regrouped(cluster: Ints, steps: Iterable[Step], positions: dict[str, int]) -> Ints:
    """Make each step's group a cluster. It keeps a number that no other row has, if it has one."""
    cluster = cluster.copy()
    sizes, fresh = np.bincount(cluster).tolist(), int(cluster.max(initial=0)) + 1
    for step in steps:
        rows = [positions[made.source_id] for made in step if made.action == "accept"]
        before = cluster[rows].tolist()
        for number in before:
            sizes[number] -= 1
        number = min((number for number in before if not sizes[number]), default=fresh)
        if number == fresh:
            fresh, sizes = fresh + 1, [*sizes, 0]
        cluster[rows] = number
        sizes[number] += len(rows)
    return cluster
