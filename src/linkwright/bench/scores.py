"""Scoring a method's links against the gold of a `LinkedPair`."""

from collections.abc import Collection

import polars as pl

from linkwright.core.links import Links
from linkwright.datasets.pairs import LinkedPair
from linkwright.eval.links.evaluator import Evaluator
from linkwright.eval.metric import Metric, f1_score
from linkwright.eval.report import EvaluationReport

HITS_AT = (1, 10)

_UNTUNED_F1 = Metric(
    "f1_untuned",
    "F1 of the sources outside the third that the defaults were tuned on",
    ("untuned_tp", "untuned_fp", "untuned_fn"),
    f1_score,
)
_DECIDED = (
    "Pairwise scores; every target is in the pool; rows are shuffled and ids replaced. The shipped "
    "judges of tables and ontologies were fitted on these sets, among others."
)
_RANKED = (
    "Each test source's ten best targets, less the seeds' targets; an answer that is not among "
    "them is a miss, for MRR too. Rows and triples are shuffled; ids and relations are renamed."
)


def score_decided(data: LinkedPair, given: Collection[str], links: Links) -> EvaluationReport:
    """Give precision, recall and F1 over the judged sources whose links were not `given`."""
    judged = set(data.source.ids if data.judged_sources is None else data.judged_sources)
    judged.difference_update(given)
    predicted = links.to_frame().filter(pl.col("source_id").is_in(sorted(judged)))
    gold = [pair for pair in data.gold if pair[0] in judged]
    sizes = f"{len(data.source):,} sources, {len(data.target):,} targets"
    report = Evaluator.evaluate_pairs(predicted, gold)
    return report.with_notes(_DECIDED, f"{sizes}, {len(gold):,} gold links scored.")


def with_untuned(report: EvaluationReport, tuning_sources: Collection[str]) -> EvaluationReport:
    """Add the F1 of the sources that no default was tuned on."""
    untuned = ~pl.col("source_id").is_in(sorted(tuning_sources))
    return EvaluationReport.from_outcomes(
        report.outcomes.with_columns((pl.col("tp", "fp", "fn") * untuned).name.prefix("untuned_")),
        [*report.definitions.values(), _UNTUNED_F1],
        counts=report.counts,
        notes=report.notes,
    )


def score_ranked(data: LinkedPair, links: Links) -> EvaluationReport:
    """Give Hits@1, Hits@10 and MRR of the test links, among the targets that are not seeds."""
    taken = {target for _, target in data.seeds}
    rankings = [
        (source, [target for target in targets if target not in taken][: max(HITS_AT)])
        for source, targets in links.rankings()
    ]
    report = Evaluator.evaluate_ranked(rankings, data.test, HITS_AT)
    return report.with_notes(
        _RANKED,
        f"{len(data.seeds):,} seeds, {len(data.test):,} test links, "
        f"{len(data.target) - len(taken):,} targets in the pool.",
    )
