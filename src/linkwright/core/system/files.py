"""Writing so that a failure leaves the old file whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from linkwright.core.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]


@contextmanager
def atomic_file(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` when the block ends without an error."""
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
            scratch.touch(exist_ok=False)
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
