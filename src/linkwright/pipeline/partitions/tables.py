"""A table whose parts the workers read and keep. The driver sees only a sample of it."""

import logging
import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from linkwright.core.arrays import Ints
from linkwright.core.entities import Entities
from linkwright.core.errors import InputError, LinkwrightWarning
from linkwright.core.system.progress import track
from linkwright.formats.batches import layout_of, numbered, piece_entities
from linkwright.formats.registry import find_reader, place_of
from linkwright.formats.tables.parts import NotInParts, Piece, is_seekable, table_pieces
from linkwright.pipeline.partitions.workers import DRIVER, Held, Shared, Workers
from linkwright.pipeline.plans import SAMPLE_SIZE, Plan, joined, quick_hashes, sample_of

# What is left of an id when it is spelled as a CURIE or as an IRI.
_TAIL = r"([^/#:_]*)$"

_logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Partitioned:
    """A table's rows, as consecutive `Entities`.

    Args:
        starts: The position of each part's first row, and then the number of rows.
        sample: `plans.sample_of` the whole.
    """

    workers: Workers
    parts: list[Held]
    starts: list[int]
    sample: Entities

    def __len__(self) -> int:
        return self.starts[-1]

    @classmethod
    def of(cls, workers: Workers, whole: Entities) -> "Partitioned":
        """Hand out a table that the driver holds."""
        starts = [*range(0, len(whole), Plan.batch_size), len(whole)]
        parts = [workers.put(whole[start : start + Plan.batch_size]) for start in starts[:-1]]
        return cls(workers, parts, starts, sample_of(whole))

    @classmethod
    def read(
        cls, workers: Workers, data: Any, id_column: str | None, labels: Sequence[str] | None
    ) -> "Partitioned | None":
        """Have the workers read a file, if it is a table of entities that can be read in parts."""
        if not is_table_file(data, has_columns=id_column is not None or bool(labels)):
            return None
        path = Path(data).absolute()
        try:
            return cls._read(workers, path, id_column, labels or ())
        except NotInParts as cause:
            if cause.args:
                _logger.info("%s is read by the driver, since %s", path.name, cause)
            return None

    @classmethod
    def _read(
        cls, workers: Workers, path: Path, id_column: str | None, labels: Sequence[str]
    ) -> "Partitioned":
        pieces: list[Any]
        if is_seekable(path) and workers.all_see(path):
            pieces = workers.get(workers.start(_places, path, on=DRIVER))
        else:
            pieces = [workers.put(piece) for piece in table_pieces(path, by_place=False)]
        read = []
        for piece in pieces:
            read.append(workers.split(4, _read_part, piece, path.name, id_column, labels))
            if len(read) == workers.count:  # it may be another kind of table
                workers.get(read[0][0])
        facts = [workers.get(each[0]) for each in track(read, f"Reading {path.name}")]
        read = [each for each, (size, _) in zip(read, facts, strict=True) if size]
        if len({layout for size, layout in facts if size}) != 1:
            raise NotInParts("its columns, or their roles, change" if read else "it has no rows")
        starts = [0, *accumulate(size for size, _ in facts if size)]
        _, parts, hashes, ids = map(list, zip(*read, strict=True))
        highest = workers.get(workers.start(_highest_sampled, hashes, ids))
        if next(layout for size, layout in facts if size)[0].id_column is None:
            parts = [workers.start(_numbered, *each) for each in zip(parts, starts, strict=False)]
        sampled = [
            workers.start(_sampled, *each, highest) for each in zip(parts, hashes, strict=True)
        ]
        return cls(workers, parts, starts, workers.get(workers.start(_sample, sampled)))

    def named(self, ids: pl.Series) -> tuple[Ints, Entities]:
        """Return the positions and the rows that these ids may mean, however they are spelled."""
        if not len(ids):
            return np.zeros(0, np.int64), self.sample[:0]
        wanted, numbered = self.workers.put(ids), zip(self.parts, self.starts, strict=False)
        found = [self.workers.start(_named, *each, wanted) for each in numbered]
        positions, rows = zip(*map(self.workers.get, found), strict=True)
        return np.concatenate(positions), joined(rows)


def is_table_file(data: Any, *, has_columns: bool) -> bool:
    """Tell whether this is the path of a file that is read as a table, and can be read twice."""
    if not isinstance(data, str | os.PathLike) or place_of(data) or not Path(data).is_file():
        return False
    return find_reader(data, has_columns=has_columns) is None


def _places(path: Path) -> list[Piece]:
    return list(table_pieces(path, by_place=True))


def _read_part(
    piece: Piece, name: str, id_column: str | None, labels: Sequence[str]
) -> tuple[Any, ...]:
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always", LinkwrightWarning)
        try:
            part = piece_entities(piece, name, id_column, labels)
        except InputError:
            # Only the whole file's reader can tell whether it is a fault, and on which line.
            raise NotInParts("a part of it cannot be read by itself") from None
    if part is None:
        return (0, None), None, None, None
    if part.origin.kind != "table":
        raise NotInParts
    if any(each.category is LinkwrightWarning for each in raised):
        raise NotInParts("it gives warnings")
    assert part.origin.rows is not None
    layout = layout_of(part), tuple(part.origin.rows.schema.items())
    ids = part.table["id"].hash().to_numpy() if part.origin.id_column else np.zeros(0, np.uint64)
    return (len(part), layout), Shared(part), quick_hashes(part).astype(np.uint32), ids


def _numbered(part: Entities, start: int) -> Shared:
    return Shared(numbered(part, start))


def _highest_sampled(hashes: list[Ints], ids: list[Ints]) -> int:
    """Check that no id is repeated, and return the highest hash in the sample."""
    if (np.diff(np.sort(np.concatenate(ids))) == 0).any():
        raise NotInParts("an id is repeated")
    every = np.concatenate(hashes)
    last = min(SAMPLE_SIZE, len(every)) - 1
    return int(np.partition(every, last)[last])


def _sampled(part: Entities, hashes: Ints, highest: int) -> Entities:
    return sample_of(part.take(np.flatnonzero(hashes <= highest)))


def _sample(parts: list[Entities]) -> Entities:
    return sample_of(joined(parts))


def _named(part: Entities, start: int, wanted: pl.Series) -> tuple[Ints, Entities]:
    ids = part.table["id"]
    found = ids.is_in(wanted.implode())
    if any(side.str.contains("://", literal=True).any() for side in (ids, wanted)):
        found |= ids.str.extract(_TAIL).is_in(wanted.str.extract(_TAIL).implode())
    if (others := part.properties.get_column("alt_ids", default=None)) is not None:
        others = others.list.join(" ") if others.dtype == pl.List else others
        found |= others.str.contains_any(wanted.to_list()).fill_null(False)
    rows = np.flatnonzero(found.to_numpy())
    return start + rows, part.take(rows)
