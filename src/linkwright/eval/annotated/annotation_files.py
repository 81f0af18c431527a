"""Files of annotated text, lined up and then scored as spans, relations or mentions."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from linkwright.core.annotations import Annotations
from linkwright.core.errors import InputError, warn
from linkwright.core.system.files import PathLike
from linkwright.eval.report import EvaluationReport
from linkwright.eval.spans.tasks import evaluate_mentions, evaluate_relations, evaluate_spans
from linkwright.eval.text import label_records
from linkwright.formats.annotated.files import TITLES, AnnotatedFile
from linkwright.formats.annotated.mentions import PLACE

_WITHOUT_IDS = {"conll", "gliner", "spert"}


class _LabelledReport(EvaluationReport):
    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), "labels": label_records(self)}


@dataclass(frozen=True)
class Sides:
    """Predictions and gold over the same documents, with notes on how they were read."""

    predicted: Annotations
    gold: Annotations
    formats: tuple[str, str]
    notes: tuple[str, ...] = ()

    def usual_kind(self) -> str:
        """Return the hardest task that both sides attempt, by their formats' custom."""
        if self.predicted.relations.height and self.gold.relations.height:
            return "relations"
        if self.formats[1] in ("elevant", "gsc", "nif", "aida", "zeshel"):
            return "mentions"
        # Where the spans were given, only their ids are left to judge.
        ours, theirs = (set(s.spans.select(PLACE).rows()) for s in (self.predicted, self.gold))
        return (
            "mentions"
            if ours == theirs and _has_ids(self.predicted) and _has_ids(self.gold)
            else "spans"
        )

    def noting(self, note: str) -> "Sides":
        """Return the same sides with one more note."""
        return replace(self, notes=(*self.notes, note))


def read_sides(predicted: PathLike, gold: PathLike | None, *, strict_tags: bool = False) -> Sides:
    """Read two files, or one that holds both sides."""
    if gold is None:
        ours = theirs = AnnotatedFile(predicted)
        if not ours.may_hold_both():
            raise InputError(predicted, "holds only one side: give the gold file too")
    else:
        theirs = AnnotatedFile(gold)
        ours = AnnotatedFile(predicted, fallback=theirs.format)
    sides = Sides(
        ours.parse(predicted=True, strict_tags=strict_tags),
        theirs.parse(strict_tags=strict_tags, tag_column=-2 if gold is None else -1),
        (ours.format, theirs.format),
    )
    if "conll" in sides.formats:
        if gold is None:
            sides = sides.noting("The last column is the prediction, and the one before the gold.")
        sides = sides.noting(
            "Tags are read strictly: an ill-formed run of tags is no entity."
            if strict_tags
            else "Tags are read leniently, as by conlleval: a stray I- tag begins an entity."
        )
    elif strict_tags:
        raise InputError(predicted, f"--strict-tags is for CoNLL, not {TITLES[ours.format]}")
    if _WITHOUT_IDS.intersection(sides.formats):
        sides = _by_position(sides)
    elif ours.format == "pubtator":
        sides = _with_silent_documents(sides)
    sides = _with_text_compared(sides)
    return _within_annotated_parts(sides) if theirs.format == "elevant" else sides


def as_spans(
    predicted: PathLike,
    gold: PathLike | None,
    *,
    overlap: bool = False,
    untyped: bool = False,
    strict_tags: bool = False,
    labels: Collection[str] | None = None,
) -> EvaluationReport:
    """Score the labelled spans of two files."""
    sides = read_sides(predicted, gold, strict_tags=strict_tags)
    given, wanted = _labels(sides.predicted), _labels(sides.gold)
    if sides.predicted.spans.height and not untyped:
        if not (given and wanted) and sides.gold.spans.height:
            sides, untyped = sides.noting("One side has no labels, so labels are ignored."), True
        elif wanted and given.isdisjoint(wanted):
            warn(
                f"the files share no label, having {min(given)!r:.80} and {min(wanted)!r:.80} "
                "among theirs; --untyped scores the boundaries alone"
            )
    if labels is None:
        sides, labels = _narrowed(sides)
    if _has_ids(sides.predicted) and _has_ids(sides.gold):
        linked = evaluate_mentions(sides.predicted, sides.gold, labels=labels)
        sides = sides.noting(f"With their ids too (--as mentions): {_figures(linked)}.")
    if sides.gold.relations.height and not sides.predicted.relations.height:
        sides = sides.noting("The gold has relations too, but none is predicted.")
    report = evaluate_spans(
        sides.predicted, sides.gold, overlap=overlap, untyped=untyped, labels=labels
    )
    return _finished(report, sides)


def as_relations(
    predicted: PathLike,
    gold: PathLike | None,
    *,
    strict_types: bool = False,
    labels: Collection[str] | None = None,
) -> EvaluationReport:
    """Score the relations of two files, and note the score of their entities."""
    sides = read_sides(predicted, gold)
    if not sides.gold.relations.height:
        raise InputError(sides.gold.name, "holds no relations")
    report = evaluate_relations(sides.predicted, sides.gold, strict=strict_types, labels=labels)
    if sides.predicted.spans.height and sides.gold.spans.height:
        entities = evaluate_spans(sides.predicted, sides.gold)
        sides = sides.noting(f"The entities alone (--as spans): {_figures(entities)}.")
    return _finished(report, sides)


def as_mentions(
    predicted: PathLike,
    gold: PathLike | None,
    *,
    nil: bool = False,
    labels: Collection[str] | None = None,
) -> EvaluationReport:
    """Score the spans of two files together with their ids."""
    sides = read_sides(predicted, gold)
    if labels is None:
        sides, labels = _narrowed(sides)
    report = evaluate_mentions(sides.predicted, sides.gold, nil=nil, labels=labels)
    return _finished(report, sides)


def _finished(report: EvaluationReport, sides: Sides) -> EvaluationReport:
    return _LabelledReport(**vars(report)).with_notes(*sides.notes)


def _figures(report: EvaluationReport) -> str:
    return ", ".join(f"{name} {report.metrics[name]:.4f}" for name in ("precision", "recall", "f1"))


def _labels(side: Annotations) -> set[str]:
    return set(side.spans["label"].drop_nulls().unique())


def _has_ids(side: Annotations) -> bool:
    return bool((side.spans["ids"].list.len() > 0).any())


def _narrowed(sides: Sides) -> tuple[Sides, Collection[str] | None]:
    """PubTator's taggers each find one type. Elsewhere, a label never predicted is a failure."""
    given, wanted = _labels(sides.predicted), _labels(sides.gold)
    if sides.formats[0] != "pubtator" or len(given) != 1 or not given < wanted:
        return sides, None
    left_out = sides.gold.spans.filter(pl.col("label") != min(given)).height
    note = (
        f"Only {min(given)} is predicted, so the gold's other mentions ({left_out:,}) are left "
        f"out; --labels {','.join(sorted(wanted))} counts them."
    )
    return sides.noting(note), given


def _by_position(sides: Sides) -> Sides:
    """Give each predicted document the id of the gold one in its place."""
    predicted = sides.predicted
    ours, theirs = predicted.documents, sides.gold.documents
    shared = min(ours.height, theirs.height)
    given, wanted = (side["tokens"].list.len().head(shared) for side in (ours, theirs))
    causes = []
    if ours.height != theirs.height:
        causes.append(f"it has {ours.height:,} samples, but the gold has {theirs.height:,}")
    line = None
    for row in (given != wanted).arg_true().head(1):
        causes.append(f"sample {row + 1:,} has {given[row]:,} tokens, the gold's {wanted[row]:,}")
        line = ours["line"][row] if "line" in ours.columns else None
    if causes:
        raise InputError(predicted.name, "; ".join(causes), line)
    renamed = pl.col("document").replace_strict(ours["document"], theirs["document"])
    predicted = replace(
        predicted,
        documents=ours.with_columns(renamed),
        spans=predicted.spans.with_columns(renamed),
        relations=predicted.relations.with_columns(renamed),
    )
    return replace(sides, predicted=predicted)


def _with_silent_documents(sides: Sides) -> Sides:
    """A PubTator file may be bare annotations, with no line for a document that has none."""
    ours = sides.predicted.documents
    absent = sides.gold.documents.join(ours, on="document", how="anti").select("document")
    if absent.is_empty() or ours["text"].is_not_null().any():
        return sides
    documents = pl.concat([ours, absent], how="diagonal")
    sides = replace(sides, predicted=replace(sides.predicted, documents=documents))
    return sides.noting(f"Gold documents with no prediction: {absent.height:,}.")


def _with_text_compared(sides: Sides) -> Sides:
    both = sides.predicted.documents.join(sides.gold.documents, on="document", suffix="_gold")
    changed = both.filter(
        pl.col("text").str.strip_chars_end() != pl.col("text_gold").str.strip_chars_end()
    )
    if changed.height:
        warn(
            f"{sides.predicted.name}: the text of document {changed['document'].min()!r:.80} is "
            f"not the gold's, so offsets may not agree (such documents: {changed.height:,})"
        )
    aligned = both.filter(pl.col("tokens").list.len() == pl.col("tokens_gold").list.len())
    ours, theirs = aligned["tokens"].explode(), aligned["tokens_gold"].explode()
    if differing := int((ours != theirs).sum()):
        if 2 * differing > len(ours):
            warn(
                f"most tokens of {sides.predicted.name} are not the gold's: is the order the same?"
            )
        return sides.noting(
            f"Tokens are aligned by position; {differing:,} differ from the gold's."
        )
    return sides


def _within_annotated_parts(sides: Sides) -> Sides:
    """Judge only what ELEVANT's benchmark requires, inside each article's `evaluation_span`."""
    predicted, gold = sides.predicted, sides.gold
    parts = gold.documents.select("document", "evaluation_start", "evaluation_end")
    outside = (pl.col("start") < pl.col("evaluation_start")) | (
        pl.col("end") > pl.col("evaluation_end")
    )
    spans = (
        predicted.spans.join(parts, on="document", how="left", maintain_order="left")
        .filter(~outside.fill_null(False))
        .select(predicted.spans.columns)
    )
    if dropped := predicted.spans.height - spans.height:
        sides = sides.noting(f"Predictions outside the evaluation_span are ignored: {dropped:,}.")
    place, excused = ["document", "start", "end"], pl.col("optional") | pl.col("alternative")
    required, spare = gold.spans.filter(~excused), gold.spans.filter(excused)
    if spare.height:
        spans = spans.join(spare.join(required, on=place, how="anti"), on=place, how="anti")
        sides = sides.noting(
            f"Optional and alternative gold mentions ({spare.height:,}) are left out, with the "
            "predictions of their spans. ELEVANT credits alternatives, so its figures differ."
        )
    gold = replace(gold, spans=required, documents=gold.documents.drop(parts.columns[1:]))
    return replace(sides, predicted=replace(predicted, spans=spans), gold=gold)
