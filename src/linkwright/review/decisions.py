"""What a person's decisions add up to, and the links with those laid over them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from linkwright.blocking.base import gather
from linkwright.core.arrays import Mask
from linkwright.core.candidates import Candidates
from linkwright.core.links import Links
from linkwright.pipeline.known import add_pairs
from linkwright.pipeline.rejected import locate_rejected
from linkwright.review.identity import Side
from linkwright.review.journal import Decision


@dataclass
class Verdict:
    """All that was decided of one source. `targets` says of each whether it was accepted."""

    targets: dict[str, bool] = field(default_factory=dict)
    closed: bool = False

    @property
    def accepted(self) -> list[str]:
        """The ids of the accepted targets."""
        return [id_ for id_, right in self.targets.items() if right]

    @property
    def rejected(self) -> list[str]:
        """The ids of the rejected targets."""
        return [id_ for id_, right in self.targets.items() if not right]

    @property
    def status(self) -> str | None:
        """`accepted`, `no match`, `rejected` where that is all that was said, or `None`."""
        if self.accepted:
            return "accepted"
        return "no match" if self.closed else "rejected" if self.targets else None

    def of(self, target_id: str) -> bool | None:
        """Tell whether a pair is right, or `None` if that is open."""
        return self.targets.get(target_id, False if self.closed else None)

    def apply(self, decision: Decision) -> None:
        """Add a later decision, which wins over earlier ones."""
        if decision.action in ("replace", "no match"):
            self.targets = dict.fromkeys(self.targets, False)
        if decision.target_id is not None:
            self.targets[decision.target_id] = decision.action != "reject"
        self.closed = decision.closes


Verdicts = Mapping[str, Verdict]


def verdicts_of(decisions: Iterable[Decision]) -> dict[str, Verdict]:
    """Replay decisions, oldest first. The source that was decided last comes last."""
    verdicts: dict[str, Verdict] = {}
    for decision in decisions:
        verdict = verdicts.pop(decision.source_id, None) or Verdict()
        verdict.apply(decision)
        verdicts[decision.source_id] = verdict
    return verdicts


def accepted_pairs(verdicts: Verdicts) -> list[tuple[str, str]]:
    """Return the pairs that are right."""
    return [(id_, target) for id_, verdict in verdicts.items() for target in verdict.accepted]


def rejected_pairs(verdicts: Verdicts) -> list[tuple[str, str | None]]:
    """Return the pairs that are wrong, and each closed source with no target."""
    wrong = [(id_, target) for id_, verdict in verdicts.items() for target in verdict.rejected]
    return [*wrong, *((id_, None) for id_, verdict in verdicts.items() if verdict.closed)]


class ReviewedLinks(Links):
    """A linker's links under a person's decisions, which stand when they are matched again.

    Attributes:
        base: The links without the decisions that were taken since linking.
        undecided: The links that were neither reviewed nor given as known.
    """

    undecided: Mask

    def __init__(self, base: Links, verdicts: Verdicts, target: Side) -> None:
        self.base, self._verdicts, self._target = base, verdicts, target
        pairs, candidates = accepted_pairs(verdicts), base.candidates
        if missed := sorted({id_ for _, id_ in pairs} - base.target.positions.keys()):
            grown = gather([*base.target, *map(target.get, missed)])
            grown.origin = base.target.origin
            candidates = candidates.among(base.source, grown)
        rows, columns = candidates.source.positions, candidates.target.positions
        places = np.array([(rows[s], columns[t]) for s, t in pairs], np.int64).reshape(-1, 2).T
        moved, candidates = candidates, add_pairs(candidates, *places)

        def carried(mask: Mask | None) -> Mask:
            mask = np.zeros(len(moved), bool) if mask is None else mask
            return _carry(mask, moved, candidates)

        accepted = candidates.contains(*places)
        rejections = locate_rejected(rejected_pairs(verdicts), candidates)
        rejected = rejections.mark(candidates.sources, candidates.targets, accepted)
        known = accepted | carried(base.known) & ~rejected
        chosen = carried(base.chosen) & ~rejected
        if getattr(base.matcher, "one_per_target", False):
            chosen &= ~np.isin(candidates.targets, places[1])
        if candidates.probabilities is not None:
            chances = np.select([accepted, rejected], [1.0, 0.0], candidates.probabilities)
            candidates = replace(candidates, probabilities=chances)
        candidates = candidates.with_details(reviewed=pl.Series(accepted))
        super().__init__(candidates, chosen | known, base.matcher, known)
        self.undecided = chosen & ~known

    def among(self, marked: Mask) -> list[tuple[str, str]]:
        """Return the ids of the marked pairs."""
        return Links(self.candidates, marked, self.matcher).pairs()

    def holders(self, target_id: str) -> dict[str, bool]:
        """Return the sources that are linked to a target, and of each whether that is undecided."""
        column, owners = self.target.positions.get(target_id, -1), self.candidates.sources
        pairs = np.flatnonzero(self.chosen & (self.candidates.targets == column)).tolist()
        return {self.source.ids[owners[pair]]: bool(self.undecided[pair]) for pair in pairs}

    def rematch(self, matcher: Any = None, *, min_probability: float | None = None) -> Links:
        base = self.base.rematch(matcher, min_probability=min_probability)
        return ReviewedLinks(base, self._verdicts, self._target)

    def to_frame(
        self, *, labels: bool = False, join: bool = False, keep_unmatched: bool = False
    ) -> pl.DataFrame:
        """Return the usual columns and `reviewed`, which also marks a decided "no match"."""
        frame = super().to_frame(labels=labels, join=join, keep_unmatched=keep_unmatched)
        closed = pl.Series([s for s, v in self._verdicts.items() if v.closed], dtype=pl.String)
        is_closed = pl.col("source_id").is_in(closed.implode())
        if keep_unmatched:
            told = is_closed & pl.col("target_id").is_null()
            frame = frame.with_columns(
                unmatched=pl.when(told).then(pl.lit("no match")).otherwise("unmatched")
            )
        return frame.with_columns(pl.col("reviewed").fill_null(is_closed))


def _carry(mask: Mask, before: Candidates, after: Candidates) -> Mask:
    return mask if before is after else after.contains(before.sources[mask], before.targets[mask])
