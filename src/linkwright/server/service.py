"""A target that is prepared once, and the linkers that answer for it."""

from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from linkwright.core.entities import Entities
from linkwright.core.entity import Entity
from linkwright.core.errors import LinkwrightError
from linkwright.core.links import Links
from linkwright.core.mentions import documents_of, has_spans
from linkwright.linkers.mentions import MentionLinker
from linkwright.linkers.tables.classifier import FeatureClassifierLinker
from linkwright.linkers.tables.lookup.linker import LookupLinker, by_spelling
from linkwright.pipeline.api import link
from linkwright.pipeline.choice import choose
from linkwright.pipeline.linker import BaseLinker
from linkwright.pipeline.options import Options, given
from linkwright.pipeline.registry import METHOD_OPTIONS
from linkwright.server.lanes import Lanes
from linkwright.server.merging import merged, parted, shape_of

# Linking an item is about as much work as reading this many characters.
_CHARACTERS_PER_ITEM = 50


class _Request(NamedTuple):
    source: Entities
    method: BaseLinker | None
    options: dict[str, Any]


class Service:
    """Links whatever it is sent to one target, for any number of threads.

    The arguments are those of `link` that read the target, or make the linker of text.
    """

    def __init__(self, target: Any, **options: Any) -> None:
        nothing = documents_of({})
        asked = Options(nothing, target, **options)
        self.target = opened = asked.read_target()
        self.name = Path(target).resolve().name if isinstance(target, str | Path) else "target"
        self._in_text = choose(nothing, opened, asked).linker
        if isinstance(self._in_text, FeatureClassifierLinker):
            raise LinkwrightError("this model links whole tables; serve takes one of mentions")
        if isinstance(self._in_text, MentionLinker):
            self._in_text = self._in_text.for_target(opened)
        self._lookup = LookupLinker(None if by_spelling(opened) else self._in_text)
        self._lanes = Lanes(self._answer)
        self.turn = self._lanes.turn
        self.listing = self._lookup.listing(opened)
        self._warm_up(in_text=not by_spelling(opened) or bool(asked.given(*METHOD_OPTIONS)))

    def link(self, source: Entities, *, together: bool = False, **options: Any) -> Links:
        """Link records, mentions or documents.

        Args:
            together: Link records as one table, by the method that `link` would choose.
        """
        in_text = source.origin.kind in ("text", "mentions") or has_spans(source)
        method = self._in_text if in_text else None if together else self._lookup
        unset = options.get("min_probability") is None and options.get("match") != "ranked"
        if method is None and unset:
            options["min_probability"] = 0.5  # and not one chosen for this batch
        request = _Request(source, method, options)
        size = self._size(source) + (self._size(self.listing.entities) if method is None else 0)
        with self.turn(size):
            kind = self._kind(request)
        return self._lanes.ask(request, size, kind)

    @staticmethod
    def _size(source: Entities) -> int:
        names = source.table["labels"].list.join("").str.len_bytes().sum()
        return int(names) + sum(map(len, source.texts)) + _CHARACTERS_PER_ITEM * len(source)

    def _kind(self, request: _Request) -> Hashable:
        """Return what requests must share to be linked together, if this one can be."""
        source, method, options = request
        if not len(source) or options.get("match") == "one-to-one":
            return None
        if method is self._lookup:
            language = None
        elif type(method) is MentionLinker:
            language = method.language_of(source)
        else:
            return None
        return method, language, shape_of(source), *given(**options).items()

    def _answer(self, requests: Sequence[_Request]) -> list[Links]:
        (first, method, options), sources = requests[0], [each.source for each in requests]
        if len(sources) == 1:
            return [link(first, self.target, method=method, **options)]
        if isinstance(method, MentionLinker):  # their language, which the whole might not seem
            method = method.for_job(first, self.target)
        return list(parted(link(merged(sources), self.target, method=method, **options), sources))

    def _warm_up(self, *, in_text: bool) -> None:
        """Load every model and build every index now, so that no request waits for it."""
        name = next(iter(self.listing.names["value"]), "")
        unknown = f"{name[::-1]} x"  # which is sought further than a name
        self.link(Entities.of([Entity("1", [name], "-"), Entity("2", [unknown])]))
        self.listing.find("")
        if in_text:
            self.link(documents_of({"1": name}))
            self.link(Entities.of([Entity("1", [unknown], context=(unknown, 0, len(unknown)))]))
