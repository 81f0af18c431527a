"""One small ontology, written out in each syntax, against its Turtle."""

import sys

import pytest

from linkwright import InputError, LinkwrightError, LinkwrightWarning, read_entities
from linkwright.formats.graphs.rdf_statements import read_statements

TURTLE = """
@prefix : <http://example.org/body#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:partOf a owl:ObjectProperty .
:Organ a owl:Class .
:Chest a owl:Class ; owl:disjointWith :Organ .
:Heart a owl:Class ; rdfs:label "cœur (muscle"@fr ; rdfs:subClassOf :Organ ,
    [ a owl:Restriction ; owl:onProperty :partOf ; owl:someValuesFrom :Chest ] .
"""
FUNCTIONAL = """# A comment (
Prefix(:=<http://example.org/body#>)
Ontology(<http://example.org/body>
Declaration(ObjectProperty(:partOf))
Declaration(Class(:Organ)) Declaration(Class(:Chest)) Declaration(Class(:Heart))
DisjointClasses(:Chest :Organ)
AnnotationAssertion(rdfs:label :Heart "cœur (muscle"@fr)
SubClassOf(:Heart :Organ)
SubClassOf(:Heart ObjectSomeValuesFrom(:partOf :Chest))
)
"""
MANCHESTER = """Prefix: : <http://example.org/body#>
Ontology: <http://example.org/body>
ObjectProperty: partOf
Class: Organ
Class: Chest
    DisjointWith: Organ
Class: Heart
    Annotations: rdfs:label "cœur (muscle"@fr
    SubClassOf: Organ, partOf some Chest
"""
XML = """<?xml version="1.0"?>
<!DOCTYPE Ontology [<!ENTITY rdfs "http://www.w3.org/2000/01/rdf-schema#">]>
<Ontology xmlns="http://www.w3.org/2002/07/owl#" xml:base="http://example.org/body"
    ontologyIRI="http://example.org/body">
<Prefix name="" IRI="http://example.org/body#"/>
<Declaration><ObjectProperty IRI="#partOf"/></Declaration>
<Declaration><Class IRI="#Organ"/></Declaration>
<Declaration><Class IRI="#Chest"/></Declaration>
<Declaration><Class abbreviatedIRI=":Heart"/></Declaration>
<DisjointClasses><Class IRI="#Chest"/><Class IRI="#Organ"/></DisjointClasses>
<SubClassOf><Class IRI="#Heart"/><Class IRI="#Organ"/></SubClassOf>
<SubClassOf><Class IRI="#Heart"/>
  <ObjectSomeValuesFrom><ObjectProperty IRI="#partOf"/><Class IRI="#Chest"/></ObjectSomeValuesFrom>
</SubClassOf>
<AnnotationAssertion><AnnotationProperty IRI="&rdfs;label"/><IRI>#Heart</IRI>
  <Literal xml:lang="fr">cœur (muscle</Literal></AnnotationAssertion>
</Ontology>
"""


@pytest.fixture
def saved(tmp_path):
    def save(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.ofn", FUNCTIONAL, "utf-8"),
        ("a.owl", FUNCTIONAL.replace("\n", "\r\n"), "utf-16"),
        ("a.owl", FUNCTIONAL.replace("\n", "\r"), "utf-8"),
        ("a.omn", MANCHESTER, "utf-8-sig"),
        ("a.owx", XML, "utf-8"),
        ("a.xml", XML, "utf-8"),
    ],
    ids=lambda value: value[:5],
)
def test_each_syntax_reads_as_the_turtle_does(name, text, encoding, saved):
    read, expected = (
        read_entities(saved(name, text, encoding)),
        read_entities(saved("a.ttl", TURTLE)),
    )
    assert len(read) == 4
    assert list(read) == list(expected)
    assert len(read.graph.triples) == 3
    assert read.graph.edge_table().equals(expected.graph.edge_table())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FUNCTIONAL.replace("DisjointClasses", "Disjoint"), "line 6: not valid functional syntax"),
        (FUNCTIONAL.replace(":Heart :Organ", "no:Heart :Organ"), "line 8: .*undefined prefix"),
        (FUNCTIONAL + "(" * 40, "line 11: nested deeper"),
        (MANCHESTER.replace("DisjointWith:", "Disjoint:"), "line 6: not valid Manchester"),
        (MANCHESTER.replace("partOf some", "partOf some " * 50_000), "not valid Manchester"),
        (XML.replace("<Class abbr", "<Klass abbr"), "not valid OWL/XML: .*Klass"),
        (XML.removesuffix("</Ontology>\n"), "line 17: not readable as XML"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_file_is_named(text, message, saved):
    with pytest.raises(InputError, match=f"a.owl.*{message}"):
        read_entities(saved("a.owl", text))


def test_an_import_is_not_followed(saved):
    other = saved("b.ofn", "Ontology(Declaration(Class(<http://example.org/Lung>)))")
    text = FUNCTIONAL.replace("body>\n", f"body> Import(<{other.as_uri()}>)\n")
    with pytest.warns(LinkwrightWarning, match="not followed"):
        assert len(read_entities(saved("a.ofn", text))) == 4


def test_a_missing_extra_is_named(saved, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyhornedowl", None)
    with pytest.raises(LinkwrightError, match="install the 'owl' extra"):
        read_statements(saved("a.ofn", FUNCTIONAL))
