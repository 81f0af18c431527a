"""Lists, and texts of no particular kind."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl
from rapidfuzz.distance import OSA

from linkwright.core.arrays import Floats, Ints
from linkwright.linkers.tables.comparators import alignment
from linkwright.linkers.tables.comparators.base import (
    Agreement,
    Comparator,
    differ,
    ramp,
    scores,
)
from linkwright.text.normalise import bare_words
from linkwright.text.standard import latin_folded, standardised
from linkwright.text.word_sets import WordSets

_LONG = 120  # characters


class Text(Comparator):
    """Any short text, by its words and its spelling. It also takes what other kinds cannot read."""

    kind = "text"

    def read(self, cells: pl.Series) -> pl.DataFrame:
        standard = standardised(cells)
        words = bare_words(standard)
        # Signs are part of a short value, as in "A+", "-1" and "1.5".
        key = standard.str.replace_all(r"(\d\.\d|^-\d|\w-$|[\p{L}\p{M}\p{N}+#])|[\s\S]", "$1")
        numbers = words.str.extract_all(r"\d+").list.sort().list.join(" ").replace("", None)
        return pl.DataFrame(
            {"key": key.zip_with(key != "", standard), "words": words, "numbers": numbers}
        )

    def compare(self, values: pl.DataFrame, rows: Ints, columns: Ints) -> Agreement:
        words = alignment.align(values["words"], rows, columns, alignment.spelled_alike)
        spelling = scores(OSA.normalized_similarity, values["key"].str.head(_LONG), rows, columns)
        renumbered = differ(values["numbers"], rows, columns)
        similarity = 0.98 * np.maximum(words.similarity, spelling**2)
        return Agreement(
            similarity, words.conflict * np.maximum(renumbered, ramp(spelling, 0.95, 0.85))
        )


class LongText(Comparator):
    """Descriptions, compared whole, by the words and the pairs of words that they share."""

    kind = "long text"
    least_share, least_on_both = 0.5, 0.0

    def share(self, cells: Sequence[str]) -> float:
        return sum(len(cell) > _LONG for cell in cells) / len(cells)

    def read(self, cells: pl.Series) -> pl.DataFrame:
        return bare_words(latin_folded(cells)).to_frame("key")

    def compare(self, values: pl.DataFrame, rows: Ints, columns: Ints) -> Agreement:
        word = pl.element()
        words = values["key"].str.extract_all(r"\p{Han}|[^ \p{Han}]+")
        pairs = words.list.eval(word + " " + word.shift(1))
        similarity = sum(_shared(WordSets(each), rows, columns) for each in (words, pairs)) * 0.49
        return Agreement(np.asarray(similarity), 0.5 * ramp(np.asarray(similarity), 0.2, 0))


class List(Comparator):
    """Several items in a cell, such as authors or tags, in any order and with any separator."""

    kind = "list"
    shape = r"\S\s*[;|]\s*\w|^([^,\d]{2,30}, ?){2,}[^,\d]{2,40}$"
    least_share, least_on_both = 0.4, 0.1

    def share(self, cells: Sequence[str]) -> float:
        plain = (cell for cell in cells if not re.search(r'&#?\w+;|\d\d\d|"', cell))
        return sum(bool(re.search(self.shape, cell)) for cell in plain) / len(cells)

    def read(self, cells: pl.Series) -> pl.DataFrame:
        words = bare_words(latin_folded(cells)).str.replace_all(" (and|et al)\\b", "")
        return alignment.sorted_words(words).to_frame("key")

    def compare(self, values: pl.DataFrame, rows: Ints, columns: Ints) -> Agreement:
        # Initials come and go, so they count only in a list that has nothing longer.
        words = values["key"].str.extract_all(r"\S{2,}|\d|\p{Han}")
        words = words.zip_with(words.list.len() > 0, values["key"].str.split(" "))
        similarity = 0.98 * _shared(WordSets(words), rows, columns)
        return Agreement(similarity, ramp(similarity, 0.4, 0))


def _shared(sets: WordSets, rows: Ints, columns: Ints) -> Floats:
    """Return the share of members in common: half that of the smaller set, half of the larger."""
    shared, ours, theirs = sets.overlap(sets, rows, columns)
    return np.asarray(sum(shared / np.maximum(shared + own, 1) for own in (ours, theirs)) / 2)
