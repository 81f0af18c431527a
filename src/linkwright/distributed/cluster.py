"""The stages of a plan, with the sources' partitions in parallel on Ray."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

import numpy as np
import polars as pl

from linkwright.core.entities import Entities
from linkwright.core.links import Links
from linkwright.distributed.parquet import shared_parts
from linkwright.distributed.pool import room_for, spread
from linkwright.pipeline.batches import Executor
from linkwright.pipeline.plans import Plan
from linkwright.pipeline.survey import Survey
from linkwright.pipeline.text_plan import TextPlan


class Cluster(Executor):
    """Runs plans on the cluster that this process has joined, with `threads` for each worker."""

    def __init__(self, threads: int) -> None:
        room_for(threads)
        self._threads = threads

    def scores(self, plan: Plan, seen: Survey) -> Iterator[pl.DataFrame]:
        if readers := shared_parts(seen):
            scored = spread(lambda read: _scores(plan, read()), readers, self._threads)
            return chain.from_iterable(scored)
        return spread(plan.score, plan.batches(seen.parts()), self._threads)

    def links(self, plan: TextPlan, batches: Iterable[Entities]) -> Iterator[Links]:
        return spread(partial(_light_links, plan), batches, self._threads)


def _scores(plan: Plan, part: Entities) -> list[pl.DataFrame]:
    return [plan.score(batch) for batch in plan.batches([part])]


def _light_links(plan: TextPlan, batch: Entities) -> Links:
    """Link a batch, and leave behind the explainer and the targets that are no candidates."""
    links = plan.link(batch)
    used, places = np.unique(links.candidates.targets, return_inverse=True)
    target = links.target.take(used)
    return links.with_sides(target=target, targets=places, explainer=None)
