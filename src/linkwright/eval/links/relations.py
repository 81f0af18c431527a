"""Broader and narrower links, scored beside the equivalences."""

import polars as pl

from linkwright.core.arrays import Floats
from linkwright.eval.links.inputs import PAIR
from linkwright.eval.metric import Metric, f1_score, share
from linkwright.eval.report import EvaluationReport
from linkwright.formats.links.relations import BROADER, EXACT, NARROWER

SUBSUMPTIONS = BROADER, NARROWER

_COUNTS = "tp", "fp", "fn"
_KEYS = [*PAIR, "relation"]


def _over_all(name: str, rule: str, *counts: str) -> Metric:
    def formula(*sums: Floats) -> Floats:
        totals = [sum(sums[at :: len(counts)]) for at in range(len(counts))]
        return (f1_score if len(counts) == len(_COUNTS) else share)(*totals)  # type: ignore[arg-type]

    prefixes = "", *(f"{relation}_" for relation in SUBSUMPTIONS)
    return Metric(name, rule, tuple(p + count for p in prefixes for count in counts), formula)


_METRICS = (
    *(
        Metric(
            f"f1_{relation}",
            f"F1 of the links to a {relation} target",
            tuple(f"{relation}_{count}" for count in _COUNTS),
            f1_score,
        )
        for relation in SUBSUMPTIONS
    ),
    _over_all("precision_all", "links with the gold's relation / predicted links", "tp", "fp"),
    _over_all("recall_all", "links with the gold's relation / gold links", "tp", "fn"),
    _over_all("f1_all", "harmonic mean of the two", *_COUNTS),
)


def subsumptions_apart(rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the other rows, and those that say `broader` or `narrower`."""
    if rows.schema.get("relation") != pl.String:
        return rows, rows.select(*PAIR, relation=pl.lit(EXACT)).clear()
    nested = pl.col("relation").is_in(SUBSUMPTIONS).fill_null(False)
    return rows.filter(~nested), rows.filter(nested)


def with_subsumptions(
    report: EvaluationReport, predicted: pl.DataFrame, gold: pl.DataFrame
) -> EvaluationReport:
    """Add these rows to a report on equivalences. A link is right only with the gold's relation."""
    said, true = (
        rows.select(_KEYS).unique(maintain_order=True).with_columns(pl.lit(True).alias(name))
        for rows, name in ((predicted, "said"), (gold, "true"))
    )
    rows = said.join(true, on=_KEYS, how="full", coalesce=True).sort(_KEYS)
    missed = pl.when(pl.col("said").is_null()).then(pl.lit("missed"))
    outcome = missed.when("true").then(pl.lit("correct")).otherwise(pl.lit("wrong"))
    counts = {
        f"{relation}_{count}": (pl.col("relation") == relation) & (pl.col("outcome") == word)
        for relation in SUBSUMPTIONS
        for count, word in zip(_COUNTS, ("correct", "wrong", "missed"), strict=True)
    }
    equivalences = report.outcomes.with_columns(relation=pl.lit(EXACT))
    nested = rows.select(*_KEYS, outcome=outcome, unit="source_id")
    metrics = report.definitions.values()
    outcomes = pl.concat([equivalences, nested], how="diagonal").with_columns(
        pl.col({name for metric in metrics for name in metric.columns}).fill_null(0),
        **{name: test.cast(pl.Int64) for name, test in counts.items()},
    )
    sizes = {"predicted_all": said.height, "gold_all": true.height}
    sizes = {name: n + report.counts[name.removesuffix("_all")] for name, n in sizes.items()}
    note = "precision, recall and f1 are of the equivalences; the metrics in _all are of every row."
    return EvaluationReport.from_outcomes(
        outcomes, [*metrics, *_METRICS], counts=report.counts | sizes, notes=[*report.notes, note]
    )


def wanted_relations(predicted: pl.DataFrame) -> tuple[str, ...]:
    """Name the relations of a gold file's rows that these predictions are to be scored on."""
    return (EXACT, *SUBSUMPTIONS) if subsumptions_apart(predicted)[1].height else (EXACT,)
