"""From the options of `link` to a linker that is ready to run."""

import copy
from dataclasses import dataclass
from pkgutil import resolve_name

from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError, warn
from linkwright.core.source import EntitySource
from linkwright.matching import (
    GreedyMatcher,
    Matcher,
    OptimalMatcher,
    RankedMatcher,
    ThresholdMatcher,
)
from linkwright.matching.thresholds import MinPrecision
from linkwright.pipeline.linker import BaseLinker
from linkwright.pipeline.options import Options
from linkwright.pipeline.registry import METHOD_OPTIONS, Request, make_linker
from linkwright.pipeline.rejected import read_rejected, refused_in
from linkwright.pipeline.tasks import choose_task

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


def choose(source: Entities, target: Entities | EntitySource, options: Options) -> Choice:
    """Make the linker for these options. The source may be only a part of the whole."""
    task, method = choose_task(source, target, options.task), options.method
    if method is None or isinstance(method, str):
        name, linker = make_linker(method, Request(source, target, task, options))
    elif not isinstance(method, BaseLinker):
        raise LinkwrightError(f"method must be a name or a linker, not {method!r}")
    elif unused := options.given(*METHOD_OPTIONS):
        raise LinkwrightError(f"give a linker or {' and '.join(unused)}, not both")
    else:
        name, linker = type(method).__name__, copy.copy(method)
    if options.top_k and options.match != "ranked" and isinstance(method, BaseLinker):
        warn("top_k changes nothing for a linker of your own: set it there")
    own_matcher = linker.matcher
    linker.matcher = _choose_matcher(options, own_matcher)
    if options.rejected is not None:
        linker.rejected = read_rejected(options.rejected, source, target)
    if (controls := options.controls) and controls.must_agree:
        linker._impossible = controls.disagreeing
    if options.known is not None and (refused := refused_in(options.known, source, target, task)):
        linker.rejected = [*linker.rejected, *refused]
    if options.llm is not None:
        linker = resolve_name("linkwright.linkers.llm.options:ask_after")(linker, task, options)
    return Choice(name, task, linker, own_matcher)


def _choose_matcher(options: Options, own: Matcher) -> Matcher:
    match, min_probability, top_k = options.match, options.min_probability, options.top_k
    if isinstance(match, Matcher):
        matcher = match
    elif match == "auto":
        matcher = own
    elif match == "ranked":
        matcher = RankedMatcher() if top_k is None else RankedMatcher(top_k)
    elif match in _DECIDERS:
        matcher = _DECIDERS[match](min_probability=own.min_probability, min_score=own.min_score)
        matcher = matcher.aiming_at(own.aim())
    else:
        raise LinkwrightError(
            f"unknown match {match!r}: use auto, {', '.join(_DECIDERS)} or ranked"
        )
    if options.min_precision is not None:
        if not matcher.decides:
            raise LinkwrightError("--min-precision is for links, and a ranking decides none")
        return matcher.aiming_at(MinPrecision(options.min_precision))
    if min_probability is not None:
        return matcher.with_min_probability(min_probability)
    unbounded = matcher.min_probability is None and matcher.min_score is None
    if match == "many" and unbounded and not isinstance(own, ThresholdMatcher):
        warn("this method has no threshold of its own, so 'many' links every candidate")
    return matcher
