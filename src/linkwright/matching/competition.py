"""From each pair's own log-odds to its log-odds of being a link, given all the other pairs.

The prior over matchings follows Sadinle 2017, "Bayesian estimation of bipartite matchings for
record linkage", and is learned along the way: how many entities have a partner, and how many
have several.
"""

from collections.abc import Sized
from dataclasses import dataclass, replace

import numpy as np

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.core.candidates import Candidates
from linkwright.core.rejections import Rejections
from linkwright.kernels.belief import LinkPrior, compete
from linkwright.kernels.logistic import sigmoid

KNOWN_LOG_ODDS = 20.0
# Before any evidence: half of the entities have a partner, and a second one is rare.
_FIRST, _IMAGINED_UNLINKED = 2.0, 4.0
_FURTHER, _IMAGINED_LINKED = 0.01, 50.0
# Where half of the linked entities have copies, one link no longer counts against another.
_COPIES = 4.0
# Chances are summed in these whole steps, so that the order of a sum cannot change it.
_STEPS = 2**30


@dataclass(frozen=True, eq=False)
class Pairs:
    """Positions in two sides that need not be entities."""

    source: Sized
    target: Sized
    sources: Ints
    targets: Ints


class Priors:
    """What has been learnt of how the two sides take links.

    It learns from tallies, a row of integers for each side. Those of pairs that share no entity
    add up, so such groups of pairs can compete in different places.

    Attributes:
        head_start: What the last round added to a pair that had no rival.
    """

    def __init__(self, source_size: int, target_size: int) -> None:
        self.head_start, self._sides = 0.0, (_Side(source_size), _Side(target_size))

    @property
    def priors(self) -> tuple[LinkPrior, LinkPrior]:
        """What has been learnt so far of the source and of the target."""
        return self._sides[0].prior, self._sides[1].prior

    def expect_copies(self, tally: Ints) -> None:
        """Let each end take several links at least as often as a `Competition.tally` shows.

        Copies that share a partner hold each other down, so competition alone may never see them.
        """
        for side, counts in zip(self._sides, tally.tolist(), strict=True):
            side.expect_copies(*counts)

    def expect_several(self, *, per_source: bool, per_target: bool) -> None:
        """Take the user's word that one link does not count against another at that end."""
        for side, several in zip(self._sides, (per_source, per_target), strict=True):
            if several:
                side.prior, side.told = replace(side.prior, further=1.0), True

    def expect_one(self) -> None:
        """Keep second links rare, where a clump of look-alikes could pass for a habit of them."""
        for side in self._sides:
            side.told = True

    def learn(self, tally: Ints) -> None:
        """Take in what a `Competition.round` showed."""
        self.head_start = float(np.log(self.priors[0].first * self.priors[1].first))
        for side, counts in zip(self._sides, tally.tolist(), strict=True):
            side.learn(*counts)


class Competition(Priors):
    """Lets candidate pairs compete, and remembers what it learned of the two sides.

    Args:
        known: The pairs that are certain.
        rejected: The pairs that are certainly not links, and so stand in nobody's way.
    """

    def __init__(
        self, candidates: Candidates | Pairs, known: Mask, rejected: Rejections | None = None
    ) -> None:
        super().__init__(len(candidates.source), len(candidates.target))
        self.pairs, self.known = candidates, known
        self._ends = candidates.sources, candidates.targets
        self.rejected = (rejected or Rejections()).mark(*self._ends, known)

    def compete(self, log_odds: Floats, rounds: int = 2) -> Floats:
        """Return each pair's log-odds among its rivals, updating the prior `rounds` times."""
        for _ in range(rounds):
            settled, tally = self.round(log_odds, self.priors)
            self.learn(tally)
        return settled

    def round(self, log_odds: Floats, priors: tuple[LinkPrior, LinkPrior]) -> tuple[Floats, Ints]:
        """Return the log-odds among rivals under these priors, and the tally to `learn` from."""
        own = np.where(self.known, KNOWN_LOG_ODDS, log_odds)
        own[self.rejected] = -KNOWN_LOG_ODDS
        settled, chances = self._compete(own, *priors)
        # Look-alikes on both sides make clumps of links that say nothing of either side.
        at_source, at_target = (_alone(owners, chances > 0.5) for owners in self._ends)
        expected = [_expected(owners, chances) for owners in self._ends]
        tally = np.hstack([expected, self.tally(at_source=at_target, at_target=at_source)])
        # Sums in another order may differ in the last digits; equal pairs must stay equal.
        return np.round(settled, 6), tally

    def tally(self, *, at_source: Mask, at_target: Mask) -> Ints:
        """Count, at each end, the entities that have any of these pairs, and that have several."""
        links = np.bincount(self._ends[0][at_source]), np.bincount(self._ends[1][at_target])
        return np.array([[np.count_nonzero(each > least) for least in (0, 1)] for each in links])

    def _compete(
        self, log_odds: Floats, source: LinkPrior, target: LinkPrior
    ) -> tuple[Floats, Floats]:
        """Return the log-odds among rivals, and the same as probabilities."""
        settled = compete(log_odds, *self._ends, source, target)
        return settled, sigmoid(settled)


class LargeCompetition(Competition):
    """The same in a compiled loop, which repays the loading of Numba on very many pairs."""

    def __init__(
        self, candidates: Candidates | Pairs, known: Mask, rejected: Rejections | None = None
    ) -> None:
        from linkwright.kernels.compiled_belief import BeliefPropagation

        super().__init__(candidates, known, rejected)
        self._propagation = BeliefPropagation(candidates.sources, candidates.targets)

    def _compete(
        self, log_odds: Floats, source: LinkPrior, target: LinkPrior
    ) -> tuple[Floats, Floats]:
        settled = self._propagation.compete(log_odds, source, target)
        return settled, (1 + np.tanh(settled / 2)) / 2  # several times quicker than `sigmoid`


def _alone(owners: Ints, probable: Mask) -> Mask:
    """Mark the probable links that are their owner's only one."""
    links = np.bincount(owners[probable], minlength=owners.max(initial=0) + 1)
    return np.asarray(probable & (links == 1)[owners])


def _expected(owners: Ints, chances: Floats) -> list[int]:
    """Return how many entities should have a link, and how many links there should be."""
    links = np.rint(np.bincount(owners, chances) * _STEPS).astype(np.int64)
    return [int(np.minimum(links, _STEPS).sum()), int(links.sum())]


class _Side:
    def __init__(self, size: int) -> None:
        self.size, self.told = size, False
        self.prior, self._least_further = LinkPrior(_FIRST, _FURTHER), 0.0

    def expect_copies(self, linked: int, several: int) -> None:
        # One row with two look-alikes is no sign of copies.
        self._least_further = min((max(several - 1, 0) / (linked + 1)) ** 2 * _COPIES, 1.0)
        self.prior = replace(self.prior, further=max(self.prior.further, self._least_further))

    def learn(self, linked_steps: int, link_steps: int, telling: int, several: int) -> None:
        linked = linked_steps / _STEPS
        first = (self.size + _FIRST * _IMAGINED_UNLINKED) / (
            self.size - linked + _IMAGINED_UNLINKED
        )
        first *= (linked + 1) / (link_steps / _STEPS + 1)
        further = self.prior.further
        if not self.told:
            # If entities took links independently, this many would have two.
            by_chance = telling**2 / self.size / 2
            further = (several + _FURTHER * _IMAGINED_LINKED) / (by_chance + _IMAGINED_LINKED)
        self.prior = LinkPrior(first, min(max(further, self._least_further), 1.0))
