"""Excel workbooks (xlsx)."""

import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import chain
from pathlib import Path

import polars as pl
import xlsxwriter
from lxml import etree
from xlsxwriter.utility import xl_col_to_name

from linkwright.core.errors import InputError, warn
from linkwright.formats.io.bundles import DAMAGE
from linkwright.formats.io.streams import read_bytes, write_bytes
from linkwright.formats.registry import Place
from linkwright.formats.tables.grid import lists_as_text, without_midnight
from linkwright.formats.tables.header_words import header_words, is_header_word
from linkwright.formats.tables.table import Table, first_true
from linkwright.formats.tables.workbook import MARK, Workbook, as_shown

_TOP = 10  # rows in which a header is looked for
_LISTED = 200
_MAX_ROWS = 1_048_576
_MAX_COLUMNS = 16_384
_MAX_CHARACTERS = 32_767
_EXACT_INTEGERS = 10**15
# A workbook records when it was made; a fixed date keeps the bytes the same.
_CREATED = datetime(2000, 1, 1)


def read(data: bytes, name: str, wanted: str | None = None) -> Table:
    """Read a sheet as a grid: the one that is named, or else the one that holds the table."""
    import fastexcel

    with _damage(name):
        book, cells = Workbook(data, name), fastexcel.read_excel(data)
        names = cells.sheet_names
        if wanted is not None and not (names := [n for n in names if n == book.named(wanted)]):
            raise InputError(name, f"no such sheet; it has {', '.join(book.members)}")
        sheets = (cells.load_sheet(n, header_row=None, skip_rows=0, dtypes="string") for n in names)
        grids = {
            sheet.name: without_midnight(sheet.to_polars())
            for sheet in sheets
            if (wanted or sheet.visible == "visible") and sheet.height and sheet.width
        }
        if not grids:
            raise InputError(name, f"the {'sheet' if wanted else 'file'} is empty")
        chosen = _chosen(grids, book, name)
        frame = _as_shown(grids[chosen], book, chosen, name)
    return Table(name, frame, pl.int_range(1, frame.height + 1, eager=True), headed=False)


def read_sheet(place: Place) -> Table:
    """Read `FILE#NAME`."""
    return read(read_bytes(place.location), place.shown, place.name)


def write(frame: pl.DataFrame, name: str) -> bytes:
    """Return a workbook of one sheet, in which text is never a formula, a number or a link."""
    return _workbook(frame, name, None)


def write_sheet(frame: pl.DataFrame | None, place: Place) -> None:
    """Add a sheet to a workbook, or replace one of ours. With no frame, only check that."""
    name, book = place.name or "", None
    if not re.fullmatch(r"(?!')[^\0-\x1f[\]:*?/\\]{1,31}(?<!')", name):
        raise InputError(place.shown, "a sheet's name has 1 to 31 characters, and no []:*?/\\")
    with _damage(place.shown):
        if Path(place.location).exists():
            book = Workbook(read_bytes(place.location), place.shown)
            if (old := book.named(name)) and not book.is_ours(old):
                cause = "Linkwright did not make this sheet, or it has gained formulas"
                raise InputError(
                    place.shown, f"{cause}, so it is not replaced; choose another name"
                )
        if frame is None:
            return
        data = _workbook(frame, place.shown, name)
        if book:
            xml = zipfile.ZipFile(io.BytesIO(data)).read("xl/worksheets/sheet1.xml")
            data = book.with_sheet(name, xml.replace(b' tabSelected="1"', b"", 1))
    write_bytes(place.location, data)


@contextmanager
def _damage(name: str) -> Iterator[None]:
    from fastexcel import FastExcelError

    try:
        yield
    except InputError:
        raise
    except (FastExcelError, *DAMAGE, OSError, KeyError, etree.LxmlError) as error:
        cause = str(error).partition("\n")[0] or "it is cut short"
        raise InputError(name, f"not readable as xlsx: {cause}") from error


def _chosen(grids: dict[str, pl.DataFrame], book: Workbook, name: str) -> str:
    """Prefer tables to notes, and then the sheet that was open. Parts of one table are refused."""
    if len(grids) == 1:
        return next(iter(grids))
    headers = {sheet: _header(grid) for sheet, grid in grids.items()}
    left = list(grids)
    for fits in (
        lambda sheet: not book.is_ours(sheet),
        lambda sheet: grids[sheet].height > 1,
        lambda sheet: not any(_lists(grids[sheet], headers[s]) for s in grids if s != sheet),
        # Notes are lines of text, or keys beside their values.
        lambda sheet: grids[sheet].width > 2 or _names_columns(headers[sheet]),
        lambda sheet: grids[sheet].width > 1 or sheet == book.active,
        lambda sheet: _names_columns(headers[sheet]) or sheet == book.active,
    ):
        left = list(filter(fits, left)) or left
    chosen = book.active if book.active in left else left[0]
    rivals = [s for s in left if chosen != book.active or headers[s] == headers[chosen]]
    if len(rivals) > 1:
        cause = f"several sheets could be the table; it has {', '.join(grids)}"
        raise InputError(name, f"{cause}. Name one after a #, as in '{name}#{chosen}'")
    warn(f"{name}: of {len(grids)} sheets, only {chosen!r} is read; '{name}#NAME' reads another")
    return chosen


def _header(grid: pl.DataFrame) -> set[str]:
    rows = [{cell.strip().casefold() for cell in row if cell} for row in grid.head(_TOP).rows()]
    return max(rows, key=len)


def _lists(grid: pl.DataFrame, header: set[str]) -> bool:
    """Tell a sheet that explains the columns of another, by their names down one of its own."""
    columns = ({cell.strip().casefold() for cell in c.head(_LISTED) if cell} for c in grid[:, :2])
    return any(len(cells & header) > max(len(cells) / 2, 1) for cells in columns)


def _names_columns(row: set[str]) -> bool:
    words = [header_words(cell) for cell in row]
    return all(len(cell) <= 3 for cell in words) and any(map(is_header_word, chain(*words)))


def _as_shown(grid: pl.DataFrame, book: Workbook, sheet: str, name: str) -> pl.DataFrame:
    """Give numbers their padding, and refuse a column of formulas that were never worked out."""
    first = _MAX_COLUMNS  # the grid begins at the first column that has a value
    shown: defaultdict[int, dict[int, str]] = defaultdict(dict)
    formulas: defaultdict[int, list[str | None]] = defaultdict(list)
    for cell in book.cells(sheet):
        if cell.value is not None:
            first = min(first, cell.column)
        if cell.is_formula:
            formulas[cell.column].append(cell.value)
        if cell.pattern and cell.value and cell.value.isdecimal():
            shown[cell.column][cell.row] = as_shown(cell.value, cell.pattern)
    for column, values in formulas.items():
        # XlsxWriter saves 0 for each formula.
        zeros = book.is_uncalculated and set(values) == {"0"}
        if count := len(values) if zeros else values.count(None):
            within = 0 <= column - first < grid.width
            cells = grid[:, column - first].drop_nulls() if within else pl.Series()
            which = f"column {xl_col_to_name(column)}" + (f" ({cells[0]!r})" if len(cells) else "")
            cause = (
                f"{which} holds formulas with no saved values; open it in a spreadsheet and save"
            )
            if count >= len(cells) - 1 - count * zeros:
                raise InputError(name, cause)
            warn(f"{name}: {cause}")
    return grid.with_columns(
        grid[:, column - first].scatter(list(texts), list(texts.values()))
        for column, texts in shown.items()
    )


def _workbook(frame: pl.DataFrame, name: str, title: str | None) -> bytes:
    """A sheet with a title stands alone, without styles or shared strings, so it can be moved."""
    frame = lists_as_text(frame)
    _refuse_unfit(frame, name)
    frame = frame.with_columns(c.cast(pl.String) for c in frame if not c.dtype.is_numeric())
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"constant_memory" if title else "in_memory": True}) as book:
        book.set_properties({"created": _CREATED})
        sheet = book.add_worksheet(title)
        bold = [] if title else [book.add_format({"bold": True})]
        sheet.freeze_panes(1, 0)
        if title:
            sheet.set_vba_name(f"{MARK}{zlib.crc32(title.casefold().encode())}")
        for row, values in enumerate(chain([frame.columns], frame.iter_rows())):
            style = [] if row else bold
            for column, value in enumerate(values):
                if value is None:
                    continue
                if not isinstance(value, str) and abs(value) < _EXACT_INTEGERS:
                    sheet.write_number(row, column, value)
                # XlsxWriter would copy such a text into the file as markup.
                elif (text := str(value)).startswith("<r>") and text.endswith("</r>"):
                    sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], *style)
                else:
                    sheet.write_string(row, column, text, *style)
    return output.getvalue()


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
