"""Word senses, scored as by Raganato, Camacho-Collados and Navigli (EACL 2017)."""

import re
from pathlib import Path

import polars as pl

from linkwright.core.arrays import Floats
from linkwright.core.errors import InputError, warn
from linkwright.core.system.files import PathLike
from linkwright.eval.calibration import with_calibration
from linkwright.eval.links.inputs import PAIR, distinct_links
from linkwright.eval.metric import Metric, ratio
from linkwright.eval.report import EvaluationReport
from linkwright.formats.annotated.files import SENSE_KEYS, recognise
from linkwright.formats.io.streams import peek, read_bytes
from linkwright.formats.lexical import ufsac
from linkwright.formats.lexical.sense_keys import read_sense_keys
from linkwright.formats.links.files import LinksLike, read_links

_PARTS_OF_SPEECH = {
    **dict.fromkeys("1n", "noun"),
    **dict.fromkeys("2v", "verb"),
    **dict.fromkeys("35as", "adjective"),
    **dict.fromkeys("4r", "adverb"),
}


def _f1(credit: Floats, answered: Floats, instances: Floats) -> Floats:
    return ratio(2 * credit, answered + instances)


SENSE_METRICS = (
    Metric("precision", "credit / instances answered", ("credit", "answered"), ratio),
    Metric("recall", "credit / gold instances", ("credit", "instances"), ratio),
    Metric("f1", "harmonic mean of the two", ("credit", "answered", "instances"), _f1),
)


def evaluate_senses(predicted: LinksLike, gold: LinksLike) -> EvaluationReport:
    """Score pairs of instance and sense. An instance earns the share of its answers that are gold.

    An item is a gold instance. Its `unit` is the document in an id such as
    `senseval2.d000.s000.t000`, and `set` and `pos` are there to slice by.

    >>> evaluate_senses([("a", "x"), ("a", "y")], [("a", "x"), ("b", "z")]).metrics["recall"]
    0.25
    """
    rows = read_links(predicted)
    given, wanted = (
        distinct_links(links).group_by("source_id", maintain_order=True).agg("target_id")
        for links in (rows, read_links(gold))
    )
    if "probability" in rows.columns:
        chances = rows.group_by("source_id").agg(pl.col("probability").mean())
        given = given.join(chances, on="source_id", maintain_order="left")
    keys, credit, instance = pl.col("predicted"), pl.col("credit"), pl.col("source_id")
    outcomes = (
        wanted.rename({"target_id": "answers"})
        .join(
            given.rename({"target_id": "predicted"}),
            on="source_id",
            how="left",
            maintain_order="left",
        )
        .with_columns(
            credit=(keys.list.set_intersection("answers").list.len() / keys.list.len()).fill_null(
                0
            ),
            answered=keys.is_not_null().cast(pl.Int64),
            instances=pl.lit(1, pl.Int64),
            unit=instance.str.extract(r"^(.+)\.s\d+\.\w+$").fill_null(instance),
            set=instance.str.extract(r"^(.+)\.d\d+\.s\d+\.\w+$"),
            pos=pl.col("answers")
            .list.first()
            .str.extract(r"(?:%|:\d{8})([1-5nvars])")
            .replace_strict(_PARTS_OF_SPEECH, default=None, return_dtype=pl.String),
        )
        .with_columns(
            outcome=pl.when(keys.is_null())
            .then(pl.lit("missed"))
            .when(credit == 1)
            .then(pl.lit("correct"))
            .when(credit > 0)
            .then(pl.lit("partial"))
            .otherwise(pl.lit("wrong"))
        )
    )
    answered = int(outcomes["answered"].sum())
    counts = {"gold": outcomes.height, "answered": answered}
    for word in "correct", "partial", "wrong", "missed":
        counts[word] = int((outcomes["outcome"] == word).sum())
    notes = ["Any gold key will do. An instance's credit is the share of its keys that are gold."]
    if ignored := given.height - answered:
        notes.append(f"Answered instances that the gold lacks, and that are ignored: {ignored:,}.")
    if given.height and wanted.height and not answered:
        warn(
            f"no answer has a gold instance's id: the answers have {given['source_id'][0]!r:.80}, "
            f"the gold {wanted['source_id'][0]!r:.80}"
        )
    outcomes, more = with_calibration(outcomes, keys.is_not_null(), credit)
    metrics = [*SENSE_METRICS, *more]
    return EvaluationReport.from_outcomes(outcomes, metrics, counts=counts, notes=notes)


def as_senses(predicted: PathLike, gold: PathLike) -> EvaluationReport:
    """Score two key files. Either may be a table of links or a UFSAC corpus instead."""
    answers = _read(gold)
    if answers.is_empty():
        raise InputError(gold, "the file is empty")
    return evaluate_senses(_read(predicted), answers)


def is_ufsac(path: PathLike) -> bool:
    """Say whether a file is a UFSAC corpus, which holds its own keys."""
    return Path(path).is_file() and ufsac.looks_like(peek(read_bytes(path)))


def _read(path: PathLike) -> pl.DataFrame:
    # Other inventories' keys cannot be told by their look, and a pipe cannot be looked into.
    if Path(path).is_file() and recognise(path) != SENSE_KEYS:
        head = peek(read_bytes(path))
        if ufsac.looks_like(head) and (keys := ufsac.read_ufsac(path).gold):
            return pl.DataFrame(keys, schema=list(PAIR), orient="row").unique(maintain_order=True)
        first = head.lstrip().partition("\n")[0]
        if first.startswith("<"):
            raise InputError(path, "this XML holds no sense keys; give the corpus's key file")
        if re.search(r"[\t,;{\[\x00]", first):
            return read_links(path)
    return read_sense_keys(path)
