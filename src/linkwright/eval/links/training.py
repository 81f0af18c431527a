"""Which items the training data had already shown."""

from dataclasses import replace

import polars as pl

from linkwright.core.errors import InputError
from linkwright.core.system.files import PathLike
from linkwright.eval.report import EvaluationReport
from linkwright.formats import read_links
from linkwright.formats.annotated.files import read_annotations
from linkwright.formats.lexical.sense_keys import read_sense_keys


def with_seen(report: EvaluationReport, train: PathLike, kind: str) -> EvaluationReport:
    """Add the column `seen`, which is `seen` or `unseen`.

    A source is seen if a training link has it, or one of its gold targets. A span is seen if its
    text is marked in the training data, whatever the case, and a relation if both its ends are.
    """
    if kind == "paths":  # scored against the training graph, so they have the column
        return report
    outcomes = report.outcomes
    if "source_id" in outcomes.columns and kind == "mentions":
        seen = _seen_mentions(outcomes, train)
    elif "source_id" in outcomes.columns:
        read = read_sense_keys if kind == "senses" else read_links
        seen = _seen_links(outcomes, read(train))
    else:
        seen = _seen_texts(outcomes, train)
    word = pl.when(seen).then(pl.lit("seen")).otherwise(pl.lit("unseen"))
    return replace(report, outcomes=outcomes.with_columns(seen=word))


def _seen_links(outcomes: pl.DataFrame, links: pl.DataFrame) -> pl.Expr:
    targets = links["target_id"].drop_nulls().implode()
    if "target_id" in outcomes.columns:
        known = pl.col("target_id").is_in(targets) & (pl.col("outcome") != "wrong")
    else:
        known = pl.lit(False)
    if "answers" in outcomes.columns:
        listed = outcomes.select("source_id", "answers").explode("answers")
        sources = listed.filter(pl.col("answers").is_in(targets))["source_id"]
        known |= pl.col("source_id").is_in(sources.implode())
    known |= pl.col("source_id").is_in(links["source_id"].implode())
    return known.any().over("source_id")


def _seen_mentions(outcomes: pl.DataFrame, train: PathLike) -> pl.Expr:
    marked = read_links(train).get_column("mention", default=None)
    if marked is None or "mention" not in outcomes.columns:
        raise InputError(train, "cannot tell what was seen without the mentions' texts")
    return pl.col("mention").str.to_lowercase().is_in(marked.str.to_lowercase().implode())


def _seen_texts(outcomes: pl.DataFrame, train: PathLike) -> pl.Expr:
    annotations = read_annotations(train)
    if "head_id" in outcomes.columns and outcomes["start"].is_null().all():
        concepts = pl.concat(annotations.relations.select("head_id", "tail_id").get_columns())
        return pl.all_horizontal(pl.col("head_id", "tail_id").is_in(concepts.implode()))
    content = "tokens" if annotations.unit == "tokens" else "text"
    documents = dict(annotations.documents.select("document", content).drop_nulls().iter_rows())
    places = annotations.spans.select("document", "start", "end").drop_nulls().iter_rows()
    marked = (documents[name][start:end] for name, start, end in places if name in documents)
    texts = pl.Series([m if isinstance(m, str) else " ".join(m) for m in marked], dtype=pl.String)
    if texts.is_empty():
        raise InputError(train, "it marks no text, so nothing can count as seen")
    if "mention" not in outcomes.columns:
        raise InputError(train, "cannot tell what was seen: the scored files hold no text")
    ends = [pl.col("mention")]
    if "head_start" in outcomes.columns:
        ends = [_argument(end, annotations.unit) for end in ("head", "tail")]
    known = texts.str.to_lowercase().implode()
    return pl.all_horizontal(text.str.to_lowercase().is_in(known) for text in ends)


def _argument(end: str, unit: str) -> pl.Expr:
    """Cut one end's text from a relation's `mention`, which runs across both."""
    start, text = pl.col(f"{end}_start"), pl.col("mention")
    place = start - pl.col("start"), pl.col(f"{end}_end") - start
    if unit == "tokens":
        return text.str.split(" ").list.slice(*place).list.join(" ")
    return text.str.slice(*place)
