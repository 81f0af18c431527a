"""Finding where the gold answers stand in rankings, given as lists or as a table."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import polars as pl

from linkwright.core.candidates import Candidates
from linkwright.core.entity import AlignmentResult
from linkwright.core.errors import LinkwrightError
from linkwright.core.links import Links
from linkwright.core.system.files import PathLike
from linkwright.eval.links.exhaustive import ExhaustiveRanking
from linkwright.eval.links.inputs import PAIR, candidate_table
from linkwright.formats import read_links
from linkwright.formats.tables.frames import is_frame

Rankings: TypeAlias = (
    Iterable[tuple[str, Sequence[str]] | AlignmentResult]
    | Mapping[str, Sequence[str]]
    | Candidates
    | pl.DataFrame
    | PathLike
)

_EXPECTED = "ranked_predictions: expected (source_id, [target ids, best first]), all ids strings"


def gold_ranks(rankings: Rankings, gold: pl.DataFrame) -> pl.DataFrame:
    """Return each gold row that has a target, with its `rank`, or null where it has none."""
    answers = gold.select(PAIR).drop_nulls("target_id")
    if isinstance(rankings, ExhaustiveRanking):
        return rankings.ranks_of(answers)
    if isinstance(rankings, Links):
        rankings = rankings.candidates
    if isinstance(rankings, Candidates):
        return look_up_ranks(candidate_table(rankings), answers)
    if isinstance(rankings, str | os.PathLike) or is_frame(rankings):
        return look_up_ranks(rank_rows(read_links(rankings, name="ranked_predictions")), answers)
    find = _lists_by_source(rankings, answers["source_id"]).get
    ranks: list[int | None] = []
    for source, target in zip(*(column.to_list() for column in answers), strict=True):
        try:
            ranks.append(find(source, ()).index(target) + 1)
        except ValueError:
            ranks.append(None)
    return answers.with_columns(rank=pl.Series(ranks, dtype=pl.Int64))


def ordering_column(rows: pl.DataFrame) -> str | None:
    """Name the column that orders a table's rankings; `None` leaves the order of its rows."""
    present = (name for name in ("rank", "score", "probability") if name in rows.columns)
    return next((name for name in present if rows[name].is_not_null().any()), None)


def rank_rows(rows: pl.DataFrame) -> pl.DataFrame:
    """Give each distinct pair its `rank` among its source's, best first.

    Tied pairs share the mean of their places, and `tied` says how many do. A repeated pair stands
    at its best place, and pairs that lack the ordering value come last.
    """
    rows = rows.drop_nulls("target_id")
    column = ordering_column(rows)
    key = pl.int_range(pl.len()) if column is None else pl.col(column).cast(pl.Float64)
    if column not in (None, "rank"):
        key = -key
    return (
        rows.select(*PAIR, key=key.cast(pl.Float64).fill_null(float("inf")))
        .group_by(PAIR, maintain_order=True)
        .min()
        .select(
            *PAIR,
            rank=pl.col("key").rank("average").over("source_id"),
            tied=pl.len().over("source_id", "key"),
        )
    )


def look_up_ranks(ranked: pl.DataFrame, answers: pl.DataFrame) -> pl.DataFrame:
    """Add the `rank` that a table of distinct ranked pairs gives each answer."""
    return answers.join(ranked, on=PAIR, how="left", maintain_order="left")


def _lists_by_source(rankings: Any, wanted: pl.Series) -> dict[str, Sequence[str]]:
    given = rankings.items() if isinstance(rankings, Mapping) else rankings
    rows = given if isinstance(given, list) else list(given)
    if rows and isinstance(rows[0], AlignmentResult):
        # Each of a source's results lists all of its candidates; the best result speaks for it.
        best_first = sorted(rows, key=lambda result: -result.score)
        return {r.source_id: [r.target_id, *r.alternatives] for r in reversed(best_first)}
    try:
        lists = dict(rows)
    except (TypeError, ValueError) as error:
        raise LinkwrightError(_EXPECTED) from error
    if not set(map(type, lists.values())) <= {list, tuple}:
        lists = {source: _as_list(targets) for source, targets in lists.items()}
    # Ids of another type would equal no gold id and score 0. One ranking is enough to tell.
    source, targets = next(((s, t) for s, t in lists.items() if t), ("", ()))
    if not all(isinstance(id_, str) for id_ in (source, *targets)):
        raise LinkwrightError(f"{_EXPECTED}, not {(source, targets)!r:.80}")
    if len(lists) < len(rows):
        scored = set(wanted.to_list())
        for source, targets in rows:
            if source in scored and _as_list(targets) != list(lists[source]):
                raise LinkwrightError(f"ranked_predictions: {source!r} has two different rankings")
    return lists


def _as_list(targets: Any) -> list[str]:
    if isinstance(targets, str | set | frozenset | Mapping) or not isinstance(targets, Iterable):
        raise LinkwrightError(f"{_EXPECTED}, not the ranking {targets!r:.80}")
    return list(targets)
