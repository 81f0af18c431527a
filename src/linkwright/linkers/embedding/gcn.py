"""A graph convolutional network after the structure channel of GCN-Align.

Wang, Lv, Lan and Zhang 2018, "Cross-lingual knowledge graph alignment via graph convolutional
networks". Unlike theirs, only seeds have features, the relations' weights are learned, and the
loss is a sampled softmax: a free vector for every node learns the seeds by heart.
"""

from dataclasses import replace

import numpy as np
import torch
from torch.nn import functional

from linkwright.core.arrays import Floats, Ints
from linkwright.linkers.embedding.network import Network
from linkwright.linkers.embedding.options import Contrast
from linkwright.linkers.embedding.problem import Problem

_LEAST_WEIGHT = 0.3
_FEWEST_BATCHES = 4  # a batch's own seeds are hidden, so most must lie outside it
_RELATION_PACE = 5.0  # Adam moves all weights alike, and these have further to go than features


class GcnNetwork(Network):
    """Spreads each seed's learned vector through both graphs, from its two ends."""

    neighbours: torch.Tensor
    starts: torch.Tensor
    kinds: torch.Tensor
    weights: torch.Tensor

    def __init__(self, problem: Problem, contrast: Contrast, dimensions: int, layers: int) -> None:
        seeds, size = problem.seed_nodes, problem.node_count
        batch_size = min(contrast.batch_size, max(1, len(seeds) // _FEWEST_BATCHES))
        super().__init__(seeds, replace(contrast, batch_size=batch_size), f"GCN, {layers} layers")
        self.layers = layers
        self.spans = (0, problem.offset), (problem.offset, size)
        nodes, neighbours, kinds, weights = _edges(problem.triples, size)
        starts = np.searchsorted(nodes, np.arange(size))
        for name, values in ("neighbours", neighbours), ("starts", starts), ("kinds", kinds):
            self.register_buffer(name, torch.tensor(values), persistent=False)
        self.register_buffer("weights", torch.tensor(weights).float(), persistent=False)
        self.features = torch.nn.Parameter(torch.randn(len(seeds), dimensions) * 0.1)
        self.log_gains = torch.nn.Parameter(torch.zeros(int(kinds.max()) + 1))

    def nodes(self) -> torch.Tensor:
        return self._spread(self.features)

    def loss(self, examples: torch.Tensor) -> torch.Tensor:
        # With their own features hidden, these seeds are as hard to align as any other nodes.
        shown = ~torch.isin(self.examples, examples).any(dim=1, keepdim=True)
        return self.alignment_loss(self._spread(self.features * shown), examples, self.spans)

    def _spread(self, features: torch.Tensor) -> torch.Tensor:
        hidden = features.new_zeros(len(self.starts), features.shape[1])
        hidden = hidden.index_add(0, self.examples.T.flatten(), features.repeat(2, 1))
        gains = torch.exp(_RELATION_PACE * self.log_gains).index_select(0, self.kinds)
        weights = self.weights * gains
        for _ in range(self.layers):
            hidden = functional.embedding_bag(
                self.neighbours, hidden, self.starts, mode="sum", per_sample_weights=weights
            )
        return hidden


def _edges(triples: Ints, size: int) -> tuple[Ints, Ints, Ints, Floats]:
    """Return `(node, neighbour, kind, weight)` by node: a loop, and each triple both ways.

    An edge weighs more the nearer its relation is to a function, and less the busier its ends.
    """
    heads, relations, tails = triples.T
    strengths = np.zeros(len(triples))
    for ends in heads, tails:
        distinct = np.bincount(np.unique(relations * size + ends) // size)
        strengths += np.maximum(distinct / np.bincount(relations), _LEAST_WEIGHT)[relations] / 2
    loops = np.arange(size)
    nodes, neighbours = np.concatenate((loops, heads, tails)), np.concatenate((loops, tails, heads))
    kinds = np.concatenate((np.zeros(size, np.int64), 2 * relations + 1, 2 * relations + 2))
    weights = np.concatenate((np.ones(size), strengths, strengths))
    degrees = np.bincount(nodes, weights)
    weights /= np.sqrt(degrees[nodes] * degrees[neighbours])
    order = np.argsort(nodes, kind="stable")
    return nodes[order], neighbours[order], kinds[order], weights[order]
