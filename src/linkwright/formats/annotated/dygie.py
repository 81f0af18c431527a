"""DyGIE's JSON Lines (Luan et al., NAACL 2019): offsets over a whole document, ends included."""

import re
from functools import partial
from typing import Any

from linkwright.core.annotations import Annotations
from linkwright.formats.annotated.collector import Argument, Collector

PREDICTIONS = re.compile(r'"predicted_(ner|relations)"\s*:')


def read(text: str, name: str, *, predicted: bool) -> Annotations:
    """Read `ner` and `relations`, or, if wanted and present, their `predicted_` twins."""
    prefix = "predicted_" if predicted and PREDICTIONS.search(text) else ""
    add = partial(_add_document, prefix=prefix)
    return Collector(name, "tokens", inclusive=True).read_json(text, add)


def _add_document(found: Collector, value: object, prefix: str) -> None:
    document = found.fields(value, "sentences")

    def joined(key: str) -> list[Any]:
        return [item for part in found.items(document.get(key) or []) for item in found.items(part)]

    found.add_document(document.get("doc_key"), tokens=joined("sentences"))
    labels = {}
    # DyGIE++ appends a logit and then a probability.
    for entity in joined(f"{prefix}ner"):
        start, end, label, *scores = found.items(entity, 3)
        span = found.add_span(start, end, found.text(label), score=scores[-1] if scores else None)
        labels[span.start, span.end] = span.label
    for relation in joined(f"{prefix}relations"):
        row = found.items(relation, 5)
        head, tail = found.bounds(*row[:2]), found.bounds(*row[2:4])
        found.add_relation(
            Argument(*head, labels.get(head)),
            Argument(*tail, labels.get(tail)),
            row[4],
            row[-1] if row[5:] else None,
        )
