"""Which source to ask about next: the one with the most expected errors.

This is uncertainty sampling (Lewis and Gale, SIGIR 1994), with the threshold taken into account.
"""

from collections.abc import Iterable

import numpy as np
from scipy.stats import rankdata

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.core.candidates import Candidates
from linkwright.review.decisions import ReviewedLinks, Verdicts

_NEAR_MISS = 0.01


def least_certain_first(links: ReviewedLinks, verdicts: Verdicts, ties: Ints) -> list[str]:
    """Return the sources with an undecided link, and the untouched ones with a near miss.

    A source whose link was rejected waits too, for as long as it has another candidate.

    Args:
        ties: Every source's position, in the order that settles equal doubts.
    """
    candidates, size = links.candidates, len(links.source)
    chances = candidates.probabilities
    if chances is None:
        chances = _standing(candidates)
    owners = candidates.sources
    missed = np.zeros(size)
    np.maximum.at(missed, owners[~links.chosen], chances[~links.chosen])
    doubt = missed + np.bincount(owners, (1 - chances) * links.undecided, size)

    def having(pairs: Mask) -> Mask:
        return np.bincount(owners[pairs], minlength=size) > 0

    near = (missed >= _NEAR_MISS) & ~having(links.chosen)
    for id_, verdict in verdicts.items():
        row = links.source.positions[id_]
        near[row] = verdict.status == "rejected" and bool(_others(links, row, verdict.targets))
    waiting = ties[(having(links.undecided) | near)[ties]]
    ids = links.source.ids
    return [ids[row] for row in waiting[np.argsort(-doubt[waiting], kind="stable")].tolist()]


def _others(links: ReviewedLinks, row: int, judged: Iterable[str]) -> set[str]:
    start, end = links.candidates.offsets[row : row + 2]
    return {links.target.ids[j] for j in links.candidates.targets[start:end].tolist()} - {*judged}


def _standing(candidates: Candidates) -> Floats:
    """Stand in for probabilities by the share of all pairs that score no higher."""
    return np.asarray(rankdata(candidates.scores) / (len(candidates) + 1))
