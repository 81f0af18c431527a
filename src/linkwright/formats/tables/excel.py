"""Excel workbooks (xlsx)."""

import io
import math
import re
import zipfile
from datetime import datetime

import polars as pl

from linkwright.core.errors import InputError, warn
from linkwright.formats.io import limits
from linkwright.formats.io.bundles import DAMAGE
from linkwright.formats.tables.grid import lists_as_text
from linkwright.formats.tables.table import Table, first_true

_MAX_ROWS = 1_048_576
_MAX_COLUMNS = 16_384
_MAX_CHARACTERS = 32_767
_EXACT_INTEGERS = 10**15
# A workbook records when it was made; a fixed date keeps the bytes the same.
_CREATED = datetime(2000, 1, 1)


def read(data: bytes, name: str) -> Table:
    """Read the first visible sheet that holds a table, as a grid."""
    import fastexcel

    try:
        _refuse_oversized(data, name)
        book = fastexcel.read_excel(data)
        loaded = (
            book.load_sheet(sheet_name, header_row=None, skip_rows=0, dtypes="string")
            for sheet_name in book.sheet_names
        )
        sheets = [s for s in loaded if s.visible == "visible" and s.height and s.width]
        if not sheets:
            raise InputError(name, "the file is empty")
        # A cover sheet of notes has one column or one row.
        tables = (sheet for sheet in sheets if sheet.height > 1 and sheet.width > 1)
        sheet = next(tables, max(sheets, key=lambda sheet: sheet.height))
        frame = sheet.to_polars()
    except InputError:
        raise
    except (fastexcel.FastExcelError, *DAMAGE, OSError) as error:
        cause = str(error).partition("\n")[0] or "it is cut short"
        raise InputError(name, f"not readable as xlsx: {cause}") from error
    if len(sheets) > 1:
        warn(f"{name}: of {len(sheets)} sheets, only {sheet.name!r} is read")
    cells = pl.all().str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "$1").replace("", None)
    lines = pl.int_range(1, frame.height + 1, eager=True)
    return Table(name, frame.select(cells), lines, headed=False)


def write(frame: pl.DataFrame, name: str) -> bytes:
    """Return a workbook of one sheet, in which text is never a formula, a number or a link."""
    import xlsxwriter

    frame = lists_as_text(frame)
    _refuse_unfit(frame, name)
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True}) as book:
        book.set_properties({"created": _CREATED})
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)

        def write_text(row: int, index: int, text: str, *style: object) -> None:
            # XlsxWriter would copy such a text into the file as markup.
            if text.startswith("<r>") and text.endswith("</r>"):
                sheet.write_rich_string(row, index, text[:1], text[1:2], text[2:], *style)
            else:
                sheet.write_string(row, index, text, *style)

        for index, column in enumerate(frame):
            write_text(0, index, column.name, bold)
            numeric = column.dtype.is_numeric()
            for row, value in enumerate(column if numeric else column.cast(pl.String), 1):
                if value is None:
                    continue
                if numeric and math.isfinite(value) and abs(value) < _EXACT_INTEGERS:
                    sheet.write_number(row, index, value)
                else:
                    write_text(row, index, str(value))
    return output.getvalue()


def _refuse_oversized(data: bytes, name: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.max_unpacked(len(data)):
            raise InputError(name, limits.EXPANDS_TOO_FAR)
        for member in archive.namelist():
            if "worksheets/" in member and member.endswith(".xml"):
                # The reader lays a sheet out in full, so one far cell could take all the memory.
                sheet = archive.read(member)
                letters = set(re.findall(rb'c r="([A-Z]{1,3})\d', sheet))
                height = max(map(int, re.findall(rb'row r="(\d{1,9})"', sheet)), default=0)
                if max(map(_column_number, letters), default=0) * height > limits.MAX_SPARSE_CELLS:
                    raise InputError(name, limits.TOO_MANY_CELLS)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(letters[::-1]))


def _refuse_unfit(frame: pl.DataFrame, name: str) -> None:
    remedy = "write .csv or .parquet instead"
    if frame.height >= _MAX_ROWS or frame.width > _MAX_COLUMNS:
        raise InputError(
            name,
            f"{frame.height:,} rows of {frame.width:,} columns do not fit a sheet "
            f"({_MAX_ROWS - 1:,} by {_MAX_COLUMNS:,}); {remedy}",
        )
    for column in frame.select(pl.col(pl.String)):
        if (row := first_true(column.str.len_chars() > _MAX_CHARACTERS)) is not None:
            cause = f"{column.name!r} has more than a cell's {_MAX_CHARACTERS:,} characters"
            raise InputError(name, f"{cause}; {remedy}", row + 2)
