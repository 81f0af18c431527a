"""What was learnt of two tables, as one JSON file."""

from dataclasses import asdict
from typing import Any

import numpy as np

from linkwright.core.arrays import Floats
from linkwright.core.errors import InputError
from linkwright.core.system.files import PathLike
from linkwright.core.system.store import read_manifest, write_manifest
from linkwright.linkers.tables.columns import ALL_KINDS, LEVELS, ColumnPair
from linkwright.linkers.tables.fitting import MATCH_COUNTS, USUAL_BLEMISHES, first_look
from linkwright.linkers.tables.layout import Layout
from linkwright.linkers.tables.model import BLEMISHES, GRADES, JUDGES, RecordModel, column_terms
from linkwright.linkers.tables.naming import Naming
from linkwright.pipeline.judge import Judge

_KIND, _FORMAT_VERSION = "table model", 2
# Version 1 had one level for all cells that are very alike, where there are now three.
_LEVELS_OF_VERSION_1 = [0, 1, 2, 3, 4, 4, 4, 5]


def save(folder: PathLike, model: RecordModel) -> None:
    """Write the manifest, which holds everything."""
    content = {
        "layout": asdict(model.layout),
        "match_rates": model.match_rates.tolist(),
        "chance_rates": model.chance_rates.tolist(),
        "conflict_rates": model.conflict_rates.tolist(),
        "blemish_rates": dict(zip(BLEMISHES, model.blemish_rates.tolist(), strict=True)),
        "namesakes": model.namesakes,
        "taught": model.taught.to_json(),
    }
    write_manifest(folder, _KIND, _FORMAT_VERSION, content)


def load(folder: PathLike) -> RecordModel:
    """Read what `save` wrote, in this release or an earlier one."""
    stored = read_manifest(folder, _KIND, _FORMAT_VERSION)
    try:
        return _model(_migrated(stored) if stored["format_version"] == 1 else stored)
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(folder, f"the stored model is damaged ({error!r:.80})") from error


def _model(stored: dict[str, Any]) -> RecordModel:
    given = stored["layout"]
    pairs = tuple(
        ColumnPair(p["source"], p["target"], p["kind"], tuple((a, b) for a, b in p["equivalents"]))
        for p in given["pairs"]
    )
    if not {pair.kind for pair in pairs} <= set(ALL_KINDS):
        raise ValueError("a kind of column is unknown")
    ours, theirs = (
        Naming(bool(side["own"]), tuple(side["columns"]), bool(side["by_sound"]))
        for side in given["naming"]
    )
    codes = tuple(given["source_codes"]), tuple(given["target_codes"])
    return RecordModel(
        Layout(pairs, *codes, (ours, theirs), str(given["name_kind"])),
        _rates(stored["match_rates"], len(pairs), LEVELS),
        _rates(stored["chance_rates"], len(pairs), LEVELS),
        _rates(stored["conflict_rates"], len(pairs)),
        _rates([stored["blemish_rates"][name] for name in BLEMISHES], len(BLEMISHES), GRADES),
        min(max(0.0, float(stored["namesakes"])), 1.0),
        Judge.from_json(stored["taught"]),
    )


def _rates(stored: Any, *shape: int) -> Floats:
    rates = np.array(stored, float).reshape(shape)
    if not (np.isfinite(rates) & (rates > 0)).all():
        raise ValueError("a rate is not a positive number")
    return rates


def _migrated(old: dict[str, Any]) -> dict[str, Any]:
    """Keep the columns and their evidence. What was taught is how far each weight had moved."""
    count = len(old["layout"]["pairs"])
    ratios = np.array(old["level_ratios"], float).reshape(count, 6)[:, _LEVELS_OF_VERSION_1]
    weights = {name: old["feature_weights"][name] for name in JUDGES["first look"].weights}
    for place, two in enumerate(np.array(old["column_weights"], float).reshape(count, 2)):
        weights |= dict(zip(column_terms(place), two, strict=True))
    moved = {name: weights[name] - start for name, start in first_look(count).weights.items()}
    usual = np.tile(MATCH_COUNTS / MATCH_COUNTS.sum(), (count, 1))
    return {
        "layout": old["layout"] | {"naming": [asdict(Naming())] * 2, "name_kind": "text"},
        "match_rates": usual,
        "chance_rates": usual / np.exp(ratios.clip(-50, 50)),
        "conflict_rates": np.ones(count),  # its kinds of column have no conflicts
        "blemish_rates": dict(zip(BLEMISHES, USUAL_BLEMISHES, strict=True)),
        "namesakes": 0.0,
        "taught": {"intercept": 0.0, **moved},  # its intercept stood for the size of its tables
    }
