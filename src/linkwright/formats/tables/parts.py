"""A large table file, read a part at a time."""

import copy
import lzma
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeAlias

import polars as pl

from linkwright.core.system.files import PathLike
from linkwright.formats import registry
from linkwright.formats.io.streams import open_bytes
from linkwright.formats.tables.files import parse_table
from linkwright.formats.tables.frames import from_frame
from linkwright.formats.tables.header_words import is_header_word
from linkwright.formats.tables.table import Table

SUFFIXES = [s for format in registry.FORMATS if format.read_parts for s in format.suffixes]

_PART_BYTES = 1 << 23
_PART_ROWS = 100_000
_START_BYTES = 64
# A row longer than this many parts is more likely a quote that is never closed.
_LONGEST_ROW = 8


class NotInParts(Exception):
    """The file has to be read whole. The message says why."""


Piece: TypeAlias = Callable[[], Table]


def table_parts(path: PathLike) -> Iterator[Table]:
    """Yield a table's rows in parts, which do not know their lines in the file."""
    return (piece() for piece in table_pieces(path, by_place=False))


def table_pieces(path: PathLike, *, by_place: bool) -> Iterator[Piece]:
    """Cut a table into parts that are not yet parsed, so that another process can do that.

    Args:
        by_place: Let each read the file itself, which `is_seekable`, and not carry its content.
    """
    format = registry.by_suffix(path, "table")
    if format is None or format.read_parts is None:
        raise NotInParts("its format is not read in parts")
    with _reading():
        for piece in format.read_parts(os.fspath(path), by_place):
            yield partial(_parsed, piece)


def is_seekable(path: Path) -> bool:
    """Tell whether a file's content lies in it as it is, and is not packed."""
    with _reading(), open_bytes(path) as stream, path.open("rb") as file:
        return stream.read(_START_BYTES) == file.read(_START_BYTES)


def parquet_parts(name: str, by_place: bool) -> Iterator[Piece]:
    """Yield the parts of a Parquet file."""
    for start in range(0, _scan(name).select(pl.len()).collect().item(), _PART_ROWS):
        read = partial(_parquet_part, name, start, _PART_ROWS)
        yield read if by_place else partial(copy.copy, read())


def line_parts(name: str, by_place: bool) -> Iterator[Piece]:
    """Yield the parts of a file in which each line stands alone."""
    for start, block in _blocks(name, quoted=False):
        if block.strip():
            yield partial(
                _lines, name, b"", range(start, start + len(block)) if by_place else block
            )


def delimited_parts(name: str, by_place: bool) -> Iterator[Piece]:
    """Yield the parts of CSV or TSV, each read under the file's header."""
    header = b""
    for start, block in _blocks(name, quoted=True):
        # A later part may begin with blank lines.
        first_line = 2 + block[: len(block) - len(block.lstrip())].count(b"\n") * bool(header)
        content = range(start, start + len(block)) if by_place else block
        yield partial(_delimited, name, header, content, first_line)
        header = header or block[: block.find(b"\n") + 1]


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError:
        raise NotInParts("it is not UTF-8") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, pl.exceptions.PolarsError):
        raise NotInParts("a part of it cannot be read") from None


def _parsed(piece: Piece) -> Table:
    with _reading():
        return piece()


def _scan(name: str) -> pl.LazyFrame:
    return pl.scan_parquet(Path(name).absolute(), glob=False, hive_partitioning=False)


def _parquet_part(name: str, start: int, height: int) -> Table:
    return from_frame(_scan(name).slice(start, height), name)


def _lines(name: str, header: bytes, content: bytes | range) -> Table:
    if isinstance(content, range):
        with Path(name).open("rb") as file:
            file.seek(content.start)
            content = file.read(len(content))
    if "\0" in content.decode():
        raise NotInParts("it is not UTF-8")
    return parse_table(header + content, name, lambda _: True)


def _delimited(name: str, header: bytes, content: bytes | range, first_line: int) -> Table:
    table = _lines(name, header, content)
    if not header and not any(map(is_header_word, table.frame.columns)):
        raise NotInParts("its first line is not plainly a header")
    if table.frame.height and (table.lines is None or table.lines.first() != first_line):
        raise NotInParts("its header is not plainly one line")
    return Table(name, table.frame)


def _blocks(name: str, *, quoted: bool) -> Iterator[tuple[int, bytes]]:
    """Yield whole lines, and where they start. If `quoted`, a break within quotes ends no line."""
    start = 0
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
            yield start, (block := b"".join(lines))
            start += len(block)
