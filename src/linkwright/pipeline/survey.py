"""A first look at a source: how large it is, a sample of it, and a way to go through it again."""

import logging
import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

from linkwright.core.entities import Entities
from linkwright.core.errors import InputError, LinkwrightWarning
from linkwright.core.sections import SECTION_START, in_sections
from linkwright.formats import read_entities
from linkwright.formats.batches import read_parts
from linkwright.formats.io.streams import COMPRESSIONS, format_suffix
from linkwright.formats.tables.parts import SUFFIXES, NotInParts
from linkwright.kernels.thread_pool import ThreadPool
from linkwright.pipeline.forecast import Size
from linkwright.pipeline.plans import sample_of

T = TypeVar("T")

# Smaller files are read whole. So are larger tables of entities, whose pairs are all held anyway.
_LARGE_BYTES, _LARGE_TABLE_BYTES = 1 << 22, 1 << 27
_PACKED = (*COMPRESSIONS, ".parquet")
_USUAL_PACKING = 3

_logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Survey:
    """A source, which is `whole` in memory or else still on disk.

    Args:
        sample: Of a table on disk, `plans.sample_of` it; of text, a first part; else the whole.
        parts: Yields the source anew at each call.
        path: Where a source on disk is, and `reading` the options of `read_parts` for it.
    """

    size: Size
    sample: Entities
    parts: Callable[[], Iterable[Entities]]
    whole: Entities | None = None
    path: Path | None = None
    reading: dict[str, Any] = field(default_factory=dict)


def survey(source: Any, **reading: Any) -> Survey:
    """Go through a large file once, or read any other source as `read_entities` does."""
    return _in_parts(source, reading) or _whole(source, reading)


def survey_beside(
    source: Any, read_target: Callable[[], T], reading: dict[str, Any]
) -> tuple[Survey, T]:
    """Do as `survey` does, and read the target: at the same time, if the source is read whole."""
    # Looking at parts catches the warnings of the whole process, so nothing runs beside that.
    if found := _in_parts(source, reading):
        return found, read_target()
    with ThreadPool() as pool:
        whole = pool.start(_whole, source, reading)
        target = read_target()
        return whole(), target


def is_large_table(data: Any) -> bool:
    """Tell whether this is a file in a format of tables that takes a while to read."""
    if not isinstance(data, str | os.PathLike) or format_suffix(data) not in SUFFIXES:
        return False
    return _bytes(Path(data)) > _LARGE_BYTES and Path(data).is_file()


def _in_parts(source: Any, reading: dict[str, Any]) -> Survey | None:
    if isinstance(source, str | os.PathLike) and (size := _bytes(Path(source))) > _LARGE_BYTES:
        parts = partial(read_parts, source, **reading)
        try:
            if found := _on_disk(parts, size):
                return replace(found, path=Path(source), reading=reading)
        except NotInParts as cause:
            if size > _LARGE_TABLE_BYTES:
                _logger.info("%s is read whole, since %s", Path(source).name, cause)
    return None


def _whole(source: Any, reading: dict[str, Any]) -> Survey:
    whole = read_entities(source, name="source", **reading)
    return Survey(Size.of(whole), whole, lambda: [in_sections(whole)], whole)


def _on_disk(parts: Callable[[], Iterator[Entities]], file_size: int) -> Survey | None:
    size, sample = Size(0), None
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always", LinkwrightWarning)
        try:
            for part in parts():
                if part.origin.kind == "table" and file_size <= _LARGE_TABLE_BYTES:
                    return None
                if part.origin.kind == "text":
                    documents = int((part.properties[SECTION_START] == "0").sum())
                    size += replace(Size.of(part), count=documents)
                else:
                    size += Size.of(part)
                if part.origin.kind == "table":
                    sample = sample_of(_joined(sample, part))
                sample = part if sample is None else sample
        except InputError:
            # Only the whole file's reader can tell whether it is a fault, and on which line.
            raise NotInParts("a part of it cannot be read by itself") from None
    assert sample is not None
    if sample.origin.kind != "text" and any(w.category is LinkwrightWarning for w in raised):
        raise NotInParts("it gives warnings")
    return Survey(size, sample, parts)


def _joined(first: Entities | None, second: Entities) -> Entities:
    if first is None:
        return second
    # A repeated id is reported when all parts have been read.
    second = second.take(
        (~second.table["id"].is_in(first.table["id"].implode())).arg_true().to_numpy()
    )
    table = pl.concat([first.table, second.table])
    properties = pl.concat([first.properties, second.properties])
    return Entities(table, properties, origin=replace(first.origin, rows=None))


def _bytes(path: Path) -> int:
    """Guess how much a file or a folder holds when unpacked. A pipe counts as nothing."""
    total = 0
    with suppress(OSError):
        for file in chain([path], path.rglob("*") if path.is_dir() else ()):
            if file.is_file():
                packing = _USUAL_PACKING if file.suffix.lower() in _PACKED else 1
                if (total := total + packing * file.stat().st_size) > _LARGE_TABLE_BYTES:
                    break
    return total
