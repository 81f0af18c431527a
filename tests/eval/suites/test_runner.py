import signal
import subprocess
import sys
from collections import namedtuple
from dataclasses import dataclass, make_dataclass
from datetime import datetime
from enum import Enum

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from linkwright.core.errors import InputError, LinkwrightError, LinkwrightWarning
from linkwright.eval import suites
from linkwright.eval.suites import Model, SuiteRun, TestCase, TestSuite, test
from linkwright.eval.suites.codec import Codec

PAIRS = [(number, number % 2) for number in range(6)]
SUITE = TestSuite("s", [TestCase("all", PAIRS), TestCase("low", PAIRS[:2])])


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@dataclass(frozen=True)
class Hit(suites.MetricsTestSample):
    right: bool


@dataclass(frozen=True)
class Row(suites.MetricsTestCase):
    name: str
    sampleSize: int
    share: float


@dataclass(frozen=True)
class Totals(suites.MetricsTestCase):
    accuracy: float
    rows: list[Row]


def totals(hits):
    share = sum(hit.right for hit in hits) / len(hits)
    return Totals(share, [Row("big", 1000, share)])


class ClassForm(suites.SuiteEvaluator):
    def compute_test_sample_metrics(self, test_case, inferences, configuration=None):
        return [(s, Hit((i >= configuration.threshold) == t)) for s, t, i in inferences]

    def compute_test_case_metrics(self, test_case, inferences, metrics, configuration=None):
        return totals(metrics)


def function_form(samples, truths, inferences, cases, configuration):
    hits = [
        Hit((i >= configuration.threshold) == t) for t, i in zip(truths, inferences, strict=True)
    ]
    parts = list(cases.iter(samples, truths, inferences, hits))
    return suites.EvaluationResults(
        list(zip(samples, hits, strict=True)),
        [(case, totals(own)) for case, *_, own in parts],
        [(parts[0][0], [suites.BarPlot("t", "x", "y", ["a"], [1])])],
    )


def counting(calls, name="m", **metadata):
    return Model(name, lambda sample: calls.append(sample) or sample, metadata)


def test_both_forms_agree_infer_once_and_open_again():
    calls, limits = [], [suites.FixedThreshold(1), suites.FixedThreshold(9)]
    first = test(counting(calls), SUITE, ClassForm(limits))
    second = test(counting(calls), SUITE, function_form, limits)
    assert calls == list(range(6))
    opened = SuiteRun.open(second.folder)
    for run in first, second, opened:
        assert [run.case_metrics("low", limit).accuracy for limit in limits] == [1, 0.5]
        assert run.sample_metrics("low", "threshold 9") == [(0, Hit(True)), (1, Hit(False))]
        assert run.table().equals(first.table())
    assert opened.plots("all", limits[0]) == [suites.BarPlot("t", "x", "y", ["a"], [1])]


def test_a_rows_sample_size_decides_significance():
    evaluator = ClassForm([suites.FixedThreshold(1)])
    old = test(Model("old", lambda sample: 0), SUITE, evaluator)
    new = test(Model("new", lambda sample: sample), SUITE, evaluator)
    interval = binomtest(4, 6).proportion_ci(method="wilson")
    assert new.table()["margin"][0] == pytest.approx(4 / 6 - interval.low)
    changes = new.changes(old).filter(test_case="all")
    assert changes.select("row", "significant").rows() == [(None, False), ("big", True)]


SCRIPT = """
import os, signal, sys
from dataclasses import dataclass
from linkwright.eval.suites import *
@dataclass(frozen=True)
class Square(Inference):
    value: int
def infer(sample):
    if sample == int(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)
    print(sample, flush=True)
    return Square(sample**2)
suite = TestSuite("s", [TestCase("all", [(n, None) for n in range(6)])])
test(Model("m", infer), suite, folder="run")
"""


def test_resumes_after_a_kill_and_a_torn_write(tmp_path):
    def start(fatal):
        return subprocess.run([sys.executable, "-c", SCRIPT, fatal], capture_output=True, text=True)

    assert start("4").returncode == -signal.SIGKILL
    with pytest.raises(InputError, match="did not finish"):
        SuiteRun.open("run")
    log = tmp_path / "run" / "inferences.jsonl"
    log.write_bytes(log.read_bytes()[:-9])
    assert start("-1").stdout.split() == ["3", "4", "5"]
    assert [i.value for *_, i in SuiteRun.open("run").inferences("all")] == [0, 1, 4, 9, 16, 25]


def test_nothing_stale_is_served():
    calls = []
    test(counting(calls), SUITE, folder="run")
    for other in counting(calls, "other"), counting(calls, version=2):
        with pytest.raises(InputError, match="holds a run of the model"):
            test(other, SUITE, folder="run")
    test(counting(calls), TestSuite("s", [TestCase("all", [(0, 9), (7, 1)])]), folder="run")
    assert calls[6:] == [7]
    with pytest.warns(LinkwrightWarning, match="code of 'm' has changed"):
        test(Model("m", lambda sample: -1), SUITE, folder="run")
    run = test(Model("m", lambda sample: -1), SUITE, reset=True, folder="run")
    assert run.inferences("low") == [(0, 0, -1), (1, 1, -1)]


def test_an_inference_whose_class_changed_is_made_again():
    def run(*names):
        answer = make_dataclass("Answer", names)
        return test(Model("m", lambda sample: answer(*names)), SUITE)

    kept = run("a")
    with pytest.warns(LinkwrightWarning, match="not defined as it was"):
        assert run("a", "b").inferences("low")[0][2].b == "b"
    assert kept.inferences("low")[0][2].a == "a"


def test_mistakes_are_found_before_inference():
    calls, limit = [], suites.FixedThreshold(1)
    clash = TestSuite("s", [TestCase("a", [(1, 0)]), TestCase("b", [(1, 1)])])
    for arguments, message in [
        ((SUITE, function_form), "without configurations"),
        ((SUITE, ClassForm), "an instance"),
        ((SUITE, ClassForm([limit, limit])), "2 configurations"),
        ((clash, function_form, [limit]), "second ground truth"),
        ((TestSuite("s", [TestCase("a", [(1, object())])]),), "cannot store"),
    ]:
        with pytest.raises(LinkwrightError, match=message):
            test(counting(calls), *arguments)
    assert not calls


def test_pytest_collects_none_of_the_names(tmp_path):
    (tmp_path / "test_user.py").write_text("from linkwright.eval.suites import *\n")
    command = [sys.executable, "-m", "pytest", "--collect-only", "-q", "-Werror", "test_user.py"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == pytest.ExitCode.NO_TESTS_COLLECTED, result.stdout


Colour = Enum("Colour", "RED")
Point = namedtuple("Point", "x y")
LEAVES = st.none() | st.integers() | st.floats(allow_nan=False) | st.text() | st.binary()
SPECIAL = st.sampled_from([Colour.RED, Point(1, 2), Hit(True), datetime(2020, 1, 2), np.float32(1)])
VALUES = st.recursive(
    LEAVES | SPECIAL | st.frozensets(st.integers(), max_size=1),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(LEAVES, inner),
    max_leaves=8,
)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(VALUES)
def test_values_round_trip(value):
    assert repr(Codec().decode(Codec().encode(value))) == repr(value)


@pytest.mark.parametrize("array", [np.eye(2, dtype="f4").T, np.zeros((0, 3)), np.array(["ab"])])
def test_arrays_round_trip(array):
    np.testing.assert_array_equal(Codec().decode(Codec().encode(array)), array, strict=True)


@dataclass(frozen=True)
class Place(suites.DataObject):
    start: int


@dataclass(frozen=True)
class Word(suites.TestSample):
    places: list[Place]


def test_data_objects_nest_in_samples_and_come_back():
    word, seen = Word([Place(3)]), []

    def note(samples, truths, inferences, cases):
        seen.extend(inferences)
        return suites.EvaluationResults([], [])

    evaluator: suites.BasicEvaluatorFunction = note
    suite = TestSuite("words", [TestCase("all", [(word, Place(3))])])
    test(Model("first", lambda sample: sample.places[0]), suite, evaluator)
    test(Model("first"), suite, evaluator)
    assert seen == [Place(3)] * 2
    assert word.toDict() == {"places": [{"start": 3}]}
