"""SpERT's JSON (Eberts and Ulges, ECAI 2020): tokens, and spans that exclude their ends."""

from linkwright.core.annotations import Annotations
from linkwright.formats.annotated.collector import Collector


def read(text: str, name: str) -> Annotations:
    """Read `tokens`, `entities` and `relations`. Predictions have no ids, so none is used."""
    return Collector(name, "tokens").read_json(text, _add_sentence)


def _add_sentence(found: Collector, value: object) -> None:
    sentence = found.fields(value, "tokens", "entities")
    found.add_document(tokens=sentence["tokens"])
    entities = [found.fields(e, "start", "end", "type") for e in found.items(sentence["entities"])]
    spans = [
        found.add_span(e["start"], e["end"], e["type"], score=e.get("score")) for e in entities
    ]
    for item in found.items(sentence.get("relations") or []):
        relation = found.fields(item, "head", "tail", "type")
        head, tail = (found.pick(spans, relation[role]) for role in ("head", "tail"))
        found.add_relation(head, tail, relation["type"], relation.get("score"))
