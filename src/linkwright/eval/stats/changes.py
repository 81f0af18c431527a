"""The items that one system gets right and another does not."""

import polars as pl

from linkwright.eval.links.inputs import PAIR

_PLACE = (
    *("document", "start", "end"),
    *("head_start", "head_end", "head_id", "tail_start", "tail_end", "tail_id"),
)


def changed_items(before: pl.DataFrame, after: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return one error row for each item fixed, and for each item broken.

    An item is a source, a clustered row, a ranked gold link, or a place in a document. It is right
    when it has no error, so dropping a false link fixes it, and trading one error for another does
    not.
    """
    key = _item_key(before, after)
    old, new = (
        rows.filter(pl.col("outcome") != "correct").unique(key, keep="first", maintain_order=True)
        for rows in (before, after)
    )
    fixed, broken = (
        rows.join(others, on=key, how="anti", nulls_equal=True, maintain_order="left")
        for rows, others in ((old, new), (new, old))
    )
    return fixed, broken


def _item_key(before: pl.DataFrame, after: pl.DataFrame) -> list[str]:
    shared = set(before.columns) & set(after.columns)
    if shared >= {*PAIR, "rank"} and before.select(PAIR).equals(after.select(PAIR)):
        return PAIR
    if "source_id" in shared:
        return ["source_id"]
    if "gold_cluster" in shared:
        return [name for name in ("source", "id") if name in shared]
    return [name for name in _PLACE if name in shared] or ["unit"]
