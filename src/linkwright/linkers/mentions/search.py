"""Finding the aliases that a batch of mentions may mean."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints, unit_rows
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.encoders import Encoder
from linkwright.kernels.sparse_rows import dense_pair_products
from linkwright.linkers.mentions.evidence.context import cosines
from linkwright.linkers.mentions.evidence.lexicon import Lexicon
from linkwright.linkers.mentions.evidence.names import compare_names
from linkwright.linkers.mentions.evidence.ranking import Evidence, describe_concepts
from linkwright.linkers.mentions.learnt_aliases import LearntAliases
from linkwright.sources.index import AliasIndex

# Aliases fetched by spelling, and as many by meaning, for each candidate that is kept.
_DEPTH = 3


@dataclass(frozen=True, eq=False)
class Search:
    """Gathers evidence from an index, or for the candidates of a blocker."""

    lexicon: Lexicon
    taught: LearntAliases
    encoder: Encoder | None

    def in_index(
        self,
        readings: pl.DataFrame,
        passages: Sequence[str],
        index: AliasIndex,
        concepts_of: Callable[[list[str]], Entities],
        top_k: int,
        *,
        quick: bool,
    ) -> Evidence:
        """Look up each distinct text. If `quick`, one with an exact alias is sought no further."""
        texts = pl.concat([readings["text"], readings["surface"]]).unique().sort()
        indexes = [index, self.taught.index] if self.taught.table.height else [index]
        exact = [each.exact(texts.to_list())[:2] for each in indexes]
        sought = texts.is_in(readings["text"].implode()).to_numpy(writable=True)
        if quick:
            sought[np.concatenate([rows for rows, _ in exact])] = False
        depth = top_k if quick and len(indexes) == 1 else _DEPTH * top_k
        vectors = None
        if self.encoder is not None and len(texts):
            vectors = unit_rows(np.asarray(self.encoder.encode(texts.to_list()), np.float32))
        hits, *more = (
            _hits(each, texts, found, np.flatnonzero(sought), vectors, deep)
            for each, found, deep in zip(indexes, exact, (depth, 2 * top_k), strict=False)
        )
        hits = hits.with_columns(taught=0.0, composite=False)
        for found in more:
            remembered = self._remembered(found.select("text", "alias", "meaning"))
            current = {id_: index.resolve(id_) for id_ in remembered["id"].unique()}
            ids = pl.col("id").replace_strict(current, default=None, return_dtype=pl.String)
            remembered = remembered.with_columns(ids).drop_nulls("id")
            hits = pl.concat([hits, remembered], how="diagonal_relaxed")
        concepts = concepts_of(hits["id"].unique().sort().to_list())
        return self._evidence(readings, passages, hits, concepts)

    def among(self, readings: pl.DataFrame, candidates: Candidates) -> Evidence:
        """Compare mentions with every alias of their candidates."""
        concepts = candidates.target.take(np.unique(candidates.targets))
        allowed = pl.DataFrame(
            {
                "mention": candidates.sources,
                "id": candidates.target.table["id"].gather(candidates.targets),
            }
        )
        asked = readings.join(allowed, on="mention")
        asked = pl.concat(
            [asked.select("text", "id"), asked.select(text="surface", id="id")]
        ).unique()
        hits = asked.join(aliases_of(concepts).rename({"text": "alias"}), on="id").with_columns(
            taught=0.0, composite=False
        )
        remembered = asked.join(self.taught.table.select("id", alias="text"), on="id")
        remembered = self._remembered(remembered.select("text", "alias").unique())
        hits = pl.concat(
            [hits, remembered.join(asked, on=["text", "id"], how="semi")], how="diagonal_relaxed"
        )
        meaning: Floats = np.zeros(hits.height)
        if self.encoder is not None:
            meaning = cosines(self.encoder, hits["text"], hits["alias"])
        hits = hits.with_columns(meaning=meaning)
        return self._evidence(readings, candidates.source.texts, hits, concepts, allowed)

    def _remembered(self, hits: pl.DataFrame) -> pl.DataFrame:
        table = self.taught.table.rename({"text": "alias"})
        return hits.join(table, on="alias").with_columns(preferred=False, taught=1.0)

    def _evidence(
        self,
        readings: pl.DataFrame,
        passages: Sequence[str],
        hits: pl.DataFrame,
        concepts: Entities,
        allowed: pl.DataFrame | None = None,
    ) -> Evidence:
        uses = pl.col("count").fill_null(0) * pl.col("same_words")
        group = ["text", "taught"]
        names = compare_names(hits, self.lexicon).with_columns(
            pl.col("preferred").cast(pl.Float64),
            taught_exact=pl.col("taught") * pl.col("same_words"),
            alias_prior=uses.sum().over(*group, "id") / (uses.sum().over(group) + 0.5),
        )
        described = describe_concepts(concepts, self.lexicon, self.taught.table)
        return Evidence(readings, names, described, passages, self.lexicon, self.encoder, allowed)


def aliases_of(concepts: Entities) -> pl.DataFrame:
    """List aliases as an index does. A concept with no name goes by its id."""
    labels = pl.when(pl.col("labels").list.len() > 0).then("labels").otherwise(pl.concat_list("id"))
    return (
        concepts.table.select("id", text=labels)
        .explode("text")
        .with_columns(preferred=pl.col("id").is_first_distinct(), count=pl.lit(None, pl.Float64))
    )


def _hits(
    index: AliasIndex,
    texts: pl.Series,
    exact: tuple[Ints, Ints],
    sought: Ints,
    vectors: Floats | None,
    depth: int,
) -> pl.DataFrame:
    found = [index.spelled_like(texts.gather(sought).to_list(), depth)]
    if vectors is not None:
        found.append(index.meaning_like(vectors[sought], depth))
    pairs = pl.DataFrame(
        {
            "row": np.concatenate([exact[0], *(sought[rows] for rows, _, _ in found)]),
            "alias": np.concatenate([exact[1], *(aliases for _, aliases, _ in found)]),
        }
    ).unique(maintain_order=True)
    rows, aliases = pairs["row"].to_numpy(), pairs["alias"].to_numpy()
    meaning: Floats = np.zeros(len(rows))
    if vectors is not None and len(rows):
        distinct, places = np.unique(aliases, return_inverse=True)
        meaning = dense_pair_products(vectors, index.alias_vectors(distinct), rows, places)
    table = index.alias_table(aliases).rename({"text": "alias"})
    return table.with_columns(
        pl.col("count").cast(pl.Float64),
        text=texts.gather(rows),
        meaning=meaning.astype(float).round(5),
    )
