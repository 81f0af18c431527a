"""One threshold for a whole job, chosen from its own probabilities."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from linkwright.core.arrays import Floats
from linkwright.core.errors import LinkwrightError

# A few doubtful pairs say little about a job, so they are weighed as if beside some sure ones.
_IMAGINED_LINKS = 10


class Aim(Protocol):
    """What a threshold is chosen for."""

    @property
    def lowest(self) -> float:
        """The threshold is never below this."""

    def threshold(self, chances: Floats, expected: float) -> float:
        """Choose from the possible links' `chances`, best first. `expected` are right in all."""


class BestF1:
    """The threshold with the best expected F1, which is half that F1 (Lipton et al. 2014).

    >>> BestF1().threshold(np.array([1.0] * 100 + [0.4] * 400), 260)
    0.35
    """

    # Where hardly anything matches, F1 would still gain from guesses that are mostly wrong.
    lowest = 0.2

    def threshold(self, chances: Floats, expected: float) -> float:
        right = _IMAGINED_LINKS + np.cumsum(np.append(0, chances))
        links = _IMAGINED_LINKS + np.arange(len(right))
        best = float((2 * right / (links + expected + _IMAGINED_LINKS)).max())
        # Rounded, so that the threshold that is printed gives the same links again.
        return max(round(best / 2, 2), self.lowest)


@dataclass(frozen=True)
class MinPrecision:
    """The lowest threshold at which this share of the links is expected to be right.

    >>> MinPrecision(0.9).threshold(np.array([1.0, 0.95, 0.8, 0.5]), 3.25)
    0.8
    """

    precision: float
    lowest = 0.01

    def __post_init__(self) -> None:
        if not 0 < self.precision <= 1:
            raise LinkwrightError(
                f"min_precision must be above 0 and at most 1, not {self.precision}"
            )

    def threshold(self, chances: Floats, expected: float) -> float:
        # In the digits that are printed. A threshold cannot part pairs that are equal in those.
        steps = np.floor(chances * 1e6) / 1e6
        last_of_step = np.diff(steps, append=-1) != 0
        precise = np.cumsum(chances) >= self.precision * np.arange(1, len(chances) + 1)
        return float(steps[precise & last_of_step].min(initial=1.0))
