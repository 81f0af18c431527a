"""Reading and writing tables."""

import os
import re
import sys
from dataclasses import replace
from pathlib import Path

import polars as pl

from linkwright.core.errors import InputError
from linkwright.core.system.files import PathLike
from linkwright.formats import registry
from linkwright.formats.io import limits
from linkwright.formats.io.streams import read_bytes, write_bytes
from linkwright.formats.tables.grid import HeaderTest, find_table, starts_with_header
from linkwright.formats.tables.table import Table, first_true

_PACKED = "plain or with .gz, .xz or .bz2"
_CHOICES = ", ".join([*registry.suffixes("table"), _PACKED])
_JSON_START = rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*[\[{"\]])'
_OTHER_FORMATS = rb"(\xef\xbb\xbf)?\s*(\xd0\xcf\x11\xe0|%PDF-|<\?xml|<!(?i:doctype)|<html|@prefix )"


def read_table(path: PathLike, *, line_column: str | None = None) -> pl.DataFrame:
    """Read CSV, TSV, JSON, JSON Lines, Parquet or xlsx as columns of text or lists of text.

    `FILE#NAME` is a sheet or a table of SQLite or DuckDB, and `postgresql://…#NAME` a server's.

    Args:
        line_column: Add a column of this name with each row's line in the file (its row
            number, where the format has no lines), for the caller's own error messages.
    """
    table = without_nan(load_table(path))
    if line_column is None:
        return table.frame
    lines = pl.int_range(1, pl.len() + 1) if table.lines is None else pl.lit(table.lines)
    return table.frame.with_columns(lines.alias(line_column))


def write_table(frame: pl.DataFrame, path: PathLike | None = None) -> None:
    """Write a table atomically in the format of its extension, or as TSV on standard output.

    `FILE#NAME` or `postgresql://…#NAME` is one sheet or table, which must be new or ours.
    """
    if path is not None and (place := registry.place_of(path)):
        _check_file(place)
        place.format.write_named(frame, place)
        return
    format = registry.by_suffix(path or "", "table")
    write = (format or registry.BY_NAME["tsv"]).write
    if path is None:
        write_stdout(write(frame, "standard output"))
        return
    _check_path(path, format is not None, _CHOICES)
    write_bytes(path, write(frame, os.fspath(path)))


def write_stdout(data: bytes) -> None:
    """Write UTF-8 text on standard output."""
    sys.stdout.flush()
    if buffer := getattr(sys.stdout, "buffer", None):  # UTF-8 whatever the locale
        buffer.write(data)
    else:
        sys.stdout.write(data.decode())
    sys.stdout.flush()


def check_writable(path: PathLike, *, table: bool = False) -> None:
    """Refuse a path that `write_links`, or `write_table`, could not write, before any work."""
    if place := registry.place_of(path):
        _check_file(place)
        place.format.write_named(None, place)
        return
    kinds: tuple[registry.Holds, ...] = ("table",) if table else registry.WRITTEN
    choices = ", ".join([*registry.suffixes(*kinds), _PACKED])
    _check_path(path, registry.by_suffix(path, *kinds) is not None, choices)


def _check_file(place: registry.Place) -> None:
    if place.file:
        _check_path(place.file, True, "")


def _check_path(path: PathLike, known_format: bool, choices: str) -> None:
    given = Path(path)
    try:
        if given.is_dir():
            raise InputError(path, "cannot write: it is a folder")
        if given.exists() and not given.is_file():
            return  # a pipe or a device, which takes TSV
        folder = given.resolve().parent
    except OSError as error:
        raise InputError(path, f"cannot write: {error.strerror}") from error
    if not known_format or given.suffix.lower() == ".zip":  # which is only read
        raise InputError(path, f"cannot tell the format from the extension; use {choices}")
    if not folder.is_dir():
        raise InputError(path, f"cannot write: there is no folder {given.parent}")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(path, "cannot write: permission denied")


def load_table(path: PathLike, has_header: HeaderTest = starts_with_header) -> Table:
    """Read a table with its lines. `has_header` judges the first row, where that is open."""
    if place := registry.place_of(path):
        return _checked(place.format.read_named(place), has_header)
    return parse_table(read_bytes(path), os.fspath(path), has_header)


def parse_table(data: bytes, name: str, has_header: HeaderTest) -> Table:
    """Do as `load_table` does, with a file's content."""
    return _checked(_format_of(data, name).read(data, name), has_header)


def _checked(table: Table, has_header: HeaderTest) -> Table:
    _refuse_oversized(table)
    return table if table.headed else find_table(table, has_header)


def without_nan(table: Table) -> Table:
    """Read the number NaN as a missing value, which is what pandas means by it."""
    columns = [table.frame[name] for name in table.floats]
    frame = table.frame.with_columns(
        column.list.filter(pl.element() != "NaN")
        if column.dtype == pl.List
        else column.replace("NaN", None)
        for column in columns
    )
    return replace(table, frame=frame)


def _format_of(data: bytes, name: str) -> registry.Format:
    """Trust a binary format's signature first, then the extension, then the first characters."""
    if signed := registry.by_content(data[:16].decode("latin-1"), "table"):
        return signed
    if re.match(_OTHER_FORMATS, data):
        raise InputError(name, f"not a format that can be read; use {_CHOICES}")
    named = registry.by_suffix(name, "table")
    if not data and named is not registry.BY_NAME["jsonl"]:
        raise InputError(name, "the file is empty")
    return named or registry.BY_NAME["json" if re.match(_JSON_START, data) else "tsv"]


def _refuse_oversized(table: Table) -> None:
    if table.frame.width > limits.MAX_COLUMNS:
        raise InputError(table.name, limits.TOO_MANY_COLUMNS)
    for column in table.frame:
        if column.estimated_size() <= limits.MAX_CELL_CHARACTERS:
            continue
        texts = column.list.join("") if column.dtype == pl.List else column
        if (texts.str.len_bytes() > limits.MAX_CELL_CHARACTERS).any():
            row = first_true(texts.str.len_chars() > limits.MAX_CELL_CHARACTERS)
            if row is not None:
                raise table.error(row, limits.CELL_TOO_LONG)
