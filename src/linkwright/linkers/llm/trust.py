"""How far to believe a model, judged from its own answers.

The model is one noisy witness, as in Dawid and Skene (Applied Statistics, 1979). Three rates
describe it, and Bayes's rule weighs each combination of them by how well it explains the answers:

- `knows`: when it chooses, and the right candidate is on offer, it knows that one. Else it guesses.
- `overlooks`: it says "none" although the right candidate is on offer.
- `notices`: it says "none" when the right candidate is not.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linkwright.core.arrays import Floats
from linkwright.kernels.logistic import sigmoid

_RATES = sigmoid(np.linspace(-5, 5, 15))
_KNOWLEDGE = sigmoid(np.linspace(-5, 5, 41))
# The chance, before any answer, that the answers have nothing to do with the questions.
_MERE_GUESSER = 0.25


class Observation(NamedTuple):
    """One answer.

    Args:
        chances: For each candidate on offer, the chance that it is the right one. The rest to 1
            is the chance that none is.
        choice: A place among those, or `None` for "none".
    """

    chances: Floats
    choice: int | None


class Trust:
    """What some answers show of the model that gave them."""

    def __init__(self, observations: Sequence[Observation]) -> None:
        self._rates, prior = _grid()
        log_weights = np.log(prior)
        for observation in observations:
            log_weights += np.log(self._chance_of(observation))
        self._weights = np.exp(log_weights - log_weights.max())

    @property
    def knows(self) -> float:
        """The share of its choices that are knowledge, and not guesses."""
        return float(np.average(self._rates[0], weights=self._weights))

    def factors(self, observation: Observation) -> Floats:
        """Return by how much one of the answers multiplies the odds of each candidate on offer."""
        chances, choice = observation
        # An answer must not vouch for itself.
        others = self._weights / self._chance_of(observation)
        chosen, passed_over, absent = self._likelihoods(observation) @ others
        if_right = np.where(np.arange(len(chances)) == choice, chosen, passed_over)
        either_way = chances @ if_right + (1 - chances.sum()) * absent
        return np.asarray(if_right * (1 - chances) / (either_way - chances * if_right))

    def _likelihoods(self, observation: Observation) -> Floats:
        """Return the answer's chance if the right candidate is its choice, another, or absent."""
        knows, overlooks, notices = self._rates
        if observation.choice is None:
            return np.stack([overlooks, overlooks, notices])
        offered = len(observation.chances)
        guess = (1 - overlooks) * (1 - knows) / offered
        return np.stack([(1 - overlooks) * knows + guess, guess, (1 - notices) / offered])

    def _chance_of(self, observation: Observation) -> Floats:
        chances, choice = observation
        chosen, offered = 0.0 if choice is None else chances[choice], chances.sum()
        cases = np.array([chosen, offered - chosen, 1 - offered])
        return np.asarray(cases @ self._likelihoods(observation))


def _grid() -> tuple[Floats, Floats]:
    """Return the three rates of each model that might be speaking, and its prior chance."""
    rates = np.stack([axis.ravel() for axis in np.meshgrid(_KNOWLEDGE, _RATES, _RATES)])
    _, overlooks, notices = rates
    # Even over `knows`, and leaning to a model that says "none" where it should.
    spread = (rates * (1 - rates)).prod(axis=0)
    witnesses = spread * (1 - overlooks) ** 2 * notices * (notices >= overlooks)
    guessers = _RATES * (1 - _RATES)
    prior = np.concatenate(
        [
            (1 - _MERE_GUESSER) * witnesses / witnesses.sum(),
            _MERE_GUESSER * guessers / guessers.sum(),
        ]
    )
    rates = np.concatenate([rates, np.stack([np.zeros(len(_RATES)), _RATES, _RATES])], axis=1)
    return rates[:, prior > 0], prior[prior > 0]
