"""Finding an entity by what a person types."""

from functools import cached_property

import polars as pl
from rapidfuzz import fuzz, process

from linkwright.core.entities import Entities
from linkwright.text.normalise import words

_LEAST_LIKENESS = 50


class NameSearch:
    """Searches one side's ids and names."""

    def __init__(self, entities: Entities) -> None:
        self._entities = entities

    def holding(self, query: str) -> list[int]:
        """Return the row with this id, then those with a name that holds all its words."""
        own = self._entities.positions.get(query)
        rows = [] if own is None else [own]
        if folded := _folded(query).split():
            name = pl.col("name")
            holding = self._names.filter(name.str.contains(word, literal=True) for word in folded)
            rows += holding.sort(name.str.len_chars(), maintain_order=True)["row"].to_list()
        # An IRI is known by its end.
        ids = self._entities.table["id"].str.to_lowercase()
        rows += ids.str.contains(query.lower(), literal=True).arg_true().to_list()
        return list(dict.fromkeys(rows))

    def near(self, query: str, limit: int) -> list[int]:
        """Return the rows with the nearest names, for a query that is misspelled."""
        names, rows = self._names["name"].to_list(), self._names["row"]
        found = process.extract(
            _folded(query), names, scorer=fuzz.WRatio, limit=limit, score_cutoff=_LEAST_LIKENESS
        )
        return list(dict.fromkeys(rows[place] for _, _, place in found))

    @cached_property
    def _names(self) -> pl.DataFrame:
        rows, labels = self._entities.flat_labels()
        return pl.DataFrame({"row": rows, "name": words(labels)})


def _folded(query: str) -> str:
    return str(words(pl.Series([query]))[0] or "")
