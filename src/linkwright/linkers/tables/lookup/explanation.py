"""The evidence for a record that was looked up on its own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linkwright.core.entities import Entities
from linkwright.core.entity import Entity, label_texts
from linkwright.core.explanations import Account, Evidence
from linkwright.linkers.tables.lookup.listing import Listing, keys_of
from linkwright.linkers.tables.lookup.properties import values_of
from linkwright.linkers.tables.lookup.rows import closest_name, codes_of
from linkwright.linkers.tables.lookup.terms import Terms
from linkwright.linkers.tables.records import Records
from linkwright.pipeline.explaining import at, listed, quoted, shared_words, take, versus


@dataclass(frozen=True, eq=False)
class LookupExplainer:
    """Words the terms that were `kept` for each source."""

    source: Entities
    listing: Listing
    kept: Sequence[Terms]

    def __call__(self, source: Entity, target: Entity, score: float) -> Account | None:
        own, row = self.source.positions[source.id], self.listing.entities.positions[target.id]
        kept = self.kept[own]
        places = np.flatnonzero(kept.rows == row)
        if not len(places):
            return None
        place = int(places[0])
        terms, evidence = at(kept.by_name, place), []
        if "id" in terms:
            detail = f"{quoted(label_texts(source)[0])} is its id, and nobody's name"
            evidence.append(Evidence("id", detail, take(terms, "id")))
        elif (label := kept.labels[place]) is not None:
            evidence += self._names(source, label, terms, own, row)
        values = values_of(source)
        for name, amount in at(kept.by_property, place).items():
            cells = versus(values[name], self.listing.values(name, row))
            evidence.append(Evidence(name, cells, amount))
        return Account(evidence, kept.base)

    def _names(
        self, source: Entity, label: str, terms: dict[str, float], own: int, row: int
    ) -> list[Evidence]:
        names = label_texts(source)
        *keys, theirs = keys_of([*names, label]).to_list()
        ours = closest_name(keys, theirs)
        left = Records(self.source.take([own])).whole[0]
        right = Records(self.listing.entities.take([row])).whole[0]
        codes = versus(listed(codes_of(ours)), listed(codes_of(theirs)))
        clash = "each name has one that the other lacks"
        return [
            Evidence("numbers", clash, take(terms, "numbers clash")),
            Evidence("whole row", shared_words(left, right), take(terms, "row trigrams")),
            Evidence("codes", codes, take(terms, "a code is shared", "a code is missing")),
            Evidence("name", versus(names[keys.index(ours)], label), take(terms, *terms)),
        ]
