"""Postal addresses, countries and coordinates."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl
from rapidfuzz.distance import OSA

from linkwright.core.arrays import Floats, Ints
from linkwright.linkers.tables.comparators import alignment
from linkwright.linkers.tables.comparators.base import (
    Agreement,
    Comparator,
    ends,
    ramp,
    scores,
    share_matching,
    with_details,
    words_in,
)
from linkwright.text.dates import LANGUAGES
from linkwright.text.normalise import bare_words, fold_word
from linkwright.text.rewriting import any_word
from linkwright.text.standard import STREET_WORD, STREET_WORDS, standardised

_STREET = (
    rf"{STREET_WORD}|{any_word(STREET_WORDS)}"
    r"|\b(?:rue|via|viale|calle|avenida|rua|ul|ulitsa|chemin|piazza|plaza|row|box)\b"
    r"|\w(?:strasse|str|weg|gasse|platz|allee|straat|laan|gatan|vagen|vej|veien|katu)\b"
    r"|^\d+ (?:north|south|east|west|[nsew]\.?) \w"
)
_FLAT = (
    r"(?:\b(?:flat|apt|unit|ste|room|rm|lot|app|whg)\b[ .#:]*(?:no\b[ .]*)?|# ?)"
    r"([a-z]?-?\d+(?:-?[a-z])?\b|[a-z]\b)"
)
_FLOOR = r"\b((?:floor|fl|level)\.? \d{1,3}\b|\d{1,3} (?:floor|fl)\b)"
# British and Canadian ones, and five digits that are not the first thing, as a house number is.
_POSTCODE = r"(\S.*)\b([a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d|\d{5})(?:-\d{4})?\b"
_HOUSE = r"\b(\d+[a-z]?)(?: ?- ?(\d+))?\b"
_DIRECTION = r"\b((?:north|south)(?:east|west)?|east|west)\b"
_EARTH_KM = 6371.0
_DEGREES = (
    r"""([-+−]?\d{1,3}(?:\.\d+)?)\s*°?\s*(?:(\d+(?:\.\d+)?)\s*['′]\s*)?"""
    r"""(?:(\d+(?:\.\d+)?)\s*(?:["″]|'')\s*)?([NSEW])?"""
)


class Address(Comparator):
    """A flat, house number, direction, street and postcode, each of which must agree."""

    kind = "address"
    least_share, least_on_both = 0.5, 0.25

    def share(self, cells: Sequence[str]) -> float:
        short = [
            cell.lower() for cell in cells if len(cell) < 120 and re.search(r"\b\d{1,5}\w?\b", cell)
        ]
        return sum(bool(re.search(_STREET, fold_word(cell))) for cell in short) / len(cells)

    def read(self, cells: pl.Series) -> pl.DataFrame:
        text = standardised(cells).str.replace_all(r"(\w)(?:strasse|str)\b", "$1 st")
        text = text.str.replace(r"^(\d+[a-z]?)/(\d+)", "flat $1 $2")
        text = text.str.replace(r"\b(\d+) ([a-d])(,|$| \w{3,} )", "$1$2$3")
        floor = text.str.extract(_FLOOR).str.extract(r"\d+", 0)
        text = text.str.replace(_FLOOR, " ")
        flat = text.str.extract(_FLAT).str.replace_all("[ -]", "").str.strip_chars_start("0")
        text = text.str.replace(_FLAT, " ")
        postcode, text = text.str.extract(_POSTCODE, 2), text.str.replace(_POSTCODE, "$1")
        house = (
            text.str.extract_groups(_HOUSE).struct.rename_fields(["house", "last"]).struct.unnest()
        )
        text = bare_words(text.str.replace(_HOUSE, " "))
        parts = house.with_columns(
            pl.col("house").str.strip_chars_start("0"),
            flat=flat,
            floor=floor,
            postcode=postcode.str.replace_all(" ", ""),
            direction=text.str.extract(_DIRECTION),
            street_type=text.str.extract(rf".+? ({STREET_WORD})"),
            street=bare_words(
                text.str.replace(_DIRECTION, "").str.replace(rf"(.) {STREET_WORD}", "$1")
            ),
        )
        key = pl.concat_str(pl.all().fill_null(""), separator="|")
        return parts.with_columns(key=pl.when(pl.col("street") != "").then(key))

    def compare(self, values: pl.DataFrame, rows: Ints, columns: Ints) -> Agreement:
        street = alignment.align(values["street"], rows, columns, alignment.spelled_alike)
        joined = alignment.nearly_same_letters(values["street"], rows, columns)
        # The street's name comes first, and a town that both have does not make up for it.
        first = alignment.align(
            values["street"].str.extract(r"^(\S+)"), rows, columns, alignment.spelled_alike
        )
        similarity = np.maximum(
            street.similarity * (1 - 0.3 * first.conflict * street.conflict), joined
        )
        conflict = street.conflict * (joined == 0) * (0.5 + 0.5 * first.conflict)
        ours, theirs = ends(values["house"].str.extract(r"\d+", 0), rows, columns)
        our_last, their_last = ends(values["last"], rows, columns)
        in_range = ((ours <= theirs) & (theirs <= our_last)) | (
            (theirs <= ours) & (ours <= their_last)
        )
        slip = scores(OSA.distance, values["postcode"], rows, columns) == 1
        telling: dict[str, Floats | float] = {
            "house": np.where(in_range, 0.1, np.where(ours == theirs, 0.7, 1)),
            "flat": 1.0,
            "floor": 1.0,
            "direction": 1.0,
            "postcode": np.where(slip, 0.2, 0.6),
            "street_type": 0.4,
        }
        return with_details(Agreement(similarity, conflict), values, rows, columns, telling)


class Country(Comparator):
    """Countries by their codes or their names, from Unicode's CLDR."""

    kind = "country"
    least_share, least_on_both = 0.8, 0.0

    def share(self, cells: Sequence[str]) -> float:
        if share_matching(r"\d", cells) > 1 - self.least_share:  # spares loading their names
            return 0.0
        named = sum(_country_key(cell) in _countries("en") for cell in cells)
        short = [cell for cell in cells if ". " in cell] if 2 * named > len(cells) else []
        return (named + sum(bool(_abbreviated(_country_key(cell))) for cell in short)) / len(cells)

    def read(self, cells: pl.Series) -> pl.DataFrame:
        names = pl.Series(map(_country_key, cells), dtype=pl.String)
        codes = names.replace_strict(_countries("en"), default=None)
        short = names.filter(codes.is_null() & cells.str.contains(r"\w\.")).unique()
        codes = codes.fill_null(
            names.replace_strict(
                {name: _abbreviated(name) for name in short}, default=None, return_dtype=pl.String
            )
        )
        for language in LANGUAGES:
            if codes.has_nulls():
                codes = codes.fill_null(names.replace_strict(_countries(language), default=None))
        return codes.to_frame("key")

    def compare(self, values: pl.DataFrame, rows: Ints, columns: Ints) -> Agreement:
        return Agreement(np.zeros(len(rows)), np.ones(len(rows)))


class Coordinates(Comparator):
    """A latitude and a longitude in one cell, by the distance between two such points."""

    kind = "coordinates"
    shape = (
        r"(?i)^(point ?)?[(\[]?[-+−]?\d{1,3}(\.\d{2,}|°)[^,; ]*( ?[\d.]+['′\"″])*( ?[NS])?"
        r"[,; ]+[-+−]?\d{1,3}(\.\d{2,}|°)[^a-df-vx-z]*$"
    )

    def read(self, cells: pl.Series) -> pl.DataFrame:
        parts = cells.str.extract_groups(rf"{_DEGREES}[,;\s]+{_DEGREES}").struct.unnest()
        first, second = _angle(1), _angle(5)
        # Well-known text puts the longitude first.
        turned = pl.lit(cells.str.contains("(?i)^point")) | pl.col("4").is_in(["E", "W"]).fill_null(
            False
        )
        return parts.select(
            latitude=pl.when(turned).then(second).otherwise(first),
            longitude=pl.when(turned).then(first).otherwise(second),
        ).with_columns(key=pl.concat_str(pl.all().round(4), separator=" "))

    def compare(self, values: pl.DataFrame, rows: Ints, columns: Ints) -> Agreement:
        (north, other_north), (east, other_east) = (
            np.radians(ends(values[name], rows, columns)) for name in ("latitude", "longitude")
        )
        across = np.cos(north) * np.cos(other_north) * np.sin((east - other_east) / 2) ** 2
        haversine = np.clip(np.sin((north - other_north) / 2) ** 2 + across, 0, 1)
        decades = np.log10(2 * _EARTH_KM * np.arcsin(np.sqrt(haversine)) + 0.01)
        # The places may be doors or cities, so each tenfold distance counts the same.
        return Agreement(ramp(decades, 3, -2), ramp(decades, 0, 2))


def _angle(first: int) -> pl.Expr:
    written, side = pl.col(str(first)).str.replace("−", "-"), pl.col(str(first + 3))
    minutes, seconds = (
        pl.col(str(first + n)).cast(pl.Float64, strict=False).fill_null(0) for n in (1, 2)
    )
    size = written.cast(pl.Float64, strict=False).abs() + minutes / 60 + seconds / 3600
    return (
        pl.when(written.str.starts_with("-") | side.is_in(["S", "W"])).then(-size).otherwise(size)
    )


def _country_key(name: str) -> str:
    return " ".join(word for word in words_in(name) if word not in ("the", "and")).replace(
        "saint ", "st "
    )


def _abbreviated(name: str) -> str | None:
    """Return the only country whose words begin with these, as for "Cent. African Rep."."""
    pattern = re.compile(r"\w* ".join(name.split()) + r"\w*")
    found = {code for whole, code in _countries("en").items() if pattern.fullmatch(whole)}
    return found.pop() if len(found) == 1 else None


@cache
def _countries(language: str) -> dict[str, str]:
    """Return the two-letter code for each name of a country in a language, and for each code."""
    from babel import Locale
    from babel.core import get_global

    named = {code: name for code, name in Locale(language).territories.items() if code.isalpha()}
    codes = {
        alias.lower(): own[0]
        for alias, own in get_global("territory_aliases").items()
        if len(own) == 1 and re.fullmatch("[A-Z]{3}|UK", alias)
    }
    return (
        {"united states of america": "US", "great britain": "GB", "russian federation": "RU"}
        | codes
        | {code.lower(): code for code in named}
        | {_country_key(name): code for code, name in named.items()}
    )
