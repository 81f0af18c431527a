"""Outcomes of rankings: Hits@k and mean reciprocal rank (Voorhees, TREC-8)."""

from collections.abc import Iterable
from numbers import Integral
from typing import Literal

import polars as pl

from linkwright.core.errors import LinkwrightError, require_positive
from linkwright.eval.metric import Metric, ratio
from linkwright.eval.report import EvaluationReport

DEFAULT_TOP_K = (1, 5, 10)

Ties = Literal["optimistic", "realistic", "pessimistic"]

_TIE_RULES = {
    "optimistic": "takes the first of the tied places, which flatters",
    "realistic": "takes the mean of the tied places",
    "pessimistic": "takes the last of the tied places",
}


def score_ranks(
    ranks: pl.DataFrame,
    top_k: int | Iterable[int] = DEFAULT_TOP_K,
    *,
    best_answer: bool = False,
    ties: Ties = "realistic",
) -> EvaluationReport:
    """Score the ranks of gold answers, however they were found. An item is a gold row.

    Args:
        ranks: `source_id`, `target_id` and `rank`, which starts at 1, may be a fraction after a
            tie, and is null for an answer that was not ranked. An optional `tied` counts the
            targets that share that rank, the mean of their places; the outcomes then give its
            bounds, `optimistic_rank` and `pessimistic_rank`. Other columns are kept.
        best_answer: Make the item a source, scored by its best-ranked answer.
        ties: Whether a tied answer takes the first, the mean or the last of the tied places.
    """
    if ties not in _TIE_RULES:
        raise LinkwrightError(f"ties must be optimistic, realistic or pessimistic, not {ties!r}")
    cutoffs = _cutoffs(top_k)
    rank = pl.col("rank")
    if best_answer:
        ranks = ranks.filter(rank.eq_missing(rank.min().over("source_id")))
    if "tied" in ranks.columns:
        ranks = _break_ties(ranks, ties, best_answer)
    if best_answer:
        ranks = ranks.unique("source_id", keep="first", maintain_order=True)
    outcomes = ranks.with_columns(
        rank.cast(pl.Float64),
        outcome=pl.when(rank == 1)
        .then(pl.lit("correct"))
        .when(rank > 1)
        .then(pl.lit("outranked"))
        .otherwise(pl.lit("missed")),
        unit="source_id",
        queries=pl.lit(1, pl.Int64),
        reciprocal_rank=(1 / rank.cast(pl.Float64)).fill_null(0.0),
        **{f"hit@{k}": (rank <= k).fill_null(False).cast(pl.Int64) for k in cutoffs},
    )
    items = "gold sources" if best_answer else "gold links"
    how = "with an answer" if best_answer else "ranked"
    metrics = [
        Metric(
            f"Hits@{k}", f"{items} {how} in the top {k} / {items}", (f"hit@{k}", "queries"), ratio
        )
        for k in cutoffs
    ]
    rule = f"mean of 1 / {'best ' if best_answer else ''}rank; 0 when not ranked"
    metrics.append(Metric("MRR", rule, ("reciprocal_rank", "queries"), ratio))
    correct, missed = int((outcomes["rank"] == 1).sum()), outcomes["rank"].null_count()
    counts = {
        "gold_sources" if best_answer else "gold": outcomes.height,
        "correct": correct,
        "outranked": outcomes.height - correct - missed,
        "missed": missed,
    }
    return EvaluationReport.from_outcomes(outcomes, metrics, counts=counts)


def tie_notes(report: EvaluationReport, ties: Ties) -> list[str]:
    """Say how many of a report's ranks a tie decided, and how far the rule can move MRR."""
    if "tied" not in report.outcomes.columns:
        return []
    bounds = report.outcomes.select("pessimistic_rank", "optimistic_rank")
    if not (tied := (bounds["pessimistic_rank"] > bounds["optimistic_rank"]).sum()):
        return []
    low, high = ((1 / bound).sum() / len(bound) for bound in bounds)
    return [
        f"Answers tied with other targets: {tied:,}. Each {_TIE_RULES[ties]} ({ties}); "
        f"MRR lies between {low:.4f} and {high:.4f}."
    ]


def _break_ties(ranks: pl.DataFrame, ties: Ties, best_answer: bool) -> pl.DataFrame:
    tied = pl.col("tied").cast(pl.Float64)
    ahead = pl.col("rank") - (tied + 1) / 2
    answers = pl.col("target_id").n_unique().over("source_id") if best_answer else pl.lit(1)
    places = {
        "optimistic": ahead + 1,
        # Of n tied targets in random order, the first of g answers stands (n + 1) / (g + 1)th.
        "realistic": ahead + (tied + 1) / (answers + 1),
        "pessimistic": ahead + tied - answers + 1,
    }
    return ranks.with_columns(
        rank=places[ties],
        optimistic_rank=places["optimistic"],
        pessimistic_rank=places["pessimistic"],
    )


def _cutoffs(top_k: int | Iterable[int]) -> list[int]:
    given = list(top_k) if isinstance(top_k, Iterable) else [top_k]
    if not all(isinstance(k, Integral) for k in given):
        raise LinkwrightError(f"top_k must be whole numbers, not {top_k!r}")
    return list(dict.fromkeys(require_positive("top_k", int(k)) for k in given))
