"""`linkwright.link`: the command as one call."""

import logging
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from linkwright.blocking import BlockingStrategy
from linkwright.core.entities import Entities
from linkwright.core.entity import AlignmentResult
from linkwright.core.errors import LinkwrightError, warn
from linkwright.core.links import Links
from linkwright.core.sections import in_documents, in_sections
from linkwright.core.source import EntitySource
from linkwright.core.system.files import PathLike
from linkwright.core.system.threads import limited_threads
from linkwright.encoders import Encoder
from linkwright.formats import read_entities
from linkwright.formats.graphs.in_memory import with_graphs
from linkwright.matching import (
    Matcher,
)
from linkwright.pipeline.choice import Choice, choose, given, source_reading, target_of
from linkwright.pipeline.forecast import Size, check_fit
from linkwright.pipeline.linker import BaseLinker
from linkwright.pipeline.notes import Outcome, describe
from linkwright.pipeline.rejected import read_rejected, without_rejected
from linkwright.pipeline.results import as_links
from linkwright.pipeline.text_plan import TextPlan

if TYPE_CHECKING:
    from linkwright.distributed.cluster import Cluster
    from linkwright.llm import LlmClient

_logger = logging.getLogger(__name__)


def link(
    source: Any,
    target: Any,
    *,
    known: Any = None,
    rejected: Any = None,
    task: str | None = None,
    method: str | BaseLinker | None = None,
    match: str | Matcher = "auto",
    min_probability: float | None = None,
    top_k: int | None = None,
    blocking: BlockingStrategy | None = None,
    graph: Any = None,
    source_id: str | None = None,
    target_id: str | None = None,
    source_label: str | Sequence[str] | None = None,
    target_label: str | Sequence[str] | None = None,
    model: PathLike | None = None,
    evidence: str | Collection[str] | None = None,
    encoder: str | Encoder | None = None,
    preset: str | None = None,
    under: str | Sequence[str] | None = None,
    recogniser: Any = None,
    llm: "str | LlmClient | None" = None,
    llm_budget: int | None = None,
    llm_top_k: int | None = None,
    llm_threshold: float | None = None,
    llm_method: str | None = None,
    dry_run: bool = False,
    jobs: int | None = None,
    max_memory: float | None = None,
    ray: str | None = None,
) -> Links:
    """Link each entity of `source` to those of `target` that are the same thing.

    What was chosen, and the outcome, are logged at level INFO.

    Args:
        source: A path, a Polars or pandas frame, a list of `Entity`, or `Entities`.
        target: The same, an `EntitySource`, or a wordnet's path or the word `wordnet`.
        known: Links that are certain: a path, a frame, `Links` or pairs of ids.
        rejected: Pairs that are not links, in the same forms. A source with no target has no
            link besides its known ones.
        task: `ea` (entities), `el` (mentions), `wsd` (words) or `wsa` (two dictionaries' senses).
            By default, what the inputs suggest.
        method: A method's name, or a linker, which is left unchanged. The inputs choose one.
        match: `auto` (the method's own rule), `best`, `one-to-one`, `many`, or a matcher.
            `ranked` decides nothing, and lists each source's `top_k` best.
        min_probability: Replaces the method's own threshold.
        top_k: How many candidates to look for, for each source.
        blocking: Replaces the method's own blocker.
        graph: Relations between the entities, for linkers that use them.
        source_id: The source's id column, if not the one found. So too `target_id`.
        source_label: The source's name column or columns. So too `target_label`.
        model: The folder of a saved model.
        evidence: For graphs and ontologies, any of `names`, `attributes` and `structure`.
        encoder: A model's name, `none`, or any object with `encode`, to compare by meaning.
        preset: For words, `fast` or the slower `accurate`.
        under: Keep only these concepts of a target ontology, and those below them.
        recogniser: For plain text, a tagger's name or a function that finds the mentions.
        llm: A language model's name, such as `ollama/llama3.1`, or a client, to check the links.
        llm_budget: The most calls to make, for the least certain sources first.
        llm_top_k: How many candidates the model sees.
        llm_threshold: Skip a source whose first two scores are further apart than this.
        llm_method: `rerank` (the best few candidates), `all`, or `chatea` (ever more of them).
        dry_run: Print what the model would be asked, and return the links without asking it.
        jobs: How many threads to use; by default one for each core.
        max_memory: Refuse a job that needs more gigabytes than this; by default, than are free.
        ray: A Ray cluster's `HOST:PORT`, or `auto`, to link on. `jobs` is then for each worker.
    """
    asking = given(budget=llm_budget, top_k=llm_top_k, threshold=llm_threshold, method=llm_method)
    if llm is None and (asking or dry_run):
        option = f"--llm-{next(iter(asking))}".replace("_", "-") if asking else "--dry-run"
        raise LinkwrightError(f"{option} needs a language model (--llm)")
    whole = given(known=known, rejected=rejected, blocking=blocking, graph=graph, llm=llm)
    if ray is not None and whole:
        raise LinkwrightError(f"--ray does not work with --{next(iter(whole))}")
    with limited_threads(jobs), cluster_at(ray, jobs) as cluster:
        target = target_of(target, target_id, target_label, under)
        reading = source_reading(target, task, source_id, source_label)
        source = read_entities(source, name="source", **reading)
        if not isinstance(method, BaseLinker):
            source, target = with_graphs(source, target, graph)
            graph = None
        choice = choose(
            source,
            target,
            task=task,
            method=method,
            match=match,
            min_probability=min_probability,
            top_k=top_k,
            has_known=known is not None,
            model=model,
            evidence=evidence,
            encoder=encoder,
            preset=preset,
            recogniser=recogniser,
        )
        if top_k and match != "ranked" and (blocking or isinstance(method, BaseLinker)):
            warn("top_k changes nothing for a blocker or linker of your own: set it there")
        if rejected is not None:
            choice.linker.rejected = rejected = read_rejected(rejected, source, target)
        # A subclass's own `link` need not take the options that the caller did not use.
        options = given(graph=graph, blocking=blocking, known=known)
        if llm is not None:
            from linkwright.linkers.llm.options import ask_after

            reranker = ask_after(choice.linker, llm, choice.task, **asking)
            choice = replace(choice, linker=reranker)
        announce(choice, source, target, max_memory)
        if dry_run:
            foreseen = reranker.dry_run(source, target, **options)
            print(foreseen)
            return foreseen.links
        links = link_whole(choice, source, target, cluster, **options)
        if rejected:
            links = without_rejected(rejected, links)
    _logger.info("%s", Outcome(links.matcher).add(links))
    return links


def cluster_at(address: str | None, jobs: int | None) -> AbstractContextManager["Cluster | None"]:
    """Join the Ray cluster at an address, if there is one."""
    if address is None:
        return nullcontext()
    from linkwright.distributed.connection import connect

    return connect(address, jobs)


def announce(
    choice: Choice, source: Entities, target: Entities | EntitySource, max_memory: float | None
) -> None:
    """Say what will be linked in one piece, and refuse it if it cannot fit."""
    _logger.info("linking %s to %s, method %s", describe(source), describe(target), choice.name)
    check_fit(choice, Size.of(source), target, max_memory)


def link_whole(
    choice: Choice,
    source: Entities,
    target: Entities | EntitySource,
    cluster: "Cluster | None" = None,
    **options: Any,
) -> Links:
    """Run the linker on all of the source at once."""
    if cluster and (shared := cluster.link(choice.linker, source, target)) is not None:
        return shared
    linker, sections = choice.linker, in_sections(source)
    links: Sequence[AlignmentResult]
    if sections is not source and isinstance(linker.plan(sections, target, len(source)), TextPlan):
        cut = linker.link(sections, target, **options)
        candidates = replace(cut.candidates, source=in_documents(cut.source, source))
        links = Links(candidates, cut.chosen, cut.matcher, cut.known)
    else:
        links = linker.link(source, target, **options)
    if not isinstance(links, Links):
        links = as_links(links, source, target)
    if linker.matcher is not choice.own_matcher and links.matcher is not linker.matcher:
        links = links.rematch(linker.matcher)
    return links
