"""Ranks against PyKEEN and ranx, on seeded random cases."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import polars as pl
import pytest

from linkwright.eval.links.evaluator import Evaluator
from linkwright.eval.links.exhaustive import rank_scores

PYKEEN = """
import torch
from pykeen.evaluation.ranks import Ranks
from pykeen.metrics.ranking import HitsAtK, InverseHarmonicMeanRank

def answer(scores, gold):
    scores = torch.tensor(scores)
    found = Ranks.from_scores(scores[range(len(gold)), gold][:, None], scores)
    metrics = [HitsAtK(1), HitsAtK(5), HitsAtK(10), InverseHarmonicMeanRank()]
    return {
        ties: (ranks.tolist(), [float(metric(ranks.numpy())) for metric in metrics])
        for ties in ("optimistic", "realistic", "pessimistic")
        for ranks in [getattr(found, ties)]
    }
"""
RANX = """
import ranx

def answer(run, qrels):
    names = ["hit_rate@1", "hit_rate@5", "hit_rate@10", "mrr"]
    scores = ranx.evaluate(ranx.Qrels(qrels), ranx.Run(run), names, make_comparable=True)
    return [float(scores[name]) for name in names]
"""


@pytest.fixture
def ask(unavailable, tmp_path):
    """Run a peer in its own process, with no compilation and its caches in a scratch folder."""

    def run(peer, code, cases):
        if find_spec(peer) is None:
            unavailable(f"needs {peer}")
        homes = dict.fromkeys(("PYSTOW_HOME", "IR_DATASETS_HOME"), str(tmp_path))
        code += "import json, sys; print(json.dumps([answer(*c) for c in json.load(sys.stdin)]))"
        printed = subprocess.check_output(
            [sys.executable, "-c", code],
            input=json.dumps(cases),
            text=True,
            env={**os.environ, **homes, "NUMBA_DISABLE_JIT": "1"},
        )
        return zip(cases, json.loads(printed.splitlines()[-1]), strict=True)

    return run


def test_pykeen_gives_the_same_ranks_under_each_tie_rule(ask):
    random = np.random.default_rng(0)
    cases = [
        (random.integers(levels, size=(30, 25)).tolist(), random.integers(25, size=30).tolist())
        for levels in (1, 2, 5, 20, 10**6)
    ]
    for (scores, answers), expected in ask("pykeen", PYKEEN, cases):
        gold = [(str(row), str(column)) for row, column in enumerate(answers)]
        for ties, (ranks, metrics) in expected.items():
            report = Evaluator.evaluate_ranked(rank_scores(scores), gold, ties=ties)
            assert report.outcomes["rank"].to_list() == ranks
            assert list(report.metrics.values()) == pytest.approx(metrics)


def test_ranx_gives_the_same_metrics_for_the_best_answer(ask):
    random = np.random.default_rng(1)

    def targets(most):
        return [f"t{i}" for i in random.permutation(25)[: random.integers(1, most + 1)]]

    cases = [
        (
            {f"q{i}": {t: random.random() for t in targets(20)} for i in range(3, 45)},
            {f"q{i}": dict.fromkeys(targets(answers), 1) for i in range(40)},
        )
        for answers in (1, 1, 2, 5)
    ]
    for (run, qrels), expected in ask("ranx", RANX, cases):
        gold = [(source, target) for source in qrels for target in qrels[source]]
        lists = {s: sorted(run[s], key=run[s].get, reverse=True) for s in run}
        rows = [(s, t, score) for s in run for t, score in run[s].items()]
        table = pl.DataFrame(rows, ["source_id", "target_id", "score"], orient="row")
        for ranking in (lists, table):
            report = Evaluator.evaluate_ranked(ranking, gold, best_answer=True)
            assert list(report.metrics.values()) == pytest.approx(expected)
