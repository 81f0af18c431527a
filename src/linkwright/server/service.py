"""A target that is prepared once, and the linkers that answer for it."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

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
from linkwright.pipeline.options import Options
from linkwright.pipeline.registry import METHOD_OPTIONS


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
        # One worker keeps requests in order, and memory to that of one.
        self._worker = ThreadPoolExecutor(1)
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
        return self._worker.submit(link, source, self.target, method=method, **options).result()

    def _warm_up(self, *, in_text: bool) -> None:
        """Load every model and build every index now, so that no request waits for it."""
        name = next(iter(self.listing.names["value"]), "")
        self.link(Entities.of([Entity("1", [name], "-")]))
        self.listing.find("")
        if in_text:
            self.link(documents_of({"1": name}))
