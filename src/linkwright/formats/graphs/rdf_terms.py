"""Which resources are classes, properties or individuals, and which are retired."""

import re

import polars as pl

from linkwright.core import ontology
from linkwright.core.ontology import CLASS, DATA_PROPERTY, INDIVIDUAL, INSTANCE_OF, OBJECT_PROPERTY
from linkwright.formats.graphs.iris import OBO, obo_iri
from linkwright.formats.graphs.rdf_statements import BLANK, IS_LITERAL
from linkwright.formats.graphs.rdf_texts import DC_TERMS, OBO_IN_OWL, SKOS_XL
from linkwright.formats.links.relations import OWL, RDF, RDFS, SKOS

_XSD = "http://www.w3.org/2001/XMLSchema#"
_BUILT_IN = (
    "^(?:" + "|".join(map(re.escape, (RDF, RDFS, OWL, _XSD, SKOS, SKOS_XL, OBO_IN_OWL))) + ")"
)
_PROPERTY = "property"
_TRAITS = "Transitive", "Symmetric", "Asymmetric", "Reflexive", "Irreflexive", "InverseFunctional"
# Where a term is declared twice, the earlier of these wins.
_DECLARED = {
    **dict.fromkeys((OWL + "Class", RDFS + "Class", SKOS + "Concept"), CLASS),
    OWL + "DatatypeProperty": DATA_PROPERTY,
    **{f"{OWL}{trait}Property": OBJECT_PROPERTY for trait in ("Object", *_TRAITS)},
    **dict.fromkeys((RDF + "Property", OWL + "FunctionalProperty"), _PROPERTY),
    **dict.fromkeys((OWL + "NamedIndividual", OWL + "Thing"), INDIVIDUAL),
}
_BETWEEN = {
    **dict.fromkeys(
        (ontology.SUBCLASS_OF, ontology.EQUIVALENT_CLASS, ontology.DISJOINT_WITH), CLASS
    ),
    ontology.INVERSE_OF: OBJECT_PROPERTY,
    ontology.SUBPROPERTY_OF: _PROPERTY,
}
_HOUSEKEEPING = (
    *(OWL + "Ontology", OWL + "AnnotationProperty", OWL + "Axiom", RDFS + "Datatype"),
    *(SKOS + "ConceptScheme", SKOS + "Collection", SKOS + "OrderedCollection", SKOS_XL + "Label"),
    *(OBO_IN_OWL + kind for kind in ("DbXref", "Subset", "SynonymType", "Synonym", "Definition")),
)
_REPLACED_BY = OBO + "IAO_0100001", DC_TERMS + "isReplacedBy", OBO_IN_OWL + "replacedBy"
ALTERNATIVE_ID = OBO_IN_OWL + "hasAlternativeId"

_SUBJECT, _PREDICATE, _OBJECT = pl.col("subject"), pl.col("predicate"), pl.col("object")
IS_TYPE = (_PREDICATE == INSTANCE_OF) & ~IS_LITERAL


def is_built_in(iri: pl.Expr) -> pl.Expr:
    """Mark the words of RDF, OWL and their kin, which are never entities."""
    return iri.str.contains(_BUILT_IN)


def is_nameable(node: pl.Expr) -> pl.Expr:
    """Mark what could be an entity."""
    return ~is_built_in(node) & ~node.str.starts_with(BLANK) & (node != "")


def housekeeping(rows: pl.DataFrame) -> pl.Series:
    """Return the resources that describe the file, such as its header and annotation properties."""
    types = rows.filter(IS_TYPE)
    terms = types.filter(_OBJECT.is_in([k for k, v in _DECLARED.items() if v != _PROPERTY]))
    found = types.filter(_OBJECT.is_in(_HOUSEKEEPING))
    return found.join(terms, on="subject", how="anti")["subject"]


def term_types(rows: pl.DataFrame) -> pl.DataFrame:
    """Return the `id` and `type` of all that is declared, or whose axioms show what it is."""
    links = rows.filter(~IS_LITERAL)
    types = links.filter(IS_TYPE)
    signatures = links.filter(_PREDICATE.is_in([ontology.DOMAIN, ontology.RANGE]))
    claims = [(types.filter(iri == _OBJECT)["subject"], kind) for iri, kind in _DECLARED.items()]
    for relation, kind in _BETWEEN.items():
        axioms = links.filter(relation == _PREDICATE)
        claims += [(axioms["subject"], kind), (axioms["object"], kind)]
    claims += [(signatures["subject"], _PROPERTY), (signatures["object"], CLASS)]
    claims.append((types.filter(~is_built_in(_OBJECT))["subject"], INDIVIDUAL))
    found = pl.concat(ids.to_frame("id").with_columns(type=pl.lit(kind)) for ids, kind in claims)
    found = found.filter(pl.col("id").is_first_distinct(), is_nameable(pl.col("id")))

    is_datatype = _OBJECT.str.starts_with(_XSD) | _OBJECT.is_in(
        [RDFS + "Literal", RDF + "langString"]
    )
    with_values = pl.concat(
        [signatures.filter(is_datatype)["subject"], rows.filter(IS_LITERAL)["predicate"].unique()]
    )
    return found.with_columns(
        type=pl.when(pl.col("type") != _PROPERTY)
        .then("type")
        .when(pl.col("id").is_in(with_values.implode()))
        .then(pl.lit(DATA_PROPERTY))
        .otherwise(pl.lit(OBJECT_PROPERTY))
    )


def retired_terms(rows: pl.DataFrame) -> dict[str, set[str]]:
    """Return each deprecated term, with the live terms that replace it."""
    flagged = (_PREDICATE == OWL + "deprecated") & _OBJECT.str.to_lowercase().is_in(["true", "1"])
    typed = IS_TYPE & _OBJECT.is_in([OWL + "DeprecatedClass", OWL + "DeprecatedProperty"])
    filed = (_PREDICATE == ontology.SUBCLASS_OF) & (_OBJECT == OBO_IN_OWL + "ObsoleteClass")
    retired = set(rows.filter(flagged | typed | filed)["subject"])
    heirs: dict[str, set[str]] = {}
    for old, _, new, _, datatype in rows.filter(_PREDICATE.is_in(_REPLACED_BY)).iter_rows():
        heirs.setdefault(old, set()).add(obo_iri(new) if datatype else new)

    def live_heirs(term: str) -> set[str]:
        found, waiting = {term}, [term]
        while waiting:
            fresh = heirs.get(waiting.pop(), set()) - found
            found |= fresh
            waiting += fresh & retired
        return found - retired

    return {term: live_heirs(term) for term in retired}
