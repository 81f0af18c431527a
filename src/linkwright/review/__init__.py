"""A person's decisions on links and clusters: kept safely, asked for in order, and learned from."""

from linkwright.review.clusters.session import ClusterReview
from linkwright.review.session import Review

__all__ = ["ClusterReview", "Review"]
