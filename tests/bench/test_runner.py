from dataclasses import replace
from functools import partial

import pytest

from linkwright.bench import run_named
from linkwright.bench.catalogue import BENCHMARKS, METHODS
from linkwright.bench.entries import Benchmark, Case, Method, Problem
from linkwright.datasets.catalogue import Dataset
from linkwright.eval.links.evaluator import Evaluator


def test_cases_are_micro_averaged(monkeypatch, tmp_path):
    def case(name, predicted, gold):
        return Case(
            Problem(predicted, None), partial(Evaluator.evaluate_pairs, ground_truth=gold), name
        )

    three = [(id_, id_) for id_ in "abc"]
    cases = [case("good", three, three), case("bad", [("a", "x")], three[:1])]
    entry = Benchmark("ea", "toys", Dataset("toy", "", "", "toy", {}), lambda *_: cases, "")
    monkeypatch.setitem(BENCHMARKS, "toy", entry)
    monkeypatch.setitem(METHODS, "echo", Method("t", ["toys"], lambda p: p.source, ""))
    (result,) = run_named(["toy"], data=tmp_path)
    assert result.metrics["f1"] == 0.75
    assert result.report.counts["gold"] == result.report.outcomes["unit"].n_unique() == 4


def test_methods_see_disguised_data_and_earn_nothing_for_known_links(shared, monkeypatch):
    seen, exact = [], METHODS["exact"]

    def spy(problem):
        seen.append(problem)
        return exact.solve(problem)

    monkeypatch.setitem(METHODS, "exact", replace(exact, solve=spy))
    (result,) = run_named(["dblp-acm-known"], ["exact"], data=shared)
    (problem,) = seen
    assert not any("/" in id_ for id_ in problem.source.ids)
    known = problem.options["known"]
    assert len(known) == pytest.approx(0.3 * 2224, rel=0.1)
    assert len(known) + result.report.counts["gold"] == 2224
    assert not set(result.report.outcomes["source_id"]) & {source for source, _ in known}


def test_thinned_abt_buy(shared):
    string, table = run_named(["abt-buy-thinned"], ["string", "table"], data=shared)
    assert table.report.counts["gold"] < 1097 / 2
    assert string.intervals["f1"][1] < table.intervals["f1"][0]
    assert table.metrics["f1"] > 0.87
