"""Reports as plain text for a terminal, and their errors for JSON."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import polars as pl
from rich.cells import cell_len

from linkwright.eval.report import EvaluationReport
from linkwright.eval.spans.labels import label_scores

# Control characters, line separators, and the marks that reorder the text around them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_WIDEST_PADDING = 72
_ERROR_COLUMNS = (
    *("outcome", "source_id", "target_id", "relation", "rank", "score", "probability"),
    *("source_label", "target_label", "first_id", "first_label", "predicted", "answers"),
    *("source", "id", "cluster", "gold_cluster"),
)
_SPAN_ERROR_COLUMNS = (
    *("outcome", "document", "start", "end", "type", "gold_label", "predicted_label", "score"),
    *("head_start", "head_end", "head_label", "head_id"),
    *("tail_start", "tail_end", "tail_label", "tail_id", "before", "mention", "after"),
)
_CONTEXT_WIDTH = 30


def printable(text: str) -> str:
    r"""Spell out the characters that a terminal would obey instead of show.

    >>> print(printable("a\x1b[2J\n"))
    a\x1b[2J\n
    """
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def text_table(rows: Sequence[Sequence[object]], *, right: Collection[int] = ()) -> str:
    """Line up rows, the header first. Nothing is cut: a long cell pushes its own row along.

    Args:
        right: The positions of the columns to align on the right.
    """
    cells = [[printable(_cell(value)) for value in row] for row in rows]
    widths = [
        min(max(map(cell_len, column)), _WIDEST_PADDING) for column in zip(*cells, strict=True)
    ]

    def padded(position: int, text: str) -> str:
        padding = " " * (widths[position] - cell_len(text))
        return padding + text if position in right else text + padding

    return "\n".join("  ".join(padded(*cell) for cell in enumerate(row)).rstrip() for row in cells)


def format_details(report: EvaluationReport) -> str:
    """Return any scores by label, then the counts and the notes."""
    table = ""
    if len(labels := label_records(report)) > 1:
        by_label = [list(labels[0]), *(list(row.values()) for row in labels)]
        table = f"{text_table(by_label, right=range(1, len(labels[0])))}\n\n"
    counts = ", ".join(f"{name.replace('_', ' ')} {n:,}" for name, n in report.counts.items())
    return table + "\n".join(printable(line) for line in (counts, *report.notes) if line)


def label_records(report: EvaluationReport) -> list[dict[str, Any]]:
    """Return a row of scores for each label, where labels were judged, ready for JSON."""
    return label_scores(report).to_dicts() if "macro_f1" in report.metrics else []


def error_table(report: EvaluationReport) -> pl.DataFrame:
    """Return the errors with the columns that a person reads, each source's rows together."""
    errors = report.errors()
    if "predicted_label" in errors.columns:
        return errors.select(name for name in _SPAN_ERROR_COLUMNS if name in errors.columns)
    if "source_id" in errors.columns:
        errors = errors.sort("source_id", maintain_order=True)
    return errors.select(name for name in _ERROR_COLUMNS if name in errors.columns)


def error_records(report: EvaluationReport) -> list[dict[str, Any]]:
    """Return the errors ready for JSON, which has no way to write an infinite score."""
    floats = pl.col(pl.Float64)
    return error_table(report).with_columns(pl.when(floats.is_finite()).then(floats)).to_dicts()


def format_errors(report: EvaluationReport) -> str:
    """Return the errors as a table, without the columns that would say nothing."""
    errors = error_table(report)
    if errors.is_empty():
        return "No errors."
    if "predicted_label" in errors.columns:
        errors = _in_context(errors)
    elif "predicted" in errors.columns:
        errors = errors.with_columns(pl.col("predicted", "answers").list.join(" "))
    elif "answers" in errors.columns:
        answers = pl.col("answers")
        errors = errors.with_columns(pl.when(answers.list.len() > 1).then(answers.list.join(" | ")))
    if "rank" in errors.columns:
        errors = errors.with_columns(pl.col("rank").round(2).cast(pl.String).str.strip_suffix(".0"))
    errors = errors.select(column for column in errors if column.is_not_null().any())
    return text_table([errors.columns, *errors.rows()])


def _in_context(errors: pl.DataFrame) -> pl.DataFrame:
    """Fold the columns of spans into few enough for a terminal, with the span in brackets."""
    # A wrong row with both labels also tells of the gold span that it missed.
    if errors["gold_label"].is_not_null().any():
        errors = errors.filter((pl.col("outcome") != "missed") | pl.col("gold_label").is_not_null())
    shown = ["outcome", "document", pl.format("{}-{}", "start", "end").alias("span")]
    if "head_start" in errors.columns:
        shown[-1] = pl.format(
            "{}-{} → {}-{}", "head_start", "head_end", "tail_start", "tail_end"
        ).alias("spans")
    shown += [pl.col("gold_label").alias("gold"), pl.col("predicted_label").alias("predicted")]
    if "before" in errors.columns:
        before, after = (
            pl.col("before").str.tail(_CONTEXT_WIDTH),
            pl.col("after").str.head(_CONTEXT_WIDTH),
        )
        shown.append(pl.format("{}[{}]{}", before, "mention", after).alias("text"))
    elif "mention" in errors.columns:
        shown.append(pl.col("mention").alias("text"))
    return errors.select(shown)


def _cell(value: object) -> str:
    if value is None:
        return "-"
    return f"{value:.4f}" if isinstance(value, float) else str(value)
