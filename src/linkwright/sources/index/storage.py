"""Where segments live: in memory, or in a folder.

A folder holds a file of arrays for each segment, lists of removed concepts, and a manifest that
names them. Files are never changed. A writer adds new ones, replaces the manifest, and only then
deletes the old ones, so that a kill at any moment leaves a whole index.
"""

import hashlib
import json
import os
import re
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from filelock import FileLock

from linkwright.core.arrays import Floats
from linkwright.core.errors import InputError
from linkwright.core.system.files import PathLike, atomic_file
from linkwright.core.system.store import MANIFEST, read_manifest, stored_kind, write_manifest
from linkwright.sources.index.packing import Arrays
from linkwright.sources.index.segment import Segment, pack_graph

KIND, VERSION = "alias index", 1

_LOCK = ".index-lock"
# Segments, their removed concepts, and the scratch files of `atomic_file`.
_OUR_FILE = re.compile(r"[0-9a-f]{16}(\.segment|-\d+\.removed)|\.[0-9a-f]{12}\.tmp")
_ALIGNMENT = 64


def is_index(path: PathLike) -> bool:
    """Tell whether a path is the folder of an index, or of one whose build never finished."""
    if Path(path, MANIFEST).is_file():
        with suppress(InputError):
            return stored_kind(path) == KIND
    return Path(path, _LOCK).is_file()


class MemoryStore:
    """Keeps nothing but what the index holds."""

    def writing(self) -> AbstractContextManager[None]:
        """Exclude the writers of other processes."""
        return nullcontext()

    def put(self, arrays: Arrays, vectors: Iterable[Floats], first: int) -> Segment:
        """Make a segment of arrays and blocks of vectors."""
        joined = np.concatenate(list(vectors) or [np.zeros((0, 0), np.float32)])
        arrays = {**arrays, "vectors": joined, **pack_graph(joined)}
        return Segment(secrets.token_hex(8), arrays, first)

    def commit(self, segments: Sequence[Segment]) -> None:
        """Make these the index's segments."""


class FolderStore(MemoryStore):
    """Keeps segments in files, and maps them into memory.

    Attributes:
        encoder: What the manifest records of the encoder.
    """

    def __init__(self, folder: PathLike) -> None:
        self.name = os.fspath(folder)
        self.encoder: Mapping[str, Any] | None = None
        self._folder = Path(folder).absolute()
        self._layouts: dict[str, Any] = {}

    def create(self) -> None:
        """Make the folder, refusing one that holds anything but an index."""
        try:
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            if any(self._folder.iterdir()) and not is_index(self._folder):
                raise InputError(self.name, "this folder holds something other than an index")
        except OSError as error:
            raise InputError(self.name, f"cannot make this folder: {error.strerror}") from error

    def load(self) -> tuple[tuple[Segment, ...], Mapping[str, Any] | None]:
        """Return the segments that the manifest names now, and its record of the encoder."""
        manifest = self._manifest()
        while True:
            try:
                # The arrays are mapped unread, so a wrong layout would show only in a search.
                if manifest.get("digest") not in (None, _digest(manifest["segments"])):
                    raise ValueError("its manifest has been changed")
                segments = tuple(map(self._segment, manifest["segments"]))
                if not segments:
                    raise ValueError("it has no segments")
                return segments, _encoder_record(manifest["encoder"])
            except (OSError, EOFError, KeyError, TypeError, ValueError) as error:
                # A writer may have deleted a file since the manifest was read.
                if (latest := self._manifest()) == manifest:
                    raise InputError(self.name, f"damaged; build it again ({error})") from error
                manifest = latest

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            with FileLock(self._folder / _LOCK, mode=0o600):
                yield
        except OSError as error:
            raise InputError(self.name, f"cannot write: {error.strerror or error}") from error

    def put(self, arrays: Arrays, vectors: Iterable[Floats], first: int) -> Segment:
        name = secrets.token_hex(8)
        path = self._folder / f"{name}.segment"
        with atomic_file(path, private=True) as scratch, scratch.open("wb") as file:
            layout = {key: _append(file, [array]) for key, array in arrays.items()}
            layout["vectors"] = dtype, shape, offset = _append(file, vectors)
            file.flush()
            if all(shape):
                graph = pack_graph(np.memmap(scratch, dtype, "r", offset, tuple(shape)))
                layout |= {key: _append(file, [array]) for key, array in graph.items()}
        return self._segment({"name": name, "first": first, "removed": 0, "arrays": layout})

    def commit(self, segments: Sequence[Segment]) -> None:
        entries, files = [], set()
        for segment in segments:
            name, removed = segment.name, len(segment.removed)
            layout = self._layouts[name]
            entries += [
                {"name": name, "first": segment.first, "removed": removed, "arrays": layout}
            ]
            files |= {f"{name}.segment", _removed_file(name, removed)}
            if removed:
                path = self._folder / _removed_file(name, removed)
                with atomic_file(path, private=True) as scratch:
                    segment.removed.astype("<i8").tofile(scratch)
        content = {"encoder": self.encoder, "digest": _digest(entries), "segments": entries}
        write_manifest(self._folder, KIND, VERSION, content)
        for path in self._folder.iterdir():
            if _OUR_FILE.fullmatch(path.name) and path.name not in files:
                with suppress(OSError):  # Windows keeps a mapped file; a later write deletes it
                    path.unlink()

    def _manifest(self) -> dict[str, Any]:
        try:
            return read_manifest(self._folder, KIND, VERSION)
        except InputError as error:
            raise InputError(self.name, error.cause) from error

    def _segment(self, entry: Mapping[str, Any]) -> Segment:
        name, count = entry["name"], entry["removed"]
        if not _OUR_FILE.fullmatch(f"{name}.segment"):
            raise ValueError(f"{name!r} is not the name of a segment")
        data = np.memmap(self._folder / f"{name}.segment", mode="r")
        arrays = {
            key: np.ndarray(shape, _number_type(dtype), data.data, offset)
            for key, (dtype, shape, offset) in entry["arrays"].items()
        }
        for key in (key.removesuffix(".bytes") for key in arrays if key.endswith(".bytes")):
            if arrays[f"{key}.offsets"][-1] != len(arrays[f"{key}.bytes"]):
                raise ValueError(f"{name}.segment does not hold what the manifest says")
        removed = np.zeros(0, np.int64)
        if count:
            removed = np.fromfile(self._folder / _removed_file(name, count), "<i8").reshape(count)
        self._layouts[name] = entry["arrays"]
        return Segment(name, arrays, int(entry["first"]), removed)


def _digest(entries: object) -> str:
    return hashlib.sha256(json.dumps(entries, sort_keys=True).encode()).hexdigest()[:16]


def _encoder_record(record: Any) -> Mapping[str, Any] | None:
    if record is None or (isinstance(record, dict) and isinstance(record.get("name"), str)):
        return record
    raise ValueError("its encoder has no name")


def _removed_file(segment: str, count: int) -> str:
    return f"{segment}-{count}.removed"


def _number_type(name: str) -> np.dtype[Any]:
    if (dtype := np.dtype(name)).kind not in "biuf":
        raise ValueError(f"{name!r} is not a type of number")
    return dtype


def _append(file: BinaryIO, blocks: Iterable[Any]) -> tuple[str, list[int], int]:
    """Write the blocks of one array, and return its type, shape and offset."""
    file.write(bytes(-file.tell() % _ALIGNMENT))
    offset, dtype, shape = file.tell(), "<f4", [0, 0]
    for block in blocks:
        file.write(np.ascontiguousarray(block).reshape(-1).data)
        dtype, shape = block.dtype.str, [shape[0] + len(block), *block.shape[1:]]
    return dtype, shape, offset
