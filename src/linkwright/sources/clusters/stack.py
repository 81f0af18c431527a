"""The rows of several tables under one set of headers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import polars as pl

from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError
from linkwright.formats.entities import table_entities
from linkwright.formats.tables.header_words import header_key
from linkwright.formats.tables.table import Table, distinct_names


@dataclass(frozen=True, eq=False)
class Stack:
    """Tables one below the other, with columns that hold the same thing under one header.

    Args:
        keys: Each row's `source`, which is its table's name, and its `id` there.
        cells: The other columns, as they were written.
        label_columns: Those of them that hold names.
        headers: For each table, where each of its own columns went.
    """

    keys: pl.DataFrame = field(
        default_factory=lambda: pl.DataFrame(schema={"source": pl.String, "id": pl.String})
    )
    cells: pl.DataFrame = field(default_factory=pl.DataFrame)
    label_columns: tuple[str, ...] = ()
    headers: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return self.keys.height

    @property
    def is_several(self) -> bool:
        """Whether an id needs its table's name beside it."""
        return len(self.headers) > 1

    @cached_property
    def unique_ids(self) -> pl.Series:
        """Each row's id, as `TABLE:ID` where there are several tables."""
        ids = self.keys["id"]
        return (self.keys["source"] + ":" + ids).alias("id") if self.is_several else ids

    @cached_property
    def entities(self) -> Entities:
        """The rows as one table."""
        return as_entities(self.unique_ids, self.cells, self.label_columns, ", ".join(self.headers))

    def column(self, wanted: str) -> str:
        """Return the header of the column that any of the tables calls so."""
        own = [pair for headers in self.headers.values() for pair in headers.items()]
        names = [*((header, header) for header in self.cells.columns), *own]
        for same in str, header_key:
            for name, header in names:
                if same(name) == same(wanted) != "":
                    return header
        raise LinkwrightError(f"no column {wanted!r}; there are {', '.join(self.cells.columns)}")

    def table(self, wanted: str) -> str:
        """Return the name of the table that is called so, with or without folder and extension."""
        if wanted in self.headers:
            return wanted
        found = [name for name in self.headers if is_called(name, wanted)]
        if len(found) != 1:
            raise LinkwrightError(f"no table {wanted!r}; there are {', '.join(self.headers)}")
        return found[0]

    def rows(self, places: pl.Series) -> "Stack":
        """Return the rows at these positions."""
        return replace(self, keys=self.keys[places], cells=self.cells[places])

    def above(self, other: "Stack") -> "Stack":
        """Return these rows and then the other's, whose headers already agree with these."""
        if not self.headers:
            return other
        headers = {
            name: {**self.headers.get(name, {}), **other.headers.get(name, {})}
            for name in [*self.headers, *other.headers]
        }
        schemas = *self.cells.schema.items(), *other.cells.schema.items()
        lists = {header for header, dtype in schemas if dtype == pl.List}
        cells = [
            part.with_columns(part[h].cast(pl.List(pl.String)) for h in lists & {*part.columns})
            for part in (self.cells, other.cells)
        ]
        return Stack(
            pl.concat([self.keys, other.keys]),
            pl.concat(cells, how="diagonal"),
            tuple(dict.fromkeys([*self.label_columns, *other.label_columns])),
            headers,
        )


def is_called(name: str, wanted: str) -> bool:
    """Tell whether a user who types `wanted` may mean the table with this name.

    >>> is_called("crm.csv", "exports/crm.csv"), is_called("erp.sqlite#clients", "clients")
    (True, True)
    """
    file, _, part = name.partition("#")
    short = wanted.replace("\\", "/").rpartition("/")[2]
    return name in (wanted, short) or wanted in (part or name, file, file.partition(".")[0])


def as_entities(
    ids: pl.Series, cells: pl.DataFrame, label_columns: tuple[str, ...], name: str
) -> Entities:
    """Read rows whose ids are given apart, as `read_entities` would."""
    header = distinct_names([*cells.columns, "id"])[-1]
    frame = pl.DataFrame([ids.alias(header), *cells])
    return table_entities(Table(name, frame), name, header, label_columns)
