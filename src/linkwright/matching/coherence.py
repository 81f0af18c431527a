"""Dropping the links that contradict two ontologies, the weaker link of each conflict first.

Only conflicts between two links are sought, as in Meilicke 2011, "Alignment incoherence in
ontology matching". That needs no reasoner, and does not prove the merged ontology consistent.
"""

import logging
from collections import defaultdict
from collections.abc import Sequence
from graphlib import TopologicalSorter
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from linkwright.core import ontology
from linkwright.core.arrays import Ints
from linkwright.core.entities import Entities
from linkwright.core.links import Links
from linkwright.matching.per_source import RankedMatcher

_logger = logging.getLogger(__name__)

_LINKS_PER_PASS = 4096  # bounds the memory of a term's sets


class CoherentLinks(Links):
    """Links of which no two contradict the ontologies, however they are matched again.

    Two links conflict if they put two terms in opposite orders in the two hierarchies, or if they
    equate terms that share a subclass or an instance with terms that are disjoint. Known links
    always stay, and a ranking, which decides nothing, is left whole.
    """

    def __init__(self, links: Links) -> None:
        chosen = links.chosen.copy()
        if not isinstance(links.matcher, RankedMatcher) and len(dropped := _losers(links)):
            chosen[dropped] = False
            _logger.info("links dropped for contradicting stronger ones: %d", len(dropped))
        super().__init__(links.candidates, chosen, links.matcher, links.known)

    def rematch(self, matcher: Any = None, *, min_probability: float | None = None) -> Links:
        return CoherentLinks(super().rematch(matcher, min_probability=min_probability))


class _Related(NamedTuple):
    above: int
    below: int
    overlapping: int
    disjoint: int


class _Taxonomy:
    """What one ontology says of the terms at one end of the links.

    A set of links is an integer's bits, so a whole hierarchy is reasoned over in a few passes.
    Terms that are each below the other count as one.
    """

    def __init__(self, side: Entities, terms: Ints) -> None:
        assert side.graph is not None
        nodes = {id_: place for place, id_ in enumerate(side.graph.nodes)}
        ends = [nodes.setdefault(side.ids[term], len(nodes)) for term in terms.tolist()]
        triples, size = side.graph.triples, len(nodes)
        codes = {name: code for code, name in enumerate(side.graph.relations)}

        def edges(*names: str) -> Ints:
            return triples[np.isin(triples[:, 1], [codes.get(name, -1) for name in names])][:, ::2]

        same, types = edges(ontology.EQUIVALENT_CLASS), edges(ontology.INSTANCE_OF)
        upward = np.vstack(
            [edges(ontology.SUBCLASS_OF, ontology.SUBPROPERTY_OF), same, same[:, ::-1]]
        )
        # A class may be an instance too, but does not pass that on to what lies below it.
        types = types[~np.isin(types[:, 0], np.append(upward[:, 1], types[:, 1]))]
        upward = np.vstack([upward, types])
        steps = csr_array((np.ones(len(upward)), tuple(upward.T)), (size, size))
        self._size, groups = connected_components(steps, connection="strong")
        parents: dict[int, set[int]] = defaultdict(set)
        for child, parent in groups[upward].tolist():
            if child != parent:
                parents[child].add(parent)
        top_down = TopologicalSorter(parents).static_order()
        self._down = [(parent, child) for child in top_down for parent in parents.get(child, ())]
        self._up = [(child, parent) for parent, child in reversed(self._down)]
        self._apart = groups[edges(ontology.DISJOINT_WITH)].tolist()
        self._ends = groups[ends].tolist()

    def relate(self, links: Sequence[int]) -> list[_Related]:
        """Say, for every link, how its term stands to those of these links: bit 0 is the first."""
        at = [0] * self._size
        for bit, link in enumerate(links):
            at[self._ends[link]] |= 1 << bit
        above, below = _spread(at, self._down), _spread(at, self._up)
        excluded = [0] * self._size
        for one, other in self._apart:
            excluded[one] |= below[other]
            excluded[other] |= below[one]
        overlapping, disjoint = _spread(above, self._up), _spread(excluded, self._down)
        return [
            _Related(above[end] ^ at[end], below[end] ^ at[end], overlapping[end], disjoint[end])
            for end in self._ends
        ]


def _spread(sets: list[int], steps: list[tuple[int, int]]) -> list[int]:
    sets = sets.copy()
    for start, end in steps:
        if sets[start]:
            sets[end] = sets[end] | sets[start] if sets[end] else sets[start]
    return sets


def _rivals(ours: _Related, theirs: _Related) -> int:
    found = (ours.above & theirs.below) | (ours.below & theirs.above)
    for one, other in (ours, theirs), (theirs, ours):
        # An ontology that contradicts itself about two terms is not the fault of a link.
        found |= one.overlapping & other.disjoint & ~(other.overlapping | one.disjoint)
    return found


def _losers(links: Links) -> Ints:
    """Return the positions, among the candidates, of the links that yield to stronger ones."""
    candidates, places = links.candidates, np.flatnonzero(links.chosen)
    if len(places) < 2 or links.source.graph is None or links.target.graph is None:
        return places[:0]
    rows, columns = candidates.sources[places], candidates.targets[places]
    known = np.zeros(len(places), bool) if links.known is None else links.known[places]
    chances = candidates.scores if candidates.probabilities is None else candidates.probabilities
    strongest_first = np.lexsort(
        (
            np.argsort(links.target.neutral_order("target"))[columns],
            np.argsort(links.source.neutral_order("source"))[rows],
            -candidates.scores[places],
            -chances[places],
            ~known,
        )
    )
    places, known = places[strongest_first], known[strongest_first]
    source = _Taxonomy(links.source, rows[strongest_first])
    target = _Taxonomy(links.target, columns[strongest_first])
    lost = np.zeros(len(places), bool)
    for start in range(0, len(places), _LINKS_PER_PASS):
        batch, kept = range(start, min(start + _LINKS_PER_PASS, len(places))), 0
        ours, theirs = source.relate(batch), target.relate(batch)
        for link in range(start, len(places)):
            if not known[link] and kept & _rivals(ours[link], theirs[link]):
                lost[link] = True
            elif link in batch and not lost[link]:
                kept |= 1 << (link - start)
    return places[lost]
