"""The judge of a large job: fitted on a sample, so that no pair's score depends on its batch."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.linkers.tables.comparison import measure
from linkwright.linkers.tables.large.candidates import Depth
from linkwright.linkers.tables.large.estimate import Estimate
from linkwright.linkers.tables.large.packed_records import PackedRecords, RowPairs
from linkwright.linkers.tables.large.sampled import SampledCorpus
from linkwright.linkers.tables.model import RecordModel
from linkwright.linkers.tables.naming import Naming
from linkwright.linkers.tables.records import RecordVectors

# Fitting needs look-alikes that lose. With only a few, sources that have a partner would show
# fewer than those without, and the surplus would pass for links.
FITTED_DEPTH = Depth(5, 10)

# Returns the model, each pair's own log-odds, and the head start of one without a rival.
Learn: TypeAlias = Callable[
    [Candidates, tuple[Ints, Ints], RecordVectors], tuple[RecordModel, Floats, float]
]


class FittedPairs:
    """What a sample found, and its known links, with the targets numbered as they first occur.

    Attributes:
        targets: Those targets, as they were given.
    """

    def __init__(self, found: tuple[Ints, Ints], known: tuple[Ints, Ints]) -> None:
        self.rows, columns = np.concatenate([found, known], axis=1)
        if not len(columns):  # any pair will do to start from the built-in weights
            self.rows = columns = np.zeros(1, np.int64)
        self.targets = pl.Series(columns).unique(maintain_order=True).to_numpy()
        order = np.argsort(self.targets)
        self.columns = order[np.searchsorted(self.targets, columns, sorter=order)]
        self.known = known[0], self.columns[len(columns) - len(known[1]) :]


class SampleJudge:
    """Gives pairs of folded rows their own log-odds.

    Args:
        sides: The sample and the `targets` of its pairs, and `records` the same, folded.
    """

    def __init__(
        self,
        pairs: FittedPairs,
        sides: tuple[Entities, Entities],
        records: tuple[PackedRecords, PackedRecords],
        naming: tuple[Naming, Naming],
        learn: Learn,
    ) -> None:
        self._corpus, self._naming = SampledCorpus(), naming
        candidates = Candidates.from_pairs(*sides, pairs.rows, pairs.columns)
        views = RecordVectors(*records, self._corpus, naming)
        self.model, own, head_start = learn(candidates, pairs.known, views)
        judged = RowPairs(*records, candidates.sources, candidates.targets)
        self._estimate = Estimate.fit(judged, self.model.layout, own, head_start)
        self._corpus.close()

    def views(self, source: PackedRecords, target: PackedRecords) -> RecordVectors:
        """Set some sources beside some targets."""
        layout = self.model.layout
        for name in [*(pair.source for pair in layout.pairs), *layout.source_codes]:
            source.columns[name], source.written[name] = source.column(name)
        for name in [*(pair.target for pair in layout.pairs), *layout.target_codes]:
            target.columns[name], target.written[name] = target.column(name)
        return RecordVectors(source, target, self._corpus, self._naming)

    def log_odds(self, pairs: RowPairs) -> Floats:
        """Return each pair's own log-odds."""
        log_odds, doubtful = self.estimated(pairs)
        log_odds[doubtful] = self.in_full(pairs.take(doubtful))
        return log_odds

    def estimated(self, pairs: RowPairs) -> tuple[Floats, Ints]:
        """Return a first answer, and the pairs for which `in_full` must replace it."""
        if self._estimate is None or not len(pairs.rows):
            return np.zeros(len(pairs.rows)), np.arange(len(pairs.rows))
        log_odds, stands = self._estimate(pairs)
        return log_odds, np.flatnonzero(~stands)

    def in_full(self, pairs: RowPairs) -> Floats:
        """Judge pairs by all their features. A call costs as much as thousands of pairs do."""
        if not len(pairs.rows):
            return np.zeros(0)
        views = self.views(pairs.source, pairs.target)
        return self.model.log_odds(measure(views, self.model.layout, pairs.rows, pairs.columns))
