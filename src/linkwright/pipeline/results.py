"""The plain list that a subclass's own `link` may return, as `Links`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from linkwright.blocking.base import gather
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.entity import AlignmentResult, Entity
from linkwright.core.errors import LinkwrightError
from linkwright.core.links import Links
from linkwright.core.source import EntitySource
from linkwright.matching import GreedyMatcher, ThresholdMatcher


def pass_prefixes(target: Entities | EntitySource, found: Entities) -> Entities:
    """Let what was found in a target say what that target's prefixes stand for."""
    found.origin = replace(found.origin, prefixes=target.prefixes)
    return found


def as_links(
    results: Sequence[AlignmentResult], source: Entities, target: Entities | EntitySource
) -> Links:
    """Return the results as links, with no other candidates."""
    if isinstance(results, Links):
        pass_prefixes(target, results.target)
        return results
    results = list(results)
    if isinstance(target, EntitySource):
        ids = dict.fromkeys(result.target_id for result in results)
        target = pass_prefixes(target, gather(target.get(id_) or Entity(id_, []) for id_ in ids))
    try:
        rows = [source.positions[result.source_id] for result in results]
        columns = [target.positions[result.target_id] for result in results]
    except KeyError as error:
        raise LinkwrightError(
            f"the linker gave the id {error}, which is not on that side"
        ) from None
    scores = [result.score for result in results]
    chances = [result.probability for result in results if result.probability is not None]
    candidates = Candidates.from_pairs(source, target, rows, columns, scores, chances or None)
    return ThresholdMatcher().match(candidates)


def with_alternatives(
    results: Sequence[AlignmentResult], source: Entities, target: Entities | EntitySource
) -> Links:
    """Keep the alternatives as candidates too. Having no scores, they tie with their link."""
    results = list(results)
    linked = {(result.source_id, result.target_id) for result in results}
    others = [
        AlignmentResult(result.source_id, id_, result.score)
        for result in results
        for id_ in result.alternatives
        if (result.source_id, id_) not in linked
    ]
    if not others:
        return as_links(results, source, target)
    bare = [AlignmentResult(result.source_id, result.target_id, result.score) for result in results]
    candidates = as_links(bare + others, source, target).candidates
    rows = [source.positions[result.source_id] for result in results]
    columns = [candidates.target.positions[result.target_id] for result in results]
    return Links(
        candidates, candidates.contains(np.array(rows), np.array(columns)), GreedyMatcher()
    )
