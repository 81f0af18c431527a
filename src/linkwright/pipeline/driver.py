"""The one driver: it reads, chooses a linker, and links the sources whole or in batches."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from linkwright.core.entities import Entities
from linkwright.core.errors import warn
from linkwright.core.links import Links
from linkwright.core.sections import in_documents, in_sections
from linkwright.core.source import EntitySource
from linkwright.core.system.files import PathLike
from linkwright.core.system.threads import limited_threads
from linkwright.formats import read_entities, write_links
from linkwright.formats.graphs.in_memory import with_graphs
from linkwright.formats.tables.stream import can_append
from linkwright.pipeline.batches import (
    Executor,
    link_batches,
    link_joined,
    open_executor,
    write_batched,
)
from linkwright.pipeline.choice import Choice, choose
from linkwright.pipeline.forecast import Size, check_fit
from linkwright.pipeline.linker import BaseLinker
from linkwright.pipeline.notes import Outcome, describe, note_one_table
from linkwright.pipeline.options import Options
from linkwright.pipeline.plans import Plan
from linkwright.pipeline.rejected import without_rejected
from linkwright.pipeline.results import as_links
from linkwright.pipeline.survey import Survey, survey_sides

_logger = logging.getLogger(__name__)


def run(options: Options) -> Links:
    """Return the links of a job."""
    with (
        limited_threads(options.jobs),
        open_executor(options.ray, options.jobs) as executor,
        _linking(options, executor, may_stream=False) as links,
    ):
        assert isinstance(links, Links)
        return links


def write(
    options: Options, output: PathLike | None, *, join: bool = False, keep_unmatched: bool = False
) -> None:
    """Write the links of a job, holding one batch at a time where it can."""
    with limited_threads(options.jobs), open_executor(options.ray, options.jobs) as executor:
        if executor.workers is not None and can_append(output):
            from linkwright.pipeline.partitions.job import partitioned_job

            if not isinstance(job := partitioned_job(options, executor.workers), Options):
                _logger.info("%s", job.write(output, join=join, keep_unmatched=keep_unmatched))
                return
            options = job
        may_stream = can_append(output) and not options.needing_whole
        with _linking(options, executor, may_stream=may_stream, joins=join) as links:
            if isinstance(links, Links):
                write_links(links, output, join=join, keep_unmatched=keep_unmatched)
            else:
                write_batched(links, output, join=join, keep_unmatched=keep_unmatched)


@contextmanager
def _linking(
    options: Options, executor: Executor, *, may_stream: bool, joins: bool = False
) -> Iterator[Links | Iterator[Links]]:
    """Give all the links, or their batches; then log the outcome."""
    seen, target = survey_sides(options, in_parts=may_stream)
    source = seen.whole
    if source is not None and not isinstance(options.method, BaseLinker):
        source, target = with_graphs(source, target, options.graph)
        options = replace(options, graph=None)
    if source is not None and (controls := options.controls):
        source, target = controls.applied(source, target)
    choice = choose(seen.sample if source is None else source, target, options)
    if seen.sample.origin.kind == "table":
        note_one_table(options.source, options.target)
    outcome = Outcome()
    # The columns of a queried target are not known until all its answers are in.
    may_stream &= not (joins and isinstance(target, EntitySource))
    may_stream &= not _spreads(choice, seen.size.count, target, executor)
    if may_stream and (plan := _plan_to_stream(choice, seen, target)):
        sides = describe(seen.sample, seen.size.count), describe(target)
        _logger.info("linking %s to %s in batches, method %s", *sides, choice.name)
        check_fit(choice, seen.size, target, options, plan)
        yield map(outcome.count, link_batches(plan, seen, target, executor))
    else:
        if source is None:
            source = read_entities(options.source, name="source", **seen.reading)
        sides = describe(source), describe(target)
        _logger.info("linking %s to %s, method %s", *sides, choice.name)
        check_fit(choice, Size.of(source), target, options)
        yield outcome.count(_link_whole(choice, source, target, options, executor))
    if not options.dry_run:
        _logger.info("%s", outcome)


def _spreads(
    choice: Choice, source_count: int, target: Entities | EntitySource, executor: Executor
) -> bool:
    if executor.workers is None or not isinstance(target, Entities):
        return False
    return choice.linker.can_spread(source_count, len(target))


def _plan_to_stream(choice: Choice, seen: Survey, target: Entities | EntitySource) -> Plan | None:
    """Return a plan, unless batches would save nothing."""
    is_text = choice.task in ("el", "wsd") and bool(seen.sample.texts)
    if seen.whole is not None and not is_text:
        return None
    plan = choice.linker.plan(seen.sample, target, seen.size.count)
    if plan is None or (plan.is_global and isinstance(target, EntitySource)):
        return None
    batches = seen.size.characters / plan.batch_characters or seen.size.count / plan.batch_size
    return plan if seen.whole is None or round(batches) > 1 else None


def _link_whole(
    choice: Choice,
    source: Entities,
    target: Entities | EntitySource,
    options: Options,
    executor: Executor,
) -> Links:
    linker: Any = choice.linker
    # A subclass's own `link` need not take the options that the caller did not use.
    arguments = options.given("graph", "blocking", "known")
    if options.dry_run:
        print(foreseen := linker.dry_run(source, target, **arguments))
        return as_links(foreseen.links, source, target)

    if _spreads(choice, len(source), target, executor):
        from linkwright.pipeline.partitions.job import link_held

        assert executor.workers is not None
        assert isinstance(target, Entities)
        return link_held(linker, source, target, options.known, executor.workers)

    sections, plan = in_sections(source), None
    if options.ray is not None:
        if len(source) and not options.needing_whole:
            plan = linker.plan(source, target, len(source))
        if plan is None:
            warn("--ray is not used: this method, or a job like this, runs in one process")
    if plan is None and sections is not source and linker.plan(sections, target, 0) is None:
        sections = source  # this linker may look across a whole document
    if plan is not None:
        links = link_joined(plan, sections, target, executor)
    else:
        links = as_links(linker.link(sections, target, **arguments), source, target)
    if sections is not source:
        links = links.with_sides(source=in_documents(links.source, source))
    overrides_link = type(linker).link is not BaseLinker.link
    if overrides_link and linker.matcher not in (choice.own_matcher, links.matcher):
        links = links.rematch(linker.matcher)
    rejected = list(linker.rejected)
    if overrides_link and (controls := options.controls):
        pairs = links.candidates.keep(controls.disagreeing(links.candidates))
        ids = pairs.source.table["id"][pairs.sources], pairs.target.table["id"][pairs.targets]
        rejected += zip(*ids, strict=True)
    return without_rejected(rejected, links) if rejected else links
