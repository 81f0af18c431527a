"""The formats made for links, and the one place that chooses among them."""

import os
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

import polars as pl
from pyoxigraph import RdfFormat

from linkwright.core.errors import InputError, warn
from linkwright.core.system.files import PathLike
from linkwright.formats.io.streams import COMPRESSIONS, format_suffix, peek, write_bytes
from linkwright.formats.lexical import sense_keys
from linkwright.formats.links import alignment_rdf, same_as, sssom
from linkwright.formats.links.relations import CANDIDATE, EXACT, PREDICATES

WRITERS: dict[str, Callable[[pl.DataFrame], bytes]] = {
    ".sssom.tsv": sssom.write,
    ".rdf": alignment_rdf.write,
    ".xml": alignment_rdf.write,
    ".nt": partial(same_as.write, syntax=RdfFormat.N_TRIPLES),
    ".ttl": partial(same_as.write, syntax=RdfFormat.TURTLE),
    ".key": sense_keys.write,
    ".key.txt": sense_keys.write,
}
_OPTIONAL = {
    "rank": pl.Int64,
    "score": pl.Float64,
    "probability": pl.Float64,
    "source_label": pl.String,
    "target_label": pl.String,
    "relation": pl.String,
    "reviewed": pl.Boolean,
}


def mapping_suffix(path: PathLike) -> str | None:
    """Return the key of `WRITERS` that a name ends with, before any compression's extension."""
    name = Path(Path(path).name.lower())
    plain = name.stem if name.suffix in COMPRESSIONS else name.name
    return next((suffix for suffix in WRITERS if plain.endswith(suffix)), None)


def find_reader(data: bytes, name: str) -> Callable[[bytes, str], pl.DataFrame] | None:
    """Return the reader that this content needs, or `None` for anything else, such as a table."""
    head = peek(data)
    for module in (alignment_rdf, same_as, sssom):
        if module.looks_like(head):
            reader: Callable[[bytes, str], pl.DataFrame] = module.read
            return reader
    if format_suffix(name) in (".nt", ".ttl"):
        return same_as.read
    return sssom.read if mapping_suffix(name) == ".sssom.tsv" and "subject_id" in head else None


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


def write_mappings(links: pl.DataFrame, path: PathLike, suffix: str, *, decided: bool) -> None:
    """Write a frame of links, honouring any `relation` and `reviewed` columns.

    Args:
        decided: False for a ranking, whose pairs are only candidates until someone reviews them.
    """
    links = links.with_columns(
        (pl.col(name) if name in links.columns else pl.lit(None)).cast(dtype).alias(name)
        for name, dtype in _OPTIONAL.items()
    )
    if unknown := set(links["relation"].drop_nulls()) - PREDICATES.keys():
        cause = f"cannot write the relation {min(unknown)!r:.40}; use {', '.join(PREDICATES)}"
        raise InputError(path, cause)
    unmatched = pl.col("target_id").is_null()
    if not decided:
        settled = pl.when(pl.col("reviewed") | unmatched).then("relation")
        links = links.with_columns(relation=settled.otherwise(pl.lit(CANDIDATE)))
    if suffix != ".sssom.tsv" and (count := links["target_id"].null_count()):
        warn(f"{os.fspath(path)}: this format has no place for the {count:,} unmatched sources")
        links = links.filter(~unmatched)
    write_bytes(path, WRITERS[suffix](links))
