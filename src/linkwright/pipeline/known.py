"""Known links: from the user's ids to positions among the candidates."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from linkwright.blocking.base import gather
from linkwright.core.arrays import Ints, Mask
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.errors import InputError, warn
from linkwright.core.mentions import has_spans
from linkwright.core.source import EntitySource
from linkwright.formats import read_links
from linkwright.sources.resolving import resolver


def locate_known(
    known: Any, candidates: Candidates, target: Entities | EntitySource
) -> tuple[Candidates, Ints, Ints]:
    """Return the candidates, and the known links as sorted source and target positions.

    The candidates' target grows by any known entity of an `EntitySource` that search missed.
    """
    if known is None:
        return candidates, np.zeros(0, np.int64), np.zeros(0, np.int64)
    source = candidates.source
    name = os.fspath(known) if isinstance(known, str | os.PathLike) else "known links"
    rows = read_links(
        known,
        source_ids=source.ids,
        target_ids=candidates.target.ids,
        name=name,
        prefixes=(source.prefixes, target.prefixes),
    )
    given = rows.select("source_id", "target_id").drop_nulls()
    pairs = _current(given.rows(), source, target)
    pairs = _usable(list(dict.fromkeys(pairs)), source, target, name)
    if missed := sorted({id_ for _, id_ in pairs} - candidates.target.positions.keys()):
        found = [entity for id_ in missed if (entity := target.get(id_))]
        candidates = candidates.among(source, gather([*candidates.target, *found]))
        # A source may answer an old id with the entity that replaced it.
        current = {id_: entity.id for id_, entity in zip(missed, found, strict=True)}
        pairs = [(left, current.get(right, right)) for left, right in pairs]
    places = {(source.positions[left], candidates.target.positions[right]) for left, right in pairs}
    sources, targets = np.array(sorted(places), np.int64).reshape(-1, 2).T
    return candidates, sources, targets


def among_pairs(candidates: Candidates, sources: Ints, targets: Ints) -> Mask:
    """Mark which of these pairs are candidates."""
    width, present = len(candidates.target), candidates.contains(sources, targets)
    keys = candidates.sources[present] * width + candidates.targets[present]
    return np.isin(sources * width + targets, keys)


def add_pairs(candidates: Candidates, sources: Ints, targets: Ints) -> Candidates:
    """Return the candidates with those of these pairs that they lack, scored no better than any."""
    lacking = ~among_pairs(candidates, sources, targets)
    if not lacking.any():
        return candidates
    zeros, chances = np.zeros(lacking.sum()), candidates.probabilities
    details = candidates.details
    return Candidates.from_pairs(
        candidates.source,
        candidates.target,
        np.concatenate((candidates.sources, sources[lacking])),
        np.concatenate((candidates.targets, targets[lacking])),
        np.concatenate((candidates.scores, zeros + candidates.scores.min(initial=0))),
        None if chances is None else np.concatenate((chances, zeros)),
        None if details is None else details.vstack(details.clear(len(zeros))),
    ).explained_by(candidates.explainer)


def _current(
    pairs: list[tuple[str, str]], source: Entities, target: Entities | EntitySource
) -> list[tuple[str, str]]:
    """Replace a listed concept's alternative and obsolete ids by its own."""
    if isinstance(target, EntitySource) or not (
        has_spans(source) or "alt_ids" in target.properties
    ):
        return pairs
    resolve = resolver(target)
    return [(left, resolve(right) or right) for left, right in pairs]


def _usable(
    pairs: Sequence[tuple[str, str]], source: Entities, target: Entities | EntitySource, name: str
) -> list[tuple[str, str]]:
    def fits(left: str, right: str) -> bool:
        if left not in source.positions:
            return False
        return (
            right in target.positions if isinstance(target, Entities) else bool(target.get(right))
        )

    usable = [pair for pair in pairs if fits(*pair)]
    if not pairs:
        warn(f"{name}: there are no links in it")
    if len(usable) == len(pairs):
        return usable
    swapped = sum(fits(right, left) for left, right in pairs)
    if swapped > len(usable):
        raise InputError(
            name,
            f"the columns look swapped: {len(usable):,} of {len(pairs):,} links fit as they are, "
            f"and {swapped:,} the other way round; put the source's ids first",
        )
    kept = set(usable)
    left, right = next(pair for pair in pairs if pair not in kept)
    example = (
        f"{right!r} is not an id of the target"
        if left in source.positions
        else f"{left!r} is not an id of the source"
    )
    if not usable:
        raise InputError(name, f"none of its {len(pairs):,} links fits the inputs: {example}")
    warn(f"{name}: left out {len(pairs) - len(usable):,} of {len(pairs):,} links: {example}")
    return usable
