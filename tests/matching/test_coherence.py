"""The passes over bits against plain sets, on random hierarchies."""

import random

import numpy as np
import pytest

from linkwright import Entities, Entity, ThresholdMatcher
from linkwright.core.candidates import Candidates
from linkwright.core.graph import Graph
from linkwright.core.ontology import DISJOINT_WITH, SUBCLASS_OF
from linkwright.matching import coherence


def side(size, below, apart=()):
    ids = [str(n) for n in range(size)]
    edges = [(ids[a], SUBCLASS_OF, ids[b]) for a, b in below]
    edges += [(ids[a], DISJOINT_WITH, ids[b]) for a, b in apart]
    return Entities(Entities.of(Entity(id_, [id_]) for id_ in ids).table, graph=Graph.of(edges))


def kept(source, target):
    """Link each term to its namesake, the first most strongly."""
    terms = np.arange(len(source))
    links = ThresholdMatcher().match(Candidates.from_pairs(source, target, terms, terms, -terms))
    return [int(id_) for id_, _ in coherence.CoherentLinks(links).pairs()]


def relations(size, below, apart):
    above = [{n} for n in range(size)]
    for _ in range(size):
        for child, parent in below:
            above[child] |= above[parent]
    pairs = {(a, b) for a in range(size) for b in range(size)}
    under = {(a, b) for a, b in pairs if b in above[a] and a not in above[b]}
    overlap = {(a, b) for a, b in pairs if any({a, b} <= each for each in above)}
    both_ways = [*apart, *((b, a) for a, b in apart)]
    disjoint = {
        (a, b) for a, b in pairs if any(x in above[a] and y in above[b] for x, y in both_ways)
    }
    return under, overlap, disjoint


@pytest.mark.parametrize("seed", range(20))
def test_the_weaker_of_each_conflict_goes(seed, monkeypatch):
    monkeypatch.setattr(coherence, "_LINKS_PER_PASS", 5)
    draw, size = random.Random(seed), 12
    shapes = [[[draw.sample(range(size), 2) for _ in range(n)] for n in (9, 2)] for _ in "ab"]
    ours, theirs = (relations(size, *shape) for shape in shapes)
    clashes = ours[0] & {(b, a) for a, b in theirs[0]}
    for one, other in (ours, theirs), (theirs, ours):
        clashes |= (one[1] & other[2]) - other[1] - one[2]
    expected = []
    for link in range(size):
        if not any((link, other) in clashes or (other, link) in clashes for other in expected):
            expected.append(link)
    assert kept(*(side(size, *shape) for shape in shapes)) == expected


def test_a_very_deep_hierarchy():
    chain = [(n + 1, n) for n in range(4_999)]
    assert len(kept(side(5_000, chain), side(5_000, chain))) == 5_000
    assert kept(side(5_000, chain), side(5_000, [pair[::-1] for pair in chain])) == [0]
