"""All that the review page shows at one time."""

import json
from hashlib import blake2b
from typing import Any, TypeAlias

from fastapi import HTTPException
from pydantic import BaseModel, Field

from linkwright.review import ClusterReview, Review

AnyReview: TypeAlias = Review | ClusterReview
_ROWS = 50


class View(BaseModel):
    """What the page asks to see.

    Args:
        position: The place in the list. Past its end is its start, where skipped items wait.
        id: The item to show in place of that one.
        auditing: Take the audit's sample as the list.
        query: Search everything, whatever the filters say.
    """

    position: int = Field(0, ge=0)
    id: str | None = None
    auditing: bool = False
    query: str = Field("", max_length=500)
    state: str = "open"
    least: float = 0
    most: float = 1


class Shown(BaseModel):
    """An item that the page decides on, with the stamp of what it showed."""

    id: str
    stamp: str

    def current_id(self, review: AnyReview) -> str:
        """Return the id, unless the decision was taken on an outdated view."""
        if self.stamp != _stamp(review.item(self.id)):
            raise HTTPException(409, "another tab changed this meanwhile, so look at it again")
        return self.id


def screen(review: AnyReview, view: View) -> dict[str, Any]:
    """Return the progress, the audit, one item, and the page of the list that it is on."""
    revision = review.revision
    audit, find = (
        (review.audit(), review.sources) if isinstance(review, Review) else (None, review.find)
    )
    if view.auditing and audit:
        listed = audit["remaining"]
    elif view.query.strip():
        listed = find(query=view.query)
    else:
        listed = find(view.state, min_probability=view.least, max_probability=view.most)
    position = view.position if view.position < len(listed) else 0
    id_ = listed[position] if view.id is None and listed else view.id
    item = None if id_ is None else review.item(id_)
    if item and item["id"] in listed:
        position = listed.index(item["id"])
    first = position - position % _ROWS
    return {
        "revision": revision,
        "rules": review.rules(),
        "progress": review.progress(),
        "audit": audit,
        "position": position,
        "listed": len(listed),
        "first": first,
        "lines": review.lines(listed[first : first + _ROWS]),
        "item": item and item | {"stamp": _stamp(item)},
    }


def _stamp(item: dict[str, Any]) -> str:
    return blake2b(json.dumps(item).encode(), digest_size=8).hexdigest()
