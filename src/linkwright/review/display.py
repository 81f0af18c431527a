"""Entities as a reviewer sees them: plain data, with offsets in code points."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from linkwright.core.entity import Entity, context_text, description_text, label_texts
from linkwright.core.sentences import sentence_around
from linkwright.text.normalise import exact_key

_TOKEN = re.compile(r"[^\W\d_]+|\d+")
_MOST_VALUES = 30


def label(entity: Entity) -> str:
    """Return the first name, or else the id."""
    return next(iter(label_texts(entity)), entity.id)


def fields(entity: Entity, other: Entity | None = None) -> list[dict[str, Any]]:
    """Return each field's `name`, its `value`, and the `differences`: spans that `other` lacks.

    Words are sought in all of the other's fields, as the two sides seldom divide them alike.
    """
    theirs = dict([] if other is None else _texts(other))
    shared = _words(theirs.values())
    compared = other is not None
    return [
        {
            "name": name,
            "value": text,
            "differences": _spans(text, shared) if compared and _marks(name, theirs) else [],
        }
        for name, text in _texts(entity)
    ]


def cells(row: Sequence[Any], other: Sequence[Any]) -> list[dict[str, Any]]:
    """Return each cell's `value`, and its `differences` from another row of the same table."""
    shared = _words(map(_as_text, other))
    return [{"value": text, "differences": _spans(text, shared)} for text in map(_as_text, row)]


def sentence(entity: Entity) -> dict[str, Any] | None:
    """Return a mention's sentence as `text`, with its own `start` and `end` in that."""
    if not isinstance(entity.context, tuple):
        return None
    text, start, end = entity.context
    first, last = sentence_around(text, start, end)
    return {"text": text[first:last], "start": start - first, "end": end - first}


def _texts(entity: Entity) -> list[tuple[str, str]]:
    names = label_texts(entity)
    values = [
        ("name", names[:1]),
        ("other names", names[1:]),
        ("description", description_text(entity)),
        ("context", "" if isinstance(entity.context, tuple) else context_text(entity)),
        *entity.properties.items(),
    ]
    return [(name, text) for name, value in values if (text := _as_text(value))]


def _words(texts: Iterable[str]) -> set[str]:
    return {exact_key(token) for token in _TOKEN.findall(" ".join(texts))}


def _marks(name: str, theirs: dict[str, str]) -> bool:
    """A definition that stands beside none would be marked whole."""
    return name != "definition" or name in theirs


def _as_text(value: Any) -> str:
    if not isinstance(value, list | tuple):
        return "" if value is None else str(value)
    more = [f"and {len(value) - _MOST_VALUES:,} more"] * (len(value) > _MOST_VALUES)
    return "; ".join([*map(str, value[:_MOST_VALUES]), *more])


def _spans(text: str, shared: set[str]) -> list[list[int]]:
    spans: list[list[int]] = []
    for token in _TOKEN.finditer(text):
        if exact_key(token[0]) in shared:
            continue
        if spans and not text[spans[-1][1] : token.start()].strip(" .-"):
            spans[-1][1] = token.end()
        else:
            spans.append(list(token.span()))
    return spans
