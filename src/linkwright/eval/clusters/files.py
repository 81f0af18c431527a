"""Groupings as people keep them: a cluster for each row, or pairs of duplicates."""

import os
import re
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from linkwright.core.errors import InputError
from linkwright.core.system.files import PathLike
from linkwright.eval.clusters.scores import score_clusters
from linkwright.eval.report import EvaluationReport
from linkwright.formats import read_links, read_table
from linkwright.formats.io.formulas import as_written, is_delimited
from linkwright.formats.io.streams import format_suffix, read_start
from linkwright.formats.tables.header_words import ID, header_key

_CLUSTER = r"cluster(id|no|number)?"
_GROUP = r"(group|entity|component|class|label)(id|no|number)?"
_SOURCE = r"source|sourcedataset|sourcefile|dataset|table"
_PAIR_END = r"(source|target|left|right|ltable|rtable)id|id(1|2|l|r|a|b)|uniqueid(l|r)"


def holds_clusters(path: PathLike) -> bool:
    """Tell whether a file is a table that gives each row a cluster."""
    if Path(path).is_fifo():  # it can be read only once
        return False
    with suppress(InputError), warnings.catch_warnings(action="ignore"):
        is_text = Path(path).is_file() and format_suffix(path) not in (".parquet", ".xlsx")
        if is_text and "cluster" not in read_start(path).lower():
            return False
        columns = read_table(path).columns
        return bool(_named(columns, _CLUSTER)) and len(_named(columns, _PAIR_END)) < 2
    return False


def as_clusters(
    predicted: PathLike, gold: PathLike, *, partial_gold: bool = False
) -> EvaluationReport:
    """Score one grouping against another. A row that a file does not list is alone there."""
    (ours, own_notes), (theirs, notes) = _read(predicted), _read(gold)
    key = ["source", "id"] if "source" in ours and "source" in theirs else ["id"]
    for rows, path in (ours, predicted), (theirs, gold):
        if len(twice := rows.filter(pl.struct(key).is_duplicated())["id"]):
            hint = "; give both files a source column" if "source" in rows and len(key) < 2 else ""
            raise InputError(path, f"the id {twice[0]!r} is listed more than once{hint}")
    rows = theirs.select(*key, gold_cluster="cluster").join(
        ours.select(*key, pl.col("^(cluster|probability)$")),
        on=key,
        how="left" if partial_gold else "full",
        coalesce=True,
        nulls_equal=True,
    )
    shared = ours.join(theirs, on=key, how="semi", nulls_equal=True).height
    if ours.height and theirs.height and not shared:
        raise InputError(predicted, f"none of its ids is in {os.fspath(gold)}")
    if lacking := theirs.height - shared:
        notes.append(f"Rows that only the gold lists, taken to be left alone: {lacking:,}.")
    if extra := ours.height - shared:
        fate = "ignored" if partial_gold else "taken to have no duplicates"
        notes.append(f"Rows that the gold does not list, {fate}: {extra:,}.")
    alone = pl.concat_str(pl.lit("alone:"), *key, separator=" ", ignore_nulls=True)
    rows = rows.with_columns(pl.col("cluster", "gold_cluster").fill_null(alone))
    return score_clusters(rows.sort("gold_cluster", *key)).with_notes(*own_notes, *notes)


def _read(path: PathLike) -> tuple[pl.DataFrame, list[str]]:
    table = as_written(read_table(path)) if is_delimited(path) else read_table(path)
    columns = table.columns
    if len(_named(columns, _PAIR_END)) >= 2:
        note = f"{Path(path).name} lists pairs; rows that a chain of them joins are one cluster."
        return _connected(read_links(path).select("source_id", "target_id").drop_nulls()), [note]
    clusters = _named(columns, _CLUSTER) or _named(columns, _GROUP)
    others = [name for name in columns if name not in clusters[:1]]
    if not clusters or not others:
        cause = "expected the columns id and cluster, or source_id and target_id"
        raise InputError(path, f"{cause}; found {', '.join(columns)}")
    sources = _named(others, _SOURCE) if len(others) > 1 else []
    ids = _named(others, "id") or _named(others, "|".join(ID))
    ids = ids or [name for name in others if name not in sources[:1]]
    found = {"id": ids, "cluster": clusters, "source": sources}
    rows = table.select(pl.col(names[0]).alias(role) for role, names in found.items() if names)
    if any(dtype != pl.String for dtype in rows.dtypes):
        raise InputError(path, "a row must have one id and one cluster, not a list")
    if rows["id"].has_nulls():
        raise InputError(path, f"a row has no {ids[0]}")
    if "probability" in columns:
        rows = rows.with_columns(table["probability"].cast(pl.Float64, strict=False))
    return rows, []


def _named(columns: list[str], pattern: str) -> list[str]:
    return [name for name in columns if re.fullmatch(pattern, header_key(name))]


def _connected(pairs: pl.DataFrame) -> pl.DataFrame:
    ends = pl.concat(pairs.get_columns())
    ids, places = ends.unique().sort(), ends.rank("dense").to_numpy().reshape(2, -1) - 1
    edges = coo_array((np.ones(pairs.height), tuple(places)), (len(ids), len(ids)))
    return pl.DataFrame({"id": ids, "cluster": connected_components(edges)[1]}).cast(pl.String)
