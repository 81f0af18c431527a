import json
import time
from types import SimpleNamespace

import numpy as np
import pytest

from linkwright.core.errors import LinkwrightWarning
from linkwright.eval.harness.runs import BenchmarkResult, BenchmarkRun, run_benchmarks
from linkwright.eval.harness.text import format_json, format_markdown, format_table
from linkwright.eval.links.evaluator import Evaluator
from linkwright.eval.report import EvaluationReport


def run(work, name="m", client=None):
    return BenchmarkRun("ea", "string", name, "d", work, client)


def result(task, linker, metrics, calls=None, dataset="d", notes=()):
    report = EvaluationReport(metrics, notes=notes)
    entry = BenchmarkRun(task, "t", linker, dataset, lambda: report)
    return BenchmarkResult(entry, metrics, 1.5, calls, report=report)


def test_each_run_is_charged_its_own_calls():
    client = SimpleNamespace(call_count=7)

    def calling(n):
        def work():
            client.call_count += n
            return EvaluationReport({"n": n})

        return work

    runs = [run(calling(2), client=client), run(calling(5)), run(calling(0), client=client)]
    results = run_benchmarks(iter(runs))
    assert [r.run for r in results] == runs
    assert [(r.metrics["n"], r.llm_calls) for r in results] == [(2, 2), (5, None), (0, 0)]


def test_failures_are_reported_and_the_rest_kept():
    gold = [(str(i), str(i)) for i in range(40)]
    scored = run(lambda: Evaluator.evaluate_pairs(gold[:20], gold))
    with pytest.warns(LinkwrightWarning, match="failed"):
        results = run_benchmarks([run(lambda: 1 / 0, "broken"), run(dict), scored])
    assert results[0].error == "ZeroDivisionError: division by zero"
    assert "not dict" in results[1].error
    low, high = results[2].intervals["recall"]
    assert low < 0.5 < high
    assert "broken on d failed: ZeroDivisionError" in format_table(results)
    assert f"0.500 ({low:.3f}, {high:.3f})" in format_table(results)


def test_an_interrupt_stops_everything():
    def interrupted():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_benchmarks([run(interrupted)])


def test_peak_memory_belongs_to_its_run():
    def holding(mib):
        def work():
            block = np.ones(mib * 2**20, np.uint8)
            time.sleep(0.2)
            return EvaluationReport({"size": block.size})

        return run(work)

    large, small, medium = (
        r.peak_bytes / 2**20 for r in run_benchmarks(map(holding, [200, 0, 100]))
    )
    assert large - small == pytest.approx(200, abs=40)
    assert medium - small == pytest.approx(100, abs=40)


def test_a_section_per_task_with_metrics_in_first_seen_order():
    results = [
        result("ea", "a", {"z": 0.5}),
        result("wsd", "b", {"f1": None}, 0),
        result("ea", "c", {"y": 0.25, "z": 1.0}, 3),
    ]
    assert [" ".join(line.split()) for line in format_table(results).splitlines()] == [
        "ea",
        "Tier Linker Dataset z y Seconds LLM calls Peak MiB",
        "t a d 0.500 - 1.50 - -",
        "t c d 1.000 0.250 1.50 3 -",
        "",
        "wsd",
        "Tier Linker Dataset f1 Seconds LLM calls Peak MiB",
        "t b d - 1.50 0 -",
    ]
    assert format_table([]) == ""


def test_a_note_stands_once_and_names_its_rows():
    results = [
        result("ea", m, {}, dataset=d, notes=("all", f"by {m}", f"of {d}", f"only {m}{d}"))
        for m in "ab"
        for d in "xy"
    ]
    lines = format_table(results).splitlines()
    for line in "all", "a: by a", "y: of y", "b on x: only bx":
        assert lines.count(line) == 1


def test_names_stay_text_and_json_stays_valid():
    results = [result("ea", "a|<b>\n", {"f1_x": np.float32(0.5), "odd": float("nan")})]
    assert r"| t | a\|\<b\>\\n | d | 0.500 | - |" in format_markdown(results)
    (record,) = json.loads(format_json(results))["results"]
    assert record["metrics"] == {"f1_x": 0.5, "odd": None}
