"""Benchmark results as plain text, Markdown and JSON."""

import json
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

from linkwright.eval.harness.runs import BenchmarkResult
from linkwright.eval.text import printable, text_table

_FORMAT_VERSION = 1
_NAME_COLUMNS = ("Tier", "Linker", "Dataset")
# An underscore between two letters or digits is plain text in Markdown.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~#$]|(?<![^\W_])_|_(?![^\W_])")
_INTERVAL_NOTE = "In brackets: 95% intervals."


def format_table(results: Iterable[BenchmarkResult]) -> str:
    """Return a table for each task, with its notes and failures below. `-` is a missing value."""
    sections = []
    for task, group in _by_task(results).items():
        rows = _rows(group)
        table = text_table(rows, right=range(len(_NAME_COLUMNS), len(rows[0])))
        notes = "\n".join(map(printable, _notes(group)))
        sections.append(f"{printable(task)}\n{table}\n\n{notes}".rstrip())
    return "\n\n".join(sections)


def format_markdown(results: Iterable[BenchmarkResult]) -> str:
    """Return what `format_table` does, as Markdown."""
    sections = []
    for task, group in _by_task(results).items():
        header, *body = ([_escaped(cell) for cell in row] for row in _rows(group))
        rule = ["---" if i < len(_NAME_COLUMNS) else "---:" for i in range(len(header))]
        table = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *body))
        notes = "\n".join(f"- {_escaped(note)}" for note in _notes(group))
        sections.append(f"## {_escaped(task)}\n\n{table}\n\n{notes}".rstrip())
    return "\n\n".join(sections)


def format_json(results: Iterable[BenchmarkResult]) -> str:
    """Return one JSON object: `format_version`, and `results` in order."""
    records = [_record(result) for result in results]
    return json.dumps({"format_version": _FORMAT_VERSION, "results": records}, indent=2)


def _by_task(results: Iterable[BenchmarkResult]) -> dict[str, list[BenchmarkResult]]:
    groups: dict[str, list[BenchmarkResult]] = {}
    for result in results:
        groups.setdefault(result.run.task, []).append(result)
    return groups


def _rows(results: Sequence[BenchmarkResult]) -> list[list[str]]:
    metrics = dict.fromkeys(name for result in results for name in result.metrics)
    rows = [[*_NAME_COLUMNS, *metrics, "Seconds", "LLM calls", "Peak MiB"]]
    for result in results:
        run, calls, peak = result.run, result.llm_calls, result.peak_bytes
        rows.append(
            [
                *(run.tier, run.linker, run.dataset),
                *(_figure(result, name) for name in metrics),
                f"{result.seconds:.2f}" if result.error is None else "failed",
                "-" if calls is None else str(calls),
                "-" if peak is None else f"{peak / 2**20:.0f}",
            ]
        )
    return rows


def _figure(result: BenchmarkResult, name: str) -> str:
    value = result.metrics.get(name)
    if value is None or math.isnan(value):
        return "-"
    if name not in result.intervals:
        return f"{value:.3f}"
    low, high = result.intervals[name]
    return f"{value:.3f} ({low:.3f}, {high:.3f})"


def _notes(results: Sequence[BenchmarkResult]) -> list[str]:
    """Give each note once, after the names of the rows that it is about."""
    rows_of: dict[str, list[tuple[str, str]]] = {}
    for result in results:
        for note in result.report.notes if result.report else ():
            rows_of.setdefault(note, []).append((result.run.linker, result.run.dataset))
    finished = {(r.run.linker, r.run.dataset) for r in results if r.error is None}
    notes = sorted((_subject(rows, finished), note) for note, rows in rows_of.items())
    lines = [f"{subject}: {note}" if subject else note for subject, note in notes]
    if any(result.intervals for result in results):
        lines.insert(0, _INTERVAL_NOTE)
    failed = (result for result in results if result.error is not None)
    return [*lines, *(f"{r.run.linker} on {r.run.dataset} failed: {r.error}" for r in failed)]


def _subject(rows: list[tuple[str, str]], everyone: set[tuple[str, str]]) -> str:
    if set(rows) == everyone:
        return ""
    subjects = [", ".join(f"{linker} on {dataset}" for linker, dataset in rows)]
    for part in 1, 0:  # datasets, then linkers
        names = dict.fromkeys(row[part] for row in rows)
        if set(rows) == {row for row in everyone if row[part] in names}:
            subjects.append(", ".join(names))
    return min(subjects, key=len)


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))


def _record(result: BenchmarkResult) -> dict[str, Any]:
    run, report = result.run, result.report
    return {
        "task": run.task,
        "tier": run.tier,
        "linker": run.linker,
        "dataset": run.dataset,
        "metrics": {name: _finite(value) for name, value in result.metrics.items()},
        "intervals": {name: list(map(_finite, ends)) for name, ends in result.intervals.items()},
        "seconds": result.seconds,
        "llm_calls": result.llm_calls,
        "peak_bytes": result.peak_bytes,
        "counts": {name: int(n) for name, n in report.counts.items()} if report else {},
        "notes": list(report.notes) if report else [],
        "error": result.error,
    }


def _finite(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None
