import gzip
import json
import lzma
import random

import pytest
import rdflib

from linkwright.core import ontology
from linkwright.core.errors import InputError, LinkwrightWarning
from linkwright.formats import read_entities
from linkwright.formats.graphs.fragments import readable_name
from linkwright.formats.graphs.rdf import from_statements
from linkwright.formats.graphs.rdf_statements import read_statements

EX = "http://example.org/"
PREFIXES = f"""@prefix : <{EX}> . @prefix owl: <{rdflib.OWL}> . @prefix rdfs: <{rdflib.RDFS}> .
@prefix rdf: <{rdflib.RDF}> . @prefix skos: <{rdflib.SKOS}> . @prefix xsd: <{rdflib.XSD}> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> . @prefix obo: <http://purl.obolibrary.org/obo/> .
@prefix oio: <http://www.geneontology.org/formats/oboInOwl#> .
"""
CITIES = r"""
:Q1 rdfs:label "Köln"@de, "Cologne"@en ; skos:altLabel "Cöln" ; rdfs:comment "A \"city\"\nhere"@en ;
    a :City ; :code "007" ; :in :NorthRhine ; :mayor [ :born 1956 ; :home [ :street "Ring" ] ] .
:Q2 :in :NorthRhine ; :mayor [ :born 1970 ] ; :note "_:b1" .
:Q3 rdfs:label "Alone" .
"""
XML = f'<rdf:RDF xmlns:rdf="{rdflib.RDF}" xmlns:rdfs="{rdflib.RDFS}">'


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def turtle(saved):
    return lambda text: read_entities(saved("data.ttl", PREFIXES + text))


def short(iri):
    return iri.removeprefix(EX).rpartition("#")[2]


def edges(entities):
    return {" ".join(map(short, row)) for row in entities.graph.edge_table().rows()}


def content(entities):
    return list(entities), entities.graph.edge_table().rows(), entities.graph.literal_table().rows()


def test_a_graph_gives_fields_and_edges(turtle):
    cities = turtle(CITIES)
    assert cities.origin.kind == "graph"
    assert list(map(short, cities.ids)) == ["NorthRhine", "Q1", "Q2", "Q3"]
    assert [city.labels for city in cities] == [
        ["North Rhine"],
        [("Cologne", "en"), ("Köln", "de"), "Cöln"],
        [],
        ["Alone"],
    ]
    assert cities[1].description == ('A "city"\nhere', "en")
    assert cities[1].properties == {EX + "code": "007", "type": "individual"}
    assert cities[2].properties == {EX + "note": "_:b1"}
    assert {"Q1 type City", "Q1 in NorthRhine"} < edges(cities)
    assert len(edges(cities)) == 6


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore:NTSerializer")
@pytest.mark.parametrize(
    ("syntax", "name"),
    [
        *[("nt", "a.nt"), ("nt", "a.nq"), ("trig", "a.trig"), ("turtle", "a.owl")],
        *[("xml", "a.rdf"), ("xml", "a.xml"), ("json-ld", "a.jsonld"), ("json-ld", "a.json")],
    ],
)
def test_every_syntax_gives_the_same(syntax, name, saved, turtle):
    text = rdflib.Graph().parse(data=PREFIXES + CITIES).serialize(format=syntax)
    assert content(read_entities(saved(name, text))) == content(turtle(CITIES))


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("a.ttl.gz", lambda text: gzip.compress(text.encode())),
        ("A.TTL.xz", lambda text: lzma.compress(text.encode())),
        ("a.ttl", lambda text: text.replace("\n", "\r\n").encode("utf-16")),
        ("a.ttl", lambda text: text.encode("latin-1")),
    ],
)
def test_packing_and_encoding_change_nothing(name, pack, saved, turtle):
    assert content(read_entities(saved(name, pack(PREFIXES + CITIES)))) == content(turtle(CITIES))


def test_the_order_of_statements_changes_nothing(saved):
    statements = read_statements(saved("a.ttl", PREFIXES + CITIES))
    expected = content(from_statements(statements))
    for seed in range(3):
        order = random.Random(seed).sample(range(len(statements)), len(statements))
        assert content(from_statements(statements[order])) == expected


def test_statements_agree_with_rdflib(saved):
    path = saved("a.ttl", PREFIXES + CITIES)
    statements = read_statements(path)
    assert statements.equals(read_statements(path))
    graph = rdflib.Graph().parse(path)
    assert len(statements) == len(graph)
    literals = statements.drop_nulls("datatype").select("predicate", "object", "language")
    assert set(literals.rows()) == {
        (str(p), str(o), o.language) for _, p, o in graph if isinstance(o, rdflib.Literal)
    }


def test_named_graphs_are_merged(saved):
    text = f"<{EX}a> <{EX}p> <{EX}b> <{EX}one> .\n<{EX}b> <{EX}p> <{EX}c> <{EX}two> .\n"
    assert edges(read_entities(saved("a.nq", text))) == {"a p b", "b p c"}


def test_relative_iris_do_not_depend_on_the_folder(saved):
    assert read_entities(saved("a.ttl", "<#Paris> <in> <France> .")).ids == ["#Paris", "France"]


def test_texts_held_in_resources(turtle):
    (lip,) = turtle("""
        :C1 a owl:Class ; xl:prefLabel :l1 ; oio:hasRelatedSynonym :genid7, [ rdfs:label "edge" ] ;
            oio:hasExactSynonym "labium" ; oio:hasDefinition :genid8 .
        :l1 a xl:Label ; xl:literalForm "lip"@en .
        :genid7 rdfs:label "rim" . :genid8 rdfs:label "A fold." .
        [] a owl:Axiom ; owl:annotatedSource :C1 ; oio:hasDbXref "PMID:1" .
    """)
    assert lip.labels == [("lip", "en"), "labium", "edge", "rim"]
    assert lip.description == "A fold."


def test_a_name_of_any_vocabulary_serves_only_without_a_label(turtle):
    ada, bob = turtle(':p1 :name "Ada" ; :title "Dr" . :p2 rdfs:label "Bob" ; :name "x" .')
    assert (ada.labels, ada.properties) == (["Ada"], {EX + "title": "Dr"})
    assert (bob.labels, bob.properties) == (["Bob"], {EX + "name": "x"})


def test_a_series_of_ids_gives_no_names(turtle):
    people = turtle("".join(f":Person_{n} :flew :Apollo_11 ." for n in range(12)))
    assert people.names.drop_nulls().to_list() == ["Apollo 11"]


def test_a_class_that_is_cited_stays_a_class(turtle):
    terms = turtle(':A a owl:Class ; oio:hasDbXref :B . :B a owl:Class ; rdfs:label "b" .')
    assert terms.names.to_list() == ["A", "b"]


def test_kinds_of_term(turtle):
    terms = turtle("""
        : a owl:Ontology ; rdfs:label "Header" . :note a owl:AnnotationProperty .
        :A a owl:Class ; rdfs:subClassOf owl:Thing, :B ; rdfs:seeAlso :page .
        :age a rdf:Property ; rdfs:range xsd:int . :knows rdfs:domain :A . :x a :A .
    """)
    assert terms.origin.kind == "ontology"
    assert {short(term.id): term.properties["type"] for term in terms} == {
        "A": ontology.CLASS,
        "B": ontology.CLASS,
        "age": ontology.DATA_PROPERTY,
        "knows": ontology.OBJECT_PROPERTY,
        "x": ontology.INDIVIDUAL,
    }


def test_data_with_a_small_schema_is_a_graph(turtle):
    people = "".join(f":p{n} a :Person ." for n in range(9))
    assert turtle(":Person a owl:Class ." + people).origin.kind == "graph"


@pytest.mark.parametrize(
    ("axiom", "expected"),
    [
        (":A rdfs:subClassOf [ owl:onProperty :p ; owl:someValuesFrom :B ]", {"A p B"}),
        (":A rdfs:subClassOf [ owl:onProperty :p ; owl:allValuesFrom :B ]", set()),
        (":A rdfs:subClassOf [ owl:unionOf (:B :C) ]", set()),
        (":A rdfs:subClassOf [ owl:complementOf :B ]", {"A disjointWith B"}),
        (
            ":A rdfs:subClassOf"
            " [ owl:onProperty :p ; owl:onClass :B ; owl:qualifiedCardinality 2 ],"
            " [ owl:onProperty :p ; owl:onClass :C ; owl:qualifiedCardinality 0 ]",
            {"A p B"},
        ),
        (
            ":A owl:equivalentClass"
            " [ owl:intersectionOf (:B [ owl:onProperty :p ; owl:hasValue :c ]) ]",
            {"A subClassOf B", "A p c"},
        ),
        (":A owl:equivalentClass [ owl:unionOf (:B :C) ]", {"B subClassOf A", "C subClassOf A"}),
        (
            ":A owl:disjointUnionOf (:B :C)",
            {"B subClassOf A", "C subClassOf A", "B disjointWith C"},
        ),
        (":p rdfs:domain [ owl:unionOf (:A [ owl:unionOf (:B) ]) ]", {"p domain A", "p domain B"}),
        (
            "[] a owl:AllDisjointClasses ; owl:members (:C :B :A)",
            {"A disjointWith B", "A disjointWith C", "B disjointWith C"},
        ),
        (":A skos:broader :B ; skos:narrower :C", {"A subClassOf B", "C subClassOf A"}),
        (":A :p _:l . _:l rdf:first :B ; rdf:rest _:l", {"A p B"}),
        (":A rdfs:subClassOf _:x . _:x owl:intersectionOf (_:x :B)", {"A subClassOf B"}),
    ],
)
def test_axioms_become_edges(axiom, expected, turtle):
    assert edges(turtle(axiom + " .")) == expected


def test_retired_ids_join_the_term_that_replaced_them(turtle):
    (term,) = turtle("""
        obo:X_3 a owl:Class ; oio:hasAlternativeId "X:9" .
        obo:X_2 a owl:Class ; owl:deprecated true ; obo:IAO_0100001 "X:3" .
        :old a owl:Class ; owl:deprecated true ; obo:IAO_0100001 obo:X_2 .
        :gone a owl:DeprecatedClass .
    """)
    assert term.properties["alt_ids"] == ["X:9", EX + "old", "http://purl.obolibrary.org/obo/X_2"]


def test_an_import_is_not_followed(saved, turtle):
    other = saved("other.ttl", PREFIXES + ":B a owl:Class .")
    with pytest.warns(LinkwrightWarning, match="is not followed"):
        terms = turtle(f": a owl:Ontology ; owl:imports <{other.as_uri()}> . :A a owl:Class .")
    assert terms.ids == [EX + "A"]


def test_a_context_in_another_file_is_refused(saved):
    context = saved("context.jsonld", json.dumps({"@context": {"name": EX + "name"}}))
    text = json.dumps({"@id": EX + "a", "@context": context.as_uri(), "name": "A"}, indent=1)
    with pytest.raises(InputError, match=r"line 3: the context .*context\.jsonld.* never fetched"):
        read_entities(saved("a.jsonld", text))


def test_only_the_files_own_xml_entities_are_expanded(saved):
    body = f'{XML}<rdf:Description rdf:about="&ex;a"><rdfs:label>&x;</rdfs:label></rdf:Description>'
    text = f"<!DOCTYPE rdf:RDF [<!ENTITY ex '{EX}'> <!ENTITY x %s>]>\n{body}</rdf:RDF>"
    (entity,) = read_entities(saved("a.rdf", text % "'Lip'"))
    assert (entity.id, entity.labels) == (EX + "a", ["Lip"])
    with pytest.raises(InputError, match="line 2"):
        read_entities(saved("a.rdf", text % f"SYSTEM '{saved('x.txt', 'Lip').as_uri()}'"))


def test_an_untidy_iri_is_kept_with_a_warning(saved):
    with pytest.warns(LinkwrightWarning, match="line 1: .* kept as written"):
        assert EX + "a b" in read_entities(saved("a.nt", f"<{EX}a b> <{EX}p> <{EX}c> .")).ids


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.nt", "", "a.nt: the file holds no triples"),
        ("a.nt", "<a:a> <a:p> <a:b> .\n<a:a> <a:p> .\n", "a.nt, line 2: not valid"),
        ("a.nt", "<a:a> <a:p> <a:b .\n<a:a> <a:p> <a:c> .\n", "a.nt, line [12]: not valid"),
        ("a.ttl", "\n\nex:a ex:p 1 .", "line 3: .*prefix ex:"),
        ("a.ttl", "[] <a:p> 1 .", "nothing in it has an IRI"),
        ("a.rdf", f'{XML}\n<rdf:Description rdf:about="a:a"/>\n', "line 3: not readable as XML"),
        ("a.rdf", f'{XML}\n\n<rdf:Description rdf:ID="1 a"/>\n</rdf:RDF>', "line 3: .*rdf:ID"),
        ("a.rdf", f'<!DOCTYPE a>\n{XML}\n<rdfs:Class rdf:ID="1"/>\n</rdf:RDF>', "line 3: .*rdf:ID"),
        ("a.rdf", "<!DOCTYPE html><html></html>", "a web page"),
        ("a.jsonld", '{"@id": "a:a",\n"a:p": }', "line 2: not valid JSON-LD"),
    ],
)
def test_bad_files_are_named(name, text, message, saved):
    with pytest.raises(InputError, match=message):
        read_entities(saved(name, text))


def test_plain_json_stays_a_table(saved):
    assert read_entities(saved("a.json", '[{"id": "a", "name": "Lip"}]')).origin.kind == "table"


def test_columns_asked_of_a_graph_give_a_warning(saved):
    with pytest.warns(LinkwrightWarning, match="has no columns"):
        read_entities(saved("a.ttl", PREFIXES + CITIES), id_column="code")


def test_conference_has_its_published_number_of_classes(shared):
    folder = shared / "ontology" / "conference" / "ontologies"
    for name, classes in {"cmt": 29, "edas": 103, "iasted": 140}.items():
        terms = read_entities(folder / f"{name}.owl")
        assert terms.origin.kind == "ontology"
        assert (terms.properties["type"] == ontology.CLASS).sum() == classes


@pytest.mark.parametrize(
    ("id_", "name"),
    [
        (EX + "conf#hasPCMember", "has PC Member"),
        (EX + "resource/S%C3%A3o_Paulo", "São Paulo"),
        (EX + "resource/AC/DC", "AC/DC"),
        (EX + "resource/北京", "北京"),
        (EX + "Paul_McCartney/", "Paul McCartney"),
        (EX + "people/ada#me", "ada"),
        ("dbr:Apollo_11", "Apollo 11"),
        ("Decade", "Decade"),
        *((EX + code, None) for code in ("", "Q42", "E473972", "a#MA_0000001", "a#NCI_C12219")),
        *((code, None) for code in ("GO:0008150", "17", "item_7", "m.0abc1", "/m/0abc", "_:node")),
        ("http://purl.obolibrary.org/obo/NCBITaxon_9606", None),
        ("urn:uuid:123e4567-e89b-12d3-a456-426614174000", None),
    ],
)
def test_readable_names(id_, name):
    assert readable_name(id_) == name
