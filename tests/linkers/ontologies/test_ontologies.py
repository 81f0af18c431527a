import numpy as np
import pytest

from linkwright.core import ontology
from linkwright.core.entities import Entities
from linkwright.core.entity import Entity
from linkwright.core.errors import LinkwrightError
from linkwright.core.graph import Graph
from linkwright.core.ontology import DISJOINT_WITH, DOMAIN, RANGE, SUBCLASS_OF
from linkwright.datasets.ontologies import load_conference
from linkwright.linkers.ontologies.linker import OntologyLinker


def side(labels, edges=(), literals=(), **kinds):
    """Terms by id, with names joined by `|`. They are classes unless `kinds` says otherwise."""
    listed = Entities.of(
        Entity(id_, names.split("|") if names else [], properties={"type": kinds.get(id_, "class")})
        for id_, names in labels.items()
    )
    graph = Graph.of(edges, literals, first=listed.ids)
    return Entities(listed.table, listed.properties, graph=graph)


def below(*pairs):
    return [(child, SUBCLASS_OF, parent) for child, parent in pairs]


def linked(source, target, known=None, **options):
    return set(OntologyLinker(**options).link(source, target, known=known).pairs())


def test_kinds_are_kept_apart():
    names = dict.fromkeys("abcd", "book review")
    kinds = ontology.CLASS, ontology.OBJECT_PROPERTY, ontology.DATA_PROPERTY, ontology.INDIVIDUAL
    source, target = (side(names, **dict(zip(ids, kinds, strict=True))) for ids in ("abcd", "dcba"))
    assert linked(source, target) == {("a", "d"), ("b", "c"), ("c", "b"), ("d", "a")}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ankle bone|astragalus", "talus|Astragalus"),
        ("Organisation", "organizations"),
        ("hasPostalCode", "postal_code"),
        ("third ventricle", "Ventricle III"),
        ("cortex of kidney", "KidneyCortex"),
    ],
)
def test_names_that_agree(one, other):
    source, target = side({"a": one, "b": "tail"}), side({"x": other, "y": "thumb"})
    assert linked(source, target) == {("a", "x")}


def test_names_that_differ_in_a_telling_word():
    source = side({"a": "left lung", "b": "rib 1", "c": "vitamin A"})
    target = side({"x": "right lung", "y": "rib 2", "z": "vitamin C"})
    assert linked(source, target) == set()


def test_the_hierarchy_tells_namesakes_apart():
    names = {"a": "animal", "d": "device", "m": "mouse", "n": "mouse"}
    source, target = side(names, below("ma", "nd")), side(names, below("na", "md"))
    assert linked(source, target) == {("a", "a"), ("d", "d"), ("m", "n"), ("n", "m")}
    blind = OntologyLinker(evidence="names").link(source, target).rematch(min_probability=0.6)
    assert set(blind.pairs()) == {("a", "a"), ("d", "d")}


def test_a_property_follows_its_domain_and_range():
    classes = {"p": "paper", "r": "review", "a": "author", "j": "referee"}
    kind = ontology.OBJECT_PROPERTY
    source = side(classes | {"w": "writtenBy"}, [("w", DOMAIN, "p"), ("w", RANGE, "a")], w=kind)
    target = side(
        classes | {"u": "writtenBy", "v": "paperWrittenBy"},
        [("u", DOMAIN, "r"), ("u", RANGE, "j"), ("v", DOMAIN, "p"), ("v", RANGE, "a")],
        u=kind,
        v=kind,
    )
    assert {pair for pair in linked(source, target) if pair[0] == "w"} == {("w", "v")}


def test_one_of_two_contradicting_links_is_dropped_unless_known():
    names = {"a": "invited talk", "b": "social event"}
    source, target = side(names, below("ab")), side(names, [("a", DISJOINT_WITH, "b")])
    for known in ("a", "a"), ("b", "b"):
        assert linked(source, target, [known]) == {known}
    assert len(linked(source, target)) == 1
    both = {("a", "a"), ("b", "b")}
    assert linked(source, target, sorted(both)) == both


def test_a_known_link_displaces_a_namesake():
    source, target = side({"a": "chair"}), side({"x": "chair", "y": "president"})
    assert linked(source, target, [("a", "y")]) == {("a", "y")}


def test_known_links_spread_through_structure_alone():
    source = side(dict.fromkeys("pqabcd", ""), below("ap", "bp", "cq", "dq"))
    target = side(dict.fromkeys("pqabcd", ""), below("aq", "bq", "cp", "dp"))
    known = [(leaf, leaf) for leaf in "abcd"]
    assert linked(source, target, known, evidence="structure") == {*known, ("p", "q"), ("q", "p")}


def test_shared_values_count_only_as_attributes():
    source = side({"a": "", "b": "left lung"}, literals=[("a", "xref", "FMA:0007088")])
    target = side({"x": "", "y": "left lung"}, literals=[("x", "code", "FMA:0007088")])
    assert linked(source, target) == {("a", "x"), ("b", "y")}
    assert linked(source, target, evidence="attributes") == {("a", "x")}
    assert linked(source, target, evidence="names") == {("b", "y")}


def test_with_nothing_to_start_from_it_says_so():
    terms = side({"a": "organ", "b": "lung"}, below("ba"))
    with pytest.raises(LinkwrightError, match="known links"):
        linked(terms, terms, evidence="structure")


def test_an_encoder_proposes_and_favours_a_paraphrase():
    class Meanings:
        def encode(self, texts):
            return np.eye(2, dtype=np.float32)[[int(t in ("place", "location")) for t in texts]]

    source, target = side({"a": "place"}), side({"x": "location", "y": "plane"})
    found = OntologyLinker(encoder=Meanings()).link(source, target).candidates
    assert target.ids[found.targets[found.scores.argmax()]] == "x"


def test_an_empty_side_gives_no_links():
    terms = side({"a": "lung"})
    assert linked(terms, terms[:0]) == linked(terms[:0], terms) == set()


def test_ids_and_row_order_do_not_matter(shared):
    data = load_conference(shared / "ontology" / "conference")["cmt-ekaw"]

    def named(pair):
        links = OntologyLinker().link(pair.source, pair.target)
        assert len(set(links.pairs()) & set(pair.gold)) > len(pair.gold) / 2
        return {
            (
                pair.source.get(x.source_id).labels[0],
                pair.target.get(x.target_id).labels[0],
            ): x.score
            for x in links
        }

    assert named(data.disguised(1)) == pytest.approx(named(data), abs=1e-4)
