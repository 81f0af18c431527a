"""Files of links, scored as pairs, answers or ranks, with labels and a check that they fit."""

import logging
from collections.abc import Collection, Iterable

import polars as pl

from linkwright.core.errors import warn
from linkwright.core.system.files import PathLike
from linkwright.eval.links.inputs import PAIR, distinct_links
from linkwright.eval.links.link_details import ALMOST_NONE, described, shared_ids
from linkwright.eval.links.pairs import score_answers, score_pairs, without_unsure
from linkwright.eval.links.rankings import look_up_ranks, ordering_column, rank_rows
from linkwright.eval.links.ranks import DEFAULT_TOP_K, Ties, score_ranks, tie_notes
from linkwright.eval.links.relations import SUBSUMPTIONS, wanted_relations
from linkwright.eval.report import EvaluationReport
from linkwright.formats.graphs.iris import reconciled
from linkwright.formats.links.files import load_links
from linkwright.formats.links.relations import CANDIDATE, EXACT, UNSURE

_logger = logging.getLogger(__name__)


def as_pairs(
    predicted: PathLike,
    gold: PathLike,
    *,
    partial_gold: bool = False,
    source: PathLike | None = None,
    target: PathLike | None = None,
) -> EvaluationReport:
    """Score two files as sets of pairs."""
    rows, gold_rows = _read(predicted, gold, (EXACT, *SUBSUMPTIONS))
    if "rank" in rows.columns and _per_source(rows) > 2 * _per_source(gold_rows):
        _logger.info("%s looks like a ranking; --as ranks scores it as one", predicted)
    report = score_pairs(rows, gold_rows, partial_gold=partial_gold)
    return described(report, rows, gold_rows, source, target)


def as_answers(
    predicted: PathLike,
    gold: PathLike,
    *,
    partial_gold: bool = False,
    source: PathLike | None = None,
    target: PathLike | None = None,
) -> EvaluationReport:
    """Score a file of answers, of which any gold one will do."""
    rows, gold_rows = _read(predicted, gold)
    report = score_answers(rows, gold_rows, partial_gold=partial_gold)
    return described(report, rows, gold_rows, source, target)


def as_ranks(
    predicted: PathLike,
    gold: PathLike,
    *,
    top_k: int | Iterable[int] = DEFAULT_TOP_K,
    best_answer: bool = False,
    ties: Ties = "realistic",
    source: PathLike | None = None,
    target: PathLike | None = None,
) -> EvaluationReport:
    """Score a file of rankings. Outcomes name each source's leading target in `first_id`."""
    rows, gold_rows, unsure = without_unsure(*_read(predicted, gold, (EXACT, CANDIDATE, UNSURE)))
    ranked, answers = rank_rows(rows), gold_rows.select(PAIR).drop_nulls("target_id")
    leaders = ranked.group_by("source_id").agg(
        first_id=pl.col("target_id").sort_by("rank", "target_id").first()
    )
    ranks = look_up_ranks(ranked, answers).join(
        leaders, on="source_id", how="left", maintain_order="left"
    )
    report = score_ranks(ranks, top_k, best_answer=best_answer, ties=ties)
    notes = _ranking_notes(ranked, answers, ordering_column(rows))
    report = report.with_notes(*notes, *unsure, *tie_notes(report, ties))
    if not best_answer and (repeats := answers.height - answers.n_unique()):
        report = report.with_notes(f"Gold rows that repeat, and count again: {repeats:,}.")
    return described(report, rows, gold_rows, source, target)


def _read(
    predicted: PathLike, gold: PathLike, relations: Collection[str] = (EXACT,)
) -> tuple[pl.DataFrame, pl.DataFrame]:
    rows = load_links(predicted, (), (), relations)
    # The predicted ids tell a gold file's header from its first link.
    wanted = (*(each for each in wanted_relations(rows) if each in relations), UNSURE)
    gold_rows = load_links(gold, rows["source_id"], rows["target_id"].drop_nulls(), wanted)
    rows, gold_rows = reconciled(rows, gold_rows)
    if doubt := _misfit(distinct_links(rows), distinct_links(gold_rows)):
        warn(f"{predicted} and {gold} {doubt}")
    elif {"rank", "score"} <= set(gold_rows.columns) and not ordering_column(rows):
        warn(f"{gold} has ranks and scores, but is read as the gold: the predictions come first")
    return rows, gold_rows


def _per_source(rows: pl.DataFrame) -> float:
    return max(rows.height, 1) / max(rows["source_id"].n_unique(), 1)


def _misfit(links: pl.DataFrame, answers: pl.DataFrame) -> str | None:
    if links.is_empty() or answers.is_empty():
        return f"cannot agree: the {'first' if links.is_empty() else 'second'} holds no links"
    swapped = links.select(source_id="target_id", target_id="source_id")
    hits, swapped_hits = (p.join(answers, on=PAIR, how="semi").height for p in (links, swapped))
    shared, swapped_shared = (
        {name: shared_ids(pairs[name], answers[name]) for name in PAIR}
        for pairs in (links, swapped)
    )
    # Where both sides number their rows alike, only whole pairs can show a swap.
    by_pairs = swapped_hits > max(2 * hits, ALMOST_NONE * min(links.height, answers.height))
    by_ids = max(shared.values()) < ALMOST_NONE <= min(swapped_shared.values())
    if by_pairs or by_ids:
        return (
            "seem to have their columns swapped: "
            f"links that agree are {hits:,} as given and {swapped_hits:,} the other way round"
        )
    for name in PAIR:
        if shared[name] < ALMOST_NONE:
            return (
                f"share almost no {name.removesuffix('_id')} ids: "
                f"the first has {links[name][0]!r:.80}, the second {answers[name][0]!r:.80}"
            )
    return None


def _ranking_notes(ranked: pl.DataFrame, answers: pl.DataFrame, order: str | None) -> list[str]:
    if ranked.is_empty():
        return []
    longest = ranked.select(pl.len().over("source_id").max()).item()
    pool = ranked["target_id"].n_unique()
    notes = [
        f"Ordered by {order or 'row'}. Longest ranking: {longest:,}. Distinct targets: {pool:,}."
    ]
    if ranked.join(answers, on="target_id", how="anti").is_empty():
        notes.append("Every ranked target is a gold answer; a wider pool would be harder.")
    return notes
