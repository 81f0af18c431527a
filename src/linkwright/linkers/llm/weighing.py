"""A model's answers as evidence: what they do to the probabilities, and which of them prevail."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linkwright.core.arrays import Floats, Mask
from linkwright.core.links import Links
from linkwright.linkers.llm.questions import Answer
from linkwright.linkers.llm.selection import Case, held_pairs
from linkwright.linkers.llm.trust import Observation, Trust

# With no probabilities to weigh them against, answers stand unless they are shown to be guesses.
_LEAST_KNOWLEDGE = 0.25
_MOST_CERTAINTY = 0.9999


class Weighed(NamedTuple):
    """The answers' effect on each pair.

    Args:
        picked: Chosen by the model, and now the likeliest.
        refused: On offer, and now too unlikely to be a link.
        knows: The share of the model's choices that are not guesses.
    """

    probabilities: Floats | None
    picked: Mask
    refused: Mask
    knows: float


def weigh(base: Links, answered: Sequence[tuple[Case, Answer]]) -> Weighed:
    """Judge the model by all its answers, and then weigh each against the base's probabilities."""
    seen = {case: _observed(case, answer) for case, answer in answered if case.chances is not None}
    trust, held = Trust(list(seen.values())), held_pairs(base)
    before = base.candidates.probabilities
    after = None if before is None else before.copy()
    picked, refused = np.zeros((2, len(held)), bool)
    for case, answer in answered:
        pairs, pick = case.pairs, answer.pair
        if case.is_control:
            continue
        if after is None:
            believed = trust.knows >= _LEAST_KNOWLEDGE
            if pick is None:
                refused[pairs] = believed
            else:
                picked[pick] = believed or held[pick]
            continue
        factors, links = trust.factors(seen[case]), pairs[held[pairs]]
        if pick is not None and len(links) > 1:
            factors[pairs != pick] = 1  # to name one of several links says nothing against the rest
        odds = after[pairs] * factors
        after[pairs] = odds / (odds + 1 - after[pairs])
        least = getattr(base.matcher, "min_probability", None)
        if least is None:  # each source takes its best, unless "none" is likelier still
            least = 1 - after[pairs].sum() if pick is None else 0
        if pick is not None:
            beats = after[pick] > (after[links].min() if len(links) else 0)
            picked[pick] = held[pick] or (beats and after[pick] >= least)
        if pick is None or not picked[pick]:
            refused[pairs] = (after[pairs] < least) & (factors < 1)
    return Weighed(after, picked, refused, trust.knows)


def _observed(case: Case, answer: Answer) -> Observation:
    assert case.chances is not None
    chances = case.chances * _MOST_CERTAINTY / max(1, case.chances.sum())
    return Observation(
        chances, None if answer.pair is None else list(case.pairs).index(answer.pair)
    )
