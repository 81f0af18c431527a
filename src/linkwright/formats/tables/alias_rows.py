"""Tables with a row for each alias of a concept: `id`, `alias`, `count`."""

import polars as pl

from linkwright.core.errors import warn
from linkwright.formats.tables import header_words as known
from linkwright.formats.tables.header_words import header_key
from linkwright.formats.tables.table import Table, first_true, trimmed

_HEADERS = (known.OWN_ID, known.ALIASES, frozenset({"count", "frequency"}))


def group_alias_rows(table: Table) -> Table:
    """Give such a table a row for each concept, with `alias_counts`. Return any other as it is.

    The counts of a repeated alias add up, and the commonest alias comes first.
    """
    found = [
        [c for c in table.frame if header_key(c.name) in headers and c.dtype == pl.String]
        for headers in _HEADERS
    ]
    if not all(found):
        return table
    ids, aliases, given = (trimmed(columns[0]) for columns in found)
    others = table.frame.drop(ids.name, aliases.name, given.name)
    if others.width and (ids.is_unique().all() or "alias_counts" in others):
        return table
    for column in (ids, aliases):
        if (row := first_true(column.is_null())) is not None:
            raise table.error(row, f"the cell in column {column.name!r} is blank")
    counts = given.fill_null("0").cast(pl.Float64, strict=False)
    if (row := first_true(~(counts.is_finite() & (counts >= 0)).fill_null(False))) is not None:
        raise table.error(row, f"the count {given[row]!r} is not a number of 0 or more")
    pointed = given.str.contains(r"^[1-9]\d{0,2}\.\d{3}$").fill_null(False)
    # Among whole counts, `1.500` may well be fifteen hundred.
    if (counts.filter(~pointed) % 1 == 0).all() and (row := first_true(pointed)) is not None:
        cause = f"the count {given[row]!r} is read as {counts[row]:g}"
        warn(f"{table.name}, {table.place(row)}: {cause}; write thousands without a point")
    count = pl.col("alias_counts")
    grouped = (
        pl.DataFrame({ids.name: ids, aliases.name: aliases, "alias_counts": counts})
        .group_by(ids.name, aliases.name, maintain_order=True)
        .agg(count.sum())
        .group_by(ids.name, maintain_order=True)
        .agg(pl.all().sort_by(count, descending=True, maintain_order=True))
        .with_columns(count.cast(pl.List(pl.String)))
    )
    return Table(table.name, grouped.hstack(_per_concept(others, ids)))


def _per_concept(others: pl.DataFrame, ids: pl.Series) -> list[pl.Series]:
    """Return each further column with a concept's one value, or as lists if some have several."""
    if not others.width:
        return []
    values = pl.exclude(ids.name).explode().drop_nulls().unique(maintain_order=True)
    lists = others.with_columns(ids).group_by(ids.name, maintain_order=True).agg(values)
    return [c if (c.list.len() > 1).any() else c.list.first() for c in lists.drop(ids.name)]
