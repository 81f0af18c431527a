"""The chance that each candidate pair is a link, when pairs compete for their two ends.

Loopy belief propagation on the bipartite graph of candidates (Williams and Lau 2014, "Approximate
evaluation of marginal association probabilities with belief propagation"), widened so that an
entity may have several links.
"""

from dataclasses import dataclass

import numpy as np

from linkwright.core.arrays import Floats, Ints

LOG_ODDS_LIMIT = 30.0
MAX_ROUNDS = 40
TOLERANCE, NEGLIGIBLE = np.exp(1e-2), np.exp(-10.0)  # a factor, and odds


@dataclass(frozen=True)
class LinkPrior:
    """How one side's entities take links, as factors on a pair's odds.

    With both at 1 the pairs are independent. `first` above 1 says that few entities go without
    a link, and `further` at 0 that none has two.
    """

    first: float = 1.0
    further: float = 0.0


def compete(
    log_odds: Floats, sources: Ints, targets: Ints, source: LinkPrior, target: LinkPrior
) -> Floats:
    """Return each pair's log-odds once its rivals at both ends are taken into account."""
    own = np.clip(log_odds, -LOG_ODDS_LIMIT, LOG_ODDS_LIMIT)
    odds = np.exp(own, dtype=np.float64)
    sides = (sources, source), (targets, target)
    sizes = [owners.max(initial=0) + 1 for owners, _ in sides]
    messages = np.ones((2, len(own)))
    changed = np.arange(len(own))
    # The two sides answer in turn. Most entities settle at once, and are left alone after that.
    for turn in range(2 * MAX_ROUNDS):
        owners, prior = sides[turn % 2]
        ours, theirs = messages[turn % 2], messages[1 - turn % 2]
        stale = np.zeros(sizes[turn % 2], bool)
        stale[owners[changed]] = True
        pairs = np.flatnonzero(stale.take(owners))
        alone, old = odds[pairs], ours[pairs]
        fresh = _messages(alone * theirs[pairs], owners[pairs], prior)
        ours[pairs] = fresh
        if turn:
            high, low = np.maximum(fresh, old), np.minimum(fresh, old)
            changed = pairs[(high > TOLERANCE * low) & (alone * high > NEGLIGIBLE)]
        if not len(changed):
            break
    return np.asarray(own + np.log(messages).sum(axis=0))


def _messages(offers: Floats, owners: Ints, prior: LinkPrior) -> Floats:
    """Return the factor that each pair's owner puts on it, given the odds of its other offers."""
    further = max(prior.further, 1e-30)
    rivals = _sum_of_others(np.log1p(further * offers), owners)
    # The owner is free with weight 1, and otherwise linked with weight first / further * expm1.
    return np.asarray(prior.first / (1 + (1 - prior.first / further) * np.expm1(-rivals)))


def _sum_of_others(values: Floats, owners: Ints) -> Floats:
    """Sum each owner's other values. Subtracting a dominant value would round the rest away."""
    totals = np.bincount(owners, values)[owners]
    dominant = values > 0.75 * totals
    rest = np.bincount(owners, values * ~dominant)[owners]
    return np.where(dominant, rest, totals - values)
