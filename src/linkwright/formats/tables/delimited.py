"""CSV and TSV."""

import csv
import io
import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

import polars as pl

from linkwright.core.errors import InputError
from linkwright.formats.io import limits
from linkwright.formats.io.streams import decode
from linkwright.formats.tables.grid import lists_as_text
from linkwright.formats.tables.header_words import is_header_word
from linkwright.formats.tables.records import from_rows
from linkwright.formats.tables.table import Table, blanks_as_null

_SEPARATORS = "\t,;|"
_SAMPLE_CHARACTERS = 1 << 16
_SAMPLE_ROWS = 100
# The limit is one for the whole process, and two files may be read at once.
_FIELD_LIMIT_LOCK = threading.Lock()


def read(data: bytes, name: str, *, separator: str) -> Table:
    """Read a grid of cells. `separator` is what the extension suggests; the content decides."""
    text = decode(data, name)
    if declared := re.match(r'"?sep=([^\r\n"])"?(?=[\r\n])', text):  # Excel's own hint
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _find_separator(text[:_SAMPLE_CHARACTERS], separator)
    regular = _is_regular(text, separator) and not _is_spaced(text[:_SAMPLE_CHARACTERS], separator)
    if regular and (table := _read_quickly(text, name, separator)):
        return table
    try:
        return _read_carefully(text, name, delimiter=separator, skipinitialspace=not regular)
    except InputError:
        if separator != "\t" or regular:
            raise
        # Many programs write TSV with no quoting, so a value may simply begin with a quote.
        return _read_carefully(text, name, delimiter=separator, quoting=csv.QUOTE_NONE)


def write(frame: pl.DataFrame, name: str, *, separator: str, header: bool = True) -> bytes:
    """Return UTF-8, quoted where needed."""
    output = io.BytesIO()
    lists_as_text(frame).write_csv(output, separator=separator, include_header=header)
    return output.getvalue()


def _find_separator(sample: str, suggested: str) -> str:
    first, second = [*islice(filter(None, sample.splitlines()), 2), "", ""][:2]
    parts = [re.split(f"[{_SEPARATORS}]", line) for line in (first, second)]
    if len(parts[0]) == 1 and is_header_word(first) and not any(map(is_header_word, parts[1])):
        return suggested  # one column, whatever its values hold

    def fitness(separator: str) -> tuple[float, bool, bool, int]:
        reader = csv.reader(
            io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True
        )
        widths = [len(row) for row in islice(filter(None, reader), _SAMPLE_ROWS)]
        width, rows = max(
            Counter(width for width in widths if width > 1).items(),
            key=lambda item: item[::-1],
            default=(1, 0),
        )
        if separator != suggested and rows * 3 < len(widths):
            rows = -1
        return rows / max(len(widths), 1), separator == "\t", separator != "|", width

    best = max(dict.fromkeys(suggested + _SEPARATORS), key=fitness)
    return best if fitness(best)[0] > 0 else suggested


def _is_spaced(sample: str, separator: str) -> bool:
    """Tell whether a space follows every separator, and so is no part of the cells."""
    tight = re.search(rf"{re.escape(separator)}[^ \r\n]", sample)
    return not tight and f"{separator} " in sample.lstrip().partition("\n")[0]


def _is_regular(text: str, separator: str) -> bool:
    """Tell whether quotes and line ends follow RFC 4180, where all parsers agree."""
    if '"' not in text:
        return "\r" not in text or text.count("\r") == text.count("\r\n")
    gap = rf"\x{{{ord(separator):x}}}"
    field = rf'(?:"(?:[^"]|"")*"|[^"\r\n{gap}]*)'
    return bool(pl.Series([text]).str.contains(rf"\A{field}(?:(?:{gap}|\r?\n){field})*\z")[0])


def _read_quickly(text: str, name: str, separator: str) -> Table | None:
    """Read with Polars, or give `None` if some line has another width than the first."""
    if not re.search(r"[^\r\n]\r?\n\Z", text[-3:]):  # or else spare a large file two copies
        text = text.rstrip("\r\n") + "\n"
    if not separator.isascii() or text.count(separator, 0, text.find("\n")) >= limits.MAX_COLUMNS:
        return None
    with suppress(pl.exceptions.PolarsError):
        frame = pl.read_csv(
            text.encode(), has_header=False, infer_schema=False, separator=separator
        )
        inner, lines = 0, pl.int_range(1, frame.height + 1, eager=True)
        if '"' in text:  # only a quoted cell can hold a separator or a line break
            inside = frame.select(
                separators=pl.sum_horizontal(pl.all().str.count_matches(separator, literal=True)),
                breaks=pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True)),
            ).cast(pl.Int64)
            inner = int(inside["separators"].sum())
            lines += inside["breaks"].cum_sum() - inside["breaks"]
        # Polars pads short rows without a word; counting the separators finds them.
        if text.count(separator) == frame.height * (frame.width - 1) + inner:
            return Table(name, pl.DataFrame(list(map(blanks_as_null, frame))), lines, headed=False)
    return None


def _read_carefully(text: str, name: str, **dialect: Any) -> Table:
    reader = csv.reader(io.StringIO(text, newline=""), strict=True, **dialect)
    rows, lines, line = [], [], 1
    try:
        with _field_limit():
            for row in reader:
                if row:
                    rows.append(row)
                    lines.append(line)
                line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            cause = f"{limits.CELL_TOO_LONG}, or a quote is never closed"
        elif "end of data" in str(error):
            cause = "a quote is never closed"
        else:
            cause = 'text follows a closing quote; write a quote inside a quoted value as ""'
        raise InputError(name, cause, line) from error
    return from_rows(rows, name, lines)


@contextmanager
def _field_limit() -> Iterator[None]:
    with _FIELD_LIMIT_LOCK:
        previous = csv.field_size_limit(limits.MAX_CELL_CHARACTERS)
        try:
            yield
        finally:
            csv.field_size_limit(previous)
