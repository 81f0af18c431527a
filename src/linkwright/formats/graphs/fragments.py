"""The name that an IRI or a plain id spells out, where it does."""

import re
from collections import Counter
from collections.abc import Sequence
from urllib.parse import unquote

_IRI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://[^/#]*(?P<path>[^#]*)(?:#(?P<fragment>.*))?", re.S)
# After one of these, a slash is part of a page's title, as in AC/DC.
_TITLE = re.compile(r"/(?:resource|wiki)/(.+)", re.S)
_PREFIX = re.compile(r"(?:urn|tag):.*:|[A-Za-z][\w.-]*:(?=[^\s_])")
_OBO_TERM = re.compile(r"/obo/[A-Za-z]+_[A-Za-z]{0,2}[0-9][0-9A-Z]*$")
# A word with a number after it is a serial once it starts this many ids, and this share of them.
_SERIAL_COUNT, _SERIAL_SHARE = 10, 0.05
_SELF = frozenset({"", "this", "me", "id", "it", "i"})
_CODE = re.compile(
    # A prefix and a number: Q42, MA_0000001, NCI_C12219, person17, item-7.
    r"[A-Za-z]*[0-9][0-9_.-]*[A-Za-z]?|[A-Za-z]+[_.:-][A-Za-z]{0,2}[0-9]{5,}|[A-Za-z]+[_.:-]0[0-9]+"
    r"|(?:[a-z]+|[A-Z]+)(?:[_.:-][a-z]+)*[_.:-][A-Za-z]?[0-9][0-9_.-]*"
    # Freebase's ids, UUIDs and hashes.
    r"|[mg][./][01][0-9a-z_]+|.*[0-9a-fA-F]{8}(?:[_-][0-9a-fA-F]{4}){3}.*"
    r"|(?:[A-Za-z]*[_-]?)(?=[0-9a-fA-F]*[0-9][a-fA-F])[0-9a-fA-F]{8,}"
    # Letters and digits that take turns.
    r"|[A-Za-z]*[0-9]+(?:[A-Za-z]+[0-9]+)+[A-Za-z]*|[A-Z0-9]*[0-9]{2}[A-Z0-9]*"
)
_HUMP = re.compile(r"(?<=[a-zß-öø-ÿа-я])(?=[A-ZÀ-ÖØ-ÞА-Я])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


def readable_name(id: str) -> str | None:
    """Return the words at the end of an id, or `None` for an opaque code.

    >>> readable_name("http://example.org/conference#hasPCMember")
    'has PC Member'
    >>> readable_name("http://dbpedia.org/resource/S%C3%A3o_Paulo")
    'São Paulo'
    >>> readable_name("http://www.wikidata.org/entity/Q42") is None
    True
    """
    if id.startswith(("_:", "/m/", "/g/")) or _OBO_TERM.search(id):
        return None
    text = unquote(_local_part(id)).strip()
    if _CODE.fullmatch(text) or not any(map(str.isalpha, text)):
        return None
    # Where underscores part the words, an inner capital is spelling, as in Paul_McCartney.
    words = text.replace("_", " ").split()
    return _HUMP.sub(" ", words[0]) if len(words) == 1 else " ".join(words)


def readable_names(ids: Sequence[str]) -> list[str | None]:
    """Name all of one side's ids, which tells `Apollo_11` from a series such as `Person_11`."""
    names = [readable_name(id_) for id_ in ids]
    stems = [name.rstrip("0123456789") if name and name[-1].isdigit() else None for name in names]
    least = max(_SERIAL_COUNT, _SERIAL_SHARE * len(ids))
    serials = {stem for stem, count in Counter(stems).items() if stem and count >= least}
    return [None if stem in serials else name for name, stem in zip(names, stems, strict=True)]


def _local_part(id_: str) -> str:
    if iri := _IRI.fullmatch(id_):
        if (fragment := iri["fragment"] or "") not in _SELF:
            return fragment
        path = iri["path"].rstrip("/")
        if title := _TITLE.search(path):
            return title[1]
        if "/m/0" in path:
            return ""
        return path.rpartition("/")[2].rpartition("=")[2]
    prefix = _PREFIX.match(id_)
    return id_[prefix.end() :] if prefix else id_.removeprefix("#")
