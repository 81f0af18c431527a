"""The folder that keeps rows and their clusters between runs.

All that changes is in one Parquet file, which one rename replaces. So a reader sees one whole
state without a lock, a killed writer leaves the last one, and no earlier state lingers.
"""

import io
import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints
from linkwright.core.entities import Entities
from linkwright.core.errors import InputError
from linkwright.core.system.files import PathLike, atomic_file, owner_only
from linkwright.core.system.store import MANIFEST, read_manifest, stored_kind, write_manifest
from linkwright.sources.clusters.merging import merged_cells, read_rules
from linkwright.sources.clusters.stack import Stack, as_entities

KIND, VERSION = "cluster store", 1
_ROWS, _LOCK, _SCRATCH = "rows.parquet", ".store-lock", ".*.tmp"
_STATE, _CELL = "linkwright", "cell:"
_MOST_NAMES = 20

# A row's table and its id there.
RowKey = tuple[str, str]


@dataclass(frozen=True, eq=False)
class Stored:
    """What a store holds.

    Args:
        next_id: The first cluster id that has never been given.
        settings: The options that hold for later runs too, by name.
        known: Pairs of rows that are one thing.
        rejected: Pairs that are not; a row beside `None` has no duplicate.
    """

    stack: Stack = field(default_factory=Stack)
    cluster: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    probability: Floats = field(default_factory=lambda: np.zeros(0))
    next_id: int = 1
    settings: dict[str, Any] = field(default_factory=dict)
    known: tuple[tuple[RowKey, RowKey], ...] = ()
    rejected: tuple[tuple[RowKey, RowKey | None], ...] = ()


def is_store(path: PathLike) -> bool:
    """Tell whether a path is the folder of a store, or of one whose first run never finished."""
    if Path(path, MANIFEST).is_file():
        with suppress(InputError):
            return stored_kind(path) == KIND
    return Path(path, _LOCK).is_file()


def read_store(folder: PathLike) -> Stored:
    """Return what the last run left."""
    path = Path(folder, _ROWS)
    # The manifest is written last of all, so a first run may have been killed without one.
    if Path(folder, MANIFEST).exists() or not is_store(folder):
        read_manifest(folder, KIND, VERSION)
    elif not path.exists():
        return Stored()
    try:
        return _decoded(path.read_bytes())
    except OSError as error:
        raise InputError(path, f"cannot read: {error.strerror or 'damaged'}") from error
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(path, "damaged: not the table of a store") from error
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(path, "damaged: its description does not fit its rows") from error


@contextmanager
def locked_store(folder: PathLike, *, may_start: bool = True) -> Iterator[Stored]:
    """Open a store, or start one, and keep other writers out until the block ends."""
    from filelock import FileLock, Timeout

    path = Path(folder)
    with ExitStack() as stack:
        try:
            if not may_start and not is_store(path):
                raise InputError(folder, "there is no store here, and no table to start one with")
            if path.exists() and not is_store(path) and (path.is_file() or any(path.iterdir())):
                raise InputError(folder, "this is not a store; name a new or an empty folder")
            owner_only(owner_only(path, folder=True) / _LOCK)
            stack.enter_context(FileLock(path / _LOCK, 0, 0o600))
            for scratch in path.glob(_SCRATCH):  # of a killed run; it may hold removed rows
                scratch.unlink()
        except Timeout:
            raise InputError(folder, "another run is writing to this store; try later") from None
        except OSError as error:
            raise InputError(folder, f"cannot open: {error.strerror}") from error
        yield read_store(folder)


def write_store(folder: PathLike, stored: Stored) -> None:
    """Replace what a locked store holds."""
    stack = stored.stack
    state = {
        "label_columns": stack.label_columns,
        "headers": stack.headers,
        "next_id": stored.next_id,
        "settings": stored.settings,
        "known": stored.known,
        "rejected": stored.rejected,
    }
    rows = stack.keys.with_columns(
        *(cells.alias(_CELL + cells.name) for cells in stack.cells),
        cluster=pl.Series(stored.cluster, dtype=pl.Int64),
        probability=pl.Series(stored.probability, dtype=pl.Float32),
    )
    with atomic_file(Path(folder, _ROWS), private=True) as scratch:
        rows.write_parquet(scratch, compression="lz4", metadata={_STATE: json.dumps(state)})
    if not Path(folder, MANIFEST).exists():
        write_manifest(folder, KIND, VERSION, {})


def store_as_target(folder: PathLike) -> Entities:
    """Return each cluster under its id, as its merged record with all the names of its rows."""
    stored, name = read_store(folder), Path(folder).resolve().name
    stack = stored.stack
    if not len(stack):
        raise InputError(folder, "the store has no rows")
    ids = pl.Series(np.unique(stored.cluster)).cast(pl.String)
    cells = merged_cells(stack, stored.cluster, read_rules(None, stack))
    records = as_entities(ids, cells, stack.label_columns, name)
    names = pl.DataFrame({"cluster": stored.cluster, "labels": stack.entities.table["labels"]})
    others = names.explode("labels").group_by("cluster").agg("labels").sort("cluster")["labels"]
    labels = records.table["labels"].list.concat(others).list.drop_nulls()
    labels = labels.list.unique(maintain_order=True).list.head(_MOST_NAMES)
    origin = replace(records.origin, name=name)
    return Entities(records.table.with_columns(labels), records.properties, origin=origin)


def _decoded(data: bytes) -> Stored:
    state = json.loads(pl.read_parquet_metadata(io.BytesIO(data))[_STATE])
    rows = pl.read_parquet(data)
    cells = [c.alias(c.name.removeprefix(_CELL)) for c in rows if c.name.startswith(_CELL)]
    headers = {name: dict(own) for name, own in state["headers"].items()}
    keys, cluster = rows.select("source", "id"), rows["cluster"].to_numpy()
    if cluster.max(initial=0) >= state["next_id"]:
        raise ValueError("an id would be given twice")
    return Stored(
        Stack(keys, pl.DataFrame(cells), tuple(state["label_columns"]), headers),
        cluster,
        rows["probability"].to_numpy().astype(float),
        state["next_id"],
        dict(state["settings"]),
        tuple((tuple(a), tuple(b)) for a, b in state["known"]),
        tuple((tuple(a), b and tuple(b)) for a, b in state["rejected"]),
    )
