"""The stages of a plan, with the sources' partitions in parallel on Ray."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np
import polars as pl

from linkwright.core.entities import Entities
from linkwright.core.errors import warn
from linkwright.core.links import Links
from linkwright.core.sections import in_documents, in_sections
from linkwright.core.source import EntitySource
from linkwright.distributed.parquet import shared_parts
from linkwright.distributed.pool import room_for, spread
from linkwright.formats.batches import in_batches
from linkwright.pipeline.linker import BaseLinker
from linkwright.pipeline.plans import Plan, as_candidates, as_pairs, sample_of
from linkwright.pipeline.survey import Survey
from linkwright.pipeline.text_plan import TextPlan


class Cluster:
    """Runs plans on the cluster that this process has joined, with `threads` for each worker."""

    def __init__(self, threads: int) -> None:
        room_for(threads)
        self._threads = threads

    def scores(self, plan: Plan, seen: Survey) -> Iterator[pl.DataFrame]:
        """Yield `plan.score` of each batch of a source."""
        if readers := shared_parts(seen):
            scored = spread(lambda read: _scores(plan, read()), readers, self._threads)
            return chain.from_iterable(scored)
        return spread(plan.score, _batches(plan, seen.parts()), self._threads)

    def links(self, plan: TextPlan, batches: Iterable[Entities]) -> Iterator[Links]:
        """Yield `plan.link` of each batch."""
        return spread(partial(_light_links, plan), batches, self._threads)

    def link(
        self, linker: BaseLinker, source: Entities, target: Entities | EntitySource
    ) -> Links | None:
        """Link a source that is in memory. Warn and return `None` if the job cannot be divided."""
        sample = sample_of(source) if source.origin.kind == "table" else source
        plan = linker.plan(sample, target, len(source)) if len(source) else None
        if plan is None:
            warn("--ray is not used: this method, or a job this small, runs in one process")
            return None
        sources = sections = in_sections(source)
        batches = _batches(plan, [sections])
        if isinstance(plan, TextPlan):
            found = [each.candidates for each in self.links(plan, batches)]
            # A batch with no mentions lacks their columns.
            found = [candidates for candidates in found if len(candidates.source)] or found[:1]
            scored = [as_pairs(candidates) for candidates in found]
            if source.origin.kind == "text":
                sources = _united([candidates.source for candidates in found])
            if isinstance(target, EntitySource):
                target = _united([candidates.target for candidates in found])
        else:
            scored = list(spread(plan.score, batches, self._threads))
        assert isinstance(target, Entities)
        pairs = plan.compete(pl.concat(scored, how="diagonal_relaxed"))
        links = plan.matcher.match(as_candidates(pairs, sources, target))
        if sections is source:
            return links
        candidates = replace(links.candidates, source=in_documents(sources, source))
        return Links(candidates, links.chosen, links.matcher, links.known)


def _batches(plan: Plan, parts: Iterable[Entities]) -> Iterator[Entities]:
    return in_batches(parts, plan.batch_size, plan.batch_characters)


def _scores(plan: Plan, part: Entities) -> list[pl.DataFrame]:
    return [plan.score(batch) for batch in _batches(plan, [part])]


def _light_links(plan: TextPlan, batch: Entities) -> Links:
    """Link a batch, and leave behind the explainer and the targets that are no candidates."""
    links = plan.link(batch)
    used, places = np.unique(links.candidates.targets, return_inverse=True)
    target = links.target.take(used)
    candidates = replace(links.candidates, target=target, targets=places, explainer=None)
    return Links(candidates, links.chosen, links.matcher, links.known)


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
