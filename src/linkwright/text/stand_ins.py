"""What people type when they do not know a value."""

import polars as pl

_PHRASES = (
    r"unknown|unk|n/?a|n\.a\.|#n/a|nan|null|\\n|nil|none|missing|blank|empty|undefined|unspecified"
    r"|unnamed|unidentified|unavailable|anonymous|anon|tb[acd]|redacted|withheld|x{4,}"
    r"|(?:name )?not (?:available|applicable|known|given|provided|specified|stated|recorded|set)"
    r"|no ?(?:name|data|value|title|e-?mail|phone|address)|no fixed abode|(?:john|jane) doe|fnu|lnu"
    r"|unbekannt|k\.a\.|inconnue?|desconocid[oa]|desconhecid[oa]|sconosciut[oa]|onbekend"
    r"|неизвестно|不明|未知|미상"
)
_WHO = "person|male|female|name|customer|artist|author"
_WORDS = rf"(?:{_PHRASES})(?:[ ,]+(?:{_PHRASES}))*(?: (?:{_WHO}))?"
_ADDRESSES = r"(?:no[-_.]?(?:e?mail|reply|ne)?|n/?a|unknown|null|test|dummy|x+)@\S+"
# The first and last days of databases and spreadsheets.
_DATES = (
    r"(?:(?:1900|1800|1753|0001|1970)-01-01|1899-12-3[01]|9999-\d\d-\d\d|2999-12-31|0000-00-00"
    r"|0?1[./-]0?1[./-](?:1900|1800|0001|1970)|\d\d[./-]\d\d[./-](?:9999|0000)|1 jan(?:uary)? 1900)"
    r"(?:[ t][0:.]+z?)?"
)
_GAP = r"[-() ]*"
_NUMBERS = "|".join(
    [*(rf"\+?(?:{_GAP}{digit}){{7,}}" for digit in "019"), f"0?{_GAP.join('123456789')}0?"]
)
_STAND_IN = (
    rf"(?i)^[\s\[(<*_-]*(?:{_WORDS}|{_ADDRESSES}|{_DATES}|{_NUMBERS}|[-–—?.*_/ ]*)[\s\])>*_.-]*$"
)


def without_stand_ins(cells: pl.Series) -> pl.Series:
    """Return a column of texts with null for each blank, and for each stand-in for a blank.

    >>> without_stand_ins(pl.Series(["Unknown", "1900-01-01", "000-000-0000", "Ann"])).to_list()
    [None, None, None, 'Ann']
    """
    return cells.set(cells.str.contains(_STAND_IN).fill_null(False), None)
