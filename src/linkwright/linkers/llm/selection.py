"""Which sources are worth a call, and which candidates each is shown."""

from dataclasses import dataclass

import numpy as np

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.core.links import Links
from linkwright.pipeline.deciding import has_exclusive_targets

# Known links can also deny a pair. These tasks' linkers mark it with no more probability than this.
_DENIED = {"el": 0.0, "wsa": 1e-13}


@dataclass(frozen=True, eq=False)
class Case:
    """A source's position, and the positions of the pairs on offer, the base's favourite first."""

    source: int
    pairs: Ints


def doubts(links: Links) -> Floats:
    """Return how unsure the linker is of each source. A budget is spent on the highest first.

    For a linked source this is the chance that its weakest link is wrong; for any other, the
    chance that one of its candidates is right. Without probabilities, it is minus the gap between
    the first two scores.
    """
    candidates = links.candidates
    if candidates.probabilities is None:
        return -score_gaps(links)
    rows, chances, held = candidates.sources, candidates.probabilities, held_pairs(links)
    missed = np.minimum(np.bincount(rows, chances, len(links.source)), 1.0)
    wrong = np.full(len(links.source), -1.0)
    np.maximum.at(wrong, rows[held], 1 - chances[held])
    return np.where(wrong >= 0, wrong, missed)


def score_gaps(links: Links) -> Floats:
    """Return the lead of each source's best score: infinite if it has no rival."""
    offsets, scores = links.candidates.offsets, links.candidates.scores
    gaps = np.full(len(links.source), np.inf)
    rivalled = np.diff(offsets) > 1
    first, second = scores[offsets[:-1][rivalled]], scores[offsets[:-1][rivalled] + 1]
    gaps[rivalled] = np.subtract(first, second, out=np.zeros(len(first)), where=first != second)
    return gaps


def held_pairs(links: Links) -> Mask:
    """Mark the links; of a ranking, each source's first."""
    return links.chosen if links.matcher.decides else links.chosen & (links.candidates.ranks == 1)


def barred_pairs(links: Links) -> Mask:
    """Mark the pairs that the known links leave no say over."""
    candidates = links.candidates
    known = np.zeros(len(candidates), bool) if links.known is None else links.known
    barred = np.isin(candidates.sources, candidates.sources[known])
    if has_exclusive_targets(links):
        barred |= np.isin(candidates.targets, candidates.targets[known])
    return barred


def choose_cases(links: Links, task: str, top_k: int | None, threshold: float | None) -> list[Case]:
    """Return the sources that may be asked about, the least certain first."""
    candidates, held = links.candidates, held_pairs(links)
    offered = ~barred_pairs(links)
    link_counts = np.bincount(candidates.sources[held], minlength=len(links.source))
    wanted = np.ones(len(links.source), bool)
    if candidates.probabilities is not None and task in _DENIED:
        offered &= held | (candidates.probabilities > _DENIED[task])
    if threshold is not None:
        wanted &= score_gaps(links) <= threshold
    if task == "wsd":
        wanted &= (np.diff(candidates.offsets) > 1) | (link_counts == 0)
    if getattr(links.matcher, "one_per_source", False):
        wanted &= link_counts < 2  # a composite mention has no single answer

    neutral = links.source.neutral_order("source")
    order = neutral[np.argsort(-doubts(links)[neutral], kind="stable")]
    cases = []
    for source in order[wanted[order]].tolist():
        pairs = np.arange(*candidates.offsets[source : source + 2])
        pairs = pairs[offered[pairs]]
        if len(pairs):
            # One-to-one matching can link a low candidate, which must not be replaced unseen.
            cases.append(Case(source, pairs[np.argsort(~held[pairs], kind="stable")][:top_k]))
    return cases
