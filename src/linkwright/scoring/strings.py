"""String metrics between a field of the source and a field of the target."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from rapidfuzz.distance import JaroWinkler, Levenshtein
from rapidfuzz.process import cpdist

from linkwright.core.arrays import Floats, Ints
from linkwright.core.candidates import Candidates
from linkwright.core.errors import LinkwrightError
from linkwright.core.fields import Field, check_field, field_texts
from linkwright.core.system.threads import thread_count
from linkwright.kernels.group_pairs import best_of_groups
from linkwright.kernels.sparse_topk import pair_products
from linkwright.kernels.tfidf import count_terms
from linkwright.scoring.base import Scorer
from linkwright.text.normalise import words

Metric: TypeAlias = (
    Literal["word_overlap", "jaccard", "levenshtein", "jaro_winkler"] | Callable[[str, str], float]
)
# Scores the texts at some positions against the texts at others.
_Compare: TypeAlias = Callable[[Ints, Ints], ArrayLike]


class StringScorer(Scorer):
    """Compares two texts. Of several labels the closest pair counts; a blank text scores 0.

    Args:
        source_field: `label`, `description`, `context` or a function of an entity.
        target_field: The same, for the target.
        metric: `word_overlap` (how many distinct words are shared), or from 0 to 1 `jaccard`
            (on words), `levenshtein` or `jaro_winkler`; these ignore case, accents and
            punctuation. Or a function of the two texts as they are.
    """

    def __init__(
        self,
        source_field: Field = "label",
        target_field: Field = "label",
        metric: Metric = "jaccard",
    ) -> None:
        if not callable(metric) and metric not in _METRICS:
            raise LinkwrightError(
                f"unknown metric {metric!r}: use {', '.join(_METRICS)} or a function of two texts"
            )
        self.source_field = check_field(source_field)
        self.target_field = check_field(target_field)
        self.metric = metric

    def score(self, candidates: Candidates) -> Candidates:
        return candidates.with_scores(self.measure(candidates))

    def measure(self, candidates: Candidates) -> Floats:
        """Return each pair's score, in the candidates' order."""
        left = field_texts(candidates.source, self.source_field)
        right = field_texts(candidates.target, self.target_field)
        compare = self._comparison(left.distinct + right.distinct)
        return best_of_groups(
            (left.owners, right.owners),
            (candidates.sources, candidates.targets),
            lambda i, j: compare(left.codes[i], len(left.distinct) + right.codes[j]),
        )

    def closest(self, ours: list[str], theirs: list[str]) -> tuple[str, str]:
        """Return the two of these texts that score highest."""
        if not ours or not theirs:
            return next(iter(ours), ""), next(iter(theirs), "")
        left, right = np.divmod(np.arange(len(ours) * len(theirs)), len(theirs))
        best = np.argmax(self._comparison(ours + theirs)(left, len(ours) + right))
        return ours[left[best]], theirs[right[best]]

    def _comparison(self, texts: list[str]) -> _Compare:
        metric = self.metric
        if not callable(metric):
            return _METRICS[metric](words(pl.Series(texts, dtype=pl.String)))
        return lambda left, right: [
            metric(texts[i], texts[j]) for i, j in zip(left.tolist(), right.tolist(), strict=True)
        ]


def _shared_words(texts: pl.Series, *, relative: bool) -> _Compare:
    present = count_terms(texts, None)[1].sign()
    sizes = np.diff(present.indptr)

    def compare(left: Ints, right: Ints) -> Floats:
        shared = pair_products(present, present, left, right)
        return shared / np.maximum(sizes[left] + sizes[right] - shared, 1) if relative else shared

    return compare


def _edits(texts: pl.Series, *, similarity: Any) -> _Compare:
    strings = texts.to_numpy()

    def compare(left: Ints, right: Ints) -> Floats:
        firsts, seconds = strings[left].tolist(), strings[right].tolist()
        scores = cpdist(
            firsts, seconds, scorer=similarity, dtype=np.float64, workers=thread_count()
        )
        return np.where(strings[left] == "", 0.0, scores)

    return compare


_METRICS: dict[str, Callable[[pl.Series], _Compare]] = {
    "word_overlap": partial(_shared_words, relative=False),
    "jaccard": partial(_shared_words, relative=True),
    "levenshtein": partial(_edits, similarity=Levenshtein.normalized_similarity),
    "jaro_winkler": partial(_edits, similarity=JaroWinkler.normalized_similarity),
}
