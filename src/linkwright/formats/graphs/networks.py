"""NetworkX graphs, read through their methods so that the library is never imported."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import polars as pl

from linkwright.core.entities import Entities
from linkwright.core.errors import InputError
from linkwright.core.graph import EDGES, LITERALS
from linkwright.formats.graphs.triple_rows import entities_of
from linkwright.formats.tables.records import scalar_text

_RELATION_KEYS = ("relation", "predicate", "rel", "type", "label")
_UNNAMED = "related"


def network_entities(network: Any, name: str) -> Entities:
    """Make an entity of each node. Its attributes give labels, a description and literals."""
    ids = {node: str(node) for node in network.nodes}
    if clashes := [id_ for id_, count in Counter(ids.values()).items() if count > 1]:
        raise InputError(name, f"two nodes have the id {clashes[0]!r}, once they are read as text")
    if network.is_multigraph():
        ties = network.edges(keys=True, data=True)
    else:
        ties = ((head, tail, None, data) for head, tail, data in network.edges(data=True))
    edges = [(ids[head], _relation(data, key), ids[tail]) for head, tail, key, data in ties]
    if not network.is_directed():
        edges += [edge[::-1] for edge in edges]
    literals = [
        (ids[node], str(attribute), text, None)
        for node, data in network.nodes(data=True)
        for attribute, value in data.items()
        for text in _texts(value)
        if text
    ]
    return entities_of(
        pl.DataFrame(edges, schema=EDGES, orient="row"),
        pl.DataFrame(literals, schema=LITERALS | {"language": pl.String}, orient="row"),
        name,
        ids.values(),
    )


def _relation(data: Mapping[str, Any], key: object) -> str:
    named = (str(data[word]) for word in _RELATION_KEYS if data.get(word) is not None)
    return next(named, key if isinstance(key, str) else _UNNAMED)


def _texts(value: Any) -> list[str | None]:
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    values = value if isinstance(value, list | tuple) else [value]
    return [scalar_text(item) for item in values if item == item]  # NaN is a missing value
