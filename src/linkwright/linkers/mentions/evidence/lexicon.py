"""What a knowledge base's own names say about words.

Two names of one concept that differ in a single word show that the word can be swapped ("kidney
failure", "renal failure") or left out. Nothing here needs annotated text.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from linkwright.text.normalise import fold

# Bounds the time and memory that a very large knowledge base takes.
_MOST_NAMES = 300_000
_MOST_SWAPS_IN_A_SLOT = 12
_NUMERALS = {
    word: str(number)
    for series in (
        "i ii iii iv v vi vii viii ix",
        "first second third fourth fifth sixth seventh eighth ninth",
    )
    for number, word in enumerate(series.split(), 1)
}


def tokens(texts: pl.Series) -> pl.DataFrame:
    """Return each text's words in order, beside its `row`, without plurals and possessives.

    >>> tokens(pl.Series(["Wilms' tumours, type II"]))["word"].to_list()
    ['wilm', 'tumor', 'type', '2']
    """
    found = texts.str.replace_all(r"['’][sS]\b", "").str.extract_all(r"[\p{L}\p{M}]+|\p{N}+")
    flat = pl.DataFrame({"word": found}).with_row_index("row").explode("word").drop_nulls()
    distinct = flat["word"].unique()
    plain = (
        fold(distinct)
        .str.replace(r"(..)ies$", "${1}y")
        .str.replace(r"(..[^siu])s$", "${1}")
        .str.replace_all(r"(.)[ao]e(..)", "${1}e${2}")
        .str.replace(r"(...)our$", "${1}or")
        .replace(_NUMERALS)
    )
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
    """

    words: pl.DataFrame
    swaps: pl.DataFrame
    sizes: pl.DataFrame

    @classmethod
    def of(cls, aliases: pl.DataFrame) -> "Lexicon":
        """Learn from a table of `id` and `text`."""
        sizes = aliases.group_by("id").agg(names=pl.len())
        if (step := -(-aliases.height // _MOST_NAMES)) > 1:
            aliases = aliases.filter(pl.col("id").rank("dense") % step == 0)
        flat = tokens(aliases["text"]).unique()
        flat = flat.with_columns(
            concept=aliases["id"].rank("dense").gather(flat["row"]),
            code=pl.col("word").hash() // 4096,
        ).with_columns(bag=pl.col("code").sum().over("row"))
        slots = flat.select("concept", "word", "bag", rest=pl.col("bag") - pl.col("code")).unique()
        concepts = pl.col("concept").n_unique()
        counts = slots.group_by("word").agg(count=concepts)
        dropped = (
            slots.join(slots, left_on=["concept", "rest"], right_on=["concept", "bag"], how="semi")
            .group_by("word")
            .agg(dropped=concepts)
        )
        total = sizes.height // max(step, 1) + 20
        words = counts.join(dropped, on="word", how="left").select(
            "word",
            rarity=1 - pl.col("count").log() / np.log(total),
            optional=pl.col("dropped").fill_null(0) / (pl.col("count") + 3),
        )
        shared = slots.filter(
            pl.col("rest") > 0,
            pl.len().over("concept", "rest").is_between(2, _MOST_SWAPS_IN_A_SLOT),
        )
        swaps = (
            shared.join(shared.select("concept", "rest", other="word"), on=["concept", "rest"])
            .filter(pl.col("word") != pl.col("other"))
            .group_by("word", "other")
            .agg(seen=concepts)
            .join(counts, on="word")
            .join(counts.select(other="word", others="count"), on="other")
            .filter(~(pl.col("word") + pl.col("other")).str.contains(r"\d"))
        )
        chance = 1.5 + 0.04 * pl.min_horizontal("count", "others")
        alike = pl.col("seen") / (pl.col("seen") + chance)
        return cls(words, swaps.select("word", "other", alike=alike), sizes)

    def describe(self, words: pl.DataFrame) -> pl.DataFrame:
        """Add `rarity` and `optional` to a table that has a `word`."""
        return words.join(self.words, on="word", how="left", maintain_order="left").with_columns(
            pl.col("rarity").fill_null(1.0), pl.col("optional").fill_null(0.0)
        )
