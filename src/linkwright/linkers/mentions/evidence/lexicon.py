"""What a knowledge base's own names say about words. Nothing here needs annotated text."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from linkwright.kernels.tfidf import Tfidf
from linkwright.text.english import base_form
from linkwright.text.normalise import fold, words
from linkwright.text.scripts import greek_names
from linkwright.text.synonyms import SynonymMiner

# Bounds the time and memory that a very large knowledge base takes.
_MOST_NAMES, _MOST_SPELLINGS = 300_000, 10_000


def tokens(texts: pl.Series) -> pl.DataFrame:
    """Return each text's words in order, beside its `row`, without plurals and possessives.

    >>> tokens(pl.Series(["Wilms' tumours, type II"]))["word"].to_list()
    ['wilm', 'tumor', 'type', '2']
    """
    bare = greek_names(texts).str.replace_all(r"['’][sS]\b", "")
    found = bare.str.extract_all(r"[\p{L}\p{M}]+|\p{N}+")
    flat = pl.DataFrame({"word": found}).with_row_index("row").explode("word").drop_nulls()
    distinct = flat["word"].unique()
    plain = pl.Series(map(base_form, fold(distinct)), dtype=pl.String)
    return (
        flat.join(
            pl.DataFrame({"word": distinct, "plain": plain}), on="word", maintain_order="left"
        )
        .select(pl.col("row").cast(pl.Int64), word="plain")
        .filter(~pl.col("word").is_in(["of", "the"]))
    )


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Word statistics.

    Args:
        words: Each `word`'s `rarity` and how `optional` it is, both from 0 to 1.
        swaps: How `alike` a `word` and an `other` are, from 0 to 1.
        sizes: How many `names` each `id` has.
        trigrams: How rare each run of three characters is.
    """

    words: pl.DataFrame
    swaps: pl.DataFrame
    sizes: pl.DataFrame
    trigrams: Tfidf

    @classmethod
    def of(cls, aliases: pl.DataFrame) -> "Lexicon":
        """Learn from a table of `id` and `text`."""
        sizes = aliases.group_by("id").agg(names=pl.len())
        if (step := -(-aliases.height // _MOST_NAMES)) > 1:
            aliases = aliases.filter(pl.col("id").rank("dense") % step == 0)
        flat = tokens(aliases["text"]).rename({"row": "name"})
        miner = SynonymMiner(
            flat.with_columns(concept=aliases["id"].rank("dense").gather(flat["name"]))
        )
        dropped = miner.swaps().filter(word="").select("support", word="other")
        total = sizes.height // max(step, 1) + 20
        weights = miner.uses.join(dropped, on="word", how="left").select(
            "word",
            rarity=1 - pl.col("count").log() / np.log(total),
            optional=pl.col("support").fill_null(0) / (pl.col("count") + 3),
        )
        found = miner.swaps(shortest=2)
        swaps = (
            pl.concat([found, found.select(word="other", other="word", support="support")])
            .join(miner.uses, on="word")
            .join(miner.uses.select(other="word", others="count"), on="other")
            .filter(~(pl.col("word") + pl.col("other")).str.contains(r"\d"))
        )
        chance = 1.5 + 0.04 * pl.min_horizontal("count", "others")
        alike = pl.col("support") / (pl.col("support") + chance)
        spellings = aliases["text"].unique().sort()
        sample = spellings.gather_every(len(spellings) // _MOST_SPELLINGS + 1)
        swaps = swaps.select("word", "other", alike=alike)
        return cls(weights, swaps, sizes, Tfidf.fit(words(sample), 3))

    def describe(self, words: pl.DataFrame) -> pl.DataFrame:
        """Add `rarity` and `optional` to a table that has a `word`."""
        return words.join(self.words, on="word", how="left", maintain_order="left").with_columns(
            pl.col("rarity").fill_null(1.0), pl.col("optional").fill_null(0.0)
        )
