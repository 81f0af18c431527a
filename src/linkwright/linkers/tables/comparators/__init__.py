"""Values compared as what they are: one comparator for each kind, found from the values."""

from functools import lru_cache

import numpy as np
import polars as pl

from linkwright.core.arrays import Ints
from linkwright.linkers.tables.comparators.base import Agreement, Comparator
from linkwright.linkers.tables.comparators.identifiers import Code, Email, Phone
from linkwright.linkers.tables.comparators.organisations import Organisation
from linkwright.linkers.tables.comparators.people import Person, Transliterated
from linkwright.linkers.tables.comparators.places import Address, Coordinates, Country
from linkwright.linkers.tables.comparators.quantities import Amount, Date, Number
from linkwright.linkers.tables.comparators.texts import List, LongText, Text
from linkwright.text.stand_ins import without_stand_ins
from linkwright.text.word_sets import distinct_used

__all__ = ["KINDS", "Agreement", "compare", "keys", "kind_of", "literal_keys"]

# The first that suits two columns is used.
COMPARATORS: dict[str, Comparator] = {
    each.kind: each
    for each in (
        Email(),
        Coordinates(),
        Date(),
        Phone(),
        Amount(),
        Code(),
        Number(),
        Country(),
        Transliterated(),
        Address(),
        LongText(),
        List(),
        Organisation(),
        Person(),
        Text(),
    )
}
KINDS = tuple(COMPARATORS)

_SAMPLE = 100


def kind_of(left: pl.Series, right: pl.Series) -> str:
    """Return the kind of value that two columns hold, whatever the order of their rows.

    >>> kind_of(pl.Series(["1971-03-04"]), pl.Series(["4 Mar 1971"]))
    'date'
    """
    samples = _sample(left), _sample(right)
    if all(samples):
        for kind, comparator in COMPARATORS.items():
            if comparator.suits(*(_share(kind, sample) for sample in samples)):
                return kind
    return Text.kind


def compare(
    kind: str,
    left: pl.Series,
    right: pl.Series,
    rows: Ints,
    columns: Ints,
    *,
    alone: bool = False,
    wholes: tuple[pl.Series, pl.Series] | None = None,
) -> Agreement:
    """Compare the cells `left[rows]` with `right[columns]`, reading each distinct one once.

    Args:
        alone: Read each left cell without regard to the rest of its column.
        wholes: What stands for the rest of each column, if not `left` and `right` themselves.

    >>> names = pl.Series(["Smith, Robert", "Bob Smith", "Ann Smith"])
    >>> compare("person", names, names, np.array([0, 0]), np.array([1, 2])).conflict.tolist()
    [0.0, 1.0]
    """
    (ours, rows), (theirs, columns) = distinct_used(left, rows), distinct_used(right, columns)
    cells = without_stand_ins(pl.concat([ours, theirs]))
    pairs, places = np.unique(rows * len(cells) + len(ours) + columns, return_inverse=True)
    rows, columns = np.divmod(pairs, max(len(cells), 1))
    filled = cells.is_not_null().to_numpy()
    waiting = filled[rows] & filled[columns]
    left, right = wholes or (left, right)
    wholes = (left[:0] if alone else left).cast(pl.String), right.cast(pl.String)
    found = np.full((2, len(pairs)), np.nan)
    for comparator in (COMPARATORS[kind], COMPARATORS[Text.kind]):
        if not waiting.any():
            break
        used = np.union1d(rows[waiting], columns[waiting])
        split = int(np.searchsorted(used, len(ours)))
        values = comparator.read_sides(cells.gather(used), split, wholes)
        used, values = used[values["key"].is_not_null().to_numpy()], values.drop_nulls("key")
        position, codes = np.zeros(len(cells), np.int64), np.zeros(len(cells), np.int64)
        position[used], codes[used] = np.arange(len(used)), values["key"].rank("dense")
        read = waiting & (codes[rows] > 0) & (codes[columns] > 0)
        found[:, read] = [[1], [0]]
        other = np.flatnonzero(read & (codes[rows] != codes[columns]))
        if len(other):
            found[:, other] = comparator.compare(
                values, position[rows[other]], position[columns[other]]
            )
        if comparator.kind != kind:  # a cell that is not of its column's kind says less
            found[1, read] /= 2
        waiting &= ~read
    return Agreement(*found.round(9)[:, places])


def keys(kind: str, cells: pl.Series, *, alone: bool = False) -> pl.Series:
    """Return a text for each cell that is equal for equal values, and null for a blank."""
    cells = without_stand_ins(cells.cast(pl.String))
    distinct = cells.drop_nulls().unique()
    wholes = [distinct[:0] if alone else distinct] * 2
    own, plain = (
        COMPARATORS[name].read_sides(distinct, 0, wholes)["key"] for name in (kind, Text.kind)
    )
    return cells.replace(distinct, own.fill_null(plain))


def literal_keys(texts: pl.Series) -> pl.Series:
    """Give one spelling to each date, number and amount among texts of any kind. The rest stay.

    >>> literal_keys(pl.Series(["4 March 1971", "1.8 m", "180 cm", "1,200.0", "Oslo"])).to_list()
    ['1971-03-04', '1.8 length', '1.8 length', '1200', 'Oslo']
    """
    some = texts.filter(texts.str.contains(r"\d") & (texts.str.len_bytes() <= 60)).unique()
    dates, amounts = Date().read(some, some[:0]), Number().read(some)
    dated = dates.select(pl.when(pl.col("month").is_not_null()).then("key")).to_series()
    return texts.replace(some, amounts["key"].fill_null(dated).fill_null(some))


def _sample(cells: pl.Series) -> tuple[str, ...]:
    distinct = cells.cast(pl.String).drop_nulls().unique().sort()
    sample = without_stand_ins(distinct.gather_every(len(distinct) // _SAMPLE + 1))
    return tuple(cell.strip()[:200] for cell in sample if cell)


# One column meets many while the columns are being paired.
@lru_cache(maxsize=4096)
def _share(kind: str, sample: tuple[str, ...]) -> float:
    return COMPARATORS[kind].share(sample)
