import runpy
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy import stats

from linkwright.core.errors import LinkwrightError
from linkwright.eval.links.evaluator import Evaluator
from linkwright.eval.metric import Metric, ratio
from linkwright.eval.report import EvaluationReport
from linkwright.eval.stats.comparison import compare
from linkwright.eval.stats.confidence import intervals
from linkwright.eval.stats.paired import holm
from linkwright.eval.stats.slicing import slices

MEAN = Metric("mean", "", ("value", "n"), ratio)


def report_of(values, units=None, metric=MEAN, **columns):
    units = range(len(values)) if units is None else units
    rows = pl.DataFrame(
        {"unit": list(map(str, units)), "value": np.array(values, float), **columns}
    )
    outcome = pl.when(value=1).then(pl.lit("correct")).otherwise(pl.lit("wrong"))
    return EvaluationReport.from_outcomes(rows.with_columns(n=1, outcome=outcome), [metric])


def paired(a, b, **options):
    return compare({"a": report_of(a, **options), "b": report_of(b, **options)}).tests[0]


@pytest.mark.parametrize("right", [0, 3, 150, 299, 300])
def test_a_share_agrees_with_wilson(right):
    expected = stats.binomtest(right, 300).proportion_ci(method="wilson")
    assert intervals(report_of(np.arange(300) < right))["mean"] == pytest.approx(expected, abs=3e-3)


@pytest.mark.parametrize("size", [200, 3000])
def test_a_mean_agrees_with_scipys_bootstrap(size):
    values = np.random.default_rng(0).beta(2, 3, size)
    low, high = stats.bootstrap(
        [values], np.mean, n_resamples=2000, method="percentile", rng=np.random.default_rng(1)
    ).confidence_interval
    assert intervals(report_of(values))["mean"] == pytest.approx((low, high), abs=(high - low) / 12)


def test_documents_widen_the_interval_and_one_says_nothing():
    values = np.repeat([1, 0, 1, 1, 0, 1], 50)
    low, high = intervals(report_of(values, np.arange(300) // 50))["mean"]
    assert high - low > 5 * np.ptp(intervals(report_of(values))["mean"])
    assert intervals(report_of(values, ["d"] * 300)) == {"mean": (0, 1)}
    assert intervals(Evaluator.evaluate_pairs([], []))["f1"] == (0, 1)


def test_the_order_of_rows_changes_nothing():
    report = report_of(np.random.default_rng(0).random(1500))
    turned = replace(report, outcomes=report.outcomes.reverse())
    assert intervals(report) == intervals(turned) != intervals(report, seed=1)


@pytest.mark.parametrize(("fixed", "broken"), [(0, 6), (12, 5), (9, 9), (330, 280)])
def test_right_or_wrong_items_agree_with_the_sign_test(fixed, broken):
    test = paired([0] * fixed + [1] * (broken + 7), [1] * fixed + [0] * broken + [1] * 7)
    expected = stats.binomtest(fixed, fixed + broken).pvalue
    assert test.p_value == pytest.approx(expected, abs=1e-9 if fixed < 100 else 6e-3)
    assert (test.wins, test.ties, test.losses) == (fixed, 7, broken)


@pytest.mark.parametrize("seed", range(4))
def test_f1_agrees_with_scipys_exact_permutation_test(seed):
    random = np.random.default_rng(seed)
    gold = [(f"e{n}", "right") for n in range(11)]
    a, b = random.integers(0, 3, (2, 11))

    def f1(answers, axis):
        return 2 * (answers == 0).sum(axis) / ((answers < 2).sum(axis) + 11)

    def scored(answers):
        links = [(f"e{n}", ["right", "other"][k]) for n, k in enumerate(answers) if k < 2]
        return Evaluator.evaluate_pairs(links, gold)

    expected = stats.permutation_test(
        (a, b), lambda x, y, axis: f1(y, axis) - f1(x, axis), permutation_type="samples"
    )
    [test] = compare({"a": scored(a), "b": scored(b)}, metrics=["f1"]).tests
    assert (test.difference, test.p_value) == pytest.approx((expected.statistic, expected.pvalue))


@pytest.mark.parametrize("size", [300, 2500])
def test_many_different_units_agree_with_the_t_test(size):
    a, b = np.random.default_rng(3).random((2, size))
    expected, test = stats.ttest_rel(b, a), paired(a, b)
    low, high = expected.confidence_interval()
    assert test.p_value == pytest.approx(expected.pvalue, abs=0.03)
    assert test.interval == pytest.approx((low, high), abs=(high - low) / 15)


def test_holm_and_the_verdicts():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    worse, better = [0] * 6, [1] * 6
    assert paired(worse, better).verdict == "better"
    assert paired(worse, better, metric=replace(MEAN, higher_is_better=False)).verdict == "worse"
    three = compare({"a": report_of(worse), "b": report_of(better), "c": report_of(worse)})
    assert [(t.p_adjusted, t.verdict) for t in three.tests] == [
        (pytest.approx(1 / 16), "unclear"),
        (1, "unclear"),
    ]
    with pytest.raises(LinkwrightError, match="at least two"):
        compare({"a": report_of(worse)})


def test_slices_of_lists_and_of_many_numbers():
    tagged = report_of([1, 0, 1], tags=[["x", "y"], ["y"], []])
    found = [(s.value, s.size, s.report.metrics["mean"]) for s in slices(tagged, ["tags"])]
    assert found == [("x", 1, 1), ("y", 2, 0.5), ("(none)", 1, 1)]
    priced = slices(report_of(np.ones(100), price=np.arange(100)), ["price"])
    assert [(s.value, s.size) for s in priced] == [
        (f"{n} to {n + 19}", 20) for n in range(0, 99, 20)
    ]


@pytest.mark.parametrize(("units", "clustered"), [(100, False), (12, True)])
def test_simulated_coverage_and_false_alarms(root, units, clustered):
    simulation = runpy.run_path(str(root / "benchmarks" / "statistics_simulation.py"))
    design = simulation["Design"](units, 0.8, clustered)
    assert all(0.93 <= share <= 0.97 for share in simulation["coverage"](design, 1000).values())
    assert simulation["false_alarms"](design, 150)[0] <= 0.06
