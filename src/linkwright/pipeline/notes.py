"""What `link` says about its inputs and its outcome."""

import logging
import os
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from linkwright.core.entities import Entities
from linkwright.core.links import Links
from linkwright.core.source import EntitySource
from linkwright.matching import RankedMatcher

_UNITS = {"text": "document", "mentions": "mention", "senses": "sense"}

_logger = logging.getLogger(__name__)


def describe(side: Entities | EntitySource, size: int | None = None) -> str:
    """Name a side and its columns. With `size`, it stands for that many entities."""
    if isinstance(side, EntitySource):
        return str(getattr(side, "name", type(side).__name__))
    size = len(side) if size is None else size
    origin, facts = side.origin, [counted(size, _UNITS.get(side.origin.kind, "row"))]
    if side.graph is not None:
        facts = [
            "1 entity" if len(side) == 1 else f"{len(side):,} entities",
            counted(len(side.graph.triples), "relation triple"),
        ]
    elif origin.rows is not None:
        facts.append(
            "row numbers as ids" if origin.id_column is None else f"id: {origin.id_column}"
        )
        facts.append(f"name: {' + '.join(origin.label_columns) or 'none'}")
    return f"{origin.name} ({', '.join(facts)})"


def note_one_table(source: Any, target: Any) -> None:
    """Point to `dedupe` if a table is linked to itself."""
    if is_one_table(source, target):
        _logger.info("note: each row will find itself; `linkwright dedupe` finds duplicates")


def is_one_table(source: Any, target: Any) -> bool:
    """Tell whether both sides are one file or one object."""
    if not all(isinstance(side, str | os.PathLike) for side in (source, target)):
        return source is target
    return bool(os.path.realpath(source) == os.path.realpath(target))


@dataclass
class Outcome:
    """Counts of links and sources, over any number of batches."""

    matcher: object = None
    counts: Counter[str] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)
    errors: list[tuple[float, float]] = field(default_factory=list)

    def count(self, links: Links) -> Links:
        """Count these too, and hand them on."""
        self.matcher = links.matcher
        pairs, size = links.candidates, len(links.source)
        offered = int(np.count_nonzero(np.diff(pairs.offsets)))
        linked = int(np.count_nonzero(np.bincount(pairs.sources[links.chosen])))
        self.counts.update(links=int(links.chosen.sum()), sources=size, linked=linked)
        self.reasons += Counter(
            {"no candidates": size - offered, "none good enough": offered - linked}
        )
        if self._threshold and pairs.probabilities is not None:
            self.counts["below"] += int((pairs.probabilities[links.chosen] < self._threshold).sum())
        if len(pairs) and (errors := links.expected_errors()):
            self.errors.append(errors)
        return links

    def add(self, other: "Outcome") -> None:
        """Count what another has counted."""
        self.matcher = other.matcher
        self.counts.update(other.counts)
        self.reasons.update(other.reasons)
        self.errors += other.errors

    @property
    def _threshold(self) -> float | None:
        return getattr(self.matcher, "min_probability", None)

    def __str__(self) -> str:
        counts = self.counts
        served = f"{counts['linked']:,} of {counted(counts['sources'], 'source')}"
        if isinstance(self.matcher, RankedMatcher):
            outcome = f"ranked {counted(counts['links'], 'candidate')} for {served}"
        else:
            outcome = f"{counted(counts['links'], 'link')} for {served}"
        if self._threshold:
            outcome += f", at probability {self._threshold:g} or more"
            if counts["below"]:
                outcome += f" but for {counts['below']:,} that the model chose"
        reasons = (f"{n:,} with {why}" for why, n in sorted(self.reasons.items()))
        parts = [outcome, *reasons]
        if self.errors:
            wrong, missed = (_about(sum(each)) for each in zip(*self.errors, strict=True))
            parts.append(f"expect about {wrong} wrong and {missed} missed")
        return "; ".join(parts)


def _about(number: float) -> str:
    return f"{number:.1f}" if number < 10 else f"{number:,.0f}"


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, as `1 row` or `2 rows`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
