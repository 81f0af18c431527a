"""Recognisers: whatever says where a text's mentions are, with no knowledge base."""

import operator
import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeAlias

from linkwright.core.errors import LinkwrightError, import_extra
from linkwright.encoders.networks import blaming
from linkwright.text.tokens import windows

Recogniser: TypeAlias = Callable[[str], Iterable[Any]]
Span: TypeAlias = tuple[int, int, str | None]

_GLINER = "urchade/gliner_small-v2.1"
_GLINER_TOKEN = re.compile(r"\w+(?:[-_]\w+)*|\S")
_GLINER_WINDOW = 200
_TYPE_KEYS = ("type", "label", "entity_group")


class Gliner:
    """Finds mentions of the types that you name, with GLiNER (Zaratiana et al., NAACL 2024).

    Args:
        types: In plain words, such as `disease` and `drug`.
        model: A Hugging Face name, a folder, or a loaded model.
    """

    def __init__(self, types: Sequence[str], model: Any = _GLINER, threshold: float = 0.5) -> None:
        self.types = [types] if isinstance(types, str) else list(types)
        if not self.types:
            raise LinkwrightError("GLiNER needs the types to find, as in gliner:person,company")
        if isinstance(model, str | os.PathLike):
            loader = import_extra("gliner", "gliner").GLiNER
            with blaming(Path(model), "load"):
                model = loader.from_pretrained(os.fspath(model))
        self.model = model
        self.threshold = threshold

    def __call__(self, text: str) -> Iterator[Span]:
        starts = [*(token.start() for token in _GLINER_TOKEN.finditer(text)), len(text)]
        for seen, owned in windows(len(starts) - 1, _GLINER_WINDOW):
            offset = starts[seen.start]
            piece = text[offset : starts[seen.stop]]
            for span in self.model.predict_entities(piece, self.types, threshold=self.threshold):
                if starts[owned.start] <= offset + span["start"] < starts[owned.stop]:
                    yield offset + span["start"], offset + span["end"], span["label"]


def open_recogniser(given: Any) -> Recogniser:
    """Return a function as it is, or load `gliner:TYPE,TYPE[@MODEL]` or a tagger by name."""
    if isinstance(given, str | os.PathLike):
        return _load(os.fspath(given))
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
def _load(name: str) -> Recogniser:
    if name == "gliner" or name.startswith("gliner:"):
        types, _, model = name.partition(":")[2].partition("@")
        return Gliner([kind.strip() for kind in types.split(",") if kind.strip()], model or _GLINER)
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
