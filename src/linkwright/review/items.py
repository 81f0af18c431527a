"""One source with its candidates, as a page shows it."""

from collections.abc import Sequence
from math import isfinite
from typing import Any

from linkwright.core.arrays import Floats
from linkwright.core.entity import Entity
from linkwright.core.explanations import Explanation, itemised
from linkwright.core.links import Links
from linkwright.review import display
from linkwright.review.decisions import ReviewedLinks, Verdict
from linkwright.review.identity import Side

_MOST_CANDIDATES = 9
_MOST_HOLDERS = 5
_UNSCORED: dict[str, Any] = {
    "score": None,
    "probability": None,
    "evidence": [],
    "contender": None,
    "note": "",
}
_VERDICTS = {True: "accepted", False: "rejected", None: None}


def linked_targets(links: Links, source_id: str) -> list[str]:
    """Return the ids that a source is linked to."""
    return [id_ for id_, pair in _pairs(links, source_id).items() if links.chosen[pair]]


def describe(
    source: Entity, links: ReviewedLinks, target: Side, verdict: Verdict, audited: Sequence[str]
) -> dict[str, Any]:
    """Return what `Review.item` does. The first candidate is the one to decide on.

    Args:
        audited: Targets that the audit asks about, which relinking may have dropped.
    """
    pairs, scored = _pairs(links, source.id), _pairs(links.base, source.id)
    undecided = [id_ for id_, pair in pairs.items() if links.undecided[pair]]
    linked = linked_targets(links, source.id)
    others = [id_ for id_ in pairs if id_ not in verdict.targets][:_MOST_CANDIDATES]
    shown = list(dict.fromkeys([*audited, *undecided, *linked, *others, *verdict.targets]))
    candidates = []
    for id_ in shown:
        candidates.append(
            as_candidate(target.shown(id_), source, links)
            | {"linked": id_ in linked, "confirmed": id_ in linked and id_ not in undecided}
            | {"decision": _VERDICTS[verdict.targets.get(id_)]}
            | (reasons(links.base.explain(source.id, id_)) if id_ in scored else _UNSCORED)
        )
    return summary(source) | {
        "sentence": display.sentence(source),
        "candidates": candidates,
        "decision": _decision(verdict),
    }


def line(source_id: str, links: Links, verdict: Verdict, chances: Floats | None) -> dict[str, Any]:
    """Return a source's name, its links' names and what was decided, for a list."""
    row, target = links.source.positions[source_id], links.target
    linked = linked_targets(links, source_id)
    names = "; ".join(target.names[target.positions[id_]] or id_ for id_ in linked)
    return {
        "id": source_id,
        "label": links.source.names[row] or source_id,
        "detail": names and f"→ {names}",
        "probability": None if chances is None else float(chances[row]),
        "decision": verdict.status,
    }


def as_candidate(target: Entity, source: Entity, links: ReviewedLinks) -> dict[str, Any]:
    """Return a target's summary, with the first few other sources that it is `held_by`."""
    others = [each for each in links.holders(target.id).items() if each[0] != source.id]
    names, rows = links.source.names, links.source.positions
    holders = [
        {"id": id_, "label": names[rows[id_]] or id_, "confirmed": not undecided}
        for id_, undecided in others[:_MOST_HOLDERS]
    ]
    return summary(target, source) | {"held_by": holders, "holders": len(others)}


def summary(entity: Entity, source: Entity | None = None) -> dict[str, Any]:
    """Return an entity's id, label and fields, and beside a source the differences of both."""
    shown = {
        "id": entity.id,
        "label": display.label(entity),
        "fields": display.fields(entity, source),
    }
    return shown if source is None else shown | {"source_fields": display.fields(source, entity)}


def _pairs(links: Links, source_id: str) -> dict[str, int]:
    row, candidates = links.source.positions[source_id], links.candidates
    own = range(*candidates.offsets[row : row + 2])
    return {links.target.ids[candidates.targets[pair]]: pair for pair in own}


def reasons(explanation: Explanation) -> dict[str, Any]:
    """Return a pair's score, probability and evidence."""
    plain = explanation.to_json()
    evidence = [
        {"name": piece.name, "detail": piece.detail, "amount": _finite(piece.amount)}
        for piece in itemised(explanation)
    ]
    kept = "score", "probability", "contender", "note"
    return {key: plain[key] for key in kept} | {"evidence": evidence}


def _finite(amount: float | None) -> float | None:
    return float(amount) if amount is not None and isfinite(amount) else None


def _decision(verdict: Verdict) -> dict[str, Any] | None:
    if verdict.status is None:
        return None
    return {"status": verdict.status, "accepted": verdict.accepted, "rejected": verdict.rejected}
