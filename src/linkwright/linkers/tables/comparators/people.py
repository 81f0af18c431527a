"""People's names, and names that meet their transcription into another script."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl
from rapidfuzz.distance import Indel

from linkwright.core.arrays import Floats, Ints
from linkwright.linkers.tables.comparators import alignment
from linkwright.linkers.tables.comparators.base import (
    Agreement,
    Comparator,
    ends,
    nonempty,
    ramp,
    scores,
    share_matching,
    with_details,
    words_in,
)
from linkwright.text.normalise import bare_words, words
from linkwright.text.scripts import sound_keys
from linkwright.text.standard import latin_folded

_TITLES = r"^(?:(?:mr|mrs|ms|miss|mx|dr|prof|sir|dame|rev|herr|frau|mme|mlle) )+"
_DEGREES = r"(?: (?:phd|ph d|md|esq|obe|mbe|dds))+$"
_GENERATIONS = {"junior": "jr", "jnr": "jr", "ii": "jr", "senior": "sr", "snr": "sr", "3rd": "iii"}
_GENERATION = rf" ({'|'.join([*_GENERATIONS, 'jr', 'sr', 'iii', 'iv'])})\b"
_RESPELLINGS = {"ph": "f", "v": "f", "c": "k", "y": "i", "z": "s", "ae": "a", "oe": "o", "ue": "u"}
_WITH_INITIALS = re.compile(r"[A-Z][\w'-]+,? ([A-Z]\. ?)+|([A-Z]\. ?)+[A-Z][^\W\d]+")
_OTHER_SCRIPT = r"[^\W\x00-\u036f\u1e00-\u1eff]{2}"


class Person(Comparator):
    """Names in any order, with initials, nicknames, titles, and Jr. or Sr."""

    kind = "person"
    least_share, least_on_both = 0.3, 0.0

    def share(self, cells: Sequence[str]) -> float:
        return sum(map(_is_name, cells)) / len(cells)

    def read(self, cells: pl.Series) -> pl.DataFrame:
        # Initials that are run together, as in "Tolkien JRR", stand apart.
        for _ in range(2):
            spaced = cells.str.replace(r"\b([A-Z])([A-HJ-QS-Z][A-Z]?)\b", "$1 $2")
            cells = spaced.zip_with(cells.str.contains(r"\p{Ll}"), cells)
        names = self._bare(cells)
        generation = names.str.extract(_GENERATION).replace(_GENERATIONS)
        names = names.str.replace(_GENERATION, "")
        note = words(cells.str.extract(r"\((.*)\)"))
        key = nonempty(alignment.sorted_words(names)) + " " + generation.fill_null("") + note
        return pl.DataFrame(
            {"key": key, "name": names, "generation": generation, "note": nonempty(note)}
        )

    def compare(self, values: pl.DataFrame, rows: Ints, columns: Ints) -> Agreement:
        found = alignment.align(values["name"], rows, columns, _names_alike)
        joined = alignment.nearly_same_letters(values["name"], rows, columns)
        similarity, conflict = np.maximum(found.similarity, joined), found.conflict * (joined == 0)
        return with_details(
            Agreement(similarity, conflict), values, rows, columns, {"generation": 1, "note": 0.4}
        )

    def _bare(self, cells: pl.Series) -> pl.Series:
        names = bare_words(latin_folded(cells).str.replace_all(r"\(.*?\)|['’]", ""))
        return names.str.replace(_TITLES, "").str.replace(_DEGREES, "")


class Transliterated(Comparator):
    """Names of which one side is in Latin letters and the other is not, by their sound."""

    kind = "transliterated"

    def share(self, cells: Sequence[str]) -> float:
        return share_matching(_OTHER_SCRIPT, cells)

    def suits(self, ours: float, theirs: float) -> bool:
        return abs(ours - theirs) > 0.5

    def read(self, cells: pl.Series) -> pl.DataFrame:
        sounds = sound_keys(cells)
        return pl.DataFrame({"key": nonempty(alignment.closed_up(sounds)), "sounds": sounds})

    def compare(self, values: pl.DataFrame, rows: Ints, columns: Ints) -> Agreement:
        # Many languages put the family name first, and some write no space after it.
        turned = alignment.closed_up(values["sounds"].str.replace(r"^(.*) (\S+)$", "$2$1"))
        spellings, size = pl.concat([values["key"], turned]), values.height
        orders = (rows, columns), (rows + size, columns), (rows, columns + size)
        # Arabic and Hebrew write few vowels, and every transcription guesses at them.
        consonants = spellings.str.replace_all("[aeiou]", "")
        whole, bare = (
            np.max([scores(Indel.normalized_similarity, each, *order) for order in orders], 0)
            for each in (spellings, consonants)
        )
        similarity = 0.6 * whole + 0.4 * bare
        return Agreement(similarity, ramp(similarity, 0.75, 0.5))


def _is_name(cell: str) -> bool:
    if re.search(r"[\d@;|]", cell):
        return False
    bare = " ".join(words_in(re.sub(r"\(.*?\)", "", cell)))
    parts = re.sub(f"{_TITLES}|{_GENERATION}", "", bare).split()
    known = 0 < len(parts) <= 5 and not _given_names().isdisjoint((parts[0], parts[-1]))
    return known or bool(_WITH_INITIALS.fullmatch(cell))


@cache
def _given_names() -> frozenset[str]:
    return frozenset(_nicknames()["name"])


def _names_alike(names: pl.Series, left: Ints, right: Ints) -> Floats:
    listed = _nicknames()
    nicknames = listed.filter(pl.all_horizontal(pl.all().is_in(names.implode())))
    one, other = (names.search_sorted(side).to_numpy().astype(np.int64) for side in nicknames)
    familiar = np.isin(left * len(names) + right, one * len(names) + other)
    sounds = sound_keys(names).str.replace_all(r"\B[aeiou]+\B", "a")
    # Short names sound alike by chance, as Paul and Bill would.
    heard = np.equal(*ends(sounds.set(sounds.str.len_bytes() < 5, None).rank("dense"), left, right))
    alike = np.maximum(alignment.spelled_alike(names, left, right), 0.8 * heard)
    # "Jan" and "Jon" are both names in their own right, so neither is a slip.
    known = names.is_in(listed["name"].implode()).to_numpy()
    alike *= np.where(known[left] & known[right], 0.75, 1)
    # Nor is a feminine ending: Daniel and Daniela, Mario and Maria.
    stems = names.str.extract(r"^(.{4,}?)[ao]?$").rank("dense")
    feminine = names.str.ends_with("a").to_numpy()
    alike[np.equal(*ends(stems, left, right)) & (feminine[left] != feminine[right])] = 0.6
    spellings = names.str.replace_many(_RESPELLINGS).rank("dense")
    variant = familiar | np.equal(*ends(spellings, left, right))
    return np.asarray(np.maximum(alike, 0.9 * variant))


@cache
def _nicknames() -> pl.DataFrame:
    """Return each `name` beside each `other` form of it."""
    from nicknames import NickNamer

    pairs = [(name, nick) for name, own in NickNamer().nickname_lookup.items() for nick in own]
    pairs += [("c" + name[1:], nick) for name, nick in pairs if re.match("k[ahr]", name)]
    return pl.DataFrame([*pairs, *(pair[::-1] for pair in pairs)], ["name", "other"], orient="row")
