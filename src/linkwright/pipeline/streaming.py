"""Linking from a file to a file, with the sources in batches and the links written as they come."""

import logging
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import polars as pl

from linkwright.core.arrays import Ints
from linkwright.core.entities import Entities
from linkwright.core.links import Links
from linkwright.core.source import EntitySource
from linkwright.core.system.files import PathLike
from linkwright.core.system.threads import limited_threads
from linkwright.formats import read_entities, write_links
from linkwright.formats.batches import in_batches
from linkwright.formats.io.formulas import without_formulas
from linkwright.formats.links.files import written_frame
from linkwright.formats.tables.stream import can_append, write_batches
from linkwright.pipeline import api
from linkwright.pipeline.choice import Choice, choose, given, source_reading, target_of
from linkwright.pipeline.forecast import check_fit
from linkwright.pipeline.notes import Outcome, describe
from linkwright.pipeline.plans import Plan, as_candidates
from linkwright.pipeline.survey import Survey, is_large_table, survey, survey_beside
from linkwright.pipeline.text_plan import TextPlan

if TYPE_CHECKING:
    from linkwright.distributed.cluster import Cluster

# With any of these options a job runs whole.
_WHOLE = ("known", "rejected", "blocking", "graph", "llm")

_logger = logging.getLogger(__name__)


def link_to(
    output: PathLike | None,
    source: Any,
    target: Any,
    *,
    join: bool = False,
    keep_unmatched: bool = False,
    **options: Any,
) -> None:
    """Write what `write_links(link(...))` would, holding one batch at a time where it can.

    Args:
        options: Those of `linkwright.link`.
    """
    options, columns = given(**options), {"join": join, "keep_unmatched": keep_unmatched}
    if not can_append(output) or any(name.startswith(_WHOLE) for name in options):
        write_links(api.link(source, target, **options), output, **columns)
        return

    def take(*names: str) -> list[Any]:
        return [options.pop(name, None) for name in names]

    jobs, max_memory, ray = take("jobs", "max_memory", "ray")
    with limited_threads(jobs), api.cluster_at(ray, jobs) as cluster:
        read_target = partial(target_of, target, *take("target_id", "target_label", "under"))
        task, source_columns = options.get("task"), take("source_id", "source_label")
        if is_large_table(source) and is_large_table(target):
            # Only a target that is queried has a say in how the source is read.
            reading = source_reading(Entities.of([]), task, *source_columns)
            seen, target = survey_beside(source, read_target, reading)
        else:
            target = read_target()
            reading = source_reading(target, task, *source_columns)
            seen = survey(source, **reading)
        choice = choose(seen.sample, target, **options)
        outcome = Outcome(choice.linker.matcher)
        # The columns of a queried target are not known until all its answers are in.
        plan = None if join and isinstance(target, EntitySource) else _plan(choice, seen, target)
        if plan is None:
            whole = seen.whole or read_entities(source, name="source", **reading)
            api.announce(choice, whole, target, max_memory)
            links = api.link_whole(choice, whole, target, cluster)
            write_links(links, output, **columns)
            outcome.add(links)
        else:
            sides = describe(seen.sample, seen.size.count), describe(target)
            _logger.info("linking %s to %s in batches, method %s", *sides, choice.name)
            check_fit(choice, seen.size, target, max_memory, plan)
            frames = _frames(_links(plan, seen, target, cluster), outcome, **columns)
            write_batches((without_formulas(frame, output) for frame in frames), output)
    _logger.info("%s", outcome)


def _plan(choice: Choice, seen: Survey, target: Entities | EntitySource) -> Plan | None:
    """Return a plan, unless batches would save nothing."""
    is_text = choice.task in ("el", "wsd") and bool(seen.sample.texts)
    if seen.whole is not None and not is_text:
        return None
    plan = choice.linker.plan(seen.sample, target, seen.size.count)
    if plan is None or (plan.is_global and isinstance(target, EntitySource)):
        return None
    batches = seen.size.characters / plan.batch_characters or seen.size.count / plan.batch_size
    return plan if seen.whole is None or round(batches) > 1 else None


def _links(
    plan: Plan, seen: Survey, target: Entities | EntitySource, cluster: "Cluster | None"
) -> Iterator[Links]:
    def batches() -> Iterator[Entities]:
        return in_batches(seen.parts(), plan.batch_size, plan.batch_characters)

    if isinstance(plan, TextPlan) and not plan.is_global:
        return cluster.links(plan, batches()) if cluster else map(plan.link, batches())
    assert isinstance(target, Entities)
    scores = cluster.scores(plan, seen) if cluster else map(plan.score, batches())
    return _decided_together(plan, scores, batches, target)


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
    sources = _Digest(map(plan.sources, batches())) if plan.matcher.one_per_target else None
    decided = plan.matcher.match(as_candidates(pairs, sources, target))
    # Sorting a source's pairs by their final scores leaves them among those of its batch.
    start = 0
    for batch, height in zip(batches(), heights, strict=True):
        candidates = as_candidates(pairs.slice(start, height), plan.sources(batch), target)
        yield Links(candidates, decided.chosen[start : start + height], plan.matcher)
        start += height


class _Digest(Entities):
    """The ids of all sources, and the hashes by which a one-to-one matcher breaks their ties."""

    def __init__(self, batches: Iterable[Entities]) -> None:
        digests = pl.concat(
            batch.table.select("id", hash=batch.content_hashes("source")) for batch in batches
        )
        super().__init__(digests)
        self._hashes = digests["hash"].to_numpy()

    def content_hashes(self, salt: str) -> Ints:
        return self._hashes


def _frames(
    batches: Iterable[Links], outcome: Outcome, *, join: bool, keep_unmatched: bool
) -> Iterator[pl.DataFrame]:
    empty, started = pl.DataFrame(), False
    for links in batches:
        outcome.add(links)
        frame = written_frame(links, join=join, keep_unmatched=keep_unmatched)
        # A batch with no mentions lacks their columns.
        if frame.height:
            started = True
            yield frame
        empty = max(empty, frame.clear(), key=lambda each: each.width)
        del links, frame
    if not started:
        yield empty
