"""Targets that are queried instead of listed."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import lru_cache

from linkwright.core.entity import Entity


class EntitySource(ABC):
    """A target too large or too remote to list: a wordnet, an index on disk, a web service.

    Attributes:
        task: What it is usually the target of: `wsd` for senses, `el` for a knowledge base.
    """

    task: str | None = None

    @property
    def prefixes(self) -> Mapping[str, str]:
        """The address that each prefix of its ids stands for. That of `""` is for bare ids."""
        return {}

    @abstractmethod
    def search(self, query: str, top_k: int = 10) -> list[Entity]:
        """Return up to `top_k` entities for a name, best first."""

    @abstractmethod
    def get(self, id: str) -> Entity | None:
        """Return the entity with this id, or `None`."""

    def search_batch(self, queries: Sequence[str], top_k: int = 10) -> list[list[Entity]]:
        """Search for each query. Override this where one request can carry several."""
        return [self.search(query, top_k) for query in queries]


class CachingEntitySource(EntitySource):
    """Remembers the latest `maxsize` answers of a slow source; `None` remembers all."""

    def __init__(self, source: EntitySource, maxsize: int | None = 100_000) -> None:
        self.source = source
        self.task = source.task
        self._maxsize = maxsize
        self._hits: dict[tuple[str, int], list[Entity]] = {}
        self._get = lru_cache(maxsize)(source.get)

    @property
    def prefixes(self) -> Mapping[str, str]:
        return self.source.prefixes

    def search(self, query: str, top_k: int = 10) -> list[Entity]:
        return self.search_batch([query], top_k)[0]

    def get(self, id: str) -> Entity | None:
        return self._get(id)

    def search_batch(self, queries: Sequence[str], top_k: int = 10) -> list[list[Entity]]:
        found = {q: hits for q in queries if (hits := self._hits.pop((q, top_k), None)) is not None}
        if missing := [query for query in dict.fromkeys(queries) if query not in found]:
            found.update(zip(missing, self.source.search_batch(missing, top_k), strict=True))
        # Putting answers back at the end leaves the least recently used first.
        self._hits.update({(query, top_k): hits for query, hits in found.items()})
        if self._maxsize is not None:
            while len(self._hits) > self._maxsize:
                del self._hits[next(iter(self._hits))]
        return [list(found[query]) for query in queries]
