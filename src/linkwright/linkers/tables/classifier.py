"""A table model that is learned once from known links, and kept."""

from typing import Any, Self

from linkwright.blocking import BlockingStrategy
from linkwright.core.errors import LinkwrightError
from linkwright.core.system.files import PathLike
from linkwright.linkers.tables import stored
from linkwright.linkers.tables.comparison import Comparison
from linkwright.linkers.tables.layout import Layout
from linkwright.linkers.tables.model import RecordModel
from linkwright.linkers.tables.own_classifier import TableModelOrOwnClassifier
from linkwright.matching.competition import Competition
from linkwright.pipeline.registry import Method, Request


class FeatureClassifierLinker(TableModelOrOwnClassifier):
    """Learns from two tables once, and links later tables with what it learnt.

    Later tables need the columns that it was fitted with. The other candidates of a source with
    a known link are the non-matches, so give all the links of each source that you give.

    With LinkingTK's `features` (pairs of a name and a function of two entities), `classifier` or
    `vectorizer` (both of scikit-learn's kind), that classifier scores the pairs instead.
    """

    _fitted: RecordModel | None = None

    def _fit_table_model(
        self, source: Any, target: Any, known: Any, blocking: BlockingStrategy | None
    ) -> None:
        candidates, job = self.prepare(source, target, blocking=blocking, known=known)
        labels = candidates.contains(job.known_sources, job.known_targets)
        if known is not None and not labels.any():
            raise LinkwrightError("there are no known links to learn from")
        if not len(candidates):
            raise LinkwrightError("there is nothing to learn from: no two rows are alike")
        self._fitted = None
        competition = Competition(candidates, labels, job.rejected)
        self._fitted = super()._model(self._compare(candidates, labels), competition)

    def save(self, folder: PathLike) -> None:
        """Store the fitted model in a folder."""
        self._refuse_own()
        if self._fitted is None:
            raise LinkwrightError("there is nothing to save: call fit() first")
        stored.save(folder, self._fitted)

    @classmethod
    def load(cls, folder: PathLike, **options: Any) -> Self:
        """Open what `save` stored. `options` are the constructor's."""
        linker = cls(**options)
        linker._fitted = stored.load(folder)
        return linker

    def _layout(self) -> Layout | None:
        return self._fitted.layout if self._fitted else None

    def _model(self, comparison: Comparison, competition: Competition) -> RecordModel:
        if self._fitted is None and not competition.known.any():
            raise LinkwrightError(
                "the classifier must learn first: call fit(), or give known links"
            )
        return self._fitted or super()._model(comparison, competition)


def from_request(method: Method, request: Request) -> FeatureClassifierLinker:
    """Open a saved model, or make a classifier that learns from the job's known links."""
    options = request.options
    if options.model is not None:
        return FeatureClassifierLinker.load(options.model, **options.given("top_k"))
    if options.known is None:
        raise LinkwrightError(
            "the classifier method needs known links to learn from (--known) or a saved model "
            "(--model)"
        )
    return FeatureClassifierLinker(**options.given("top_k", "compare"))
