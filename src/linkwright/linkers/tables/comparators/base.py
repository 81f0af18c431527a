"""What every comparator has."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
import polars as pl
from rapidfuzz.process import cpdist

from linkwright.core.arrays import Floats, Ints
from linkwright.text.normalise import fold_word


class Agreement(NamedTuple):
    """How pairs of values compare. Both are NaN where a value is blank.

    Args:
        similarity: From 0 to 1, which is the same value in any spelling.
        conflict: From 0 to 1, which is surely another value, and no slip or variant.
    """

    similarity: Floats
    conflict: Floats


class Comparator(ABC):
    """Recognises, reads and compares one kind of value.

    Attributes:
        kind: Its name in `--compare`.
        shape: A pattern that values of this kind match, as they are written.
        least_share: How many of a column's values must be recognised, on one side at least.
        least_on_both: How many on either side.
    """

    kind: ClassVar[str]
    shape: ClassVar[str] = ""
    least_share: ClassVar[float] = 0.7
    least_on_both: ClassVar[float] = 0.5

    def share(self, cells: Sequence[str]) -> float:
        """Return the share of some filled cells that look like this kind."""
        return share_matching(self.shape, cells)

    def suits(self, ours: float, theirs: float) -> bool:
        """Tell from their shares whether two columns are to be compared as this kind."""
        return max(ours, theirs) >= self.least_share and min(ours, theirs) >= self.least_on_both

    @abstractmethod
    def read(self, cells: pl.Series) -> pl.DataFrame:
        """Return each cell's parts, with a `key` that is null if the cell is not of this kind."""

    def read_sides(self, cells: pl.Series, split: int, wholes: Sequence[pl.Series]) -> pl.DataFrame:
        """Read the cells of two columns, end to end. `wholes` may show what one cell cannot."""
        return self.read(cells)

    @abstractmethod
    def compare(self, values: pl.DataFrame, rows: Ints, columns: Ints) -> Agreement:
        """Compare pairs of what `read` gave, whose keys differ."""


def share_matching(pattern: str, cells: Sequence[str]) -> float:
    """Return the share of cells that match, by Python's `re`, which for few beats Polars."""
    return sum(map(bool, map(re.compile(pattern).search, cells))) / len(cells)


def words_in(cell: str) -> list[str]:
    """Return one cell's folded words, with dotted initials as one."""
    return re.findall(r"[^\W_]+", fold_word(cell).replace(".", ""))


def scores(scorer: Any, texts: pl.Series, rows: Ints, columns: Ints) -> Floats:
    """Apply one of RapidFuzz's scorers to pairs of texts."""
    listed = np.array(texts.fill_null("").to_list(), object)
    return np.asarray(cpdist(listed[rows], listed[columns], scorer=scorer, dtype=np.float64))


def ends(column: pl.Series, rows: Ints, columns: Ints) -> tuple[Floats, Floats]:
    """Return a column's numbers for both ends of each pair, with NaN for null."""
    numbers = column.cast(pl.Float64).fill_null(np.nan).to_numpy()
    return numbers[rows], numbers[columns]


def differ(column: pl.Series, rows: Ints, columns: Ints) -> Floats:
    """Return 1 where both ends have a value and the two differ, and else 0."""
    ours, theirs = ends(column.rank("dense"), rows, columns)
    return np.asarray(np.abs(ours - theirs) > 0, float)


def with_details(
    found: Agreement,
    values: pl.DataFrame,
    rows: Ints,
    columns: Ints,
    weights: Mapping[str, Floats | float],
) -> Agreement:
    """Count optional parts against pairs: by their weight if they differ, a little if one lacks."""
    similarity, conflict = found
    for part, weight in weights.items():
        other = weight * differ(values[part], rows, columns)
        given = values[part].is_not_null().to_numpy()
        similarity = similarity * (1 - 0.4 * other - 0.05 * (given[rows] != given[columns]))
        conflict = np.maximum(conflict, other)
    return Agreement(similarity, conflict)


def ramp(values: Floats, start: float, end: float) -> Floats:
    """Map `start` to 0 and `end` to 1, and clip."""
    return np.clip((values - start) / (end - start), 0, 1)


def nonempty(texts: pl.Series) -> pl.Series:
    """Return null for each empty text."""
    return texts.replace("", None)
