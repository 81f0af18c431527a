"""What link files and the linked tables say about each outcome: labels, columns, documents."""

from dataclasses import replace

import polars as pl

from linkwright.core.entities import Entities
from linkwright.core.errors import warn
from linkwright.core.system.files import PathLike
from linkwright.eval.links.inputs import PAIR
from linkwright.eval.report import EvaluationReport
from linkwright.formats import read_entities

ALMOST_NONE = 0.05  # of the smaller file's distinct ids

_SCORES = ("score", "probability")
_DOCUMENT = r"(?i)^(gold|source|predicted)\.(document|doc)(_?id)?$"


def described(
    report: EvaluationReport,
    rows: pl.DataFrame,
    gold_rows: pl.DataFrame,
    source: PathLike | None,
    target: PathLike | None,
) -> EvaluationReport:
    """Add scores, labels, `candidates`, and each file's own columns as `gold.NAME` and so on."""
    outcomes = report.outcomes
    if scores := [name for name in _SCORES if name in rows and name not in outcomes]:
        best = rows.group_by(PAIR).agg(pl.col(name).max() for name in scores)
        outcomes = _joined(outcomes, best, PAIR)
    tables = {"source": _table("source", source, rows, gold_rows)}
    tables["target"] = _table("target", target, rows, gold_rows)
    labels = {side: _labels(side, table, rows, gold_rows) for side, table in tables.items()}
    if "first_id" in outcomes.columns:
        labels["first"] = labels["target"]
    for role, known in labels.items():
        named = known.rename({"id": f"{role}_id", "label": f"{role}_label"})
        outcomes = _joined(outcomes, named, [f"{role}_id"])
    outcomes = _with_link_columns(outcomes, gold_rows, "gold")
    outcomes = _with_link_columns(outcomes, rows, "predicted")
    for side, table in tables.items():
        if table is not None:
            outcomes = _joined(outcomes, _table_columns(side, table), [f"{side}_id"])
    return _by_document(replace(report, outcomes=_with_candidates(outcomes, rows)))


def shared_ids(first: pl.Series, second: pl.Series) -> float:
    """Return the share of the smaller set of ids that the other holds too."""
    sizes = first.n_unique(), second.n_unique()
    return (sum(sizes) - pl.concat([first, second]).n_unique()) / min(sizes)


def _joined(outcomes: pl.DataFrame, more: pl.DataFrame, on: list[str]) -> pl.DataFrame:
    return outcomes.join(more, on=on, how="left", maintain_order="left")


def _table(side: str, path: PathLike | None, *files: pl.DataFrame) -> Entities | None:
    if path is None:
        return None
    entities = read_entities(path)
    used = pl.concat([rows[f"{side}_id"] for rows in files]).drop_nulls()
    if len(used) and len(entities) and shared_ids(used, entities.table["id"]) < ALMOST_NONE:
        warn(f"{path} holds almost none of the {side} ids, so it gives them no labels")
    return entities


def _labels(side: str, table: Entities | None, *files: pl.DataFrame) -> pl.DataFrame:
    found = [pl.DataFrame(schema={"id": pl.String, "label": pl.String})]
    found += [
        rows.select(id=f"{side}_id", label=pl.col(f"{side}_label").cast(pl.String))
        for rows in files
        if f"{side}_label" in rows.columns
    ]
    if table is not None:
        found.append(pl.DataFrame({"id": table.table["id"], "label": table.names}))
    return pl.concat(found).drop_nulls().unique("id", keep="first")


def _table_columns(side: str, table: Entities) -> pl.DataFrame:
    own = table.properties if table.origin.rows is None else table.origin.rows
    columns = {f"{side}.{column.name}": column for column in own}
    return pl.DataFrame({f"{side}_id": table.table["id"], **columns})


def _with_link_columns(outcomes: pl.DataFrame, rows: pl.DataFrame, side: str) -> pl.DataFrame:
    """Give each outcome the columns of its own row or, lacking one, of its source's first."""
    taken = {*PAIR, "source_label", "target_label", *(_SCORES if side == "predicted" else ())}
    names = [name for name in rows.columns if name not in taken]
    if not names:
        return outcomes
    numbered, found = rows.select(PAIR).with_row_index("row"), outcomes.select(PAIR)
    own, first = (
        _joined(found, numbered.select(*key, "row").unique(key, keep="first"), key)["row"]
        for key in (PAIR, ["source_id"])
    )
    chosen = own.fill_null(first)
    return outcomes.with_columns(rows[n].gather(chosen).alias(f"{side}.{n}") for n in names)


def _with_candidates(outcomes: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    if any(name.endswith(".candidates") for name in outcomes.columns):
        return outcomes
    counts = rows.group_by("source_id").agg(candidates=pl.col("target_id").drop_nulls().n_unique())
    return _joined(outcomes, counts, ["source_id"]).with_columns(pl.col("candidates").fill_null(0))


def _by_document(report: EvaluationReport) -> EvaluationReport:
    """Make the document the unit, since its mentions are right or wrong together."""
    found = report.outcomes.select(pl.selectors.matches(_DOCUMENT) & pl.selectors.string())
    if not found.width:
        return report
    columns = sorted(found, key=lambda column: column.name.startswith("predicted."))
    # A source stays in one unit, or two systems' outcomes for it could not be paired.
    document = pl.col("document").drop_nulls().first().over("source_id")
    outcomes = report.outcomes.with_columns(document=pl.coalesce(columns)).with_columns(
        document=document, unit=pl.coalesce("document " + document, "source_id")
    )
    if not (count := outcomes["document"].drop_nulls().n_unique()):
        return report
    note = f"Intervals and tests resample whole documents, of which there are {count:,}."
    return replace(report, outcomes=outcomes).with_notes(note)
