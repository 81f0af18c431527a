"""From the options of `link` to its two sides and a linker that is ready to run."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError, require_positive, warn
from linkwright.core.source import EntitySource
from linkwright.matching import (
    GreedyMatcher,
    Matcher,
    OptimalMatcher,
    RankedMatcher,
    ThresholdMatcher,
)
from linkwright.pipeline.linker import BaseLinker
from linkwright.pipeline.registry import Request, choose_linker
from linkwright.pipeline.tasks import choose_task
from linkwright.sources import open_target

_DECIDERS: dict[str, type[Matcher]] = {
    "best": GreedyMatcher,
    "one-to-one": OptimalMatcher,
    "many": ThresholdMatcher,
}


@dataclass(frozen=True)
class Choice:
    """A linker with the matcher that was asked for, in place of its `own_matcher`."""

    name: str
    task: str
    linker: BaseLinker
    own_matcher: Matcher
    top_k: int | None


def choose(
    source: Entities,
    target: Entities | EntitySource,
    *,
    task: str | None = None,
    method: str | BaseLinker | None = None,
    match: str | Matcher = "auto",
    min_probability: float | None = None,
    top_k: int | None = None,
    has_known: bool = False,
    **method_options: Any,
) -> Choice:
    """Make the linker for these options of `link`. The source may be only a part of the whole."""
    if top_k is not None:
        require_positive("top_k", top_k)
    task, options = choose_task(source, target, task), given(**method_options)
    if method is None or isinstance(method, str):
        request = Request(source, target, task, has_known, top_k, options)
        name, linker = choose_linker(method, request)
    elif not isinstance(method, BaseLinker):
        raise LinkwrightError(f"method must be a name or a linker, not {method!r}")
    elif options:
        raise LinkwrightError(f"give a linker or {' and '.join(options)}, not both")
    else:
        name, linker = type(method).__name__, copy.copy(method)
    own_matcher = linker.matcher
    linker.matcher = _choose_matcher(match, own_matcher, min_probability, top_k)
    return Choice(name, task, linker, own_matcher, top_k)


def target_of(
    data: Any,
    id_column: str | None,
    labels: str | Sequence[str] | None,
    roots: str | Sequence[str] | None,
) -> Entities | EntitySource:
    """Open the target, and keep only the branches under `roots` if there are any."""
    target = open_target(data, id_column=id_column, label_columns=_columns(labels))
    if not roots:
        return target
    if isinstance(target, EntitySource):
        raise LinkwrightError("--under needs an ontology; for an index, give it when you build it")
    from linkwright.sources.branches import under

    return under(target, [roots] if isinstance(roots, str) else roots)


def source_reading(
    target: Entities | EntitySource,
    task: str | None,
    id_column: str | None,
    labels: str | Sequence[str] | None,
) -> dict[str, Any]:
    """Return the options of `read_entities` for the source."""
    usual = target.task if isinstance(target, EntitySource) else None
    as_text = (task or usual) in ("el", "wsd")
    return {"id_column": id_column, "label_columns": _columns(labels), "as_text": as_text}


def given(**options: Any) -> dict[str, Any]:
    """Return the options that are not `None`."""
    return {name: value for name, value in options.items() if value is not None}


def _columns(labels: str | Sequence[str] | None) -> Sequence[str] | None:
    return [labels] if isinstance(labels, str) else labels


def _choose_matcher(
    match: str | Matcher, own: Matcher, min_probability: float | None, top_k: int | None
) -> Matcher:
    if isinstance(match, Matcher):
        matcher = match
    elif match == "auto":
        matcher = own
    elif match == "ranked":
        matcher = RankedMatcher() if top_k is None else RankedMatcher(top_k)
    elif match in _DECIDERS:
        matcher = _DECIDERS[match](min_probability=own.min_probability, min_score=own.min_score)
    else:
        raise LinkwrightError(
            f"unknown match {match!r}: use auto, {', '.join(_DECIDERS)} or ranked"
        )
    if min_probability is not None:
        return matcher.with_min_probability(min_probability)
    unbounded = matcher.min_probability is None and matcher.min_score is None
    if match == "many" and unbounded and not isinstance(own, ThresholdMatcher):
        warn("this method has no threshold of its own, so 'many' links every candidate")
    return matcher
