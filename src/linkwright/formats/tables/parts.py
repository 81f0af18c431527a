"""A large table file, read a part at a time."""

import lzma
import os
import zlib
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from linkwright.core.system.files import PathLike
from linkwright.formats import registry
from linkwright.formats.io.streams import open_bytes
from linkwright.formats.tables.files import parse_table
from linkwright.formats.tables.frames import from_frame
from linkwright.formats.tables.header_words import is_header_word
from linkwright.formats.tables.table import Table

SUFFIXES = [s for format in registry.FORMATS if format.read_parts for s in format.suffixes]

_PART_BYTES = 1 << 22
_PART_ROWS = 100_000
# A row longer than this many parts is more likely a quote that is never closed.
_LONGEST_ROW = 16


class NotInParts(Exception):
    """The file has to be read whole. The message says why."""


def table_parts(path: PathLike, rows: range | None = None) -> Iterator[Table]:
    """Yield a table's rows in parts, which do not know their lines in the file.

    Args:
        rows: The one part to read, of Parquet only.
    """
    format = registry.by_suffix(path, "table")
    if format is None or format.read_parts is None:
        raise NotInParts("its format is not read in parts")
    try:
        yield from format.read_parts(os.fspath(path), *filter(None, [rows]))
    except UnicodeDecodeError:
        raise NotInParts("it is not UTF-8") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, pl.exceptions.PolarsError):
        raise NotInParts("a part of it cannot be read") from None


def parquet_ranges(height: int) -> list[range]:
    """Return the rows of each part of a Parquet file."""
    return [range(start, start + _PART_ROWS) for start in range(0, height, _PART_ROWS)]


def parquet_parts(name: str, only: range | None = None) -> Iterator[Table]:
    """Yield the parts of a Parquet file, or only one."""
    rows = pl.scan_parquet(Path(name).absolute(), glob=False, hive_partitioning=False)
    for part in [only] if only else parquet_ranges(rows.select(pl.len()).collect().item()):
        yield from_frame(rows.slice(part.start, len(part)), name)


def line_parts(name: str) -> Iterator[Table]:
    """Yield the parts of a file in which each line stands alone."""
    blocks = (block for block in _blocks(name, quoted=False) if block.strip())
    return (parse_table(block, name, lambda _: True) for block in blocks)


def delimited_parts(name: str) -> Iterator[Table]:
    """Yield the parts of CSV or TSV, each read under the file's header."""
    header = b""
    for block in _blocks(name, quoted=True):
        table = parse_table(header + block, name, lambda _: True)
        # A later part may begin with blank lines.
        first_line = 2 + block[: len(block) - len(block.lstrip())].count(b"\n") * bool(header)
        if not header:
            header = block[: block.find(b"\n") + 1]
            if not any(map(is_header_word, table.frame.columns)):
                raise NotInParts("its first line is not plainly a header")
        if table.frame.height and (table.lines is None or table.lines.first() != first_line):
            raise NotInParts("its header is not plainly one line")
        yield Table(name, table.frame)


def _blocks(name: str, *, quoted: bool) -> Iterator[bytes]:
    """Yield whole lines of UTF-8. If `quoted`, a line break within quotes ends no line."""
    with open_bytes(name) as stream:
        while block := stream.read(_PART_BYTES):
            lines = [block, stream.readline()]
            quotes = sum(line.count(b'"') for line in lines) if quoted else 0
            room = _LONGEST_ROW * _PART_BYTES
            while quotes % 2 and (line := stream.readline()):
                lines.append(line)
                quotes, room = quotes + line.count(b'"'), room - len(line)
                if room < 0:
                    raise NotInParts("a quote is not closed")
            block = b"".join(lines)
            if "\0" in block.decode():
                raise NotInParts("it is not UTF-8")
            yield block
