"""Writing so that a failure leaves the old file whole, and so that only its owner reads it."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from linkwright.core.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]


def owner_only(path: PathLike, *, folder: bool = False) -> Path:
    """Make a file or a folder if it is missing, and close it to all but its owner."""
    made = Path(path)
    if folder:
        made.mkdir(0o700, parents=True, exist_ok=True)
    elif not made.exists():
        made.touch(0o600)
    if (mode := made.stat().st_mode) & 0o077:
        # Another owner has chosen to share it, or the disk keeps no modes.
        with suppress(OSError):
            made.chmod(mode & ~0o077)
    return made


@contextmanager
def atomic_file(path: PathLike, *, private: bool = False) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` when the block ends without an error.

    Args:
        private: Let only its owner read a new file. One that is replaced keeps its mode.
    """
    try:
        given = Path(path)
        if given.is_dir():
            raise InputError(path, "cannot write: it is a folder")
        if given.exists() and not given.is_file():
            yield given  # a pipe or a device cannot be replaced
            return
        final = given.resolve()
        scratch = final.with_name(f".{secrets.token_hex(6)}.tmp")
        try:
            scratch.touch(0o600 if private or final.exists() else 0o666, exist_ok=False)
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            if final.exists():
                shutil.copymode(final, scratch)
            scratch.replace(final)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(path, f"cannot write: {error.strerror or error}") from error
