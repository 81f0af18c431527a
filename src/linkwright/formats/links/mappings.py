"""What the formats made for links share: each row states a relation."""

import os
from collections.abc import Collection

import polars as pl

from linkwright.core.errors import InputError, warn
from linkwright.core.system.files import PathLike
from linkwright.formats import registry
from linkwright.formats.graphs.iris import NO_PREFIXES, SIDES, SidePrefixes, to_iri
from linkwright.formats.io.streams import write_bytes
from linkwright.formats.links.relations import CANDIDATE, EXACT, NEGATED, PREDICATES

_OPTIONAL = {
    "rank": pl.Int64,
    "score": pl.Float64,
    "probability": pl.Float64,
    "source_label": pl.String,
    "target_label": pl.String,
    "relation": pl.String,
    "reviewed": pl.Boolean,
}


def with_relations(rows: pl.DataFrame, relations: Collection[str], name: str) -> pl.DataFrame:
    """Keep the rows that state one of these relations, and say what the others stated."""
    wanted = pl.col("relation").is_in(list(relations)) & pl.col("source_id").is_not_null()
    counts = rows.filter(~wanted).group_by("relation").len().sort("relation")
    if counts.height:
        kinds = ", ".join(f"{count:,} {relation}" for relation, count in counts.rows())
        total, kept = counts["len"].sum(), "equivalences" if EXACT in relations else "asked for"
        warn(f"{name}: left out {total:,} of {rows.height:,} rows that are not {kept}: {kinds}")
    unused = [n for n in ("rank", "score", "probability") if n in rows and rows[n].is_null().all()]
    return rows.filter(wanted).drop(unused)


def write_mappings(
    links: pl.DataFrame, path: PathLike, *, decided: bool, prefixes: SidePrefixes = NO_PREFIXES
) -> None:
    """Write a frame of links, honouring any `relation` and `reviewed` columns.

    Args:
        decided: False for a ranking, whose pairs are only candidates until someone reviews them.
        prefixes: Each side's own, for `source_iri` and `target_iri`, which the writers are given.
    """
    links = links.with_columns(
        (pl.col(name) if name in links.columns else pl.lit(None)).cast(dtype).alias(name)
        for name, dtype in _OPTIONAL.items()
    )
    format = registry.by_suffix(path, "links", "keys")
    assert format is not None
    writable = {*PREDICATES, NEGATED} if format.name == "sssom" else {*PREDICATES}
    if unknown := set(links["relation"].drop_nulls()) - writable:
        cause = f"cannot write the relation {min(unknown)!r:.40}; use {', '.join(PREDICATES)}"
        raise InputError(path, cause)
    unmatched = pl.col("target_id").is_null()
    if not decided:
        settled = pl.when(pl.col("reviewed") | unmatched).then("relation")
        links = links.with_columns(relation=settled.otherwise(pl.lit(CANDIDATE)))
    if format.name != "sssom" and (count := links["target_id"].null_count()):
        warn(f"{os.fspath(path)}: this format has no place for the {count:,} unmatched sources")
        links = links.filter(~unmatched)
    if format.holds == "links":
        links = links.with_columns(
            pl.Series(
                f"{side}_iri", [i and to_iri(i, side, own) for i in links[f"{side}_id"]], pl.String
            )
            for side, own in zip(SIDES, prefixes, strict=True)
        )
    write_bytes(path, format.write(links))
