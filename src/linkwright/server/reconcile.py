"""The Reconciliation API 0.2 (W3C Entity Reconciliation Community Group), apart from HTTP."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any, Literal, Self

import polars as pl
from pydantic import BaseModel, Field, model_validator
from starlette.exceptions import HTTPException

from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.entity import Entity
from linkwright.core.errors import LinkwrightError
from linkwright.formats.tables.records import scalar_text
from linkwright.linkers.tables.lookup.listing import keys_of
from linkwright.server.service import Service

Json = dict[str, Any]

ANY_TYPE = {"id": "linkwright:entity", "name": "Any entity"}
_NAMES = "linkwright:names"
_PAGE = 20
_MOST_TYPES = 20


class Reference(BaseModel):
    """An entity, or a property, by its id."""

    id: str
    name: str | None = None


_Value = str | bool | int | float | Reference


class Property(BaseModel):
    """What a query says of one of the target's properties."""

    pid: str
    v: _Value | list[_Value]


class Query(BaseModel):
    """One thing to find."""

    query: str | None = None
    type: str | list[str] = []
    type_strict: Literal["any", "should", "all"] = "any"
    limit: int = Field(10, ge=0)
    properties: list[Property] = []

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.query is None and not self.properties:
            raise ValueError("give a query or properties")
        return self

    @property
    def types(self) -> set[str]:
        """The types to keep to; none for any."""
        types = {self.type} if isinstance(self.type, str) else set(self.type)
        if ANY_TYPE["id"] in types and self.type_strict != "all":
            return set()
        return types - {"", ANY_TYPE["id"]}


class Extension(BaseModel):
    """The properties to fetch, and for which entities."""

    ids: list[str]
    properties: list[Reference]


class Reconciler:
    """Answers the protocol's questions about a service's target.

    Args:
        match_probability: A best candidate is a `match` only above this.
    """

    def __init__(self, service: Service, match_probability: float) -> None:
        if not 0.5 <= match_probability <= 1:
            raise LinkwrightError(f"--match-above must be from 0.5 to 1, not {match_probability}")
        self.match_probability = match_probability
        self._service, self._listing = service, service.listing
        self._entities, facts = service.listing.entities, service.listing.facts
        self._descriptions = self._entities.table["description"]
        self._properties = {_NAMES: "All names"} | {name: name for name in facts}
        types = facts["type"]["value"].to_list() if "type" in facts else []
        self._types = {ANY_TYPE["id"]: ANY_TYPE["name"]} | {t: t for t in sorted(set(types))}

    @property
    def default_types(self) -> list[Json]:
        """The types to offer before any query."""
        return _named(self._types)[:_MOST_TYPES]

    def reconcile(self, queries: Mapping[str, Query]) -> Json:
        """Return each query's candidates, best first, scored by their probability in percent."""
        with self._service.turn():
            source = Entities.of(self._record(key, query) for key, query in queries.items())
        found = self._service.link(source).candidates
        with self._service.turn():
            return self._replies(queries, found)

    def extend(self, asked: Extension) -> Json:
        """Return the values of properties. An unknown entity has none."""
        names = [self._property(each.id) for each in asked.properties]
        rows = {id_: self._listing.find(id_) for id_ in asked.ids}
        pids = [each.id for each in asked.properties]
        return {
            "meta": [
                {"id": pid, "name": self._properties[name]}
                for pid, name in zip(pids, names, strict=True)
            ],
            "rows": {
                id_: {
                    pid: [] if row is None else [{"str": v} for v in self._values(name, row)]
                    for pid, name in zip(pids, names, strict=True)
                }
                for id_, row in rows.items()
            },
        }

    def propose(self, type_: str, limit: int | None) -> Json:
        """Return the properties that can be fetched."""
        reply = {"type": type_, "properties": _named(self._properties)[:limit]}
        return reply if limit is None else reply | {"limit": limit}

    def suggest(self, kind: str, prefix: str, cursor: int) -> Json:
        """Complete the name of an `entity`, a `type` or a `property`."""
        if kind == "entity":
            rows = self._starting(prefix)[cursor : cursor + _PAGE]
            return {"result": [self._summary(row, "notable") for row in rows]}
        named, sought = _named(self._types if kind == "type" else self._properties), prefix.lower()
        found = [each for each in named if sought in each["name"].lower() or prefix == each["id"]]
        return {"result": found[cursor : cursor + _PAGE]}

    def preview(self, id_: str) -> str:
        """Return a small page about an entity."""
        if (row := self._listing.find(id_)) is None:
            raise HTTPException(404, f"there is no entity {id_!r}")
        fields = "".join(
            f"<dt>{escape(title)}</dt><dd>{escape('; '.join(values))}</dd>"
            for name, title in self._properties.items()
            if (values := self._values(name, row))
        )
        title = escape(self._summary(row, "type")["name"])
        return (
            f'<!doctype html><meta charset="utf-8"><title>{title}</title>'
            "<style>body{font:13px system-ui;margin:8px}dt{color:#555}dd{margin:0 0 4px}</style>"
            f"<strong>{title}</strong> <code>{escape(self._entities.ids[row])}</code>"
            f"<dl>{fields}</dl>"
        )

    def _replies(self, queries: Mapping[str, Query], found: Candidates) -> Json:
        assert found.probabilities is not None
        replies = {}
        for place, (key, query) in enumerate(queries.items()):
            result: list[Json] = []
            for pair in range(*found.offsets[place : place + 2]):
                row, chance = int(found.targets[pair]), float(found.probabilities[pair])
                if len(result) < query.limit and self._is_of(row, query):
                    sure = chance > self.match_probability
                    verdict = {"score": round(100 * chance, 4), "match": sure}
                    result.append(self._summary(row, "type") | verdict)
            replies[key] = {"result": result}
        return replies

    def _record(self, key: str, query: Query) -> Entity:
        fields: dict[str, list[str]] = defaultdict(list)
        for given in query.properties:
            fields[self._property(given.pid)] += _texts(given.v)
        if query.types:
            fields["type"] = sorted(query.types)
        names = [query.query or "", *fields.pop(_NAMES, [])]
        return Entity(key, [name for name in names if name.strip()], properties=fields)

    def _property(self, pid: str) -> str:
        for name in (pid, pid.strip().lower()):
            if name in self._properties:
                return name
        known = ", ".join(list(self._properties)[:_PAGE])
        raise LinkwrightError(f"there is no property {pid!r}; the target has {known}")

    def _values(self, name: str, row: int) -> list[str]:
        if name == _NAMES:
            return list(self._entities.table["labels"][row])
        return self._listing.values(name, row)

    def _is_of(self, row: int, query: Query) -> bool:
        if not (wanted := query.types):
            return True
        own = wanted.intersection(self._values("type", row))
        return own == wanted if query.type_strict == "all" else bool(own)

    def _summary(self, row: int, types: str) -> Json:
        id_, description = self._entities.ids[row], self._descriptions[row]
        own = [{"id": name, "name": name} for name in self._values("type", row)]
        summary = {"id": id_, "name": self._entities.names[row] or id_, types: own or [ANY_TYPE]}
        return summary | ({"description": description} if description else {})

    def _starting(self, prefix: str) -> list[int]:
        """Return the row with this id, then those with a name or a word that starts so."""
        sought, key = keys_of([prefix])[0], pl.col("key")
        names = self._listing.names.filter((" " + key).str.contains(f" {sought}", literal=True))
        ranked = names.sort(~key.str.starts_with(sought), key.str.len_chars(), "key", "row")
        own = self._listing.find(prefix.strip())
        return list(dict.fromkeys([*([] if own is None else [own]), *ranked["row"].to_list()]))


def _named(names: Mapping[str, str]) -> list[Json]:
    return [{"id": id_, "name": name} for id_, name in names.items()]


def _texts(given: _Value | list[_Value]) -> Iterable[str]:
    for value in given if isinstance(given, list) else [given]:
        parts = (value.name, value.id) if isinstance(value, Reference) else (scalar_text(value),)
        yield from filter(None, parts)
