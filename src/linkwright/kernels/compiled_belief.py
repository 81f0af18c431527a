"""`belief.compete` for millions of pairs. Importing this loads Numba, so only large jobs do."""

from typing import NamedTuple

import numba
import numpy as np

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.kernels.belief import LOG_ODDS_LIMIT, MAX_ROUNDS, NEGLIGIBLE, TOLERANCE, LinkPrior


class _Side(NamedTuple):
    """The pairs in the order of their owners on one side, so that an owner reads one stretch.

    Args:
        starts: Where each owner's pairs start.
        others: Each pair's owner on the other side, and `mirror` its place in that side's order.
    """

    pairs: Ints
    starts: Ints
    others: Ints
    mirror: Ints


class BeliefPropagation:
    """Pairs, grouped once by each of their ends."""

    def __init__(self, sources: Ints, targets: Ints) -> None:
        every = np.arange(len(sources))
        ends = sources.astype(np.int64), targets.astype(np.int64)
        orders = [np.sort(owners << 32 | every) & 2**32 - 1 for owners in ends]
        self._sides: list[_Side] = []
        for side, pairs in enumerate(orders):
            places = np.empty_like(every)
            places[orders[1 - side]] = every
            starts = np.append(0, np.cumsum(np.bincount(ends[side])))
            self._sides.append(_Side(pairs, starts, ends[1 - side][pairs], places[pairs]))

    def compete(self, log_odds: Floats, source: LinkPrior, target: LinkPrior) -> Floats:
        """Return each pair's log-odds once its rivals at both ends are taken into account."""
        own = np.clip(log_odds, -LOG_ODDS_LIMIT, LOG_ODDS_LIMIT)
        alone = np.exp(own, dtype=np.float64)
        odds = [alone.take(side.pairs) for side in self._sides]
        sent, received = np.ones((2, 2, len(own)))
        stale = [np.ones(len(side.starts) - 1, bool) for side in self._sides]
        for turn in range(2 * MAX_ROUNDS):
            ours, theirs = turn % 2, 1 - turn % 2
            side, prior = self._sides[ours], (source, target)[ours]
            owners = np.flatnonzero(stale[ours])
            if not len(owners):
                break
            stale[ours][owners] = False
            _answer(
                owners, side.starts, side.others, side.mirror, odds[ours], received[ours],
                float(prior.first), float(max(prior.further, 1e-30)),
                sent[ours], received[theirs], stale[theirs],
            )  # fmt: skip
        factors = np.empty(len(own))
        factors[self._sides[0].pairs] = np.log(sent[0] * received[0])
        return np.asarray(own + factors)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _answer(
    owners: Ints, starts: Ints, others: Ints, mirror: Ints, odds: Floats, received: Floats,
    first: float, further: float, sent: Floats, delivered: Floats, others_stale: Mask,
) -> None:  # fmt: skip
    """Renew these owners' messages, and mark who gets one that changed enough to matter."""
    most = total = 0
    for owner in owners:
        most = max(most, starts[owner + 1] - starts[owner])
        total += starts[owner + 1] - starts[owner]
    # An offer's chance if it were a second link, and the chance of any of the offers before it.
    chances, before = np.empty(most), np.empty(most)
    renewed, matters, used = np.empty(total, np.uint32), np.empty(total, np.bool_), 0
    for owner in owners:
        start, count, some = starts[owner], starts[owner + 1] - starts[owner], 0.0
        for i in range(count):
            offer = further * odds[start + i] * received[start + i]
            chances[i], before[i] = offer / (1 + offer), some
            some += chances[i] * (1 - some)
        after = 0.0
        for i in range(count - 1, -1, -1):
            rivals = before[i] + after * (1 - before[i])
            after += chances[i] * (1 - after)
            fresh, old = (
                first * further / (further * (1 - rivals) + rivals * first),
                sent[start + i],
            )
            high, low = max(fresh, old), min(fresh, old)
            sent[start + i], renewed[used] = fresh, start + i
            matters[used] = (high > TOLERANCE * low) & (odds[start + i] * high > NEGLIGIBLE)
            used += 1
    # A loop of their own lets the processor wait for many of these scattered places at once.
    for i in range(total):
        delivered[mirror[renewed[i]]] = sent[renewed[i]]
        others_stale[others[renewed[i]]] |= matters[i]
