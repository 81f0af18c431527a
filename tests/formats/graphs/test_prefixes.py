import json

import pytest

import linkwright as lw

OBO = """idspace: EFO http://www.ebi.ac.uk/efo/EFO_
idspace: my https://example.org/terms#
[Term]
id: EFO:0000001
name: cataract
[Term]
id: my:fever
name: fever
[Term]
id: MESH:D003371
name: cough
[Term]
id: UNHEARD:1
name: rash
"""
IRIS = {
    "EFO:0000001": "http://www.ebi.ac.uk/efo/EFO_0000001",
    "my:fever": "https://example.org/terms#fever",
    "MESH:D003371": "http://identifiers.org/mesh/D003371",
    "UNHEARD:1": "http://purl.obolibrary.org/obo/UNHEARD_1",
}
TERMS = "id,name\nOMIM:116200,cataract\nHP:0001945,fever\nSKU:12,cough\nQ90,rash\n"


@pytest.fixture
def sides(save):
    return save(TERMS), save(OBO, "kb.obo")


def test_the_file_s_own_prefixes_come_first_and_none_is_invented(sides, tmp_path):
    lw.write_links(lw.link(*sides, method="exact"), path := tmp_path / "links.nt")
    sources, _, targets, _ = zip(*map(str.split, path.read_text().splitlines()), strict=True)
    assert targets == tuple(f"<{iri}>" for iri in IRIS.values())
    assert sources == (
        "<http://identifiers.org/mim/116200>",
        "<http://purl.obolibrary.org/obo/HP_0001945>",
        "<urn:linkwright:source:SKU%3A12>",
        "<urn:linkwright:source:Q90>",
    )


@pytest.mark.parametrize("suffix", [".sssom.tsv", ".rdf", ".ttl"])
def test_they_read_back_as_the_same_ids(sides, tmp_path, suffix):
    links = lw.link(*sides, method="exact")
    lw.write_links(links, path := tmp_path / f"links{suffix}")
    assert lw.link(*sides, method="exact", rejected=path).pairs() == []
    if suffix == ".sssom.tsv":
        assert lw.read_links(path).select("source_id", "target_id").rows() == links.pairs()
        assert "EFO: http://www.ebi.ac.uk/efo/EFO_\n" in path.read_text()


def test_an_address_that_was_invented_once_is_still_the_same_id(save, cli):
    def triple(iri, name):
        return save(
            f"<urn:linkwright:source:a> <http://www.w3.org/2002/07/owl#sameAs> <{iri}> .", name
        )

    old = triple("http://purl.obolibrary.org/obo/MESH_D003371", "old.nt")
    new, table = triple(IRIS["MESH:D003371"], "new.nt"), save("source_id,target_id\na,MESH:D003371")
    for pair in (old, new), (new, old), (old, table), (new, table), (table, new):
        assert json.loads(cli("eval", *pair, "--json").out)["metrics"]["f1"] == 1
