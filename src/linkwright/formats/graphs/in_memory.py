"""The `graph=` argument, and graphs held in memory as datasets."""

import os
import sys
from collections.abc import Iterable, Mapping
from copy import copy
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import polars as pl

from linkwright.core.arrays import Mask
from linkwright.core.entities import Entities
from linkwright.core.errors import InputError, warn
from linkwright.core.graph import EDGES, LITERALS, Graph
from linkwright.core.source import EntitySource
from linkwright.formats.graphs.folders import read_graph_pair
from linkwright.formats.graphs.networks import network_entities
from linkwright.formats.graphs.triple_rows import entities_of
from linkwright.formats.graphs.triples import read_triples, triples_of
from linkwright.formats.registry import find_reader
from linkwright.formats.tables.frames import from_frame, is_frame
from linkwright.formats.tables.records import from_records
from linkwright.formats.tables.table import Table

_Target = TypeVar("_Target", bound=Entities | EntitySource)
_FORMS = "triples, a frame, a path, a Graph, or a NetworkX or RDFLib graph"


def with_graphs(source: Entities, target: _Target, graph: Any) -> tuple[Entities, _Target]:
    """Return the two sides with `graph` added to any relations of their own.

    Args:
        graph: `None`; a pair, one for each side; or one graph for both, if their ids do not
            clash. Each is `(head, relation, tail)` rows, a frame, a path, a `Graph`, or a
            NetworkX or RDFLib graph.
    """
    if graph is None:
        return source, target
    if isinstance(graph, str | os.PathLike) and Path(graph).is_dir():
        graph = read_graph_pair(graph)
    if _is_pair(graph):
        left = None if graph[0] is None else _read(graph[0], "the source's graph", source)
        right = None if graph[1] is None else _read(graph[1], "the target's graph", target)
    else:
        left, right = _divided(_read(graph, "graph", source, target), source, target)
    return _attached(source, left), _attached(target, right)


def graph_entities(obj: object, name: str) -> Entities | None:
    """Return the nodes of a `Graph`, or a NetworkX or RDFLib one; `None` for anything else."""
    if isinstance(obj, Graph):
        literals = obj.literal_table().with_columns(language=pl.lit(None, pl.String))
        return entities_of(obj.edge_table(), literals, name, obj.nodes)
    if _is_graph_of("networkx", obj):
        return network_entities(obj, name)
    if _is_graph_of("rdflib", obj):
        return _rdflib_entities(obj, name)
    return None


def _is_graph_of(library: str, obj: object) -> bool:
    return isinstance(obj, getattr(sys.modules.get(library), "Graph", ()))


def _rdflib_entities(graph: Any, name: str) -> Entities:
    from linkwright.formats.graphs.rdf import from_statements
    from linkwright.formats.graphs.rdf_statements import BLANK

    rdflib = sys.modules["rdflib"]

    def text(term: object) -> str:
        return f"{BLANK}{term}" if isinstance(term, rdflib.BNode) else str(term)

    def kind(term: Any) -> tuple[str | None, str | None]:
        if not isinstance(term, rdflib.Literal):
            return None, None
        return term.language, str(term.datatype or rdflib.XSD.string)

    statements = graph.quads() if hasattr(graph, "quads") else graph
    rows = [(text(head), text(way), text(tail), *kind(tail)) for head, way, tail, *_ in statements]
    columns = dict.fromkeys(("subject", "predicate", "object", "language", "datatype"), pl.String)
    return from_statements(pl.DataFrame(rows, columns, orient="row"), name)


def _is_pair(graph: object) -> bool:
    return isinstance(graph, list | tuple) and len(graph) == 2 and not any(map(_is_row, graph))


def _is_row(item: object) -> bool:
    """Tell one triple from a list of three."""
    if isinstance(item, Mapping) and not _is_graph_of("networkx", item):
        return True
    if not isinstance(item, list | tuple | np.ndarray) or not len(item):
        return False
    return not isinstance(item[0], list | tuple | np.ndarray | Mapping)


def _read(data: Any, name: str, *sides: Entities | EntitySource) -> Graph:
    if isinstance(data, Graph):
        graph = data
    elif is_frame(data):
        graph = Graph.of(triples_of(from_frame(data, name)))
    elif (entities := _described(data, name)) is not None:
        graph = _with_neighbours_named(entities, sides)
    else:
        graph = Graph.of(_rows(data, name))
    listed = [side for side in sides if isinstance(side, Entities) and len(side)]
    used = any(node in side.positions for side in listed for node in graph.nodes)
    if graph.nodes and len(listed) == len(sides) and not used:
        examples = f"its nodes are like {graph.nodes[0]!r}, and the ids like {listed[0].ids[0]!r}"
        raise InputError(name, f"none of its nodes is an entity: {examples}")
    return graph


def _described(data: Any, name: str) -> Entities | None:
    if isinstance(data, str | os.PathLike):
        return (find_reader(data) or read_triples)(data)
    return data if isinstance(data, Entities) else graph_entities(data, name)


def _with_neighbours_named(nodes: Entities, sides: Iterable[Entities | EntitySource]) -> Graph:
    """Keep, as literals, the labels of the nodes that are no side's entities."""
    graph = nodes.graph or Graph.of([])
    names = nodes.table.select(node="id", attribute=pl.lit("label"), value="labels")
    for side in sides:
        if isinstance(side, Entities):
            names = names.filter(~pl.col("node").is_in(side.table["id"].implode()))
    literals = pl.concat([graph.literal_table(), names.explode("value").drop_nulls()])
    return Graph.of(graph.edge_table(), literals, first=nodes.ids)


def _rows(data: Any, name: str) -> pl.DataFrame:
    if not isinstance(data, Iterable) or isinstance(data, Mapping | bytes):
        raise InputError(name, f"expected {_FORMS}, not {type(data).__name__}")
    rows = list(data)
    if rows and all(isinstance(row, Mapping) for row in rows):
        return triples_of(from_records(rows, name))
    for number, row in enumerate(rows, 1):
        if not _is_row(row) or isinstance(row, Mapping) or len(row) != len(EDGES):
            raise InputError(name, f"item {number} is not (head, relation, tail): {row!r:.80}")
    texts = [[None if cell is None else str(cell) for cell in row] for row in rows]
    return triples_of(Table(name, pl.DataFrame(texts, schema=EDGES, orient="row")))


def _divided(
    graph: Graph, source: Entities, target: Entities | EntitySource
) -> tuple[Graph | None, Graph | None]:
    """Give each side what its entities reach without passing through the other side's."""
    if target is source:
        return graph, graph
    if not isinstance(target, Entities):
        return graph, None
    nodes = pl.Series(graph.nodes, dtype=pl.String)
    left, right = (nodes.is_in(side.table["id"].implode()).to_numpy() for side in (source, target))
    if (both := left & right).any():
        cause = f"both sides have the id {graph.nodes[int(both.argmax())]!r}"
        raise InputError("graph", f"{cause}, so give a graph for each: graph=(first, second)")
    heads, _, tails = graph.triples.T
    if crossing := int((left[heads] & right[tails] | right[heads] & left[tails]).sum()):
        warn(f"graph: {crossing:,} triples from one side to the other are unused; see known=")
    reached = _reached(graph, left, right), _reached(graph, right, left)
    # A node that both sides reach is one and the same, which an equal value tells an aligner.
    common = nodes.filter(reached[0] & reached[1])
    marks = pl.DataFrame(
        dict(zip(LITERALS, (common, ["id"] * len(common), common), strict=True)), LITERALS
    )
    edges, literals = graph.edge_table(), graph.literal_table()
    owners = graph.literals["node"].to_numpy()
    first, second = (
        Graph.of(
            edges.filter(own[heads] & own[tails]), pl.concat([literals.filter(own[owners]), marks])
        )
        if own.any()
        else None
        for own in reached
    )
    return first, second


def _reached(graph: Graph, starts: Mask, barred: Mask) -> Mask:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    heads, _, tails = graph.triples.T
    free = ~(barred[heads] | barred[tails])
    edges = coo_array((np.ones(free.sum()), (heads[free], tails[free])), shape=(len(starts),) * 2)
    _, parts = connected_components(edges, directed=False)
    return np.isin(parts, parts[starts])


def _attached(side: _Target, graph: Graph | None) -> _Target:
    if graph is None:
        return side
    if not isinstance(side, Entities):
        warn("the target's graph is unused, as that target is searched and not listed")
        return side
    graphs = [graph] if side.graph is None else [side.graph, graph]
    edges = pl.concat(each.edge_table() for each in graphs)
    literals = pl.concat(each.literal_table() for each in graphs)
    joined = copy(side)
    joined.graph = Graph.of(edges, literals, first=side.ids)
    return joined
