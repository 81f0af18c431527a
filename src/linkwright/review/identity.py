"""Finding an entity again after rows were added, removed or reordered."""

import heapq
import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from hashlib import blake2b
from typing import Any

from linkwright.core.entities import Entities
from linkwright.core.entity import Entity, label_texts
from linkwright.core.errors import InputError, LinkwrightError
from linkwright.core.mentions import has_spans
from linkwright.core.sentences import sentence_around
from linkwright.core.source import EntitySource
from linkwright.review.relatives import Relatives
from linkwright.review.search import NameSearch
from linkwright.review.store import Reference, Store

_SAMPLE_SIZE = 200
_NEAR_NAMES = 5


class Side:
    """One input, checked against the one that the store was made for.

    An entity's key is its id. Where the id is only a place, such as a row number or an offset,
    the key is a hash of its content.

    Attributes:
        description: What to store, so as to know this input next time.
    """

    def __init__(self, entities: Entities | EntitySource, role: str, store: Store) -> None:
        self.entities, self.role = entities, role
        self.name = _name_of(entities)
        before = store.get(role, {})
        self.description: dict[str, Any] = {"name": self.name}
        self._keys: dict[str, str] = {}
        self._ids: dict[str, str] = {}
        if isinstance(entities, EntitySource):
            ends = [entry.target for _, entry in store.entries() if entry.target][-_SAMPLE_SIZE:]
            same = before.get("name") == self.name and _mostly(bool(self.find(e)) for e in ends)
        else:
            rows = entities.origin.rows
            # The first columns stay the key, so that a column can be added.
            columns = before.get("columns") or ([] if rows is None else rows.columns)
            self._keys = dict(zip(entities.ids, _keys(entities, columns), strict=True))
            self._ids = {key: id_ for id_, key in self._keys.items()}
            prints = set(map(_fingerprint, self._keys.values(), entities.names.fill_null("")))
            same = "sample" in before and _mostly(old in prints for old in before["sample"])
            self.description |= {
                "columns": columns,
                "sample": heapq.nsmallest(_SAMPLE_SIZE, prints),
            }
        if before and not same:
            raise InputError(
                store.path,
                f"this is the review of other inputs: most of its {role} ({before['name']}) is "
                f"not in {self.name}; give the same inputs and columns, or another database",
            )

    def get(self, id: str) -> Entity:
        """Return the entity with this id, or say that there is none."""
        if (entity := self.entities.get(id)) is None:
            raise LinkwrightError(f"{id!r:.80} is not an id of the {self.role}")
        return entity

    def shown(self, id: str) -> Entity:
        """Return an entity as a reviewer needs it: in a graph, with its neighbours."""
        return self.get(id) if self._relatives is None else self._relatives.described(self.get(id))

    def search(self, query: str, limit: int) -> list[str]:
        """Return this id if it is one, those of names with its words, then of near names."""
        if isinstance(self.entities, EntitySource):
            found = [self.entities.get(query), *self.entities.search(query, limit)]
            ids = [entity.id for entity in found if entity is not None]
        else:
            rows = self._names.holding(query)[:limit]
            rows += self._names.near(query, limit) if len(rows) < limit else []
            ids = [self.entities.ids[row] for row in rows]
        return list(dict.fromkeys(ids))[:limit]

    def matching(self, query: str) -> list[str]:
        """Return the ids of all that have this id or these words, or else of a few near names."""
        assert isinstance(self.entities, Entities)
        rows = self._names.holding(query) or self._names.near(query, _NEAR_NAMES)
        return [self.entities.ids[row] for row in rows]

    def refer(self, id: str) -> Reference:
        """Return what to store for an entity."""
        entity = self.get(id)
        return Reference(self._keys.get(id, entity.id), next(iter(label_texts(entity)), ""))

    def find(self, reference: Reference) -> str | None:
        """Return today's id of a stored entity, or `None` if it is gone."""
        if isinstance(self.entities, EntitySource):
            entity = self.entities.get(reference.key)
            return None if entity is None else entity.id
        id_ = self._ids.get(reference.key)
        if id_ is not None and self.role == "rows" and self._counted is None:
            # Among several tables, an id may be a row's number after its table's name.
            return id_ if self.refer(id_).name == reference.name else None
        if self._counted is None or not reference.key.isdecimal():
            return id_
        # An id column that counts the rows may have been counted again.
        namesakes = self._counted.get(reference.name, [])
        return id_ if id_ in namesakes else namesakes[0] if len(namesakes) == 1 else None

    @cached_property
    def _names(self) -> NameSearch:
        assert isinstance(self.entities, Entities)
        return NameSearch(self.entities)

    @cached_property
    def _relatives(self) -> Relatives | None:
        if isinstance(self.entities, Entities) and self.entities.graph is not None:
            return Relatives(self.entities)
        return None

    @cached_property
    def _counted(self) -> dict[str, list[str]] | None:
        """The ids that have each name, if the keys count from 0 or 1."""
        assert isinstance(self.entities, Entities)
        first = 0 if "0" in self._ids else 1
        if not all(str(first + row) in self._ids for row in range(len(self._ids))):
            return None
        ids = defaultdict(list)
        for id_, name in zip(self.entities.ids, self.entities.names.fill_null(""), strict=True):
            ids[name].append(id_)
        return ids


def _name_of(entities: Entities | EntitySource) -> str:
    return entities.origin.name if isinstance(entities, Entities) else type(entities).__name__


def _keys(entities: Entities, columns: list[str]) -> list[str]:
    origin = entities.origin
    if origin.id_column is not None:
        return entities.ids
    if origin.rows is not None:
        rows = origin.rows.iter_rows(named=True)
        return _distinct(_digest([row.get(column) for column in columns]) for row in rows)
    if origin.kind == "mentions" and has_spans(entities):
        return _distinct(map(_place_in_sentence, entities))
    return entities.ids


def _place_in_sentence(mention: Entity) -> str:
    if not isinstance(mention.context, tuple):
        return mention.id
    text, start, end = mention.context
    first, last = sentence_around(text, start, end)
    return _digest([text[first:last], start - first, end - first])


def _distinct(digests: Iterable[str]) -> list[str]:
    """Tell equal contents apart by their order."""
    seen: Counter[str] = Counter()
    keys = []
    for digest in digests:
        seen[digest] += 1
        keys.append(f"{digest}#{seen[digest]}")
    return keys


def _fingerprint(key: str, name: str) -> str:
    return _digest(["" if key.isdecimal() and name else key, name])


def _digest(values: list[Any]) -> str:
    return blake2b(json.dumps(values, default=str).encode(), digest_size=10).hexdigest()


def _mostly(facts: Iterable[bool]) -> bool:
    found = list(facts)
    return 2 * sum(found) >= len(found)
