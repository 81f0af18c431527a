"""How near a text's meaning is to a whole concept's, and not only to that of one alias."""

from collections.abc import Callable

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints, unit_rows
from linkwright.kernels.sparse_rows import dense_pair_products, sparse

MEANINGS = ("name_meaning", "concept_meaning")

_CONCEPTS_PER_STEP = 2048


def concept_meanings(
    pairs: pl.DataFrame,
    texts: pl.Series,
    vectors: Floats,
    aliases_of: Callable[[list[str]], tuple[Ints, Floats]],
) -> pl.DataFrame:
    """Return each `text` and `id` with its cosines to the main name and to the mean of all aliases.

    Args:
        texts: Sorted, each with its row of `vectors`.
        aliases_of: Gives, for some ids, the place of each alias's id and the alias's vector. They
            come in order of place, with a concept's main name first.
    """
    pairs = pairs.select("text", "id").unique().sort("id", "text")
    step = (pl.col("id").rank("dense") - 1) // _CONCEPTS_PER_STEP
    parts = [pairs.clear().with_columns(pl.lit(0.0).alias(name) for name in MEANINGS)]
    for part in pairs.with_columns(step=step).partition_by("step", include_key=False):
        ids = part["id"].unique(maintain_order=True)
        owners, aliases = aliases_of(ids.to_list())
        places, shape = np.arange(len(owners)), (len(ids), len(owners))
        main = np.diff(owners, prepend=-1) > 0
        rows, columns = texts.search_sorted(part["text"]), ids.search_sorted(part["id"])
        for name, weights in zip(MEANINGS, (main, np.ones(len(owners))), strict=True):
            means = unit_rows(sparse(weights, owners, places, shape) @ aliases)
            cosines = dense_pair_products(vectors, means, rows.to_numpy(), columns.to_numpy())
            part = part.with_columns(pl.Series(name, cosines.astype(float).round(5)))
        parts.append(part)
    return pl.concat(parts)
