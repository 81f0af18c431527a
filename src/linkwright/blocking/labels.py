"""Blocking on shared character n-grams."""

import polars as pl

from linkwright.blocking.base import BlockingStrategy, from_hits, nearest, search_depth
from linkwright.core.arrays import Ints
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError, require_positive
from linkwright.core.fields import field_texts
from linkwright.core.source import EntitySource
from linkwright.kernels.group_pairs import best_of_groups
from linkwright.kernels.sparse_topk import pair_products, sparse_top_k
from linkwright.kernels.tfidf import Tfidf
from linkwright.text.normalise import words


class LabelOverlap(BlockingStrategy):
    """Proposes the targets whose labels share most character n-grams with the source's.

    The score is the TF-IDF cosine of the two entities' closest labels. An `EntitySource` is
    searched for each label, and its answers are scored the same way.

    Args:
        ngram_size: Characters in an n-gram.
        top_k: The most candidates for one source.
        threshold: The least score of a candidate, from 0 to 1.
    """

    def __init__(self, ngram_size: int = 3, top_k: int = 10, threshold: float = 0.0) -> None:
        if not 0 <= threshold <= 1:
            raise LinkwrightError(f"threshold must be from 0 to 1, not {threshold}")
        self.ngram_size = require_positive("ngram_size", ngram_size)
        self.top_k = require_positive("top_k", top_k)
        self.threshold = threshold

    def candidates(self, source: Entities, target: Entities | EntitySource) -> Candidates:
        hits = None
        if isinstance(target, EntitySource):
            hits = self._search(source, target)
            target = hits.target
        (left_owners, left), (right_owners, right) = _labels(source), _labels(target)
        if not len(left) or not len(right):
            return Candidates.from_pairs(source, target, [], [])
        vectors = Tfidf.fit_transform(pl.concat([left, right]), self.ngram_size)[1]
        queries, keys = vectors[: len(left)], vectors[len(left) :]

        if hits is None:
            depth = search_depth(right_owners, self.top_k)
            rows, columns, scores = sparse_top_k(queries, keys, depth)
            rows, columns = left_owners[rows], right_owners[columns]
        else:
            rows, columns = hits.sources, hits.targets
            scores = best_of_groups(
                (left_owners, right_owners),
                (rows, columns),
                lambda i, j: pair_products(queries, keys, i, j),
            )
        return nearest(source, target, (rows, columns), scores, self.top_k, self.threshold)

    def _search(self, source: Entities, target: EntitySource) -> Candidates:
        labels = field_texts(source, "label")
        answers = target.search_batch(labels.distinct, self.top_k)
        return from_hits(source, labels, answers)


def _labels(side: Entities) -> tuple[Ints, pl.Series]:
    owners, labels = side.flat_labels()
    table = pl.DataFrame({"owner": owners, "label": words(labels)})
    table = table.filter(pl.col("label") != "").unique(maintain_order=True)
    return table["owner"].to_numpy(), table["label"]
