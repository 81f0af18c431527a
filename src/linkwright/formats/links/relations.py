"""What a link can say of its two ends, and the predicates that say it."""

EXACT, BROADER, NARROWER = "exact", "broader", "narrower"
UNSURE = "?"  # a reference's pair that counts neither for nor against a system
CANDIDATE = "candidate"  # ranked, not decided
INCOMPATIBLE = "incompatible"
NEGATED = "negated"
OTHER = "other"

OWL = "http://www.w3.org/2002/07/owl#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SAME_AS = OWL + "sameAs"

# As in SKOS, the word describes the target: `broader` says that the target is broader.
PREDICATES = {
    EXACT: SKOS + "exactMatch",
    "close": SKOS + "closeMatch",
    BROADER: SKOS + "broadMatch",
    NARROWER: SKOS + "narrowMatch",
    "related": SKOS + "relatedMatch",
    CANDIDATE: RDFS + "seeAlso",
}
RELATION_OF = {predicate: relation for relation, predicate in PREDICATES.items()} | {
    SAME_AS: EXACT,
    OWL + "equivalentClass": EXACT,
    OWL + "equivalentProperty": EXACT,
    RDFS + "subClassOf": "broader",
    RDFS + "subPropertyOf": "broader",
    OWL + "differentFrom": INCOMPATIBLE,
    OWL + "disjointWith": INCOMPATIBLE,
}
RELATIONS = (*PREDICATES, UNSURE, INCOMPATIBLE, NEGATED, OTHER)

# How two dictionaries' senses can be linked, and the word for a pair that is not.
SENSE_RELATIONS = (EXACT, "broader", "narrower", "related")
NONE = "none"
