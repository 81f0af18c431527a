"""Clustering a job's rows: all of them, or those that a change can touch."""

import logging
from dataclasses import dataclass, field, replace

import numpy as np

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.kernels.logistic import sigmoid
from linkwright.linkers.dedupe.grouping import Grouping, Lessons, group_all, group_around
from linkwright.linkers.dedupe.job import Job, Settings
from linkwright.linkers.dedupe.pairs import PairFinder, Survey
from linkwright.linkers.dedupe.scoring import RowPairs, RowScorer
from linkwright.linkers.dedupe.verdicts import NOBODY
from linkwright.matching.clustering import Constraints, components
from linkwright.sources.clusters.numbering import NEW

# With more of its rows changed than this, a small table costs little more to search whole.
_FEW_CHANGES = 0.05

_logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Earlier:
    """The clusters that the rows were in. Those with a `changed` row are made afresh.

    Args:
        cluster: Each row's id, or `NEW`.
    """

    cluster: Ints
    probability: Floats
    changed: Mask


@dataclass(frozen=True, eq=False)
class Found:
    """Each row's group and its probability, and the work that gave them.

    Args:
        reopened: The rows that were placed afresh.
    """

    groups: Ints
    probability: Floats
    reopened: Mask
    scorer: RowScorer
    pairs: RowPairs
    lessons: Lessons
    constraints: Constraints
    _last: list[Grouping] = field(default_factory=list)

    def around(self, row: int) -> Grouping:
        """Return how the clusters around a distinct row grew, which was too much to keep."""
        if not self._last or row not in self._last[0].rows:
            self._last[:] = [group_around(row, self.pairs, self.lessons, self.constraints)]
        return self._last[0]


def find_clusters(job: Job, earlier: Earlier | None = None) -> Found:
    """Cluster the rows. An earlier cluster stays as it is unless a changed row comes near it."""
    table, size, constraints = job.table, len(job.stack), job.constraints()
    earlier = earlier or Earlier(np.full(size, NEW), np.zeros(size), np.ones(size, bool))
    whole = bool(earlier.changed.mean() > _FEW_CHANGES)
    finder = PairFinder.of(table.rows, job.settings.kinds, whole=whole)
    scorer = finder.scorer
    _logger.info("comparing %s", scorer.judge.columns)
    reopened = _with_their_clusters(earlier.changed, table.places, earlier.cluster)
    finder.search(_marked(table.places[reopened], len(table)).nonzero()[0])
    if not reopened.all():
        partners = _marked(finder.partners(table.places[earlier.changed]), len(table))
        reopened = _with_their_clusters(
            reopened | partners[table.places], table.places, earlier.cluster
        )
        finder.search(_marked(table.places[reopened], len(table)).nonzero()[0])
    survey, pairs = finder.survey, finder.completed()
    del finder

    # Copies of a row are one thing, unless it says so little that the judge doubts even that.
    vague, sameness = table.vague_copies(), np.ones(len(table))
    if len(vague):
        sameness[vague] = sigmoid(RowPairs.concat(scorer(vague, vague)).own)
    scattered = sameness < 0.5
    constraints = replace(
        constraints, closed=np.append(constraints.closed, np.flatnonzero(scattered))
    )
    lessons = lessons_for(survey, constraints, job.settings)
    kept = _kept_together(earlier.cluster, ~reopened, table.places, pairs)
    constraints = replace(constraints, together=np.hstack([constraints.together, kept]))
    labels, probability = group_all(pairs, lessons, constraints)

    apart = scattered[table.places]
    groups = np.where(apart, size + np.arange(size), labels[table.places])
    probability = _with_verdicts(job, groups, probability[table.places], sameness[table.places])
    if not reopened.all():
        placed = np.isin(groups, groups[reopened])
        was_alone = np.bincount(earlier.cluster)[earlier.cluster] == 1
        probability = np.where(reopened | (placed & was_alone), probability, earlier.probability)
        groups = np.where(placed, groups, 2 * size + earlier.cluster)
    return Found(groups, probability, reopened, scorer, pairs, lessons, constraints)


def lessons_for(survey: Survey, constraints: Constraints, settings: Settings) -> Lessons:
    """Return what a survey teaches, with the threshold that the user has asked for."""
    lessons = Lessons.learn(survey, constraints)
    if settings.min_precision is not None:
        return lessons.aiming_at(settings.min_precision, survey, constraints)
    if settings.min_probability is not None:
        return replace(lessons, threshold=settings.min_probability)
    return lessons


def with_certainties(probability: Floats, sameness: Floats, mates: Ints, others: Ints) -> Floats:
    """A row belongs where half of the `others` are `mates`: its copies, or known duplicates."""
    probability = np.where((mates > 0) & (2 * mates >= others), sameness, probability)
    return np.where(sameness < 0.5, 1 - sameness, probability)


def _marked(places: Ints, size: int) -> Mask:
    marked = np.zeros(size, bool)
    marked[places] = True
    return marked


def _with_their_clusters(rows: Mask, copies: Ints, cluster: Ints) -> Mask:
    """Add the copies of these rows, and the other rows of their clusters."""
    while not rows.all():
        grown = _marked(copies[rows], len(rows))[copies]
        grown |= _marked(cluster[grown], int(cluster.max()) + 1)[cluster]
        if np.array_equal(grown, rows):
            break
        rows = grown
    return rows


def _kept_together(cluster: Ints, kept: Mask, places: Ints, pairs: RowPairs) -> Ints:
    """Chain the distinct rows of each kept cluster that some pair reaches."""
    reached = kept & _marked(np.append(pairs.left, pairs.right), len(places))[places]
    rows = np.flatnonzero(kept & np.isin(cluster, cluster[reached]))
    rows = rows[np.argsort(cluster[rows], kind="stable")]
    follows = np.flatnonzero(np.diff(cluster[rows]) == 0)
    return np.array([places[rows[follows]], places[rows[follows + 1]]])


def _with_verdicts(job: Job, groups: Ints, probability: Floats, sameness: Floats) -> Floats:
    places, (known, rejected) = job.table.places, vars(job.verdicts).values()
    certain = components(len(job.table), *places[known])[places]
    mates, others = np.bincount(certain)[certain] - 1, np.bincount(groups)[groups] - 1
    probability = with_certainties(probability, sameness, mates, others)
    probability[rejected[0, rejected[1] == NOBODY]] = 1
    return probability
