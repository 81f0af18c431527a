"""Values that are right to the letter or wrong: codes, phone numbers and e-mail addresses."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl
from rapidfuzz.distance import OSA, Postfix

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.linkers.tables.comparators.base import (
    Agreement,
    Comparator,
    differ,
    ends,
    nonempty,
    scores,
)
from linkwright.text.normalise import fold

_SHORTEST_PHONE = 7


class Code(Comparator):
    """Identifiers, postcodes and web addresses, whatever their case, gaps, zeros and prefix."""

    kind = "code"
    shape = (
        r"^(?i:https?://|www\.)\S+$|^[\w./:#-]{1,40}$|^\w{1,4}( [A-Z]{2}| \w?\d[\w./-]{0,8}){1,6}$"
    )
    least_on_both = 0.3

    def share(self, cells: Sequence[str]) -> float:
        marked = r"(?i)\d.*\d|[a-z]\d|\d[a-z]|^(https?://|www\.)"
        plain = r"-?\d*[.,]?\d+|[^\W\d]{3,} \d+"
        codes = [
            cell for cell in cells if re.search(marked, cell) and not re.fullmatch(plain, cell)
        ]
        # Long whole numbers of one length count nothing: they are codes too.
        lengths = Counter(len(cell) for cell in cells if cell.isdigit() and len(cell) >= 5)
        shaped = sum(bool(re.search(self.shape, cell)) for cell in codes)
        return (shaped + max(lengths.values(), default=0)) / len(cells)

    def read(self, cells: pl.Series) -> pl.DataFrame:
        text = fold(cells).str.replace(r"^(https?://)?(www\.|(dx\.)?doi\.org/|doi: ?)?", "")
        text = text.str.replace(r"^(\d+)\.0$", "$1").str.replace_all(r"[^\p{L}\p{N}+]", "")
        return nonempty(text.str.replace(r"^(\D*)0+(.)", "$1$2")).to_frame("key")

    def compare(self, values: pl.DataFrame, rows: Ints, columns: Ints) -> Agreement:
        keys = values["key"]
        # A VAT number is the same with its country's letters and without.
        digits = keys.str.extract(r"^\D{0,4}0*(\d{5,})$")
        bare = keys.str.contains(r"^\d").to_numpy()
        same = np.equal(*ends(digits.rank("dense"), rows, columns)) & (bare[rows] | bare[columns])
        return _with_slips(keys, rows, columns, same)


class Phone(Comparator):
    """Phone numbers, with or without the codes of their country and area."""

    kind = "phone"
    shape = (
        r"(?i)^(tel:? ?)?(\+ ?\d[\d ()./-]{7,}|\(?\d{2,5}[ )./-]+\d[\d ()./-]{3,}\d)"
        r"( ?(x|ext\.?) ?\d+)?$"
    )

    def share(self, cells: Sequence[str]) -> float:
        long = [
            c for c in cells if len(c) < 32 and _SHORTEST_PHONE <= sum(map(str.isdigit, c)) <= 20
        ]
        bare = sum(bool(re.fullmatch(r"\d+(\.0)?", cell)) for cell in long)
        written = [cell for cell in long if not re.fullmatch(r"\d+\.\d+|\d{4}-\d{4}", cell)]
        return (sum(bool(re.search(self.shape, cell)) for cell in written) + 0.6 * bare) / len(
            cells
        )

    def read(self, cells: pl.Series) -> pl.DataFrame:
        text = fold(cells).str.replace(r"(x|ext)\D*\d+$|\.0$", "").str.replace(r"\(0\)", "")
        digits = text.str.replace_all("[^0-9]", "").str.strip_chars_start("0")
        return nonempty(digits).to_frame("key")

    def compare(self, values: pl.DataFrame, rows: Ints, columns: Ints) -> Agreement:
        shorter = np.minimum(*ends(values["key"].str.len_bytes(), rows, columns))
        ending = scores(Postfix.similarity, values["key"], rows, columns)
        same = (ending == shorter) & (shorter >= _SHORTEST_PHONE)
        return _with_slips(values["key"].str.tail(9), rows, columns, same)


class Email(Comparator):
    """E-mail addresses. The same mailbox at another domain agrees in part."""

    kind = "email"
    shape = r"[^\s@]+@[^\s@]+\.\w"

    def read(self, cells: pl.Series) -> pl.DataFrame:
        pattern = r"(?<mailbox>[^\s@<:+]+)(?:\+[^\s@]*)?@(?<domain>[\w.-]*\w)"
        parts = fold(cells).str.extract_groups(pattern).struct.unnest()
        return parts.with_columns(key=pl.col("mailbox") + "@" + pl.col("domain"))

    def compare(self, values: pl.DataFrame, rows: Ints, columns: Ints) -> Agreement:
        mailboxes = values["mailbox"].str.replace_all("[._-]", "")
        moved = differ(values["domain"], rows, columns)
        alike = scores(OSA.normalized_similarity, mailboxes, rows, columns)
        similarity: Floats = 0.95 * alike**2 * (1 - 0.15 * moved)
        # People have several addresses, so another one never settles the matter.
        return Agreement(similarity, 0.7 * np.minimum(1, 3 * (1 - alike)))


def _with_slips(keys: pl.Series, rows: Ints, columns: Ints, same: Mask) -> Agreement:
    """One wrong character may be a slip, the likelier the longer the value."""
    slips = scores(OSA.distance, keys, rows, columns)
    longer = np.maximum(*ends(keys.str.len_chars(), rows, columns))
    similarity = np.where(slips <= 1, 0.9, 0.7) * (1 - slips / longer)
    conflict = np.where(slips <= 1, np.minimum(1, 3 / longer), 1)
    return Agreement(np.where(same, 1, similarity), conflict * ~same)
