"""The texts that stand for a sense."""

import re
from collections.abc import Sequence
from itertools import accumulate

from rapidfuzz.distance import JaroWinkler

from linkwright.core.entity import Entity, description_text, label_texts
from linkwright.linkers.senses.model.reading import Span

_MOST_EXAMPLES = 3
_LEAST_LIKENESS = 0.6
_MOST_NAMES = 10
_ORDER = {"hypernym": 0, "instance_hypernym": 0, "similar": 0, "hyponym": 2, "instance_hyponym": 3}
_WORD = re.compile(r"\w+(?:['-]\w+)*")


def gloss_spans(labels: Sequence[str], definition: str) -> list[Span]:
    """Write the names and the definition, alike for all synonyms, and mark each name in turn.

    >>> gloss_spans(["shore", "coast"], "land by the sea")
    [('coast, shore: land by the sea', 7, 12), ('coast, shore: land by the sea', 0, 5)]
    """
    own = [label.replace("_", " ") for label in labels] or [""]
    names = sorted(set(own))
    starts = dict(zip(names, accumulate((len(n) + 2 for n in names), initial=0), strict=False))
    text = f"{', '.join(names)}: {definition}"
    return [(text, starts[name], starts[name] + len(name)) for name in own]


def example_spans(labels: Sequence[str], examples: Sequence[str]) -> list[Span]:
    """Mark, in each of the first examples, the word most like one of the sense's names.

    >>> example_spans(["catch"], ["She caught the ball", "no sign of it"])
    [('She caught the ball', 4, 10)]
    """
    heads = sorted({word for label in labels for word in _first_word(label)})
    spans = []
    for example in examples[:_MOST_EXAMPLES]:
        likeness = [
            (JaroWinkler.similarity(head, word[0].lower()), -word.start(), word.end())
            for word in _WORD.finditer(example)
            for head in heads
            if head[0] == word[0][0].lower()
        ]
        best, start, end = max(likeness, default=(0.0, 0, 0))
        if best >= _LEAST_LIKENESS:
            spans.append((example, -start, end))
    return spans


def _first_word(label: str) -> list[str]:
    return _WORD.findall(label.replace("_", " ").lower())[:1]


def related_names(sense: Entity, neighbours: Sequence[tuple[str, Entity]]) -> str:
    """List a few names of the senses next to this one in the graph, the broader ones first."""
    own = set(label_texts(sense))
    ranked = sorted((_ORDER.get(relation, 1), n) for n, (relation, _) in enumerate(neighbours))
    names = (
        name
        for order, n in ranked
        if neighbours[n][0] != "antonym"
        for name in label_texts(neighbours[n][1])[: 1 if order else 2]
        if name not in own
    )
    return ", ".join(list(dict.fromkeys(names))[:_MOST_NAMES])


def broader_sense(neighbours: Sequence[tuple[str, Entity]]) -> Entity | None:
    """Return a hypernym or, for an adjective, a similar sense."""
    return next((sense for relation, sense in neighbours if _ORDER.get(relation) == 0), None)


def glosses_of(sense: Entity) -> list[Span]:
    """Return the `gloss_spans` of a sense: its own, then its synonyms'."""
    return gloss_spans(label_texts(sense), description_text(sense))


def examples_of(sense: Entity) -> list[Span]:
    """Return the `example_spans` of a sense, from its `examples` or its `example`."""
    given = sense.properties.get("examples") or sense.properties.get("example") or ()
    examples = [given] if isinstance(given, str) else list(map(str, given))
    return example_spans(label_texts(sense), examples)
