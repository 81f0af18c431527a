"""Test suites: one model over named slices of samples, with metrics of your own.

The names follow Kolena's `kolena.workflow`. Everything runs locally.
"""

from linkwright.eval.plots import (
    AxisConfig,
    BarPlot,
    ConfusionMatrix,
    Curve,
    CurvePlot,
    Histogram,
    Plot,
)
from linkwright.eval.suites.cases import (
    DataObject,
    GroundTruth,
    Inference,
    Model,
    TestCase,
    TestSample,
    TestSuite,
)
from linkwright.eval.suites.evaluators import (
    BasicEvaluatorFunction,
    EvaluationResults,
    EvaluatorConfiguration,
    SuiteEvaluator,
    TestCases,
    no_op_evaluator,
)
from linkwright.eval.suites.metrics import MetricsTestCase, MetricsTestSample, MetricsTestSuite
from linkwright.eval.suites.ready_links import LinkEvaluator, RankEvaluator
from linkwright.eval.suites.ready_spans import RelationEvaluator, SpanEvaluator
from linkwright.eval.suites.results import SuiteRun
from linkwright.eval.suites.runner import test
from linkwright.eval.suites.thresholds import F1OptimalThreshold, FixedThreshold

__all__ = [
    "AxisConfig",
    "BarPlot",
    "BasicEvaluatorFunction",
    "ConfusionMatrix",
    "Curve",
    "CurvePlot",
    "DataObject",
    "EvaluationResults",
    "EvaluatorConfiguration",
    "F1OptimalThreshold",
    "FixedThreshold",
    "GroundTruth",
    "Histogram",
    "Inference",
    "LinkEvaluator",
    "MetricsTestCase",
    "MetricsTestSample",
    "MetricsTestSuite",
    "Model",
    "Plot",
    "RankEvaluator",
    "RelationEvaluator",
    "SpanEvaluator",
    "SuiteEvaluator",
    "SuiteRun",
    "TestCase",
    "TestCases",
    "TestSample",
    "TestSuite",
    "no_op_evaluator",
    "test",
]
