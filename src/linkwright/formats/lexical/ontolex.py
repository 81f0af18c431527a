"""Dictionaries in OntoLex-Lemon (W3C Ontology-Lexica Community Group, 2016), as senses."""

import logging
from collections import defaultdict
from urllib.parse import unquote

import polars as pl

from linkwright.core.entities import Entities, Origin
from linkwright.core.errors import warn
from linkwright.formats.graphs.rdf_statements import BLANK
from linkwright.formats.links.relations import RDF, RDFS, SKOS

logger = logging.getLogger(__name__)

_ONTOLEX = "http://www.w3.org/ns/lemon/ontolex#"
_LEXINFO = r"^https?://www\.lexinfo\.net/ontology/[\d.]+/lexinfo#"
_LABEL, _DEFINITION = RDFS + "label", SKOS + "definition"
_INVERSES = {"isSenseOf": "sense", "lexicalizedSense": "isLexicalizedSenseOf"}


class _Lexicon:
    """The statements by subject and predicate, with OntoLex's and LexInfo's names cut short."""

    def __init__(self, statements: pl.DataFrame) -> None:
        short = pl.col("predicate").str.strip_prefix(_ONTOLEX).str.replace(_LEXINFO, "")
        self._objects: dict[tuple[str, str], set[str]] = defaultdict(set)
        for subject, predicate, value in statements.select("subject", short, "object").iter_rows():
            if predicate in _INVERSES:
                subject, predicate, value = value, _INVERSES[predicate], subject
            self._objects[subject, predicate].add(value.strip())
        self._literals = set(statements.drop_nulls("datatype")["object"].str.strip_chars())

    def senses(self) -> dict[str, str]:
        """Return the entry of each sense."""
        entries = sorted((node for node, way in self._objects if way == "sense"), reverse=True)
        return {sense: entry for entry in entries for sense in self.follow(entry, "sense")}

    def follow(self, node: str, *path: str) -> list[str]:
        """Return where these predicates lead, one after another."""
        nodes = {node}
        for predicate in path:
            nodes = {end for start in nodes for end in self._objects.get((start, predicate), ())}
        return sorted(nodes)

    def lemmas(self, entry: str) -> list[str]:
        """Return the ways that an entry is written."""
        return (
            self.follow(entry, "canonicalForm", "writtenRep")
            or self.follow(entry, _LABEL)
            or self.follow(entry, "lexicalForm", "writtenRep")
        )

    def pos(self, entry: str) -> str | None:
        """Return LexInfo's part of speech, or else one that ends the IRI, as in `#bank_noun`."""
        if stated := self.follow(entry, "partOfSpeech"):
            return stated[0].replace("#", "/").rpartition("/")[2]
        for lemma in self.lemmas(entry):
            name = unquote(entry).replace(" ", "_")
            _, found, rest = name.rpartition(f"#{lemma.replace(' ', '_')}_")
            if found and rest.isalpha():
                return rest
        return None

    def definition(self, sense: str) -> str | None:
        """Return a sense's definition, or that of the concept which it stands for."""
        for holder in (), ("isLexicalizedSenseOf",), ("reference",):
            for predicate in _DEFINITION, "definition", RDFS + "comment":
                nodes = self.follow(sense, *holder, predicate)
                texts = [text for n in nodes for text in self.follow(n, RDF + "value") or [n]]
                if texts := [text for text in texts if text in self._literals]:
                    return "; ".join(texts)
        return None


def lists_senses(statements: pl.DataFrame) -> bool:
    """Tell whether these statements give lexical entries senses."""
    return bool(statements["predicate"].is_in([_ONTOLEX + "sense", _ONTOLEX + "isSenseOf"]).any())


def read_senses(statements: pl.DataFrame, name: str) -> Entities:
    """Return each `ontolex:sense`, sorted by IRI, with its entry's lemma and part of speech."""
    lexicon = _Lexicon(statements)
    entries = lexicon.senses()
    named = sorted(sense for sense in entries if not sense.startswith(BLANK))
    if unnamed := len(entries) - len(named):
        warn(f"{name}: left out {unnamed:,} senses that are blank nodes, and so have no id to link")
    rows = pl.DataFrame(
        [
            (sense, lexicon.lemmas(entry), lexicon.pos(entry), lexicon.definition(sense))
            for sense in named
            for entry in [entries[sense]]
        ],
        {"id": pl.String, "labels": pl.List(pl.String), "pos": pl.String, "description": pl.String},
        orient="row",
    )
    if headless := (rows["labels"].list.len() == 0).sum():
        warn(f"{name}: {headless:,} senses belong to entries with no written form or label")
    logger.info("%s: read as an OntoLex dictionary", name)
    return Entities(rows.drop("pos"), rows.select("pos"), origin=Origin(name, kind="senses"))
