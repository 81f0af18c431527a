"""The evidence for a pair of rows."""

from dataclasses import dataclass

import numpy as np

from linkwright.core.entities import Entities
from linkwright.core.entity import Entity, description_text, label_texts
from linkwright.core.explanations import Account, Evidence
from linkwright.linkers.tables.codes import codes_in
from linkwright.linkers.tables.comparison import Comparison
from linkwright.linkers.tables.features import closest_labels
from linkwright.linkers.tables.model import RecordModel
from linkwright.pipeline.explaining import (
    ScoredPairs,
    contested,
    listed,
    shared_words,
    take,
    versus,
)


@dataclass(frozen=True, eq=False)
class RowExplainer:
    """Reads a pair's terms off the fitted model.

    Args:
        head_start: What the competition gives a pair that has no rival.
    """

    comparison: Comparison
    model: RecordModel
    head_start: float

    def __call__(self, source: Entity, target: Entity, score: float) -> Account | None:
        candidates, layout = self.comparison.candidates, self.comparison.layout
        pair = ScoredPairs.of(candidates).find(source, target)
        if pair is None:
            return None
        row, column = int(candidates.sources[pair]), int(candidates.targets[pair])
        views = self.comparison.views
        intercept, terms, by_column = self.model.parts(self.comparison, pair)

        ours, theirs, _ = closest_labels(views, np.array([row]), np.array([column]))
        names = versus(
            _label(source, int(ours[0] - np.searchsorted(views.left.owners, row))),
            _label(target, int(theirs[0] - np.searchsorted(views.right.owners, column))),
        )
        rows = shared_words(views.left.whole[row], views.right.whole[column])
        codes = (
            codes_in(views.left, layout.source_codes, slice(row, row + 1))[0],
            codes_in(views.right, layout.target_codes, slice(column, column + 1))[0],
        )
        evidence = [
            Evidence("name", names, take(terms, "name trigrams", "name words", "name spelling")),
            Evidence(
                "numbers", "each name has one that the other lacks", take(terms, "numbers clash")
            ),
            Evidence("whole row", rows, take(terms, "row trigrams", "row words")),
            Evidence("codes", versus(*map(listed, codes)), take(terms, *terms)),
        ]
        for columns, amount in zip(layout.pairs, by_column, strict=True):
            cells = (
                _cell(source, candidates.source, columns.source),
                _cell(target, candidates.target, columns.target),
            )
            evidence.append(Evidence(str(columns), versus(*cells), amount))
        return contested(evidence, intercept, self.head_start)


def _label(entity: Entity, place: int) -> str:
    labels = [label for label in label_texts(entity) if label.strip()]
    return labels[place] if 0 <= place < len(labels) else ""


def _cell(entity: Entity, side: Entities, column: str) -> object:
    if column == (side.origin.description_column or "description").lower() and entity.description:
        return description_text(entity)
    return entity.properties.get(column)
