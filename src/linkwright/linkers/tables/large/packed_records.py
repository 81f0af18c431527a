"""A large table's folded cells, packed for the compiled loops."""

import copy
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from linkwright.core.arrays import Ints
from linkwright.core.entities import Entities
from linkwright.kernels.groups import expand_ranges
from linkwright.linkers.tables.large.packed_texts import Texts
from linkwright.linkers.tables.naming import AS_READ, Naming
from linkwright.linkers.tables.records import Records


class PackedRecords(Records):
    """The records of some consecutive rows."""

    labels: Texts
    name: Texts
    rows: Texts

    def __init__(
        self, entities: Entities, step: slice = slice(None), naming: Naming = AS_READ
    ) -> None:
        properties = entities.properties[step] if entities.properties.width else None
        part = Entities(entities.table[step], properties, origin=entities.origin)
        super().__init__(part, Texts, naming)

    @classmethod
    def concat(cls, parts: Sequence[Self], apply: Callable[..., Iterable[Texts]] = map) -> Self:
        """Put the steps of one table together. `apply` may be a pool's `map`."""
        whole = copy.copy(parts[0])
        whole.label_counts = np.concatenate([part.label_counts for part in parts])
        whole.owners = np.repeat(np.arange(len(whole.label_counts)), whole.label_counts)
        headers = sorted({header for part in parts for header in part.columns})
        fields = [[p.rows, p.labels, p.name, *(p.column(h)[0] for h in headers)] for p in parts]
        whole.rows, whole.labels, whole.name, *columns = apply(
            Texts.concat, zip(*fields, strict=True)
        )
        whole.columns = dict(zip(headers, columns, strict=True))
        whole.written = {h: pl.concat(part.column(h)[1] for part in parts) for h in headers}
        whole.written_labels = pl.concat(part.written_labels for part in parts)
        return whole

    def column(self, header: str) -> tuple[Texts, pl.Series]:
        """Return a column, folded and written. Rows lack one in which all their cells are blank."""
        if header not in self.columns:
            return self.name.head(0), pl.repeat(None, len(self), dtype=pl.String, eager=True)
        cells = self.columns[header]
        assert isinstance(cells, Texts)
        return cells, self.written[header]

    def take(self, rows: Ints) -> Self:
        """Return these rows, without folding them again."""
        taken = copy.copy(self)
        vars(taken).pop("whole", None)
        taken.label_counts = self.label_counts[rows]
        taken.owners, labels = expand_ranges(np.searchsorted(self.owners, rows), taken.label_counts)
        taken.labels, taken.name = self.labels.take(labels), self.name.take(rows)
        taken.columns = {header: cells.take(rows) for header, cells in self.columns.items()}
        taken.written = {header: cells.gather(rows) for header, cells in self.written.items()}
        taken.written_labels = self.written_labels.gather(labels)
        taken.rows = self.rows.take(rows)
        return taken


class RowPairs(NamedTuple):
    """Pairs of rows, as places in two lists of records."""

    source: PackedRecords
    target: PackedRecords
    rows: Ints
    columns: Ints

    @classmethod
    def concat(cls, parts: Sequence["RowPairs"]) -> "RowPairs":
        """Put pairs end to end."""
        sources, targets, rows, columns = zip(*parts, strict=True)

        def shifted(places: Sequence[Ints], sides: Sequence[PackedRecords]) -> Ints:
            starts = accumulate(map(len, sides), initial=0)
            return np.concatenate(list(map(np.add, places, starts)))

        source, target = map(PackedRecords.concat, (sources, targets))
        return cls(source, target, shifted(rows, sources), shifted(columns, targets))

    def take(self, pairs: Ints) -> "RowPairs":
        """Return some pairs, with only the records that they use."""
        ours, rows = np.unique(self.rows[pairs], return_inverse=True)
        theirs, columns = np.unique(self.columns[pairs], return_inverse=True)
        return RowPairs(self.source.take(ours), self.target.take(theirs), rows, columns)
