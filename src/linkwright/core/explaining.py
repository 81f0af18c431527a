"""From a linker's account of a pair, and the pair's place among the links, to an explanation."""

from math import fsum, inf
from typing import Any, Protocol

import numpy as np

from linkwright.core.arrays import Ints, Mask
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError
from linkwright.core.explanations import Account, Evidence, Explanation, Rival, Status

_KNOWN = "It was given as a known link, and stands whatever the evidence."


class _Decided(Protocol):
    """What an explanation reads of `Links`."""

    candidates: Candidates
    chosen: Mask
    known: Mask | None
    matcher: Any


def explain(links: _Decided, source_id: str, target_id: str | None) -> Explanation:
    """Do the work of `Links.explain`."""
    candidates = links.candidates
    row = links.candidates.source.positions.get(source_id)
    if row is None:
        raise LinkwrightError(
            f"{source_id!r} is not an id of {links.candidates.source.origin.name}"
        )
    own = np.arange(*candidates.offsets[row : row + 2])
    if target_id is None and not len(own):
        return Explanation(source_id, _label(links.candidates.source, row), "no candidates")
    pair = _pair(links, own, source_id, target_id)
    column, score = int(candidates.targets[pair]), float(candidates.scores[pair])
    status, account = _status(links, pair), _account(candidates, pair)

    evidence = [piece for piece in account.evidence if piece.amount != 0] or account.evidence[:1]
    rest = score - account.base - fsum(piece.amount or 0 for piece in evidence)
    exclusive = account.exclusive or getattr(links.matcher, "one_per_target", False)
    sharing = np.flatnonzero(candidates.targets == column) if exclusive else own[:0]
    notes = {"known": _KNOWN, "not linked": _why_not(links, pair, own)}
    return Explanation(
        source_id,
        _label(links.candidates.source, row),
        status,
        links.candidates.target.ids[column],
        _label(links.candidates.target, column),
        score,
        _probability(candidates, pair),
        tuple(sorted(evidence, key=lambda p: -inf if p.amount is None else -p.amount)),
        account.base,
        round(rest, 5) + 0.0 if account.competes and status != "known" else 0.0,
        _rival(links, own[own != pair], links.candidates.target, candidates.targets),
        _rival(links, sharing[sharing != pair], links.candidates.source, candidates.sources),
        " ".join(filter(None, [notes.get(status), account.note])),
    )


def _pair(links: _Decided, own: Ints, source_id: str, target_id: str | None) -> int:
    if target_id is None:
        return int(own[np.argmax(links.chosen[own])])
    found = own[
        links.candidates.targets[own] == links.candidates.target.positions.get(target_id, -1)
    ]
    if not len(found):
        raise LinkwrightError(
            f"{target_id!r} is not among the {len(own):,} candidates of {source_id!r}, so the pair "
            "has no score to explain"
        )
    return int(found[0])


def _status(links: _Decided, pair: int) -> Status:
    if links.known is not None and links.known[pair]:
        return "known"
    if not links.matcher.decides:
        return "ranked"
    return "linked" if links.chosen[pair] else "not linked"


def _account(candidates: Candidates, pair: int) -> Account:
    score = float(candidates.scores[pair])
    if candidates.explainer is None:
        return Account([Evidence("score", "this method does not say what it is made of", score)])
    source = candidates.source[int(candidates.sources[pair])]
    target = candidates.target[int(candidates.targets[pair])]
    return candidates.explainer(source, target, score) or Account([], note="It was not scored.")


def _why_not(links: _Decided, pair: int, own: Ints) -> str:
    candidates = links.candidates
    for name, value in [
        ("probability", _probability(candidates, pair)),
        ("score", candidates.scores[pair]),
    ]:
        least = getattr(links.matcher, f"min_{name}", None)
        if least is not None and value is not None and value < least:
            return f"Its {name} is below the threshold of {least:g}."
    if links.chosen[own].any():
        return "The source is linked to another candidate."
    takers = candidates.sources[links.chosen & (candidates.targets == candidates.targets[pair])]
    if len(takers) and getattr(links.matcher, "one_per_target", False):
        return f"The target is linked to {links.candidates.source.ids[takers[0]]}."
    return "It scored well enough, but was ruled out when the links were decided."


def _rival(links: _Decided, pairs: Ints, side: Entities, ends: Ints) -> Rival | None:
    if not len(pairs):
        return None
    candidates = links.candidates
    pair = int(pairs[np.argmax(candidates.scores[pairs])])
    return Rival(
        side.ids[ends[pair]],
        _label(side, int(ends[pair])),
        float(candidates.scores[pair]),
        _probability(candidates, pair),
        _status(links, pair) in ("linked", "known"),
    )


def _probability(candidates: Candidates, pair: int) -> float | None:
    return None if candidates.probabilities is None else float(candidates.probabilities[pair])


def _label(side: Entities, position: int) -> str:
    return str(side.names[position] or "")
