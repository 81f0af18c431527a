"""One graph as the sparse arrays that alignment needs."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array

from linkwright.core.arrays import Floats, Ints
from linkwright.core.entities import Entities
from linkwright.core.graph import LITERALS, Graph
from linkwright.core.ontology import INSTANCE_OF
from linkwright.kernels.record_vectors import MAX_CELL_CHARS
from linkwright.kernels.sparse_rows import sparse
from linkwright.linkers.tables.comparators import literal_keys
from linkwright.text.normalise import words

_NOT_EVIDENCE = ("type", "alt_ids", "prior")
CROWD = 5  # a fan of more nodes than this singles none of them out


class Side:
    """A graph with an edge each way for every triple, and a node for each literal value.

    Nodes are the entities, then the other nodes, then the values. A *fan* is the set of nodes
    that one relation ties to one node, such as everyone born in one town: the smaller it is, the
    more it says of its members.

    Attributes:
        things: The number of nodes that are not values.
        ids: The id of each of those.
        relation_names: Of relations, then attributes. Their inverses have the codes after them.
        values: The text of each value node: one spelling for each date, number and amount.
        literals: `node` and `value` of each literal.
        nodes: With `relations` and `neighbours`, the edges, sorted by `keys`.
        classified: Marks the edges from an instance to its class.
        shares: Parallel edges share a weight of 1.
        members: Nodes by the fans that they are in.
        bare: Marks the nodes with no edge but to their classes.
        crowded: Marks the nodes with no edge but those that a crowd has.
    """

    def __init__(self, entities: Entities, *, structure: bool, attributes: bool) -> None:
        graph = _graph(entities, structure=structure, attributes=attributes)
        self.ids, self.things = graph.nodes, len(graph.nodes)
        self.literals = graph.literals.with_columns(
            value=words(literal_keys(graph.literals["value"].str.head(MAX_CELL_CHARS)))
        ).filter(pl.col("value") != "")
        self.values = self.literals["value"].unique().sort()
        self.size = self.things + len(self.values)

        self.relation_names = [*graph.relations, *self.literals["attribute"].unique().sort()]
        codes = self.literals.select("node", pl.col("attribute", "value").rank("dense") - 1)
        shifts = np.array([0, len(graph.relations), self.things])
        triples = np.vstack([graph.triples, codes.unique().to_numpy().astype(np.int64) + shifts])
        heads, kinds, tails = triples[triples[:, 0] != triples[:, 2]].T
        forward = int(kinds.max(initial=0)) + 1
        self.relation_count = 2 * forward
        edges = np.array([[heads, tails], [kinds, kinds + forward], [tails, heads]]).reshape(3, -1)
        self.nodes, self.relations, self.neighbours = edges[:, np.lexsort(edges[[1, 2, 0]])]
        types = [code for code, name in enumerate(graph.relations) if name == INSTANCE_OF]
        self.classified = np.isin(self.relations, types)
        self.keys = self.nodes * self.size + self.neighbours
        _, pair, parallel = np.unique(self.keys, return_inverse=True, return_counts=True)
        self.shares = 1 / parallel[pair]

        self.fan_keys, fans, self.fan_sizes = np.unique(
            self.neighbours * self.relation_count + self.relations,
            return_inverse=True,
            return_counts=True,
        )
        self.fan_hubs, self.fan_relations = np.divmod(self.fan_keys, self.relation_count)
        self.members = sparse(self.shares**0.5, self.nodes, fans, (self.size, len(self.fan_keys)))
        self.adjacent = self.weighted(np.ones(len(self.keys)))
        self.degrees = self.adjacent.sum(axis=1)
        self.edge_rarity = self.rarity(self.fan_sizes)[fans]
        self.bare, self.crowded = (
            np.bincount(self.nodes[~edges], minlength=self.size) == 0
            for edges in (self.classified, self.fan_sizes[fans] > CROWD)
        )

        shape = self.size, self.relation_count
        self.profile = sparse(np.ones(len(self.keys)), self.nodes, self.relations, shape)
        self.profile.data = 1 + np.log(self.profile.data)
        self.relation_rarity = self.rarity(np.bincount(self.profile.indices, minlength=shape[1]))

        damping = diags_array(np.maximum(self.degrees, 1) ** -0.5)
        self._step = csr_array(self.adjacent @ damping, dtype=np.float32)
        self._echo = self._step.multiply(self._step.T).sum(axis=1)

    def weighted(self, weights: Floats) -> csr_array:
        """Return nodes by neighbours, given a weight for each edge."""
        return sparse(self.shares * weights, self.nodes, self.neighbours, (self.size, self.size))

    def rarity(self, counts: Ints | Floats) -> Floats:
        """Return about 1 for what one node has, and about 0 for what all have."""
        return np.asarray(np.log1p(self.size / np.maximum(counts, 1)) / np.log(self.size + 2))

    def one_hop(self, labels: Floats) -> Floats:
        """Gather the neighbours' labels, those of hubs counting less."""
        return np.asarray(self._step @ labels)

    def two_hops(self, labels: Floats) -> Floats:
        """Gather the labels that lie two edges away, less each node's own coming back."""
        return np.asarray(self.one_hop(self.one_hop(labels)) - self._echo[:, None] * labels)


def _graph(entities: Entities, *, structure: bool, attributes: bool) -> Graph:
    graph = entities.graph or Graph.of([])
    literals = [pl.DataFrame(schema=LITERALS)]
    if attributes:
        literals.append(graph.literal_table())
        for column in entities.table["description"], *entities.properties:
            if column.name not in _NOT_EVIDENCE:
                cells = pl.select(
                    node=entities.table["id"], attribute=pl.lit(column.name), value=column
                )
                cells = cells.explode("value") if column.dtype == pl.List else cells
                literals.append(cells.drop_nulls())
    edges = graph.edge_table() if structure else ()
    return Graph.of(edges, pl.concat(literals), first=entities.ids)
