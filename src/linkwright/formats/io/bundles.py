"""Chosen files of a folder, a tar archive or a zip archive, read without unpacking to disk."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from linkwright.core.errors import InputError
from linkwright.formats.io import limits
from linkwright.formats.io.streams import read_bytes

_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.bz2")
# What the standard library raises on a damaged archive.
DAMAGE = (
    *(tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error),
    *(EOFError, RuntimeError, ValueError, OverflowError),
)


def is_archive(path: Path) -> bool:
    """Say whether a file is named as an archive."""
    return path.name.lower().endswith(_SUFFIXES) and not path.is_dir()


def read_bundle(path: Path, wanted: Callable[[str], object]) -> dict[PurePosixPath, bytes]:
    """Return the files whose own names are `wanted`, at any depth, by their paths within."""
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if wanted(file.name) and file.is_file())
        return {PurePosixPath(f.relative_to(path).as_posix()): read_bytes(f) for f in files}
    found = {}
    try:
        room = limits.max_unpacked(path.stat().st_size)
        for name, size, stream in _members(path):
            if wanted(name.name):
                if (room := room - size) < 0:
                    raise InputError(path, f"{limits.EXPANDS_TOO_FAR}; unpack it first")
                found[name] = stream.read()
    except FileNotFoundError as error:
        raise InputError(path, "no such file or folder") from error
    except InputError:
        raise
    except DAMAGE as error:
        raise InputError(path, "damaged, or not a tar or zip archive") from error
    except OSError as error:
        raise InputError(path, f"cannot read: {error.strerror or error}") from error
    return dict(sorted(found.items()))


def _members(path: Path) -> Iterator[tuple[PurePosixPath, int, IO[bytes]]]:
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            for entry in archive.infolist():
                if not entry.is_dir():
                    with archive.open(entry) as stream:
                        yield PurePosixPath(entry.filename), entry.file_size, stream
        return
    with tarfile.open(path) as tar:
        for member in tar:
            if member.isfile() and (content := tar.extractfile(member)) is not None:
                yield PurePosixPath(member.name), member.size, content
