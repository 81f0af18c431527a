"""What a model learns from: each source's right answers, and the blocker's wrong ones."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

import numpy as np

from linkwright.blocking import BlockingStrategy
from linkwright.core.arrays import Floats
from linkwright.core.entities import Entities
from linkwright.core.entity import Entity, context_text, description_text, label_texts
from linkwright.core.errors import LinkwrightError
from linkwright.core.source import EntitySource

Item = TypeVar("Item")
Pair: TypeAlias = tuple[Entity, Entity]

_BATCHES_SORTED_TOGETHER = 32


@dataclass(frozen=True)
class Example:
    """A source, with all its known answers and those of its candidates that are not among them."""

    source: Entity
    answers: Sequence[Entity]
    negatives: Sequence[Entity]

    def draw(self, count: int, rng: np.random.Generator) -> list[Entity]:
        """Return up to `count` negatives.

        Always taking the blocker's best would teach that a word's common senses are wrong, and
        that its rare ones, met only as answers, are right.
        """
        return [self.negatives[i] for i in rng.permutation(len(self.negatives))[:count]]

    def draw_likely(self, count: int, log_odds: Floats, rng: np.random.Generator) -> list[Entity]:
        """Return up to `count` negatives, each as often as its odds say."""
        order = np.argsort(-(log_odds + rng.gumbel(size=len(log_odds))))
        return [self.negatives[i] for i in order[:count]]

    @property
    def length(self) -> int:
        """Characters of the source's text."""
        source = self.source
        return len(context_text(source) or description_text(source) or "".join(label_texts(source)))


def checked_pairs(pairs: Iterable[Pair], name: str) -> list[Pair]:
    """Return each pair once, refusing what is no pair of entities and ids used twice."""
    distinct: dict[tuple[str, str], Pair] = {}
    sources: dict[str, Entity] = {}
    for pair in pairs:
        parts = pair if isinstance(pair, tuple | list) else [pair]
        if [isinstance(part, Entity) for part in parts] != [True, True]:
            found = ", ".join(p.id if isinstance(p, Entity) else f"{p!r:.40}" for p in parts[:3])
            raise LinkwrightError(f"{name}: expected (source Entity, target Entity), not ({found})")
        source, target = pair
        if sources.setdefault(source.id, source) != source:
            raise LinkwrightError(f"{name}: two different sources have the id {source.id!r}")
        distinct[source.id, target.id] = source, target
    if not distinct:
        raise LinkwrightError(f"{name} is empty")
    return list(distinct.values())


def side_of(entities: Iterable[Entity], name: str) -> Entities:
    """Return each entity once, in an order that owes nothing to the order given."""
    side = Entities.of({entity.id: entity for entity in entities}.values(), name)
    return side.take(side.neutral_order(name))


def mine(
    pairs: Sequence[Pair], pool: Entities | EntitySource, blocking: BlockingStrategy
) -> list[Example]:
    """Ask the blocker for each source's candidates in `pool`, and set its answers apart."""
    answers: dict[str, dict[str, Entity]] = {}
    for source, target in pairs:
        answers.setdefault(source.id, {})[target.id] = target
    sources = side_of((source for source, _ in pairs), "source")
    if isinstance(pool, Entities):
        pool = pool.take(pool.neutral_order("target"))
    found = blocking.candidates(sources, pool)
    offered = {j: found.target[j] for j in np.unique(found.targets).tolist()}
    examples = []
    for i, source in enumerate(sources):
        own = answers[source.id]
        hits = (offered[j] for j in found.targets[found.offsets[i] : found.offsets[i + 1]].tolist())
        wrong = [hit for hit in hits if hit.id not in own]
        examples.append(Example(source, [own[id_] for id_ in sorted(own)], wrong))
    return examples


def shuffled_by_length(
    examples: Sequence[Example], batch_size: int, rng: np.random.Generator
) -> list[Example]:
    """Shuffle, then sort short stretches by length, so that a batch needs little padding."""
    order = [examples[i] for i in rng.permutation(len(examples))]
    stretch = batch_size * _BATCHES_SORTED_TOGETHER
    return [
        example
        for start in range(0, len(order), stretch)
        for example in sorted(order[start : start + stretch], key=lambda each: each.length)
    ]


def dealt(rows: list[Item], batch_size: int, rng: np.random.Generator) -> list[list[Item]]:
    """Cut rows into batches, and shuffle the batches."""
    starts = rng.permutation(np.arange(0, len(rows), batch_size)).tolist()
    return [rows[start : start + batch_size] for start in starts]


def fingerprint(entities: Iterable[Entity]) -> str:
    """Name the entities' ids and texts, in this order."""
    digest = hashlib.sha256()
    for entity in entities:
        digest.update(
            ascii((entity.id, entity.labels, entity.description, entity.context)).encode()
        )
    return digest.hexdigest()
