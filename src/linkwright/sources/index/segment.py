"""A batch of concepts, indexed once and never changed."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Hits, Ints, Mask
from linkwright.core.entities import SCHEMA, Entities
from linkwright.kernels.dense_topk import exact_top_k
from linkwright.kernels.neighbour_graph import HOW, NeighbourGraph
from linkwright.kernels.recall import report_recall
from linkwright.sources.concepts import alias_counts, alternative_ids, listed
from linkwright.sources.identifiers import split_id
from linkwright.sources.index.packing import (
    Arrays,
    find_keys,
    hash_keys,
    pack_keys,
    pack_texts,
    read_texts,
)
from linkwright.sources.index.spelling import pack_spellings
from linkwright.text.normalise import exact_key

ALIAS_SCHEMA = pl.Schema(
    {"id": pl.String, "text": pl.String, "preferred": pl.Boolean, "count": pl.Float64}
)
_FIELDS = ("id", "labels", "label_languages", "description", "description_language")
# Sets properties apart from fields of the same name.
_PROPERTY = "."
_MOST_ALIASES_HELD = 500_000
_VECTORS_PER_STEP = 32_768
# Every build of a segment this large pays for a graph, whether or not many queries will follow.
_MANY_VECTORS = 1_000_000


def pack_segment(entities: Entities, weights: Arrays | None) -> Arrays:
    """Return all of a segment's arrays but its vectors."""
    owners, texts = entities.flat_labels()
    others = alternative_ids(entities)
    sizes = others.list.len().to_numpy()
    # Own ids come first, so that a concept's position is also that of its id.
    ids = pl.concat([entities.table["id"], others.filter(sizes > 0).explode()])
    concepts = np.arange(len(entities), dtype=np.int32)
    records = _records(entities, others)
    lists = [name for name, dtype in records.schema.items() if dtype == pl.List]
    return {
        **pack_spellings(texts, weights),
        **pack_texts("alias", texts),
        **pack_keys("alias", hash_keys(map(exact_key, texts))),
        "alias.concepts": owners.astype(np.int32),
        "alias.counts": alias_counts(entities).to_numpy(),
        **pack_texts("id", ids),
        **pack_keys("id", id_hashes(ids.to_list())),
        "id.concepts": np.concatenate([concepts, np.repeat(concepts, sizes)]),
        **pack_texts(
            "record", records.select(pl.struct(pl.all()).struct.json_encode()).to_series()
        ),
        **pack_texts("column", pl.Series(records.columns)),
        "column.is_list": np.isin(records.columns, lists),
    }


def pack_graph(vectors: Floats) -> Arrays:
    """Return the approximate index of a large segment's vectors, and otherwise nothing."""
    if len(vectors) < _MANY_VECTORS or not vectors.shape[1] or not NeighbourGraph.is_available():
        return {}
    return {"vectors.graph": NeighbourGraph.build(vectors).pack()}


def id_hashes(ids: Sequence[str]) -> Ints:
    """Hash ids without their prefixes, so that all spellings of one meet."""
    return hash_keys(split_id(id_)[1] for id_ in ids)


def entities_of(records: Sequence[pl.DataFrame]) -> Entities:
    """Join what `Segment.records` gave. A property that is a list anywhere becomes one in all."""
    if not records:
        return Entities.of([])
    lists = {column.name for frame in records for column in frame if column.dtype == pl.List}
    frames = [
        frame.with_columns(
            pl.concat_list(column.name).list.drop_nulls()
            for column in frame
            if column.name in lists and column.dtype != pl.List
        )
        for frame in records
    ]
    joined = pl.concat(frames, how="diagonal")
    properties = joined.drop(_FIELDS).rename(lambda name: name.removeprefix(_PROPERTY))
    return Entities(joined.select(_FIELDS), properties)


def _records(entities: Entities, alt_ids: pl.Series) -> pl.DataFrame:
    properties = [
        listed(column)
        if column.dtype == pl.List or column.name == "alias_counts"
        else column.cast(pl.String)
        for column in entities.properties
        if column.name != alt_ids.name
    ]
    named = [column.alias(_PROPERTY + column.name) for column in (*properties, alt_ids)]
    return entities.table.select(_FIELDS).hstack(named)


@dataclass(frozen=True, eq=False)
class Segment:
    """Concepts and their aliases, each numbered from 0.

    Args:
        first: The index's number for alias 0.
        removed: The sorted concepts that no longer count.
    """

    name: str
    arrays: Arrays
    first: int
    removed: Ints = field(default_factory=lambda: np.zeros(0, np.int64))

    @property
    def alias_count(self) -> int:
        """The number of aliases, removed ones included."""
        return len(self.arrays["alias.concepts"])

    @property
    def concept_count(self) -> int:
        """The number of concepts, removed ones included."""
        return len(self.arrays["record.offsets"]) - 1

    @property
    def live_count(self) -> int:
        """The number of concepts that still count."""
        return self.concept_count - len(self.removed)

    @cached_property
    def live(self) -> Mask | None:
        """Which aliases still count, or `None` if all do."""
        if not len(self.removed):
            return None
        return ~np.isin(self.arrays["alias.concepts"], self.removed)

    def live_aliases(self) -> Ints:
        """Return the aliases that still count."""
        return np.arange(self.alias_count) if self.live is None else np.flatnonzero(self.live)

    def live_concepts(self) -> Ints:
        """Return the concepts that still count."""
        return np.delete(np.arange(self.concept_count), self.removed)

    def without(self, ids: Sequence[str]) -> "Segment":
        """Return this segment with the concepts of these own ids marked as removed."""
        concepts = self.locate(ids)[1]
        return replace(self, removed=np.union1d(self.removed, concepts)) if len(concepts) else self

    def exact(self, hashes: Ints) -> tuple[Ints, Ints]:
        """Return `(query, alias)` for the hashes of exact keys."""
        rows, aliases = find_keys(self.arrays, "alias", hashes)
        kept = ~np.isin(self.arrays["alias.concepts"][aliases], self.removed)
        return rows[kept], aliases[kept]

    def meaning_like(self, queries: Floats, top_k: int) -> Hits:
        """Return `(query, alias, product)` for at least each query's best aliases."""
        if self._graph is None:
            return self._compare_all(queries, top_k)
        hits = self._graph.top_k(queries, self.arrays["vectors"], top_k, self.live)
        report_recall(
            HOW, hits, len(queries), top_k, lambda some: self._compare_all(queries[some], top_k)
        )
        return hits

    def live_vectors(self) -> Iterator[Floats]:
        """Yield the vectors of the aliases that still count, block by block."""
        live = self.live_aliases()
        for start in range(0, len(live), _VECTORS_PER_STEP):
            yield self.arrays["vectors"][live[start : start + _VECTORS_PER_STEP]]

    def known_ids(self, id_: str) -> list[tuple[str, str]]:
        """Return each id that is like this one, beside its concept's own id."""
        _, places, concepts = self._find_ids([id_])
        spellings, owners = (read_texts(self.arrays, "id", part) for part in (places, concepts))
        return list(zip(spellings, owners, strict=True))

    def locate(self, ids: Sequence[str]) -> tuple[Ints, Ints]:
        """Return `(query, concept)` for the concepts whose own ids are exactly these."""
        rows, places, concepts = self._find_ids(ids)
        found = zip(rows.tolist(), read_texts(self.arrays, "id", places), strict=True)
        same = np.array([ids[row] == id_ for row, id_ in found], bool) & (places == concepts)
        return rows[same], concepts[same]

    def alias_table(self, aliases: Ints) -> pl.DataFrame:
        """Return a row of `ALIAS_SCHEMA` for each alias."""
        # Whoever has asked for most of a small segment will ask again.
        is_most = self.alias_count <= min(2 * len(aliases), _MOST_ALIASES_HELD)
        if is_most or "_aliases" in vars(self):
            return self._aliases[aliases]
        return self._read_aliases(aliases)

    @cached_property
    def _aliases(self) -> pl.DataFrame:
        return self._read_aliases(np.arange(self.alias_count))

    def _read_aliases(self, aliases: Ints) -> pl.DataFrame:
        owners = self.arrays["alias.concepts"]
        concepts, places = np.unique(owners[aliases], return_inverse=True)
        columns = {
            "id": pl.Series(read_texts(self.arrays, "id", concepts), dtype=pl.String)[places],
            "text": read_texts(self.arrays, "alias", aliases),
            "preferred": (aliases == 0) | (owners[aliases - 1] != owners[aliases]),
            "count": pl.Series(self.arrays["alias.counts"][aliases], nan_to_null=True),
        }
        return pl.DataFrame(columns, ALIAS_SCHEMA)

    def records(self, concepts: Ints) -> pl.DataFrame:
        """Return the fields and properties of concepts, for `entities_of`."""
        is_list = self.arrays["column.is_list"]
        names = read_texts(self.arrays, "column", np.arange(len(is_list)))
        schema = {
            name: SCHEMA["labels" if many else "id"]
            for name, many in zip(names, is_list, strict=True)
        }
        if not len(concepts):
            return pl.DataFrame(schema=schema)
        lines = "\n".join(read_texts(self.arrays, "record", concepts))
        return pl.read_ndjson(io.BytesIO(lines.encode()), schema=schema)

    @cached_property
    def _graph(self) -> NeighbourGraph | None:
        if "vectors.graph" in self.arrays and NeighbourGraph.is_available():
            return NeighbourGraph.unpack(self.arrays["vectors.graph"])
        return None

    def _compare_all(self, queries: Floats, top_k: int) -> Hits:
        live = self.live_aliases()
        found: list[Hits] = [(live[:0], live[:0], np.zeros(0, np.float32))]
        for start in range(0, len(live), _VECTORS_PER_STEP):
            part = live[start : start + _VECTORS_PER_STEP]
            span = slice(start, start + len(part)) if self.live is None else part
            rows, places, products = exact_top_k(queries, self.arrays["vectors"][span], top_k)
            found.append((rows, part[places], products))
        rows, aliases, products = map(np.concatenate, zip(*found, strict=True))
        return rows, aliases, products

    def _find_ids(self, ids: Sequence[str]) -> tuple[Ints, Ints, Ints]:
        rows, places = find_keys(self.arrays, "id", id_hashes(ids))
        concepts = self.arrays["id.concepts"][places].astype(np.int64)
        kept = ~np.isin(concepts, self.removed)
        return rows[kept], places[kept], concepts[kept]
