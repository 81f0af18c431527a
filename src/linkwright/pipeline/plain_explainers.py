"""The evidence of linkers whose score is one measure."""

from dataclasses import dataclass

from linkwright.blocking import BlockingStrategy, ExactMatch, LabelOverlap
from linkwright.core.entities import Entities
from linkwright.core.entity import Entity, description_text
from linkwright.core.explanations import Account, Evidence
from linkwright.core.fields import field_texts
from linkwright.pipeline.explaining import closest_labels, quoted, versus
from linkwright.scoring.strings import StringScorer


@dataclass(frozen=True)
class WholeScore:
    """Gives the whole score to one piece.

    Args:
        detail: May quote the closest `{labels}`, or the target's `{description}`.
    """

    name: str
    detail: str
    note: str = ""

    def __call__(self, source: Entity, target: Entity, score: float) -> Account:
        labels, description = closest_labels(source, target), description_text(target)
        detail = self.detail.format(
            labels=versus(*labels), description=quoted(description or labels[1])
        )
        return Account([Evidence(self.name, detail, score)], note=self.note)


@dataclass(frozen=True)
class StringExplainer:
    """Finds again which two texts the metric found closest."""

    scorer: StringScorer

    def __call__(self, source: Entity, target: Entity, score: float) -> Account:
        scorer = self.scorer
        texts = scorer.closest(
            field_texts(Entities.of([source]), scorer.source_field).distinct,
            field_texts(Entities.of([target]), scorer.target_field).distinct,
        )
        name = scorer.metric if isinstance(scorer.metric, str) else "your metric"
        return Account([Evidence(name.replace("_", " "), versus(*texts), score)])


def by_blocker(blocking: BlockingStrategy) -> WholeScore:
    """Explain scores that are the blocker's own."""
    if isinstance(blocking, ExactMatch):
        return WholeScore("same name", "{labels}")
    if isinstance(blocking, LabelOverlap):
        return WholeScore("name overlap", "{labels}")
    return WholeScore(type(blocking).__name__, "this blocker does not name its evidence")


def by_model(name: str, detail: str) -> WholeScore:
    """Explain the score of a trained network."""
    note = "The model gives one number, and cannot say which part of its input earned it."
    return WholeScore(name, detail, note)
