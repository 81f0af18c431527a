"""Blockers: from two sides to the pairs that are worth scoring."""

from linkwright.blocking.base import BlockingStrategy, UnionBlocker
from linkwright.blocking.embeddings import EmbeddingSimilarityBlocker
from linkwright.blocking.exact import ExactMatch
from linkwright.blocking.labels import LabelOverlap
from linkwright.blocking.negatives import sample_hard_negatives

__all__ = [
    "BlockingStrategy",
    "EmbeddingSimilarityBlocker",
    "ExactMatch",
    "LabelOverlap",
    "UnionBlocker",
    "sample_hard_negatives",
]
