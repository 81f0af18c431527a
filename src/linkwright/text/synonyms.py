"""Words that a vocabulary itself uses for one another, such as "renal" and "kidney".

Two names of one concept that differ in one word speak for the swap (Pesquita et al. 2013, "What's
in a 'nym'?"). Names of two concepts that differ in the same way speak against it.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from linkwright.core.arrays import Ints

_PAIR = ["word", "other"]
_MOST_WORDS_IN_A_SLOT = 12  # bounds the pairs that one concept can give


class SynonymMiner:
    """Counts the evidence for swaps.

    A swap is a `word` and an `other`, in alphabetical order. The empty word stands for none.

    Args:
        words: A row for each `word` of each `name` of each `concept`.

    Attributes:
        uses: How many concepts use each `word`, as `count`.
    """

    def __init__(self, words: pl.DataFrame) -> None:
        # A set of words is known by the sum of their hashes. A slot is a name without one word.
        code = pl.col("word").hash() // 4096
        flat = words.unique(["name", "word"])
        flat = flat.with_columns(bag=code.sum().over("name"), size=pl.len().over("name"))
        slots = flat.select("concept", "word", "bag", "size", rest=pl.col("bag") - code)
        slots = slots.unique(["concept", "bag", "rest"])
        self.uses = slots.group_by("word").agg(count=pl.col("concept").n_unique())
        whole = slots.unique(["concept", "bag"]).with_columns(word=pl.lit(""), rest="bag")
        self._slots = pl.concat([slots, whole])

    @classmethod
    def of(cls, concepts: Sequence[object], names: Sequence[Sequence[str]]) -> "SynonymMiner":
        """Take each name's concept, and its words."""
        places = np.repeat(np.arange(len(names)), [len(name) for name in names])
        words = pl.Series([word for name in names for word in name], dtype=pl.String)
        owners = pl.Series(concepts).gather(places)
        return cls(pl.DataFrame({"name": places, "concept": owners, "word": words}).drop_nulls())

    def swaps(self, shortest: int = 1) -> pl.DataFrame:
        """Return each swap with its `support`: how many concepts have names that differ by it.

        Only names of `shortest` words or more count.
        """
        size = pl.len().over("concept", "rest")
        slots = self._slots.filter(pl.col("size") >= shortest, size <= _MOST_WORDS_IN_A_SLOT)
        slots = slots.filter(size > 1)
        met = slots.join(slots.rename({"word": "other"}), on=["concept", "rest"])
        return _supported(met, pl.col("concept"))

    def swaps_across(self, other: "SynonymMiner", links: Sequence[tuple[int, int]]) -> pl.DataFrame:
        """Return the same for the names of linked concepts, ours first. Support counts links."""
        pairs = pl.DataFrame(links, {"concept": pl.Int64, "partner": pl.Int64}, orient="row")
        theirs = other._slots.select("rest", other="word", partner="concept")
        met = self._slots.join(pairs, on="concept").join(theirs, on=["partner", "rest"])
        return _supported(met, pl.struct("concept", "partner"))

    def contrasts(self, swaps: pl.DataFrame) -> Ints:
        """Count, for each swap, the pairs of concepts that it alone tells apart."""
        return self._meetings(swaps, ["rest"]) - self._meetings(swaps, ["rest", "concept"])

    def together(self, swaps: pl.DataFrame) -> Ints:
        """Count, for each swap, the names that hold both words, as "bone fracture" does."""
        return np.where(swaps["word"] == "", 0, self._meetings(swaps, ["bag"]))

    def _meetings(self, swaps: pl.DataFrame, keys: list[str]) -> Ints:
        """Count the values of the first key at which both words stand, from the rarer's side."""
        slots = self._slots.select("word", *keys).unique().with_columns(size=pl.len().over("word"))
        ends = swaps.select(word=pl.concat_list(_PAIR)).with_row_index("swap").explode("word")
        ends = ends.join(slots.select("word", "size").unique(), on="word", how="left")
        ordered = (
            ends.sort("size", "word").group_by("swap").agg(pl.first("word"), other=pl.last("word"))
        )
        met = ordered.join(slots, on="word").join(
            slots.rename({"word": "other"}), on=["other", *keys]
        )
        return np.bincount(met.unique(["swap", keys[0]])["swap"], minlength=swaps.height)


def _supported(met: pl.DataFrame, witness: pl.Expr) -> pl.DataFrame:
    return (
        met.filter(pl.col("word") != pl.col("other"))
        .group_by(word=pl.min_horizontal(_PAIR), other=pl.max_horizontal(_PAIR))
        .agg(support=witness.n_unique().cast(pl.Int64))
        .sort("support", *_PAIR, descending=[True, False, False])
    )
