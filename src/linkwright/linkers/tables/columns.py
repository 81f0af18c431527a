"""How far two cells agree, in a few levels, by a rule that suits their columns."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints
from linkwright.kernels.record_vectors import Corpus
from linkwright.kernels.text_lists import TextList, closed_up
from linkwright.kernels.thread_pool import lazy
from linkwright.linkers.tables import comparators
from linkwright.linkers.tables.records import Records

# The last level is equality.
LEVEL_EDGES = (0.15, 0.35, 0.55, 0.75, 0.88, 0.96, 1.0)
LEVELS = len(LEVEL_EDGES) + 1
MISSING = -1
_SHORT_TEXT_CHARS = 14
# The kinds that are compared here, by spelling or by size. `comparators` has the others.
PLAIN_KINDS = ("quantity", "short text", "long text")
ALL_KINDS = (*PLAIN_KINDS, *comparators.KINDS)


@dataclass(frozen=True)
class ColumnPair:
    """Two columns that hold the same kind of fact.

    Args:
        equivalents: Pairs of different values that mean the same, such as a venue's two names.
    """

    source: str
    target: str
    kind: str
    equivalents: tuple[tuple[str, str], ...] = ()

    def __str__(self) -> str:
        return self.source if self.source == self.target else f"{self.source} ~ {self.target}"


@dataclass(frozen=True, eq=False)
class Agreement:
    """How the cells of two columns compare in each pair of rows.

    Args:
        levels: From 0 to equality at `LEVELS - 1`; `MISSING` where a cell is blank.
        conflict: From 0 to 1, how surely they are two values, and not two spellings of one.
        rarity: From 0 to 1: that of an equal value, or else that of the commoner cell.
    """

    levels: Ints
    conflict: Floats
    rarity: Floats

    def take(self, pairs: Ints | slice) -> "Agreement":
        """Return that of some of the pairs."""
        return Agreement(self.levels[pairs], self.conflict[pairs], self.rarity[pairs])


class Column:
    """One column's cells, folded and as they are `written`, prepared for comparison."""

    def __init__(self, cells: TextList, written: pl.Series) -> None:
        self.words, self.written = cells.words(), written

    @lazy
    def keys(self) -> pl.Series:
        """Each cell's letters and digits."""
        return closed_up(self.words.series)

    @lazy
    def numbers(self) -> pl.Series:
        """Each cell as a number, or null."""
        return _numbers(self._cells)

    @lazy
    def has_digits(self) -> bool:
        """Whether the cells may be dates or amounts, whose spellings need have little in common."""
        return self.words.has_digits()

    @lazy
    def is_long(self) -> bool:
        """Whether the cells are too long to compare by edit distance."""
        return bool(len(self._lengths) and self._lengths.mean() > _SHORT_TEXT_CHARS)

    @lazy
    def is_numeric(self) -> bool:
        """Whether nearly every cell that is filled holds a number."""
        return self.numbers.count() > 0.9 * len(self._lengths) > 0

    @lazy
    def is_quantity(self) -> bool:
        """Digits of one length are years, postcodes or phone numbers: mistyped, never rounded."""
        marked = self._cells.filter(self.keys != "").str.contains(r"[.,\p{Sc}]").sum()
        filled = len(self._lengths)
        return self.is_numeric and bool(
            marked > 0.3 * filled or np.bincount(self._lengths).max() < 0.8 * filled
        )

    @lazy
    def _cells(self) -> pl.Series:
        return self.written.fill_null("").str.to_lowercase()

    @lazy
    def _lengths(self) -> Ints:
        return self._cells.filter(self.keys != "").str.len_chars().to_numpy()


def column_of(records: Records, header: str) -> Column:
    """Return one of a table's columns."""
    return Column(records.columns[header], records.written[header])


def kind_of(left: Column, right: Column) -> str:
    """Choose the rule for comparing two columns."""
    if (kind := comparators.kind_of(left.written, right.written)) not in (
        "text",
        "long text",
        "number",
    ):
        return kind
    return plain_kind(left, right)


def plain_kind(left: Column, right: Column) -> str:
    """Choose among the `PLAIN_KINDS`."""
    if left.is_numeric and right.is_numeric and (left.is_quantity or right.is_quantity):
        return "quantity"
    return "long text" if left.is_long or right.is_long else "short text"


def agreement(
    pair: ColumnPair, left: Column, right: Column, rows: Ints, columns: Ints, corpus: Corpus
) -> Agreement:
    """Compare two columns in these pairs of rows."""
    levels, conflict = levels_of(pair, left, right, rows, columns, corpus)
    topic = f"column {pair.source}"
    ours, theirs = corpus.rarities(topic, left.keys, right.keys, (len(left.keys), len(right.keys)))
    ends = ours.astype(np.float32)[rows], theirs.astype(np.float32)[columns]
    # Copies of a row make its values common in its own table, and none the less telling.
    rarity = np.where(levels == LEVELS - 1, np.maximum(*ends), np.minimum(*ends))
    return Agreement(levels, conflict, rarity)


def levels_of(
    pair: ColumnPair, left: Column, right: Column, rows: Ints, columns: Ints, corpus: Corpus
) -> tuple[Ints, Floats]:
    """Return the levels and the conflicts of an `Agreement`."""
    conflict = np.zeros(len(rows), np.float32)
    if pair.kind in PLAIN_KINDS:
        similarity = _similarity(pair, left, right, rows, columns, corpus)
    else:
        wholes = corpus.wholes(f"column {pair.source}", left.written, right.written)
        found = comparators.compare(
            pair.kind, left.written, right.written, rows, columns, wholes=wholes
        )
        similarity, conflict = found.similarity, np.nan_to_num(found.conflict).astype(np.float32)
    levels = np.where(np.isnan(similarity), MISSING, np.digitize(similarity, LEVEL_EDGES))
    if pair.equivalents:
        both = left.keys.gather(rows) + " " + right.keys.gather(columns)
        same = both.is_in([" ".join(each) for each in pair.equivalents]).to_numpy()
        levels[same], conflict[same] = LEVELS - 1, 0
    return levels.astype(np.int8), conflict


def _similarity(
    pair: ColumnPair, left: Column, right: Column, rows: Ints, columns: Ints, corpus: Corpus
) -> Floats:
    if pair.kind == "quantity":
        ours, theirs = left.numbers.gather(rows), right.numbers.gather(columns)
        missing = (ours.is_null() | theirs.is_null()).to_numpy()
        equal = ours.eq_missing(theirs).to_numpy()
    else:
        missing = left.words.blank()[rows] | right.words.blank()[columns]
        equal = left.words.same_letters(right.words, rows, columns)
    similarity, differing = np.where(missing, np.nan, 1), np.flatnonzero(~(equal | missing))
    rows, columns, topic = rows[differing], columns[differing], f"column {pair.source}"
    if pair.kind == "quantity":
        ranks, distinct = corpus.ranks(topic, pl.concat([left.numbers, right.numbers]))
        # A gap is judged by the share of values inside it, which suits prices and latitudes alike.
        gaps = np.abs(ranks[rows] - ranks[len(left.numbers) + columns]) / max(distinct, 20)
        alike: Floats = (1 - gaps) ** 6
    elif pair.kind == "long text":
        alike = corpus.texts(topic, left.words, right.words, 3).cosines(rows, columns)
    else:
        alike = left.words.edit_similarities(right.words, rows, columns)
    similarity[differing] = np.minimum(alike, LEVEL_EDGES[-2])
    return similarity


def _numbers(cells: pl.Series) -> pl.Series:
    bare = cells.str.replace_all(r"[\p{Sc}\s]|\b(usd|eur|gbp)\b", "")
    with_point = bare.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
    bare = with_point.zip_with(bare.str.contains(r",\d{1,2}$"), bare.str.replace_all(",", ""))
    return bare.cast(pl.Float64, strict=False).fill_nan(None)
