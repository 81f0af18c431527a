"""The stages of a plan, with the sources' partitions in parallel on Ray."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from linkwright.core.entities import Entities
from linkwright.core.errors import import_extra
from linkwright.core.links import Links
from linkwright.distributed.tasks import RayWorkers
from linkwright.pipeline.batches import Executor
from linkwright.pipeline.plans import Plan
from linkwright.pipeline.survey import Survey
from linkwright.pipeline.text_plan import TextPlan


class Cluster(Executor):
    """Runs plans on the cluster that this process has joined, with `threads` for each worker."""

    workers: RayWorkers

    def __init__(self, threads: int) -> None:
        self.workers, self._threads = RayWorkers(threads), threads

    def scores(self, plan: Plan, seen: Survey) -> Iterator[pl.DataFrame]:
        return self._spread(plan.score, plan.batches(seen.parts()))

    def links(self, plan: TextPlan, batches: Iterable[Entities]) -> Iterator[Links]:
        return self._spread(partial(_light_links, plan), batches)

    def _spread(
        self, work: Callable[[Entities], Any], batches: Iterable[Entities]
    ) -> Iterator[Any]:
        import_extra("ray.data", "ray")  # it takes seconds, which tables are spared
        from linkwright.distributed.pool import spread

        return spread(work, batches, self._threads)


def _light_links(plan: TextPlan, batch: Entities) -> Links:
    """Link a batch, and leave behind the explainer and the targets that are no candidates."""
    links = plan.link(batch)
    used, places = np.unique(links.candidates.targets, return_inverse=True)
    target = Entities.take(links.target, used)  # a subclass may hold on to its whole source
    return links.with_sides(target=target, targets=places, explainer=None)
