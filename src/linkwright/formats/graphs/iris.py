"""Ids as IRIs and back, and the different spellings of one id."""

import re
from urllib.parse import quote, unquote

import polars as pl
from pyoxigraph import NamedNode

OBO = "http://purl.obolibrary.org/obo/"
SIDES = ("source", "target")
# The ids as an SSSOM file wrote them, which is one more way to spell them.
CURIES = {side: f"{side}_curie" for side in SIDES}

_PLAIN = {side: f"urn:linkwright:{side}:" for side in SIDES}
_PREFIX, _NUMBER = "([A-Za-z][A-Za-z0-9]*)", "([A-Za-z]{0,2}[0-9]+)"
_OBO_CURIE = f"^{_PREFIX}:{_NUMBER}$"
_OBO_IRI = f"^{re.escape(OBO)}{_PREFIX}_{_NUMBER}$"
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://.|(urn|tag|mailto):.")


def to_iri(id_: str, side: str) -> str:
    """Return an IRI for any id. Plain ids get a namespace for each side, as they may clash.

    >>> to_iri("HP:0000118", "source"), to_iri("a b", "target")
    ('http://purl.obolibrary.org/obo/HP_0000118', 'urn:linkwright:target:a%20b')
    """
    if is_iri(id_) and from_iri(id_) == id_:
        return id_
    if term := re.fullmatch(_OBO_CURIE, id_):
        return f"{OBO}{term[1]}_{term[2]}"
    return _PLAIN[side] + quote(id_, safe="")


def from_iri(iri: str) -> str:
    """Return the plain id that `to_iri` wrapped, or else the IRI."""
    for namespace in _PLAIN.values():
        if iri.startswith(namespace):
            return unquote(iri.removeprefix(namespace))
    return iri


def is_iri(text: str) -> bool:
    """Tell a full IRI from a CURIE, and from text that no RDF parser would accept."""
    try:
        return bool(_SCHEME.match(text) and NamedNode(text))
    except ValueError:
        return False


def obo_curie(iri: str) -> str | None:
    """Return the CURIE of an OBO term's IRI."""
    term = re.fullmatch(_OBO_IRI, iri)
    return f"{term[1]}:{term[2]}" if term else None


def respelled(rows: pl.DataFrame, sources: pl.Series, targets: pl.Series) -> pl.DataFrame:
    """Spell the links' ids as these do, where a CURIE and an IRI name the same thing."""
    return rows.with_columns(
        _respelled(rows[f"{side}_id"], rows.get_column(CURIES[side], default=None), known)
        for side, known in zip(SIDES, (sources, targets), strict=True)
    )


def reconciled(rows: pl.DataFrame, gold: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return two tables of links in one spelling, the gold's where there is a choice."""
    rows = respelled(rows, gold["source_id"], gold["target_id"])
    gold = respelled(gold, rows["source_id"], rows["target_id"])
    return without_curies(rows), without_curies(gold)


def without_curies(rows: pl.DataFrame) -> pl.DataFrame:
    """Drop the second spelling, once one is chosen."""
    return rows.drop(CURIES.values(), strict=False)


def _respelled(ids: pl.Series, curies: pl.Series | None, known: pl.Series) -> pl.Series:
    spellings = [ids] if curies is None else [ids, curies.fill_null(ids)]
    if ids.str.starts_with(OBO).any() or known.str.starts_with(OBO).any():
        spellings.append(ids.str.replace(_OBO_IRI, "${1}:${2}"))
        spellings.append(ids.str.replace(_OBO_CURIE, OBO + "${1}_${2}"))
    if len(spellings) == 1:
        return ids
    found = [spelling.is_in(known.implode()) for spelling in spellings]
    # An id that the other side lacks follows the rest of its column.
    usual = spellings[max(range(len(found)), key=lambda way: found[way].sum())]
    choices = [pl.when(hit).then(way) for hit, way in zip(found, spellings, strict=True)]
    return pl.select(pl.coalesce(*choices, usual).alias(ids.name)).to_series()
