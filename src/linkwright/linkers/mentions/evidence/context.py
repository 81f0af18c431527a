"""What the document says about a mention's candidates."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats
from linkwright.core.system.turns import give_way
from linkwright.encoders import Encoder
from linkwright.kernels.sparse_rows import dense_pair_products
from linkwright.linkers.mentions.evidence.lexicon import Lexicon, tokens
from linkwright.linkers.mentions.vectors import unit_vectors

_WINDOW = 150  # characters on each side
_DESCRIPTION = 300
_USUAL_COSINE = 0.3
# A description of names alone, such as "Ohio, United States", has no topic to compare.
_ORDINARY_WORD = r"(?:^|\s)[\p{Ll}\p{Lo}]"
# Passages are dear to encode, so that is done only for rivals whose scores are this close.
_CONTESTED = 4.0


def cosines(encoder: Encoder, left: pl.Series, right: pl.Series) -> Floats:
    """Return the cosine of each pair of texts, encoding each distinct text once."""
    if not len(left):
        return np.zeros(0)
    texts = pl.concat([left.rename(""), right.rename("")]).unique().sort()
    vectors = unit_vectors(encoder, texts.to_list())
    rows, columns = (texts.search_sorted(side).to_numpy() for side in (left, right))
    return dense_pair_products(vectors, vectors, rows, columns).astype(float).round(5)


def compare_context(
    pairs: pl.DataFrame, texts: Sequence[str], lexicon: Lexicon, encoder: Encoder | None
) -> pl.DataFrame:
    """Add how far each concept's `name` and `description` fit the mention's document."""
    pairs = pairs.with_columns(**_in_document(pairs, texts, lexicon))
    fit = np.zeros(pairs.height)
    if encoder is None or pairs["description"].null_count() == pairs.height:
        return pairs.with_columns(context=fit)
    near = pl.col("score") > pl.col("score").max().over("unit") - _CONTESTED
    described = (
        pairs.with_row_index("row")
        .filter(near, near.sum().over("unit") > 1)
        .filter(pl.col("document") >= 0, pl.col("description").str.contains(_ORDINARY_WORD))
    )
    if described.height:
        spans = described.select("document", "start", "end").rows()
        windows = {span: _window(texts[span[0]], *span[1:]) for span in set(spans)}
        about = described["name"] + ": " + described["description"].str.head(_DESCRIPTION)
        found_cosines = cosines(encoder, pl.Series([windows[span] for span in spans]), about)
        fit[described["row"].to_numpy()] = found_cosines - _USUAL_COSINE
    return pairs.with_columns(context=fit)


def agreement(pairs: pl.DataFrame, chances: Floats) -> pl.Series:
    """Return how surely some other wording in the document names each pair's concept."""
    rows = pairs.select("document", "id", wording=pl.col("reading").str.to_lowercase())
    keys = ["document", "id"]
    each = rows.with_columns(chance=chances).group_by(*keys, "wording").agg(pl.col("chance").max())
    each = each.with_columns(
        others=(pl.col("chance").sum().over(keys) - pl.col("chance")).clip(0, 1).round(9)
    )
    return rows.join(each, on=[*keys, "wording"], how="left", maintain_order="left")["others"]


def _in_document(pairs: pl.DataFrame, texts: Sequence[str], lexicon: Lexicon) -> dict[str, Floats]:
    """Weigh the words of each name and description that stand in the document."""
    placed = pairs.select("document", "id", "name", "description").with_row_index("row")
    placed = placed.filter(pl.col("document") >= 0)
    first = pl.struct("document", "id").is_first_distinct()

    @cache
    def weights(text: str) -> dict[str, float]:
        return {word: lexicon.rarity(word) ** 2 for word in tokens(text)}

    shares, latest, present = [], -1, set()
    distinct = placed.filter(first).sort("document")
    for _, document, _, name, description in distinct.iter_rows():
        if document != latest:
            give_way()
            latest, present = document, set(tokens(texts[document]))
        named, described = weights(name), weights(description or "")
        shares.append(
            (
                sum([named[w] for w in named if w in present]) / (sum(named.values()) or 1),
                math.log1p(sum([described[w] for w in described if w in present])),
            )
        )
    found = np.zeros((pairs.height, 2))
    if shares:
        found[distinct["row"].to_numpy()] = shares
        firsts = placed.select(pl.first("row").over("document", "id"))["row"]
        found[placed["row"].to_numpy()] = found[firsts.to_numpy()]
    return {"name_in_document": found[:, 0], "description_in_document": found[:, 1]}


def _window(text: str, start: int | None, end: int | None) -> str:
    if start is None or end is None:
        return text[: 2 * _WINDOW]
    return text[max(0, start - _WINDOW) : end + _WINDOW]
