"""Ontologies in the OBO flat file format, versions 1.2 and 1.4. Imports are never followed."""

import logging
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from linkwright.core import ontology
from linkwright.core.entities import SCHEMA, Entities, Origin
from linkwright.core.errors import InputError
from linkwright.core.graph import Graph
from linkwright.core.system.files import PathLike
from linkwright.formats.graphs.fragments import readable_name
from linkwright.formats.graphs.iris import ANY_PREFIX, OBO, is_iri
from linkwright.formats.io.streams import decode, numbered_lines, read_bytes

logger = logging.getLogger(__name__)

_TYPES = {
    "Term": ontology.CLASS,
    "Typedef": ontology.OBJECT_PROPERTY,
    "Instance": ontology.INDIVIDUAL,
}
_RELATIONS = {
    "is_a": ontology.SUBCLASS_OF,
    "instance_of": ontology.INSTANCE_OF,
    "disjoint_from": ontology.DISJOINT_WITH,
    "equivalent_to": ontology.EQUIVALENT_CLASS,
    "inverse_of": ontology.INVERSE_OF,
    "domain": ontology.DOMAIN,
    "range": ontology.RANGE,
}
# In the order in which they follow the name among the labels.
_SCOPES = ("EXACT", "RELATED", "NARROW", "BROAD")
_SYNONYMS = {"synonym": "RELATED"} | {f"{scope.lower()}_synonym": scope for scope in _SCOPES}
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"\s*(\w*)')
_UNCOMMENTED = re.compile(r"(?:[^\\!]|\\.?|(?<=\S)!)*")
_MODIFIERS = re.compile(r"\s\{[^{}=]+=.*(?<!\\)\}$")
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "t": "\t", "W": " "}
_TAG = re.compile(r"[\w-]+")

_Row = tuple[str, str, str]


@dataclass
class Stanza:
    """A term, a relation or the header, as `(line, tag, value)` clauses."""

    kind: str
    line: int
    clauses: list[tuple[int, str, str]] = field(default_factory=list)

    def values(self, tag: str) -> list[str]:
        found = (_plain(value) for _, given, value in self.clauses if given == tag)
        return [value for value in found if value]


def read_obo(path: PathLike) -> Entities:
    """Read terms, relations (`Typedef`) and instances.

    The labels are the name and then the exact, related, narrow and broad synonyms. An obsolete
    term is no entity: its id joins the `alt_ids` of the term that replaced it.
    """
    name = os.fspath(path)
    return entities_of(list(_stanzas(decode(read_bytes(path), name), name)), name)


def entities_of(given: list[Stanza], name: str) -> Entities:
    """Return the entities that a file's stanzas describe."""
    stanzas = _merged(given, name)
    obsolete = {id_: s for id_, s in stanzas.items() if "true" in s.values("is_obsolete")}
    current = {id_: stanza for id_, stanza in stanzas.items() if id_ not in obsolete}
    if not current:
        raise InputError(name, "there is no [Term], [Typedef] or [Instance] in use")
    if obsolete:
        logger.info("%s: %d obsolete terms are left out", name, len(obsolete))
    alt_ids = {id_: stanza.values("alt_id") for id_, stanza in current.items()}
    for id_, stanza in obsolete.items():
        for heir in _heirs(id_, obsolete) & alt_ids.keys():
            alt_ids[heir] += [id_, *stanza.values("alt_id")]

    rows = []
    edges: list[_Row] = []
    literals: list[_Row] = []
    for id_, stanza in current.items():
        synonyms = sorted(_synonyms(stanza, name), key=lambda pair: _SCOPES.index(pair[0]))
        names = stanza.values("name") or [readable_name(id_) or ""]
        labels = dict.fromkeys(filter(None, names + [text for _, text in synonyms]))
        definitions = [_quoted(v, name, line)[0] for line, tag, v in stanza.clauses if tag == "def"]
        rows.append((id_, list(labels), " ".join(definitions) or None))
        edges += _edges(id_, stanza, name)
        literals += _literals(id_, stanza, name)
        literals += [(id_, f"{s.lower()}_synonym", text) for s, text in synonyms if s != "EXACT"]

    schema = {column: SCHEMA[column] for column in ("id", "labels", "description")}
    properties = {
        "type": [_TYPES[stanza.kind] for stanza in current.values()],
        "alt_ids": [list(dict.fromkeys(ids)) for ids in alt_ids.values()],
    }
    return Entities(
        pl.DataFrame(rows, schema=schema, orient="row"),
        pl.DataFrame(properties, {"type": pl.String, "alt_ids": pl.List(pl.String)}),
        graph=Graph.of(edges, literals, first=list(current)),
        origin=Origin(Path(name).name, kind="ontology", prefixes=_prefixes(given[0])),
    )


def _prefixes(header: Stanza) -> dict[str, str]:
    """Return the file's `idspace`s, and OBO's rule for a prefix that nobody has registered."""
    spaces = (value.split() for value in header.values("idspace"))
    own = {words[0]: words[1] for words in spaces if len(words) > 1 and is_iri(words[1])}
    return own | {ANY_PREFIX: OBO}


def _stanzas(text: str, name: str) -> Iterator[Stanza]:
    stanza = Stanza("header", 1)
    for number, line in _whole_lines(text):
        tag, colon, value = line.partition(":")
        if heading := line[0] == "[" and re.fullmatch(r"\[(\w+)\]\s*(!.*)?", line):
            yield stanza
            stanza = Stanza(heading[1], number)
        elif colon and _TAG.fullmatch(tag := tag.rstrip()):
            stanza.clauses.append((number, tag, value.lstrip()))
        else:
            raise InputError(name, "expected `tag: value`, or a heading such as [Term]", number)
    yield stanza


def _whole_lines(text: str) -> Iterator[tuple[int, str]]:
    """Skip comments, and join a line that ends in a backslash to the next."""
    begun = ""
    for number, line in numbered_lines(text + ("\n" if "\n" in text else "\r")):
        if line.endswith("\\") and (len(line) - len(line.rstrip("\\"))) % 2:
            begun += line[:-1]
            continue
        line, begun = (begun + line).strip(), ""
        if line and line[0] != "!":
            yield number, line


def _merged(stanzas: Iterable[Stanza], name: str) -> dict[str, Stanza]:
    """Join the stanzas that share an id, as the format asks."""
    merged: dict[str, Stanza] = {}
    for stanza in stanzas:
        if stanza.kind not in _TYPES:
            continue
        if len(ids := stanza.values("id")) != 1:
            raise InputError(name, f"a [{stanza.kind}] needs one id, not {len(ids)}", stanza.line)
        if (first := merged.setdefault(ids[0], stanza)) is not stanza:
            first.clauses += stanza.clauses
    return merged


def _heirs(id_: str, obsolete: dict[str, Stanza]) -> set[str]:
    """Follow `replaced_by`, also through terms that were replaced in their turn."""
    found, waiting = {id_}, [id_]
    while waiting:
        new = set(obsolete[waiting.pop()].values("replaced_by")) - found
        found |= new
        waiting += new & obsolete.keys()
    return found


def _synonyms(stanza: Stanza, name: str) -> Iterator[tuple[str, str]]:
    for line, tag, value in stanza.clauses:
        if tag in _SYNONYMS:
            text, scope = _quoted(value, name, line)
            yield (scope if scope in _SCOPES else _SYNONYMS[tag]), text


def _edges(id_: str, stanza: Stanza, name: str) -> Iterator[_Row]:
    for line, tag, value in stanza.clauses:
        if tag not in _RELATIONS and tag not in ("relationship", "intersection_of"):
            continue
        words = _plain(value).split()
        if len(words) < 1 + (tag == "relationship"):
            raise InputError(name, f"this {tag} names no term", line)
        if tag == "is_a" and stanza.kind == "Typedef":
            yield id_, ontology.SUBPROPERTY_OF, words[0]
        elif tag in _RELATIONS or len(words) == 1:  # an intersection lies within each class
            yield id_, _RELATIONS.get(tag, ontology.SUBCLASS_OF), words[0]
        else:
            yield id_, words[0], words[1]


def _literals(id_: str, stanza: Stanza, name: str) -> Iterator[_Row]:
    for line, tag, value in stanza.clauses:
        if tag in ("comment", "namespace", "subset"):
            yield id_, tag, _plain(value)
        elif tag == "xref":
            yield id_, tag, _plain(value.partition(' "')[0])
        elif tag == "property_value" and len(parts := value.split(maxsplit=1)) == 2:
            attribute, given = parts
            yield (
                id_,
                attribute,
                _quoted(given, name, line)[0] if given[0] == '"' else _plain(given),
            )


def _quoted(value: str, name: str, line: int) -> tuple[str, str]:
    """Return the text in quotes, and the word after it."""
    if not (quoted := _QUOTED.match(value)):
        raise InputError(name, "expected text in double quotes", line)
    return _unescaped(quoted[1]).strip(), quoted[2]


def _plain(value: str) -> str:
    """Return a value less its `! comment` and its `{modifier="..."}`."""
    if "!" in value and (kept := _UNCOMMENTED.match(value)):
        value = kept[0].rstrip()
    return _unescaped(_MODIFIERS.sub("", value).rstrip() if value.endswith("}") else value)


def _unescaped(text: str) -> str:
    if "\\" not in text:
        return text
    return _ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1], escape[1]), text)
