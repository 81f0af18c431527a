"""Plots as plain data, and the ones that a report's outcomes allow.

The calibration curve is the reliability diagram of DeGroot and Fienberg (1983).
"""

from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
import polars as pl

from linkwright.core.errors import LinkwrightError
from linkwright.eval.calibration import probability_bin
from linkwright.eval.metric import f1_score, ratio
from linkwright.eval.report import EvaluationReport

_MOST_POINTS = 200
_MOST_LABELS = 30
_RANK_EDGES = (1, 2, 3, 4, 6, 11, 21, 51, 101)
_NO_LABEL, _OTHER_LABELS = "(none)", "(other)"


@dataclass(frozen=True)
class AxisConfig:
    """The scale of an axis."""

    type: Literal["linear", "log"]


@dataclass(frozen=True)
class Plot:
    """What every plot has."""

    title: str


@dataclass(frozen=True)
class Curve:
    """One line. `extra` holds further values for each point, such as its threshold."""

    x: Sequence[float]
    y: Sequence[float]
    label: str | None = None
    extra: Mapping[str, Sequence[float]] | None = None

    def __post_init__(self) -> None:
        for name, values in [("y", self.y), *(self.extra or {}).items()]:
            _require_length(f"a curve's {name}", values, len(self.x))


@dataclass(frozen=True)
class CurvePlot(Plot):
    """Lines on shared axes."""

    x_label: str
    y_label: str
    curves: Sequence[Curve]
    x_config: AxisConfig | None = None
    y_config: AxisConfig | None = None


@dataclass(frozen=True)
class BarPlot(Plot):
    """One bar per label."""

    x_label: str
    y_label: str
    labels: Sequence[str | int | float]
    values: Sequence[float | None]
    config: AxisConfig | None = None

    def __post_init__(self) -> None:
        _require_length(f"{self.title!r}: values", self.values, len(self.labels))


@dataclass(frozen=True)
class Histogram(Plot):
    """Counts between rising edges, the lower one included.

    Args:
        buckets: The edges, one more than the counts.
        frequency: The counts, or several series of them, which `labels` then names.
    """

    x_label: str
    y_label: str
    buckets: Sequence[float]
    frequency: Sequence[float] | Sequence[Sequence[float]]
    labels: Sequence[str] | None = None
    x_config: AxisConfig | None = None
    y_config: AxisConfig | None = None

    def __post_init__(self) -> None:
        if not all(low < high for low, high in pairwise(self.buckets)):
            raise LinkwrightError(f"{self.title!r}: buckets must rise")
        series: list[Sized] = [row for row in self.frequency if isinstance(row, Sized)]
        if len(series) > 1:
            _require_length(f"{self.title!r}: labels", self.labels or (), len(series))
        for counts in series or [self.frequency]:
            _require_length(f"{self.title!r}: frequency", counts, len(self.buckets) - 1)


@dataclass(frozen=True)
class ConfusionMatrix(Plot):
    """`matrix[i][j]` counts the items that are `labels[i]` and were called `labels[j]`."""

    labels: Sequence[str]
    matrix: Sequence[Sequence[float | None]]
    x_label: str = "Predicted"
    y_label: str = "Actual"

    def __post_init__(self) -> None:
        for values in (self.matrix, *self.matrix):
            _require_length(f"{self.title!r}: each side of matrix", values, len(self.labels))


def _require_length(what: str, values: Sized, length: int) -> None:
    if len(values) != length:
        raise LinkwrightError(f"{what} must have {length} values, not {len(values)}")


def plots_of(report: EvaluationReport) -> list[Plot]:
    """Return whichever the outcomes allow, in this order.

    "Precision and recall" and "Calibration" are `CurvePlot`s, "Rank of the gold answer" is a
    `Histogram` and "Confusion" a `ConfusionMatrix`.
    """
    if "gold_cluster" in report.outcomes:  # a row is not a prediction that a threshold keeps
        return []
    makers = (_precision_recall, _calibration, _rank_histogram, _confusion)
    return [plot for make in makers if (plot := make(report.outcomes)) is not None]


def threshold_sweep(outcomes: pl.DataFrame) -> pl.DataFrame:
    """Give `precision`, `recall` and `f1` on keeping predictions from each `threshold` up.

    Thresholds fall, and are probabilities where every prediction has one, or else scores. The
    table is empty where some prediction has neither.
    """
    predictions, column = _scored_predictions(outcomes)
    if column is None:
        names = ("threshold", "precision", "recall", "f1")
        return pl.DataFrame(schema=dict.fromkeys(names, pl.Float64))
    found = pl.col("tp")
    if "found" in outcomes.columns:
        # Where any of a source's answers will do, the best-scored one earns the recall.
        found = found * pl.struct("source_id", "tp").is_first_distinct()
    wanted = outcomes.select(found.sum() + pl.col("fn").sum()).to_series().to_numpy()
    kept = (
        predictions.sort(column, descending=True)
        .select(pl.col("tp", "fp").cum_sum(), found=found.cum_sum(), threshold=column)
        .cast(pl.Float64)
        .unique("threshold", keep="last", maintain_order=True)
    )
    tp, fp, hits = (kept[name].to_numpy() for name in ("tp", "fp", "found"))
    recall = ratio(hits, wanted)
    # Written over counts, so that equal F1s stay exactly equal.
    f1 = f1_score(tp * hits, fp * hits, tp * (wanted - hits))
    return kept.select("threshold", precision=ratio(tp, tp + fp), recall=recall, f1=f1)


def _scored_predictions(outcomes: pl.DataFrame) -> tuple[pl.DataFrame, str | None]:
    if not {"tp", "fp", "fn"} <= set(outcomes.columns):
        return outcomes, None
    predictions = outcomes.filter(pl.col("tp") + pl.col("fp") > 0)
    for name in ("probability", "score"):
        if name in predictions.columns and predictions.height:
            values = predictions[name]
            if values.dtype.is_numeric() and values.is_finite().fill_null(False).all():
                return predictions, name
    return predictions, None


def _precision_recall(outcomes: pl.DataFrame) -> Plot | None:
    sweep = threshold_sweep(outcomes)
    if sweep.height < 2:
        return None
    spread = np.linspace(0, sweep.height - 1, _MOST_POINTS).astype(int)
    points = sweep[np.union1d(spread, sweep["f1"].to_numpy().argmax())].to_dict(as_series=False)
    curve = Curve(points.pop("recall"), points.pop("precision"), extra=points)
    return CurvePlot("Precision and recall", "Recall", "Precision", [curve])


def _calibration(outcomes: pl.DataFrame) -> Plot | None:
    predictions, column = _scored_predictions(outcomes)
    if column is None:
        return None
    values = predictions[column].cast(pl.Float64)
    if values.n_unique() < 2 or not values.is_between(0, 1).all():
        return None
    right = pl.col("tp").sum() / (pl.col("tp") + pl.col("fp")).sum()
    points = (
        predictions.group_by(probability_bin(pl.col(column).cast(pl.Float64)).alias("bin"))
        .agg(x=pl.col(column).mean(), y=right, count=pl.len())
        .sort("bin")
        .to_dict(as_series=False)
    )
    curve = Curve(points["x"], points["y"], extra={"count": points["count"]})
    return CurvePlot("Calibration", f"Mean {column}", "Share correct", [curve])


def _rank_histogram(outcomes: pl.DataFrame) -> Plot | None:
    if not {"rank", "reciprocal_rank"} <= set(outcomes.columns):
        return None
    # Rounded up as Hits@k does: a tie for first place is not a first place.
    ranks = outcomes["rank"].drop_nulls().ceil().to_numpy()
    if not ranks.size:
        return None
    every_edge = [*_RANK_EDGES, *(10**power + 1 for power in range(3, 13))]
    edges = every_edge[: int(np.searchsorted(every_edge, ranks.max(), side="right")) + 1]
    counts = np.histogram(ranks, edges)[0].tolist()
    unranked = outcomes.height - ranks.size
    x_label = f"Rank ({unranked:,} not ranked)" if unranked else "Rank"
    title = "Rank of the gold answer"
    return Histogram(title, x_label, "Answers", edges, counts, x_config=AxisConfig("log"))


def _confusion(outcomes: pl.DataFrame) -> Plot | None:
    sides = ("gold_label", "predicted_label")
    if not set(sides) <= set(outcomes.columns):
        return None
    pairs = outcomes.select(sides).cast(pl.String).filter(pl.any_horizontal(pl.all().is_not_null()))
    seen = pl.concat(pairs.get_columns()).drop_nulls().alias("label").value_counts()
    if not seen.height:
        return None
    commonest = seen.sort("count", "label", descending=[True, False]).head(_MOST_LABELS)
    labels = sorted(commonest["label"])
    places: dict[str | None, int] = {label: place for place, label in enumerate(labels)}
    if seen.height > _MOST_LABELS:
        labels.append(_OTHER_LABELS)
    other, places[None] = len(labels) - 1, len(labels)
    labels.append(_NO_LABEL)
    matrix = [[0] * len(labels) for _ in labels]
    for gold, predicted, count in pairs.group_by(sides).len().iter_rows():
        matrix[places.get(gold, other)][places.get(predicted, other)] += count
    return ConfusionMatrix("Confusion", labels, matrix)
