"""Linking by one string metric, or by equal names."""

from linkwright.blocking import BlockingStrategy, ExactMatch, LabelOverlap
from linkwright.core.errors import either
from linkwright.core.fields import Field
from linkwright.linkers.composed import Linker
from linkwright.matching import Matcher, ThresholdMatcher
from linkwright.pipeline.registry import Method, Request
from linkwright.scoring.strings import Metric, StringScorer

_NAMESAKES = 100


class StringSimilarityLinker(Linker):
    """Links each source to the candidate whose text is most like its own.

    The fields and the metric are those of `StringScorer`. `probability` is null until it is
    fitted from known links, as for any `Linker`.

    >>> from linkwright import Entity
    >>> targets = [Entity("x", ["John Smith"]), Entity("y", ["Joan Smart"])]
    >>> StringSimilarityLinker(metric="levenshtein").link([Entity("a", ["Jon Smith"])], targets)[0]
    AlignmentResult(source_id='a', target_id='x', score=0.9, alternatives=['y'], probability=None)
    """

    def __init__(
        self,
        source_field: Field = "label",
        target_field: Field = "label",
        metric: Metric = "jaccard",
        matcher: Matcher | None = None,
        *,
        blocking: BlockingStrategy | None = None,
        matching: Matcher | None = None,
    ) -> None:
        scorer = StringScorer(source_field, target_field, metric)
        super().__init__(
            scorer, blocking=blocking, matcher=either("matcher", matcher, "matching", matching)
        )

    @property
    def matching(self) -> Matcher:
        """LinkingTK's name for `matcher`."""
        return self.matcher


def by_similarity(method: Method, request: Request) -> Linker:
    """Make the `string` method."""
    linker = StringSimilarityLinker()
    linker.blocking = LabelOverlap(top_k=linker._depth_for(request.options.top_k))
    return linker


def by_equality(method: Method, request: Request) -> Linker:
    """Make the `exact` method."""
    linker = Linker(matcher=ThresholdMatcher())
    linker.blocking = ExactMatch(top_k=linker._depth_for(request.options.top_k, _NAMESAKES))
    return linker
