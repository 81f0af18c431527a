"""From a table's judged pairs to its clusters, and the probability that each row is in its own."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from linkwright.core.arrays import Floats, Ints
from linkwright.core.system.progress import track
from linkwright.kernels.groups import distinct
from linkwright.kernels.logistic import sigmoid
from linkwright.kernels.thread_pool import ThreadPool
from linkwright.linkers.dedupe.agreement import ColumnWorth
from linkwright.linkers.dedupe.joins import Joins
from linkwright.linkers.dedupe.pairs import Survey
from linkwright.linkers.dedupe.scoring import PLAUSIBLE, RowPairs
from linkwright.linkers.dedupe.traits import Traits
from linkwright.matching.clustering import Agglomeration, Constraints, components
from linkwright.matching.thresholds import MinPrecision
from linkwright.pipeline.judge import Judge, shipped_judges

# Fixed, as a wrong join loses a record, and a store must not waver from run to run.
MIN_PROBABILITY = 0.5
_LEAST_THRESHOLD = 0.2
_DUPLICATED_SHARES, _FIRST_THRESHOLDS = (0.15, 0.6), (0.6, 0.25)
_PAIRS_PER_BLOCK, _MOST_PAIRS = 50_000, 400_000
_SPRAWL_FLOORS = -6.0, PLAUSIBLE, -1.0
_NO_RIVAL, _CERTAIN = -8.0, 12.0


@dataclass(frozen=True, eq=False)
class Grouping:
    """The clusters of the rows that are in some pairs.

    Args:
        rows: Those rows, in order. They are the items of `state`.
    """

    rows: Ints
    state: Agglomeration
    joins: Joins
    traits: Traits

    @cached_property
    def labels(self) -> Ints:
        """The cluster of each of `rows`, as one of them."""
        return self.rows[self.state.labels]

    def find(self, rows: Ints) -> Ints:
        """Return the places of some of `rows`."""
        return np.searchsorted(self.rows, rows)

    def membership(self) -> dict[str, Floats]:
        """Describe how each of `rows` stands in its cluster."""
        state, pairs, count = self.state, self.joins.bridges, len(self.rows)
        labels = state.labels
        rival = np.full(count, _NO_RIVAL)
        for ends in state.bridges.left, state.bridges.right:
            np.maximum.at(rival, ends, state.log_odds)

        # A join is as much in doubt for the rows of the smaller side, or of both if they are even.
        weakest, at = np.full(count, _CERTAIN), np.arange(count)
        joined_at = np.where(state.parents == at, _CERTAIN, state.joined_at.clip(None, _CERTAIN))
        np.minimum.at(weakest, state.parents[state.even], joined_at[state.even])
        passed = np.minimum(weakest, joined_at)
        while not np.array_equal(at, state.parents[at]):
            at = state.parents[at]
            passed = np.minimum(passed, joined_at[at])

        inside = labels[pairs.left] == labels[pairs.right]
        ends, chances = np.append(pairs.left, pairs.right), np.tile(self.joins.chances, 2)
        within = np.tile(inside, 2)
        mates = np.bincount(ends[within], minlength=count)
        sizes = state.sizes[labels]
        return {
            "size": sizes.astype(float),
            "weakest join": passed,
            "best refused join": rival[labels],
            "chance inside": np.bincount(ends, chances * within, count) / np.maximum(mates, 1),
            "chances outside": np.bincount(ends, chances * ~within, count),
            "compared share": mates / np.maximum(sizes - 1, 1),
            "duplicated share": np.full(count, self.traits.duplicated),
        }

    def probabilities(self) -> Floats:
        """Return the probability that each row is the thing that its cluster is, or is alone."""
        features, judges = self.membership(), shipped_judges(__package__)
        chances = np.zeros(len(self.rows))
        for name, rows in ("alone", features["size"] == 1), ("member", features["size"] > 1):
            chances[rows] = judges[name].probabilities({k: v[rows] for k, v in features.items()})
        return chances


@dataclass(frozen=True, eq=False)
class Lessons:
    """All that clustering knows of the table as a whole. It is small.

    Args:
        threshold: The least probability of a join.
    """

    traits: Traits
    worth: ColumnWorth
    threshold: float = MIN_PROBABILITY

    @classmethod
    def learn(cls, survey: Survey, constraints: Constraints) -> "Lessons":
        """Cluster a survey's rows, to see how much duplicates differ in each column."""
        pairs, traits = survey.pairs, Traits.of(survey)
        worth = ColumnWorth.learn(survey, sigmoid(pairs.own))
        # Strict clusters teach only strictness. Where duplicates abound, most guesses are right.
        eager = float(np.interp(traits.duplicated, _DUPLICATED_SHARES, _FIRST_THRESHOLDS))
        for _ in range(1 + (eager < MIN_PROBABILITY)):
            found = group(pairs, cls(traits, worth, eager), constraints)
            ours, theirs = (found.labels[found.find(ends)] for ends in (pairs.left, pairs.right))
            worth = ColumnWorth.learn(survey, (ours == theirs).astype(float))
        return cls(traits, worth)

    def aiming_at(self, precision: float, survey: Survey, constraints: Constraints) -> "Lessons":
        """Take the lowest threshold at which this share of the joins is expected to be right."""
        eager = group(survey.pairs, replace(self, threshold=_LEAST_THRESHOLD), constraints).state
        chances = -np.sort(-sigmoid(eager.joined_at[np.isfinite(eager.joined_at)]))
        threshold = MinPrecision(precision).threshold(chances, chances.sum())
        return replace(
            self, threshold=max(threshold, _LEAST_THRESHOLD) if len(chances) else precision
        )


def group(pairs: RowPairs, lessons: Lessons, constraints: Constraints) -> Grouping:
    """Cluster the rows of these pairs, and of `constraints.together`.

    Each connected component comes out the same in any company, and in any order of the pairs.
    """
    pairs = pairs.take(np.argsort(pairs.left * lessons.traits.size + pairs.right))
    rows = distinct(np.concatenate([pairs.left, pairs.right, *constraints.together]))
    left, right = np.searchsorted(rows, pairs.left), np.searchsorted(rows, pairs.right)
    joins = Joins(pairs, lessons.traits, lessons.worth, left, right)
    state = Agglomeration(len(rows), joins.bridges, constraints.among(rows), rows)
    with np.errstate(divide="ignore"):
        least = float(np.log(lessons.threshold) - np.log1p(-lessons.threshold))
    state.grow(partial(_weigh, shipped_judges(__package__)["join"], joins), least)
    return Grouping(rows, state, joins, lessons.traits)


def group_all(pairs: RowPairs, lessons: Lessons, constraints: Constraints) -> tuple[Ints, Floats]:
    """Return every row's cluster, as one of its rows, and its probability; block by block."""
    size, together = lessons.traits.size, constraints.together
    pairs = without_sprawl(size, pairs)
    blocks = _blocks(size, pairs, together)
    order = np.argsort(blocks[pairs.left], kind="stable")
    ends = np.cumsum(np.bincount(blocks[pairs.left], minlength=blocks.max() + 1))
    labels, probabilities = np.arange(size), np.full(size, lone_probability(lessons.traits))

    def place(block: int, places: Ints) -> None:
        own = replace(constraints, together=together[:, blocks[together[0]] == block])
        found = group(pairs.take(places), lessons, own)
        labels[found.rows], probabilities[found.rows] = found.labels, found.probabilities()

    with ThreadPool() as pool:
        started = [pool.start(place, *each) for each in enumerate(np.split(order, ends[:-1]))]
        for result in track(started, "Clustering"):
            result()
    return labels, probabilities


def group_around(row: int, pairs: RowPairs, lessons: Lessons, constraints: Constraints) -> Grouping:
    """Cluster the connected component of one row, as `group_all` does."""
    pairs = without_sprawl(lessons.traits.size, pairs)
    parts = _components(lessons.traits.size, pairs, constraints.together)
    inside, together = parts == parts[row], constraints.together
    own = replace(constraints, together=together[:, inside[together[0]]])
    return group(pairs.take(inside[pairs.left]), lessons, own)


def without_sprawl(size: int, pairs: RowPairs) -> RowPairs:
    """Cut the weakest ties of each component that is too large to cluster in little memory."""
    for floor in _SPRAWL_FLOORS if len(pairs) > _MOST_PAIRS else ():
        whole = components(size, pairs.left, pairs.right)[pairs.left]
        sprawling = np.bincount(whole)[whole] > _MOST_PAIRS
        if not sprawling.any():
            break
        strong = pairs.own > floor
        parts = components(size, pairs.left[strong], pairs.right[strong])
        pairs = pairs.take(~sprawling | (parts[pairs.left] == parts[pairs.right]))
    return pairs


def lone_probability(traits: Traits) -> float:
    """Return the probability that a row which is in no pair has no duplicate."""
    features = {"best refused join": _NO_RIVAL, "chances outside": 0.0}
    features["duplicated share"] = traits.duplicated
    judge = shipped_judges(__package__)["alone"]
    return float(judge.probabilities({name: np.array([v]) for name, v in features.items()})[0])


def _components(size: int, pairs: RowPairs, together: Ints) -> Ints:
    return components(size, np.append(pairs.left, together[0]), np.append(pairs.right, together[1]))


def _blocks(size: int, pairs: RowPairs, together: Ints) -> Ints:
    """Number the rows' components, so that those with one number have about a block of pairs."""
    parts = _components(size, pairs, together)
    filled = np.cumsum(np.bincount(parts[pairs.left], minlength=size)) // _PAIRS_PER_BLOCK
    return np.asarray(np.cumsum(np.diff(filled, prepend=filled[0]) > 0)[parts])


def _weigh(judge: Judge, joins: Joins, state: Agglomeration, places: Ints) -> Floats:
    return judge.log_odds(joins.features(state, places))
