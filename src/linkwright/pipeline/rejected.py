"""Rejected pairs: from the user's ids to positions, and out of the result."""

import os
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from linkwright.core.arrays import Mask
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.errors import InputError
from linkwright.core.links import Links
from linkwright.core.rejections import Rejections
from linkwright.core.source import EntitySource
from linkwright.formats import read_links
from linkwright.formats.links.files import read_verdicts
from linkwright.formats.links.relations import INCOMPATIBLE, NEGATED

RejectedIds: TypeAlias = Sequence[tuple[str, str | None]]


def read_rejected(rejected: Any, source: Entities, target: Entities | EntitySource) -> RejectedIds:
    """Return pairs of ids, refusing an id that a listed side lacks."""
    name = os.fspath(rejected) if isinstance(rejected, str | os.PathLike) else "rejected pairs"
    listed = target.ids if isinstance(target, Entities) else ()
    sides: dict[str, Any] = {"source_ids": source.ids, "target_ids": listed}
    sides["prefixes"] = source.prefixes, target.prefixes
    rows, is_no = read_verdicts(rejected, **sides), pl.col("relation") == NEGATED
    if rows.filter(is_no).height:  # a file of both kinds of pair
        rows = rows.filter(is_no | pl.col("target_id").is_null())
    else:
        rows = read_links(rejected, name=name, **sides)
    for role, side in ("source", source), ("target", target):
        if isinstance(side, Entities) and side.origin.kind != "text":
            for id_ in rows[f"{role}_id"].drop_nulls():
                if id_ not in side.positions:
                    raise InputError(name, f"{id_!r} is not an id of the {role}")
    return rows.select("source_id", "target_id").rows()


def refused_in(
    known: Any, source: Entities, target: Entities | EntitySource, task: str
) -> RejectedIds:
    """Return the pairs that a file of known links says are not the same thing."""
    listed = target.ids if isinstance(target, Entities) else ()
    prefixes = source.prefixes, target.prefixes
    rows = read_verdicts(known, source_ids=source.ids, target_ids=listed, prefixes=prefixes)
    # Between dictionaries, a broader sense is one kind of link.
    refusing = [NEGATED, INCOMPATIBLE, *([] if task == "wsa" else ["broader", "narrower"])]
    return rows.filter(pl.col("relation").is_in(refusing)).drop("relation").drop_nulls().rows()


def locate_rejected(rejected: RejectedIds, candidates: Candidates) -> Rejections:
    """Return positions in the candidates' sides, without targets that search did not find."""
    if not rejected:
        return Rejections()
    rows, columns = candidates.source.positions, candidates.target.positions
    pairs = [(rows[s], columns[t]) for s, t in rejected if s in rows and t and t in columns]
    closed = [rows[s] for s, t in rejected if t is None and s in rows]
    sources, targets = np.array(pairs, np.int64).reshape(-1, 2).T
    return Rejections(sources, targets, np.array(closed, np.int64))


def drop_rejected(
    rejected: RejectedIds, candidates: Candidates, known: Mask
) -> tuple[Candidates, Mask]:
    """Return the other candidates, and which of them are known."""
    gone = locate_rejected(rejected, candidates).mark(candidates.sources, candidates.targets, known)
    return (candidates.keep(~gone), known[~gone]) if gone.any() else (candidates, known)


def without_rejected(rejected: RejectedIds, links: Links) -> Links:
    """Match again if a linker with a `link` of its own has left a rejected pair in."""
    known = np.zeros(len(links.candidates), bool) if links.known is None else links.known
    candidates, known = drop_rejected(rejected, links.candidates, known)
    return links if candidates is links.candidates else links.matcher.match(candidates, known=known)
