"""Files of linked mentions, as tables or as annotated text, against their gold."""

import warnings
from collections.abc import Collection
from pathlib import Path, PurePosixPath

import polars as pl

from linkwright.core.errors import InputError, LinkwrightWarning, warn
from linkwright.core.system.files import PathLike
from linkwright.eval.annotated import annotation_files
from linkwright.eval.annotated.linked_mentions import score_mentions
from linkwright.eval.report import EvaluationReport
from linkwright.formats import read_links
from linkwright.formats.annotated.files import LINKED, read_annotations, recognise
from linkwright.formats.annotated.mentions import PLACE, links_of
from linkwright.formats.io.streams import read_start
from linkwright.sources import open_target

_NO_KB = "Ids are compared as written; --kb FILE resolves alternative and obsolete ones."


def holds_mention_links(predicted: PathLike, gold: PathLike) -> bool:
    """Tell whether a table of links is to be scored against marked spans."""
    if recognise(gold) in LINKED:
        return not _both_text(predicted, gold) and _has_ids(predicted)
    if not Path(gold).is_file() or not all(w in read_start(gold).lower() for w in PLACE[1:]):
        return False
    return _has_ids(gold) and _is_placed(read_links(gold))


def as_mentions(
    predicted: PathLike,
    gold: PathLike | None,
    *,
    kb: PathLike | None = None,
    nil: bool = False,
    labels: Collection[str] | None = None,
    partial_gold: bool = False,
) -> EvaluationReport:
    """Score spans with their ids. Two annotated texts and no `kb` are scored as typed spans are."""
    annotated = [recognise(path) in LINKED for path in (predicted, gold) if path is not None]
    if gold is None or (_both_text(predicted, gold) and kb is None and not partial_gold):
        if kb is not None or partial_gold:
            raise InputError(predicted, "--kb and --partial-gold need the gold as a second file")
        return annotation_files.as_mentions(predicted, gold, nil=nil, labels=labels)
    rows = (
        links_of(read_annotations(predicted, predicted=True))
        if annotated[0]
        else read_links(predicted)
    )
    wanted = read_links(
        gold, source_ids=rows["source_id"], target_ids=rows["target_id"].drop_nulls()
    )
    notes = [_NO_KB] if kb is None else []
    if "rank" in rows and "target_id" in rows and _looks_ranked(rows):
        warn(f"{predicted}: most mentions have several links; for a ranking, use --as ranks")
    if _is_placed(rows) and _is_placed(wanted):
        rows, wanted = _lined_up(_typed(rows), _typed(wanted)), _typed(wanted)
        if recognise(gold) == "elevant":
            rows, wanted = _required(rows, wanted, gold)
            notes.append("Optional and alternative mentions, and unannotated parts, are left out.")
    if labels is not None:
        if "type" not in wanted:
            raise InputError(gold, "its mentions have no types for --labels to choose among")
        others = wanted.filter(~pl.col("type").is_in(list(labels)).fill_null(False))
        rows, wanted = (side.join(others, on="source_id", how="anti") for side in (rows, wanted))
    if rows.height and rows.join(wanted, on="source_id", how="semi").is_empty():
        warn(f"{predicted} and {gold} share no mention: the first has {rows[0, 0]!r:.80}")
    target = None if kb is None else open_target(kb)
    report = score_mentions(rows, wanted, target, nil=nil, partial_gold=partial_gold)
    return report.with_notes(*notes)


def _both_text(predicted: PathLike, gold: PathLike) -> bool:
    # A pipe cannot be looked into, and an output without annotations shows no format.
    unsure = not Path(predicted).is_file() or read_start(predicted).lstrip()[:1] == "{"
    ours = recognise(predicted) or (unsure and "source_id" not in _head(predicted))
    return bool(ours and (recognise(gold) or not Path(gold).is_file()))


def _has_ids(predicted: PathLike) -> bool:
    """A damaged file of annotations is not a table of links, and its own reader says why."""
    try:
        with warnings.catch_warnings():  # scoring reads the file again, and warns then
            warnings.simplefilter("ignore", LinkwrightWarning)
            read_links(predicted)
    except InputError:
        return False
    return True


def _head(path: PathLike) -> str:
    return read_start(path) if Path(path).is_file() else ""


def _looks_ranked(rows: pl.DataFrame) -> bool:
    return rows.height > max(10, 2 * rows["source_id"].n_unique())


def _is_placed(rows: pl.DataFrame) -> bool:
    return set(PLACE) <= set(rows.columns)


def _typed(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(pl.col("start", "end").cast(pl.Int64, strict=False))


def _lined_up(rows: pl.DataFrame, gold: pl.DataFrame) -> pl.DataFrame:
    """Give a mention the gold's id for its place. The document `12.txt` may be the gold's `12`."""
    documents = set(gold["document"])
    stems = {
        name: stem
        for name in set(rows["document"].drop_nulls()) - documents
        for stem in (PurePosixPath(name).stem, name.removesuffix(PurePosixPath(name).suffix))
        if stem in documents
    }
    if stems:
        rows = rows.with_columns(pl.col("document").replace(stems))
    places = gold.select(*PLACE, theirs="source_id").unique(PLACE, keep="first")
    # Numbers that both sides happen to use are no sign of one mention; the place is.
    same = rows.join(gold, on=("source_id", *PLACE), how="semi")["source_id"].implode()
    own = pl.when(pl.col("source_id").is_in(same) | pl.col("document").is_null()).then("source_id")
    return (
        rows.join(places, on=PLACE, how="left", maintain_order="left")
        .with_columns(source_id=pl.coalesce(own, "theirs", "source_id"))
        .drop("theirs")
    )


def _required(
    rows: pl.DataFrame, wanted: pl.DataFrame, gold: PathLike
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Keep what ELEVANT's benchmark requires, inside each article's `evaluation_span`."""
    marked = read_annotations(gold)
    required = marked.spans.filter(~pl.col("optional"), ~pl.col("alternative"))
    spare = wanted.join(required, on=PLACE, how="anti")
    outside = rows.join(marked.documents.drop("text"), on="document").filter(
        (pl.col("start") < pl.col("evaluation_start")) | (pl.col("end") > pl.col("evaluation_end"))
    )
    for left_out in (spare, outside):
        rows = rows.join(left_out, on=PLACE, how="anti", maintain_order="left")
    return rows, wanted.join(spare, on=PLACE, how="anti", maintain_order="left")
