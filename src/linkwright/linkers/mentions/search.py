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
from linkwright.linkers.mentions.evidence.meaning import MEANINGS, concept_meanings
from linkwright.linkers.mentions.evidence.names import compare_names
from linkwright.linkers.mentions.evidence.ranking import Evidence, describe_concepts
from linkwright.linkers.mentions.learnt_aliases import LearntAliases
from linkwright.sources.concepts import loose_synonyms
from linkwright.sources.index import AliasIndex
from linkwright.text.adjectives import nouns_of

# Aliases fetched by spelling, and as many by meaning, for each candidate that is kept.
_DEPTH = 3


@dataclass(frozen=True, eq=False)
class Search:
    """Gathers evidence from an index, or for the candidates of a blocker."""

    lexicon: Lexicon
    learnt: LearntAliases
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
        indexes = [index, self.learnt.index] if self.learnt.table.height else [index]
        readings = _with_nouns(readings, indexes)
        texts = pl.concat([readings["text"], readings["surface"]]).unique().sort()
        exact = [each.exact(texts.to_list())[:2] for each in indexes]
        sought = texts.is_in(readings["text"].implode()).to_numpy(writable=True)
        if quick:
            sought[np.concatenate([rows for rows, _ in exact])] = False
        depth = top_k if quick and len(indexes) == 1 else _DEPTH * top_k
        vectors = self._encoded(texts)
        hits, *more = (
            _hits(each, texts, found, np.flatnonzero(sought), vectors, deep)
            for each, found, deep in zip(indexes, exact, (depth, 2 * top_k), strict=False)
        )
        hits = hits.with_columns(learnt_alias=0.0, composite=False)
        for found in more:
            remembered = self._remembered(found.select("text", "alias", "meaning"))
            current = {id_: index.resolve(id_) for id_ in remembered["id"].unique()}
            ids = pl.col("id").replace_strict(current, default=None, return_dtype=pl.String)
            remembered = remembered.with_columns(ids).drop_nulls("id")
            hits = pl.concat([hits, remembered], how="diagonal_relaxed")
        concepts = concepts_of(hits["id"].unique().sort().to_list())

        def alias_vectors(ids: list[str]) -> tuple[Ints, Floats]:
            owners, aliases = index.aliases_of(ids)
            return owners, index.alias_vectors(aliases)

        meanings = (
            None if vectors is None else concept_meanings(hits, texts, vectors, alias_vectors)
        )
        return self._evidence(readings, passages, hits, concepts, meanings)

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
        aliases = aliases_of(concepts).rename({"text": "alias"})
        hits = asked.join(aliases, on="id").with_columns(learnt_alias=0.0, composite=False)
        remembered = asked.join(self.learnt.table.select("id", alias="text"), on="id")
        remembered = self._remembered(remembered.select("text", "alias").unique())
        hits = pl.concat(
            [hits, remembered.join(asked, on=["text", "id"], how="semi")], how="diagonal_relaxed"
        )
        texts = hits["text"].unique().sort()
        if self.encoder is None or (vectors := self._encoded(texts)) is None:
            hits, meanings = hits.with_columns(meaning=0.0), None
        else:

            def alias_vectors(ids: list[str]) -> tuple[Ints, Floats]:
                asked = pl.DataFrame({"id": ids}).with_row_index("row")
                own = asked.join(aliases, on="id", maintain_order="left_right")
                encoded = self._encoded(own["alias"])
                assert encoded is not None
                return own["row"].to_numpy().astype(np.int64), encoded

            hits = hits.with_columns(meaning=cosines(self.encoder, hits["text"], hits["alias"]))
            meanings = concept_meanings(hits, texts, vectors, alias_vectors)
        return self._evidence(readings, candidates.source.texts, hits, concepts, meanings, allowed)

    def _encoded(self, texts: pl.Series) -> Floats | None:
        if self.encoder is None or not len(texts):
            return None
        return unit_rows(np.asarray(self.encoder.encode(texts.to_list()), np.float32))

    def _remembered(self, hits: pl.DataFrame) -> pl.DataFrame:
        table = self.learnt.table.rename({"text": "alias"})
        return hits.join(table, on="alias").with_columns(preferred=False, learnt_alias=1.0)

    def _evidence(
        self,
        readings: pl.DataFrame,
        passages: Sequence[str],
        hits: pl.DataFrame,
        concepts: Entities,
        meanings: pl.DataFrame | None,
        allowed: pl.DataFrame | None = None,
    ) -> Evidence:
        uses = pl.col("count").fill_null(0) * pl.col("same_words")
        group = ["text", "learnt_alias"]
        loose = loose_synonyms(concepts).select("id", alias="text", loose_synonym=1.0)
        hits = hits.join(loose, on=["id", "alias"], how="left", maintain_order="left")
        if meanings is None:
            hits = hits.with_columns(pl.lit(0.0).alias(name) for name in MEANINGS)
        else:
            hits = hits.join(meanings, on=["text", "id"], maintain_order="left")
        names = compare_names(hits, self.lexicon).with_columns(
            pl.col("preferred").cast(pl.Float64),
            pl.col("loose_synonym").fill_null(0.0),
            learnt_exact=pl.col("learnt_alias") * pl.col("same_words"),
            alias_prior=uses.sum().over(*group, "id") / (uses.sum().over(group) + 0.5),
        )
        described = describe_concepts(concepts, self.lexicon, self.learnt.table)
        return Evidence(readings, names, described, passages, self.lexicon, self.encoder, allowed)


def aliases_of(concepts: Entities) -> pl.DataFrame:
    """List aliases as an index does. A concept with no name goes by its id."""
    labels = pl.when(pl.col("labels").list.len() > 0).then("labels").otherwise(pl.concat_list("id"))
    return (
        concepts.table.select("id", text=labels)
        .explode("text")
        .with_columns(preferred=pl.col("id").is_first_distinct(), count=pl.lit(None, pl.Float64))
    )


def _with_nouns(readings: pl.DataFrame, indexes: Sequence[AliasIndex]) -> pl.DataFrame:
    """Read an adjective that is no alias as its noun, if that is one: "French" as "France"."""
    texts = readings["text"].unique().sort()
    texts = texts.filter(texts.str.contains(r"^(\p{Lu}\p{Ll}+ )?\p{L}{4,}$"))
    options = [
        (text, opening + space + noun)
        for text in texts
        for opening, space, last in [text.rpartition(" ")]
        for noun in (last, *nouns_of(last))
        if nouns_of(last)
    ]
    found = np.concatenate([index.exact([noun for _, noun in options])[0] for index in indexes])
    nouns = dict(options[row] for row in np.unique(found)[::-1])
    return readings.with_columns(pl.col("text").replace(nouns)) if nouns else readings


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
