"""Broader and narrower matches, for the classes that have no equivalent."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from linkwright.core import ontology
from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.entity import Entity
from linkwright.core.errors import LinkwrightError
from linkwright.core.explanations import Account
from linkwright.core.links import Links
from linkwright.formats.links.relations import BROADER, EXACT, NARROWER
from linkwright.kernels.logistic import sigmoid
from linkwright.kernels.sparse_topk import pair_products
from linkwright.linkers.ontologies.alignment import KINDS, kinds_of
from linkwright.linkers.ontologies.instances import EitherExplainer
from linkwright.linkers.ontologies.labels import labels_of
from linkwright.linkers.ontologies.names import Name, head_phrase, names_of, pairs_by_scope
from linkwright.linkers.ontologies.structure import Neighbours
from linkwright.pipeline import explaining as parts
from linkwright.pipeline.judge import Judge, shipped_judges
from linkwright.pipeline.rejected import RejectedIds, drop_rejected
from linkwright.text.contrasts import contrasts

_DETAILS = {
    "name ends in the other": "the narrower name is the broader one with a qualifier",
    "preferred names": "both of those names are preferred ones",
    "share of the name": "how much of the narrower name the broader one is",
    "parent is linked": "a class above the narrower one is linked to the broader one",
    "both under linked classes": "classes above the two are linked",
    "scoped synonym": "one's name is a broad or narrow synonym of the other",
}


class RelatedLinks(Links):
    """Equivalences, and the nearest broader and narrower targets of each source that has none."""

    def __init__(self, equivalences: Links, rejected: RejectedIds) -> None:
        if not equivalences.matcher.decides:
            raise LinkwrightError("--relations builds on decided links, so not on --match ranked")
        self._equivalences, self._rejected = equivalences, rejected
        given = equivalences.candidates
        least = getattr(equivalences.matcher, "min_probability", None)
        related = _related(
            given.keep(equivalences.chosen), rejected, 0.5 if least is None else least
        )
        kept = ~given.contains(related.sources, related.targets)
        exact = given.keep(kept).with_details(
            relation=pl.Series([EXACT] * kept.sum(), dtype=pl.String)
        )
        known = np.zeros(len(given), bool) if equivalences.known is None else equivalences.known
        rows, columns, scores, chances = (
            np.append(getattr(exact, name), getattr(related, name))
            for name in ("sources", "targets", "scores", "probabilities")
        )
        details = pl.concat(part.details for part in (exact, related) if part.details is not None)
        both = Candidates.from_pairs(
            given.source, given.target, rows, columns, scores, chances, details
        )
        chosen, known = (
            both.contains(given.sources[marked], given.targets[marked])
            for marked in (equivalences.chosen, known)
        )
        chosen |= both.contains(related.sources, related.targets)
        explained = both.explained_by(EitherExplainer(related, given))
        super().__init__(explained, chosen, equivalences.matcher, known)

    def rematch(self, matcher: Any = None, *, min_probability: float | None = None) -> Links:
        again = self._equivalences.rematch(matcher, min_probability=min_probability)
        return RelatedLinks(again, self._rejected) if again.matcher.decides else again


@dataclass(frozen=True, eq=False)
class Classes:
    """One side's names and hierarchy."""

    names: list[Name]
    above: csr_array
    is_class: Mask

    @classmethod
    def of(cls, side: Entities) -> "Classes":
        """Read a side. A term of no stated kind counts as a class."""
        above = csr_array(Neighbours.of(side).kinds["subclasses"].T)
        return cls(names_of(labels_of(side)), above, kinds_of(side) <= KINDS.index(ontology.CLASS))


def subsumptions(
    lower: Classes, upper: Classes, links: csr_array
) -> tuple[Ints, Ints, dict[str, Floats]]:
    """Propose, for each class of one side, the classes of the other that may be broader.

    Args:
        links: The probabilities of the equivalences, from the first side to the second.
    """
    inherited = csr_array(lower.above @ links)
    scoped = pairs_by_scope(lower.names, upper.names, ("broad", "narrow"))
    evidence = [
        _by_name(lower.names, upper.names),
        _pairs(*inherited.tocoo().coords, **{"parent is linked": inherited.tocoo().data}),
        _pairs(*scoped, **{"scoped synonym": np.ones(len(scoped[0]))}),
    ]
    table = pl.concat(evidence, how="diagonal").group_by("row", "column").max().fill_null(0)
    table = table.sort("row", "column")
    table = table.filter(lower.is_class[table["row"]] & upper.is_class[table["column"]])
    rows, columns = table["row"].to_numpy(), table["column"].to_numpy()
    features = {column.name: column.to_numpy() for column in table.drop("row", "column")}
    shared = pair_products(inherited, upper.above, rows, columns).clip(0, 1)
    return rows, columns, features | {"both under linked classes": shared}


def _pairs(rows: Any, columns: Any, **features: Any) -> pl.DataFrame:
    ends = {"row": np.asarray(rows, np.int64), "column": np.asarray(columns, np.int64)}
    return pl.DataFrame(ends | {name: np.asarray(each, float) for name, each in features.items()})


def _by_name(ours: Sequence[Name], theirs: Sequence[Name]) -> pl.DataFrame:
    """Find the names that are one of the other side's with a qualifier: "lung cancer", "cancer"."""
    bearers = defaultdict(list)
    for name in theirs:
        if name.scope in ("preferred", "exact") and not name.abbreviation:
            bearers[name.words].append(name)
    found = [
        (name, other)
        for name in ours
        if name.scope in ("preferred", "exact")
        for phrase in [head_phrase(name)]
        for start in range(phrase == name.words, len(phrase))
        for other in bearers.get(phrase[start:], ())
    ]
    places = np.arange(len(found))
    labels = (pl.Series([pair[end].label for pair in found], dtype=pl.String) for end in (0, 1))
    differences = contrasts(next(labels), next(labels), places, places)
    features = {
        "name ends in the other": np.ones(len(found)),
        "preferred names": [one.scope == other.scope == "preferred" for one, other in found],
        "share of the name": [len(other.words) / len(one.words) for one, other in found],
    }
    pairs = _pairs([one.owner for one, _ in found], [other.owner for _, other in found], **features)
    return pairs.filter((differences["negation"] < 1) & (differences["numbers differ"] == 0))


def _related(linked: Candidates, rejected: RejectedIds, least: float) -> Candidates:
    source, target = linked.source, linked.target
    ours, theirs = Classes.of(source), Classes.of(target)
    chances = np.ones(len(linked)) if linked.probabilities is None else linked.probabilities
    links = csr_array((chances, (linked.sources, linked.targets)), (len(source), len(target)))
    rows, columns, features = subsumptions(ours, theirs, links)
    broader = _likely(_pairs(rows, columns, **features), least)
    columns, rows, features = subsumptions(theirs, ours, csr_array(links.T))
    narrower = _likely(_pairs(rows, columns, **features), least)
    # What follows from another row and one side's own hierarchy goes without saying.
    table = pl.concat(
        [
            _nearest(broader, "row", "column", theirs.above).with_columns(relation=pl.lit(BROADER)),
            _nearest(
                _nearest(narrower, "column", "row", ours.above),
                "row",
                "column",
                csr_array(theirs.above.T),
            ).with_columns(relation=pl.lit(NARROWER)),
        ]
    ).filter(pl.len().over("row", "column") == 1)
    rows, columns, scores = (table[name].to_numpy() for name in ("row", "column", "score"))
    found = Candidates.from_pairs(
        source, target, rows, columns, scores, sigmoid(scores), table.select("relation")
    )
    found = found.keep(np.diff(links.indptr)[found.sources] == 0)
    found = drop_rejected(rejected, found, np.zeros(len(found), bool))[0]
    return found.explained_by(_Explainer(source, target, table))


def _likely(pairs: pl.DataFrame, least: float) -> pl.DataFrame:
    scores = np.round(_judge().log_odds(pairs), 6)
    return pairs.with_columns(score=scores).filter(sigmoid(scores) >= least)


def _nearest(pairs: pl.DataFrame, owner: str, term: str, above: csr_array) -> pl.DataFrame:
    """Drop each term that lies above another term of the same owner."""
    owners, terms = pairs[owner].to_numpy(), pairs[term].to_numpy()
    shape = owners.max(initial=0) + 1, above.shape[0]
    others = csr_array((np.ones(len(owners)), (owners, terms)), shape)
    return pairs.filter(pair_products(others, csr_array(above.T), owners, terms) == 0)


def _judge() -> Judge:
    return shipped_judges(__package__)["broader"]


@dataclass(frozen=True, eq=False)
class _Explainer:
    source: Entities
    target: Entities
    pairs: pl.DataFrame

    def __call__(self, source: Entity, target: Entity, score: float) -> Account:
        row, column = self.source.positions[source.id], self.target.positions[target.id]
        pair = self.pairs.filter(row=row, column=column)
        evidence = parts.remaining(parts.at(_judge().contributions(pair), 0), _DETAILS)
        return Account(evidence, _judge().intercept, note=f"The target is {pair['relation'][0]}.")
