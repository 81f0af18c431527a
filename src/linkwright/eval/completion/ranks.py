"""Filtered ranks of a graph's held-out triples (Bordes et al. 2013), aware of ties."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Protocol

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from linkwright.core.errors import LinkwrightError, warn
from linkwright.core.system.progress import track
from linkwright.eval.completion.pykeen_scores import PyKEENScores
from linkwright.eval.links.ranks import Ties, score_ranks, tie_notes
from linkwright.eval.report import EvaluationReport
from linkwright.formats.completion.facts import Triples, triple_table

_SCORES_AT_ONCE = 2**22
_SIDES = {"head": "tail", "tail": "head"}  # the end that is asked for, and the end that is given


class CompletionModel(Protocol):
    """Scores a batch of queries: a row for each, a column for each entity; more is better."""

    @property
    def entities(self) -> Sequence[str]: ...
    def score_tails(self, heads: Sequence[str], relations: Sequence[str], /) -> ArrayLike: ...
    def score_heads(self, relations: Sequence[str], tails: Sequence[str], /) -> ArrayLike: ...


def evaluate_completion(
    model: CompletionModel | Any,
    test: Triples,
    *,
    train: Triples,
    valid: Triples = (),
    top_k: int | Iterable[int] = (1, 3, 10),
    ties: Ties = "realistic",
) -> EvaluationReport:
    """Rank each test triple's head and tail among all entities, less the other true answers.

    `MRR` and `Hits@k` are over both kinds of query; `head MRR`, `tail Hits@1` and so on are over
    one. A triple with an entity or a relation that `train` lacks is two misses.

    Args:
        model: A `CompletionModel`, the result of PyKEEN's `pipeline`, or a PyKEEN model and the
            triples factory that it was trained on, as a pair.
        test: A file, a graph, or `(head, relation, tail)` rows; so are `train` and `valid`.
        valid: Further true triples, which only filter.
    """
    model = _scorer(model)
    tested = triple_table(test, "test", held_out=True)
    trained = triple_table(train, "train")
    if tested.is_empty():
        raise LinkwrightError("test: there are no triples")
    known = pl.concat([trained, triple_table(valid, "valid", held_out=True), tested]).unique()
    pool = pl.Series(list(model.entities), dtype=pl.String)
    nodes = pl.concat([trained["head"], trained["tail"]]).unique()
    ranked = nodes.filter(nodes.is_in(pool.implode())).implode()
    tested = tested.with_columns(
        seen=pl.col("head").is_in(ranked)
        & pl.col("tail").is_in(ranked)
        & pl.col("relation").is_in(trained["relation"].unique().implode())
    )
    ranks = pl.concat(_ranks(model, side, tested, known, pool) for side in _SIDES)
    report = _by_side(score_ranks(ranks, top_k, ties=ties))
    unseen = int((~tested["seen"]).sum())
    notes = [
        f"Head and tail queries, each ranked among {len(pool):,} entities less its other answers "
        f"in the {known.height:,} known triples.",
        *tie_notes(report, ties),
    ]
    if unseen:
        notes.append(f"Triples with an unseen entity or relation, counted as misses: {unseen:,}.")
    for problem in _problems(tested, trained, len(nodes) - len(ranked[0])):
        warn(problem)
        notes.append(f"Warning: {problem}.")
    counts = {"triples": tested.height, "unseen_triples": unseen, "queries": ranks.height}
    counts |= {name: n for name, n in report.counts.items() if name != "gold"}
    return replace(report, counts=counts, notes=tuple(notes))


def _scorer(model: Any) -> CompletionModel:
    if isinstance(model, tuple) and len(model) == 2:
        return PyKEENScores(*model)
    if hasattr(model, "model") and hasattr(getattr(model, "training", None), "entity_to_id"):
        return PyKEENScores(model.model, model.training)
    if not all(hasattr(model, name) for name in ("entities", "score_heads", "score_tails")):
        raise LinkwrightError(
            "the model needs entities, score_heads and score_tails; "
            "give a PyKEEN model as (model, training triples factory)"
        )
    scorer: CompletionModel = model
    return scorer


def _ranks(
    model: CompletionModel, side: str, tested: pl.DataFrame, known: pl.DataFrame, pool: pl.Series
) -> pl.DataFrame:
    """Score each distinct query once, and count the entities that beat or tie with its answers."""
    key = ["relation", _SIDES[side]]
    column = pl.col(side).cast(pl.Enum(pool), strict=False).to_physical().cast(pl.Int64)
    true = known.with_columns(true=column).drop_nulls().group_by(key).agg("true")
    queries = (
        tested.with_row_index("row")
        .filter("seen")
        .with_columns(answer=column)
        .group_by(key)
        .agg("row", "answer")
        .join(true, on=key)
        .sort(key)
    )
    better, equal = np.zeros((2, tested.height), np.int64)
    step = max(1, _SCORES_AT_ONCE // max(1, len(pool)))
    for start in track(range(0, queries.height, step), f"Ranking {side}s"):
        batch = queries[start : start + step]
        matrix = _scores(model, side, batch, len(pool))
        for scores, (*_, rows, answers, filtered) in zip(matrix, batch.iter_rows(), strict=True):
            rivals = np.delete(scores, filtered)
            for row, answer in zip(rows, answers, strict=True):
                better[row] = np.count_nonzero(rivals > scores[answer])
                equal[row] = np.count_nonzero(rivals == scores[answer]) + 1
    asked = "? {} {}" if side == "head" else "{} {} ?"
    return tested.select(
        source_id=pl.format(asked, *(key if side == "head" else reversed(key))),
        target_id=side,
        side=pl.lit(side),
        relation="relation",
        triple=pl.concat_str("head", "relation", "tail", separator="\t"),
        rank=pl.when("seen").then(pl.Series(better + (equal + 1) / 2)),
        tied=pl.when("seen").then(pl.Series(equal)),
    )


def _scores(model: CompletionModel, side: str, batch: pl.DataFrame, entities: int) -> np.ndarray:
    relations, given = batch["relation"].to_list(), batch[_SIDES[side]].to_list()
    matrix = np.asarray(
        model.score_heads(relations, given)
        if side == "head"
        else model.score_tails(given, relations)
    )
    if matrix.shape != (shape := (batch.height, entities)):
        raise LinkwrightError(f"score_{side}s must give the shape {shape}, not {matrix.shape}")
    if (bad := np.isnan(matrix).any(axis=1)).any():
        row = int(bad.argmax())
        raise LinkwrightError(f"score_{side}s gave NaN for {given[row]!r} and {relations[row]!r}")
    return matrix


def _by_side(report: EvaluationReport) -> EvaluationReport:
    """Add each metric for heads and tails alone, and resample a triple's two queries together."""
    both = sorted(report.definitions.values(), key=lambda metric: metric.name != "MRR")
    columns = list(dict.fromkeys(name for metric in both for name in metric.columns))
    outcomes = report.outcomes.with_columns(
        *((pl.col(columns) * (pl.col("side") == s)).name.prefix(f"{s}_") for s in _SIDES),
        unit="triple",
    ).drop("triple")
    both = [replace(metric, rule=metric.rule.replace("gold links", "answers")) for metric in both]
    sided = [
        replace(
            metric,
            name=f"{side} {metric.name}",
            rule=f"the same, for {side} queries",
            columns=tuple(f"{side}_{name}" for name in metric.columns),
        )
        for side in _SIDES
        for metric in both
    ]
    return EvaluationReport.from_outcomes(outcomes, [*both, *sided], counts=report.counts)


def _problems(tested: pl.DataFrame, trained: pl.DataFrame, unranked: int) -> list[str]:
    problems = {
        "test triples that are also training triples, which flatters": tested.join(
            trained, on=trained.columns, how="semi"
        ).height,
        "training entities that the model does not rank": unranked,
    }
    return [f"{problem}: {count:,}" for problem, count in problems.items() if count]
