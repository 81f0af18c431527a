"""Names of firms and institutions."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl

from linkwright.core.arrays import Ints
from linkwright.linkers.tables.comparators import alignment
from linkwright.linkers.tables.comparators.base import (
    Agreement,
    Comparator,
    differ,
    ends,
    nonempty,
    words_in,
)
from linkwright.text.normalise import bare_words
from linkwright.text.standard import LEGAL_FORMS, UNSPACED_FORMS, standardised

_LEADING = r"^(?:the|ooo|oao|zao|pao|tov|pt|uab|sia|kk|yk|shrkh|mwssh) "
_TRADES = (
    "group holding holdings bank university college school institute hospital association society "
    "foundation council authority agency ministry services industries partners trust"
)
_LINKING = r"\b(?:and|of|the|for|und|et|de|der|du|la) "


class Organisation(Comparator):
    """Names with or without their legal form, abbreviated, or as an acronym."""

    kind = "organisation"
    least_share, least_on_both = 0.3, 0.0

    def share(self, cells: Sequence[str]) -> float:
        # A short form such as "as" or "ab" may be a word, or a state.
        forms = {form for form in _forms() if len(form) > 2} | {"co", "ag", "sa", "bv", "nv"}
        marks = {*_TRADES.split(), "ooo", "ооо", "оао", "зао", "пао", "общество", "شركة"}
        found = (
            forms.intersection(parts[1:][-1:])
            or marks.intersection(parts)
            or any(form in cell for form in UNSPACED_FORMS)
            for cell in cells
            if len(cell) < 80 and (parts := words_in(cell))
        )
        return sum(map(bool, found)) / len(cells)

    def read(self, cells: pl.Series) -> pl.DataFrame:
        text = standardised(cells).str.replace_all("['’]", "")
        whole = bare_words(text)
        form = pl.select(
            pl.coalesce(
                whole.str.extract(_legal_forms()), whole.str.extract(r"^(ooo|oao|zao|pao) ")
            )
        ).to_series()
        name = whole.str.replace(_legal_forms(), "").str.replace(_LEADING, "")
        name = name.str.replace_all(_LINKING, "").str.replace(" and$", "")
        # Letters that stand apart are one word, as in "J P Morgan".
        name = name.str.replace(r"^(\w) (\w)\b(?: (\w)\b)?(?: (\w)\b)?", "$1$2$3$4")
        # Han has no spaces, so pairs of characters stand for words.
        words = (
            name.str.replace_all(r"(\p{Han}{2})", "$1 ")
            .str.strip_chars()
            .str.replace_all(" +", " ")
        )
        return pl.DataFrame(
            {
                "key": nonempty(alignment.closed_up(name)) + " " + form.fill_null(""),
                "name": words,
                "form": form,
                "initials": _initials(name),
                "all_initials": _initials(whole),
                "initials_with_form": _initials(name + " " + form.fill_null("")),
            }
        )

    def compare(self, values: pl.DataFrame, rows: Ints, columns: Ints) -> Agreement:
        words = alignment.align(values["name"], rows, columns, alignment.spelled_alike)
        joined = alignment.nearly_same_letters(values["name"], rows, columns)
        spellings = pl.concat(
            [values["name"], *values.select("initials", "all_initials", "initials_with_form")]
        ).rank("dense")
        for place in range(1, 4):
            shift = place * values.height
            for pair in ((rows, columns + shift), (rows + shift, columns)):
                joined = np.maximum(joined, 0.9 * np.equal(*ends(spellings, *pair)))
        other_form = differ(values["form"], rows, columns)
        similarity = np.maximum(words.similarity, joined) * (1 - 0.05 * other_form)
        return Agreement(similarity, np.maximum(words.conflict * (joined == 0), 0.1 * other_form))


def _initials(names: pl.Series) -> pl.Series:
    """Return the first letters of names of several words."""
    letters = names.str.replace_all(r"(\S)\S*\s*", "$1")
    return letters.set(letters.str.len_chars() < 2, None)


@cache
def _forms() -> frozenset[str]:
    from cleanco.termdata import terms_by_country, terms_by_type

    terms = [term for own in (*terms_by_country.values(), *terms_by_type.values()) for term in own]
    forms = {" ".join(words_in(term)) for term in terms} | {
        *LEGAL_FORMS.values(),
        "pty",
        "pvt",
        "yk",
    }
    return frozenset(filter(re.compile("[a-z ]{2,}").fullmatch, forms)) - {"uk", "private", "ok"}


@cache
def _legal_forms() -> str:
    """Return the pattern for the forms that end a name. It captures the last."""
    forms = "|".join(sorted(_forms(), key=lambda form: (-len(form), form)))
    return f"(?: (?:{forms}))*? ({forms})$"
