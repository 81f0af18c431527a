"""The candidate pairs of a set, measured as the linker measures them, beside their labels."""

from dataclasses import dataclass, replace

import numpy as np

from linkwright.linkers.tables.comparison import compare
from linkwright.linkers.tables.linker import TableLinker
from linkwright.matching.competition import Pairs


@dataclass(frozen=True)
class Examples:
    """One set's pairs. `labelled` marks those that may be learnt from and scored."""

    name: str
    group: str
    family: str
    shape: str
    comparison: object
    right: np.ndarray
    labelled: np.ndarray
    gold_count: int


def examples_of(tables):
    if not len(tables.source) or not len(tables.target):
        return None
    candidates, _ = TableLinker().prepare(
        tables.source.rename({tables.source.columns[0]: "id"}),
        tables.target.rename({tables.target.columns[0]: "id"}),
    )
    if not len(candidates):
        return None
    comparison = compare(candidates, np.zeros(len(candidates), bool))
    rows, columns = candidates.sources, candidates.targets
    ids = list(
        zip(
            candidates.source.table["id"].gather(rows),
            candidates.target.table["id"].gather(columns),
            strict=True,
        )
    )
    ends = Pairs(range(len(candidates.source)), range(len(candidates.target)), rows, columns)
    return Examples(
        tables.name,
        tables.group,
        tables.family,
        tables.shape,
        replace(comparison, candidates=ends, views=None),
        np.array([pair in tables.gold for pair in ids]),
        np.array([tables.judged is None or pair in tables.judged for pair in ids]),
        len(tables.gold),
    )
