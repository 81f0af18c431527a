"""Results as pandas frames."""

from typing import Any

import polars as pl

from linkwright.core.errors import import_extra


def to_pandas(frame: pl.DataFrame) -> Any:
    """Convert a frame without PyArrow, which Polars' own method needs and pandas does not."""
    pandas = import_extra("pandas", "pandas")
    columns = {}
    for column in frame:
        if column.dtype.is_integer() and column.has_nulls():  # NumPy would make them floats
            columns[column.name] = pandas.Series(column.to_list(), dtype="Int64")
        elif column.dtype.is_nested():
            columns[column.name] = pandas.Series(column.to_list(), dtype=object)
        else:
            columns[column.name] = pandas.Series(column.to_numpy(writable=True))
    return pandas.DataFrame(columns)
