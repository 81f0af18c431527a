"""The arguments of `FeatureClassifierLinker`, among them LinkingTK's, which change its model."""

from collections.abc import Iterable
from copy import deepcopy
from typing import Any, Self, cast

from linkwright.blocking import BlockingStrategy
from linkwright.blocking.embeddings import Vectorizer
from linkwright.core.entities import Entities
from linkwright.core.entity import Entity
from linkwright.core.errors import LinkwrightError, either
from linkwright.core.source import EntitySource
from linkwright.linkers.composed import Linker
from linkwright.linkers.pair_classifier import Classifier, Features, PairClassifier
from linkwright.linkers.tables.linker import TableLinker
from linkwright.matching import GreedyMatcher, Matcher


class TableModelOrOwnClassifier(TableLinker):
    """Links by the table model, or by a `PairClassifier` once any argument asks for one."""

    def __init__(
        self,
        matcher: Matcher | None = None,
        *,
        top_k: int = 10,
        matching: Matcher | None = None,
        features: Features | None = None,
        classifier: Classifier | None = None,
        vectorizer: Vectorizer | None = None,
        **options: Any,
    ) -> None:
        matcher = either("matcher", matcher, "matching", matching)
        super().__init__(matcher, top_k=top_k, **options)
        self.features, self.classifier, self.vectorizer = features, classifier, vectorizer
        self._default_matcher = None if matcher else self.matcher
        self._own: PairClassifier | None = None
        if any(each is not None for each in (features, classifier, vectorizer)):
            self._use_own()

    @property
    def matching(self) -> Matcher:
        """LinkingTK's name for `matcher`."""
        return self.matcher

    def fit(
        self,
        source: Any,
        target: Any,
        known: Any = None,
        validation: Any = None,
        *,
        blocking: BlockingStrategy | None = None,
        ground_truth: Any = None,
        negatives: Iterable[tuple[Entity, Entity]] | None = None,
        negative_ratio: int | None = None,
        random_state: int | None = None,
    ) -> Self:
        """Learn from two sides and their known links. It has no use for `validation`.

        The last three arguments are LinkingTK's, and any of them brings its kind of classifier.

        Args:
            ground_truth: Another name for `known`.
            negatives: The wrong pairs to learn from, such as `sample_hard_negatives` gives.
            negative_ratio: Or else how many to draw for each known link; 1.
            random_state: The seed of that draw; 0.
        """
        known = either("known", known, "ground_truth", ground_truth)
        if isinstance(validation, BlockingStrategy):  # where LinkingTK has the blocker
            blocking = validation
        if any(each is not None for each in (negatives, negative_ratio, random_state)):
            self._use_own()
        if self._own is None:
            self._fit_table_model(source, target, known, blocking)
            return self
        candidates, job = self.prepare(source, target, blocking=blocking, known=known)
        ratio = 1 if negative_ratio is None else negative_ratio
        self._own.fit(candidates, job, negatives, ratio, random_state or 0)
        return self

    def _fit_table_model(
        self, source: Any, target: Any, known: Any, blocking: BlockingStrategy | None
    ) -> None:
        raise NotImplementedError

    def _use_own(self) -> None:
        self._own = PairClassifier(self.features, self.classifier, self.vectorizer)
        if self.matcher is self._default_matcher:
            self.matcher = GreedyMatcher()

    def _refuse_own(self) -> None:
        if self._own is not None:
            raise LinkwrightError(
                "only the table model can be saved: leave out features, classifier, vectorizer, "
                "negatives, negative_ratio and random_state"
            )

    def _is_large(self, source_count: int, target_count: int) -> bool:
        return self._own is None and super()._is_large(source_count, target_count)

    def _adapt(
        self,
        source: Entities,
        target: Entities | EntitySource,
        blocking: BlockingStrategy | None,
        known: Any,
    ) -> tuple[Self, Any]:
        if (own := self._own) is None:
            return super()._adapt(source, target, blocking, known)
        if not own.fitted and known is not None:
            own = deepcopy(own)
            own.fit(*self.prepare(source, target, blocking=blocking, known=known))
        return cast("Self", Linker(own, blocking=self.blocking, matcher=self.matcher)), known
