"""Whether probabilities hold: the expected calibration error of Naeini et al. (AAAI 2015)."""

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats
from linkwright.eval.metric import Metric, ratio

BINS = 10

_GAPS = tuple(f"gap_{number}" for number in range(BINS))


def _error(links: Floats, *gaps: Floats) -> Floats:
    return ratio(np.abs(gaps).sum(axis=0), links)


CALIBRATION_ERROR = Metric(
    "calibration_error",
    "gap between probability and share correct, over ten bins",
    ("rated", *_GAPS),
    _error,
    higher_is_better=False,
)


def probability_bin(probability: pl.Expr) -> pl.Expr:
    """Number the equal bins of probability from 0."""
    return (probability * BINS).floor().clip(upper_bound=BINS - 1)


def with_calibration(
    outcomes: pl.DataFrame, answered: pl.Expr, right: pl.Expr
) -> tuple[pl.DataFrame, list[Metric]]:
    """Add the columns that the metric reads, and name it, if every answer has a `probability`.

    >>> rows = pl.DataFrame({"probability": [0.9, 0.9], "tp": [1, 0]})
    >>> rows, metrics = with_calibration(rows, pl.lit(True), pl.col("tp"))
    >>> round(rows["gap_9"].sum(), 3), metrics[0].name
    (0.8, 'calibration_error')
    """
    if "probability" not in outcomes.columns:
        return outcomes, []
    given = outcomes.filter(answered)["probability"]
    if given.is_empty() or given.has_nulls():
        return outcomes, []
    chance = pl.col("probability").cast(pl.Float64)
    gaps = {
        name: pl.when(answered, probability_bin(chance) == number).then(chance - right).otherwise(0)
        for number, name in enumerate(_GAPS)
    }
    return outcomes.with_columns(rated=answered.cast(pl.Int64), **gaps), [CALIBRATION_ERROR]
