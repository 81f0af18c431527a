"""Choosing benchmarks and methods by name, and running each against each."""

import logging
import platform
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, partial
from importlib.metadata import version
from typing import TypeVar

import polars as pl
import psutil

from linkwright.bench.catalogue import BENCHMARKS, METHODS
from linkwright.bench.entries import Benchmark, Case, Method
from linkwright.bench.language_models import BUDGET, LLM, model_notes, with_model
from linkwright.core.errors import LinkwrightError, warn
from linkwright.core.system.files import PathLike
from linkwright.datasets.storage import altered_files, find, locate
from linkwright.eval.harness.runs import (
    FAILURES,
    BenchmarkResult,
    BenchmarkRun,
    describe_failure,
    run_benchmarks,
)
from linkwright.eval.report import EvaluationReport
from linkwright.llm import CountingLlmClient, LlmClient, create_client

T = TypeVar("T")

_logger = logging.getLogger(__name__)


def run_named(
    datasets: Sequence[str] = (),
    methods: Sequence[str] = (),
    *,
    data: PathLike | None = None,
    seed: int = 0,
    llm: str | LlmClient | None = None,
    llm_budget: int | None = None,
) -> list[BenchmarkResult]:
    """Run each method on each dataset that it suits. A run that fails has `error`.

    Args:
        datasets: Without any, all that are on this machine; nothing is then downloaded.
        methods: Without any, all but those that are slow or need an extra. `all` is every one.
        data: A folder to read the datasets from, in place of `$LINKWRIGHT_DATA` and the cache.
        seed: Draws the disguise, and whatever the protocol samples.
        llm: The model for the LLM tier, which is otherwise left out. One given by name caches
            nothing, so that its seconds are real.
        llm_budget: The most calls for one problem; by default 100.
    """
    if seed < 0:
        raise LinkwrightError(f"seed must be at least 0, not {seed}")
    everything = "all" in methods
    methods = [name for name in methods if name != "all"]
    chosen = _with_models(_choose(methods, everything), methods, llm, llm_budget)
    benchmarks = _named(datasets, BENCHMARKS, "dataset") or _at_hand(data)
    plan = {
        name: {key: method for key, method in chosen.items() if benchmark.kind in method.kinds}
        for name, benchmark in benchmarks.items()
    }
    for name in methods:
        if not any(name in suited for suited in plan.values()):
            fitting = [key for key, b in BENCHMARKS.items() if b.kind in METHODS[name].kinds]
            raise LinkwrightError(f"{name} suits none of these datasets: use {', '.join(fitting)}")
    if llm is not None and not any(m.tier == LLM for ms in plan.values() for m in ms.values()):
        raise LinkwrightError("no method here asks the model: add --method llm, on data with text")
    results = []
    for name, suited in plan.items():
        if suited:
            results += _run(name, benchmarks[name], suited, data, seed)
        elif datasets:
            warn(f"left out {name}: none of these methods suits it")
    return results


def _choose(names: Sequence[str], everything: bool) -> dict[str, Method]:
    named = _named(names, METHODS, "method")
    if everything:
        return dict(METHODS)
    return named or {name: method for name, method in METHODS.items() if not method.on_request}


def _with_models(
    methods: Mapping[str, Method],
    named: Sequence[str],
    llm: str | LlmClient | None,
    budget: int | None,
) -> dict[str, Method]:
    """Give the LLM tier its model, or leave the tier out if there is none."""
    if llm is None:
        needy = [name for name in named if methods[name].tier == LLM]
        if needy or budget is not None:
            subject = f"the {needy[0]} method" if needy else "--llm-budget"
            raise LinkwrightError(f"{subject} needs a language model (--llm)")
        return {name: method for name, method in methods.items() if method.tier != LLM}
    if budget is not None and budget < 0:
        raise LinkwrightError(f"--llm-budget must be at least 0, not {budget}")
    client = CountingLlmClient(create_client(llm, cache=False) if isinstance(llm, str) else llm)
    calls = BUDGET if budget is None else budget
    return {
        name: with_model(method, client, calls) if method.tier == LLM else method
        for name, method in methods.items()
    }


def _named(names: Sequence[str], entries: Mapping[str, T], noun: str) -> dict[str, T]:
    for name in names:
        if name not in entries:
            raise LinkwrightError(f"unknown {noun} {name!r}: use one of {', '.join(entries)}")
    return {name: entries[name] for name in names}


def _at_hand(data: PathLike | None) -> dict[str, Benchmark]:
    found = {name: entry for name, entry in BENCHMARKS.items() if find(entry.dataset, data)}
    if not found:
        raise LinkwrightError(
            "found no dataset: give their folder by --data or $LINKWRIGHT_DATA, or see "
            "`linkwright data`"
        )
    if missing := [name for name in BENCHMARKS if name not in found]:
        _logger.info("not found, so left out: %s", ", ".join(missing))
    return found


def _run(
    name: str, benchmark: Benchmark, methods: Mapping[str, Method], data: PathLike | None, seed: int
) -> list[BenchmarkResult]:
    notes = [benchmark.protocol, f"Data: {benchmark.dataset.credit}.", _conditions(seed)]

    @cache
    def load() -> Sequence[Case]:
        folder = locate(benchmark.dataset, data)
        if altered := altered_files(benchmark.dataset, folder):
            notes.append(f"Not the published data: {', '.join(altered)}.")
        return benchmark.cases(folder, seed)

    def attempt(method: Method) -> EvaluationReport:
        answers = [method.solve(case.problem) for case in load()]
        reports = [case.score(answer) for case, answer in zip(load(), answers, strict=True)]
        report = _micro_average(load(), reports)
        return report.with_notes(method.about, *model_notes(answers), *notes)

    runs = [
        BenchmarkRun(
            benchmark.task, method.tier, key, name, partial(attempt, method), method.client
        )
        for key, method in methods.items()
    ]
    try:
        load()  # once, and off the clock
    except FAILURES as error:
        cause = describe_failure(error)
        warn(f"cannot read {name}: {cause}")
        return [BenchmarkResult(run, {}, 0.0, error=cause) for run in runs]
    results = run_benchmarks(runs)
    load.cache_clear()  # or this data would count towards every later run's memory
    return results


def _micro_average(cases: Sequence[Case], reports: Sequence[EvaluationReport]) -> EvaluationReport:
    if len(reports) == 1:
        return reports[0]
    counts: Counter[str] = Counter()
    outcomes = []
    for number, (case, report) in enumerate(zip(cases, reports, strict=True)):
        counts.update(report.counts)
        unit = pl.concat_str(pl.lit(f"{number}:"), pl.col("unit"))
        outcomes.append(report.outcomes.with_columns(case=pl.lit(case.name), unit=unit))
    shared = [note for note in reports[0].notes if all(note in r.notes for r in reports)]
    return EvaluationReport.from_outcomes(
        pl.concat(outcomes, how="diagonal_relaxed"),
        reports[0].definitions.values(),
        counts=counts,
        notes=[*shared, f"Micro-averaged over {len(reports)} cases."],
    )


def _conditions(seed: int) -> str:
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"Linkwright {version('linkwright')}, seed {seed}, one run each, "
        f"on {pl.thread_pool_size()} cores ({platform.machine()}, {memory:.0f} GiB). "
        "Seconds leave out reading the data; peak memory is the whole process's."
    )
