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


@dataclass(frozen=True, eq=False)
class Pairs:
    """Positions in two sides that need not be entities."""

    source: Sized
    target: Sized
    sources: Ints
    targets: Ints


class Competition:
    """Lets candidate pairs compete, and remembers what it learned of the two sides.

    Args:
        known: The pairs that are certain.
        rejected: The pairs that are certainly not links, and so stand in nobody's way.

    Attributes:
        head_start: What the last `compete` added to a pair that had no rival.
    """

    def __init__(
        self, candidates: Candidates | Pairs, known: Mask, rejected: Rejections | None = None
    ) -> None:
        self.pairs, self.known = candidates, known
        self.rejected = (rejected or Rejections()).mark(
            candidates.sources, candidates.targets, known
        )
        self.head_start = 0.0
        self._source = _Side(candidates.sources, len(candidates.source))
        self._target = _Side(candidates.targets, len(candidates.target))

    @property
    def priors(self) -> tuple[LinkPrior, LinkPrior]:
        """What has been learnt so far of the source and of the target."""
        return self._source.prior, self._target.prior

    def expect_copies(self, *, at_source: Mask, at_target: Mask) -> None:
        """Let each end take several links at least as often as it has several of these pairs.

        Copies that share a partner hold each other down, so competition alone may never see them.
        """
        self._source.expect_copies(at_source)
        self._target.expect_copies(at_target)

    def expect_several(self, *, per_source: bool, per_target: bool) -> None:
        """Take the user's word that one link does not count against another at that end."""
        for side, several in (self._source, per_source), (self._target, per_target):
            if several:
                side.prior, side.told = replace(side.prior, further=1.0), True

    def expect_one(self) -> None:
        """Keep second links rare, where a clump of look-alikes could pass for a habit of them."""
        self._source.told = self._target.told = True

    def compete(self, log_odds: Floats, rounds: int = 2) -> Floats:
        """Return each pair's log-odds among its rivals, updating the prior `rounds` times."""
        source, target = self._source, self._target
        own = np.where(self.known, KNOWN_LOG_ODDS, log_odds)
        own[self.rejected] = -KNOWN_LOG_ODDS
        for _ in range(rounds):
            settled, chances = self._compete(own, source.prior, target.prior)
            self.head_start = float(np.log(source.prior.first * target.prior.first))
            # Look-alikes on both sides make clumps of links that say nothing of either side.
            alone_at_source, alone_at_target = source.alone(chances), target.alone(chances)
            source.learn(chances, alone_at_target)
            target.learn(chances, alone_at_source)
        # Sums in another order may differ in the last digits; equal pairs must stay equal.
        return np.round(settled, 6)

    def _compete(
        self, log_odds: Floats, source: LinkPrior, target: LinkPrior
    ) -> tuple[Floats, Floats]:
        """Return the log-odds among rivals, and the same as probabilities."""
        settled = compete(log_odds, self._source.owners, self._target.owners, source, target)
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


class _Side:
    def __init__(self, owners: Ints, size: int) -> None:
        self.owners, self.size, self.told = owners, size, False
        self.prior, self._least_further = LinkPrior(_FIRST, _FURTHER), 0.0

    def expect_copies(self, likely: Mask) -> None:
        links = np.bincount(self.owners[likely])
        linked = int(np.count_nonzero(links))
        # One row with two look-alikes is no sign of copies.
        seen = max(int(np.count_nonzero(links > 1)) - 1, 0)
        self._least_further = min((seen / (linked + 1)) ** 2 * _COPIES, 1.0)
        self.prior = replace(self.prior, further=max(self.prior.further, self._least_further))

    def alone(self, chances: Floats) -> Mask:
        """Mark the probable links that are their owner's only one."""
        probable = chances > 0.5
        single = np.bincount(self.owners[probable], minlength=self.size) == 1
        return np.asarray(probable & single[self.owners])

    def learn(self, chances: Floats, telling: Mask) -> None:
        expected = np.bincount(self.owners, chances, self.size)
        unlinked = np.maximum(1 - expected, 0).sum()
        first = (self.size + _FIRST * _IMAGINED_UNLINKED) / (unlinked + _IMAGINED_UNLINKED)
        first *= (self.size - unlinked + 1) / (expected.sum() + 1)
        further = self.prior.further
        if not self.told:
            links = np.bincount(self.owners[telling])
            # If entities took links independently, this many would have two.
            by_chance = np.count_nonzero(links) ** 2 / self.size / 2
            seen = np.count_nonzero(links > 1)
            further = (seen + _FURTHER * _IMAGINED_LINKED) / (by_chance + _IMAGINED_LINKED)
        self.prior = LinkPrior(float(first), min(max(float(further), self._least_further), 1.0))
