import json

import pytest

import linkwright as lw

X = "http://purl.obolibrary.org/obo/X_"
OBO = r"""[Term]
id: X:1
name: heart! {a=b}
def: "The \"pump\"." []
synonym: "ticker" RELATED []
synonym: "cor" EXACT []
xref: FMA:7088
alt_id: X:9
[Term]
id: X:2
name: valve
is_a: X:1
relationship: X:7 X:1
[Term]
id: X:3
is_obsolete: true
replaced_by: X:2
"""
HEART = {
    "definition": {"val": 'The "pump".'},
    "synonyms": [
        {"pred": "hasRelatedSynonym", "val": "ticker"},
        {"pred": "hasExactSynonym", "val": "cor"},
    ],
    "xrefs": [{"val": "FMA:7088"}],
    "basicPropertyValues": [{"pred": "http://example.org/oboInOwl#hasAlternativeId", "val": "X:9"}],
}
REPLACED = [{"pred": "http://purl.obolibrary.org/obo/IAO_0100001", "val": X + "2"}]
GRAPH = {
    "nodes": [
        {"id": X + "1", "lbl": "heart! {a=b}", "type": "CLASS", "meta": HEART},
        {"id": X + "2", "lbl": "valve", "type": "CLASS"},
        {"id": X + "3", "meta": {"deprecated": True, "basicPropertyValues": REPLACED}},
        {"id": X + "8", "lbl": "note", "type": "PROPERTY", "propertyType": "ANNOTATION"},
    ],
    "edges": [
        {"sub": X + "2", "pred": "is_a", "obj": X + "1"},
        {"sub": X + "2", "pred": X + "7", "obj": X + "1"},
    ],
}


def test_it_reads_as_the_same_ontology_in_obo(save):
    ours = lw.read_entities(save(json.dumps({"graphs": [GRAPH]}), "x.json"))
    theirs = lw.read_entities(save(OBO.replace("{a=b}", r"\{a=b\}"), "x.obo"))
    assert list(ours) == list(theirs) and ours[0].labels == ["heart! {a=b}", "cor", "ticker"]
    assert ours.graph.edge_table().equals(theirs.graph.edge_table())


@pytest.mark.parametrize("node", [{"lbl": "a"}, {"id": "a", "lbl": ["a"]}, 7])
def test_a_damaged_node_is_one_error(save, node):
    with pytest.raises(lw.InputError, match="not OBO Graphs JSON"):
        lw.read_entities(save(json.dumps({"graphs": [{"nodes": [node]}]}), "x.json"))
