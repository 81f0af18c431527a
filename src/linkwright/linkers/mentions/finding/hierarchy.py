"""What a knowledge base's hierarchy says about a word that is found alone."""

from collections import defaultdict
from collections.abc import Iterable

import polars as pl

from linkwright.text.english import is_adjective

_FEWEST_VALUES = 3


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

    def may_be_kind_of(self, narrow: str, broad: str) -> bool:
        """Tell whether one concept is below another, or has no known place."""
        waiting, seen = [narrow], {narrow}
        while waiting:
            new = self._parents.get(waiting.pop(), set()) - seen
            seen |= new
            waiting += new
        return broad in seen or len(seen) == 1

    def describes(self, concept: str) -> bool:
        """Tell an attribute such as "severity", or one of its values, from a thing."""
        return any(map(self._is_attribute, (concept, *self._parents.get(concept, ()))))

    def _is_attribute(self, concept: str) -> bool:
        if concept not in self._attributes:
            children = self._children.get(concept, ())
            values = sum(is_adjective(self._names[c].lower()) for c in children if c in self._names)
            self._attributes[concept] = values >= max(_FEWEST_VALUES, len(children) / 2)
        return self._attributes[concept]
