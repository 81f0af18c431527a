"""Which sources are worth a call, and which candidates each is shown."""

from dataclasses import dataclass, replace

import numpy as np

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.core.links import Links
from linkwright.pipeline.deciding import has_exclusive_targets

# Known links can also deny a pair. These tasks' linkers mark it with no more probability than this.
_DENIED = {"el": 0.0, "wsa": 1e-13}
_SURE = 0.99
_FEWEST_CONTROLS, _MOST_CONTROLS = 5, 20
_CONTROLS_SHARE = 0.1  # of a budget that does not reach every doubtful source
_WIDEST_LEAD_IS_RIGHT = 0.8


@dataclass(frozen=True, eq=False)
class Case:
    """A source's position, and the positions of the pairs on offer, the base's favourite first.

    Args:
        chances: What each pair's chance was before asking, if anything says so.
        is_control: The answer is known, and is asked for only to test the model.
    """

    source: int
    pairs: Ints
    chances: Floats | None = None
    is_control: bool = False

    def first(self, count: int | None) -> "Case":
        """Return the case with no more than this many pairs on offer."""
        chances = None if self.chances is None else self.chances[:count]
        return replace(self, pairs=self.pairs[:count], chances=chances)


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


def sure_pairs(links: Links) -> Mask:
    """Mark the links that are known, or so probable that no model has a say in them."""
    chances, sure = links.candidates.probabilities, _known_pairs(links)
    return sure if chances is None else sure | (held_pairs(links) & (chances >= _SURE))


def barred_pairs(links: Links) -> Mask:
    """Mark the pairs that the known and sure links leave no say over."""
    candidates, sure = links.candidates, sure_pairs(links)
    barred = sure | np.isin(candidates.sources, candidates.sources[_known_pairs(links)])
    if has_exclusive_targets(links):
        barred |= np.isin(candidates.targets, candidates.targets[sure])
    return barred


def choose_cases(links: Links, task: str, top_k: int | None, threshold: float | None) -> list[Case]:
    """Return the sources that may be asked about, the least certain first."""
    candidates, held = links.candidates, held_pairs(links)
    offered = ~barred_pairs(links)
    link_counts = np.bincount(candidates.sources[held], minlength=len(links.source))
    doubt, chances = doubts(links), candidates.probabilities
    wanted = np.ones(len(doubt), bool) if chances is None else doubt > 1 - _SURE
    if chances is not None and task in _DENIED:
        offered &= held | (chances > _DENIED[task])
    if threshold is not None:
        wanted &= score_gaps(links) <= threshold
    if task == "wsd":
        wanted &= (np.diff(candidates.offsets) > 1) | (link_counts == 0)
    if getattr(links.matcher, "one_per_source", False):
        wanted &= link_counts < 2  # a composite mention has no single answer

    neutral = links.source.neutral_order("source")
    order = neutral[np.argsort(-doubt[neutral], kind="stable")]
    cases = []
    for source in order[wanted[order]].tolist():
        pairs = _held_first(links, held, source)
        if len(pairs := pairs[offered[pairs]][:top_k]):
            cases.append(Case(source, pairs, None if chances is None else chances[pairs]))
    return cases


def with_controls(
    links: Links, cases: list[Case], top_k: int | None, budget: int | None
) -> list[Case]:
    """Put first a few questions whose answers are known, which show how good the model is."""
    count = min(max(len(cases), _FEWEST_CONTROLS), _MOST_CONTROLS)
    if budget is not None:
        count = min(count, max(int(_CONTROLS_SHARE * budget), budget - len(cases)))
    controls = _controls(links, top_k, count)
    if controls or links.candidates.probabilities is not None or len(cases) < _MOST_CONTROLS:
        return controls + cases
    # Scores alone make nothing sure, but the widest leads are mostly right.
    leading = [case for case in reversed(cases) if len(case.pairs) > 1][:count]
    return [*map(_mostly_right, leading), *(case for case in cases if case not in leading)]


def _controls(links: Links, top_k: int | None, count: int) -> list[Case]:
    """Take sources with one link: known ones first, then sure ones, and if possible with rivals."""
    candidates, held = links.candidates, held_pairs(links)

    def per_source(pairs: Mask) -> Ints:
        return np.bincount(candidates.sources[pairs], minlength=len(links.source))

    known, rivalled = per_source(_known_pairs(links)), np.diff(candidates.offsets) > 1
    rows = links.source.neutral_order("source")
    rows = rows[((per_source(held) == 1) & (per_source(held & sure_pairs(links)) == 1))[rows]]
    controls = []
    for place, row in enumerate(rows[np.lexsort((-known[rows], ~rivalled[rows]))][:count].tolist()):
        # Some hide the right answer, to see whether the model can say "none".
        pairs = _held_first(links, held, row)[int(place % 4 == 3 and rivalled[row]) :][:top_k]
        controls.append(Case(row, pairs, _SURE * held[pairs], is_control=True))
    return controls


def _mostly_right(case: Case) -> Case:
    chances = np.full(len(case.pairs), (1 - _WIDEST_LEAD_IS_RIGHT) / len(case.pairs))
    chances[0] = _WIDEST_LEAD_IS_RIGHT
    return replace(case, chances=chances)


def _held_first(links: Links, held: Mask, source: int) -> Ints:
    # One-to-one matching can link a low candidate, which must not be replaced unseen.
    pairs = np.arange(*links.candidates.offsets[source : source + 2])
    return pairs[np.argsort(~held[pairs], kind="stable")]


def _known_pairs(links: Links) -> Mask:
    return np.zeros(len(links.candidates), bool) if links.known is None else links.known
