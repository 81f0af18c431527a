"""From a table's judged pairs to its clusters, and the probability that each row is in its own."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from linkwright.core.arrays import Floats, Ints
from linkwright.kernels.logistic import sigmoid
from linkwright.linkers.dedupe.agreement import learn_agreement
from linkwright.linkers.dedupe.joins import Joins
from linkwright.linkers.dedupe.pairs import Survey
from linkwright.matching.clustering import Agglomeration, Constraints
from linkwright.pipeline.judge import Judge, shipped_judges

# Fixed, as a wrong join loses a record, and a store must not waver from run to run.
MIN_PROBABILITY = 0.5
_NO_RIVAL, _CERTAIN = -8.0, 12.0


@dataclass(frozen=True, eq=False)
class Grouping:
    """The clusters of the rows that are in some pair or constraint. Any other row is alone.

    Args:
        rows: Those rows, in order. They are the items of `state`.
        threshold: The least probability of a join.
    """

    rows: Ints
    state: Agglomeration
    joins: Joins
    threshold: float

    def labels(self, size: int) -> Ints:
        """Return the cluster of each of the table's rows, as one of its rows."""
        labels = np.arange(size)
        labels[self.rows] = self.rows[self.state.labels]
        return labels

    def membership(self) -> dict[str, Floats]:
        """Describe how each of `rows` stands in its cluster, and then a row that is in no pair."""
        state, pairs, count = self.state, self.joins.bridges, len(self.rows) + 1
        labels = np.append(state.labels, count - 1)
        rival = np.full(count, _NO_RIVAL)
        for ends in state.bridges.left, state.bridges.right:
            np.maximum.at(rival, ends, state.log_odds)

        # A join is as much in doubt for the rows of the smaller side, or of both if they are even.
        weakest, at = np.full(count, _CERTAIN), np.arange(count - 1)
        joined_at = np.where(state.parents == at, _CERTAIN, state.joined_at.clip(None, _CERTAIN))
        np.minimum.at(weakest, state.parents[state.even], joined_at[state.even])
        passed = np.minimum(weakest[:-1], joined_at)
        while not np.array_equal(at, state.parents[at]):
            at = state.parents[at]
            passed = np.minimum(passed, joined_at[at])

        inside = labels[pairs.left] == labels[pairs.right]
        ends, chances = np.append(pairs.left, pairs.right), np.tile(self.joins.chances, 2)
        within = np.tile(inside, 2)
        mates = np.bincount(ends[within], minlength=count)
        sizes = np.append(state.sizes, 1)[labels]
        return {
            "size": sizes.astype(float),
            "weakest join": np.append(passed, _CERTAIN),
            "best refused join": rival[labels],
            "chance inside": np.bincount(ends, chances * within, count) / np.maximum(mates, 1),
            "chances outside": np.bincount(ends, chances * ~within, count),
            "compared share": mates / np.maximum(sizes - 1, 1),
            "duplicated share": np.full(count, self.joins.duplicated),
        }

    def probabilities(self, size: int) -> Floats:
        """Return the probability that each row is the thing that its cluster is, or is alone."""
        features, judges = self.membership(), shipped_judges(__package__)
        chances = np.zeros(len(self.rows) + 1)
        for name, rows in ("alone", features["size"] == 1), ("member", features["size"] > 1):
            chances[rows] = judges[name].probabilities({k: v[rows] for k, v in features.items()})
        found = np.full(size, chances[-1])
        found[self.rows] = chances[:-1]
        return found


def group(
    survey: Survey,
    constraints: Constraints,
    min_probability: float | None = None,
    judge: Judge | None = None,
) -> Grouping:
    """Cluster twice: the first clusters teach what each column is worth, for the second."""
    pairs, judge = survey.pairs, judge or shipped_judges(__package__)["join"]
    rows, constraints = _among_involved(survey, constraints)
    left, right = np.searchsorted(rows, pairs.left), np.searchsorted(rows, pairs.right)

    def grown(matches: Floats, threshold: float) -> Grouping:
        joins = Joins(survey, learn_agreement(survey, matches), left, right)
        state = Agglomeration(len(rows), joins.bridges, constraints)
        state.grow(partial(_weigh, judge, joins), _log_odds(threshold))
        return Grouping(rows, state, joins, threshold)

    labels = grown(sigmoid(pairs.own), MIN_PROBABILITY).state.labels
    matches = (labels[left] == labels[right]).astype(float)
    return grown(matches, MIN_PROBABILITY if min_probability is None else min_probability)


def _weigh(judge: Judge, joins: Joins, state: Agglomeration, places: Ints) -> Floats:
    return judge.log_odds(joins.features(state, places))


def _log_odds(probability: float) -> float:
    with np.errstate(divide="ignore"):
        return float(np.log(probability) - np.log1p(-probability))


def _among_involved(survey: Survey, constraints: Constraints) -> tuple[Ints, Constraints]:
    """Leave out the rows that nothing can join, which in a large table are most."""
    involved = np.zeros(survey.size, bool)
    named = constraints.together, constraints.apart, constraints.closed
    for part in (survey.pairs.left, survey.pairs.right, *named):
        involved[part] = True
    rows = np.flatnonzero(involved)
    together, apart, closed = (np.searchsorted(rows, part) for part in named)
    return rows, Constraints(together, apart, closed, tuple(v[rows] for v in constraints.values))
