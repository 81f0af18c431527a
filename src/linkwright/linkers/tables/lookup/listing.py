"""Any target as rows that can be found by id, by name and by the value of a property."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl

from linkwright.core.arrays import Ints
from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError
from linkwright.core.source import EntitySource
from linkwright.kernels.groups import expand_ranges
from linkwright.kernels.record_vectors import MAX_CELL_CHARS, code_words
from linkwright.linkers.tables.lookup.properties import Property
from linkwright.sources.concepts import alternative_ids
from linkwright.sources.index import AliasIndex
from linkwright.sources.wordnet import WnEntitySource
from linkwright.text.normalise import fold

_FACTS = pl.Schema({"row": pl.Int64, "value": pl.String})


def keys_of(texts: Sequence[str] | pl.Series) -> pl.Series:
    """Return texts without case, accents and punctuation.

    >>> keys_of(["São  Paulo (SP)"]).to_list()
    ['sao paulo sp']
    """
    cut = pl.Series(texts, dtype=pl.String).str.head(MAX_CELL_CHARS)
    return code_words(fold(cut).str.strip_chars())


class Listing:
    """A table, graph, ontology, index or wordnet.

    Attributes:
        entities: All of it.
        names: The `row`, `value` and `key` of each label.
    """

    def __init__(self, target: Entities | EntitySource) -> None:
        self.entities = _listed(target)
        self.names = _keyed(pl.DataFrame(list(self.entities.flat_labels()), _FACTS, orient="col"))
        self._properties: dict[str, Property] = {}

    @cached_property
    def facts(self) -> dict[str, pl.DataFrame]:
        """For each property and the description, the `row`, `value` and `key` of its values."""
        found = {name: _keyed(facts) for name, facts in facts_of(self.entities).items()}
        return {name: facts for name, facts in found.items() if facts.height}

    def property(self, name: str) -> Property:
        """Return one of `facts`, ready to be compared."""
        if name not in self._properties:
            self._properties[name] = Property(self.facts[name], len(self.entities))
        return self._properties[name]

    def values(self, name: str, row: int) -> list[str]:
        """Return a row's values of a property."""
        if (facts := self.facts.get(name)) is None:
            return []
        start, end = facts["row"].to_numpy().searchsorted([row, row + 1])
        return facts["value"][int(start) : int(end)].to_list()

    def named(self, keys: pl.Series) -> tuple[Ints, Ints]:
        """Return `(places, rows)` for the rows that have each of these keys, in order of place."""
        hashes, order = self._by_key
        asked = keys.hash().to_numpy()
        starts = hashes.searchsorted(asked)
        places, found = expand_ranges(starts, hashes.searchsorted(asked, "right") - starts)
        names = self.names[order[found]]
        same = (names["key"] == keys.gather(places)).to_numpy()
        return places[same], names["row"].to_numpy()[same]

    def find(self, id_: str) -> int | None:
        """Return the row with this id, or else with this alternative id."""
        return self.entities.positions.get(id_, self._alternatives.get(id_))

    @cached_property
    def _by_key(self) -> tuple[Ints, Ints]:
        """The sorted hashes of the names' keys, and the place of each."""
        hashes = self.names["key"].hash().to_numpy()
        order = np.argsort(hashes)
        return hashes[order], order

    @cached_property
    def _alternatives(self) -> dict[str, int]:
        ids = _flat(alternative_ids(self.entities)).unique("value", keep="none")
        return dict(ids.select("value", "row").iter_rows())


def facts_of(entities: Entities) -> dict[str, pl.DataFrame]:
    """Return the `row` and `value` of the values of each property, and of the description."""
    columns = [entities.table["description"], *entities.properties]
    found = {column.name: _flat(column) for column in columns}
    if entities.graph is not None:
        literals: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for row, id_ in enumerate(entities.ids):
            for name, values in entities.graph.values_of(id_).items():
                literals[name] += [(row, value) for value in _as_list(values)]
        found = {n: pl.DataFrame(v, _FACTS, orient="row") for n, v in literals.items()} | found
    return {name: facts for name, facts in found.items() if facts.height}


def _as_list(value: object) -> list[str]:
    """Return a property's value or values as texts."""
    values = value if isinstance(value, list | tuple | set) else [value]
    return [str(each) for each in values if each is not None]


def _flat(column: pl.Series) -> pl.DataFrame:
    table = pl.DataFrame({"row": np.arange(len(column)), "value": column})
    return (table.explode("value") if column.dtype == pl.List else table).drop_nulls().cast(_FACTS)


def _keyed(facts: pl.DataFrame) -> pl.DataFrame:
    return facts.with_columns(key=keys_of(facts["value"])).filter(pl.col("key") != "").rechunk()


def _listed(target: Entities | EntitySource) -> Entities:
    if isinstance(target, Entities):
        return target
    if isinstance(target, AliasIndex):
        return target.entities()
    if not isinstance(target, WnEntitySource):
        raise LinkwrightError(f"{type(target).__name__} cannot be listed, so it cannot be prepared")
    senses = target.tables.senses
    synsets = target.tables.synsets[senses["synset"]]
    table = senses.select(id="key", labels=pl.concat_list("lemma"))
    properties = synsets.select("lexname", "examples", synset="id", synonyms="lemmas")
    return Entities(
        table.with_columns(description=synsets["definition"]),
        properties.with_columns(pos=senses["pos"], type=senses["pos"]),
    )
