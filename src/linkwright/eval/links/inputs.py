"""Pairs as users hold them, turned into one table at the door."""

from collections.abc import Collection, Iterable
from typing import Any, TypeAlias

import polars as pl

from linkwright.core.candidates import Candidates
from linkwright.core.entity import Entity
from linkwright.formats import LinksLike, read_links
from linkwright.formats.links.relations import EXACT

PAIR = ["source_id", "target_id"]

Pairs: TypeAlias = LinksLike | Candidates


def pair_table(pairs: Pairs, name: str, relations: Collection[str] = (EXACT,)) -> pl.DataFrame:
    """Return `source_id` and `target_id` in the order given; a null target means no match.

    A `relation` column is kept, since it can mark a gold pair as unsure, and so is `probability`.

    Args:
        name: The argument's name, for errors.
        relations: Which rows to keep, of a file whose rows each state one.
    """
    if isinstance(pairs, Candidates):
        return candidate_table(pairs).select(PAIR)
    # Lists of plain pairs are the bulk of the use, and need none of the reader's row-by-row care.
    if isinstance(pairs, list) and _types(pairs) <= {tuple} and set(map(len, pairs)) <= {2}:
        sources, targets = _ids([pair[0] for pair in pairs]), _ids([pair[1] for pair in pairs])
        if sources is not None and targets is not None:
            return pl.DataFrame({"source_id": sources, "target_id": targets})
    rows = read_links(pairs, relations=relations, name=name)
    return rows.select(name for name in (*PAIR, "relation", "probability") if name in rows.columns)


def candidate_table(candidates: Candidates) -> pl.DataFrame:
    """Return `source_id`, `target_id` and `rank` for each candidate."""
    return pl.DataFrame(
        {
            "source_id": candidates.source.table["id"].gather(candidates.sources),
            "target_id": candidates.target.table["id"].gather(candidates.targets),
            "rank": candidates.ranks,
        }
    )


def distinct_links(pairs: pl.DataFrame) -> pl.DataFrame:
    """Return each pair that has a target, once, in the order of first sight."""
    return pairs.select(PAIR).drop_nulls("target_id").unique(maintain_order=True)


def _types(values: Iterable[object]) -> set[type]:
    return set(map(type, values))


def _ids(values: list[Any]) -> pl.Series | None:
    types = _types(values)
    if types == {Entity}:
        return pl.Series([entity.id for entity in values], dtype=pl.String)
    return pl.Series(values, dtype=pl.String) if types <= {str} else None
