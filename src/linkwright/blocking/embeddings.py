"""Blocking on the vectors of any text encoder or vectorizer."""

from typing import Any, Protocol

import numpy as np
import polars as pl
from scipy.sparse import csr_array, issparse

from linkwright.blocking.base import BlockingStrategy, nearest, search_depth
from linkwright.core.arrays import Hits
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError, require_positive
from linkwright.core.fields import Field, FieldTexts, check_field, field_texts
from linkwright.core.source import EntitySource
from linkwright.encoders.text import Encoder
from linkwright.kernels.dense_topk import dense_top_k
from linkwright.kernels.sparse_topk import pair_products, sparse_top_k
from linkwright.kernels.tfidf import Tfidf, count_terms
from linkwright.text.english import is_stop_word
from linkwright.text.normalise import words

# Any two texts have a few trigrams in common, which give a cosine below this.
_BY_CHANCE = 0.15


class Vectorizer(Protocol):
    """A text vectorizer of scikit-learn's kind. Its matrices may be sparse or dense."""

    def fit_transform(self, texts: list[str], /) -> Any: ...
    def transform(self, texts: list[str], /) -> Any: ...


class _UnlistedTargetError(LinkwrightError, TypeError):
    """LinkingTK's programs expect a `TypeError` here."""


class EmbeddingSimilarityBlocker(BlockingStrategy):
    """Proposes the targets whose vectors are nearest to the source's, scored by cosine.

    With neither an encoder nor a vectorizer, the vectors are TF-IDF of character trigrams.

    Args:
        encoder: Any object with `encode(texts)`. Each distinct text is encoded once.
        field: What to encode: `label` (each one; the closest counts), `description`, `context`
            or a function of an entity.
        top_k: The most candidates for one source.
        threshold: The least cosine of a candidate. At -1 or `None` an encoder keeps any; without
            an encoder, texts that have nothing in common are still left out.
        vectorizer: In place of an encoder, an object with scikit-learn's `fit_transform` and
            `transform`. It is fitted on the target's texts in each call.
    """

    ranked = True

    def __init__(
        self,
        encoder: Encoder | None = None,
        *,
        field: Field = "label",
        top_k: int = 10,
        threshold: float | None = -1.0,
        vectorizer: Vectorizer | None = None,
    ) -> None:
        # A string has an `encode` too, and a model's name is a likely mistake.
        if isinstance(encoder, str) or not (encoder is None or hasattr(encoder, "encode")):
            raise LinkwrightError(
                f"the encoder must be a model with encode(texts), not {encoder!r}; give a field "
                "as field=, and a vectorizer as vectorizer="
            )
        if vectorizer is not None and encoder is not None:
            raise LinkwrightError("give an encoder or a vectorizer, not both")
        if vectorizer is not None and not hasattr(vectorizer, "fit_transform"):
            raise LinkwrightError(
                f"the vectorizer needs fit_transform and transform: {vectorizer!r}"
            )
        self.threshold = -1.0 if threshold is None else threshold
        if not -1 <= self.threshold <= 1:
            raise LinkwrightError(f"threshold must be from -1 to 1, not {threshold}")
        self.encoder, self.vectorizer = encoder, vectorizer
        self.field = check_field(field)
        self.top_k = require_positive("top_k", top_k)

    def candidates(self, source: Entities, target: Entities | EntitySource) -> Candidates:
        if isinstance(target, EntitySource):
            raise _UnlistedTargetError(
                "EmbeddingSimilarityBlocker encodes every target, and an EntitySource cannot be "
                "listed: pass its entities, or block with ExactMatch or LabelOverlap"
            )
        left, right = field_texts(source, self.field), field_texts(target, self.field)
        if not left.distinct or not right.distinct:
            return Candidates.from_pairs(source, target, [], [])
        depth = search_depth(right.owners, self.top_k)
        if self.encoder is not None:
            rows, columns, scores = _by_encoder(self.encoder, left, right, depth)
        elif self.vectorizer is not None:
            rows, columns, scores = _by_vectorizer(self.vectorizer, left, right, depth)
        else:
            rows, columns, scores = _by_trigrams(left, right, depth, related=self.threshold == -1)
        pairs = left.owners[rows], right.owners[columns]
        found = nearest(source, target, pairs, scores, self.top_k, self.threshold)
        if self.encoder is None and self.threshold == -1:
            return found.keep(found.scores > 0)
        return found


def unit_vectors(matrix: Any, texts: list[str], maker: str) -> Any:
    """Check what an encoder or a vectorizer gave, and scale its rows. Sparse ones stay so."""
    sparse = issparse(matrix)
    vectors: Any = csr_array(matrix, dtype=np.float32) if sparse else np.array(matrix, np.float32)
    if vectors.ndim != 2 or vectors.shape[0] != len(texts):
        raise LinkwrightError(
            f"the {maker} must give one vector per text: {len(texts):,} texts gave an array "
            f"of shape {vectors.shape}"
        )
    lengths = np.sqrt((vectors * vectors).sum(axis=1))
    if (bad := ~np.isfinite(lengths)).any():
        raise LinkwrightError(f"the {maker} gave NaN or infinity for {texts[bad.argmax()]!r}")
    scaled = vectors / np.where(lengths > 0, lengths, 1)[:, None]
    return csr_array(scaled) if sparse else scaled


def _by_encoder(encoder: Encoder, left: FieldTexts, right: FieldTexts, depth: int) -> Hits:
    texts = list(dict.fromkeys(left.distinct + right.distinct))
    vectors = unit_vectors(encoder.encode(texts), texts, "encoder")
    places = {text: i for i, text in enumerate(texts)}
    right_places = np.array([places[text] for text in right.distinct])[right.codes]
    return _search(vectors[left.codes], vectors[right_places], depth)


def _by_vectorizer(vectorizer: Vectorizer, left: FieldTexts, right: FieldTexts, depth: int) -> Hits:
    texts = [right.distinct[code] for code in right.codes]  # repeats count in a term's frequency
    keys = unit_vectors(vectorizer.fit_transform(texts), texts, "vectorizer")
    queries = unit_vectors(vectorizer.transform(left.distinct), left.distinct, "vectorizer")
    return _search(queries[left.codes], keys, depth)


def _by_trigrams(left: FieldTexts, right: FieldTexts, depth: int, *, related: bool) -> Hits:
    """Search; if `related`, keep only texts that share a telling word, or many trigrams."""
    texts = words(pl.concat(pl.Series(side.distinct)[side.codes] for side in (left, right)))
    vectors, count = Tfidf.fit_transform(texts, 3)[1], len(left.codes)
    rows, columns, cosines = sparse_top_k(vectors[:count], vectors[count:], depth)
    if not related:
        return rows, columns, cosines
    telling = [" ".join(w for w in text.split() if not is_stop_word(w)) for text in texts]
    present = count_terms(pl.Series(telling), None)[1]
    kept = (cosines >= _BY_CHANCE) | (pair_products(present, present, rows, count + columns) > 0)
    return rows[kept], columns[kept], cosines[kept]


def _search(queries: Any, keys: Any, depth: int) -> Hits:
    if isinstance(keys, csr_array):
        return sparse_top_k(queries, keys, depth)
    # A zero vector is how an encoder says that it knows nothing of a text.
    asked, offered = (np.flatnonzero(side.any(axis=1)) for side in (queries, keys))
    rows, columns, cosines = dense_top_k(queries[asked], keys[offered], depth)
    return asked[rows], offered[columns], cosines
