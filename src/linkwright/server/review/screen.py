"""All that the review page shows at one time."""

import json
from hashlib import blake2b
from typing import Any

from fastapi import HTTPException
from pydantic import BaseModel, Field

from linkwright.review import Review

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

    def current_id(self, review: Review) -> str:
        """Return the id, unless the decision was taken on an outdated view."""
        if self.stamp != _stamp(review.item(self.id)):
            raise HTTPException(409, "another tab changed this meanwhile, so look at it again")
        return self.id


def screen(review: Review, view: View) -> dict[str, Any]:
    """Return the progress, the audit, one item, and the page of the list that it is on."""
    revision, audit = review.revision, review.audit()
    if view.auditing and audit:
        listed = audit["remaining"]
    elif view.query.strip():
        listed = review.sources(query=view.query)
    else:
        listed = review.sources(view.state, min_probability=view.least, max_probability=view.most)
    position, id_ = view.position if view.position < len(listed) else 0, view.id
    if id_ in listed:
        position = listed.index(id_)
    elif id_ is None and listed:
        id_ = listed[position]
    first, item = position - position % _ROWS, None if id_ is None else review.item(id_)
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
