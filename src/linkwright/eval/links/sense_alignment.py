"""Aligned senses, scored as in the ELEXIS shared task (Kernerman et al., GlobaLex 2020)."""

from pathlib import Path
from typing import Any

import polars as pl

from linkwright.blocking.headwords import SameHeadword
from linkwright.core.errors import LinkwrightError, warn
from linkwright.core.system.files import PathLike
from linkwright.eval.links.inputs import PAIR
from linkwright.eval.links.pairs import PAIR_METRICS
from linkwright.eval.metric import Metric, ratio
from linkwright.eval.report import EvaluationReport
from linkwright.formats import read_entities
from linkwright.formats.io.streams import read_start
from linkwright.formats.lexical.sense_links import read_sense_links
from linkwright.formats.lexical.sense_pairs import is_pair_file, one_dictionary
from linkwright.formats.links.relations import EXACT, NONE

_ACCURACY = Metric(
    "accuracy", "pairs with the right one of five labels / pairs", ("right", "pairs"), ratio
)
_RELATION_ACCURACY = Metric(
    "relation_accuracy",
    "links with the right relation / correct links",
    ("right_link", "tp"),
    ratio,
)
_PREDICTED, _GOLD = pl.col("predicted_relation"), pl.col("gold_relation")


def holds_alignments(path: PathLike) -> bool:
    """Tell whether this is a pair file, or a table of links with the relations of senses."""
    if not Path(path).is_file():
        return False
    header, _, rest = read_start(path).lower().partition("\n")
    columns = {cell.strip('\r" ') for cell in header.replace(",", "\t").split("\t")}
    worded = any(word in rest for word in (EXACT, "broader", "narrower", "related"))
    return ({"source_id", "relation"} <= columns and worded) or is_pair_file(path)


def evaluate_alignment(
    predicted: Any, gold: Any, *, source: Any = None, target: Any = None, partial_gold: bool = False
) -> EvaluationReport:
    """Score links between senses, and their relations. An item is a pair; a unit, its headword.

    Five-way accuracy counts the pairs that are no links too. So it needs a gold that lists them,
    as a pair file does, or the two dictionaries. A link that states no relation is `exact`.

    Args:
        partial_gold: Judge only the headwords of which the gold has a pair. Without the
            dictionaries, only its sources.

    >>> gold = [("a", "x", "exact"), ("b", "x", "broader"), ("c", "x", "none")]
    >>> metrics = evaluate_alignment([("a", "x", "exact"), ("b", "x", "exact")], gold).metrics
    >>> metrics["f1"], round(metrics["accuracy"], 2)
    (1.0, 0.67)
    """
    if (source is None) != (target is None):
        raise LinkwrightError("give both dictionaries, as --source and --target, or neither")
    given = read_sense_links(predicted)
    wanted = read_sense_links(gold, given["source_id"], given["target_id"])
    given = read_sense_links(given, wanted["source_id"], wanted["target_id"])
    _check_fit(given, wanted)
    given, wanted = _labelled(given, "predicted"), _labelled(wanted, "gold")
    if is_pair_file(gold):
        rows = _by_row(given, wanted)
        ignored = given.filter(_PREDICTED != NONE).join(wanted, on=PAIR, how="anti").height
    else:
        rows = _by_pair(given, wanted, source, target)
        whole = rows.filter(_PREDICTED != NONE).height
        if partial_gold:
            rows = rows.filter(_GOLD.is_not_null().any().over("unit"))
        ignored = whole - rows.filter(_PREDICTED != NONE).height
    complete = source is not None or is_pair_file(gold) or NONE in wanted["gold_relation"]
    return _report(rows, complete, ignored)


def _check_fit(given: pl.DataFrame, wanted: pl.DataFrame) -> None:
    if given.height and wanted.height and given.join(wanted, on="source_id", how="semi").is_empty():
        warn(
            f"no link has a gold source's id: the links have {given['source_id'][0]!r:.80}, "
            f"the gold {wanted['source_id'][0]!r:.80}"
        )


def _labelled(rows: pl.DataFrame, side: str) -> pl.DataFrame:
    kept = ("probability",) if side == "predicted" else ("lemma", "pos", "source", "target")
    return rows.select(
        *PAIR,
        pl.col("relation").fill_null(EXACT).alias(f"{side}_relation"),
        *(name for name in kept if name in rows.columns),
    )


def _by_row(given: pl.DataFrame, wanted: pl.DataFrame) -> pl.DataFrame:
    """A repeated row counts again, as it does for the task's own scorer."""
    if given.select(PAIR).equals(wanted.select(PAIR)):
        rows = wanted.hstack(given.drop(PAIR))
    else:
        rows = wanted.join(_distinct(given), on=PAIR, how="left", maintain_order="left")
    names = {"lemma": "unit", "source": "source_label", "target": "target_label"}
    return rows.rename(names)


def _by_pair(given: pl.DataFrame, wanted: pl.DataFrame, source: Any, target: Any) -> pl.DataFrame:
    rows = _distinct(wanted).select(*PAIR, _GOLD)
    rows = rows.join(_distinct(given), on=PAIR, how="full", coalesce=True).sort(PAIR)
    if source is None:
        return rows.with_columns(unit="source_id")
    left = one_dictionary(read_entities(source, name="source"), "source")
    right = one_dictionary(read_entities(target, name="target"), "target")
    found = SameHeadword().candidates(left, right)
    ids = left.table["id"].gather(found.sources), right.table["id"].gather(found.targets)
    every = pl.DataFrame(dict(zip(PAIR, ids, strict=True)))
    sources = left.table.select(source_id="id", source_label="description", unit=left.names)
    targets = right.table.select(target_id="id", target_label="description")
    return (
        rows.join(every, on=PAIR, how="full", coalesce=True)
        .join(sources, on="source_id", how="left")
        .join(targets, on="target_id", how="left")
        .with_columns(pl.col("unit").fill_null(pl.col("source_id")))
        .sort(PAIR)
    )


def _distinct(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.unique(PAIR, keep="first", maintain_order=True)


def _report(rows: pl.DataFrame, complete: bool, ignored: int) -> EvaluationReport:
    said, true, right = _PREDICTED != NONE, _GOLD != NONE, _PREDICTED == _GOLD
    tests = {"tp": said & true, "fp": said & ~true, "fn": ~said & true}
    tests |= {"right": right, "right_link": right & true}
    outcomes = rows.with_columns(_PREDICTED.fill_null(NONE), _GOLD.fill_null(NONE)).with_columns(
        **{name: test.cast(pl.Int64) for name, test in tests.items()},
        pairs=pl.lit(1, pl.Int64),
        outcome=pl.when(right)
        .then(pl.lit("correct"))
        .when(~said)
        .then(pl.lit("missed"))
        .when(~true)
        .then(pl.lit("wrong"))
        .otherwise(pl.format("{}, not {}", _PREDICTED, _GOLD)),
    )
    tp, fp, fn = outcomes.select("tp", "fp", "fn").sum().row(0)
    counts = {"predicted": tp + fp, "gold": tp + fn, "correct": tp, "wrong": fp, "missed": fn}
    metrics = [*PAIR_METRICS, _RELATION_ACCURACY]
    notes = ["A link is a pair with any relation but none."]
    if complete:
        metrics.insert(-1, _ACCURACY)
        counts["pairs"] = outcomes.height
    else:
        notes.append("Five-way accuracy needs every pair: give --source and --target.")
    if ignored:
        notes.append(f"Links that the gold does not judge, and that are ignored: {ignored:,}.")
    return EvaluationReport.from_outcomes(outcomes, metrics, counts=counts, notes=notes)
