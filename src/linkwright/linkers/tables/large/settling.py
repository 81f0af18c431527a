"""The competition between the pairs of large tables, in groups on threads or on workers."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.core.system.threads import thread_count
from linkwright.kernels.belief import LinkPrior
from linkwright.kernels.logistic import sigmoid
from linkwright.kernels.thread_pool import ThreadPool
from linkwright.linkers.tables.standing import likely_copies
from linkwright.matching import Matcher
from linkwright.matching.clustering import components
from linkwright.matching.competition import KNOWN_LOG_ODDS, LargeCompetition, Pairs, Priors
from linkwright.pipeline.deciding import LEARNING_ROUNDS, follow_matcher
from linkwright.pipeline.partitions.groups import group_count, grouped, pieces_of
from linkwright.pipeline.partitions.tables import Partitioned
from linkwright.pipeline.partitions.workers import Held, regrouped

# A pair below this keeps its own log-odds. It stands in nobody's way, but would tie half of all
# rows into one group.
_HOPELESS = -8.0


def settled(
    pairs: Pairs, own: Floats, known: Mask, rejected: Mask, matcher: Matcher
) -> tuple[Floats, float]:
    """Return each pair's log-odds among its rivals, and the head start of one that has none."""
    log_odds = np.where(known, KNOWN_LOG_ODDS, own)
    some = np.flatnonzero((log_odds > _HOPELESS) & ~rejected)
    sources, targets, count = pairs.sources[some], pairs.targets[some], thread_count()
    groups = components(len(pairs.target), *_ties(sources, targets))[targets] % count
    pieces = [piece for piece in pieces_of(groups, count) if len(piece)] or [some]
    priors = Priors(len(pairs.source), len(pairs.target))

    def group(piece: Ints) -> tuple[Ints, _Group]:
        places = some[piece]
        ends = {"row": sources[piece], "place": targets[piece]}
        return _group([pl.DataFrame(ends | {"known": known[places], "own": log_odds[places]})])

    with ThreadPool() as pool:
        copies, started = zip(*pool.map(group, pieces), strict=True)
        priors.expect_copies(np.sum(copies, axis=0))
        for left_over in range(LEARNING_ROUNDS, -1, -1):
            if not left_over:
                follow_matcher(priors, matcher)
            found, tallies = zip(*pool.map(lambda g: g.round(priors.priors), started), strict=True)
            priors.learn(np.sum(tallies, axis=0))
    log_odds[some[np.concatenate(pieces)]] = np.concatenate(found)
    return log_odds, priors.head_start


def settle_in_groups(
    source: Partitioned, pairs: list[Held], target_count: int, matcher: Matcher
) -> list[Held]:
    """Do as `settled` does, with each partition's frame of pairs, in groups that share no row."""
    workers, count = source.workers, group_count(source.workers, len(source))
    numbered = zip(pairs, source.starts, strict=False)
    contenders = [workers.split(2, _contenders, *each) for each in numbered]
    groups = grouped(workers, [links for links, _ in contenders], target_count, count)
    pieces = [workers.split(count, _by_group, some, groups, count) for _, some in contenders]
    started = [workers.split(2, _group, each, on=n) for n, each in enumerate(regrouped(pieces))]

    priors = Priors(len(source), target_count)
    priors.expect_copies(np.sum([workers.get(tally) for tally, _ in started], axis=0))
    for _ in range(LEARNING_ROUNDS):
        tallies = [workers.start(_tally, group, priors.priors) for _, group in started]
        priors.learn(np.sum(list(map(workers.get, tallies)), axis=0))
    follow_matcher(priors, matcher)
    answers = [
        workers.split(len(pairs), _answers, group, priors.priors, source.starts)
        for _, group in started
    ]
    return [workers.start(_rescored, *each) for each in zip(pairs, regrouped(answers), strict=True)]


class _Group(NamedTuple):
    pairs: pl.DataFrame
    competition: LargeCompetition

    def round(self, priors: tuple[LinkPrior, LinkPrior]) -> tuple[Floats, Ints]:
        return self.competition.round(self.pairs["own"].to_numpy(), priors)


def _contenders(pairs: pl.DataFrame, start: int) -> tuple[Ints, pl.DataFrame]:
    """Return the targets that one source ties together, and the pairs that compete."""
    own = pl.when("known").then(KNOWN_LOG_ODDS).otherwise("score")
    some = pairs.select(pl.col("row") + start, "place", "known", own=own).with_row_index()
    some = some.filter(pl.col("own") > _HOPELESS)
    return _ties(some["row"].to_numpy(), some["place"].to_numpy()), some


def _ties(rows: Ints, places: Ints) -> Ints:
    seconds = np.flatnonzero(np.diff(rows) == 0) + 1
    return np.array([places[seconds - 1], places[seconds]], np.int32)


def _by_group(pairs: pl.DataFrame, groups: Ints, count: int) -> list[pl.DataFrame]:
    return [pairs[some] for some in pieces_of(groups[pairs["place"].to_numpy()], count)]


def _group(pieces: list[pl.DataFrame]) -> tuple[Ints, _Group]:
    pairs = pl.concat(pieces)
    ends = (_renumbered(pairs[end].to_numpy()) for end in ("row", "place"))
    competition = LargeCompetition(Pairs((), (), *ends), pairs["known"].to_numpy())
    return likely_copies(pairs["own"].to_numpy(), competition), _Group(pairs, competition)


def _renumbered(rows: Ints) -> Ints:
    used = np.zeros(rows.max(initial=0) + 1, bool)
    used[rows] = True
    return np.asarray(np.cumsum(used, dtype=np.int32)[rows] - 1, np.int64)


def _tally(group: _Group, priors: tuple[LinkPrior, LinkPrior]) -> Ints:
    return group.round(priors)[1]


def _answers(group: _Group, priors: tuple[LinkPrior, LinkPrior], starts: list[int]) -> list[Any]:
    log_odds = group.round(priors)[0]
    places = group.pairs["index"].to_numpy()
    cuts = np.searchsorted(group.pairs["row"].to_numpy(), starts)
    return [(places[start:end], log_odds[start:end]) for start, end in pairwise(cuts)]


def _rescored(pairs: pl.DataFrame, answers: list[tuple[Ints, Floats]]) -> pl.DataFrame:
    log_odds = pairs["score"].to_numpy(writable=True)
    for places, values in answers:
        log_odds[places] = values
    chances = np.where(pairs["known"].to_numpy(), 1.0, sigmoid(log_odds))
    order = np.lexsort((-log_odds, pairs["row"].to_numpy()))
    return pairs.with_columns(score=log_odds, probability=chances)[order]
