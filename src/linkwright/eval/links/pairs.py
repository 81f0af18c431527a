"""Outcomes of decided links and of candidate pairs.

Pair completeness and reduction ratio follow Elfeky, Verykios and Elmagarmid (ICDE 2002).
"""

from dataclasses import replace

import polars as pl

from linkwright.core.arrays import Floats
from linkwright.core.errors import LinkwrightError
from linkwright.eval.calibration import with_calibration
from linkwright.eval.links.inputs import PAIR, distinct_links
from linkwright.eval.links.relations import subsumptions_apart, with_subsumptions
from linkwright.eval.metric import Metric, f1_score, harmonic_mean, share
from linkwright.eval.report import EvaluationReport
from linkwright.formats.graphs.iris import reconciled
from linkwright.formats.links.relations import UNSURE


def _answer_f1(tp: Floats, fp: Floats, found: Floats, fn: Floats) -> Floats:
    return harmonic_mean(share(tp, fp), share(found, fn))


_F1_RULE = "harmonic mean of the two"
PAIR_METRICS = (
    Metric("precision", "correct links / predicted links", ("tp", "fp"), share),
    Metric("recall", "correct links / gold links", ("tp", "fn"), share),
    Metric("f1", _F1_RULE, ("tp", "fp", "fn"), f1_score),
)
ANSWER_METRICS = (
    Metric("precision@1", "correct answers / answers given", ("tp", "fp"), share),
    Metric("recall", "sources with any correct answer / gold sources", ("found", "fn"), share),
    Metric("f1", _F1_RULE, ("tp", "fp", "found", "fn"), _answer_f1),
)
PAIR_COMPLETENESS = Metric(
    "pair_completeness", "gold links among the candidates / gold links", ("tp", "fn"), share
)


def score_pairs(
    predicted: pl.DataFrame, gold: pl.DataFrame, *, partial_gold: bool = False
) -> EvaluationReport:
    """Score sets of pairs. An item is a pair that either side holds.

    Where some of the predictions are broader or narrower links, each relation is scored.
    """
    predicted, gold = reconciled(predicted, gold)
    exact, nested = subsumptions_apart(predicted)
    if nested.height:
        exact_gold, nested_gold = subsumptions_apart(gold)
        if partial_gold:
            nested = nested.join(gold, on="source_id", how="semi")
        report = score_pairs(exact, exact_gold, partial_gold=partial_gold)
        return with_subsumptions(report, nested, nested_gold)
    predicted, gold, notes = without_unsure(predicted, gold)
    links, ignored = _links_to_judge(predicted, gold, partial_gold)
    answers = distinct_links(gold)
    missed = answers.join(links, on=PAIR, how="anti", maintain_order="left")
    outcomes = _outcomes(_marked(links, answers, "wrong"), missed)
    counts = {"gold": answers.height}
    return _report(outcomes, predicted, PAIR_METRICS, counts, ignored).with_notes(*notes)


def score_answers(
    predicted: pl.DataFrame, gold: pl.DataFrame, *, partial_gold: bool = False
) -> EvaluationReport:
    """Score answers, of which any gold one will do.

    An item is a predicted pair, or a gold source without a correct answer. The latter lists what
    would have counted in `answers`, and has the first of them as its `target_id`.
    """
    predicted, gold, notes = without_unsure(*reconciled(predicted, gold))
    links, ignored = _links_to_judge(predicted, gold, partial_gold)
    answers = distinct_links(gold)
    judged = _marked(links, answers, "wrong")
    wanted = answers.group_by("source_id", maintain_order=True).agg(
        pl.first("target_id"), answers="target_id"
    )
    missed = wanted.join(
        judged.filter(outcome="correct"), on="source_id", how="anti", maintain_order="left"
    )
    # A source counts once towards recall, however many of its answers were given.
    first = pl.struct("source_id", "outcome").is_first_distinct()
    outcomes = _outcomes(judged, missed).with_columns(found=pl.col("tp") * first)
    counts = {"gold_sources": wanted.height}
    return _report(outcomes, predicted, ANSWER_METRICS, counts, ignored).with_notes(*notes)


def score_blocking(
    candidates: pl.DataFrame, gold: pl.DataFrame, source_size: int, target_size: int | None
) -> EvaluationReport:
    """Score candidate pairs. An item is a gold pair."""
    offered, answers = distinct_links(candidates), distinct_links(gold)
    if min(source_size, target_size or 0) < 0:
        raise LinkwrightError("a dataset's size cannot be negative")
    outcomes = _outcomes(_marked(answers, offered, "missed"))
    counts = {"candidates": offered.height, "gold": answers.height}
    counts |= {"correct": int(outcomes["tp"].sum()), "missed": int(outcomes["fn"].sum())}
    reduction = None
    if target_size is not None:
        counts["possible"] = possible = int(source_size) * int(target_size)
        if offered.height > possible > 0:
            raise LinkwrightError(
                f"{offered.height:,} distinct candidate pairs cannot come from datasets of "
                f"{source_size:,} and {target_size:,} entities"
            )
        reduction = 1 - offered.height / possible if possible else 0.0
    report = EvaluationReport.from_outcomes(outcomes, [PAIR_COMPLETENESS], counts=counts)
    return replace(report, metrics={**report.metrics, "reduction_ratio": reduction})


def without_unsure(
    predicted: pl.DataFrame, gold: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame, list[str]]:
    """Take the pairs whose gold `relation` is `?` out of both sides, with a note if any are."""
    if "relation" not in gold.columns or gold["relation"].dtype != pl.String:
        return predicted, gold, []
    marked = gold["relation"].eq_missing(UNSURE)
    if not marked.any():
        return predicted, gold, []
    sure = gold.filter(~marked)
    unsure = distinct_links(gold.filter(marked)).join(sure, on=PAIR, how="anti")
    note = f"Gold pairs marked ?, which count neither way: {unsure.height:,}."
    return predicted.join(unsure, on=PAIR, how="anti", maintain_order="left"), sure, [note]


def _links_to_judge(
    predicted: pl.DataFrame, gold: pl.DataFrame, partial_gold: bool
) -> tuple[pl.DataFrame, int | None]:
    links = distinct_links(predicted)
    if not partial_gold:
        return links, None
    covered = links.join(gold, on="source_id", how="semi", maintain_order="left")
    return covered, links.height - covered.height


def _marked(pairs: pl.DataFrame, others: pl.DataFrame, otherwise: str) -> pl.DataFrame:
    correct = others.with_columns(outcome=pl.lit("correct"))
    return pairs.join(correct, on=PAIR, how="left", maintain_order="left").with_columns(
        pl.col("outcome").fill_null(otherwise)
    )


def _outcomes(judged: pl.DataFrame, missed: pl.DataFrame | None = None) -> pl.DataFrame:
    if missed is not None:
        judged = pl.concat([judged, missed.with_columns(outcome=pl.lit("missed"))], how="diagonal")
    words = {"tp": "correct", "fp": "wrong", "fn": "missed"}
    return judged.with_columns(
        unit="source_id",
        **{name: (pl.col("outcome") == word).cast(pl.Int64) for name, word in words.items()},
    )


def _report(
    outcomes: pl.DataFrame,
    predicted: pl.DataFrame,
    metrics: tuple[Metric, ...],
    gold_count: dict[str, int],
    ignored: int | None,
) -> EvaluationReport:
    tp, fp, fn = outcomes.select("tp", "fp", "fn").sum().row(0)
    counts = {"predicted": tp + fp, **gold_count, "correct": tp, "wrong": fp, "missed": fn}
    notes = []
    if ignored is not None:
        counts["ignored"] = ignored
        notes.append("The gold is partial: links from sources that it does not list are ignored.")
    if "probability" in predicted.columns:
        best = predicted.group_by(PAIR).agg(pl.col("probability").max())
        outcomes = outcomes.join(best, on=PAIR, how="left", maintain_order="left")
    outcomes, more = with_calibration(outcomes, pl.col("fn") == 0, pl.col("tp"))
    return EvaluationReport.from_outcomes(outcomes, [*metrics, *more], counts=counts, notes=notes)
