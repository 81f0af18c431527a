"""A target, with what is worked out from it once."""

from functools import cached_property

import polars as pl

from linkwright.core.entities import Entities
from linkwright.core.source import EntitySource
from linkwright.encoders import Encoder
from linkwright.linkers.mentions.evidence.lexicon import Lexicon
from linkwright.linkers.mentions.finding.documents import make_scanner
from linkwright.linkers.mentions.finding.scanning import Scanner
from linkwright.linkers.mentions.vectors import AliasVectors
from linkwright.sources.index import AliasIndex

# An index of up to this many concepts is read whole, once more than a few have been asked for.
_MOST_HELD, _FEW = 100_000, 1_000


class Knowledge:
    """A listed target is indexed when it is first searched, and not for a blocker's candidates."""

    def __init__(self, target: Entities | EntitySource, encoder: Encoder | None) -> None:
        self.target = target
        self.encoder = encoder
        self._state = _state(target)
        self._asked = 0
        self._scanners: dict[str | None, Scanner] = {}

    def serves(self, target: Entities | EntitySource, encoder: Encoder | None) -> bool:
        """Tell whether this still describes a target."""
        return target is self.target and encoder is self.encoder and _state(target) == self._state

    @cached_property
    def index(self) -> AliasIndex:
        """The index of a searchable target."""
        if isinstance(self.target, Entities):
            return AliasIndex.build(self.target)
        assert isinstance(self.target, AliasIndex)
        return self.target

    @cached_property
    def vectors(self) -> AliasVectors | None:
        """The vectors of a searchable target's aliases, if there is an encoder."""
        return None if self.encoder is None else AliasVectors(self.index, self.encoder)

    @cached_property
    def lexicon(self) -> Lexicon:
        """Word statistics, which are empty for a target that cannot be listed."""
        if isinstance(self.target, AliasIndex):
            return Lexicon.of(self.target.all_aliases())
        return Lexicon.of(
            aliases_of(self.target if isinstance(self.target, Entities) else Entities.of([]))
        )

    def scanner(self, language: str | None) -> Scanner:
        """Return what finds the mentions of a searchable target, in text of this language."""
        if language not in self._scanners:
            concepts = self.target if isinstance(self.target, Entities) else self.index.entities()
            aliases = self.index.all_aliases()
            self._scanners[language] = make_scanner(
                aliases, concepts, self.encoder, language, lambda: self.lexicon
            )
        return self._scanners[language]

    def resolve(self, id_: str) -> str | None:
        """Return the own id of the concept that an id means."""
        if (
            isinstance(self.target, Entities)
            and id_ in self.target.positions
            and "index" not in vars(self)
        ):
            return id_
        if is_searchable(self.target):
            return self.index.resolve(id_)
        found = self.target.get(id_)
        return None if found is None else found.id

    def entities(self, ids: list[str]) -> Entities:
        """Return a side that holds these concepts: the whole of a listed target."""
        if isinstance(self.target, Entities):
            return self.target
        if isinstance(self.target, AliasIndex):
            return self.concepts(ids)
        return Entities.of(filter(None, map(self.target.get, ids)), "target")

    def concepts(self, ids: list[str]) -> Entities:
        """Return these concepts of the index, in this order."""
        self._asked += len(ids)
        if len(self.index) > _MOST_HELD or self._asked < _FEW:
            return self.index.entities(ids)
        return self._held.take([self._held.positions[id_] for id_ in ids])

    @cached_property
    def _held(self) -> Entities:
        return self.index.entities()


def is_searchable(target: Entities | EntitySource) -> bool:
    """Tell whether every alias can be listed, unlike those of a web service."""
    return isinstance(target, Entities | AliasIndex)


def aliases_of(concepts: Entities) -> pl.DataFrame:
    """List aliases as an index does. A concept with no name goes by its id."""
    labels = pl.when(pl.col("labels").list.len() > 0).then("labels").otherwise(pl.concat_list("id"))
    return (
        concepts.table.select("id", text=labels)
        .explode("text")
        .with_columns(preferred=pl.col("id").is_first_distinct(), count=pl.lit(None, pl.Float64))
    )


def _state(target: Entities | EntitySource) -> object:
    return target.revision if isinstance(target, AliasIndex) else None
