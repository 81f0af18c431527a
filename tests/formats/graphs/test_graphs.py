import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
import rdflib

from linkwright.core.entities import Entities
from linkwright.core.entity import Entity
from linkwright.core.errors import InputError, LinkwrightWarning
from linkwright.core.graph import Graph
from linkwright.core.source import EntitySource
from linkwright.formats.graphs.in_memory import graph_entities, with_graphs

ROWS = [("x:a", "x:in", "x:c"), ("x:a", "x:knows", "x:b"), ("x:b", "x:in", "x:c")]


def side(*ids):
    return Entities.of(Entity(id_, [id_.upper()]) for id_ in ids)


def edges(entities):
    return sorted(entities.graph.edge_table().rows())


def in_rdflib(rows):
    graph = rdflib.Graph()
    for row in rows:
        graph.add(tuple(map(rdflib.URIRef, row)))
    return graph


def in_file(file, line):
    file.write_text("".join(line.format(*row) for row in ROWS))
    return file


FORMS = {
    "rows": lambda _: ROWS,
    "iterator": lambda _: iter(ROWS),
    "array": lambda _: np.array(ROWS),
    "dictionaries": lambda _: [{"tail": t, "head": h, "relation": r} for h, r, t in ROWS],
    "polars": lambda _: pl.DataFrame(ROWS, orient="row"),
    "pandas": lambda _: pd.DataFrame([r[::-1] for r in ROWS], columns=["target", "rel", "source"]),
    "graph": lambda _: Graph.of(ROWS),
    "networkx": lambda _: nx.DiGraph((h, t, {"relation": r}) for h, r, t in ROWS),
    "keyed": lambda _: nx.MultiDiGraph([(h, t, r, {}) for h, r, t in ROWS]),
    "rdflib": lambda _: in_rdflib(ROWS),
    "tsv": lambda folder: in_file(folder / "g.tsv", "{}\t{}\t{}\n"),
    "nt": lambda folder: str(in_file(folder / "g.nt", "<{}> <{}> <{}> .\n")),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_gives_the_same_edges(form, tmp_path):
    given = side("x:b", "x:a")
    source, target = with_graphs(given, side("x:a"), (form(tmp_path), form(tmp_path)))
    assert edges(source) == edges(target) == ROWS
    assert source.graph.nodes[:2] == source.ids == ["x:b", "x:a"]
    assert given.graph is None
    assert edges(with_graphs(given, side("z"), form(tmp_path))[0]) == ROWS


def test_no_graph_changes_nothing():
    sides = side("a"), side("b")
    assert with_graphs(*sides, None) == with_graphs(*sides, (None, None)) == sides


def test_one_graph_is_divided_and_what_both_reach_is_marked():
    rows = [("a", "in", "Rome"), ("b", "in", "Rome"), ("a", "r", "p"), ("b", "r", "q")]
    with pytest.warns(LinkwrightWarning, match="1 triples from one side to the other"):
        source, target = with_graphs(side("a"), side("b"), [*rows, ("a", "same", "b")])
    assert (edges(source), edges(target)) == (rows[::2], rows[1::2])
    assert source.graph.values_of("Rome") == target.graph.values_of("Rome") == {"id": "Rome"}


def test_two_triples_are_not_a_pair_and_numbers_are_ids():
    source, target = with_graphs(side("1"), side("2"), [(1, "r", 3), (2, "r", 4)])
    assert (edges(source), edges(target)) == ([("1", "r", "3")], [("2", "r", "4")])


def test_a_side_keeps_its_own_relations():
    source, _ = with_graphs(graph_entities(Graph.of(ROWS[:1]), "g"), side("z"), (ROWS[1:], None))
    assert edges(source) == ROWS


def test_a_searched_target_is_left_alone():
    class Remote(EntitySource):
        search = get = None

    remote = Remote()
    source, target = with_graphs(side("x:a"), remote, ROWS)
    assert (edges(source), target) == (ROWS, remote)
    with pytest.warns(LinkwrightWarning, match="unused"):
        with_graphs(side("x:a"), remote, (ROWS, ROWS))


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        ([("a", "r", "b")], "both sides have the id 'a'"),
        ([("p", "r", "q")], "none of its nodes is an entity"),
        ([("a", "b")], r"item 1 is not \(head, relation, tail\)"),
        ([("a", None, "b")], "row 1: the relation is blank"),
        (pl.DataFrame({"a": ["a"], "b": ["b"]}), "expected head, relation and tail"),
        (7, "expected triples"),
    ],
)
def test_bad_graphs_are_refused(graph, message):
    with pytest.raises(InputError, match=message):
        with_graphs(side("a"), side("a"), graph)


def test_a_networkx_graph_is_a_dataset():
    network = nx.Graph([(1, "Old_Town")])
    network.add_node(1, name="Ada", born=1815.0, tags={"b", "a"}, died=float("nan"))
    network.add_node(2, label="Alone", description="No edges")
    nodes = graph_entities(network, "people")
    assert list(nodes) == [
        Entity("1", ["Ada"], properties={"born": "1815", "tags": ["a", "b"]}),
        Entity("Old_Town", ["Old Town"]),
        Entity("2", ["Alone"], "No edges"),
    ]
    assert edges(nodes) == [("1", "related", "Old_Town"), ("Old_Town", "related", "1")]
    with pytest.raises(InputError, match="two nodes have the id '1'"):
        graph_entities(nx.Graph([(1, "1")]), "people")


def test_an_rdflib_graph_is_a_dataset():
    graph = in_rdflib(ROWS)
    graph.add((rdflib.URIRef("x:a"), rdflib.RDFS.label, rdflib.Literal("Köln", lang="de")))
    nodes = graph_entities(graph, "places")
    assert (nodes.get("x:a").labels, nodes.origin.name) == ([("Köln", "de")], "places")
    assert edges(nodes) == ROWS


def test_other_things_are_not_graphs():
    assert graph_entities(ROWS, "rows") is None
