from linkwright import Entity
from linkwright.core.entities import Entities
from linkwright.core.graph import Graph
from linkwright.linkers.ontologies.structure import Neighbours


def ancestors(spokes):
    edges = [(f"in{n}", "near", "hub") for n in range(spokes)]
    edges += [("hub", "near", f"out{n}") for n in range(spokes)]
    graph = Graph.of(edges)
    side = Entities.of([Entity(node, [node]) for node in graph.nodes])
    return Neighbours.of(Entities(side.table, graph=graph)).kinds["ancestors"]


def test_walks_pass_through_a_small_node_but_not_through_a_hub():
    assert ancestors(5).nnz == 2 * 5 + 5 * 5
    assert ancestors(500).nnz == 2 * 500
