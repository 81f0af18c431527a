import lzma

import pytest

from linkwright.core import ontology
from linkwright.core.errors import InputError
from linkwright.formats.graphs.obo import read_obo

OBO = r"""format-version: 1.2
import: elsewhere.obo
! A comment.

[Term]
id: X:1 ! heart
name: heart\, whole {source="me"} ! and a comment
def: "A \"pump\"! With\nchambers." [PMID:1]
synonym: "organ" BROAD []
synonym: "cor" EXACT latin [X:me] {note="x"}
synonym: "ticker" []
exact_synonym: "cardiac \
organ" []
alt_id: X:01
xref: UMLS:C1 "Heart"
is_a: X:2 {is_inferred="true"} ! organ
relationship: part_of X:3 ! body
disjoint_from: X:3
property_value: mass "300" xsd:integer

[Term]
id: X:2
name: organ {1}
intersection_of: X:4
intersection_of: part_of X:3

[Term]
id: X:8
is_obsolete: true
replaced_by: X:1

[Term]
id: X:9
alt_id: X:09
is_obsolete: true
replaced_by: X:8
replaced_by: X:9

[Typedef]
id: part_of
is_a: overlaps
inverse_of: has_part
domain: X:2

[Instance]
id: X:7
name: my heart
instance_of: X:1

[Term]
id: X:2
synonym: "viscus" NARROW []
"""


def read(tmp_path, text, encoding="utf-8"):
    (file := tmp_path / "x.obo").write_bytes(text.encode(encoding))
    return read_obo(file)


def test_names_synonyms_and_definitions(tmp_path):
    terms = read(tmp_path, OBO)
    assert terms.origin.kind == "ontology"
    assert {term.id: (term.properties["type"], term.labels) for term in terms} == {
        "X:1": ("class", ["heart, whole", "cor", "cardiac organ", "ticker", "organ"]),
        "X:2": ("class", ["organ {1}", "viscus"]),
        "part_of": ("object property", ["part of"]),
        "X:7": ("individual", ["my heart"]),
    }
    assert terms[0].description == 'A "pump"! With\nchambers.'
    assert terms[0].properties == {
        "type": "class",
        "alt_ids": ["X:01", "X:8", "X:9", "X:09"],
        "broad_synonym": "organ",
        "related_synonym": "ticker",
        "xref": "UMLS:C1",
        "mass": "300",
    }


def test_relations(tmp_path):
    assert set(read(tmp_path, OBO).graph.edge_table().rows()) == {
        ("X:1", ontology.SUBCLASS_OF, "X:2"),
        ("X:1", "part_of", "X:3"),
        ("X:1", ontology.DISJOINT_WITH, "X:3"),
        ("X:2", ontology.SUBCLASS_OF, "X:4"),
        ("X:2", "part_of", "X:3"),
        ("part_of", ontology.SUBPROPERTY_OF, "overlaps"),
        ("part_of", ontology.INVERSE_OF, "has_part"),
        ("part_of", ontology.DOMAIN, "X:2"),
        ("X:7", ontology.INSTANCE_OF, "X:1"),
    }


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    assert list(read(tmp_path, OBO.replace("\n", "\r\n"), "utf-16")) == list(read(tmp_path, OBO))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[Term]\nid: X:1\n\n[Term]\nname: a\n", r"line 4: a \[Term\] needs one id"),
        ("[Term]\nid: X:1\njust words\n", "line 3: expected `tag: value`"),
        ('[Term]\nid: X:1\ndef: "open\n', "line 3: expected text in double quotes"),
        ("[Term]\nid: X:1\nrelationship: part_of\n", "line 3: this relationship names no term"),
        ("format-version: 1.2\n", r"there is no \[Term\]"),
    ],
)
def test_bad_files_are_located(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_the_human_phenotype_ontology_agrees_with_a_count_of_its_lines(shared):
    file = shared / "el/gsc-plus/hp.obo.xz"
    raw, terms = lzma.decompress(file.read_bytes()), read_obo(file)
    assert len(terms) == raw.count(b"\nid: ") - raw.count(b"\nis_obsolete: true")
    assert len(terms.graph.triples) == raw.count(b"\nis_a: ")
    assert terms.get("HP:0000118").labels[0] == "Phenotypic abnormality"
