"""The rows to cluster, with what the user has said of them, as constraints."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from linkwright.core.arrays import Ints
from linkwright.core.errors import LinkwrightError
from linkwright.linkers.dedupe.distinct import DistinctRows
from linkwright.linkers.dedupe.verdicts import NOBODY, Verdicts
from linkwright.linkers.tables.controls import agreement_keys
from linkwright.matching.clustering import Constraints, components
from linkwright.sources.clusters.stack import Stack


@dataclass(frozen=True)
class Settings:
    """The options that a store remembers. Columns go by the headers of the stack.

    Args:
        kinds: What to compare some columns as.
    """

    min_probability: float | None = None
    ignore: list[str] = field(default_factory=list)
    must_agree: list[str] = field(default_factory=list)
    duplicate_free: list[str] = field(default_factory=list)
    kinds: dict[str, str] = field(default_factory=dict)
    min_precision: float | None = None

    def then(self, later: "Settings") -> "Settings":
        """Return these with the later ones added."""
        aim = self if later.min_probability is None and later.min_precision is None else later
        return Settings(
            aim.min_probability,
            sorted({*self.ignore, *later.ignore}),
            sorted({*self.must_agree, *later.must_agree}),
            sorted({*self.duplicate_free, *later.duplicate_free}),
            self.kinds | later.kinds,
            aim.min_precision,
        )


@dataclass(frozen=True, eq=False)
class Job:
    """Rows, and all that is known of them."""

    stack: Stack
    settings: Settings = field(default_factory=Settings)
    verdicts: Verdicts = field(default_factory=Verdicts)

    @cached_property
    def table(self) -> DistinctRows:
        """The rows that differ in a column that counts, or in what is known of them."""
        stack, ignored = self.stack, self.settings.ignore
        if ignored:
            cells = pl.DataFrame([column for column in stack.cells if column.name not in ignored])
            if not cells.width:
                raise LinkwrightError("every column is ignored, so there is nothing to compare")
            labels = tuple(header for header in stack.label_columns if header not in ignored)
            stack = replace(stack, cells=cells, label_columns=labels)
        marks = list(self.exclusive.values())
        if len(named := self.verdicts.rows):
            marks.append(np.full(len(stack), -1))
            marks[-1][named] = named
        return DistinctRows.of(stack.entities, marks)

    @cached_property
    def exclusive(self) -> dict[str, Ints]:
        """Numbers for the rows, or -1, of which a cluster holds one; each under the reason why."""
        stack, found = self.stack, {}
        for header in self.settings.must_agree:
            ranks = agreement_keys(stack.cells[header]).rank("dense").cast(pl.Int64)
            found[f"differ in {header!r}, which must agree"] = ranks.fill_null(-1).to_numpy()
        for name in self.settings.duplicate_free:
            own = (stack.keys["source"] == name).to_numpy()
            reason = f"are both in {name}, which is free of duplicates"
            found[reason] = np.where(own, np.arange(len(stack)), -1)
        return found

    def constraints(self) -> Constraints:
        """Return what must hold of the distinct rows, refusing known pairs that break it."""
        known, rejected = self.verdicts.known, self.verdicts.rejected
        if self.verdicts.rows.size and (
            cause := self.obstacle(components(len(self.stack), *known))
        ):
            raise LinkwrightError(f"the known pairs put rows together that cannot be: {cause}")
        places, alone = self.table.places, rejected[1] == NOBODY
        values = tuple(numbers[self.table.firsts] for numbers in self.exclusive.values())
        return Constraints(
            places[known], places[rejected[:, ~alone]], places[rejected[0, alone]], values
        )

    def obstacle(self, groups: Ints) -> str | None:
        """Say why these groups of rows could not be clusters, if they could not."""
        ids, rejected = self.stack.unique_ids, self.verdicts.rejected
        broken = (rejected[1] != NOBODY) & (groups[rejected[0]] == groups[rejected[1]])
        if broken.any():
            first, second = ids.gather(rejected[:, broken][:, 0])
            return f"{first!r} and {second!r} are a rejected pair"
        for reason, numbers in self.exclusive.items():
            rows = np.flatnonzero(numbers >= 0)
            rows = rows[np.argsort(groups[rows], kind="stable")]
            clashes = np.flatnonzero((np.diff(groups[rows]) == 0) & (np.diff(numbers[rows]) != 0))
            if len(clashes):
                first, second = ids.gather(rows[clashes[0] :][:2])
                return f"{first!r} and {second!r} {reason}"
        return None
