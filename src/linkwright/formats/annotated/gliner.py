"""GLiNER's JSON (Zaratiana et al., NAACL 2024): tokens, and spans that include their ends."""

from linkwright.core.annotations import Annotations
from linkwright.formats.annotated.collector import Collector


def read(text: str, name: str) -> Annotations:
    """Read `tokenized_text`, `ner` and `relations`, whose rows may end in a score."""
    return Collector(name, "tokens", inclusive=True).read_json(text, _add_sample)


def _add_sample(found: Collector, value: object) -> None:
    sample = found.fields(value, "tokenized_text", "ner")
    found.add_document(tokens=sample["tokenized_text"])
    spans = []
    for entity in found.items(sample["ner"]):
        start, end, label, *score = found.items(entity, 3)
        spans.append(found.add_span(start, end, found.text(label), score=next(iter(score), None)))
    for relation in found.items(sample.get("relations") or []):
        head, tail, label, *score = found.items(relation, 3)
        if not str(tail).lstrip("-").isdecimal():  # predictions put the label in the middle
            tail, label = label, tail
        found.add_relation(found.pick(spans, head), found.pick(spans, tail), label, *score[:1])
