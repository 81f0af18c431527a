"""Boosted trees, evaluated feature by feature with NumPy alone.

Each test that a value fails rules some leaves out, and the first leaf that is left is the one
reached (Lucchese and others 2015, "QuickScorer"). So a pair costs one look-up for each feature.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from linkwright.core.arrays import Floats, Ints

MAX_LEAVES = 16
_ALL = 2**MAX_LEAVES - 1
_PAIRS_PER_STEP = 512  # so that a step's masks stay in the processor's cache


class Trees:
    """A sum of trees.

    Args:
        roots: A node is `[value]` if it is a leaf, and otherwise
            `[value, feature, threshold, missing goes low, low, high]`. Its value is the mean of
            its leaves, and that of a root is 0. Values up to the threshold go low.
    """

    def __init__(self, roots: Sequence[Any]) -> None:
        self.roots = roots
        self._values = np.zeros(len(roots) * MAX_LEAVES, np.float32)
        self._tests: dict[str, list[tuple[float, int, int, bool]]] = defaultdict(list)
        self._steps: list[tuple[int, str, float]] = []
        for tree, root in enumerate(roots):
            if self._enter(root, tree, 0) > MAX_LEAVES:
                raise ValueError(f"a tree has more than {MAX_LEAVES} leaves")
        self._tables = {name: self._table(tests) for name, tests in sorted(self._tests.items())}

    def total(self, features: Mapping[str, Floats], count: int) -> Floats:
        """Return each pair's sum. NaN, or a feature that is absent, is a missing value."""
        sums = [self._values.take(found).sum(1, float) for found in self._leaves(features, count)]
        return np.concatenate([np.zeros(0), *sums])

    def contributions(self, features: Mapping[str, Floats], count: int) -> dict[str, Floats]:
        """Split `total`: each step down a tree is owed to the feature that it tested."""
        names = {name: place for place, name in enumerate(self._tables)}
        leaves, tested, moves = zip(*self._steps, strict=True)
        places = [names[name] for name in tested]
        by_leaf = csr_array((moves, (leaves, places)), (len(self._values), len(names)))
        parts = [np.zeros((0, len(names)))]
        for found in self._leaves(features, count):
            starts = np.arange(0, found.size + 1, found.shape[1])
            reached = csr_array(
                (np.ones(found.size), found.ravel(), starts), (len(found), len(self._values))
            )
            parts.append((reached @ by_leaf).toarray())
        return dict(zip(names, np.concatenate(parts).T, strict=True))

    def _leaves(self, features: Mapping[str, Floats], count: int) -> Iterator[Ints]:
        start, binned = np.full(len(self.roots), _ALL, np.uint16), []
        for name, (thresholds, masks) in self._tables.items():
            bins = np.searchsorted(thresholds, features.get(name, np.full(1, np.nan)))
            if count and bins.min() == bins.max():
                start &= masks[bins[0]]
            else:
                binned.append((masks, bins.astype(np.uint16)))
        before = np.arange(len(self.roots), dtype=np.intp) * MAX_LEAVES - 1
        for step in range(0, count, _PAIRS_PER_STEP):
            left = np.tile(start, (min(_PAIRS_PER_STEP, count - step), 1))
            for masks, places in binned:
                left &= masks.take(places[step : step + _PAIRS_PER_STEP], axis=0)
            yield before + np.bitwise_count(left ^ (left - 1))

    def _enter(self, node: Any, tree: int, first: int) -> int:
        """Note a node whose leaves are numbered from `first`, and return the next number."""
        if len(node) == 1:
            self._values[tree * MAX_LEAVES + min(first, MAX_LEAVES - 1)] = node[0]
            return first + 1
        value, name, threshold, missing_low, low, high = node
        middle = self._enter(low, tree, first)
        end = self._enter(high, tree, middle)
        not_low = _ALL & ~(2**middle - 2**first)
        self._tests[str(name)].append((float(threshold), tree, not_low, bool(missing_low)))
        for leaf in range(first, end):
            child = low if leaf < middle else high
            self._steps.append((tree * MAX_LEAVES + leaf, name, child[0] - value))
        return end

    def _table(self, tests: list[tuple[float, int, int, bool]]) -> tuple[Floats, Ints]:
        """Return a feature's thresholds, and the leaves still open in each bin between them."""
        # NaN sorts after infinity, and so has the last bin to itself.
        thresholds = np.unique([np.inf, *(test[0] for test in tests)])
        masks = np.full((len(thresholds) + 1, len(self.roots)), _ALL, np.uint16)
        for threshold, tree, not_low, missing_low in tests:
            masks[thresholds.searchsorted(threshold) + 1 : -1 if missing_low else None, tree] &= (
                not_low
            )
        return thresholds, masks
