"""Encoding aliases, and telling whether an encoder is the one that an index was built with."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, unit_rows
from linkwright.core.errors import InputError
from linkwright.core.system.progress import track
from linkwright.encoders.text import Encoder, TextEncoder

_TEXTS_PER_STEP = 16_384
# An encoder that cannot name itself is known by its vector of this text.
_PROBE = "The 3 quick brown foxes jumped over a lazy dog"


def encode_aliases(texts: pl.Series, encoder: Encoder | None) -> Iterator[Floats]:
    """Yield unit vectors block by block. Without an encoder they have no columns."""
    if encoder is None:
        yield np.zeros((len(texts), 0), np.float32)
        return
    for start in track(range(0, len(texts), _TEXTS_PER_STEP), "Encoding aliases"):
        part = texts.slice(start, _TEXTS_PER_STEP).to_list()
        yield unit_rows(np.asarray(encoder.encode(part), np.float32))


def describe(encoder: Encoder | None) -> dict[str, Any] | None:
    """Return what a manifest records of an encoder."""
    if encoder is None:
        return None
    if isinstance(encoder, TextEncoder):
        folder = Path(encoder.name).expanduser()
        name = str(folder.resolve()) if folder.is_dir() else encoder.name
        return {"name": name, "identity": encoder.identity}
    probe = next(encode_aliases(pl.Series([_PROBE]), encoder))[0]
    return {"name": type(encoder).__name__, "probe": probe.tolist()}


def recorded_encoder(record: Mapping[str, Any] | None, index: str) -> Encoder | None:
    """Load the encoder that a manifest records, if its files are still the same."""
    if record is None:
        return None
    if "identity" not in record:
        cause = f"built with a {record['name']} object; pass it to AliasIndex.open"
        raise InputError(index, cause)
    encoder = TextEncoder(record["name"])
    require_same(record, describe(encoder), index)
    return encoder


def require_same(
    record: Mapping[str, Any] | None, given: Mapping[str, Any] | None, index: str
) -> None:
    """Refuse an encoder whose vectors could not be compared with the index's."""
    if _same(record, given):
        return
    built, other = (described["name"] if described else "none" for described in (record, given))
    difference = "whose files or options differ now" if built == other else f"not {other}"
    raise InputError(index, f"built with the encoder {built}, {difference}; use that, or rebuild")


def _same(left: Mapping[str, Any] | None, right: Mapping[str, Any] | None) -> bool:
    if left is None or right is None:
        return left is right
    if "probe" in left and "probe" in right:
        probes = left["probe"], right["probe"]
        return len(probes[0]) == len(probes[1]) and np.allclose(*probes, atol=1e-3)
    return left.get("identity") == right.get("identity")
