"""Running benchmarks one after another, with their time, memory and calls to a language model."""

import gc
import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, field
from typing import Protocol

from polars.exceptions import PanicException

from linkwright.core.errors import LinkwrightError, warn
from linkwright.eval.harness.memory import PeakMemory
from linkwright.eval.report import EvaluationReport
from linkwright.eval.stats.confidence import intervals

# Polars' panics are no `Exception`.
FAILURES = (Exception, PanicException)

_logger = logging.getLogger(__name__)


class CallCounter(Protocol):
    """A language-model client that counts its calls."""

    @property
    def call_count(self) -> int: ...


@dataclass(frozen=True)
class BenchmarkRun:
    """One linker on one dataset.

    Args:
        task: Runs of one task share a section of the table.
        tier: The family of the method, such as `string` or `LLM`.
        run: Links and scores. All of it is timed, so load the data beforehand.
        client: The language-model client that `run` uses. Runs may share one.
    """

    task: str
    tier: str
    linker: str
    dataset: str
    run: Callable[[], EvaluationReport]
    client: CallCounter | None = None


@dataclass(frozen=True)
class BenchmarkResult:
    """What a run scored and what it cost.

    Args:
        llm_calls: This run's share of the client's calls; `None` without a client.
        peak_bytes: The most resident memory that the process held during the run, which includes
            what it held beforehand.
        intervals: The 95% interval of each metric that derives from outcomes.
        report: What the run returned. Its notes state the protocol.
        error: Why the run failed. It then has no metrics and no report.
    """

    run: BenchmarkRun
    metrics: dict[str, float | None]
    seconds: float
    llm_calls: int | None = None
    _: KW_ONLY
    peak_bytes: int | None = None
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    report: EvaluationReport | None = field(default=None, repr=False, compare=False)
    error: str | None = None


def run_benchmarks(runs: Iterable[BenchmarkRun]) -> list[BenchmarkResult]:
    """Do each run once, in order. One that fails gives a warning and a result with `error`."""
    return [_measure(run) for run in runs]


def describe_failure(error: BaseException) -> str:
    """Say what went wrong, and log the traceback at level DEBUG."""
    _logger.debug("a benchmark failed", exc_info=error)
    if isinstance(error, LinkwrightError):
        return str(error)
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def _measure(run: BenchmarkRun) -> BenchmarkResult:
    _logger.info("running %s on %s", run.linker, run.dataset)
    gc.collect()  # or the last run's garbage would count as this one's memory
    calls_before = 0 if run.client is None else run.client.call_count
    with PeakMemory() as peak:
        started = time.perf_counter()
        report, error = _attempt(run)
        seconds = time.perf_counter() - started
    calls = None if run.client is None else run.client.call_count - calls_before
    if report is None:
        warn(f"{run.linker} on {run.dataset} failed: {error}")
        return BenchmarkResult(run, {}, seconds, calls, peak_bytes=peak.bytes, error=error)
    return BenchmarkResult(
        run,
        dict(report.metrics),
        seconds,
        calls,
        peak_bytes=peak.bytes,
        intervals=_intervals(run, report),
        report=report,
    )


def _attempt(run: BenchmarkRun) -> tuple[EvaluationReport | None, str | None]:
    try:
        report: object = run.run()
    except FAILURES as error:
        return None, describe_failure(error)
    if not isinstance(report, EvaluationReport):
        return None, f"run() must return an EvaluationReport, not {type(report).__name__}"
    return report, None


def _intervals(run: BenchmarkRun, report: EvaluationReport) -> dict[str, tuple[float, float]]:
    try:
        return intervals(report) if report.definitions and report.outcomes.height else {}
    except FAILURES as error:  # outcomes of the user's own making must not cost the figures
        warn(f"{run.linker} on {run.dataset} has no intervals: {describe_failure(error)}")
        return {}
