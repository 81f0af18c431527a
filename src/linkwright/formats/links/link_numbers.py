"""The numbers that a link may carry."""

import polars as pl

from linkwright.core.errors import InputError
from linkwright.formats.tables.table import Table, first_true, trimmed

NUMBERS = {
    "rank": "a whole number from 0",
    "score": "a number",
    "probability": "a number from 0 to 1",
}


def numbers(table: Table, role: str, header: str, linked: pl.Series) -> pl.Series:
    """Read a column in one of these roles, refusing a bad value on any `linked` row."""
    if table.frame[header].dtype == pl.List:
        raise InputError(table.name, f"the {role} column {header!r} holds lists")
    texts = trimmed(table.frame[header])
    plain = (
        texts.str.normalize("NFKC")
        .str.replace(r"^([-+]?\d*),(\d+)", "${1}.${2}")
        .str.replace(r"\s*%$", "e-2")
    )
    values = plain.cast(pl.Float64, strict=False)
    if role != "score" and header in table.floats and values.is_nan().all():
        return values.fill_nan(None).cast(pl.Int64 if role == "rank" else pl.Float64)
    valid = values.is_not_nan()
    if role == "rank":
        valid &= values.is_between(0, 2**53) & (values == values.floor())
    elif role == "probability":
        valid &= values.is_between(0, 1)
    valid = valid.fill_null(False)
    if (row := first_true(linked & texts.is_not_null() & ~valid)) is not None:
        found = "NaN" if texts[row].lower() == "nan" else f"{texts[row]!r:.40}"
        raise table.error(row, f"the {role} is {found}, not {NUMBERS[role]}")
    values = pl.select(pl.when(valid).then(values)).to_series()
    return values.cast(pl.Int64) if role == "rank" else values
