"""The spaCy component `linkwright`. Every spaCy process imports this, so the rest loads late."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from linkwright.core.errors import LinkwrightError, import_extra

if TYPE_CHECKING:
    from linkwright.core.links import Links

spacy: Any = import_extra("spacy", "spacy")

_DEFAULTS: dict[str, Any] = {
    "mentions": "aliases",
    "under": [],
    "encoder": None,
    "model": None,
    "min_probability": None,
    "spans_key": "linkwright",
}


class LinkingComponent:
    """Writes each link as a span of `doc.spans[spans_key]`, with the concept's id as `kb_id_`."""

    def __init__(self, target: str, mentions: str, spans_key: str, **options: Any) -> None:
        if mentions not in ("aliases", "ents"):
            raise LinkwrightError(f"mentions must be 'aliases' or 'ents', not {mentions!r}")
        self._target, self._options = target, options
        self._uses_ents, self._key = mentions == "ents", spans_key

    def __call__(self, doc: Any) -> Any:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Any], batch_size: int = 128) -> Iterator[Any]:
        """Link documents a batch at a time, which is faster and gives the same links."""
        for batch in spacy.util.minibatch(docs, batch_size):
            frame = self._link(batch).to_frame(labels=True)
            rows = frame.rows_by_key("document", named=True) if len(frame) else {}
            for number, doc in enumerate(batch):
                self._annotate(doc, rows.get(str(number), []))
            yield from batch

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        """The linker and its knowledge base, read at the first document and then kept."""
        from linkwright.linkers.mentions import MentionLinker
        from linkwright.pipeline.options import Options, given

        options = self._options
        target = Options(None, self._target, under=options["under"]).read_target()
        chosen = given(encoder=options["encoder"])
        model = options["model"]
        linker = MentionLinker.load(model, **chosen) if model else MentionLinker(**chosen)
        if options["min_probability"] is not None:
            linker.matcher = linker.matcher.with_min_probability(options["min_probability"])
        return linker, target

    def _link(self, docs: list[Any]) -> "Links":
        from linkwright.core.mentions import documents_of, mentions_in

        source = documents_of({str(number): doc.text for number, doc in enumerate(docs)})
        if self._uses_ents:
            rows = [number for number, doc in enumerate(docs) for _ in doc.ents]
            ents = [ent for doc in docs for ent in doc.ents]
            starts, ends = [ent.start_char for ent in ents], [ent.end_char for ent in ents]
            source = mentions_in(source, rows, starts, ends, [ent.text for ent in ents])
        linker, target = self._parts
        links: Links = linker.link(source, target)
        return links

    def _annotate(self, doc: Any, rows: list[dict[str, Any]]) -> None:
        spans = [
            doc.char_span(
                row["start"],
                row["end"],
                label=row["target_label"] or "",
                kb_id=row["target_id"],
                alignment_mode="expand",
            )
            for row in rows
        ]
        scores = [row["probability"] for row in rows]
        doc.spans[self._key] = spacy.tokens.SpanGroup(doc, spans=spans, attrs={"scores": scores})
        if self._uses_ents:
            best = {span.start: span.kb_id_ for span in reversed(spans)}
            ents = list(doc.ents)
            for ent in ents:
                ent.kb_id_ = best.get(ent.start, "NIL")
            doc.set_ents(ents, default="unmodified")


def make_component(
    nlp: Any,
    name: str,
    target: str,
    mentions: str,
    under: list[str],
    encoder: str | None,
    model: str | None,
    min_probability: float | None,
    spans_key: str,
) -> LinkingComponent:
    """Build the component from a pipeline's config."""
    options = {"encoder": encoder, "model": model, "min_probability": min_probability}
    return LinkingComponent(target, mentions, spans_key, under=under, **options)


spacy.Language.factory(
    "linkwright", default_config=_DEFAULTS, assigns=["doc.spans"], func=make_component
)
