"""A target, with what is worked out from it once."""

from functools import cached_property

import polars as pl

from linkwright.core.entities import Entities
from linkwright.core.source import EntitySource
from linkwright.encoders import Encoder
from linkwright.linkers.mentions.evidence.lexicon import Lexicon
from linkwright.linkers.mentions.finding.documents import make_scanner
from linkwright.linkers.mentions.finding.scanning import Scanner
from linkwright.linkers.mentions.search import aliases_of
from linkwright.sources.index import AliasIndex

# An index of up to this many concepts is read once, when a job asks for more than a few.
_MOST_HELD, _FEW = 100_000, 1_000


class Knowledge:
    """A listed target is indexed when it is first searched, and not for a blocker's candidates."""

    def __init__(self, target: Entities | EntitySource, encoder: Encoder | None) -> None:
        self.target = target
        self.encoder = encoder
        self._state = _state(target)
        self._scanners: dict[str | None, Scanner] = {}

    def serves(self, target: Entities | EntitySource, encoder: Encoder | None) -> bool:
        """Tell whether this still describes a target."""
        return target is self.target and encoder is self.encoder and _state(target) == self._state

    @property
    def searchable(self) -> bool:
        """Whether every alias can be listed, unlike those of a web service."""
        return isinstance(self.target, Entities | AliasIndex)

    @cached_property
    def index(self) -> AliasIndex:
        """The index of a searchable target."""
        if isinstance(self.target, Entities):
            return AliasIndex.build(self.target, self.encoder)
        assert isinstance(self.target, AliasIndex)
        return self.target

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
            self._scanners[language] = make_scanner(aliases, concepts, self.encoder, language)
        return self._scanners[language]

    def resolve(self, id_: str) -> str | None:
        """Return the own id of the concept that an id means."""
        if (
            isinstance(self.target, Entities)
            and id_ in self.target.positions
            and "index" not in vars(self)
        ):
            return id_
        if self.searchable:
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
        if len(self.index) > _MOST_HELD or ("_held" not in vars(self) and len(ids) < _FEW):
            return self.index.entities(ids)
        return self._held.take(self._held.find(pl.Series(ids, dtype=pl.String)))

    @cached_property
    def _held(self) -> Entities:
        return self.index.entities()


def _state(target: Entities | EntitySource) -> object:
    return target.revision if isinstance(target, AliasIndex) else None
