"""Which reader a file of entities goes to, when it is not a table."""

import re
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name

from linkwright.core.entities import Entities
from linkwright.core.system.files import PathLike
from linkwright.formats.annotated.files import holds_mentions
from linkwright.formats.annotated.prose import is_prose, read_prose
from linkwright.formats.graphs.medic import is_medic, read_medic
from linkwright.formats.io.streams import format_suffix, read_start
from linkwright.formats.lexical.sense_pairs import is_pair_file, read_pair_senses

Reader = Callable[[PathLike], Entities]

_RDF, _TRIPLES = "graphs.rdf:read_rdf", "graphs.triples:read_triples"
# `module:function` in this package, imported only when such a file is read.
_BY_SUFFIX = {
    **dict.fromkeys((".nt", ".nq", ".ttl", ".n3", ".trig", ".jsonld"), _RDF),
    **dict.fromkeys((".rdf", ".rdfs", ".owl", ".owx", ".ofn", ".omn", ".skos"), _RDF),
    ".obo": "graphs.obo:read_obo",
    ".triples": _TRIPLES,
}
# Extensions that several formats share, with what marks each near the start of the text.
_BY_CONTENT = {
    ".json": {r'"@(context|graph)"\s*:|"@id"\s*:[^{}]*"https?://[^"]*"\s*:': _RDF},
    ".xml": {
        r"<(\w+:)?RDF\s|<(\w+:)?Ontology\s[^>]*ontologyIRI": _RDF,
        r"<sentence\b[^<>]*>\s*<(wf|instance)\b": "lexical.raganato:read_mentions",
        r"<word\s[^<>]*\bsurface_form\s*=": "lexical.ufsac:read_mentions",
        r"<LexicalResource[\s>]": "lexical.wn_lmf:read_senses",
    },
}


def find_reader(
    path: PathLike, *, has_columns: bool = False, as_text: bool = False
) -> Reader | None:
    """Return the reader of a file, or `None` for a table.

    Args:
        has_columns: The user named columns, so what may be a table is one.
        as_text: The task needs text, so what may be a list of names is text.
    """
    suffix = format_suffix(path)
    if not has_columns and Path(path).is_file() and holds_mentions(read_start(path)):
        return _load("annotated.mentions:read_mentions")
    if suffix in _BY_SUFFIX:
        return _load(_BY_SUFFIX[suffix])
    # A pipe can be read only once.
    if suffix in _BY_CONTENT and not has_columns and Path(path).is_file():
        start = read_start(path)
        for mark, reader in _BY_CONTENT[suffix].items():
            if re.search(mark, start):
                return _load(reader)
    from linkwright.formats.graphs.triples import is_triple_file

    if has_columns:
        return None
    if is_medic(path):
        return read_medic
    if is_pair_file(path):
        return read_pair_senses
    if is_triple_file(path):
        return _load(_TRIPLES)
    return read_prose if is_prose(path, expected=as_text) else None


def _load(reader: str) -> Reader:
    found: Reader = resolve_name(f"{__package__}.{reader}")
    return found
