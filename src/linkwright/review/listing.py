"""Which sources a reviewer asks to see: by their state and their probability."""

from collections.abc import Sequence

import numpy as np

from linkwright.core.arrays import Floats
from linkwright.core.errors import LinkwrightError
from linkwright.core.links import Links
from linkwright.review.decisions import ReviewedLinks, Verdicts

_DECIDED = ("decided", "accepted", "rejected", "no match")
STATES = ("open", "linked", "unlinked", *_DECIDED, "all")


def in_state(state: str, links: ReviewedLinks, verdicts: Verdicts, queue: list[str]) -> list[str]:
    """Return ids in the queue's order, or for a state of decisions the latest first."""
    if state == "open":
        return queue
    latest = [*verdicts][::-1]
    if state == "rejected":
        return [id_ for id_ in latest if verdicts[id_].rejected]
    if state in _DECIDED:
        return [id_ for id_ in latest if state in ("decided", verdicts[id_].status)]
    if state == "all":
        return links.source.ids
    unmatched = links.unmatched
    if state == "linked":
        return [id_ for id_ in queue if id_ not in unmatched]
    closed = {id_ for id_, verdict in verdicts.items() if verdict.closed}
    ordered = dict.fromkeys([*queue, *unmatched])
    return [id_ for id_ in ordered if id_ in unmatched and id_ not in closed]


def source_probabilities(links: Links) -> Floats | None:
    """Return the probability of each source's weakest link, or else of its best candidate."""
    owners, chances = links.candidates.sources, links.candidates.probabilities
    if chances is None:
        return None
    best, weakest = np.zeros(len(links.source)), np.ones(len(links.source))
    np.maximum.at(best, owners, chances)
    np.minimum.at(weakest, owners[links.chosen], chances[links.chosen])
    return np.minimum(best, weakest)


def page(ids: list[str], limit: int, offset: int) -> list[str]:
    """Return `limit` ids from `offset` on."""
    if min(limit, offset) < 0:
        raise LinkwrightError("limit and offset must be 0 or more")
    return ids[offset : offset + limit]


def check_filters(state: str, states: Sequence[str], *bounds: float) -> None:
    """Refuse a state that is not among these, or a bound that is no probability."""
    if state not in states:
        raise LinkwrightError(f"no state {state!r:.40}: choose from {', '.join(states)}")
    for bound in bounds:
        check_probability(bound)


def check_probability(value: float) -> None:
    """Refuse a bound that is no probability, such as a percentage."""
    if not 0 <= value <= 1:
        raise LinkwrightError(f"a probability lies from 0 to 1, and {value} does not")
