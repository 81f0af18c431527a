import pytest

from linkwright.core.errors import LinkwrightWarning
from linkwright.formats import read_entities

LEXICON = """
@prefix : <http://example.org/d#> .
@prefix ontolex: <http://www.w3.org/ns/lemon/ontolex#> .
@prefix lexinfo: <http://www.lexinfo.net/ontology/3.0/lexinfo#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:e ontolex:canonicalForm [ontolex:writtenRep "bank"@en]; lexinfo:partOfSpeech lexinfo:noun;
   ontolex:sense :s1, [skos:definition "no id"] .
:s1 skos:definition [rdf:value "a slope"] .
:s2 ontolex:isSenseOf :e; ontolex:isLexicalizedSenseOf :c .
:c skos:definition "a lender"@en .
:run_verb rdfs:label "run"; ontolex:sense :s3 .
:s3 skos:definition "to hurry" .
"""


def test_each_way_to_state_a_sense(tmp_path):
    (tmp_path / "d.ttl").write_text(LEXICON)
    with pytest.warns(LinkwrightWarning, match="1 senses that are blank nodes"):
        senses = read_entities(tmp_path / "d.ttl")
    assert senses.origin.kind == "senses"
    assert [(s.id[-2:], s.labels, s.properties["pos"], s.description) for s in senses] == [
        ("s1", ["bank"], "noun", "a slope"),
        ("s2", ["bank"], "noun", "a lender"),
        ("s3", ["run"], "verb", "to hurry"),
    ]


def test_a_published_dictionary(shared):
    senses = read_entities(shared / "wsa/mwsa-ontolex/EN_KD_MWSA/left_en.nt")
    assert len(senses) == 384
    assert not senses.table["description"].has_nulls()
    assert not senses.properties["pos"].has_nulls()
