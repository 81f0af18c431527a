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
from typing import Any

from linkwright.core.entities import Entities
from linkwright.core.errors import InputError, LinkwrightWarning
from linkwright.core.sections import SECTION_START, in_sections
from linkwright.core.source import EntitySource
from linkwright.formats import read_entities
from linkwright.formats.batches import read_parts
from linkwright.formats.io.streams import COMPRESSIONS, format_suffix
from linkwright.formats.tables.parts import SUFFIXES, NotInParts
from linkwright.kernels.thread_pool import ThreadPool
from linkwright.pipeline.forecast import Size
from linkwright.pipeline.options import Options
from linkwright.pipeline.plans import joined, sample_of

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
        reading: The options of `read_parts` for a source on disk.
    """

    size: Size
    sample: Entities
    parts: Callable[[], Iterable[Entities]]
    whole: Entities | None = None
    reading: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, whole: Entities) -> "Survey":
        """Describe a source that is in memory."""
        return cls(Size.of(whole), whole, lambda: [in_sections(whole)], whole)


def survey_sides(options: Options, *, in_parts: bool) -> tuple[Survey, Entities | EntitySource]:
    """Read the target, and the source too; with `in_parts`, a large one is only gone through."""
    source = options.source
    if not (is_large_table(source) and is_large_table(options.target)):
        target = options.read_target()
        reading = options.source_reading(target)
        return (_in_parts(source, reading) if in_parts else None) or _whole(source, reading), target
    reading = options.source_reading(None)
    # Looking at parts catches the warnings of the whole process, so nothing runs beside that.
    if in_parts and (found := _in_parts(source, reading)):
        return found, options.read_target()
    with ThreadPool() as pool:
        whole = pool.start(_whole, source, reading)
        target = options.read_target()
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
                return replace(found, reading=reading)
        except NotInParts as cause:
            if size > _LARGE_TABLE_BYTES:
                _logger.info("%s is read whole, since %s", Path(source).name, cause)
    return None


def _whole(source: Any, reading: dict[str, Any]) -> Survey:
    return Survey.of(read_entities(source, name="source", **reading))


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
                    sample = sample_of(joined([part] if sample is None else [sample, part]))
                sample = part if sample is None else sample
        except InputError:
            # Only the whole file's reader can tell whether it is a fault, and on which line.
            raise NotInParts("a part of it cannot be read by itself") from None
    assert sample is not None
    if sample.origin.kind != "text" and any(w.category is LinkwrightWarning for w in raised):
        raise NotInParts("it gives warnings")
    return Survey(size, sample, parts)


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
