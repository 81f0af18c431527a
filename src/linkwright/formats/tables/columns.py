"""Telling which columns of a table hold the ids, the names and the description."""

import re
from collections.abc import Collection

import polars as pl

from linkwright.core.errors import InputError, warn
from linkwright.formats.tables import header_words as known
from linkwright.formats.tables.header_words import header_key, header_words
from linkwright.formats.tables.table import Table

# Above this share of distinct values, repeats are faults in an id and not a foreign key at work.
_NEARLY_UNIQUE = 0.9
_CODE = r"^(?:[\w:/#.-]*\d[\w:/#.-]*|\w+://\S+|[\w.-]+[:/][\w:/#.-]+)$"
_MEASURE = r"^(?:-?\d*\.\d+|\d{4}-\d\d-\d\d.*|\d\d?[./]\d\d?[./]\d{2,4}|(?:19|20)\d\d)$"
_OPAQUE_HEADER = re.compile(r"(col|column|field|var|attr|attribute|unnamed|[a-z]{0,2})\d*")
_INDEX_HEADER = re.compile(r"column1|unnamed0|index|indexlevel0")
_LANGUAGE = re.compile("en|de|fr|es|it|pt|nl|pl|ru|zh|ja|ko|ar|sv|\\d")


def named_column(table: Table, wanted: str) -> str:
    """Return the column that the user means, whatever its case."""
    columns = table.frame.columns
    if wanted in columns:
        return wanted
    for column in columns:
        if column.strip().casefold() == wanted.strip().casefold():
            return column
    raise InputError(table.name, f"no column {wanted!r}; it has {', '.join(columns)}")


def is_row_index(column: pl.Series) -> bool:
    """Tell whether this is the row number that pandas or R saved beside the data."""
    return (
        bool(_INDEX_HEADER.fullmatch(header_key(column.name)))
        and column.dtype == pl.String
        and column.str.contains(r"^\d+$").fill_null(False).all()
        and column.n_unique() == len(column)
    )


def without_float_tails(ids: pl.Series, name: str) -> pl.Series:
    """Undo the `7.0` that pandas saves for `7` in a column with gaps, if every id has it."""
    if ids.dtype != pl.String or ids.null_count() == len(ids):
        return ids
    if not ids.str.contains(r"^(?:0|[1-9]\d*)\.0$").all():
        return ids
    warn(f"{name}: every id in {ids.name!r} ends in .0, so they are read as whole numbers")
    return ids.str.strip_suffix(".0")


def find_id(table: Table, taken: Collection[str]) -> str | None:
    """Return the id column, by header and then by content. The caller checks its values."""
    columns = [c for c in table.frame if c.dtype == pl.String and c.name not in taken]
    for column in sorted(columns, key=lambda column: header_key(column.name) != "id"):
        if header_key(column.name) in known.OWN_ID:
            return column.name
    if table.frame.width < 2:
        return None
    leading = next((column.name for column in columns if not is_row_index(column)), None)
    hinted = [column for column in columns if _hints_at_id(column.name, column.name == leading)]
    for column in hinted:
        if column.name == leading and (
            header_key(column.name) in known.ID or _distinct_share(column) >= _NEARLY_UNIQUE
        ):
            return column.name
        if _distinct_share(column) == 1:
            return column.name
    for column in sorted(columns, key=is_row_index):
        opaque = _OPAQUE_HEADER.fullmatch(header_key(column.name))
        if (opaque or column.name == leading or is_row_index(column)) and _holds_codes(column):
            return column.name
    for column in hinted:
        if _distinct_share(column) > 0.5:
            warn(f"{table.name}: {column.name!r} has repeats or blanks, so it is not the id")
    return None


def name_parts(headers: Collection[str]) -> list[str]:
    """Return the given, middle and family name columns, if there are a given and a family name."""

    def find(words: frozenset[str]) -> list[str]:
        return [
            header
            for header in headers
            if header_key(header) in words
            or "".join(header_words(header)[-2:]) in words
            or header_key(header.rpartition(".")[2]) in words
        ][:1]

    given, family = find(known.GIVEN_NAME), find(known.FAMILY_NAME)
    if given and header_key(given[0]) in ("prenom", "vorname"):
        family = family or find(frozenset({"nom", "name"}))
    if family:
        given = given or find(frozenset({"nome"}))
    return [*given, *find(known.MIDDLE_NAME), *family] if given and family else []


def find_names(frame: pl.DataFrame) -> list[str]:
    """Return the columns that give labels, the main one first."""
    parts = name_parts(frame.columns)
    filled = [c for c in frame if c.name not in parts and _texts(c).null_count() < len(c)]
    aliases = [column.name for column in filled if is_alias_column(column.name)]
    others = [column for column in filled or frame if column.name not in aliases]
    fits = {c.name: fit * _name_fit(c) for c in others if (fit := _header_fit(c.name))}
    if parts:
        whole = [name for name in fits if header_key(name) in ("name", "fullname")]
        return [*whole[:1], *parts, *aliases]
    if not fits:
        if aliases:
            return aliases
        fits = {column.name: _name_fit(column) * _content_prior(column.name) for column in others}
    if not fits:
        return []
    best = max(fits, key=fits.__getitem__)
    if not _header_fit(best):
        return [best, *aliases]
    return [*(name for name in fits if _stem(name) == _stem(best)), *aliases]


def find_description(frame: pl.DataFrame) -> str | None:
    """Return the column whose header says that it describes the row."""
    for column in sorted(frame.columns, key=lambda header: len(header_words(header))):
        words = set(header_words(column))
        if not words & (known.NOT_ITS_NAME | known.ID) and (
            words & known.DESCRIPTION
            or header_key(column).endswith(("description", "beschreibung"))
        ):
            return column
    return None


def is_alias_column(header: str) -> bool:
    """Tell whether a header announces other names."""
    words = header_words(header)
    return header_key(header) in known.ALIASES or (
        bool(known.ALIASES.intersection(words))
        and not (known.ID | known.FOREIGN | known.ATTRIBUTE).intersection(words)
    )


def _hints_at_id(header: str, leading: bool) -> bool:
    words, key = set(header_words(header)), header_key(header)
    if words & (known.FOREIGN | known.ATTRIBUTE | known.NAME) or key.startswith(
        ("parent", "category")
    ):
        return False
    if words & known.ID:
        return True
    # Headers in one case hide their words: CUSTOMERID, idabt.
    joined = key.startswith("id") or key.endswith(("id", "nummer", "nr"))
    return leading and (joined or bool(words & known.WEAK_ID))


def _holds_codes(column: pl.Series) -> bool:
    words = {*header_words(column.name), header_key(column.name)}
    return (
        not words & (known.ATTRIBUTE | known.NAME | known.FOREIGN | known.DESCRIPTION)
        and _distinct_share(column) == 1
        and _share(column.str.contains(_CODE)) >= _NEARLY_UNIQUE
        and not column.str.contains(_MEASURE).all()
    )


def _header_fit(header: str) -> float:
    words, key = set(header_words(header)), header_key(header)
    if words & (known.ID | known.WEAK_ID):
        return 0
    if _stem(header) in known.NAME:
        return 0.9 if key.startswith(("label", "term")) else 1
    if words & known.NAME or key.endswith(("name", "title", "bezeichnung")):
        return 0.1 if key.startswith(tuple(known.NOT_ITS_NAME - {"cat", "tax"})) else 0.7
    return 0.5 if key in known.NAMED_THING else 0


def _name_fit(column: pl.Series) -> float:
    """Names are filled in, differ from row to row, and are made of letters. Never quite zero."""
    texts = _texts(column)
    return (
        (_distinct_share(texts) + 0.01)
        * (_share(texts.str.contains(r"\p{L}")) + 0.05)
        * (_length_fit(texts))
    )


def _length_fit(texts: pl.Series) -> float:
    lengths = texts.str.len_chars().drop_nulls()
    typical = float(lengths.sum()) / len(lengths) if len(lengths) else 1
    addresses = _share(texts.str.contains(r"^\S*(?:@|://|\d)\S*$"))
    return min(1, typical / 6, 80 / max(typical, 1)) * (1 - 0.7 * addresses)


def _content_prior(header: str) -> float:
    words = set(header_words(header))
    if words & (known.ATTRIBUTE | known.ID):
        return 0.2
    return 0.6 if words & (known.DESCRIPTION | known.NOT_ITS_NAME) else 1


def _stem(header: str) -> str:
    words = header_words(header)
    return "".join(words[:-1] if len(words) > 1 and _LANGUAGE.fullmatch(words[-1]) else words)


def _texts(column: pl.Series) -> pl.Series:
    return column.list.first() if column.dtype == pl.List else column


def _distinct_share(column: pl.Series) -> float:
    return column.drop_nulls().n_unique() / len(column) if len(column) else 1


def _share(mask: pl.Series) -> float:
    return float(mask.sum()) / max(len(mask) - mask.null_count(), 1)
