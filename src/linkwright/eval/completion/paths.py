"""Path recall, and local and global interpretability (Lv et al. 2021, BIMR)."""

import math
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Protocol

import polars as pl

from linkwright.core.errors import LinkwrightError, require_positive, warn
from linkwright.core.paths import Hop, Path, path_text
from linkwright.core.system.files import PathLike
from linkwright.core.system.progress import track
from linkwright.eval.completion.path_graph import PathGraph
from linkwright.eval.completion.path_scores import RuleScores, Scored, origin_of
from linkwright.eval.metric import Metric, ratio
from linkwright.eval.report import EvaluationReport
from linkwright.formats.completion.facts import Triples, triple_table
from linkwright.formats.completion.path_files import StoredPaths, read_paths

MAX_PATHS = 128

_BOUND_HOPS = 3
_EXAMPLES = 3
_METRICS = (
    Metric("PR", "triples reached by a valid path / triples", ("reached", "triples"), ratio),
    Metric("LI", "mean score of the top path, where reached", ("top_score", "reached"), ratio),
    Metric("GI", "PR times LI", ("top_score", "triples"), ratio),
    Metric(
        "summed",
        "sum of all valid paths' scores / triples; has no ceiling, and rewards more paths",
        ("summed_score", "triples"),
        ratio,
        bounds=(0.0, math.inf),
    ),
    Metric("best PR", "upper bound: triples that any path reaches", ("joined", "triples"), ratio),
    Metric("best LI", "LI of the best path of each of those", ("best_score", "joined"), ratio),
    Metric("best GI", "upper bound: GI of those paths", ("best_score", "triples"), ratio),
)


class PathModel(Protocol):
    """Gives paths from a head to its likely tails. Of equal scores, the earlier ranks higher."""

    def generate_paths(self, head: str, relation: str, /) -> Iterable[Path]: ...


def evaluate_paths(
    model: PathModel | PathLike,
    test: Triples,
    *,
    train: Triples | None = None,
    rules: Scored | None = None,
    max_paths: int = MAX_PATHS,
) -> EvaluationReport:
    """Score how often a model's paths reach the test triples' tails, and how much sense they make.

    Args:
        model: Or a JSON Lines file of its paths.
        train: The graph that every hop must lie in.
        rules: What each rule, and so each path, scores: a `RuleSet`, a file of mined or
            annotated rules, or `{(relation, ((relation, inverse), ...)): score}`.
        max_paths: Only so many of a query's top-ranked paths count, valid or not.
    """
    if train is None or rules is None:
        raise LinkwrightError(
            "paths need the training triples (--train) and the rules' scores (--rules)"
        )
    require_positive("max_paths", max_paths)
    generator = read_paths(model) if isinstance(model, str | os.PathLike) else model
    tested, trained = triple_table(test, "test", held_out=True), triple_table(train, "train")
    if tested.is_empty():
        raise LinkwrightError("test: there are no triples")
    graph, scores = PathGraph(trained), RuleScores(rules, set(trained["relation"].unique()))
    queries = tested.group_by("head", "relation", maintain_order=True).agg("tail").rows()
    tally = _Tally(graph, scores)
    for head, relation, tails in track(queries, "Checking paths"):
        tally.add(head, relation, tails, generator.generate_paths(head, relation), max_paths)
    hops = max(_BOUND_HOPS, scores.longest, tally.longest)
    report = EvaluationReport.from_outcomes(
        _with_bounds(tally, hops), _METRICS, counts={**tally.counts, "max_paths": max_paths}
    )
    notes = [
        f"Only the {max_paths:,} top-ranked paths of each tail query count. The upper bounds are "
        f"over all paths of up to {hops} hops.",
        *scores.notes(origin_of(generator)),
        f"Warning: never read LI without PR. LI is over the {report.metrics['PR']:.1%} of triples "
        "that were reached, and a model can raise it by reaching fewer.",
        *(f"An invalid path: {example}" for example in tally.invalid[:_EXAMPLES]),
    ]
    for problem in _problems(generator, scores, tested, trained):
        warn(problem)
        notes.append(f"Warning: {problem}.")
    return report.with_notes(*notes)


def ranked_paths(paths: Iterable[Path]) -> list[Path]:
    """Return the distinct paths, best first."""
    given = list(paths)
    if not all(isinstance(path, Path) and not math.isnan(path.score) for path in given):
        raise LinkwrightError("generate_paths must give Path objects whose scores are numbers")
    distinct: dict[tuple[Hop, ...], Path] = {}
    for path in sorted(given, key=lambda path: -path.score):
        distinct.setdefault(tuple(path.hops), path)
    return list(distinct.values())


def times_100(report: EvaluationReport) -> EvaluationReport:
    """Return the report as tables show it: each path metric times 100, and named so."""
    metrics = [
        replace(
            metric,
            name=f"{name} x100",
            formula=lambda part, whole: 100 * ratio(part, whole),
            bounds=(0.0, 100 * metric.bounds[1]),
        )
        if metric in _METRICS
        else metric
        for name, metric in report.definitions.items()
    ]
    return EvaluationReport.from_outcomes(
        report.outcomes, metrics, counts=report.counts, notes=report.notes
    )


class _Tally:
    """Each test triple's outcome, and what became of the paths."""

    def __init__(self, graph: PathGraph, scores: RuleScores) -> None:
        self.graph, self.scores = graph, scores
        self.rows: list[dict[str, Any]] = []
        self.invalid: list[str] = []
        self.longest = 0
        names = "triples", "reached", "counted_paths", "unscored_paths", "unscored_top_paths"
        others = "paths_to_other_entities", "invalid_paths", "paths_over_limit"
        self.counts = Counter(dict.fromkeys(names + others, 0))

    def add(
        self, head: str, relation: str, tails: Sequence[str], given: Iterable[Path], limit: int
    ) -> None:
        paths = ranked_paths(given)
        valid: dict[str, list[Path]] = {tail: [] for tail in tails}
        invalid = []
        claimed: set[str] = set()
        for path in paths[:limit]:
            if fault := self._fault(head, path):
                invalid.append(f"{path_text(path)} ({fault})")
                claimed.update(hop.end for hop in path.hops[-1:])
            elif path.hops[-1].end in valid:
                valid[path.hops[-1].end].append(path)
                self.longest = max(self.longest, len(path.hops))
            else:
                self.counts["paths_to_other_entities"] += 1
        self.invalid += invalid
        self.counts.update(invalid_paths=len(invalid), paths_over_limit=len(paths[limit:]))
        for tail, found in valid.items():
            scores = [self.scores.get(relation, path.body) for path in found]
            self.counts.update(
                triples=1,
                reached=int(bool(found)),
                counted_paths=len(found),
                unscored_paths=scores.count(None),
                unscored_top_paths=scores[:1].count(None),
            )
            self.rows.append(
                {
                    "source_id": f"{head} {relation} ?",
                    "target_id": tail,
                    "head": head,
                    "relation": relation,
                    "outcome": "correct" if found else "invalid" if tail in claimed else "missed",
                    "reached": int(bool(found)),
                    "top_path": path_text(found[0]) if found else None,
                    "top_score": scores[0] or 0.0 if found else 0.0,
                    "summed_score": math.fsum(score or 0.0 for score in scores),
                    "invalid_paths": "\n".join(invalid) or None,
                }
            )

    def _fault(self, head: str, path: Path) -> str | None:
        if not path.hops:
            return "it has no hops"
        at = head
        for number, hop in enumerate(path.hops, 1):
            if hop.start != at:
                return f"hop {number} does not start at {at}"
            if not self.graph.has(hop):
                return f"hop {number} is not in the training graph"
            at = hop.end
        return None


def _with_bounds(tally: _Tally, hops: int) -> pl.DataFrame:
    graph = tally.graph
    for row in track(tally.rows, "Finding the best paths"):
        head, tail = row["head"], row["target_id"]
        joined = graph.within(hops, head, tail)
        row["joined"] = int(joined)
        row["best_score"] = tally.scores.best(graph, head, row["relation"], tail) if joined else 0.0
        row["seen"] = "seen" if head in graph and tail in graph else "unseen"
    texts = dict.fromkeys(("top_path", "invalid_paths"), pl.String)
    outcomes = pl.DataFrame(tally.rows, schema_overrides=texts)
    return outcomes.with_columns(unit="source_id", triples=pl.lit(1, pl.Int64))


def _problems(
    model: PathModel, scores: RuleScores, tested: pl.DataFrame, trained: pl.DataFrame
) -> list[str]:
    problems = []
    if scorer := scores.circularity(origin_of(model)):
        problems.append(
            f"circular: the paths are scored by {scorer}, which inflates LI and GI; "
            "use annotations, or rules mined on other triples"
        )
    if not scores.covers(tested["relation"].unique()):
        problems.append("no rule scores any of the test's relations, so every path scores 0")
    if leaked := tested.join(trained, on=trained.columns, how="semi").height:
        problems.append(f"test triples that are also training triples, which flatters: {leaked:,}")
    if isinstance(model, StoredPaths):
        asked = set(tested.select("head", "relation").iter_rows())
        if absent := len(asked - model.paths.keys()):
            problems.append(f"test queries that have no line, counted as missed: {absent:,}")
        if unasked := len(model.paths.keys() - asked):
            problems.append(f"queries that are not in the test, and were left out: {unasked:,}")
    return problems
