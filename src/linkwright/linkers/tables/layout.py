"""Which columns of two tables belong together, learned from rows that surely match."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from linkwright.core.arrays import Ints
from linkwright.kernels.record_vectors import Corpus, RecordVectors
from linkwright.kernels.text_lists import SeriesTexts, TextList
from linkwright.linkers.tables.codes import code_columns
from linkwright.linkers.tables.columns import (
    LEVELS,
    MISSING,
    Column,
    ColumnPair,
    agreement_levels,
    kind_of,
)

_MAX_SAMPLE = 400
_MIN_GAIN = 0.12
_MAX_CATEGORIES = 60


@dataclass(frozen=True)
class Layout:
    """The paired columns, and each side's columns of codes that the other side puts in names."""

    pairs: tuple[ColumnPair, ...]
    source_codes: tuple[str, ...]
    target_codes: tuple[str, ...]


def find_layout(views: RecordVectors, rows: Ints, columns: Ints) -> Layout:
    """Pair the columns that agree more on these matching rows than on mismatched ones."""
    step = len(rows) // _MAX_SAMPLE + 1
    rows, columns = rows[::step], columns[::step]
    left = {name: _column(cells, rows) for name, cells in views.left.columns.items()}
    right = {name: _column(cells, columns) for name, cells in views.right.columns.items()}

    options = []
    for source, ours in left.items():
        for target, theirs in right.items():
            pair = ColumnPair(source, target, kind_of(ours, theirs), _equivalents(ours, theirs))
            gain = _gain(pair, ours, theirs)
            if source == target or gain >= _MIN_GAIN:
                options.append((gain + _MIN_GAIN * (source == target), pair))

    pairs: list[ColumnPair] = []
    for _, pair in sorted(options, key=lambda option: -option[0]):
        if all(pair.source != taken.source and pair.target != taken.target for taken in pairs):
            pairs.append(pair)
    return Layout(
        tuple(pairs),
        tuple(code_columns(views.left, views.right, rows, columns)),
        tuple(code_columns(views.right, views.left, columns, rows)),
    )


def _column(cells: TextList, rows: Ints) -> Column:
    # Each pair of columns is judged by these few cells alone, which a plain `Corpus` does.
    return Column(SeriesTexts(cells.take(rows).series))


def _gain(pair: ColumnPair, left: Column, right: Column) -> float:
    """Return how much better aligned cells agree than shifted ones, less the error of that."""
    here = np.arange(len(left.keys))
    rows, columns = np.tile(here, 2), np.concatenate([here, np.roll(here, len(here) // 2)])
    aligned, shifted = (
        levels[levels != MISSING] / (LEVELS - 1)
        for levels in np.split(agreement_levels(pair, left, right, rows, columns, Corpus()), 2)
    )
    if not len(aligned) or not len(shifted):
        return 0.0
    return float(aligned.mean() - shifted.mean() - 0.5 / np.sqrt(len(aligned)))


def _equivalents(left: Column, right: Column) -> tuple[tuple[str, str], ...]:
    """Return the different values of two categorical columns that keep occurring together."""
    limit = min(_MAX_CATEGORIES, len(left.keys) // 5)
    if max(left.keys.n_unique(), right.keys.n_unique()) > limit:
        return ()
    both = [(a, b) for a, b in zip(left.keys, right.keys, strict=True) if a and b]
    total, ours, theirs = len(both), Counter(a for a, _ in both), Counter(b for _, b in both)
    found = []
    for (a, b), count in sorted(Counter(both).items()):
        excess = total * count - ours[a] * theirs[b]
        spread = ours[a] * theirs[b] * (total - ours[a]) * (total - theirs[b])
        if a != b and count >= 4 and excess > 0.5 * np.sqrt(spread):  # a correlation above 0.5
            found.append((a, b))
    return tuple(found)
