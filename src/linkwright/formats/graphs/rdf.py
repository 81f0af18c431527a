"""RDF, OWL and SKOS as entities with a graph."""

import logging
from pathlib import Path

import polars as pl

from linkwright.core import ontology
from linkwright.core.entities import Entities, Origin
from linkwright.core.errors import InputError, warn
from linkwright.core.graph import Graph
from linkwright.core.system.files import PathLike
from linkwright.formats.graphs import rdf_terms
from linkwright.formats.graphs.rdf_axioms import with_plain_edges
from linkwright.formats.graphs.rdf_statements import (
    BLANK,
    IS_LITERAL,
    STATEMENTS,
    read_statements,
    renamed_blanks,
)
from linkwright.formats.graphs.rdf_terms import IS_TYPE, is_built_in, is_nameable
from linkwright.formats.graphs.rdf_texts import Texts
from linkwright.formats.lexical import ontolex
from linkwright.formats.links.relations import OWL

logger = logging.getLogger(__name__)

# A file is an ontology if at least this share of its entities are classes or properties.
_ONTOLOGY_SHARE = 0.25
_COLOURING_ROUNDS = 3

_SUBJECT, _PREDICATE, _OBJECT = pl.col("subject"), pl.col("predicate"), pl.col("object")


def read_rdf(path: PathLike) -> Entities:
    """Read an RDF file of any syntax."""
    statements = read_statements(path)
    if statements.is_empty():
        raise InputError(path, "the file holds no triples")
    read = ontolex.read_senses if ontolex.lists_senses(statements) else from_statements
    entities = read(statements, Path(path).name)
    if not len(entities):
        cause = "nothing in it has an IRI to link; blank nodes and imports give no entities"
        raise InputError(path, cause)
    return entities


def from_statements(statements: pl.DataFrame, name: str = "graph") -> Entities:
    """Return the entities, sorted by id, and their graph. The statements' order has no effect.

    Args:
        statements: As `read_statements` gives them: a literal has a `datatype`, and a blank
            node starts with `_:`.
        name: What messages call the data.
    """
    rows = statements.select(pl.col(*STATEMENTS).cast(pl.String))
    rows = rows.with_columns(
        pl.col("language").str.to_lowercase(),
        object=pl.when(IS_LITERAL).then(_OBJECT.str.strip_chars()).otherwise(_OBJECT),
    )
    described = rows["subject"].unique()
    for imported in rows.filter(_PREDICATE == OWL + "imports")["object"].unique().sort():
        warn(f"{name}: its import of {imported} is not followed")
    retired = rdf_terms.retired_terms(rows)
    hidden = pl.concat([rdf_terms.housekeeping(rows), pl.Series(list(retired), dtype=pl.String)])
    rows = with_plain_edges(rows.filter(_OBJECT != ""), name)
    is_shown = ~_SUBJECT.is_in(hidden.implode()) & ~is_built_in(_SUBJECT)
    types = rdf_terms.term_types(rows.filter(is_shown))
    terms = types.filter(pl.col("type") != ontology.INDIVIDUAL)["id"]
    texts = Texts.of(rows, terms)
    rows = texts.others.filter(is_shown)

    own = _nameable(pl.concat([described, types["id"]]), pl.concat([hidden, texts.holders]))
    # In an ontology, what is merely pointed to, such as a web page, is no entity.
    is_ontology = own.is_in(terms.implode()).sum() >= max(1, _ONTOLOGY_SHARE * len(own))
    mentioned = own if is_ontology else rows.filter(~IS_LITERAL, ~IS_TYPE)["object"]
    ids = _nameable(pl.concat([own, mentioned]), hidden).sort()
    if retired:
        logger.info("%s: %d deprecated terms are left out", name, len(retired))
    properties = ids.to_frame("id").join(types, on="id", how="left", maintain_order="left")
    properties = properties.join(
        _alternative_ids(rows, retired), on="id", how="left", maintain_order="left"
    )
    return Entities(
        texts.table(ids),
        pl.DataFrame([c for c in properties.drop("id") if c.is_not_null().any()]),
        graph=_graph(rows, ids),
        origin=Origin(name, kind="ontology" if is_ontology else "graph"),
    )


def _nameable(nodes: pl.Series, hidden: pl.Series) -> pl.Series:
    ids = nodes.unique().to_frame("id")
    return ids.filter(is_nameable(pl.col("id")), ~pl.col("id").is_in(hidden.implode()))["id"]


def _alternative_ids(rows: pl.DataFrame, retired: dict[str, set[str]]) -> pl.DataFrame:
    stated = rows.filter(_PREDICATE == rdf_terms.ALTERNATIVE_ID)
    stated = stated.select(id="subject", alt_ids="object")
    replaced = pl.DataFrame(
        [(new, old) for old, heirs in retired.items() for new in heirs], stated.schema, orient="row"
    )
    return pl.concat([stated, replaced]).group_by("id").agg(pl.col("alt_ids").unique().sort())


def _graph(rows: pl.DataFrame, ids: pl.Series) -> Graph:
    # That a term is a class, or is below owl:Thing, ties it to nothing in particular.
    is_trivial = ~IS_LITERAL & is_built_in(_OBJECT) & (_PREDICATE != ontology.RANGE)
    rows = _with_stable_blanks(rows.filter(~is_trivial, _PREDICATE != rdf_terms.ALTERNATIVE_ID))
    return Graph.of(
        rows.filter(~IS_LITERAL).select(head="subject", relation="predicate", tail="object"),
        rows.filter(IS_LITERAL).select(node="subject", attribute="predicate", value="object"),
        first=ids.to_list(),
    )


def _with_stable_blanks(rows: pl.DataFrame) -> pl.DataFrame:
    """Number the blank nodes by what surrounds them, so that any syntax gives the same graph."""
    around = pl.concat(
        [
            rows.select(node="subject", way="predicate", other="object"),
            rows.filter(~IS_LITERAL).select(node="object", way="^" + _PREDICATE, other="subject"),
        ]
    )
    around = around.filter(pl.col("node").str.starts_with(BLANK)).unique(maintain_order=True)
    if around.is_empty():
        return rows
    colours = around.select(pl.col("node").unique(), colour=pl.lit(BLANK))
    for _ in range(_COLOURING_ROUNDS):
        other = pl.col("other").replace(colours["node"], colours["colour"])
        sights = around.select("node", colour=pl.concat_str("way", other).hash() // 2**24)
        colours = sights.group_by("node", maintain_order=True).agg(pl.col("colour").sum())
        colours = colours.cast(pl.String)
    return renamed_blanks(rows, colours.sort("colour", maintain_order=True)["node"])
