"""What every matcher shares: thresholds and known links."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Self, TypeAlias

import numpy as np

from linkwright.core.arrays import Floats, Mask
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.entity import Entity
from linkwright.core.errors import LinkwrightError
from linkwright.core.internal import internal
from linkwright.core.links import Links
from linkwright.matching.thresholds import Aim

ScoredIds: TypeAlias = Mapping[str, Sequence[tuple[str, float]]]


class Matcher(ABC):
    """Decides which candidates are links. A subclass writes `select`.

    Args:
        min_probability: Pairs less probable than this are never links.
        min_score: Pairs that score below this are never links.

    Attributes:
        one_per_source: Whether a source gets at most one link.
        one_per_target: Whether a target gets at most one link.
        decides: Whether its result is links, and not a ranking.
    """

    decides: bool = True
    one_per_source: bool = False
    one_per_target: bool = False
    min_probability: float | None = None
    min_score: float | None = None
    _aim: Aim | None = None

    def __init__(
        self, *, min_probability: float | None = None, min_score: float | None = None
    ) -> None:
        if min_score is not None and math.isnan(min_score):
            raise LinkwrightError("min_score must be a number, not NaN")
        self.min_probability = _checked(min_probability)
        self.min_score = min_score

    @abstractmethod
    def select(self, candidates: Candidates) -> Mask:
        """Mark the pairs that are links. Those below a threshold are already gone."""

    def match(self, candidates: Candidates | ScoredIds, *, known: Mask | None = None) -> Links:
        """Decide the links.

        Args:
            candidates: Scored pairs, or `{source_id: [(target_id, score), ...]}`.
            known: Pairs that are links whatever they score. They use up their source and
                their target where the matcher allows only one link.
        """
        if not isinstance(candidates, Candidates):
            candidates = _from_ids(candidates)
        if self._aim is not None:
            threshold = self._aim.threshold(*self.possible_links(candidates, known))
            return self.with_min_probability(threshold).match(candidates, known=known)
        chosen = np.zeros(len(candidates), bool) if known is None else known.copy()
        eligible = self._good_enough(candidates) | chosen
        if self.one_per_source:
            eligible &= ~np.isin(candidates.sources, candidates.sources[chosen])
        if self.one_per_target:
            eligible &= ~np.isin(candidates.targets, candidates.targets[chosen])
        if eligible.any():
            selected = np.asarray(self.select(candidates.keep(eligible)))
            if selected.dtype != bool or selected.shape != (eligible.sum(),):
                raise LinkwrightError(
                    f"{type(self).__name__}.select must return one True or False for each pair"
                )
            chosen[eligible] |= selected
        return Links(candidates, chosen, self, known)

    def with_min_probability(self, min_probability: float | None) -> Self:
        """Return a copy with another threshold; `None` lifts it."""
        changed = copy.copy(self)
        changed.min_probability, changed._aim = _checked(min_probability), None
        return changed

    @internal
    def aiming_at(self, aim: Aim | None) -> Self:
        """Return a copy that chooses its threshold from all the probabilities that it is given."""
        changed = copy.copy(self)
        changed._aim = aim
        return changed

    @internal
    def aim(self) -> Aim | None:
        """Return what it chooses its threshold for, unless that is fixed."""
        return self._aim

    @internal
    def possible_links(self, candidates: Candidates, known: Mask | None) -> tuple[Floats, float]:
        """Return what its aim chooses a threshold from."""
        assert self._aim is not None
        possible = self.with_min_probability(self._aim.lowest).match(candidates, known=known).chosen
        # Known links were given, and say nothing of how good the others are.
        found = np.ones(len(candidates), bool) if known is None else ~known
        chances = (
            candidates.scores if candidates.probabilities is None else candidates.probabilities
        )
        return -np.sort(-chances[possible & found]), float(chances[found].sum())

    def _good_enough(self, candidates: Candidates) -> Mask:
        good = np.ones(len(candidates), bool)
        if self.min_score is not None:
            good &= candidates.scores >= self.min_score
        if self.min_probability is not None and len(candidates):
            if candidates.probabilities is None:
                raise LinkwrightError(
                    "a minimum probability needs probabilities, and this method has none until "
                    "it is fitted: give known links (--known, or known= or fit() in Python), "
                    "or use the default method"
                )
            good &= candidates.probabilities >= self.min_probability
        return good


def _checked(min_probability: float | None) -> float | None:
    if min_probability is not None and not 0 <= min_probability <= 1:
        raise LinkwrightError(f"min_probability must be from 0 to 1, not {min_probability}")
    return min_probability


def _from_ids(scored: ScoredIds) -> Candidates:
    pairs = [(i, *pair) for i, offered in enumerate(scored.values()) for pair in offered]
    source = Entities.of((Entity(id_, []) for id_ in scored), "source")
    target_ids = dict.fromkeys(id_ for _, id_, _ in pairs)
    target = Entities.of((Entity(id_, []) for id_ in target_ids), "target")
    return Candidates.from_pairs(
        source,
        target,
        [row for row, _, _ in pairs],
        [target.positions[id_] for _, id_, _ in pairs],
        [score for _, _, score in pairs],
    )
