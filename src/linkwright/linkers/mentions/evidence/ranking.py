"""From the aliases that were found to each mention's scored concepts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints
from linkwright.core.entities import Entities
from linkwright.encoders import Encoder
from linkwright.kernels.groups import best_per_group, expand_ranges
from linkwright.linkers.mentions.evidence.context import agreement, compare_context
from linkwright.linkers.mentions.evidence.lexicon import Lexicon
from linkwright.linkers.mentions.evidence.names import compare_contrasts
from linkwright.linkers.mentions.evidence.proper_names import compare_proper_names
from linkwright.linkers.mentions.evidence.readings import first_of
from linkwright.linkers.mentions.model import MentionModel, columns_of, highest, shares, units_of

# A mention is split only if every part is at least this probable.
_SURE_PART = 0.7
# Nor is it split if one alias has this much of its wording.
_WHOLLY = 0.95
_OF_PARTS = (
    *("unit", "mention", "id", "part", "parts"),
    *("composite", "mention_covered", "score", "probability"),
)


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that scoring needs, before any weight is applied.

    Args:
        readings: One row for each `unit`: a mention, or a part of one.
        wordings: The readings' distinct texts and surfaces, sorted.
        names: The features of each `wording` and `alias`, whose `concept` is a row of `concepts`.
        concepts: From `describe_concepts`.
        allowed: The only pairs of `mention` and `id` to consider, if a blocker gave them.
        hidden: Pairs to leave out, as if the knowledge base lacked their concept.
    """

    readings: pl.DataFrame
    wordings: pl.Series
    names: pl.DataFrame
    concepts: pl.DataFrame
    texts: Sequence[str]
    lexicon: Lexicon
    encoder: Encoder | None
    allowed: pl.DataFrame | None = None
    hidden: pl.DataFrame | None = None

    def rank(self, model: MentionModel, top_k: int | None) -> pl.DataFrame:
        """Return pairs with their winning `alias`, features and `score`, by unit and best first."""
        pairs = self._pairs(self._best_aliases(model, top_k), model)
        units = units_of(pairs)
        found = {"other_type": _other_type(pairs), **compare_contrasts(pairs)}
        found |= compare_proper_names(pairs, units, self.texts, self.lexicon)
        scores = model.added(pairs["score"].to_numpy(), found)
        behind = highest(units, scores) - scores
        context = compare_context(pairs, units, behind, self.texts, self.lexicon, self.encoder)
        scores = model.added(scores, context)
        # A wording vouches for a concept elsewhere in its document as far as it spells an alias.
        chances = shares(units, scores) * np.sqrt(pairs["both_covered"].to_numpy())
        agreeing = {"agreement": agreement(pairs, chances)}
        scores = model.added(scores, agreeing)
        more = pl.DataFrame({**found, **context, **agreeing, "score": scores})
        order = best_per_group(units, scores, pairs["tie"].to_numpy(), top_k or len(units))
        return pairs.drop("score").hstack(more)[order]

    def _best_aliases(self, model: MentionModel, top_k: int | None) -> pl.DataFrame:
        """Return each wording's concepts, best first, with the `row` of the name that fits best."""
        wordings, concepts = (self.names[name].to_numpy() for name in ("wording", "concept"))
        scores, pairs = model.score(self.names), wordings * self.concepts.height + concepts
        keys = self.names.select("alias", "learnt_alias", pair=pairs, behind=-scores)
        order = keys.select(pl.arg_sort_by("pair", "behind", "alias", "learnt_alias"))
        rows = order.to_series().to_numpy()
        first = np.diff(pairs[rows], prepend=-1) > 0
        best, groups = rows[first], np.cumsum(first) - 1
        support = np.log(np.bincount(groups, np.exp(scores[rows] - scores[best][groups]))).round(9)
        own = columns_of(self.concepts, model.ranking)
        own = {name: values[concepts[best]] for name, values in own.items()}
        scores = model.added(scores[best], {"support": support, **own})
        most = top_k if top_k is not None and self.allowed is None else len(best)
        ties = self.concepts["tie"].to_numpy()[concepts[best]]
        kept = best_per_group(wordings[best], scores, ties, most)
        return pl.DataFrame({"row": best[kept], "support": support[kept], "score": scores[kept]})

    def _pairs(self, best: pl.DataFrame, model: MentionModel) -> pl.DataFrame:
        """Give each unit its text's concepts, and those that its surface names, by unit."""
        units = self.readings.sort("unit").rename({"text": "reading"})
        rows = best["row"].to_numpy()
        wordings, concepts, exact = (
            self.names[name].to_numpy()[rows] for name in ("wording", "concept", "exact")
        )
        read, written = (
            self.wordings.search_sorted(units[name]).to_numpy() for name in ("reading", "surface")
        )
        owners, places = _matching(read, wordings)
        others, named = _matching(written, wordings)
        as_written = (read != written)[others] & (exact[named] > 0)
        unexpanded = np.repeat([0.0, 1.0], [len(owners), as_written.sum()])
        owners, places = np.r_[owners, others[as_written]], np.r_[places, named[as_written]]
        scores = model.added(best["score"].to_numpy()[places], {"unexpanded": unexpanded})
        keys = owners * self.concepts.height + concepts[places]
        kept = best_per_group(keys, scores, -unexpanded.astype(np.int64), 1)
        own = {"support": best["support"].to_numpy()[places], "unexpanded": unexpanded}
        parts = (
            units[owners[kept]],
            self.names[rows[places[kept]]],
            self.concepts[concepts[places[kept]]],
            pl.DataFrame({**own, "score": scores})[kept],
        )
        pairs = pl.DataFrame([column for part in parts for column in part])
        if self.allowed is not None:
            pairs = pairs.join(self.allowed, ["mention", "id"], "semi", maintain_order="left")
        if self.hidden is not None:
            pairs = pairs.join(self.hidden, ["mention", "id"], "anti", maintain_order="left")
        return pairs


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
    if learnt.height:
        own = learnt.filter(pl.col("id").is_in(concepts.ids))
        for id_, count in own.select("id", "count").rows():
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
    rows = np.flatnonzero(pairs["parts"].to_numpy())
    if not len(rows):
        return pairs
    some = pairs.select(_OF_PARTS)[rows].with_columns(
        row=rows, best=pl.col("unit").is_first_distinct()
    )
    whole, chance = pl.col("part").is_null(), pl.col("probability")
    single = whole & ~pl.col("composite")
    split = (
        some.filter("best")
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
    some = some.filter(pl.col("mention").is_in(split["mention"].implode()) != whole)
    # A pair occurs once: parts with one concept merge, and no part offers another's concept.
    winners = some.filter("best").unique(["mention", "id"], keep="first")
    rivals = some.join(winners, "unit", "semi").join(winners, ["mention", "id"], "anti")
    kept = pairs["parts"].to_numpy() == 0
    kept[winners["row"].to_numpy()] = kept[rivals["row"].to_numpy()] = True
    return pairs.filter(kept)


def _matching(sought: Ints, values: Ints) -> tuple[Ints, Ints]:
    """Pair the position of each sought number with every place where the sorted values have it."""
    starts = values.searchsorted(sought)
    return expand_ranges(starts, values.searchsorted(sought, "right") - starts)


def _other_type(pairs: pl.DataFrame) -> Floats:
    """Types count only where some candidate has the mention's: the two may use other schemes."""
    if pairs["type"].null_count() == pairs.height:
        return np.zeros(pairs.height)
    same = pl.col("type").str.to_lowercase() == pl.col("kind").str.to_lowercase()
    other = (~same & same.any().over("unit")).fill_null(False)
    return pairs.select(other.cast(pl.Float64)).to_series().to_numpy()
