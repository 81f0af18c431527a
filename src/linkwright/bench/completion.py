"""The protocols and methods for completing a graph."""

from functools import partial
from pathlib import Path
from typing import Any

from linkwright.bench.entries import Benchmark, Case, Method, Problem
from linkwright.datasets.catalogue import COMPLETION, WD15K
from linkwright.datasets.completion import load_splits
from linkwright.eval.completion.path_baselines import RandomWalks, ShortestPaths
from linkwright.eval.completion.paths import evaluate_paths, times_100
from linkwright.eval.completion.ranks import evaluate_completion
from linkwright.eval.report import EvaluationReport

TRIPLES, ANNOTATED = "a graph to complete", "a graph with annotated rules"

_SHOWN = ("MRR", "Hits@1", "Hits@10", "head MRR", "tail MRR")
_DISGUISE = "triples are shuffled and entities renamed"


def _ranked_cases(folder: Path, seed: int) -> list[Case]:
    data = load_splits(folder).disguised(seed)

    def score(model: Any) -> EvaluationReport:
        report = evaluate_completion(model, data.test, train=data.train, valid=data.valid)
        shown = [report.definitions[name] for name in _SHOWN]
        return EvaluationReport.from_outcomes(
            report.outcomes, shown, counts=report.counts, notes=report.notes
        )

    return [Case(Problem(data.train, None), score)]


def _path_cases(folder: Path, seed: int) -> list[Case]:
    data = load_splits(folder).disguised(seed)
    score = partial(
        evaluate_paths, test=data.test, train=data.train, rules=folder / "interpretability.txt"
    )
    return [Case(Problem(data.train, None), lambda model: times_100(score(model)))]


def _mine(problem: Problem) -> Any:
    from linkwright.reasoning import RuleReasoner

    return RuleReasoner().fit(problem.source)


_RANKED = f"Filtered ranks of heads and tails; realistic ties; {_DISGUISE}."
COMPLETION_BENCHMARKS = {
    **{
        dataset.name: Benchmark("kg", TRIPLES, dataset, _ranked_cases, _RANKED)
        for dataset in (*COMPLETION, WD15K)
    },
    "wd15k-paths": Benchmark(
        "paths",
        ANNOTATED,
        WD15K,
        _path_cases,
        f"The paths of tail queries, scored by the annotated rules; {_DISGUISE}.",
    ),
}
COMPLETION_METHODS = {
    "rules": Method(
        "classical", [TRIPLES, ANNOTATED], _mine, "Rules mined on the training triples alone."
    ),
    "shortest-path": Method(
        "classical",
        [ANNOTATED],
        lambda problem: ShortestPaths(problem.source),
        "A shortest path to each of the relation's nearest tails.",
    ),
    "random-walk": Method(
        "classical",
        [ANNOTATED],
        lambda problem: RandomWalks(problem.source),
        "Random walks of one to three hops.",
    ),
}
