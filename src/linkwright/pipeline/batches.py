"""Running a plan over batches of sources, and deciding their links batch by batch or together."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

import polars as pl

from linkwright.core.entities import Entities
from linkwright.core.links import Links
from linkwright.core.source import EntitySource
from linkwright.core.system.files import PathLike
from linkwright.formats.io.formulas import without_formulas
from linkwright.formats.links.files import written_frame
from linkwright.formats.tables.stream import write_batches
from linkwright.pipeline.partitions.workers import Workers
from linkwright.pipeline.plans import Digest, Plan, as_candidates, as_pairs
from linkwright.pipeline.survey import Survey
from linkwright.pipeline.text_plan import TextPlan


class Executor:
    """Runs a plan over batches, in this process. `distributed.Cluster` runs them on Ray."""

    workers: Workers | None = None

    def scores(self, plan: Plan, seen: Survey) -> Iterator[pl.DataFrame]:
        """Yield `plan.score` of each batch of a source."""
        return map(plan.score, plan.batches(seen.parts()))

    def links(self, plan: TextPlan, batches: Iterable[Entities]) -> Iterator[Links]:
        """Yield `plan.link` of each batch."""
        return map(plan.link, batches)


def open_executor(address: str | None, jobs: int | None) -> AbstractContextManager[Executor]:
    """Return this process, or the Ray cluster at an address with `jobs` threads for a worker."""
    if address is None:
        return nullcontext(Executor())
    from linkwright.distributed.connection import connect

    return connect(address, jobs)


def link_batches(
    plan: Plan, seen: Survey, target: Entities | EntitySource, executor: Executor
) -> Iterator[Links]:
    """Yield the links of each batch of a source."""
    if isinstance(plan, TextPlan) and not plan.is_global:
        return executor.links(plan, plan.batches(seen.parts()))
    assert isinstance(target, Entities)
    scores = executor.scores(plan, seen)
    return _decided_together(plan, scores, lambda: plan.batches(seen.parts()), target)


def link_joined(
    plan: TextPlan, source: Entities, target: Entities | EntitySource, executor: Executor
) -> Links:
    """Score a source that is in memory batch by batch, and return its links as one."""
    found = [each.candidates for each in executor.links(plan, plan.batches([source]))]
    # A batch with no mentions lacks their columns.
    found = [candidates for candidates in found if len(candidates.source)] or found[:1]
    scored = [as_pairs(candidates) for candidates in found]
    if source.origin.kind == "text":
        source = _united([candidates.source for candidates in found])
    if isinstance(target, EntitySource):
        target = _united([candidates.target for candidates in found])
    pairs = plan.compete(pl.concat(scored, how="diagonal_relaxed"))
    return plan.matcher.match(as_candidates(pairs, source, target))


def write_batched(
    batches: Iterable[Links], output: PathLike | None, *, join: bool, keep_unmatched: bool
) -> None:
    """Write links as they come."""
    frames = _frames(batches, join, keep_unmatched)
    write_batches((without_formulas(frame, output) for frame in frames), output)


def _decided_together(
    plan: Plan,
    scores: Iterator[pl.DataFrame],
    batches: Callable[[], Iterator[Entities]],
    target: Entities,
) -> Iterator[Links]:
    """Score every batch and decide, then go through the source again for its own columns."""
    scored = list(scores)
    heights = [pairs.height for pairs in scored]
    pairs = plan.compete(pl.concat(scored))
    del scored
    sources = _digest(map(plan.sources, batches())) if plan.matcher.one_per_target else None
    decided = plan.matcher.match(as_candidates(pairs, sources, target))
    # Sorting a source's pairs by their final scores leaves them among those of its batch.
    start = 0
    for batch, height in zip(batches(), heights, strict=True):
        candidates = as_candidates(pairs.slice(start, height), plan.sources(batch), target)
        yield Links(candidates, decided.chosen[start : start + height], decided.matcher)
        start += height


def _digest(batches: Iterable[Entities]) -> Digest:
    return Digest(pl.concat(b.table.select("id", hash=b.content_hashes("source")) for b in batches))


def _frames(batches: Iterable[Links], join: bool, keep_unmatched: bool) -> Iterator[pl.DataFrame]:
    empty, started = pl.DataFrame(), False
    for links in batches:
        frame = written_frame(links, join=join, keep_unmatched=keep_unmatched)
        # A batch with no mentions lacks their columns.
        if frame.height:
            started = True
            yield frame
        empty = max(empty, frame.clear(), key=lambda each: each.width)
        del links, frame
    if not started:
        yield empty


def _united(parts: list[Entities]) -> Entities:
    """Return each mention or target that any batch found, once."""
    tables: list[pl.DataFrame] = []
    texts: list[str] = []
    for part in parts:
        tables.append(part.table.with_columns(pl.col("text") + len(texts)))
        texts += part.texts
    table = pl.concat(tables)
    properties = pl.concat((part.properties for part in parts), how="diagonal_relaxed")
    first = table["id"].is_first_distinct()
    properties = properties.filter(first) if properties.width else properties
    origin = replace(parts[0].origin, rows=None)
    return Entities(table.filter(first), properties, texts=texts, origin=origin)
