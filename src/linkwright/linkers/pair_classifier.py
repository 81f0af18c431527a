"""A classifier of your choice over features of your choice, as in LinkingTK."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from linkwright.blocking.embeddings import Vectorizer, unit_vectors
from linkwright.core.arrays import Floats, Ints
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.entity import Entity, description_text, label_texts
from linkwright.core.errors import LinkwrightError, require_positive
from linkwright.core.fields import Field
from linkwright.kernels.logistic import fit_logistic, sigmoid
from linkwright.kernels.sparse_topk import pair_products
from linkwright.kernels.tfidf import Tfidf
from linkwright.pipeline.linker import Job
from linkwright.scoring import Scorer
from linkwright.scoring.strings import Metric, StringScorer
from linkwright.text.normalise import words

Features: TypeAlias = Sequence[tuple[str, Callable[[Entity, Entity], float]]]

_FIELDS: tuple[Field, ...] = ("label", "description")
_METRICS: tuple[Metric, ...] = ("word_overlap", "jaccard", "levenshtein")


class Classifier(Protocol):
    """A classifier of scikit-learn's kind."""

    def fit(self, features: Any, labels: Any, /) -> Any: ...
    def predict_proba(self, features: Any, /) -> Any: ...


class PairClassifier(Scorer):
    """Scores a pair by what a classifier makes of its features and, last, a TF-IDF cosine.

    Args:
        features: `(name, function of two entities)`. By default, how alike the labels are, and
            how alike the descriptions.
        classifier: By default a logistic regression on standardised features.
        vectorizer: For the cosine of labels and description together. By default, of their words.
    """

    def __init__(
        self,
        features: Features | None = None,
        classifier: Classifier | None = None,
        vectorizer: Vectorizer | None = None,
    ) -> None:
        for feature in features or ():
            if not (
                isinstance(feature, tuple | list) and len(feature) == 2 and callable(feature[1])
            ):
                raise LinkwrightError(f"a feature must be (name, function), not {feature!r}")
        if classifier is not None and not hasattr(classifier, "predict_proba"):
            raise LinkwrightError(f"the classifier needs fit and predict_proba: {classifier!r}")
        self._features = features
        self._classifier = _Logistic() if classifier is None else classifier
        self._vectorizer = _Words() if vectorizer is None else vectorizer
        self._has_text = self.fitted = False

    def fit(
        self,
        candidates: Candidates,
        job: Job,
        negatives: Iterable[tuple[Entity, Entity]] | None = None,
        negative_ratio: int = 1,
        seed: int = 0,
    ) -> None:
        """Learn the known links that the blocker proposed, against other pairs."""
        right = candidates.contains(
            job.known_sources[job.proposed], job.known_targets[job.proposed]
        )
        if not right.any():
            raise LinkwrightError("nothing to fit: the blocker proposed none of the known links")
        if negatives is None:
            count = require_positive("negative_ratio", negative_ratio) * int(right.sum())
            negatives = _drawn(candidates, job, count, seed)
        if not (wrong := list(negatives)):
            raise LinkwrightError(
                "there are no wrong pairs to learn from: give negatives, or a wider blocker"
            )
        texts = _texts(candidates.source) + _texts(candidates.target)
        self.fitted, self._has_text = False, any(map(str.strip, texts))
        if self._has_text:
            self._vectorizer.fit_transform(texts)
        parts = [self._measure(candidates.keep(right)), self._measure(_as_candidates(wrong))]
        self._classifier.fit(np.vstack(parts), np.repeat([1, 0], [len(part) for part in parts]))
        self.fitted = True

    def score(self, candidates: Candidates) -> Candidates:
        if not self.fitted:
            raise LinkwrightError(
                "the classifier must learn first: call fit(), or give known links"
            )
        if not len(candidates):
            return candidates
        chances = np.asarray(self._classifier.predict_proba(self._measure(candidates)))
        return candidates.with_scores(chances[:, 1])

    def _measure(self, candidates: Candidates) -> Floats:
        if self._features is None:
            columns = [StringScorer(f, f, m).measure(candidates) for f in _FIELDS for m in _METRICS]
        else:
            pairs = candidates.entity_pairs()
            columns = [np.array([of(*pair) for pair in pairs], float) for _, of in self._features]
        if self._has_text:
            left, right = (
                csr_array(unit_vectors(self._vectorizer.transform(texts), texts, "vectorizer"))
                for texts in (_texts(candidates.source), _texts(candidates.target))
            )
            columns.append(pair_products(left, right, candidates.sources, candidates.targets))
        return np.column_stack(columns)


class _Logistic:
    def fit(self, features: Floats, labels: Ints) -> None:
        if not np.isfinite(features).all():
            raise LinkwrightError("a feature gave NaN or infinity")
        spread = features.std(axis=0)
        self._centre, self._scale = features.mean(axis=0), np.where(spread > 1e-9, spread, 1)
        self._weights = fit_logistic((features - self._centre) / self._scale, labels, penalty=1.0)

    def predict_proba(self, features: Floats) -> Floats:
        log_odds = self._weights[0] + (features - self._centre) / self._scale @ self._weights[1:]
        return np.column_stack((sigmoid(-log_odds), sigmoid(log_odds)))


class _Words:
    def fit_transform(self, texts: list[str]) -> csr_array:
        self._tfidf, vectors = Tfidf.fit_transform(words(pl.Series(texts, dtype=pl.String)), None)
        return vectors

    def transform(self, texts: list[str]) -> csr_array:
        return self._tfidf.transform(words(pl.Series(texts, dtype=pl.String)))


def _drawn(candidates: Candidates, job: Job, count: int, seed: int) -> list[tuple[Entity, Entity]]:
    """Draw wrong pairs: of sources with a known link if possible, as another's may be right."""
    unknown = ~candidates.contains(job.known_sources, job.known_targets)
    wrong = unknown & np.isin(candidates.sources, job.known_sources)
    pool = np.flatnonzero(wrong if wrong.any() else unknown)
    drawn = np.random.default_rng(seed).permutation(pool)[:count]
    return candidates.keep(np.isin(np.arange(len(candidates)), drawn)).entity_pairs()


def _as_candidates(pairs: Sequence[tuple[Entity, Entity]]) -> Candidates:
    for pair in pairs:
        if not isinstance(pair, tuple | list) or [type(end) for end in pair] != [Entity, Entity]:
            raise LinkwrightError(f"a negative must be two entities, not {pair!r:.80}")
    source, target = (
        Entities.of({e.id: e for e in side}.values()) for side in zip(*pairs, strict=True)
    )
    places = [(source.positions[left.id], target.positions[right.id]) for left, right in pairs]
    return Candidates.from_pairs(source, target, *np.array(places).T)


def _texts(side: Entities) -> list[str]:
    return [" ".join([*label_texts(entity), description_text(entity)]) for entity in side]
