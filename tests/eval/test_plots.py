import numpy as np
import polars as pl
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import precision_recall_curve

from linkwright.core.errors import LinkwrightError
from linkwright.eval import plots
from linkwright.eval.links.evaluator import Evaluator
from linkwright.eval.report import EvaluationReport


def plots_by_title(**columns):
    report = EvaluationReport({}, outcomes=pl.DataFrame(columns))
    return {plot.title: plot for plot in plots.plots_of(report)}


def test_curves_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    score = random.integers(0, 50, 400) / 50 + 0.003
    right = (random.random(400) < score).astype(int)
    found = plots_by_title(tp=right, fp=1 - right, fn=0 * right, score=score)
    precision, recall, _ = precision_recall_curve(right, score)
    curve = found["Precision and recall"].curves[0]
    assert curve.x == pytest.approx(recall[-2::-1])
    assert curve.y == pytest.approx(precision[-2::-1])
    share, mean = calibration_curve(right, score, n_bins=10)
    curve = found["Calibration"].curves[0]
    assert (curve.x, curve.y) == (pytest.approx(mean), pytest.approx(share))


def test_missed_items_cap_recall_and_raw_scores_have_no_calibration():
    found = plots_by_title(tp=[1, 0, 0], fp=[0, 1, 0], fn=[0, 0, 1], score=[7.0, 3.0, None])
    assert list(found) == ["Precision and recall"]
    assert found["Precision and recall"].curves[0].x == [0.5, 0.5]


def test_rank_histogram_says_how_many_were_not_ranked():
    report = Evaluator.evaluate_ranked([("a", ["y", "x"])], [("a", "x"), ("b", "z")])
    (histogram,) = plots.plots_of(report)
    assert (histogram.buckets, histogram.frequency) == ([1, 2, 3], [0, 1])
    assert "1 not ranked" in histogram.x_label


def test_confusion_counts_each_judgement_once():
    found = plots_by_title(gold_label=["A", "A", None, None], predicted_label=["A", "B", "B", None])
    assert found["Confusion"].labels == ["A", "B", "(none)"]
    assert found["Confusion"].matrix == [[1, 1, 0], [0, 0, 0], [0, 1, 0]]


@pytest.mark.parametrize(
    "make",
    [
        lambda: plots.Curve([1], [1, 2]),
        lambda: plots.BarPlot("t", "x", "y", ["a"], []),
        lambda: plots.Histogram("t", "x", "y", [0, 1], [1, 2]),
        lambda: plots.Histogram("t", "x", "y", [1, 0], [1]),
        lambda: plots.ConfusionMatrix("t", ["a"], [[1, 2]]),
    ],
)
def test_misshapen_plots_are_refused(make):
    with pytest.raises(LinkwrightError):
        make()
