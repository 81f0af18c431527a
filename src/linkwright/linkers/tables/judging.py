"""From candidate pairs of rows to each pair's own log-odds."""

from dataclasses import dataclass

import numpy as np

from linkwright.core.arrays import Floats, Mask
from linkwright.core.candidates import Candidates
from linkwright.linkers.tables.comparison import Comparison, compare
from linkwright.linkers.tables.fitting import adapted
from linkwright.linkers.tables.layout import Told
from linkwright.linkers.tables.model import RecordModel
from linkwright.linkers.tables.records import RecordVectors


@dataclass(frozen=True, eq=False)
class JudgedPairs:
    """Pairs of rows, each judged on its own. `model` can judge more of the same tables."""

    comparison: Comparison
    model: RecordModel
    log_odds: Floats

    @property
    def features(self) -> dict[str, Floats]:
        """What the judge weighed."""
        return self.model.features(self.comparison.measured)


def judge_pairs(
    candidates: Candidates,
    known: Mask | None = None,
    *,
    views: RecordVectors | None = None,
    told: Told = (),
) -> JudgedPairs:
    """Pair the columns, learn how they agree, and judge the pairs. The sides may be one table."""
    nothing = np.zeros(len(candidates), bool)
    known = nothing if known is None else known
    comparison = compare(candidates, known, views=views, told=told)
    model = adapted(comparison, known, nothing)
    return JudgedPairs(comparison, model, model.log_odds(comparison.measured))
