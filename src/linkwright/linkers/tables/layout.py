"""Which columns of two tables belong together, learned from rows that surely match."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from linkwright.core.arrays import Ints
from linkwright.kernels.record_vectors import Corpus
from linkwright.kernels.text_lists import SeriesTexts
from linkwright.linkers.tables import comparators
from linkwright.linkers.tables.codes import code_columns
from linkwright.linkers.tables.columns import (
    LEVELS,
    MISSING,
    Column,
    ColumnPair,
    kind_of,
    levels_of,
    plain_kind,
)
from linkwright.linkers.tables.naming import AS_READ, Naming
from linkwright.linkers.tables.pairing import worth_trying
from linkwright.linkers.tables.records import Records, RecordVectors

_MAX_SAMPLE = 400
_MIN_GAIN = 0.12
_MAX_CATEGORIES = 60

# Columns that the user has paired: the source's, the target's, and their kind if that was given.
# Two that are not among the columns are the names.
Told = Sequence[tuple[str, str, str | None]]


@dataclass(frozen=True)
class Layout:
    """The paired columns, and each side's columns of codes that the other side puts in names.

    Args:
        name_kind: What the names are taken for, such as a person's.
    """

    pairs: tuple[ColumnPair, ...]
    source_codes: tuple[str, ...]
    target_codes: tuple[str, ...]
    naming: tuple[Naming, Naming] = (AS_READ, AS_READ)
    name_kind: str = "text"


def find_layout(views: RecordVectors, rows: Ints, columns: Ints, told: Told = ()) -> Layout:
    """Pair the columns that agree more on these matching rows than on mismatched ones."""
    step = len(rows) // _MAX_SAMPLE + 1
    rows, columns = rows[::step], columns[::step]
    left, right = _columns(views.left, rows), _columns(views.right, columns)
    pairs: list[ColumnPair] = []
    name_kind = None
    for source, target, kind in told:
        if source in left and target in right:
            ours, theirs = left.pop(source), right.pop(target)
            pairs.append(
                ColumnPair(
                    source, target, kind or kind_of(ours, theirs), _equivalents(ours, theirs)
                )
            )
        elif source not in views.left.columns and target not in views.right.columns:
            name_kind = kind or name_kind

    sources, targets = list(left), list(right)
    tried = {(sources[i], targets[j]) for i, j in worth_trying([*left.values()], [*right.values()])}
    tried |= {(header, header) for header in left if header in right}

    options = []
    for source, target in sorted(tried):
        ours, theirs = left[source], right[target]
        pair = ColumnPair(source, target, plain_kind(ours, theirs), _equivalents(ours, theirs))
        options.append((_gain(pair, ours, theirs) + _MIN_GAIN * (source == target), pair))

    # Finding a kind takes long, so it waits until a pair of columns is the best that is left.
    for gain, plain in sorted(options, key=lambda option: -option[0]):
        if plain.source in left and plain.target in right:
            ours, theirs = left[plain.source], right[plain.target]
            sure = plain.source == plain.target or gain >= _MIN_GAIN
            if not sure and not (ours.has_digits and theirs.has_digits):
                continue
            pair = replace(plain, kind=kind_of(ours, theirs))
            # Few columns hold the same kind of value, so these need no allowance for chance.
            if sure or (pair != plain and _gain(pair, ours, theirs, error=0) >= _MIN_GAIN):
                del left[pair.source], right[pair.target]
                pairs.append(pair)
    return Layout(
        tuple(pairs),
        tuple(code_columns(views.left, views.right, rows, columns)),
        tuple(code_columns(views.right, views.left, columns, rows)),
        views.naming,
        name_kind or comparators.kind_of(*(s.written_labels for s in (views.left, views.right))),
    )


def _columns(records: Records, rows: Ints) -> dict[str, Column]:
    # Each pair of columns is judged by these few cells alone, which a plain `Corpus` does.
    return {
        header: Column(SeriesTexts(cells.take(rows).series), records.written[header].gather(rows))
        for header, cells in records.columns.items()
    }


def _gain(pair: ColumnPair, left: Column, right: Column, error: float = 0.5) -> float:
    """Return how much better aligned cells agree than shifted ones, less the error of that."""
    here = np.arange(len(left.keys))
    rows, columns = np.tile(here, 2), np.concatenate([here, np.roll(here, len(here) // 2)])
    aligned, shifted = (
        levels[levels != MISSING] / (LEVELS - 1)
        for levels in np.split(levels_of(pair, left, right, rows, columns, Corpus())[0], 2)
    )
    if not len(aligned) or not len(shifted):
        return 0.0
    return float(aligned.mean() - shifted.mean() - error / np.sqrt(len(aligned)))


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
