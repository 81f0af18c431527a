"""Recognisers: whatever says where a text's mentions are, with no knowledge base."""

import operator
import os
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any, TypeAlias

from linkwright.core.errors import LinkwrightError, import_extra
from linkwright.linkers.mentions.finding.gliner import DEFAULT_MODEL, Gliner

Recogniser: TypeAlias = Callable[[str], Iterable[Any]]
Span: TypeAlias = tuple[int, int, str | None]

_TYPE_KEYS = ("type", "label", "entity_group")


def open_recogniser(given: Any, trust_remote_code: bool = False) -> Recogniser:
    """Return a function as it is, or load `gliner:TYPE,TYPE[@MODEL]` or a tagger by name."""
    if isinstance(given, str | os.PathLike):
        return _load(os.fspath(given), trust_remote_code)
    if not callable(given):
        raise LinkwrightError(f"a recogniser is a model's name or a function, not {given!r:.80}")
    recogniser: Recogniser = given
    return recogniser


def recognise(text: str, recogniser: Recogniser, document: str) -> list[Span]:
    """Return a recogniser's distinct spans in order, checked, and without space at their edges."""
    if not text.strip():
        return []
    found = recogniser(text)
    found = getattr(found, "ents", found)  # a spaCy pipeline returns a Doc
    if not isinstance(found, Iterable):
        raise LinkwrightError(f"{document}: the recogniser gave {found!r:.80}, not a list of spans")
    types: dict[tuple[int, int], str | None] = {}
    for item in found:
        start, end, type_ = _span(item, document)
        if not 0 <= start < end <= len(text):
            raise LinkwrightError(
                f"the recogniser's mention {document}:{start}-{end} is empty or lies outside "
                f"the text's {len(text):,} characters"
            )
        while end < len(text) and unicodedata.combining(text[end]):
            end += 1
        if length := len(text[start:end].strip()):
            start = end - len(text[start:end].lstrip())
            types.setdefault((start, start + length), type_)
    return [(*span, types[span]) for span in sorted(types, key=lambda span: (span[0], -span[1]))]


@lru_cache(maxsize=1)
def _load(name: str, trust_remote_code: bool) -> Recogniser:
    if name == "gliner" or name.startswith("gliner:"):
        types, _, model = name.partition(":")[2].partition("@")
        kinds = [kind.strip() for kind in types.split(",") if kind.strip()]
        return Gliner(kinds, model or DEFAULT_MODEL, trust_remote_code=trust_remote_code)
    import_extra("torch", "torch")
    from linkwright.linkers.mentions.finding.tagger import Tagger

    return Tagger(name)


def _span(item: Any, document: str) -> Span:
    try:
        if isinstance(item, Mapping):
            item = item["start"], item["end"], *(item[key] for key in _TYPE_KEYS if key in item)
        elif hasattr(item, "start_char"):
            item = item.start_char, item.end_char, item.label_
        start, end, *rest = item
        return (
            operator.index(start),
            operator.index(end),
            str(rest[0]) if rest and rest[0] else None,
        )
    except (KeyError, TypeError, ValueError):
        raise LinkwrightError(
            f"{document}: the recogniser gave {item!r:.80}, not (start, end) or (start, end, type)"
        ) from None
