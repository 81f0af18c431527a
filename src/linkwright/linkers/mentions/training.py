"""Learning from annotated mentions."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any
from zlib import crc32

import polars as pl

from linkwright.core.entities import Entities
from linkwright.core.errors import InputError, warn
from linkwright.core.system.progress import track
from linkwright.formats import read_links
from linkwright.linkers.mentions.evidence.ranking import Evidence
from linkwright.linkers.mentions.fitting import fit_confidence, fit_weights
from linkwright.linkers.mentions.learnt_aliases import LearntAliases
from linkwright.linkers.mentions.model import MentionModel

_FOLDS = 5
_ROUNDS = 2
# The weight of an example whose concept is hidden, which shows what "none of these" looks like.
_HIDDEN = 0.2


def read_gold(known: Any, mentions: Entities, resolve: Callable[[str], str | None]) -> pl.DataFrame:
    """Return each known `mention`'s position and current concept `id`, null for "none of these"."""
    name = os.fspath(known) if isinstance(known, str | os.PathLike) else "known links"
    rows = read_links(known, source_ids=mentions.ids, name=name)
    given = rows.select("source_id", "target_id").unique(maintain_order=True).rows()
    current = {id_: resolve(id_) for id_ in {id_ for _, id_ in given} - {None}}
    usable, faults = [], []
    for mention, id_ in given:
        if mention not in mentions.positions:
            faults.append(f"{mention!r} is not an id of the source")
        elif id_ is not None and current[id_] is None:
            faults.append(f"{id_!r} is not an id of the target")
        else:
            usable.append((mentions.positions[mention], current.get(id_)))
    if not given:
        warn(f"{name}: there are no links in it")
    elif not usable:
        raise InputError(name, f"none of its {len(given):,} links fits the inputs: {faults[0]}")
    elif faults:
        warn(f"{name}: left out {len(faults):,} of {len(given):,} links: {faults[0]}")
    gold = pl.DataFrame(usable, {"mention": pl.Int64, "id": pl.String}, orient="row")
    return gold.unique(maintain_order=True)


def learn_from_gold(
    readings: pl.DataFrame,
    passages: Sequence[str],
    gold: pl.DataFrame,
    start: tuple[MentionModel, LearntAliases],
    gather: Callable[[pl.DataFrame, LearntAliases], Evidence],
    top_k: int,
) -> tuple[MentionModel, LearntAliases]:
    """Return new weights, and the mentions as aliases.

    Each document is scored with the aliases of other folds only, as a new one would be.
    """
    prior, learnt = start
    readings = readings.join(gold, on="mention", how="semi")
    if not readings.height:
        return start
    keys = [
        passages[at] if at >= 0 else text for at, text in readings.select("document", "text").rows()
    ]
    fold = pl.Series([crc32(key.encode(errors="replace")) % _FOLDS for key in keys])
    folds = [
        gather(readings.filter(fold == number), learnt.plus(readings.filter(fold != number), gold))
        for number in track(fold.unique().sort().to_list(), "Learning")
    ]

    def examples(model: MentionModel, parts: Sequence[Evidence]) -> pl.DataFrame:
        pairs = pl.concat(part.rank(model, top_k) for part in parts)
        pairs = pairs.join(
            gold.with_columns(right=True), on=["mention", "id"], how="left", maintain_order="left"
        )
        # A name that recurs in a document is hardly a new example.
        times = pl.col("unit").n_unique().over("document", "reading") ** -0.5
        return pairs.with_columns(pl.col("right").fill_null(False), times=times)

    model = prior
    for _ in range(_ROUNDS):  # new weights choose other winning aliases
        model = fit_weights(examples(model, folds), prior)
    hidden = examples(model, [replace(part, hidden=gold) for part in folds])
    hidden = hidden.with_columns(unit=-1 - pl.col("unit"), times=pl.col("times") * _HIDDEN)
    return fit_confidence(pl.concat([examples(model, folds), hidden]), model), learnt.plus(
        readings, gold
    )
