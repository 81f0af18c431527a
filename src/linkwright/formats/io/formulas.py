"""Keeping a spreadsheet from running the text in CSV and TSV files of links."""

import os

import polars as pl

from linkwright.core.errors import warn
from linkwright.core.system.files import PathLike
from linkwright.formats.io.streams import format_suffix

# Only people read these, so a mark costs nothing. Programs need every other column exact.
_FOR_PEOPLE = ("source_label", "target_label", "reason")
_FORMULA_START = r"^\s*[-=+@]"
_NUMBER = r"^[-+]?\d+(\.\d+)?$"
# A formula that can do more than arithmetic, as a telephone number or a handle cannot.
_ACTIVE = r"(?s)^\s*(=|[-+@].*([A-Za-z]\w*\(|\|.*!))"


def without_formulas(links: pl.DataFrame, path: PathLike | None) -> pl.DataFrame:
    """For CSV, TSV or standard output, put `'` before a label or reason that starts as a formula.

    Other columns stay as they are, with a warning if a spreadsheet would run them.
    """
    if path is not None and format_suffix(path) not in (".csv", ".tsv", ""):
        return links
    marked = []
    for column in links.select(pl.col(pl.String)):
        if column.name in _FOR_PEOPLE:
            text = pl.col(column.name)
            risky = text.str.contains(_FORMULA_START) & ~text.str.contains(_NUMBER)
            marked.append(pl.when(risky).then("'" + text).otherwise(text).alias(column.name))
        elif column.str.contains(_ACTIVE).any():
            warn(
                f"{'standard output' if path is None else os.fspath(path)}: a spreadsheet would "
                f"take text in {column.name!r} for a formula; to open it in one, write .xlsx"
            )
    return links.with_columns(marked)
