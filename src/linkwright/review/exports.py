"""Writing a review: its links, and the reviewer's decisions beside them."""

import os
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from linkwright.core.errors import InputError, warn
from linkwright.core.system.files import PathLike
from linkwright.formats import read_table, registry, write_links
from linkwright.formats.io.streams import plain_name
from linkwright.formats.links.files import written_frame
from linkwright.formats.links.mappings import write_mappings
from linkwright.formats.links.relations import NEGATED
from linkwright.review.decisions import ReviewedLinks, Verdicts
from linkwright.review.display import label
from linkwright.review.identity import Side

_COLUMNS = dict.fromkeys(("source_id", "target_id", "source_label", "target_label"), pl.String)


def path_beside(output: PathLike, kind: str) -> Path:
    """Name the table of decided pairs that goes beside an output, unless another file is there.

    >>> [path_beside(name, "no").name for name in ("a.csv.gz", "a.b.sssom.tsv", "a.xlsx#b")]
    ['a.no.csv.gz', 'a.b.no.tsv', 'a.xlsx.b.no.tsv']
    """
    path, format = Path(output), registry.by_suffix(output, *registry.WRITTEN)
    if place := registry.place_of(output):
        # A server's table has no folder to stand beside.
        path, format = Path(path.name) if place.format.name == "postgresql" else path, None
        path = path.with_name(path.name.replace("#", "."))
    plain = plain_name(path)
    cut, extension = len(path.name), ".tsv"
    if format is not None:
        cut = len(plain) - max(len(end) for end in format.suffixes if plain.endswith(end))
        extension = path.name[cut:] if format.holds == "table" else extension
    beside = path.with_name(f"{path.name[:cut]}.{kind}{extension}")
    if beside.exists() and read_table(beside).columns not in ([], list(_COLUMNS)):
        raise InputError(beside, f"the {kind} pairs go here, but a review did not write this file")
    return beside


def rejections(verdicts: Verdicts, source: Side, target: Side) -> pl.DataFrame:
    """Return the rejected pairs, and a row with no target for each "no match"."""
    pairs: list[tuple[str, str | None]] = []
    for id_, verdict in sorted(verdicts.items()):
        pairs += [(id_, wrong) for wrong in verdict.rejected]
        pairs += [(id_, None)] * (verdict.status == "no match")
    return labelled(pairs, source, target)


def labelled(pairs: Sequence[tuple[str, str | None]], source: Side, target: Side) -> pl.DataFrame:
    """Return pairs of ids with their names."""
    rows = [(s, t, label(source.get(s)), t and label(target.get(t))) for s, t in pairs]
    return pl.DataFrame(rows, _COLUMNS, orient="row")


def write_reviewed(
    links: ReviewedLinks, rejected: pl.DataFrame, path: PathLike, join: bool, keep_unmatched: bool
) -> None:
    """Write the links. SSSOM can also say what is no link, so it gets the rejections too."""
    if registry.by_suffix(path, "links") is not registry.BY_NAME["sssom"]:
        write_links(links, path, join=join, keep_unmatched=keep_unmatched)
        return
    if join:
        warn(f"{os.fspath(path)}: this format has no place for the two sides' own columns")
    is_pair = pl.col("target_id").is_not_null()
    denied = rejected.filter(is_pair | (not keep_unmatched)).with_columns(
        relation=pl.when(is_pair).then(pl.lit(NEGATED)), reviewed=True
    )
    linked = written_frame(links, join=False, keep_unmatched=keep_unmatched)
    rows, prefixes = pl.concat([linked, denied], how="diagonal"), links.source.prefixes
    write_mappings(rows, path, decided=True, prefixes=(prefixes, links.target.prefixes))
