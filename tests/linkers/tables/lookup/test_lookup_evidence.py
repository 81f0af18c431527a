"""What the lookup method says of its pairs."""

import pytest

from linkwright import Entity
from linkwright.linkers.mentions import MentionLinker
from linkwright.linkers.tables.lookup.linker import LookupLinker

TARGET = [
    Entity("C1", ["Köln", "Cologne"], properties={"country": "Germany"}),
    Entity("C2", ["Cologne"], properties={"country": "United States"}),
    Entity("K1", ["Norvik Kettle NK-1700"]),
    Entity("K2", ["Norvik Kettle NK-1000"]),
    Entity("M1", ["Paracetamol 1000mg"]),
    Entity("B1", ["Acme Bakery 560034"]),
    *(Entity(f"S{n}", ["Springfield"], properties={"country": f"Land {n}"}) for n in range(15)),
]
SOURCE = [
    Entity("town", ["Rhine city", "cologne"], properties={"country": "Germany", "mayor": "Ida"}),
    Entity("kettle", ["kettle NK1700"]),
    Entity("by-id", ["C2"]),
    Entity("nameless", [], properties={"country": "Germany"}),
    Entity("namesake", ["Springfield"], properties={"country": "Land 7"}),
    Entity("pill", ["Aspirin 1000mg"]),
    Entity("firm", ["Zeta Motors 560034"]),
]


@pytest.fixture(scope="module", params=["table", "vocabulary"])
def links(request):
    names = MentionLinker(encoder="none") if request.param == "vocabulary" else None
    return LookupLinker(names).link(SOURCE, TARGET)


def details(why):
    return {piece.name: piece.detail for piece in why.evidence}


def test_the_evidence_adds_up_to_every_score(links):
    explained = [links.explain(id_, each) for id_, found in links.rankings() for each in found]
    assert len(explained) > 15
    for why in explained:
        assert why.base + sum(p.amount for p in why.evidence) == pytest.approx(why.score, abs=1e-5)


def test_properties_count_for_and_against(links):
    agrees, differs = (links.explain("namesake", id_) for id_ in ("S7", "S8"))
    assert details(agrees)["country"] == '"Land 7" = "Land 7"'
    assert (differs.evidence[-1].name, differs.evidence[-1].amount < -1) == ("country", True)
    assert [each.target_id for each in links if each.source_id == "namesake"] == ["S7"]
    assert details(differs)["name"] == '"Springfield" = "Springfield"'


def test_an_id_or_a_property_alone_is_the_whole_evidence(links):
    assert list(details(links.explain("by-id"))) == ["id"]
    assert list(details(links.explain("nameless"))) == ["country"]


def test_the_names_and_codes_that_were_compared_are_shown():
    links = LookupLinker().link(SOURCE, TARGET)
    assert details(links.explain("town"))["name"] == '"cologne" vs "Cologne"'
    assert "mayor" not in details(links.explain("town"))
    right, wrong = (links.explain("kettle", id_) for id_ in ("K1", "K2"))
    assert details(right)["codes"] == '"nk1700" = "nk1700"'
    assert sum(p.amount for p in wrong.evidence if p.name in ("codes", "numbers")) < 0


def test_a_shared_quantity_or_postcode_makes_no_link(links):
    assert {"pill", "firm"} <= set(links.unmatched)
