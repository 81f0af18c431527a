"""Questions to a list of segments."""

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Hits, Ints, unit_rows
from linkwright.core.entities import Entities
from linkwright.core.entity import Entity
from linkwright.core.errors import LinkwrightError, require_positive
from linkwright.core.internal import internal
from linkwright.core.source import EntitySource
from linkwright.encoders.text import Encoder
from linkwright.kernels.groups import best_per_group, expand_ranges
from linkwright.sources.identifiers import choose_concept
from linkwright.sources.index import spelling
from linkwright.sources.index.packing import hash_keys
from linkwright.sources.index.segment import ALIAS_SCHEMA, Segment, entities_of
from linkwright.text.normalise import exact_key

_QUERIES_PER_STEP = 4096
# A concept has several aliases, so a search for concepts asks for more.
_ALIASES_PER_CONCEPT = 8


class Lookups(EntitySource):
    """The reading half of `AliasIndex`. Each call works on the segments that it began with."""

    task = "el"
    name: str
    _segments: tuple[Segment, ...]
    # Those that the last merge replaced: another thread may still hold their alias numbers.
    _retired: tuple[Segment, ...] = ()

    @property
    @abstractmethod
    def encoder(self) -> Encoder | None:
        """What turns texts into vectors for `meaning_like`, if anything does."""

    @property
    def revision(self) -> Hashable:
        """A value that differs after every change, for whatever caches answers."""
        return tuple((segment.name, len(segment.removed)) for segment in self._segments)

    def __len__(self) -> int:
        return sum(segment.live_count for segment in self._segments)

    def exact(self, texts: Sequence[str]) -> Hits:
        """Return `(rows, aliases, ones)` for aliases equal but for case, form and spacing."""
        keys = [exact_key(text) for text in texts]
        hashes, filled = hash_keys(keys), np.array([bool(key) for key in keys], bool)
        found: list[Hits] = []
        for segment in self._segments:
            rows, aliases = segment.exact(hashes)
            kept = filled[rows]
            found.append((rows[kept], segment.first + aliases[kept], np.ones(kept.sum())))
        return _best(found, None)

    def spelled_like(self, texts: Sequence[str], top_k: int = 10) -> Hits:
        """Return `(rows, aliases, cosines)` by character trigram TF-IDF, best first in a row."""
        require_positive("top_k", top_k)
        segments, found = self._segments, []
        for start in range(0, len(texts) if segments else 0, _QUERIES_PER_STEP):
            part = pl.Series(texts[start : start + _QUERIES_PER_STEP], dtype=pl.String)
            model, queries = spelling.weigh(part, segments[0].arrays)
            for segment in segments:
                rows, aliases, cosines = spelling.spelled_like(
                    segment.arrays, model.terms, queries, top_k, segment.live
                )
                found.append((start + rows, segment.first + aliases, cosines))
        return _best(found, top_k)

    def meaning_like(self, vectors: Floats, top_k: int = 10) -> Hits:
        """Return `(rows, aliases, cosines)` for the encoder's vectors, best first in a row."""
        require_positive("top_k", top_k)
        found: list[Hits] = []
        if self.encoder is not None and len(vectors):
            queries = unit_rows(np.asarray(vectors, np.float32))
            filled = np.flatnonzero(queries.any(axis=1))
            for segment in self._segments:
                if segment.alias_count and segment.arrays["vectors"].shape[1] != queries.shape[1]:
                    raise LinkwrightError(f"{self.name}: these vectors come from another encoder")
                rows, aliases, cosines = segment.meaning_like(queries[filled], top_k)
                found.append((filled[rows], segment.first + aliases, cosines))
        return _best(found, top_k)

    def alias_table(self, aliases: Ints) -> pl.DataFrame:
        """Return each alias's concept `id`, `text`, whether it is `preferred`, and its `count`."""
        distinct, places = np.unique(np.asarray(aliases, np.int64), return_inverse=True)
        return _stacked(s.alias_table(own) for s, own in self._split(distinct))[places]

    @internal
    def alias_vectors(self, aliases: Ints) -> Floats:
        """Return each alias's unit vector, which has no columns without an encoder."""
        aliases = np.asarray(aliases, np.int64)
        order = np.argsort(aliases, kind="stable")
        parts = list(self._split(aliases[order]))
        if len(parts) == 1:
            return parts[0][0].arrays["vectors"][aliases - parts[0][0].first]
        width = max((segment.arrays["vectors"].shape[1] for segment in self._segments), default=0)
        vectors = np.empty((len(aliases), width), np.float32)
        if parts:
            vectors[order] = np.concatenate([each.arrays["vectors"][own] for each, own in parts])
        return vectors

    @internal
    def live_aliases(self) -> Ints:
        """Return the number of every alias, in order."""
        found = [segment.first + segment.live_aliases() for segment in self._segments]
        return np.concatenate([np.zeros(0, np.int64), *found])

    @internal
    def aliases_of(self, ids: Sequence[str]) -> tuple[Ints, Ints]:
        """Return `(rows, aliases)` for concepts' own ids, by row and with the main name first."""
        found: list[tuple[Ints, Ints]] = [(np.zeros(0, np.int64), np.zeros(0, np.int64))]
        for segment in self._segments:
            rows, concepts = segment.locate(ids)
            owners = segment.arrays["alias.concepts"]
            bounds = np.add.outer([0, 1], concepts).astype(owners.dtype)
            starts, ends = np.searchsorted(owners, bounds)
            places, aliases = expand_ranges(starts, ends - starts)
            found.append((rows[places], segment.first + aliases))
        rows, aliases = map(np.concatenate, zip(*found, strict=True))
        order = np.argsort(rows, kind="stable")
        return rows[order], aliases[order]

    @internal
    def all_aliases(self) -> pl.DataFrame:
        """Return `alias_table` for the whole index."""
        return _stacked(segment.alias_table(segment.live_aliases()) for segment in self._segments)

    def entities(self, ids: Iterable[str] | None = None) -> Entities:
        """Return the concepts with these own ids, each once and in this order, or all concepts."""
        segments = self._segments
        if ids is None:
            found = entities_of([segment.records(segment.live_concepts()) for segment in segments])
        else:
            wanted = list(dict.fromkeys(ids))
            found = _located(segments, wanted)
            if len(found) < len(wanted):
                missing = next(id_ for id_ in wanted if id_ not in found.positions)
                raise LinkwrightError(f"{self.name}: there is no concept {missing!r}")
        found.origin = replace(found.origin, name=self.name)
        return found

    def resolve(self, id: str) -> str | None:
        """Return the concept's own id for any of its ids, with or without a prefix like `MESH:`."""
        return resolve_in(self._segments, id)

    def get(self, id: str) -> Entity | None:
        segments = self._segments
        own = resolve_in(segments, id)
        return None if own is None else _located(segments, [own])[0]

    def search(self, query: str, top_k: int = 10) -> list[Entity]:
        return self.search_batch([query], top_k)[0]

    def search_batch(self, queries: Sequence[str], top_k: int = 10) -> list[list[Entity]]:
        """Rank exact aliases first, and the rest by the sum of both cosines."""
        depth = _ALIASES_PER_CONCEPT * require_positive("top_k", top_k)
        texts = list(dict.fromkeys(queries))
        rows, aliases, ones = self.exact(texts)
        found = [(rows, aliases, 3 * ones), self.spelled_like(texts, depth)]
        if self.encoder is not None and texts:
            found.append(self.meaning_like(self.encoder.encode(texts), depth))
        rows, aliases, scores = map(np.concatenate, zip(*found, strict=True))
        best = (
            self.alias_table(aliases)
            .with_columns(row=rows, alias=aliases, score=scores)
            .group_by("row", "alias", "id", "preferred")
            .agg(pl.col("score").sum().round(5))
            .sort("score", "preferred", "alias", descending=[True, True, False])
            .unique(["row", "id"], keep="first", maintain_order=True)
            .filter(pl.int_range(pl.len()).over("row") < top_k)
        )
        known = {e.id: e for e in _located(self._segments, best["id"].unique().to_list())}
        hits: dict[str, list[Entity]] = {text: [] for text in texts}
        for row, id_ in best.select("row", "id").iter_rows():
            if id_ in known:
                hits[texts[row]].append(known[id_])
        return [list(hits[query]) for query in queries]

    def _split(self, aliases: Ints) -> Iterator[tuple[Segment, Ints]]:
        """Share sorted aliases out among their segments, in order."""
        segments = {segment.first: segment for segment in (*self._segments, *self._retired)}
        count = 0
        for first, segment in sorted(segments.items(), key=lambda item: item[0]):
            start, end = np.searchsorted(aliases, [first, first + segment.alias_count])
            count += end - start
            if start < end:
                yield segment, aliases[start:end] - first
        if count < len(aliases):
            raise LinkwrightError(f"{self.name} has changed since these aliases were looked up")


def resolve_in(segments: Sequence[Segment], id_: str) -> str | None:
    """Return the own id of the concept that an id means."""
    return choose_concept(id_, [pair for segment in segments for pair in segment.known_ids(id_)])


def _located(segments: Sequence[Segment], ids: Sequence[str]) -> Entities:
    places = [segment.locate(ids) for segment in segments]
    found = entities_of([s.records(own) for s, (_, own) in zip(segments, places, strict=True)])
    return found.take(np.argsort(np.concatenate([[], *(rows for rows, _ in places)])))


def _stacked(tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(list(tables) or [pl.DataFrame(schema=ALIAS_SCHEMA)])


def _best(found: Sequence[Hits], top_k: int | None) -> Hits:
    nothing = np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0)
    rows, aliases, scores = map(np.concatenate, zip(nothing, *found, strict=True))
    best = best_per_group(rows, scores, aliases, top_k or len(rows))
    return rows[best], aliases[best], scores[best]
