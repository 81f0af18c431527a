"""Candidates for table rows, from their names and from all their other cells."""

import numpy as np

from linkwright.blocking.base import BlockingStrategy
from linkwright.blocking.labels import LabelOverlap
from linkwright.core.arrays import Hits
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.errors import require_positive
from linkwright.core.source import EntitySource
from linkwright.kernels.groups import best_per_group
from linkwright.kernels.record_vectors import Vectors
from linkwright.kernels.sparse_topk import sparse_top_k
from linkwright.linkers.tables.records import RecordVectors

_ALIKE = 0.4


class RecordOverlap(BlockingStrategy):
    """Proposes each row's nearest rows by name and by whole row, searching from both sides.

    The search from the target's side shows the scorer who else wants a target, and finds the
    several partners of one source.

    Args:
        top_k: Nearest names per source. The other searches take a half or a quarter as many.
    """

    def __init__(self, *, top_k: int = 10) -> None:
        self.top_k = require_positive("top_k", top_k)

    def candidates(self, source: Entities, target: Entities | EntitySource) -> Candidates:
        if isinstance(target, EntitySource):
            return LabelOverlap(top_k=self.top_k).candidates(source, target)
        views = RecordVectors.of(source, target)
        every_source, every_target = np.arange(len(source)), np.arange(len(target))
        half, quarter = -(-self.top_k // 2), -(-self.top_k // 4)
        searches = [
            (views.label_ngrams, views.left.owners, views.right.owners, self.top_k, half),
            (views.row_ngrams, every_source, every_target, half, quarter),
            (views.row_words, every_source, every_target, quarter, quarter),
        ]
        found = []
        for vectors, sources, targets, forward, backward in searches:
            assert isinstance(vectors, Vectors)
            rows, columns, scores = sparse_top_k(vectors.left, vectors.right, forward)
            found.append((sources[rows], targets[columns], scores))
            columns, rows, scores = _worth_keeping(
                sparse_top_k(vectors.right, vectors.left, backward), backward
            )
            found.append((sources[rows], targets[columns], scores))
        rows, columns, scores = map(np.concatenate, zip(*found, strict=True))
        return Candidates.from_pairs(source, target, rows, columns, scores)


def _worth_keeping(hits: Hits, each: int) -> Hits:
    """Of what the targets found, keep a few for each source, and a target's best if it is alike.

    A few sources are the nearest of every row of a huge target, and would drown in them.
    """
    targets, sources, scores = hits
    best = best_per_group(targets, scores, sources, 1)
    kept = np.union1d(best_per_group(sources, scores, targets, each), best[scores[best] >= _ALIKE])
    return targets[kept], sources[kept], scores[kept]
