"""A fitted mention linker as one JSON file."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from linkwright.core.errors import InputError
from linkwright.core.system.files import PathLike
from linkwright.core.system.store import read_manifest, write_manifest
from linkwright.encoders import Encoder, TextEncoder, load_encoder
from linkwright.linkers.mentions.learnt_aliases import SCHEMA, LearntAliases
from linkwright.linkers.mentions.model import MentionModel
from linkwright.pipeline.judge import Judge

_KIND, _FORMAT_VERSION = "mention model", 2
_RENAMED_IN_2 = {
    "taught": "learnt_alias",
    "taught_exact": "learnt_exact",
    "taught_concept": "learnt_concept",
}
# A model of format 1 takes these from the shipped judges, and goes without other new features.
_GUARDS = ("opposite", "other_number", "loose_synonym")
_OWN = "custom"


def save(folder: PathLike, model: MentionModel, learnt: LearntAliases) -> None:
    """Write the manifest, which holds everything."""
    content = {
        "encoder": _name(learnt.encoder),
        "weights": dict(model.ranking.weights),
        "confidence": model.confidence.to_json(),
        "aliases": learnt.table.to_dicts(),
    }
    write_manifest(folder, _KIND, _FORMAT_VERSION, content)


def load(folder: PathLike, encoder: str | Encoder | None) -> tuple[MentionModel, LearntAliases]:
    """Read what `save` wrote. An encoder that is given must be the one it was fitted with."""
    manifest = read_manifest(folder, _KIND, _FORMAT_VERSION)
    try:
        name, model = str(manifest["encoder"]), _model(manifest)
        rows = [[row[column] for column in SCHEMA] for row in manifest["aliases"]]
        table = pl.DataFrame(rows, SCHEMA, orient="row")
        if table.drop_nulls().height < table.height or not (table["count"] > 0).all():
            raise ValueError("an alias is incomplete")
    except (KeyError, TypeError, ValueError, pl.exceptions.PolarsError) as error:
        raise InputError(folder, f"the stored model is damaged ({error!r:.80})") from error
    if encoder is None and name == _OWN:
        raise InputError(folder, "it was fitted with an encoder object: give that as encoder=")
    given = name if encoder is None else encoder
    opened = load_encoder(given) if isinstance(given, str) else given
    if _name(opened) != name:
        raise InputError(folder, f"it was fitted with the encoder {name}, and needs the same")
    return model, LearntAliases(table, opened)


def _model(manifest: Mapping[str, Any]) -> MentionModel:
    usual = MentionModel.default(with_encoder=manifest["encoder"] != "none")
    ranking, confidence = (
        {_RENAMED_IN_2.get(name, name): value for name, value in dict(manifest[part]).items()}
        for part in ("weights", "confidence")
    )
    if manifest["format_version"] == 1 and ranking:
        for own, shipped in (ranking, usual.ranking), (confidence, usual.confidence):
            own |= {name: shipped.weights.get(name, 0.0) for name in _GUARDS}
        ranking = dict.fromkeys(usual.ranking.weights, 0.0) | ranking
    ranking = {name: ranking[name] for name in usual.ranking.weights}
    return MentionModel(Judge.from_json({"intercept": 0.0} | ranking), Judge.from_json(confidence))


def _name(encoder: Encoder | None) -> str:
    if not isinstance(encoder, TextEncoder):
        return "none" if encoder is None else _OWN
    is_local = os.path.isdir(encoder.name)  # noqa: PTH112 (`is_dir` raises on a long name)
    return str(Path(encoder.name).absolute()) if is_local else encoder.name
