"""Building, opening and changing an index.

An index is a list of immutable segments, as in a log-structured merge tree (O'Neil et al. 1996).
"""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain
from types import EllipsisType
from typing import Any

import numpy as np

from linkwright.core.entities import Entities
from linkwright.core.errors import InputError
from linkwright.core.internal import internal
from linkwright.core.system.files import PathLike
from linkwright.encoders.text import Encoder, load_encoder
from linkwright.formats.entities import EntitiesLike, read_entities
from linkwright.sources.branches import with_parents
from linkwright.sources.concepts import concepts_of, with_loose_synonyms
from linkwright.sources.index import encoding
from linkwright.sources.index.lookups import Lookups, resolve_in
from linkwright.sources.index.segment import Segment, entities_of, pack_segment
from linkwright.sources.index.storage import FolderStore, MemoryStore


class AliasIndex(Lookups):
    """A knowledge base that is searched by its aliases. Get one from `build` or `open`.

    Any number of threads may search while one writes. An index in a folder sees what other
    processes wrote when it is opened again, or when it writes.

    >>> index = AliasIndex.build([{"id": "U1", "name": "metre per second", "aliases": "m/s"}])
    >>> index.search("M/S")[0].id
    'U1'
    """

    def __init__(
        self, store: MemoryStore, name: str, encoder: Encoder | EllipsisType | None
    ) -> None:
        self.name = name
        self._store = store
        self._encoder = encoder
        self._segments = ()
        self._lock = threading.Lock()

    @classmethod
    def build(
        cls,
        entities: EntitiesLike,
        encoder: Encoder | str | None = None,
        folder: PathLike | None = None,
    ) -> "AliasIndex":
        """Index a knowledge base.

        Args:
            encoder: An encoder or a model's name, to search by meaning too.
            folder: Where to store the index, in place of any that is there. By default in memory.
        """
        concepts = _as_concepts(entities)
        encoder = load_encoder(encoder) if isinstance(encoder, str) else encoder
        if folder is None:
            index = cls(MemoryStore(), concepts.origin.name, encoder)
            index._commit([index._indexed(concepts, [], 0)])
            return index
        store = FolderStore(folder)
        store.encoder = encoding.describe(encoder)
        store.create()
        index = cls(store, store.name, encoder)
        with store.writing():
            first = 0
            with suppress(InputError):  # there is no index yet, or a damaged one
                first = _next_alias(store.load()[0])
            index._commit([index._indexed(concepts, [], first)])
        return index

    @classmethod
    def open(
        cls, folder: PathLike, encoder: Encoder | str | EllipsisType | None = ...
    ) -> "AliasIndex":
        """Map a stored index into memory, without reading it.

        Args:
            encoder: By default the recorded one, loaded when first needed. Any other is refused.
                With `None`, the index is searched by spelling alone.
        """
        store = FolderStore(folder)
        segments, store.encoder = store.load()
        encoder = load_encoder(encoder) if isinstance(encoder, str) else encoder
        if encoder is not None and encoder is not ...:
            encoding.require_same(store.encoder, encoding.describe(encoder), store.name)
        index = cls(store, store.name, encoder)
        index._segments = segments
        return index

    @property
    def encoder(self) -> Encoder | None:
        if isinstance(self._encoder, EllipsisType):
            self._encoder = encoding.recorded_encoder(self._record(), self.name)
        return self._encoder

    @internal
    def check_encoder(self, encoder: Encoder | None) -> None:
        """Raise an `InputError` unless this encoder gives the index's own vectors."""
        encoding.require_same(self._record(), encoding.describe(encoder), self.name)

    @internal
    def encoded_by(self, encoder: Encoder) -> "AliasIndex":
        """Return a copy in memory that has vectors, and whose aliases keep their numbers."""
        index, segments = AliasIndex(MemoryStore(), self.name, encoder), []
        for segment in self._segments:
            texts = segment.alias_table(np.arange(segment.alias_count))["text"]
            vectors = encoding.encode_aliases(texts, encoder)
            made = index._store.put(segment.arrays, vectors, segment.first)
            segments.append(replace(made, removed=segment.removed))
        index._commit(segments)
        return index

    def add(self, entities: EntitiesLike) -> None:
        """Add concepts, each in place of any with the same id. Only these are encoded."""
        self.update(add=entities)

    def remove(self, ids: str | Iterable[str]) -> None:
        """Remove concepts, named by any of their ids. An unknown id is an error."""
        self.update(remove=ids)

    def update(self, *, add: EntitiesLike = (), remove: str | Iterable[str] = ()) -> None:
        """Remove and then add, as one write: both happen, or neither."""
        concepts = _as_concepts(add)
        if len(concepts) and self.encoder is None:
            self.check_encoder(None)
        with self._writing() as segments:
            gone = list(concepts.ids)
            for id_ in [remove] if isinstance(remove, str) else remove:
                if (own := resolve_in(segments, id_)) is None:
                    raise InputError(self.name, f"there is no concept {id_!r} to remove")
                gone.append(own)
            segments = [segment.without(gone) for segment in segments]
            if len(concepts):
                segments.append(self._indexed(concepts, segments, _next_alias(segments)))
            start = _merge_start(segments)
            self._commit(segments if start is None else self._merged(segments, start))

    def compact(self) -> None:
        """Rewrite the index as a fresh build would be, without encoding anything again."""
        with self._writing() as segments:
            self._commit(self._merged(segments, 0))

    def __repr__(self) -> str:
        return f"AliasIndex({self.name!r}, {len(self):,} concepts)"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())

    def _record(self) -> Mapping[str, Any] | None:
        if isinstance(self._store, FolderStore):
            return self._store.encoder
        return encoding.describe(self.encoder)

    @contextmanager
    def _writing(self) -> Iterator[list[Segment]]:
        """Wait for other writers, and yield the segments as they left them."""
        with self._lock, self._store.writing():
            segments = self._segments
            if isinstance(self._store, FolderStore):
                segments, record = self._store.load()
                encoding.require_same(record, self._store.encoder, self.name)
            yield list(segments)

    def _indexed(self, concepts: Entities, before: Sequence[Segment], first: int) -> Segment:
        arrays = pack_segment(concepts, before[0].arrays if before else None)
        vectors = encoding.encode_aliases(concepts.flat_labels()[1], self.encoder)
        return self._store.put(arrays, vectors, first)

    def _merged(self, segments: Sequence[Segment], start: int) -> list[Segment]:
        kept, merged = segments[:start], segments[start:]
        concepts = entities_of([segment.records(segment.live_concepts()) for segment in merged])
        arrays = pack_segment(concepts, kept[0].arrays if kept else None)
        vectors = chain.from_iterable(segment.live_vectors() for segment in merged)
        return [*kept, self._store.put(arrays, vectors, _next_alias(segments))]

    def _commit(self, segments: Sequence[Segment]) -> None:
        self._store.commit(segments)
        names = {segment.name for segment in segments}
        if replaced := tuple(segment for segment in self._segments if segment.name not in names):
            self._retired = replaced
        self._segments = tuple(segments)


def _as_concepts(entities: EntitiesLike) -> Entities:
    """Turn what a graph says of scopes and parents into columns, which an index keeps."""
    return with_parents(with_loose_synonyms(concepts_of(read_entities(entities))))


def _next_alias(segments: Sequence[Segment]) -> int:
    """Return a number above all that were ever given, so that none changes its meaning."""
    return segments[-1].first + segments[-1].alias_count + 1


def _merge_start(segments: Sequence[Segment]) -> int | None:
    """Find the first segment that its removed concepts and all later ones outnumber.

    Merging from there keeps the segments few, and rewrites a concept only a logarithmic number
    of times.
    """
    for place, segment in enumerate(segments):
        stale = len(segment.removed) + sum(later.live_count for later in segments[place + 1 :])
        if stale and stale >= segment.live_count:
            return place
    return None
