"""The trained part on disk: a manifest, and an archive of arrays for each head."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from linkwright.core.errors import InputError, LinkwrightError
from linkwright.core.system.files import PathLike, atomic_file
from linkwright.core.system.store import read_manifest, write_manifest
from linkwright.encoders import TextEncoder
from linkwright.encoders.model_files import note_substitute
from linkwright.linkers.senses.model.heads import Head
from linkwright.linkers.senses.model.reading import Reader
from linkwright.linkers.senses.model.scorer import SenseModel

SHIPPED = Path(__file__).with_name("weights")

_KIND, _VERSION = "sense model", 1
_FILES = {"": "small.npz", "large ": "large.npz"}
_SCALE, _USES, _PAIRED_USES = "_scale", "use_vectors", "use_vectors_paired"
# Few levels compress well, and the many mean vectors need the fewest.
_LEVELS, _USE_LEVELS = 31, 6


def save_models(folder: PathLike, presets: Mapping[str, SenseModel]) -> None:
    """Store models by the name of their preset. Heads with one prefix are taken to be the same."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    heads = {prefix: head for model in presets.values() for prefix, head in model.heads.items()}
    for prefix, head in heads.items():
        with atomic_file(Path(folder, _FILES[prefix])) as scratch, scratch.open("wb") as file:
            np.savez_compressed(file, **_packed(head))
    described = {
        name: {
            "small": _described(model.small),
            "large": _described(model.large) if model.large else None,
            "heads": list(model.heads),
            "glance": model.glance,
            "alone": model.alone,
            "together": model.together,
        }
        for name, model in presets.items()
    }
    write_manifest(folder, _KIND, _VERSION, {"presets": described})


def load_model(
    preset: str, folder: PathLike = SHIPPED, encoder: PathLike | None = None
) -> SenseModel:
    """Read one preset. `encoder` is a copy of its largest encoder, to be used in its place."""
    presets = read_manifest(folder, _KIND, _VERSION)["presets"]
    if preset not in presets:
        raise LinkwrightError(f"preset must be one of {', '.join(presets)}, not {preset!r}")
    stored = presets[preset]
    small = _reader(stored["small"], None if stored["large"] else encoder, quantized=True)
    large = _reader(stored["large"], encoder, quantized=False) if stored["large"] else None
    heads = {prefix: _unpacked(Path(folder, _FILES[prefix])) for prefix in stored["heads"]}
    glance = stored.get("glance", {})
    return SenseModel(small, large, heads, glance, stored["alone"], stored["together"])


def _described(reader: Reader) -> dict[str, Any]:
    return {"encoder": reader.encoder.name, "layers": reader.layers}


def _reader(described: Mapping[str, Any], copy: PathLike | None, *, quantized: bool) -> Reader:
    if copy and os.fspath(copy) != described["encoder"]:
        note_substitute(os.fspath(copy), described["encoder"])
    encoder = TextEncoder(copy or described["encoder"], quantized=quantized)
    return Reader(encoder, described["layers"])


def _packed(head: Head) -> dict[str, Any]:
    """Round each matrix to small whole numbers, with a scale for each row."""
    arrays = dict(head.arrays)
    for name, values in head.arrays.items():
        if values.ndim == 2 and not name.endswith(_SCALE) and name + _SCALE not in head.arrays:
            levels = _USE_LEVELS if name == _USES else _LEVELS
            scales = np.maximum(np.abs(values).max(axis=1, keepdims=True), 1e-9) / levels
            arrays[name] = np.rint(values / scales).astype(np.int8)
            arrays[name + _SCALE] = scales.astype(np.float32)
    # Two to a byte, which compresses better still.
    uses = arrays.pop(_USES)
    return arrays | {_PAIRED_USES: (uses[:, ::2] << 4) | (uses[:, 1::2] & 15)}


def _unpacked(path: Path) -> Head:
    try:
        with np.load(path, allow_pickle=False) as archive:
            arrays = dict(archive)
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        raise InputError(path, f"cannot read these weights: {error}") from error
    if (paired := arrays.pop(_PAIRED_USES, None)) is not None:
        byte = np.arange(256, dtype=np.uint8).view(np.int8)
        halves = np.column_stack([byte >> 4, byte << 4 >> 4]).view(np.int16).ravel()
        arrays[_USES] = halves[paired.view(np.uint8)].view(np.int8)
    # A job reads few of the many uses, so they stay small until then.
    for name in [name for name in arrays if name + _SCALE in arrays and name != _USES]:
        arrays[name] = arrays[name] * arrays.pop(name + _SCALE)
    return Head(arrays)
