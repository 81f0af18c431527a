"""A zip archive that only packs one file, as a `.gz` would."""

import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from linkwright.core.system.files import PathLike

# `RuntimeError` is for a password, and for a method of packing that Python lacks.
_DAMAGE = (zipfile.BadZipFile, lzma.LZMAError, zlib.error, EOFError, RuntimeError)

_NOTES = ("readme", "license", "licence", "changelog")


def packed_name(path: PathLike) -> str | None:
    """Return the name of the one file in a `.zip`, apart from a README and the like.

    Of several, `hp.obo.zip` stands for `hp.obo`.
    """
    if Path(path).suffix.lower() != ".zip":
        return None
    try:
        with zipfile.ZipFile(path) as archive:
            names = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
    except (OSError, ValueError, *_DAMAGE):
        return None
    # macOS adds a hidden twin of each file.
    own = [
        name for name in names if not PurePosixPath(name).name.lower().startswith((".", *_NOTES))
    ]
    named = [name for name in own if PurePosixPath(name).name == Path(path).stem]
    return (named or own)[0] if len(named or own) == 1 else None


@contextmanager
def open_packed(path: PathLike, name: str) -> Iterator[Any]:
    """Open a file of an archive. Damage is raised as `OSError`."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open(name) as stream:
            yield stream
    except _DAMAGE as error:
        raise OSError(0, f"damaged or locked zip file ({error})") from error
