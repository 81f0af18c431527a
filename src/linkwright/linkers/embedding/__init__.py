"""Aligners that learn a vector for each node by gradient descent. Only fitting loads torch."""

from linkwright.linkers.embedding.linkers import GcnAlignLinker, KGELinker, RDGCNLinker

__all__ = ["GcnAlignLinker", "KGELinker", "RDGCNLinker"]
