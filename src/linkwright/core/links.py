"""The result of linking."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, Protocol, Self, overload

import numpy as np
import polars as pl

from linkwright.core.arrays import Mask
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.entity import AlignmentResult
from linkwright.core.explaining import explain
from linkwright.core.explanations import Explanation
from linkwright.core.internal import internal
from linkwright.core.mentions import has_spans, span_table
from linkwright.core.pandas_frames import to_pandas

Unmatched = Literal["no candidates", "none good enough"]


class _Matcher(Protocol):
    decides: bool

    def match(self, candidates: Candidates, /, *, known: Mask | None) -> "Links": ...
    def with_min_probability(self, min_probability: float, /) -> Self: ...


class Links(Sequence[AlignmentResult]):
    """The decided links, in the order of the sources, with every candidate kept behind them.

    Args:
        candidates: All scored pairs.
        chosen: Which of them are links.
        matcher: What chose them.
        known: Which of them were given as certain, and so stay links on `rematch`.
    """

    _unlisted_chance = 0.0

    def __init__(
        self, candidates: Candidates, chosen: Mask, matcher: _Matcher, known: Mask | None = None
    ) -> None:
        self.candidates = candidates
        self.chosen = chosen
        self.matcher = matcher
        self.known = known

    @property
    def source(self) -> Entities:
        """The side that was linked."""
        return self.candidates.source

    @property
    def target(self) -> Entities:
        """The side that it was linked to; of a queried target, the entities that were found."""
        return self.candidates.target

    @cached_property
    def _decided(self) -> Candidates:
        return self.candidates.keep(self.chosen)

    @property
    def unmatched(self) -> dict[str, Unmatched]:
        """The id of each source without a link, and why it has none."""
        offered = np.diff(self.candidates.offsets)
        return {
            self.source.ids[i]: "none good enough" if offered[i] else "no candidates"
            for i in np.flatnonzero(np.diff(self._decided.offsets) == 0).tolist()
        }

    def pairs(self) -> list[tuple[str, str]]:
        """Return `(source_id, target_id)` for each link."""
        sources, targets, decided = self.source.ids, self.target.ids, self._decided
        positions = zip(decided.sources.tolist(), decided.targets.tolist(), strict=True)
        return [(sources[i], targets[j]) for i, j in positions]

    def expected_errors(self) -> tuple[float, float] | None:
        """Return how many links should be wrong, and how many missed, if the probabilities hold.

        A partner that was never a candidate is not counted. A ranking, or a method that has no
        probabilities, gives `None`.
        """
        chances = self.candidates.probabilities
        if chances is None or not self.matcher.decides:
            return None
        missed = chances[~self.chosen].sum() + self._unlisted_chance
        return float((1 - chances[self.chosen]).sum()), float(missed)

    def rankings(self) -> list[tuple[str, list[str]]]:
        """Return each source's candidates, linked or not, best score first."""
        return [(id_, self._candidate_ids(i)) for i, id_ in enumerate(self.source.ids)]

    def explain(self, source_id: str, target_id: str | None = None) -> Explanation:
        """Say why a pair scored as it did, without scoring again.

        Args:
            target_id: Any of the source's candidates. By default its best link, or its best
                candidate if it has no link.
        """
        return explain(self, source_id, target_id)

    def rematch(
        self, matcher: _Matcher | None = None, *, min_probability: float | None = None
    ) -> "Links":
        """Decide again with another matcher or threshold, without scoring again."""
        matcher = matcher or self.matcher
        if min_probability is not None:
            matcher = matcher.with_min_probability(min_probability)
        return matcher.match(self.candidates, known=self.known)

    @internal
    def listing(self, top_k: int) -> Self:
        """Return the same links, with only each source's `top_k` best candidates besides."""
        kept, fewer = self.chosen | (self.candidates.ranks <= top_k), copy.copy(self)
        fewer.candidates, fewer.chosen = self.candidates.keep(kept), self.chosen[kept]
        vars(fewer).pop("_decided", None)
        fewer.known = None if self.known is None else self.known[kept]
        if self.candidates.probabilities is not None:
            fewer._unlisted_chance += float(self.candidates.probabilities[~kept].sum())
        return fewer

    @internal
    def with_sides(self, **changes: Any) -> Self:
        """Return the same decisions, with these fields of the candidates replaced."""
        changed = copy.copy(self)
        vars(changed).pop("_decided", None)
        changed.candidates = replace(self.candidates, **changes)
        return changed

    def to_pandas(
        self, *, labels: bool = False, join: bool = False, keep_unmatched: bool = False
    ) -> Any:
        """Return what `to_frame` does, as a pandas frame."""
        return to_pandas(self.to_frame(labels=labels, join=join, keep_unmatched=keep_unmatched))

    def to_frame(
        self, *, labels: bool = False, join: bool = False, keep_unmatched: bool = False
    ) -> pl.DataFrame:
        """Return `source_id, target_id, rank, score, probability`, one row per link.

        `rank` numbers a source's rows from 1, best first. Mentions add `document`, `start`,
        `end` and `mention`, and a linker may add columns of its own, such as `relation`.

        Args:
            labels: Add `source_label` and `target_label`.
            join: Add both sides' own columns, prefixed `source.` and `target.`.
            keep_unmatched: Add a row with no target for each source without a link, and a
                column `unmatched` that says why.
        """
        decided = self._decided
        rows = pl.DataFrame(
            {
                "source": decided.sources,
                "target": decided.targets,
                "rank": decided.ranks,
                "score": decided.scores,
            }
        ).with_columns(probability=pl.lit(decided.probabilities, pl.Float64))
        details = [] if decided.details is None else decided.details.get_columns()
        rows = rows.with_columns(details)
        if keep_unmatched:
            unmatched = self.unmatched
            extra = pl.DataFrame(
                [[self.source.positions[id_] for id_ in unmatched], list(unmatched.values())],
                schema={"source": pl.Int64, "unmatched": pl.String},
                orient="col",
            )
            rows = pl.concat([rows, extra], how="diagonal").sort("source", maintain_order=True)

        sides = {"source": self.source, "target": self.target}
        columns = [
            side.table["id"].gather(rows[name]).alias(f"{name}_id") for name, side in sides.items()
        ]
        columns += rows.select("rank", "score", "probability").get_columns()
        if labels:
            columns += [
                side.names.gather(rows[name]).alias(f"{name}_label") for name, side in sides.items()
            ]
        if has_spans(self.source):
            columns += [column.gather(rows["source"]) for column in span_table(self.source)]
        columns += [rows[column.name] for column in details]
        if keep_unmatched:
            columns.append(rows["unmatched"])
        if join:
            columns += [
                column.gather(rows[name]).alias(f"{name}.{column.name}")
                for name, side in sides.items()
                for column in own_columns(side)
            ]
        return pl.DataFrame(columns)

    def __len__(self) -> int:
        return len(self._decided)

    @overload
    def __getitem__(self, index: int) -> AlignmentResult: ...
    @overload
    def __getitem__(self, index: slice) -> list[AlignmentResult]: ...
    def __getitem__(self, index: int | slice) -> AlignmentResult | list[AlignmentResult]:
        if isinstance(index, slice):
            return [self[pair] for pair in range(len(self))[index]]
        decided = self._decided
        source, target_id = int(decided.sources[index]), self.target.ids[decided.targets[index]]
        return AlignmentResult(
            self.source.ids[source],
            target_id,
            float(decided.scores[index]),
            [id_ for id_ in self._candidate_ids(source) if id_ != target_id],
            None if decided.probabilities is None else float(decided.probabilities[index]),
        )

    def __iter__(self) -> Iterator[AlignmentResult]:
        return (self[pair] for pair in range(len(self)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Links | list) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"Links({len(self):,} links, {len(self.unmatched):,} sources unmatched)"

    def _candidate_ids(self, source: int) -> list[str]:
        start, end = self.candidates.offsets[source : source + 2]
        return [self.target.ids[j] for j in self.candidates.targets[start:end].tolist()]


def explain_sources(
    links: Links, source_ids: Iterable[str], target_id: str | None = None
) -> Iterator[Explanation]:
    """Explain every link of these sources, or else the best candidate, or the pair asked for."""
    candidates = links.candidates
    for source_id in source_ids:
        yield links.explain(source_id, target_id)
        if target_id is None and links.matcher.decides:
            row = links.source.positions[source_id]
            own = slice(*candidates.offsets[row : row + 2])
            for column in candidates.targets[own][links.chosen[own]][1:]:
                yield links.explain(source_id, links.target.ids[column])


def own_columns(side: Entities) -> list[pl.Series]:
    """Return the columns that `join` adds for a side."""
    if side.origin.rows is not None:
        return side.origin.rows.get_columns()
    return [side.table["labels"], side.table["description"], *side.properties]
