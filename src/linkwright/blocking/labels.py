"""Blocking on shared character n-grams."""

import math
from typing import Literal

import polars as pl

from linkwright.blocking.base import BlockingStrategy, from_hits, nearest, search_depth
from linkwright.blocking.label_metrics import by_edits, by_shared_ngrams
from linkwright.core.arrays import Hits, Ints
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError, require_positive
from linkwright.core.fields import field_texts
from linkwright.core.source import EntitySource
from linkwright.kernels.group_pairs import best_of_groups
from linkwright.kernels.sparse_topk import pair_products, sparse_top_k
from linkwright.kernels.tfidf import Tfidf
from linkwright.text.normalise import words


class _DefaultInt(int):
    """A default that can be told from the same number given."""


class _DefaultFloat(float):
    """The same, for a fraction."""


_TEN, _ZERO = _DefaultInt(10), _DefaultFloat(0)
# LinkingTK's defaults.
_MAX_MATCHES, _QUEUE_PER_MATCH, _MOST_HOLDERS = 5, 20, 1000


class LabelOverlap(BlockingStrategy):
    """Proposes the targets whose labels share most character n-grams with the source's.

    The score is the TF-IDF cosine of the two entities' closest labels. An `EntitySource` is
    searched for each label, and its answers are scored the same way.

    The keywords from `metric` on are LinkingTK's. Any of them brings its measures, and its default
    of 5 candidates, in place of the cosine.

    Args:
        ngram_size: Characters in an n-gram.
        top_k: The most candidates for one source.
        threshold: The least score of a candidate, which for the cosine is from 0 to 1. For
            `levenshtein` it is the greatest distance, and by default there is none.
        metric: `ngram` scores the shared n-grams over the sum of the two lengths. `levenshtein`
            takes the edits over that sum as the distance, and scores 1 minus it.
        max_matches: Another name for `top_k`.
        lowercase: `False` lets case count.
        queue_max: Has no effect, since the search by edits is exact.
        max_ngram_document_frequency: `ngram` passes over what more labels of the target have.
    """

    ranked = True

    def __init__(
        self,
        ngram_size: int = 3,
        top_k: int = _TEN,
        threshold: float | None = _ZERO,
        *,
        metric: Literal["ngram", "levenshtein"] | None = None,
        max_matches: int | None = None,
        lowercase: bool | None = None,
        queue_max: int | None = None,
        max_ngram_document_frequency: int | None = None,
    ) -> None:
        if isinstance(ngram_size, str):
            raise LinkwrightError(f"the first argument is ngram_size: write metric={ngram_size!r}")
        if metric not in (None, "ngram", "levenshtein"):
            raise LinkwrightError(f"unknown metric {metric!r}: use ngram or levenshtein")
        keywords = metric, max_matches, lowercase, queue_max, max_ngram_document_frequency
        self.metric = (metric or "ngram") if any(each is not None for each in keywords) else None
        if max_matches is not None:
            if top_k is not _TEN and top_k != max_matches:
                raise LinkwrightError("give top_k or max_matches, not both")
            top_k = require_positive("max_matches", max_matches)
        elif self.metric and top_k is _TEN:
            top_k = _MAX_MATCHES
        if threshold is None or threshold is _ZERO:
            threshold = 1.0 if metric == "levenshtein" else 0.0
        if not 0 <= threshold <= (math.inf if self.metric else 1):
            raise LinkwrightError(f"threshold must be from 0 to 1, not {threshold}")
        self.ngram_size = require_positive("ngram_size", ngram_size)
        self.top_k = int(require_positive("top_k", top_k))
        self.threshold, self.lowercase = threshold, lowercase is not False
        self.queue_max = _QUEUE_PER_MATCH * self.top_k if queue_max is None else queue_max
        holders = max_ngram_document_frequency
        self.max_ngram_document_frequency = require_positive(
            "max_ngram_document_frequency", _MOST_HOLDERS if holders is None else holders
        )

    @property
    def max_matches(self) -> int:
        """LinkingTK's name for `top_k`."""
        return self.top_k

    def candidates(self, source: Entities, target: Entities | EntitySource) -> Candidates:
        hits = None
        if isinstance(target, EntitySource):
            hits = self._search(source, target)
            target = hits.target
        (left_owners, left), (right_owners, right) = self._labels(source), self._labels(target)
        if not len(left) or not len(right):
            return Candidates.from_pairs(source, target, [], [])
        depth = search_depth(right_owners, self.top_k)
        if self.metric:
            rows, columns, scores = self._by_metric(left, right, depth)
            pairs = left_owners[rows], right_owners[columns]
            return nearest(source, target, pairs, scores, self.top_k, 0.0)
        vectors = Tfidf.fit_transform(pl.concat([left, right]), self.ngram_size)[1]
        queries, keys = vectors[: len(left)], vectors[len(left) :]

        if hits is None:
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

    def _by_metric(self, left: pl.Series, right: pl.Series, depth: int) -> Hits:
        if self.metric == "levenshtein":
            rows, columns, scores = by_edits(left, right, depth)
            kept = scores >= 1 - self.threshold
        else:
            limits = self.ngram_size, self.max_ngram_document_frequency
            rows, columns, scores = by_shared_ngrams(left, right, depth, *limits)
            kept = scores >= self.threshold
        return rows[kept], columns[kept], scores[kept]

    def _labels(self, side: Entities) -> tuple[Ints, pl.Series]:
        owners, labels = side.flat_labels()
        if self.metric is None:
            labels = words(labels)
        elif self.lowercase:
            labels = labels.str.to_lowercase()
        table = pl.DataFrame({"owner": owners, "label": labels})
        table = table.filter(pl.col("label").str.contains(r"\S")).unique(maintain_order=True)
        return table["owner"].to_numpy(), table["label"]
