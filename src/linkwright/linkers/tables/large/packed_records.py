"""A large table's folded cells, packed for the compiled loops."""

import copy
from collections.abc import Sequence
from typing import Self

import numpy as np

from linkwright.core.arrays import Ints
from linkwright.core.entities import Entities
from linkwright.kernels.groups import expand_ranges
from linkwright.kernels.record_vectors import Records
from linkwright.kernels.thread_pool import ThreadPool
from linkwright.linkers.tables.large.packed_texts import Texts


class PackedRecords(Records):
    """The records of some consecutive rows."""

    labels: Texts
    name: Texts
    rows: Texts

    def __init__(self, entities: Entities, step: slice = slice(None)) -> None:
        properties = entities.properties[step] if entities.properties.width else None
        super().__init__(Entities(entities.table[step], properties, origin=entities.origin), Texts)

    @classmethod
    def concat(cls, parts: Sequence[Self], pool: ThreadPool) -> Self:
        """Put the steps of one table together."""
        whole = copy.copy(parts[0])
        whole.label_counts = np.concatenate([part.label_counts for part in parts])
        whole.owners = np.repeat(np.arange(len(whole.label_counts)), whole.label_counts)
        headers = sorted({header for part in parts for header in part.columns})
        fields = [[p.rows, p.labels, p.name, *map(p.column, headers)] for p in parts]
        whole.rows, whole.labels, whole.name, *columns = pool.map(
            Texts.concat, zip(*fields, strict=True)
        )
        whole.columns = dict(zip(headers, columns, strict=True))
        return whole

    def column(self, header: str) -> Texts:
        """Return a column's cells. Rows lack a column in which all their cells are blank."""
        cells = self.columns[header] if header in self.columns else self.name.head(0)
        assert isinstance(cells, Texts)
        return cells

    def take(self, rows: Ints) -> Self:
        """Return these rows, without folding them again."""
        taken = copy.copy(self)
        vars(taken).pop("whole", None)
        taken.label_counts = self.label_counts[rows]
        taken.owners, labels = expand_ranges(np.searchsorted(self.owners, rows), taken.label_counts)
        taken.labels, taken.name = self.labels.take(labels), self.name.take(rows)
        taken.columns = {header: cells.take(rows) for header, cells in self.columns.items()}
        taken.rows = self.rows.take(rows)
        return taken
