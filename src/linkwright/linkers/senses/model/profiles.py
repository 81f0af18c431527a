"""What is known of each sense before any text is read, and before any trained weight is used."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import NamedTuple, TypeAlias

import numpy as np

from linkwright.core.arrays import Ints, Mask
from linkwright.core.entities import Entities
from linkwright.core.entity import Entity, description_text
from linkwright.linkers.senses.model.reading import Halves, Reader, Span
from linkwright.linkers.senses.model.texts import (
    broader_sense,
    examples_of,
    glosses_of,
    related_names,
)

Neighbours: TypeAlias = Callable[[str], Sequence[tuple[str, Entity]]]


class Outlines(NamedTuple):
    """What is known of senses without encoding them.

    Args:
        keys: The `fingerprints` of the senses' ids.
        meanings: Those of their definitions, which synonyms share whatever the build.
        capitals: Whether a sense's name starts with a capital.
    """

    keys: Ints
    meanings: Ints
    capitals: Mask

    @classmethod
    def of(cls, senses: Entities, rows: Ints) -> "Outlines":
        ids, definitions, names = (
            column.gather(rows).fill_null("").to_list()
            for column in (senses.table["id"], senses.table["description"], senses.names)
        )
        capitals = np.array([name[:1].isupper() for name in names], bool)
        return cls(fingerprints(ids), fingerprints(definitions), capitals)


@dataclass(frozen=True, eq=False)
class Profiles:
    """Senses as the frozen encoder reads them. A text that is missing is a row of zeros.

    Args:
        glosses: Each sense's name, read within its gloss.
        names: The vector of the names of its neighbours in the graph.
        broader: The vector of its hypernym's gloss.
        examples: The word in each example sentence.
        example_senses: The sense that each example belongs to.
        keys: The `fingerprints` of the senses' ids.
        relatives: Those of their neighbours' definitions.
        relative_senses: The sense that each of these is a neighbour of.
    """

    glosses: Halves
    names: Halves
    broader: Halves
    lexnames: list[str]
    examples: Halves
    example_senses: Ints
    keys: Ints
    relatives: Ints
    relative_senses: Ints


class _Around(NamedTuple):
    """The little that is kept of a sense's neighbours, of which there may be hundreds."""

    names: str
    broader: list[Span]
    definitions: tuple[str, ...]

    @classmethod
    def of(cls, sense: Entity, neighbours: Sequence[tuple[str, Entity]]) -> "_Around":
        parent = broader_sense(neighbours)
        definitions = tuple(description_text(other) for _, other in neighbours)
        broader = glosses_of(parent) if parent else []
        return cls(related_names(sense, neighbours), broader, definitions)


def read_profiles(
    senses: Sequence[Entity], reader: Reader, neighbours: Neighbours | None = None
) -> Profiles:
    """Encode the texts of these senses, or take their vectors from the cache on disk."""
    around = [_Around.of(sense, neighbours(sense.id) if neighbours else ()) for sense in senses]
    examples = [examples_of(sense) for sense in senses]
    parents = {row: each.broader for row, each in enumerate(around) if each.broader}
    spans = [*map(glosses_of, senses), *parents.values()]
    # Synonyms share a gloss, so one encoding serves those that are met later too.
    synonyms = {each[0][0]: each for each in spans} if neighbours else None
    glosses = reader.read([each[0] for each in spans], keep=True, also=synonyms)
    broader = np.zeros((len(senses), reader.width), np.float16)
    broader[list(parents)] = glosses[len(senses) :, -reader.width :]
    return Profiles(
        glosses=glosses[: len(senses)],
        names=reader.encoder.encode(each.names for each in around).astype(np.float16),
        broader=broader,
        lexnames=[str(sense.properties.get("lexname", "")) for sense in senses],
        examples=reader.read([span for each in examples for span in each], keep=True),
        example_senses=_owners(examples),
        keys=fingerprints(sense.id for sense in senses),
        relatives=fingerprints(text for each in around for text in each.definitions),
        relative_senses=_owners([each.definitions for each in around]),
    )


def fingerprints(texts: Iterable[str]) -> Ints:
    """Hash each text to 64 bits."""
    digests = (blake2b(t.encode("utf-8", "surrogatepass"), digest_size=8).digest() for t in texts)
    return np.frombuffer(b"".join(digests), "<i8")


def _owners(lists: Sequence[Sequence[object]]) -> Ints:
    return np.repeat(np.arange(len(lists)), np.array([len(each) for each in lists], np.int64))
