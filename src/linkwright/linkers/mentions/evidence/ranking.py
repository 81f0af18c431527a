"""From the aliases that were found to each mention's scored concepts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np
import polars as pl

from linkwright.core.entities import Entities
from linkwright.encoders import Encoder
from linkwright.linkers.mentions.evidence.context import agreement, compare_context
from linkwright.linkers.mentions.evidence.lexicon import Lexicon
from linkwright.linkers.mentions.evidence.names import compare_contrasts
from linkwright.linkers.mentions.evidence.proper_names import compare_proper_names
from linkwright.linkers.mentions.evidence.readings import first_of
from linkwright.linkers.mentions.model import MentionModel, shares

# A mention is split only if every part is at least this probable.
_SURE_PART = 0.7
# Nor is it split if one alias has this much of its wording.
_WHOLLY = 0.95


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that scoring needs, before any weight is applied.

    Args:
        readings: One row for each `unit`: a mention, or a part of one.
        names: The features of each `text` and `alias`, whose concept is `id`.
        concepts: From `describe_concepts`.
        allowed: The only pairs of `mention` and `id` to consider, if a blocker gave them.
        hidden: Pairs to leave out, as if the knowledge base lacked their concept.
    """

    readings: pl.DataFrame
    names: pl.DataFrame
    concepts: pl.DataFrame
    texts: Sequence[str]
    lexicon: Lexicon
    encoder: Encoder | None
    allowed: pl.DataFrame | None = None
    hidden: pl.DataFrame | None = None

    def rank(self, model: MentionModel, top_k: int | None) -> pl.DataFrame:
        """Return pairs with their winning `alias`, features and `score`, by unit and best first."""
        names = self.names.with_columns(model.score(self.names))
        top = pl.col("score").max().over("text", "id")
        best = (
            names.with_columns(support=(pl.col("score") - top).exp())
            .with_columns(pl.col("support").sum().over("text", "id").log().round(9))
            .sort("score", "alias", "learnt_alias", descending=[True, False, False])
            .unique(["text", "id"], keep="first")
            .join(self.concepts, on="id")
        )
        if top_k is not None and self.allowed is None:
            best = _best_first(best.with_columns(model.score(best)), "text", top_k)
        units = self.readings.rename({"text": "reading"})
        written = units.filter(pl.col("surface") != pl.col("reading"))
        pairs = units.join(best, left_on="reading", right_on="text").with_columns(unexpanded=0.0)
        as_written = written.join(
            best.filter(pl.col("exact") > 0), left_on="surface", right_on="text"
        )
        pairs = pl.concat([pairs, as_written.with_columns(unexpanded=1.0)])
        if self.allowed is not None:
            pairs = pairs.join(self.allowed, on=["mention", "id"], how="semi")
        if self.hidden is not None:
            pairs = pairs.join(self.hidden, on=["mention", "id"], how="anti")
        pairs = pairs.with_columns(model.score(pairs)).sort("score", "unexpanded", descending=True)
        pairs = pairs.unique(["unit", "id"], keep="first")
        same = pl.col("type").str.to_lowercase() == pl.col("kind").str.to_lowercase()
        # Types count only where some candidate has the mention's: the two may use other schemes.
        pairs = pairs.with_columns(
            other_type=(~same & same.any().over("unit")).fill_null(False).cast(pl.Float64)
        )
        pairs = compare_proper_names(compare_contrasts(pairs), self.texts, self.lexicon)
        pairs = pairs.with_columns(model.score(pairs))
        pairs = compare_context(pairs, self.texts, self.lexicon, self.encoder)
        # A wording vouches for a concept elsewhere in its document as far as it spells an alias.
        vouching = pairs["both_covered"].sqrt().to_numpy()
        chances = shares(pairs.with_columns(model.score(pairs))) * vouching
        pairs = pairs.with_columns(agreement=agreement(pairs, chances))
        return _best_first(pairs.with_columns(model.score(pairs)), "unit", top_k)


def describe_concepts(concepts: Entities, lexicon: Lexicon, learnt: pl.DataFrame) -> pl.DataFrame:
    """Return what is known of each concept, whatever the mention."""
    nothing = pl.Series([None] * len(concepts), dtype=pl.String)
    kind, prior = (
        first_of(concepts.properties.get_column(name, default=nothing))
        for name in ("type", "prior")
    )
    table = concepts.table.select(
        "id",
        "description",
        name=concepts.names.fill_null(""),
        kind=kind,
        prior=prior.cast(pl.Float64, strict=False).fill_nan(0).fill_null(0).clip(0, 1e15).log1p(),
    )
    uses: Counter[str] = Counter()
    for id_, count in learnt.filter(pl.col("id").is_in(concepts.ids)).select("id", "count").rows():
        uses[id_] += count
    sizes = np.array([lexicon.sizes.get(id_, 1) for id_ in concepts.ids])
    # Ties owe nothing to the order of rows or of ids.
    ties = [crc32(f"{name} {id_}".encode()) for name, id_ in table.select("name", "id").rows()]
    return table.with_columns(
        tie=np.array(ties, np.int64),
        names=np.log(sizes),
        learnt_concept=np.log1p([uses[id_] for id_ in concepts.ids]),
        one_name=(sizes == 1) * 1.0,
    )


def whole_or_parts(pairs: pl.DataFrame) -> pl.DataFrame:
    """Keep each mention's parts if all are surer than the whole, and otherwise the whole."""
    whole, chance = pl.col("part").is_null(), pl.col("probability")
    single = whole & ~pl.col("composite")
    split = (
        pairs.filter(pl.col("unit").is_first_distinct(), pl.col("parts") > 0)
        .group_by("mention")
        .agg(
            named=(single & (pl.col("mention_covered") > _WHOLLY)).any(),
            complete=(~whole).sum() == pl.col("parts").first(),
            whole=pl.col("score").filter(single).max().fill_null(0),
            weakest=pl.col("score").filter(~whole).min(),
            least_sure=chance.filter(~whole).min(),
        )
        .filter(
            ~pl.col("named"),
            "complete",
            pl.col("weakest") > pl.col("whole"),
            pl.col("least_sure") >= _SURE_PART,
        )
    )
    pairs = pairs.filter(pl.col("mention").is_in(split["mention"].implode()) != whole)
    # A pair occurs once: parts with one concept merge, and no part offers another's concept.
    rows = pairs.with_columns(best=pl.col("unit").is_first_distinct())
    repeated = ~pl.struct("mention", "id").is_first_distinct()
    winners = rows.filter("best").filter(~repeated)
    rivals = rows.join(winners, on="unit", how="semi", maintain_order="left").join(
        winners, on=["mention", "id"], how="anti", maintain_order="left"
    )
    return pl.concat([winners, rivals]).sort("unit", maintain_order=True).drop("best")


def _best_first(pairs: pl.DataFrame, group: str, top_k: int | None) -> pl.DataFrame:
    pairs = pairs.sort(group, "score", "tie", descending=[False, True, False])
    return pairs if top_k is None else pairs.filter(pl.int_range(pl.len()).over(group) < top_k)
