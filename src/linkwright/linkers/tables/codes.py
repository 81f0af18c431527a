"""Model numbers and other codes: short, rare, and decisive where names are alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from rapidfuzz import fuzz, process

from linkwright.core.arrays import Floats, Ints
from linkwright.kernels.groups import expand_ranges
from linkwright.kernels.text_lists import closed_up, code_words
from linkwright.linkers.tables.records import Records

_CODE = r"\S*\d\S*"
_MIN_CODE_CHARS = 3
_FULL_WEIGHT_CHARS = 6
_MAX_CODES = 6
_UNRELATED_SIMILARITY = 0.6


@dataclass(frozen=True)
class CodeEvidence:
    """What became of one side's codes in the other side's row, per pair, from 0 to 1.

    Args:
        found: The weight of the best code that occurs there.
        near: The same, in part for a code that nearly occurs.
        missing: The weight of the best code that does not occur.
        foreign: The same, in part for a code that nearly occurs.
        minor_missing: Whether a common code, such as a size, does not occur.
    """

    found: Floats
    near: Floats
    missing: Floats
    foreign: Floats
    minor_missing: Floats


def look_for_codes(
    own: Records,
    other: Records,
    rows: Ints,
    other_rows: Ints,
    columns: Sequence[str],
    count: Callable[[pl.Series], Ints],
) -> CodeEvidence:
    """Look for the codes in each row's name, and in these columns, in its partner's row.

    Args:
        count: Says how often each code occurs on its side.
    """
    if not columns and not own.name.has_digits():
        return CodeEvidence(*np.zeros((5, len(rows))))
    lists = codes_in(own, columns, slice(None))
    counts = lists.list.len().to_numpy().astype(np.int64)
    pairs, places = expand_ranges((np.cumsum(counts) - counts)[rows], counts[rows])
    if not len(pairs):
        return CodeEvidence(*np.zeros((5, len(rows))))

    codes = lists.filter(counts > 0).explode()
    rarity = count(codes) ** -0.5
    length = (codes.str.len_chars().to_numpy() - 2) / (_FULL_WEIGHT_CHARS - 2)
    weights = (np.minimum(length, 1) * rarity)[places]

    wanted, partners = codes.gather(places), other_rows[pairs]
    found = _holds(closed_up(other.whole).gather(partners), wanted).to_numpy()
    names = closed_up(other.name.code_words().series).gather(partners)
    likeness = process.cpdist(wanted.to_list(), names.to_list(), scorer=fuzz.partial_ratio) / 100
    nearness = np.maximum((likeness - _UNRELATED_SIMILARITY) / (1 - _UNRELATED_SIMILARITY), found)

    def best(values: Floats) -> Floats:
        result = np.zeros(len(rows))
        np.maximum.at(result, pairs, values)
        return result

    return CodeEvidence(
        found=best(weights * found),
        near=best(weights * nearness),
        missing=best(weights * ~found),
        foreign=best(weights * (1 - nearness)),
        minor_missing=best(1.0 * (~found & (weights < 0.5))),
    )


def codes_in(own: Records, columns: Sequence[str], rows: slice) -> pl.Series:
    """List the codes in the name and these columns of each of these rows."""
    cells = [*(own.columns[name].series[rows] for name in columns), own.name.series[rows]]
    return (
        code_words(pl.select(pl.concat_str(cells, separator=" ")).to_series())
        .str.extract_all(_CODE)
        .list.filter(pl.element().str.len_chars() >= _MIN_CODE_CHARS)
        .list.unique(maintain_order=True)
        .list.head(_MAX_CODES)
    )


def code_columns(own: Records, other: Records, rows: Ints, other_rows: Ints) -> list[str]:
    """Name the columns of codes that often turn up in the names of these likely partners."""
    names = closed_up(other.name.take(other_rows).code_words().series)
    chosen = []
    for header, cells in own.columns.items():
        codes = closed_up(cells.take(rows).code_words().series)
        is_code = codes.str.contains(r"\d") & (codes.str.len_chars() >= _FULL_WEIGHT_CHARS - 1)
        if (is_code & _holds(names, codes)).sum() > len(rows) / 5:
            chosen.append(header)
    return chosen


def _holds(texts: pl.Series, parts: pl.Series) -> pl.Series:
    return pl.select(pl.lit(texts).str.contains(pl.lit(parts), literal=True)).to_series()
