"""Stored things: a folder with a versioned `manifest.json`."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from linkwright.core.errors import InputError
from linkwright.core.system.files import PathLike, atomic_file

MANIFEST = "manifest.json"


def write_manifest(folder: PathLike, kind: str, version: int, content: Mapping[str, Any]) -> None:
    """Write a folder's manifest atomically. Write it last: it is what makes the folder valid.

    A new folder and a new manifest are their owner's alone, since many hold users' text.
    """
    try:
        Path(folder).mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(folder, f"cannot make this folder: {error.strerror}") from error
    text = json.dumps({"kind": kind, "format_version": version, **content}, indent=1)
    with atomic_file(Path(folder, MANIFEST), private=True) as scratch:
        scratch.write_text(text + "\n", encoding="utf-8")


def stored_kind(folder: PathLike) -> str | None:
    """Return what a folder's manifest says that it holds."""
    kind = _load(folder, "model").get("kind")
    return kind if isinstance(kind, str) else None


def read_manifest(folder: PathLike, kind: str, newest_version: int) -> dict[str, Any]:
    """Read a folder's manifest, refusing another kind of thing or a later format."""
    manifest = _load(folder, kind)
    found = manifest.get("kind")
    if found != kind:
        raise InputError(folder, f"expected a stored {kind}, found {found or 'something else'}")
    version = manifest.get("format_version")
    if not isinstance(version, int) or not 1 <= version <= newest_version:
        raise InputError(
            folder,
            f"format version {version}, but this Linkwright reads 1 to {newest_version}; "
            "upgrade Linkwright",
        )
    return manifest


def _load(folder: PathLike, wanted: str) -> dict[str, Any]:
    path = Path(folder, MANIFEST)
    try:
        manifest = json.loads(path.read_text(encoding="utf-8"), parse_int=_whole_number)
    except OSError as error:
        raise InputError(folder, f"not a stored {wanted}: cannot read {MANIFEST}") from error
    except OverflowError as error:
        raise InputError(path, "damaged: a number is too large") from error
    except (ValueError, RecursionError) as error:
        raise InputError(path, "damaged: not JSON", getattr(error, "lineno", None)) from error
    return manifest if isinstance(manifest, dict) else {}


def _whole_number(digits: str) -> int:
    # Each must fit a float, so that no reader of weights has to check.
    if len(digits) > sys.float_info.max_10_exp:
        raise OverflowError
    return int(digits)
