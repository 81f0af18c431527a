"""Keeping a spreadsheet from running the text in CSV and TSV files of results.

A cell that would be a formula gets a leading `'`. So does one that already has such marks before
a formula, and therefore taking one mark off again always gives the text as it was.
"""

import polars as pl

from linkwright.core.system.files import PathLike
from linkwright.formats.io.streams import format_suffix
from linkwright.formats.registry import place_of

_SIGN = r"[-+@－＋＠]"  # East Asian spreadsheets take the wide forms too
_OPERATOR_OR_CALL = r"[-+*/^&=<>|!]|[\p{L}_][\w.]*\s*\("
_FORMULA = rf"[=＝]|{_SIGN}.*({_OPERATOR_OR_CALL})"
_NUMBER = r"^[-+]?\d+(\.\d+)?([eE][-+]?\d+)?$"
# No program needs these exact, so they are also spared the #NAME? that `-foo` would show.
_FOR_PEOPLE = ("source_label", "target_label", "reason")


def is_delimited(path: PathLike | None) -> bool:
    """Tell whether a table under this name is CSV or TSV. Standard output is."""
    if path is None:
        return True
    return format_suffix(path) in (".csv", ".tsv", ".txt", "") and not place_of(path)


def without_formulas(results: pl.DataFrame, path: PathLike | None) -> pl.DataFrame:
    """For CSV, TSV or standard output, put `'` before each cell and header that is a formula.

    >>> without_formulas(pl.DataFrame({"id": ["=1+1", "@ann", "-3"]}), None)["id"].to_list()
    ["'=1+1", '@ann', '-3']
    """
    if not is_delimited(path):
        return results
    headers = _marked(pl.Series(results.columns, dtype=pl.String))
    columns = (_marked(column) if column.dtype == pl.String else column for column in results)
    return pl.DataFrame([c.alias(header) for c, header in zip(columns, headers, strict=True)])


def as_written(results: pl.DataFrame) -> pl.DataFrame:
    """Take off the marks of `without_formulas`. Input tables never had them, and keep theirs."""
    filled = (column for column in results if column.null_count() < len(column))
    texts = (c for c in filled if c.dtype == pl.String and c.str.starts_with("'").any())
    return results.with_columns(
        column.str.slice(1).zip_with(_is_formula(column, marks="+"), column) for column in texts
    )


def _marked(cells: pl.Series) -> pl.Series:
    formulas = _is_formula(cells, marks="*") & ~cells.str.contains(_NUMBER).fill_null(False)
    return ("'" + cells).zip_with(formulas, cells).alias(cells.name) if formulas.any() else cells


def _is_formula(cells: pl.Series, marks: str) -> pl.Series:
    formula = f"{_FORMULA}|{_SIGN}" if cells.name in _FOR_PEOPLE else _FORMULA
    return cells.str.contains(rf"(?s)^'{marks}\s*({formula})").fill_null(False)
