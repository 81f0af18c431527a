"""Unpacking tar archives into the cache: plain files only, and none outside their folder."""

import hashlib
import lzma
import shutil
import tarfile
import tempfile
import zlib
from pathlib import Path, PureWindowsPath

from linkwright.core.errors import InputError
from linkwright.core.system.cache import cache_folder


def sha256(path: Path) -> str:
    """Return a file's checksum."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(path, f"cannot read: {error.strerror}") from error


def unpack(archive: Path) -> Path:
    """Return the folder in the cache with an archive's content, which appears whole or not at all.

    The folder is named by the archive's checksum, so a changed archive is unpacked afresh.
    """
    final = cache_folder("unpacked", sha256(archive))
    if final.is_dir():
        return final
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=final.parent, prefix=".") as scratch:
            content = Path(scratch, "content")
            content.mkdir()
            _extract(archive, content)
            content.rename(final)
    except (tarfile.TarError, lzma.LZMAError, zlib.error, EOFError) as error:
        raise InputError(archive, "damaged, or not a tar archive") from error
    except OSError as error:
        if not final.is_dir():  # or else another process got there first
            cause = f"cannot unpack into {final.parent}: {error.strerror or error}"
            raise InputError(archive, cause) from error
    return final


def _extract(archive: Path, folder: Path) -> None:
    room = shutil.disk_usage(folder).free
    with tarfile.open(archive) as tar:
        for member in tar:
            # Windows' rules take both kinds of slash as separators, and know drives.
            name = PureWindowsPath(member.name)
            if name.anchor or ".." in name.parts or ":" in member.name:
                raise InputError(archive, f"{member.name!r} would lie outside the archive's folder")
            if member.isdir():
                continue
            if not member.isfile() or (content := tar.extractfile(member)) is None:
                raise InputError(archive, f"{member.name!r} is a link or a device, not a file")
            if (room := room - member.size) < 0:
                raise InputError(archive, "its content is larger than the cache's free space")
            path = folder.joinpath(*name.parts)
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                shutil.copyfileobj(content, file)
