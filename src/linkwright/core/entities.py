"""One side of a job, held in columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import blake2b
from typing import Any, Literal, overload

import numpy as np
import polars as pl

from linkwright.core.arrays import Ints
from linkwright.core.entity import Context, Entity, Text, label_texts, split_text
from linkwright.core.errors import InputError
from linkwright.core.graph import Graph
from linkwright.core.internal import internal

SCHEMA: dict[str, pl.DataType] = {
    "id": pl.String(),
    "labels": pl.List(pl.String),
    "label_languages": pl.List(pl.String),
    "description": pl.String(),
    "description_language": pl.String(),
    "text": pl.Int64(),  # a position in `Entities.texts`
    "start": pl.Int64(),
    "end": pl.Int64(),
}
_NO_ROWS = pl.DataFrame(schema=SCHEMA)
_UNIT_SEPARATOR = "\x1f"


@dataclass(frozen=True, eq=False)
class Origin:
    """Where entities came from, for messages and for writing the user's own columns back.

    Args:
        name: The file's name, or a word for the side.
        rows: The table as it was read, one row per entity.
        id_column: The column that gave the ids; `None` for row numbers or no table.
        kind: What the rows are. Those of `text` are documents, with mentions still to find.
        prefixes: The address that each prefix of the ids stands for. That of `""` is for bare ids.
    """

    name: str = "entities"
    rows: pl.DataFrame | None = None
    id_column: str | None = None
    label_columns: tuple[str, ...] = ()
    description_column: str | None = None
    kind: Literal["table", "graph", "ontology", "text", "mentions", "senses"] = "table"
    prefixes: Mapping[str, str] = field(default_factory=dict)


class Entities(Sequence[Entity]):
    """A sequence of `Entity`, stored in columns.

    Build one with `Entities.of(entities)` or `linkwright.read_entities(path_or_frame)`.

    Args:
        table: Columns `id` and `labels`, and any others of `SCHEMA`.
        properties: The other fields, as text or lists of text, one row per entity. The names
            `document`, `pos`, `type`, `alt_ids` and `prior` have a fixed meaning.
        texts: The passages that contexts point into, each held once.
        graph: Relations and literal values. The literals show among an entity's properties.
    """

    def __init__(
        self,
        table: pl.DataFrame,
        properties: pl.DataFrame | None = None,
        *,
        texts: Sequence[str] = (),
        graph: Graph | None = None,
        origin: Origin | None = None,
    ) -> None:
        self.table = pl.DataFrame([_typed(table, name, dtype) for name, dtype in SCHEMA.items()])
        self.properties = pl.DataFrame() if properties is None else properties
        self.texts = texts
        self.graph = graph
        self.origin = origin or Origin()
        # The caller's own objects, so that their property values come back with their types.
        self._given: list[Entity] | None = None
        ids = self.table["id"]
        if has_repeats(ids):
            repeated = ids.filter(ids.is_duplicated())[0]
            raise InputError(self.origin.name, f"the id {repeated!r} occurs more than once")

    @classmethod
    def of(cls, entities: Iterable[Entity], name: str = "entities") -> "Entities":
        """Put `Entity` objects into columns."""
        given = list(entities)
        texts: dict[str, int] = {}
        rows = [_table_row(entity, texts) for entity in given]
        names = dict.fromkeys(key for entity in given for key in entity.properties)
        properties = pl.DataFrame(
            [_property_column(key, [e.properties.get(key) for e in given]) for key in names]
        )
        table = pl.DataFrame(rows, schema=SCHEMA, orient="row")
        result = cls(table, properties, texts=list(texts), origin=Origin(name))
        result._given = given
        return result

    @property
    def prefixes(self) -> Mapping[str, str]:
        """The address that each prefix of the ids stands for, where the file says."""
        return self.origin.prefixes

    @cached_property
    def ids(self) -> list[str]:
        """Every id, in order."""
        return self.table["id"].to_list()

    @cached_property
    def positions(self) -> dict[str, int]:
        """The position of each id."""
        return {id_: position for position, id_ in enumerate(self.ids)}

    @cached_property
    def names(self) -> pl.Series:
        """Each entity's first label, or null."""
        return self.table["labels"].list.first()

    def get(self, id: str) -> Entity | None:
        """Return the entity with this id, or `None`."""
        position = self.positions.get(id)
        return None if position is None else self[position]

    @internal
    def locate(self, others: "Entities") -> Ints:
        """Return the position here of each of `others`, by id."""
        positions = self.find(others.table["id"])
        if (positions < 0).any():
            raise KeyError(others.table["id"][int(positions.argmin())])
        return positions

    def find(self, ids: pl.Series) -> Ints:
        """Return the position of each id, or -1."""
        places = self.table.select("id").with_row_index()
        found = ids.to_frame("id").join(places, on="id", how="left", maintain_order="left")
        return found["index"].cast(pl.Int64).fill_null(-1).to_numpy(writable=True)

    @internal
    def flat_labels(self) -> tuple[Ints, pl.Series]:
        """Return every label, beside the position of the entity that it names."""
        labels = self.table["labels"]
        counts = labels.list.len().fill_null(0).to_numpy()
        return np.repeat(np.arange(len(self)), counts), labels.filter(counts > 0).explode()

    @internal
    def neutral_order(self, salt: str) -> Ints:
        """Return positions in an order that owes nothing to row order or to how ids sort.

        Stages break ties by position, so they work in this order. It hashes each entity's
        content, and its id only among equal contents. The two sides take different salts, so
        that equal names or related ids cannot line them up.
        """
        by_content = self.content_hashes(salt)
        tied = pl.Series(by_content).is_duplicated().to_numpy()
        if not tied.any():
            return np.argsort(by_content)
        by_id = np.zeros_like(by_content)
        by_id[tied] = _hashes(self.table["id"].filter(tied).to_list(), salt)
        return np.lexsort((by_id, by_content))

    @internal
    def content_hashes(self, salt: str) -> Ints:
        """Return a hash of all that is known of each entity but its id."""
        fields = [self.table["labels"], self.table["description"]]
        fields += [self.properties[name] for name in sorted(self.properties.columns)]
        if self.texts:
            passages = pl.Series(_hashes(self.texts, salt)).gather(self.table["text"])
            fields += [part.cast(pl.String) for part in (passages, self.table["start"])]
        contents = pl.select(
            pl.concat_str([_as_text(field) for field in fields], separator=_UNIT_SEPARATOR)
        ).to_series()
        return _hashes(contents.to_list(), salt)

    def take(self, positions: Ints | Sequence[int]) -> "Entities":
        """Return the entities at these distinct positions, in this order."""
        index = np.asarray(positions, dtype=np.int64)
        rows = self.origin.rows
        taken = Entities(
            self.table[index],
            self.properties[index] if self.properties.width else None,
            texts=self.texts,
            graph=self.graph,
            origin=replace(self.origin, rows=None if rows is None else rows[index]),
        )
        if self._given is not None:
            taken._given = [self._given[position] for position in index]
        return taken

    def __len__(self) -> int:
        return self.table.height

    @overload
    def __getitem__(self, index: int) -> Entity: ...
    @overload
    def __getitem__(self, index: slice) -> "Entities": ...
    def __getitem__(self, index: int | slice) -> "Entity | Entities":
        if isinstance(index, slice):
            return self.take(np.arange(*index.indices(len(self))))
        position = range(len(self))[index]
        if self._given is not None:
            return self._given[position]
        properties = self.properties.row(position, named=True) if self.properties.width else {}
        return self._entity(self.table.row(position), properties)

    def __iter__(self) -> Iterator[Entity]:
        if self._given is not None:
            return iter(self._given)
        if not self.properties.width:
            return (self._entity(row, {}) for row in self.table.iter_rows())
        return map(self._entity, self.table.iter_rows(), self.properties.iter_rows(named=True))

    def __repr__(self) -> str:
        return f"Entities({self.origin.name!r}, {len(self):,} rows)"

    def _entity(self, row: tuple[Any, ...], properties: dict[str, Any]) -> Entity:
        id_, labels, languages, description, description_language, text, start, end = row
        labels = labels or []
        if languages:
            labels = [_tagged(*pair) for pair in zip(labels, languages, strict=True)]
        if self.graph is not None:
            properties = self.graph.values_of(id_) | properties
        context: Context | None = None
        if text is not None:
            context = self.texts[text] if start is None else (self.texts[text], start, end)
        return Entity(
            id_,
            labels,
            None if description is None else _tagged(description, description_language),
            context,
            {name: value for name, value in properties.items() if value not in (None, [])},
        )


def _typed(table: pl.DataFrame, name: str, dtype: pl.DataType) -> pl.Series:
    if name not in table:
        return _NO_ROWS[name].clear(table.height)
    column = table[name]
    return column if column.dtype == dtype else column.cast(dtype)


def _tagged(text: str, language: str | None) -> Text:
    return (text, language) if language else text


def _table_row(entity: Entity, texts: dict[str, int]) -> tuple[Any, ...]:
    context = entity.context
    passage, start, end = (
        (context, None, None) if context is None or isinstance(context, str) else context
    )
    return (
        entity.id,
        label_texts(entity),
        [split_text(label)[1] for label in entity.labels],
        *split_text(entity.description),
        None if passage is None else texts.setdefault(passage, len(texts)),
        start,
        end,
    )


def _property_column(name: str, values: list[Any]) -> pl.Series:
    if any(isinstance(value, list | tuple | set | frozenset) for value in values):
        return pl.Series(name, [_text_list(value) for value in values], pl.List(pl.String))
    return pl.Series(name, [None if value is None else str(value) for value in values], pl.String)


def _text_list(value: Any) -> list[str]:
    if isinstance(value, set | frozenset):
        return sorted(map(str, value))
    if isinstance(value, list | tuple):
        return [str(item) for item in value]
    return [] if value is None else [str(value)]


def _as_text(column: pl.Series) -> pl.Series:
    joined = column.list.join(_UNIT_SEPARATOR) if column.dtype == pl.List else column
    return joined.fill_null("")


def _hashes(texts: Sequence[str], salt: str) -> Ints:
    key = salt.encode()
    digests = b"".join(blake2b(text.encode(), digest_size=8, salt=key).digest() for text in texts)
    return np.frombuffer(digests, dtype="<u8")


def has_repeats(ids: pl.Series) -> bool:
    """Tell whether an id occurs twice. Counting their hashes is ten times as quick, and first."""
    return ids.hash().n_unique() < len(ids) and ids.n_unique() < len(ids)
