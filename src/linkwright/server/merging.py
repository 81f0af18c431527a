"""Several requests' sources as one, and its links as theirs again."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl

from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.links import Links

_MARK = r"^(\d+) "


def shape_of(source: Entities) -> Hashable:
    """Return what sources must share to be merged."""
    origin = source.origin
    columns = origin.label_columns, origin.description_column, *source.properties.schema.items()
    return origin.kind, columns


def merged(sources: Sequence[Entities]) -> Entities:
    """Join sources of one shape. Ids and passages stay apart, even where they are equal."""
    owners = np.repeat(np.arange(len(sources)), [len(each) for each in sources])
    shifts = np.cumsum([0, *(len(each.texts) for each in sources)])
    table = pl.concat([each.table for each in sources]).with_columns(
        id=pl.Series(owners).cast(pl.String) + " " + pl.col("id"),
        text=pl.col("text") + pl.Series(shifts[owners]),
    )
    return Entities(
        table,
        pl.concat([each.properties for each in sources]),
        texts=[text for each in sources for text in each.texts],
        origin=replace(sources[0].origin, rows=None),
    )


def parted(links: Links, sources: Sequence[Entities]) -> Iterator[Links]:
    """Yield the links of each of the sources that were `merged`."""
    pairs, owners = links.candidates, links.source.table["id"].str.extract(_MARK).cast(pl.Int64)
    bounds = np.searchsorted(owners.to_numpy(), np.arange(len(sources) + 1))
    for source, (first, end) in zip(sources, pairwise(bounds), strict=True):
        own = slice(*map(int, pairs.offsets[[first, end]]))
        is_text = source.origin.kind == "text"
        candidates = Candidates(
            _unmarked(links.source[first:end]) if is_text else source,
            pairs.target,
            pairs.offsets[first : end + 1] - own.start,
            pairs.targets[own],
            pairs.scores[own],
            None if pairs.probabilities is None else pairs.probabilities[own],
            None if pairs.details is None else pairs.details[own],
        )
        yield Links(candidates, links.chosen[own], links.matcher)


def _unmarked(found: Entities) -> Entities:
    """Name the mentions that were found in merged documents after the documents' own ids."""
    return Entities(
        found.table.with_columns(pl.col("id").str.replace(_MARK, "")),
        found.properties.with_columns(pl.col("document").str.replace(_MARK, "")),
        texts=found.texts,
        origin=found.origin,
    )
