"""Polars and pandas frames as tables of text, and Parquet."""

import io
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from linkwright.core.errors import InputError
from linkwright.formats.io import limits
from linkwright.formats.tables.records import from_records, scalar_text
from linkwright.formats.tables.table import Table, distinct_names, frame_of


def is_frame(data: object) -> bool:
    """Tell whether this is a Polars or a pandas frame, without importing pandas."""
    pandas = sys.modules.get("pandas")
    return isinstance(data, pl.DataFrame | pl.LazyFrame) or (
        pandas is not None and isinstance(data, pandas.DataFrame)
    )


def from_frame(frame: Any, name: str) -> Table:
    """Spell a frame's values as text."""
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, pl.DataFrame):
        return _from_pandas(frame, name)
    frame = frame_of(frame.get_columns(), frame.columns)
    columns = [flat for column in frame for flat in _text_columns(column, name, 2)]
    texts = frame_of(columns, (column.name for column in columns))
    floats = frozenset(column.name for column in frame if column.dtype.is_float())
    return Table(name, texts, floats=floats)


def read(data: bytes, name: str) -> Table:
    """Read Parquet."""
    try:
        frame = pl.read_parquet(io.BytesIO(data))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(name, f"not readable as Parquet: {str(error).splitlines()[0]}") from error
    return from_frame(frame, name)


def write(frame: pl.DataFrame, name: str) -> bytes:
    """Return Parquet."""
    output = io.BytesIO()
    frame.rechunk().write_parquet(output)
    return output.getvalue()


def _text_columns(column: pl.Series, name: str, depth: int) -> Iterator[pl.Series]:
    dtype = column.dtype
    if isinstance(dtype, pl.Struct):
        if depth > limits.MAX_NESTING:
            raise InputError(name, limits.TOO_DEEP)
        for field in column.struct.unnest():
            yield from _text_columns(field.alias(f"{column.name}.{field.name}"), name, depth + 1)
    elif dtype == pl.List(pl.String):
        yield column.list.drop_nulls()
    elif dtype.is_nested() or dtype == pl.Object:
        values = column.to_list()
        yield from from_records([{column.name: value} for value in values], name).frame
    elif dtype.is_float() or dtype in (pl.Datetime, pl.Duration, pl.Binary):
        yield pl.Series(column.name, list(map(scalar_text, column.to_list())), pl.String)
    else:
        yield column.cast(pl.String).replace("", None)


def _from_pandas(frame: Any, name: str) -> Table:
    index = frame.index
    levels = [index.get_level_values(level) for level in range(index.nlevels)]
    parts = [
        pl.Series([scalar_text(value) for value in level], dtype=pl.String) for level in levels
    ]
    ids = pl.select(pl.concat_str(parts, separator="|").alias("index")).to_series()
    # An unnamed level of numbers is only what filtering left of the row numbers.
    telling = [
        place
        for place, level in enumerate(levels)
        if level.name not in frame.columns
        and (level.name is not None or (len(frame) and level.dtype.kind == "O"))
    ]
    table = _from_columns(
        frame.reset_index(telling, allow_duplicates=True) if telling else frame, name
    )
    own = [str(level) for level in index.names if level is not None and level in frame.columns]
    return replace(table, index=ids, levels=(*table.frame.columns[: len(telling)], *own))


def _from_columns(frame: Any, name: str) -> Table:
    names = distinct_names(map(str, frame.columns))
    if not len(frame):
        return Table(name, pl.DataFrame(schema=dict.fromkeys(names, pl.String)))
    # As arrays, so that a 32-bit 0.1 is not widened to 0.10000000149.
    columns = [
        column.to_numpy() if column.dtype == "float32" else column.tolist()
        for _, column in frame.items()
    ]
    rows = zip(*columns, strict=True)
    return from_records([dict(zip(names, row, strict=True)) for row in rows], name)
