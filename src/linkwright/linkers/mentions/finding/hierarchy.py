"""What a knowledge base's hierarchy says about whether a concept is one that texts mention."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping

import polars as pl

from linkwright.text.english import is_adjective

_FEWEST_VALUES = 3
# A small hierarchy shows little of which concepts are general, or of what it is mainly about.
_FEW_CONCEPTS = 200
_PROMINENCE = (pl.col("len").log() - pl.col("len").log().mean()).round(6)


class Hierarchy:
    """The concepts above each concept.

    Args:
        parents: Pairs of a concept's id and its parent's.
        aliases: Columns `id`, `text` and `preferred`.
    """

    def __init__(self, parents: Iterable[tuple[str, str]], aliases: pl.DataFrame) -> None:
        self._parents: dict[str, set[str]] = defaultdict(set)
        self._children: dict[str, set[str]] = defaultdict(set)
        for child, parent in parents:
            self._parents[child].add(parent)
            self._children[parent].add(child)
        placed = aliases.filter("preferred", pl.col("id").is_in(list(self._parents)))
        self._names: dict[str, str] = dict(placed.select("id", "text").iter_rows())
        self._attributes: dict[str, bool] = {}
        self._size = aliases["id"].n_unique()
        self._sizes: dict[str, int] = {}
        counts = aliases.group_by("id").len()
        self._prominence = dict(counts.select("id", _PROMINENCE).iter_rows())
        self._main = self._main_branch(set(aliases["id"]))

    def generality(self, concept: str) -> float:
        """Return how much of the knowledge base lies below a concept, from 0 to 1."""
        if concept not in self._sizes:
            self._sizes[concept] = len(_reached(concept, self._children))
        return math.sqrt((self._sizes[concept] - 1) / (self._size + _FEW_CONCEPTS))

    def prominence(self, concept: str) -> float:
        """Return how many more aliases a concept has than is usual, as a logarithm."""
        return float(self._prominence[concept])

    def aside(self, concept: str) -> float:
        """Return, for a concept outside the main branch, how far that fills the knowledge base."""
        share = len(self._main) / (self._size + _FEW_CONCEPTS)
        return 0.0 if concept in self._main else max(0.0, 2 * share - 1)

    def may_be_kind_of(self, narrow: str, broad: str) -> bool:
        """Tell whether one concept is below another, or has no known place."""
        seen = _reached(narrow, self._parents)
        return broad in seen or len(seen) == 1

    def describes(self, concept: str) -> bool:
        """Tell an attribute such as "severity", or one of its values, from a thing."""
        return any(map(self._is_attribute, (concept, *self._parents.get(concept, ()))))

    def _main_branch(self, concepts: set[str]) -> set[str]:
        """Return the largest of the topmost branches."""
        tops = [
            id_ for id_ in concepts if concepts.isdisjoint(self._parents.get(id_, set()) - {id_})
        ]
        if len(tops) == 1:
            tops = list(self._children.get(tops[0], set()) - {tops[0]})
        branches = (_reached(top, self._children) & concepts for top in tops)
        return max(branches, key=len, default=set())

    def _is_attribute(self, concept: str) -> bool:
        if concept not in self._attributes:
            children = self._children.get(concept, ())
            values = sum(is_adjective(self._names[c].lower()) for c in children if c in self._names)
            self._attributes[concept] = values >= max(_FEWEST_VALUES, len(children) / 2)
        return self._attributes[concept]


def _reached(start: str, edges: Mapping[str, set[str]]) -> set[str]:
    waiting, seen = [start], {start}
    while waiting:
        new = edges.get(waiting.pop(), set()) - seen
        seen |= new
        waiting += new
    return seen
