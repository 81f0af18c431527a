"""Outcome rows as a table that a person can read, of bounded size."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from linkwright.core.errors import LinkwrightError
from linkwright.core.explanations import Explanation
from linkwright.core.links import Links
from linkwright.report.page import clipped, number

MOST_ROWS = 2000
_CONTEXT = 56  # characters on each side of a mention
_MOST_ANSWERS = 5
_PLACE = ("document", "start", "end")
_ARGUMENTS = ("head_start", "head_end", "head_id", "tail_start", "tail_end", "tail_id")
_LABELS = ("gold_label", "predicted_label")
_FIGURES = {"rank": "Gold rank", "probability": "Probability", "score": "Score"}

Row = Mapping[str, Any]


@dataclass(frozen=True)
class Cell:
    """Text, with `detail` beneath it. `around` holds the words on each side of a mention."""

    text: str = ""
    detail: str = ""
    around: tuple[str, str] | None = None
    is_number: bool = False
    explanation: Explanation | None = None


@dataclass(frozen=True)
class Items:
    """Some of `total` items: each one's outcome and cells. `listed` counts them by outcome."""

    headings: list[str]
    rows: list[tuple[str, list[Cell]]]
    listed: dict[str, int]
    total: int


def tabulate(items: pl.DataFrame, *, most: int = MOST_ROWS, links: Links | None = None) -> Items:
    """Choose at most `most` rows, and the columns that say something about them."""
    chosen = _sample(items, most)
    figure = next((n for n in _FIGURES if n in chosen and chosen[n].is_not_null().any()), None)
    if figure:
        chosen = chosen.sort(figure, descending=True, nulls_last=True, maintain_order=True)
    described = [_cells(row, figure) for row in chosen.iter_rows(named=True)]
    if links is not None:
        for row, cells in zip(chosen.iter_rows(named=True), described, strict=True):
            cells["Evidence"] = _evidence(row, links)
    headings = [
        heading
        for heading in (described[0] if described else ())
        if any(cells[heading].text or cells[heading].explanation for cells in described)
    ]
    rows = [
        (outcome, [cells[heading] for heading in headings])
        for outcome, cells in zip(chosen["outcome"], described, strict=True)
    ]
    return Items(headings, rows, count_outcomes(chosen), items.height)


def count_outcomes(items: pl.DataFrame) -> dict[str, int]:
    """Count each outcome: `correct` first, then the commonest."""
    counts = items["outcome"].value_counts().rows()
    return dict(sorted(counts, key=lambda pair: (pair[0] != "correct", -pair[1], pair[0])))


def with_both_sides(errors: pl.DataFrame, outcomes: pl.DataFrame) -> pl.DataFrame:
    """Give errors the gold or predicted answer that stands in another of the outcomes' rows."""
    if {*_PLACE, *_LABELS} <= set(outcomes.columns):
        place = [*_PLACE, *(name for name in outcomes.columns if name in _ARGUMENTS)]
        confused = outcomes.filter(outcome="wrong").drop_nulls(_LABELS)
        told = confused.select(*place, *_LABELS).unique(place, keep="first")
        joined = errors.join(told, on=place, how="left", nulls_equal=True, maintain_order="left")
        untold = pl.all_horizontal(pl.col(_LABELS).is_null())
        return joined.with_columns(
            pl.when(untold).then(f"{name}_right").otherwise(name).alias(name) for name in _LABELS
        )
    if not {"source_id", "target_id", "tp"} <= set(outcomes.columns):
        return errors
    target = pl.struct(name for name in ("target_id", "target_label") if name in outcomes.columns)
    gold = outcomes.filter(pl.col("outcome").is_in(["correct", "missed"]))
    wanted = gold.group_by("source_id").agg(gold_targets=target)
    return errors.join(wanted, on="source_id", how="left", maintain_order="left")


def _sample(items: pl.DataFrame, most: int) -> pl.DataFrame:
    """Share the room between the outcomes, so that a rare one is never crowded out."""
    if items.height <= most:
        return items
    counts = sorted((n, outcome) for outcome, n in count_outcomes(items).items())
    positions = []
    for done, (count, outcome) in enumerate(counts):
        taken = min(count, most // (len(counts) - done))
        most -= taken
        spread = np.linspace(0, count, taken, endpoint=False).astype(int)
        positions.append((items["outcome"] == outcome).arg_true().to_numpy()[spread])
    return items[np.sort(np.concatenate(positions))]


def _cells(row: Row, figure: str | None) -> dict[str, Cell]:
    if "start" in row or "mention" in row:
        cells = _span_cells(row)
    elif "source_id" in row:
        cells = _link_cells(row)
    elif "gold_cluster" in row:
        named = {"Table": "source", "Row": "id", "Cluster": "cluster", "Gold": "gold_cluster"}
        cells = {title: Cell(_text(row[name])) for title, name in named.items() if name in row}
    else:
        cells = {"Item": Cell(_text(row.get("unit")))}
    if "error" in row:
        cells = {"Error": Cell(row["error"].replace("_", " ")), **cells}
    if figure:
        cells[_FIGURES[figure]] = Cell(_figure(figure, row[figure]), is_number=True)
    return cells


def _span_cells(row: Row) -> dict[str, Cell]:
    place = f"document {_text(row.get('document', row.get('unit')))}"
    if row.get("start") is not None:
        place += f", {row['start']}–{row.get('end')}"
    if row.get("mention") is None:
        mention = Cell(place)
    else:
        before = clipped((row.get("before") or "")[::-1], _CONTEXT)[::-1]
        after = clipped(row.get("after") or "", _CONTEXT)
        mention = Cell(_text(row["mention"]), place, (_one_line(before), _one_line(after)))
    return {
        "In context": mention,
        "Predicted": Cell(_text(row.get("predicted_label"))),
        "Gold": Cell(_text(row.get("gold_label"))),
    }


def _link_cells(row: Row) -> dict[str, Cell]:
    target, answers = _entity(row, "target"), Cell(_text(row.get("answers")))
    if "predicted" in row:
        predicted, gold = Cell(_text(row["predicted"])), answers
    elif row.get("fp"):
        predicted, gold = target, _gold(row)
    else:
        predicted = _entity(row, "first")
        gold = answers if len(row.get("answers") or ()) > 1 else target
    return {"Source": _entity(row, "source"), "Predicted": predicted, "Gold": gold}


def _evidence(row: Row, links: Links) -> Cell:
    """Explain the pair that the row is about: the wrong link, or the one that was missed."""
    if row.get("source_id") not in links.source.positions:
        return Cell()
    try:
        return Cell(explanation=links.explain(row["source_id"], row.get("target_id")))
    except LinkwrightError:
        return Cell("(never a candidate)")


def _gold(row: Row) -> Cell:
    if not row.get("gold_targets"):
        return Cell("(no link)")
    cells = [_entity(target, "target") for target in row["gold_targets"]]
    return Cell(_text([c.text for c in cells]), _text([c.detail for c in cells if c.detail]))


def _entity(row: Row, role: str) -> Cell:
    label, entity_id = _text(row.get(f"{role}_label")), _text(row.get(f"{role}_id"))
    return Cell(label, entity_id) if label and label != entity_id else Cell(entity_id)


def _figure(name: str, value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.2f}".rstrip("0").removesuffix(".") if name == "rank" else number(value)


def _text(value: object) -> str:
    if isinstance(value, list):
        more = len(value) - _MOST_ANSWERS
        listed = clipped(" | ".join(map(_text, value[:_MOST_ANSWERS])))
        return f"{listed} and {more:,} more" if more > 0 else listed
    return "" if value is None else _one_line(clipped(str(value)))


def _one_line(text: str) -> str:
    return text.translate(str.maketrans("\t\n\r", "   "))
