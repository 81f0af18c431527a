"""Two groupings of the same rows, compared by pairs, by rows and by whole clusters.

B-cubed is from Bagga and Baldwin 1998, "Algorithms for scoring coreference chains". Every figure is
a sum over rows, so no pair is ever listed.
"""

import polars as pl

from linkwright.core.arrays import Floats
from linkwright.eval.calibration import with_calibration
from linkwright.eval.metric import Metric, f1_score, harmonic_mean, ratio, share
from linkwright.eval.report import EvaluationReport


def _b_cubed_f1(purity: Floats, coverage: Floats, rows: Floats) -> Floats:
    return harmonic_mean(ratio(purity, rows), ratio(coverage, rows))


def _whole_f1(exact: Floats, clusters: Floats, gold_clusters: Floats) -> Floats:
    return ratio(2 * exact, clusters + gold_clusters)


_BOTH = "harmonic mean of the two"
CLUSTER_METRICS = (
    Metric("precision", "correct pairs / pairs put together", ("tp", "fp"), share),
    Metric("recall", "correct pairs / gold pairs", ("tp", "fn"), share),
    Metric("f1", _BOTH, ("tp", "fp", "fn"), f1_score),
    Metric(
        "b3_precision",
        "a row's cluster that belongs with it, on average",
        ("purity", "rows"),
        ratio,
    ),
    Metric(
        "b3_recall", "a row's gold cluster that is with it, on average", ("coverage", "rows"), ratio
    ),
    Metric("b3_f1", _BOTH, ("purity", "coverage", "rows"), _b_cubed_f1),
    Metric("cluster_precision", "exact clusters / clusters", ("exact", "clusters"), ratio),
    Metric("cluster_recall", "exact clusters / gold clusters", ("exact", "gold_clusters"), ratio),
    Metric("cluster_f1", _BOTH, ("exact", "clusters", "gold_clusters"), _whole_f1),
)


def score_clusters(rows: pl.DataFrame) -> EvaluationReport:
    """Score rows that have a `cluster`, a `gold_cluster` and perhaps a `probability`.

    An item is a row, and its unit is its gold cluster. For calibration, a row belongs where it is
    if half or more of the others there are its duplicates, or if it is rightly alone.
    """
    ours, theirs = pl.len().over("cluster"), pl.len().over("gold_cluster")
    both = pl.len().over("cluster", "gold_cluster")
    mixed, split = both < ours, both < theirs
    outcomes = rows.with_columns(
        outcome=pl.when(mixed & split)
        .then(pl.lit("mixed and split"))
        .when(mixed)
        .then(pl.lit("mixed"))
        .when(split)
        .then(pl.lit("split"))
        .otherwise(pl.lit("correct")),
        unit="gold_cluster",
        # Each of a pair's rows counts half of it.
        tp=(both - 1) / 2,
        fp=(ours - both) / 2,
        fn=(theirs - both) / 2,
        rows=pl.repeat(1, pl.len()),
        purity=both / ours,
        coverage=both / theirs,
        exact=~(mixed | split) / both,
        clusters=1 / ours,
        gold_clusters=1 / theirs,
        belongs=pl.when(ours == 1).then(theirs == 1).otherwise(2 * (both - 1) >= ours - 1),
    )
    outcomes, more = with_calibration(outcomes, pl.col("rows") == 1, pl.col("belongs").cast(int))
    names = {name: name for name in ("rows", "clusters", "gold_clusters")}
    names |= {"exact_clusters": "exact", "correct_pairs": "tp", "wrong_pairs": "fp"}
    counts = {
        name: round(outcomes[c].sum()) for name, c in (names | {"missed_pairs": "fn"}).items()
    }
    return EvaluationReport.from_outcomes(outcomes, [*CLUSTER_METRICS, *more], counts=counts)
