"""Finding the aliases that a batch of mentions may mean."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.encoders import Encoder
from linkwright.kernels.sparse_rows import dense_pair_products
from linkwright.linkers.mentions.evidence.context import cosines
from linkwright.linkers.mentions.evidence.lexicon import Lexicon
from linkwright.linkers.mentions.evidence.meaning import MEANINGS, concept_meanings
from linkwright.linkers.mentions.evidence.names import compare_names, name_of, numbered
from linkwright.linkers.mentions.evidence.ranking import Evidence, describe_concepts
from linkwright.linkers.mentions.knowledge import Knowledge, aliases_of
from linkwright.linkers.mentions.learnt_aliases import LearntAliases
from linkwright.linkers.mentions.vectors import AliasVectors, concept_vectors, unit_vectors
from linkwright.sources.concepts import loose_synonyms
from linkwright.sources.index import AliasIndex
from linkwright.text.adjectives import nouns_of

# Aliases fetched by spelling, and as many by meaning, for each candidate that is kept.
_DEPTH, _RANKING_DEPTH = 2, 3
# An alias with a text's own words is among its first few by spelling, if at all.
_NEAREST = 8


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
        knowledge: Knowledge,
        top_k: int,
        *,
        decides: bool,
        found: bool,
    ) -> Evidence:
        """Look up each distinct text.

        A text with the words of an alias is not encoded, nor sought by meaning.

        Args:
            decides: Links are wanted and not a ranking, so such a text needs few rivals, and
                the others no exact search.
            found: The texts are aliases that were found in the passages. Context may choose among
                their concepts and no further, so none is sought by meaning.
        """
        index = knowledge.index
        sides: list[Knowledge | LearntAliases] = [knowledge]
        sides += [self.learnt] if self.learnt.table.height else []
        readings = _with_nouns(readings, [side.index for side in sides])
        texts = _wordings(readings)
        exact = [side.index.exact(texts.to_list())[:2] for side in sides]
        sought = texts.is_in(readings["text"].implode()).to_numpy(writable=True)
        if quick := decides and (found or self.encoder is None):
            sought[np.concatenate([rows for rows, _ in exact])] = False
        # Weights that were learnt among all rivals are applied among them.
        brief = decides and len(sides) == 1
        usual = (_DEPTH if brief else _RANKING_DEPTH) * top_k
        depths = (top_k if quick and len(sides) == 1 else usual, _DEPTH * top_k)
        met = [
            _by_wording(side.index, texts, equal, np.flatnonzero(sought), depth)
            for side, equal, depth in zip(sides, exact, depths, strict=False)
        ]
        stores = [side.vectors for side in sides if side.vectors is not None]
        vectors = None
        if self.encoder is not None and len(texts):
            encoder = stores[0].quick_encoder() if brief and not quick else self.encoder
            vectors, named = _vectors_of(texts, sought, met, stores, encoder)
            if brief and not quick:
                met = [_nearest_few(own, named, top_k) for own in met]
            doubtful = np.flatnonzero(sought & ~named & (not found))
            met = [
                _with_meaning(side.index, store, own, vectors, doubtful, depth, roughly=brief)
                for side, store, own, depth in zip(sides, stores, met, depths, strict=False)
            ]
        hits, *more = (own.drop("number").rename({"row": "wording"}) for own in met)
        hits = hits.with_columns(learnt_alias=0.0, composite=False)
        for own in more:
            remembered = self._remembered(own.select("wording", "alias", "meaning"))
            current = {id_: index.resolve(id_) for id_ in remembered["id"].unique()}
            own_id = pl.col("id").replace_strict(current, default=None, return_dtype=pl.String)
            remembered = remembered.with_columns(own_id).drop_nulls("id")
            hits = pl.concat([hits, remembered], how="diagonal_relaxed")
        ids, owners = numbered(hits["id"])
        hits = hits.with_columns(concept=owners)
        meanings = None
        if vectors is not None:
            rows = hits["wording"].to_numpy()
            meanings = concept_meanings(vectors, rows, owners, ids.to_list(), stores[0].of_concepts)
        concepts = knowledge.concepts(ids.to_list())
        return self._evidence(readings, texts, passages, hits, concepts, meanings)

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
        (ids, owners), (texts, rows) = numbered(hits["id"]), numbered(hits["text"])
        meanings = None
        if self.encoder is None or (vectors := self._encoded(texts)) is None:
            hits = hits.with_columns(meaning=0.0)
        else:

            def of_concepts(ids: list[str]) -> Floats:
                asked = pl.DataFrame({"id": ids}).with_row_index("row")
                own = asked.join(aliases, on="id", maintain_order="left_right")
                encoded = self._encoded(own["alias"])
                assert encoded is not None
                return concept_vectors(own["row"].to_numpy().astype(np.int64), encoded)

            hits = hits.with_columns(meaning=cosines(self.encoder, hits["text"], hits["alias"]))
            meanings = concept_meanings(vectors, rows, owners, ids.to_list(), of_concepts)
        wordings, passages = _wordings(readings), candidates.source.texts
        places = wordings.search_sorted(hits["text"]).cast(pl.Int64)
        hits = hits.drop("text").with_columns(wording=places, concept=owners)
        concepts = concepts.take(concepts.find(ids))
        return self._evidence(readings, wordings, passages, hits, concepts, meanings, allowed)

    def _encoded(self, texts: pl.Series) -> Floats | None:
        if self.encoder is None or not len(texts):
            return None
        return unit_vectors(self.encoder, texts.to_list())

    def _remembered(self, hits: pl.DataFrame) -> pl.DataFrame:
        table = self.learnt.table.rename({"text": "alias"})
        return hits.join(table, on="alias").with_columns(preferred=False, learnt_alias=1.0)

    def _evidence(
        self,
        readings: pl.DataFrame,
        wordings: pl.Series,
        passages: Sequence[str],
        hits: pl.DataFrame,
        concepts: Entities,
        meanings: dict[str, Floats] | None,
        allowed: pl.DataFrame | None = None,
    ) -> Evidence:
        rows, owners, learnt = (hits[n].to_numpy() for n in ("wording", "concept", "learnt_alias"))
        found = compare_names(wordings, rows, hits["alias"], self.lexicon)
        found |= meanings or dict.fromkeys(MEANINGS, np.zeros(hits.height))
        found["learnt_exact"] = learnt * found["same_words"]
        uses = np.nan_to_num(hits["count"].to_numpy()) * found["same_words"]
        groups = 2 * rows + (learnt > 0)
        pairs = np.unique(groups * len(concepts) + owners, return_inverse=True)[1]
        total = np.bincount(groups, uses)[groups] + 0.5
        found["alias_prior"] = np.bincount(pairs, uses)[pairs] / total
        found["preferred"] = hits["preferred"].to_numpy().astype(float)
        found["loose_synonym"] = np.zeros(hits.height)
        if (loose := loose_synonyms(concepts)).height:
            marked = hits.with_row_index().join(loose.rename({"text": "alias"}), ["id", "alias"])
            found["loose_synonym"][marked["index"].to_numpy()] = 1
        names = hits.drop("id", "preferred", "count").hstack(pl.DataFrame(found))
        described = describe_concepts(concepts, self.lexicon, self.learnt.table)
        return Evidence(
            readings, wordings, names, described, passages, self.lexicon, self.encoder, allowed
        )


def _wordings(readings: pl.DataFrame) -> pl.Series:
    return pl.concat([readings["text"], readings["surface"]]).unique().sort()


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
    if not options:
        return readings
    found = np.concatenate([index.exact([noun for _, noun in options])[0] for index in indexes])
    nouns = dict(options[row] for row in np.unique(found)[::-1])
    return readings.with_columns(pl.col("text").replace(nouns)) if nouns else readings


def _by_wording(
    index: AliasIndex, texts: pl.Series, exact: tuple[Ints, Ints], sought: Ints, depth: int
) -> pl.DataFrame:
    """Return each text's exact aliases, and then those that are spelled most like it."""
    rows, aliases, _ = index.spelled_like(texts.gather(sought).to_list(), depth)
    return _hits(index, np.append(exact[0], sought[rows]), np.append(exact[1], aliases))


def _vectors_of(
    texts: pl.Series,
    sought: Mask,
    found: Sequence[pl.DataFrame],
    stores: Sequence[AliasVectors],
    encoder: Encoder,
) -> tuple[Floats, Mask]:
    """Return the texts' vectors, and mark those that have the words of an alias, and its vector."""
    listed, named, parts = texts.to_list(), np.zeros(len(texts), bool), []
    for hits, store in zip(found, stores, strict=True):
        if same := _same_words(listed, hits.filter(pl.Series(~named[hits["row"].to_numpy()]))):
            named[list(same)] = True
            parts.append((list(same), store.of(np.array(list(same.values())))))
    needed = sought.copy()
    needed[np.concatenate([hits["row"].to_numpy() for hits in found])] = True
    if rows := np.flatnonzero(needed & ~named).tolist():
        parts.append((rows, unit_vectors(encoder, [listed[row] for row in rows])))
    vectors = np.zeros((len(texts), parts[0][1].shape[1]), np.float32)
    for rows, part in parts:
        vectors[rows] = part
    return vectors, named


def _same_words(texts: list[str], hits: pl.DataFrame) -> dict[int, int]:
    """Return the number of the nearest alias that has each text's words, by the text's row."""
    firsts = hits.select("row", "number", "alias").filter(
        pl.int_range(pl.len()).over("row") < _NEAREST
    )
    same: dict[int, dict[str, int]] = defaultdict(dict)
    names = list(map(name_of, texts))
    for row, number, alias in firsts.iter_rows():
        if names[row].has_words_of(name_of(alias)):
            same[row][alias] = number
    chosen = {}
    for row, numbers in same.items():
        # The order of the target's rows must not choose among capitals.
        cased = [alias for alias in numbers if alias.lower() == next(iter(numbers)).lower()]
        chosen[row] = numbers[texts[row] if texts[row] in cased else max(cased)]
    return chosen


def _nearest_few(hits: pl.DataFrame, named: Mask, count: int) -> pl.DataFrame:
    """Keep, of each `named` text's hits, those that share its first alias and a few more."""
    first = pl.int_range(pl.len()).over("row") < count
    namesake = pl.col("alias").str.to_lowercase()
    doubtful = pl.Series(~named[hits["row"].to_numpy()])
    return hits.filter(first | (namesake == namesake.first().over("row")) | doubtful)


def _with_meaning(
    index: AliasIndex,
    store: AliasVectors,
    hits: pl.DataFrame,
    vectors: Floats,
    doubtful: Ints,
    depth: int,
    *,
    roughly: bool,
) -> pl.DataFrame:
    """Add the aliases that are nearest to the doubtful texts, and give each hit its `meaning`."""
    rows, aliases = hits["row"].to_numpy(), hits["number"].to_numpy()
    if len(doubtful):
        places, nearest = store.nearest(vectors[doubtful], depth, roughly=roughly)
        hits = _hits(index, np.append(rows, doubtful[places]), np.append(aliases, nearest))
        rows, aliases = hits["row"].to_numpy(), hits["number"].to_numpy()
    if not len(rows):
        return hits
    distinct, places = np.unique(aliases, return_inverse=True)
    meaning = dense_pair_products(vectors, store.of(distinct), rows, places)
    return hits.with_columns(meaning=meaning.astype(float).round(5))


def _hits(index: AliasIndex, rows: Ints, aliases: Ints) -> pl.DataFrame:
    """Return the distinct pairs of a text's `row` and an alias's `number`, in the order given."""
    keys = rows * (aliases.max(initial=0) + 1) + aliases
    kept = np.sort(np.unique(keys, return_index=True)[1])
    table = index.alias_table(aliases[kept]).rename({"text": "alias"})
    more = {"row": rows[kept], "number": aliases[kept], "meaning": np.zeros(len(kept))}
    return table.hstack(pl.DataFrame(more))
