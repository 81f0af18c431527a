"""Ids as IRIs and back, and the different spellings of one id."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from urllib.parse import quote, unquote

import polars as pl
from pyoxigraph import NamedNode

OBO = "http://purl.obolibrary.org/obo/"
WIKIDATA = "http://www.wikidata.org/entity/"
SIDES = ("source", "target")
# The ids as an SSSOM file wrote them, which is one more way to spell them.
CURIES = {side: f"{side}_curie" for side in SIDES}

SidePrefixes = Sequence[Mapping[str, str]]
NO_PREFIXES: SidePrefixes = ({}, {})
# Among a side's own prefixes, it stands for those that nobody has registered.
ANY_PREFIX = "*"

_MOST_PREFIXES = 100
_CURIE = re.compile(r"(?:([A-Za-z][\w.]*):)?(\w[\w./-]*)", re.ASCII)
_PLAIN = {side: f"urn:linkwright:{side}:" for side in SIDES}
_PREFIX, _NUMBER = "([A-Za-z][A-Za-z0-9]*)", "([A-Za-z]{0,2}[0-9]+)"
_OBO_CURIE = f"^{_PREFIX}:{_NUMBER}$"
_OBO_IRI = f"^{re.escape(OBO)}{_PREFIX}_{_NUMBER}$"
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://.|(urn|tag|mailto):.")


def to_iri(id_: str, side: str, prefixes: Mapping[str, str] = NO_PREFIXES[0]) -> str:
    """Return an IRI for any id: by the side's own prefixes, or else by the Bioregistry's.

    Any other id gets a namespace for each side, as the two sides' ids may clash.

    >>> to_iri("HP:0000118", "source"), to_iri("a b", "target")
    ('http://purl.obolibrary.org/obo/HP_0000118', 'urn:linkwright:target:a%20b')
    """
    if is_iri(id_) and from_iri(id_) == id_:
        return id_
    if (curie := _CURIE.fullmatch(id_)) and (namespace := namespace_of(curie[1] or "", prefixes)):
        return namespace + curie[2]
    return _PLAIN[side] + quote(id_, safe="")


def namespace_of(prefix: str, own: Mapping[str, str]) -> str | None:
    """Return the address that a prefix stands for, if anyone has said."""
    if prefix in own or not prefix:
        return own.get(prefix)
    found = _registered().get(prefix.lower(), own.get(ANY_PREFIX))
    # Ids differ by the case of their prefixes, so each must keep its own address.
    return found if found is None or not found.startswith(OBO) else f"{OBO}{prefix}_"


@cache
def _registered() -> dict[str, str]:
    from prefixmaps import load_context

    maps = (load_context(name).as_dict() for name in ("bioregistry", "obo"))
    return {prefix.lower(): address for known in maps for prefix, address in known.items()}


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


def obo_iri(id_: str) -> str:
    """Return the IRI of an OBO term's CURIE, and anything else as it is."""
    return re.sub(_OBO_CURIE, rf"{OBO}\1_\2", id_)


def respelled(
    rows: pl.DataFrame, sources: pl.Series, targets: pl.Series, prefixes: SidePrefixes = NO_PREFIXES
) -> pl.DataFrame:
    """Spell the links' ids as these do, where a CURIE and an IRI name the same thing."""
    return rows.with_columns(
        _respelled(rows[f"{side}_id"], rows.get_column(CURIES[side], default=None), known, own)
        for side, known, own in zip(SIDES, (sources, targets), prefixes, strict=True)
    )


def reconciled(rows: pl.DataFrame, gold: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return two tables of links in one spelling, the gold's where there is a choice."""
    rows = respelled(rows, gold["source_id"], gold["target_id"])
    gold = respelled(gold, rows["source_id"], rows["target_id"])
    return without_curies(rows), without_curies(gold)


def without_curies(rows: pl.DataFrame) -> pl.DataFrame:
    """Drop the second spelling, once one is chosen."""
    return rows.drop(CURIES.values(), strict=False)


def _respelled(
    ids: pl.Series, curies: pl.Series | None, known: pl.Series, own: Mapping[str, str]
) -> pl.Series:
    if "" in own:  # a queried side lists only the ids that it has been asked for
        return ids.str.strip_prefix(own[""])
    spellings = [ids] if curies is None else [ids, curies.fill_null(ids)]
    if len(known) and (ids.str.contains("://").any() or known.str.contains("://").any()):
        short = ids.str.replace(_OBO_IRI, "${1}:${2}")
        if not short.is_in(known.implode()).all():
            spellings += _by_prefixes(short, known, own)
        spellings += [short, ids.str.replace(_OBO_CURIE, OBO + "${1}_${2}")]
    if len(spellings) == 1:
        return ids
    found = [spelling.is_in(known.implode()) for spelling in spellings]
    # An id that the other side lacks follows the rest of its column.
    usual = spellings[max(range(len(found)), key=lambda way: found[way].sum())]
    choices = [pl.when(hit).then(way) for hit, way in zip(found, spellings, strict=True)]
    return pl.select(pl.coalesce(*choices, usual).alias(ids.name)).to_series()


def _by_prefixes(ids: pl.Series, known: pl.Series, own: Mapping[str, str]) -> list[pl.Series]:
    """Shorten the ids by the prefixes that the known ones have, and expand them by their own."""
    short, long = ids.str.strip_prefix(WIKIDATA), ids.str.replace(r"^([QP]\d+)$", WIKIDATA + "$1")
    for prefix in _prefixes_in(known):
        # An ontology's own address, which we may not know, usually ends with its prefix.
        ways = [rf"(?i:https?://.*[/#]{re.escape(prefix)}[_/:])"]
        ways += map(pl.escape_regex, filter(None, [namespace_of(prefix, own)]))
        short = short.str.replace(f"^(?:{'|'.join(reversed(ways))})", f"{prefix}:")
    for prefix in _prefixes_in(ids):
        if namespace := namespace_of(prefix, own):
            long = (namespace + long.str.strip_prefix(f"{prefix}:")).zip_with(
                long.str.starts_with(f"{prefix}:").fill_null(False), long
            )
    return [short, long]


def _prefixes_in(ids: pl.Series) -> list[str]:
    prefixes = ids.str.extract(r"^([A-Za-z][\w.]*):[^/]").drop_nulls()
    return prefixes.unique(maintain_order=True).head(_MOST_PREFIXES).to_list()
