"""The table formats, and the one place that chooses among them."""

import os
import re
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import polars as pl

from linkwright.core.errors import InputError
from linkwright.core.system.files import PathLike
from linkwright.formats.annotated.text_writers import TEXT_WRITERS, text_suffix
from linkwright.formats.io import limits
from linkwright.formats.io.streams import format_suffix, read_bytes, write_bytes
from linkwright.formats.links import mappings
from linkwright.formats.tables import delimited, excel, frames, json_rows
from linkwright.formats.tables.grid import HeaderTest, find_table, starts_with_header
from linkwright.formats.tables.table import Table, first_true


class _Format(NamedTuple):
    read: Callable[[bytes, str], Table]
    write: Callable[[pl.DataFrame, str], bytes]


_CSV = _Format(partial(delimited.read, separator=","), partial(delimited.write, separator=","))
_TSV = _Format(partial(delimited.read, separator="\t"), partial(delimited.write, separator="\t"))
_JSONL = _Format(partial(json_rows.read, lines=True), partial(json_rows.write, lines=True))
_FORMATS = {
    ".csv": _CSV,
    ".tsv": _TSV,
    ".json": _Format(partial(json_rows.read, lines=False), partial(json_rows.write, lines=False)),
    ".jsonl": _JSONL,
    ".ndjson": _JSONL,
    ".parquet": _Format(frames.read_parquet, frames.write_parquet),
    ".xlsx": _Format(excel.read, excel.write),
}
_CHOICES = f"{', '.join(_FORMATS)}, plain or with .gz, .xz or .bz2"
_SIGNATURES = {rb"PAR1\x15": ".parquet", rb"PK\x03\x04": ".xlsx"}
_JSON_START = rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*[\[{"\]])'
_OTHER_FORMATS = rb"(\xef\xbb\xbf)?\s*(\xd0\xcf\x11\xe0|%PDF-|<\?xml|<!(?i:doctype)|<html|@prefix )"


def read_table(path: PathLike, *, line_column: str | None = None) -> pl.DataFrame:
    """Read CSV, TSV, JSON, JSON Lines, Parquet or xlsx as columns of text or lists of text.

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
    """Write a table atomically in the format of its extension, or as TSV on standard output."""
    if path is not None:
        _check_path(path, format_suffix(path) in _FORMATS, _CHOICES)
        write_bytes(path, _FORMATS.get(format_suffix(path), _TSV).write(frame, os.fspath(path)))
        return
    write_stdout(_TSV.write(frame, "standard output"))


def write_stdout(data: bytes) -> None:
    """Write UTF-8 text on standard output."""
    sys.stdout.flush()
    if buffer := getattr(sys.stdout, "buffer", None):  # UTF-8 whatever the locale
        buffer.write(data)
    else:
        sys.stdout.write(data.decode())
    sys.stdout.flush()


def check_writable(path: PathLike) -> None:
    """Refuse a path that `write_links` could not write, before any work is spent on it."""
    known = format_suffix(path) in _FORMATS or mappings.mapping_suffix(path) or text_suffix(path)
    _check_path(path, bool(known), ", ".join([*mappings.WRITERS, *TEXT_WRITERS, _CHOICES]))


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
    if not known_format:
        raise InputError(path, f"cannot tell the format from the extension; use {choices}")
    if not folder.is_dir():
        raise InputError(path, f"cannot write: there is no folder {given.parent}")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(path, "cannot write: permission denied")


def load_table(path: PathLike, has_header: HeaderTest = starts_with_header) -> Table:
    """Read a table with its lines. `has_header` judges the first row, where that is open."""
    return parse_table(read_bytes(path), os.fspath(path), has_header)


def parse_table(data: bytes, name: str, has_header: HeaderTest) -> Table:
    """Do as `load_table` does, with a file's content."""
    table = _format_of(data, name).read(data, name)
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


def _format_of(data: bytes, name: str) -> _Format:
    """Trust a binary format's signature first, then the extension, then the first characters."""
    for signature, suffix in _SIGNATURES.items():
        if re.match(signature, data):
            return _FORMATS[suffix]
    if re.match(_OTHER_FORMATS, data):
        raise InputError(name, f"not a format that can be read; use {_CHOICES}")
    named = _FORMATS.get(format_suffix(name))
    if not data and named is not _JSONL:
        raise InputError(name, "the file is empty")
    return named or (_FORMATS[".json"] if re.match(_JSON_START, data) else _TSV)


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
