"""Name vectors refined through the dual relation graph.

Wu, Liu, Feng, Wang, Yan and Zhao 2019, "Relation-Aware Entity Alignment for Heterogeneous
Knowledge Graphs". Unlike theirs, the name vectors stay fixed and the loss is a sampled softmax, so
a few dozen steps are enough.
"""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional

from linkwright.core.arrays import Floats, Ints
from linkwright.kernels.groups import best_per_group, distinct
from linkwright.linkers.embedding.network import Network
from linkwright.linkers.embedding.options import Contrast
from linkwright.linkers.embedding.problem import Problem

# The paper's shares of the neighbours in each round of attention.
_MIXES = (0.1, 0.3)
_LAYERS = 2
# A relation's vector only ever yields attention scores, which need few dimensions.
_RELATION_DIMENSIONS = 16
# The strongest overlaps of a relation. All of them would be quadratic in the relations.
_MOST_OVERLAPS = 32
_ATTENTION_PACE = 10.0  # Adam moves all weights alike, and these have further to go than the gates


class _Edges(nn.Module):
    """Weighted edges, by the row that they lead to."""

    rows: Tensor
    columns: Tensor
    starts: Tensor
    values: Tensor

    def __init__(self, rows: Ints, columns: Ints, values: Floats | Ints, size: int) -> None:
        super().__init__()
        order = np.argsort(rows, kind="stable")
        parts = {"rows": rows[order], "columns": columns[order]}
        parts["starts"] = np.searchsorted(parts["rows"], np.arange(size))
        for name, part in parts.items():
            self.register_buffer(name, torch.tensor(part).long(), persistent=False)
        self.register_buffer("values", torch.tensor(values[order]), persistent=False)

    def forward(self, vectors: Tensor, weights: Tensor | None = None) -> Tensor:
        """Sum each row's neighbours, by these weights or else by the edges' own."""
        weights = self.values.float() if weights is None else weights
        return functional.embedding_bag(
            self.columns, vectors, self.starts, mode="sum", per_sample_weights=weights
        )

    def attend(self, vectors: Tensor, scores: Tensor) -> Tensor:
        """Average each row's neighbours, by the softmax of a score for each edge."""
        weights = functional.leaky_relu(scores, 0.2).clamp(-20, 20).exp()
        totals = weights.new_zeros(len(self.starts)).index_add(0, self.rows, weights)
        return self.forward(vectors, weights / totals.index_select(0, self.rows))


class _Interaction(nn.Module):
    """One round: relations attend to like relations, and then score the edges between entities."""

    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.project = nn.Linear(dimensions, _RELATION_DIMENSIONS, bias=False)
        nn.init.normal_(self.project.weight)
        self.dual = nn.Parameter(torch.zeros(2 * _RELATION_DIMENSIONS, 2))
        self.primal = nn.Parameter(torch.zeros(2 * _RELATION_DIMENSIONS, 2))

    def forward(self, nodes: Tensor, ends: _Edges, dual: _Edges, primal: _Edges) -> Tensor:
        # The mean of a relation's heads, beside the mean of its tails.
        relations = ends(self.project(nodes)).reshape(-1, 2 * _RELATION_DIMENSIONS)
        own, other = (relations @ (_ATTENTION_PACE * self.dual)).T
        scores = own.index_select(0, dual.rows) + other.index_select(0, dual.columns)
        relations = relations + dual.attend(relations, dual.values.float() * scores).relu()
        # One score for following a relation, and one for going against it.
        kinds = (relations @ (_ATTENTION_PACE * self.primal)).flatten()
        return primal.attend(nodes, kinds.index_select(0, primal.values))


class RdgcnNetwork(Network):
    """Two rounds of attention between relations and entities, then a GCN with highway gates."""

    names: Tensor

    def __init__(self, problem: Problem, contrast: Contrast) -> None:
        super().__init__(problem.seed_nodes, contrast, "RDGCN")
        assert problem.names is not None
        size, dimensions = problem.names.shape
        self.spans = (0, problem.offset), (problem.offset, size)
        self.register_buffer("names", torch.tensor(problem.names), persistent=False)
        heads, relations, tails = problem.triples.T
        members = [_members(relations, ends, size) for ends in (heads, tails)]
        self.ends, self.dual = _ends(members), _dual(members)
        nodes, others = np.append(heads, tails), np.append(tails, heads)
        self.primal = _Edges(nodes, others, np.append(2 * relations, 2 * relations + 1), size)
        self.adjacency = _adjacency(nodes, others, size)
        self.rounds = nn.ModuleList(_Interaction(dimensions) for _ in _MIXES)
        self.scales = nn.Parameter(torch.ones(_LAYERS, dimensions))
        self.gates = nn.ModuleList(nn.Linear(dimensions, dimensions) for _ in range(_LAYERS))
        for weight in self.gates.parameters():
            nn.init.zeros_(weight)

    def nodes(self) -> Tensor:
        hidden = self.names
        for mix, interaction in zip(_MIXES, self.rounds, strict=True):
            hidden = self.names + mix * interaction(hidden, self.ends, self.dual, self.primal)
        for scale, gate in zip(self.scales, self.gates, strict=True):
            hidden = torch.lerp(hidden, self.adjacency(hidden) * scale, gate(hidden).sigmoid())
        return hidden

    def loss(self, examples: Tensor) -> Tensor:
        return self.alignment_loss(self.nodes(), examples, self.spans)


def _members(relations: Ints, ends: Ints, size: int) -> csr_array:
    """Mark the nodes at one end of each relation."""
    shape = int(relations.max()) + 1, size
    return csr_array((np.ones(len(ends)), (relations, ends)), shape).sign()


def _ends(members: list[csr_array]) -> _Edges:
    """Return edges that average each relation's heads into one row, and its tails into the next."""
    heads, tails = (side.tocoo() for side in members)
    rows = np.append(2 * heads.row, 2 * tails.row + 1)
    shares = 1 / np.bincount(rows)[rows]
    return _Edges(rows, np.append(heads.col, tails.col), shares, 2 * heads.shape[0])


def _dual(members: list[csr_array]) -> _Edges:
    """Join relations by the Jaccard overlap of their heads, plus that of their tails."""
    overlaps = []
    for side in members:
        shared, sizes = (side @ side.T).tocoo(), np.diff(side.indptr)
        shared.data /= sizes[shared.row] + sizes[shared.col] - shared.data
        overlaps.append(shared)
    both = (overlaps[0] + overlaps[1]).tocoo()
    kept = best_per_group(both.row, both.data, both.col, _MOST_OVERLAPS)
    return _Edges(both.row[kept], both.col[kept], both.data[kept], both.shape[0])


def _adjacency(nodes: Ints, others: Ints, size: int) -> _Edges:
    """Return each distinct edge, and a loop at each node, normalised by both ends' degrees."""
    keys = distinct(np.append(nodes * size + others, np.arange(size) * (size + 1)))
    rows, columns = np.divmod(keys, size)
    degrees = np.bincount(rows)
    return _Edges(rows, columns, 1 / np.sqrt(degrees[rows] * degrees[columns]), size)
