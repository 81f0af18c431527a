"""The words in which every reader describes an ontology."""

# Values of the `type` property.
CLASS = "class"
OBJECT_PROPERTY = "object property"
DATA_PROPERTY = "data property"
INDIVIDUAL = "individual"

# Relations of the graph. OBO's `is_a` and SKOS's `broader` are read as `SUBCLASS_OF`.
_RDFS, _OWL = "http://www.w3.org/2000/01/rdf-schema#", "http://www.w3.org/2002/07/owl#"
INSTANCE_OF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
SUBCLASS_OF = _RDFS + "subClassOf"
SUBPROPERTY_OF = _RDFS + "subPropertyOf"
DOMAIN = _RDFS + "domain"
RANGE = _RDFS + "range"
DISJOINT_WITH = _OWL + "disjointWith"
EQUIVALENT_CLASS = _OWL + "equivalentClass"
INVERSE_OF = _OWL + "inverseOf"

# Attributes that repeat a synonym which is not exact, and so tell its scope.
SYNONYM_SCOPES = ("related_synonym", "narrow_synonym", "broad_synonym")
