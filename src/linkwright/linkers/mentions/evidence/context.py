"""What the document says about a mention's candidates."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, unit_rows
from linkwright.encoders import Encoder
from linkwright.kernels.sparse_rows import dense_pair_products
from linkwright.linkers.mentions.evidence.lexicon import Lexicon, tokens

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
    vectors = unit_rows(np.asarray(encoder.encode(texts.to_list()), np.float32))
    rows, columns = (texts.search_sorted(side).to_numpy() for side in (left, right))
    return dense_pair_products(vectors, vectors, rows, columns).astype(float).round(5)


def compare_context(
    pairs: pl.DataFrame, texts: Sequence[str], lexicon: Lexicon, encoder: Encoder | None
) -> pl.DataFrame:
    """Add how far each concept's `name` and `description` fit the mention's document."""
    documents = pairs.filter(pl.col("document") >= 0)["document"].unique()
    present = _distinct_tokens(pl.Series([texts[place] for place in documents], dtype=pl.String))
    present = present.select("word", document=documents.gather(present["row"]), present=1.0)
    concepts = pairs.select("id", "name", "description").unique("id")
    needed = pairs.select("document", "id").unique()
    for column in ("name", "description"):
        words = lexicon.describe(tokens(concepts[column]).unique())
        words = words.select(
            "word", weight=pl.col("rarity") ** 2, id=concepts["id"].gather(words["row"])
        )
        found = (pl.col("weight") * pl.col("present")).sum()
        share = found / pl.col("weight").sum() if column == "name" else found.log1p()
        shares = (
            needed.join(words, on="id")
            .join(present, on=["document", "word"], how="left")
            .group_by("document", "id")
            .agg(share.round(9).alias(f"{column}_in_document"))
        )
        pairs = pairs.join(shares, on=["document", "id"], how="left", maintain_order="left")
    pairs = pairs.with_columns(pl.col("^.*_in_document$").fill_null(0.0))

    fit = np.zeros(pairs.height)
    near = pl.col("score") > pl.col("score").max().over("unit") - _CONTESTED
    described = (
        pairs.with_row_index("row")
        .filter(near, near.sum().over("unit") > 1)
        .filter(pl.col("document") >= 0, pl.col("description").str.contains(_ORDINARY_WORD))
    )
    if encoder is not None and described.height:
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


def _distinct_tokens(texts: pl.Series) -> pl.DataFrame:
    """Return each text's distinct `tokens`. What stands between two spaces is read only once."""
    runs = texts.str.split(" ").to_frame("run").with_row_index("text").explode("run")
    distinct = runs["run"].unique()
    words = tokens(distinct)
    words = words.select("word", run=distinct.gather(words["row"]))
    return runs.join(words, on="run").select("word", row="text").unique()


def _window(text: str, start: int | None, end: int | None) -> str:
    if start is None or end is None:
        return text[: 2 * _WINDOW]
    return text[max(0, start - _WINDOW) : end + _WINDOW]
