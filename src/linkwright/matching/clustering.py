"""Agglomerative clustering of a sparse graph, under constraints.

In each round, clusters that are each other's best are joined, as in reciprocal agglomerative
clustering (Sumengen and others 2021, "Scaling hierarchical agglomerative clustering to
billion-sized datasets"). The caller weighs each join from all the pairs that it would bridge.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from linkwright.core.arrays import Floats, Ints, Mask

# A cluster whose best partner is taken may have one that is this near it in log-odds, or as sure.
_NEARLY_BEST, _SURE = 0.7, 3.0
_TURNS = 3
# A cluster takes in one more at a time for each so many members, or a star would take for ever.
_MEMBERS_PER_GUEST = 4
# A join this far below the threshold is weighed again only when one of its own clusters grows.
_HOPELESS = 2.0
_FEW_PARTS = 4


def _no_pairs() -> Ints:
    return np.zeros((2, 0), np.int64)


@dataclass(frozen=True, eq=False)
class Constraints:
    """What holds across whole clusters, whatever the evidence.

    Args:
        together: Pairs of items, as two rows, that share a cluster.
        apart: Pairs that never do.
        closed: Items whose cluster has only what `together` puts there.
        values: Each gives every item a number, or -1. Two numbers never meet in a cluster.
    """

    together: Ints = field(default_factory=_no_pairs)
    apart: Ints = field(default_factory=_no_pairs)
    closed: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    values: tuple[Ints, ...] = ()

    def among(self, items: Ints) -> "Constraints":
        """Return what holds of some items, given in order, by their places among those."""

        def placed(named: Ints) -> Ints:
            inside = np.atleast_2d(np.isin(named, items)).all(axis=0)
            return np.searchsorted(items, named[..., inside])

        together, apart, closed = map(placed, (self.together, self.apart, self.closed))
        return Constraints(together, apart, closed, tuple(each[items] for each in self.values))


@dataclass(frozen=True, eq=False)
class Bridges:
    """Pairs of clusters, with a summary of the pairs of items between them.

    Args:
        sums: A row for each bridge, of figures that add up when bridges become one.
        highs: Likewise, of figures of which the highest stands.
    """

    left: Ints
    right: Ints
    sums: Floats
    highs: Floats

    def __len__(self) -> int:
        return len(self.left)

    def take(self, places: Ints | Mask) -> "Bridges":
        """Return some of them."""
        return Bridges(self.left[places], self.right[places], self.sums[places], self.highs[places])

    def pooled(self) -> "Bridges":
        """Return one bridge for each pair of clusters, the lower first."""
        if not len(self):
            return self
        low, high = np.minimum(self.left, self.right), np.maximum(self.left, self.right)
        keys = low * (high.max() + 1) + high
        order = np.argsort(keys, kind="stable")
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        firsts, counts = order[starts], np.diff(starts, append=len(order))
        sums, highs = self.sums.take(firsts, axis=0), self.highs.take(firsts, axis=0)
        # Most bridges have few parts, and `reduceat` is slow over many short runs of rows.
        for part in range(1, _FEW_PARTS):
            some = np.flatnonzero((counts > part) & (counts <= _FEW_PARTS))
            places = order[starts[some] + part]
            sums[some] += self.sums[places]
            highs[some] = np.maximum(highs[some], self.highs[places])
        if len(many := np.flatnonzero(counts > _FEW_PARTS)):
            places = order[np.repeat(counts > _FEW_PARTS, counts)]
            starts = np.cumsum(counts[many]) - counts[many]
            sums[many] = np.add.reduceat(self.sums[places], starts)
            highs[many] = np.maximum.reduceat(self.highs[places], starts)
        return Bridges(low[firsts], high[firsts], sums, highs)


class Agglomeration:
    """Clusters as they grow. Each goes by the position of one of its items.

    What becomes of a connected component does not depend on which others grow beside it.

    Args:
        names: Rising numbers by which ties are broken; by default the items' positions.

    Attributes:
        bridges: Between the present clusters, where no constraint forbids a join.
        log_odds: Of joining the ends of each bridge, as last weighed.
        sizes: How many items each cluster has.
        inner: For each cluster, the `sums` of the pairs inside it.
        parents: The cluster that took each one in, or itself.
        rounds: When that was.
        joined_at: The log-odds at which it was; infinite for `together`.
        even: Whether it was then as large as the one that took it in.
    """

    def __init__(
        self, size: int, pairs: Bridges, constraints: Constraints, names: Ints | None = None
    ) -> None:
        self._names = np.arange(size) if names is None else names
        self.bridges, self.log_odds = pairs, np.full(len(pairs), np.nan)
        self.sizes = np.ones(size, np.int64)
        self.inner = np.zeros((size, pairs.sums.shape[1]), pairs.sums.dtype)
        self.parents, self.rounds = np.arange(size), np.full(size, np.inf)
        self.joined_at, self.even = np.full(size, np.nan), np.zeros(size, bool)
        self._round, self._apart = 0, constraints.apart
        self._values = [values.copy() for values in constraints.values]
        self._closed = np.isin(np.arange(size), constraints.closed)
        firsts = components(size, *constraints.together)
        guests = np.flatnonzero(firsts != np.arange(size))
        self._join(firsts[guests], guests, np.full(len(guests), np.inf))

    def grow(self, weigh: Callable[["Agglomeration", Ints], Floats], threshold: float) -> None:
        """Join clusters until no join has the log-odds of `threshold`.

        Args:
            weigh: Returns the log-odds of the bridges at these places.
        """
        while len(stale := np.flatnonzero(~(self.log_odds < threshold - _HOPELESS))):
            self.log_odds[stale] = weigh(self, stale)
            places, hosts, guests = self._choose(threshold)
            if not len(places):
                break
            self._join(hosts, guests, self.log_odds[places])

    @property
    def labels(self) -> Ints:
        """Each item's cluster."""
        labels = self.parents
        while not np.array_equal(labels, higher := labels[labels]):
            labels = higher
        return labels

    def meeting(self, first: int, second: int) -> int:
        """Return the cluster whose being taken in brought two items of one cluster together."""
        while first != second:
            if self.rounds[first] > self.rounds[second]:
                first, second = second, first
            last, first = first, int(self.parents[first])
        return last

    def _choose(self, threshold: float) -> tuple[Ints, Ints, Ints]:
        """Return the bridges to cross in this round, with the host and the guest of each."""
        likely = np.flatnonzero(self.log_odds >= threshold)
        left, right = self.bridges.left[likely], self.bridges.right[likely]
        log_odds, size = self.log_odds[likely], len(self.sizes)
        best = _highest(size, left, right, log_odds)
        fit = log_odds >= np.minimum(np.maximum(best[left], best[right]) - _NEARLY_BEST, _SURE)
        # Scattered, since ties in the order of positions would join one pair of a chain a round.
        ties = (self._names[left] * 2_654_435_761 + self._names[right] * 40_503) % 1_000_003
        order = np.flatnonzero(fit)[np.lexsort((right[fit], left[fit], ties[fit], log_odds[fit]))]
        likely, left, right, log_odds = likely[order], left[order], right[order], log_odds[order]
        swap = self.sizes[right] > self.sizes[left]
        hosts, guests = np.where(swap, right, left), np.where(swap, left, right)

        chosen, busy, ranks = (
            np.zeros(len(likely), bool),
            np.zeros(size, bool),
            np.arange(len(left)),
        )
        for _ in range(_TURNS):
            free = ranks[~(busy[left] | busy[right])]
            top = _highest(size, left[free], right[free], free.astype(float))
            mutual = free[(top[left[free]] == free) & (top[right[free]] == free)]
            chosen[mutual] = busy[left[mutual]] = busy[right[mutual]] = True
        more = ~busy[guests] & (log_odds >= best[guests]) & np.isin(hosts, hosts[chosen])
        chosen[self._further_guests(np.flatnonzero(more)[::-1], hosts, guests)] = True
        return likely[chosen], hosts[chosen], guests[chosen]

    def _further_guests(self, places: Ints, hosts: Ints, guests: Ints) -> Ints:
        """Of these joins, best first, keep those that can be made beside their host's own."""
        places = places[
            self.sizes[hosts[places]] >= _MEMBERS_PER_GUEST * self.sizes[guests[places]]
        ]
        places = places[~np.isin(guests[places], self._apart)]
        for values in self._values:
            brought = values[guests[places]]
            places = places[(brought < 0) | (brought == values[hosts[places]])]
        places = places[np.sort(np.unique(guests[places], return_index=True)[1])]
        places = places[np.argsort(hosts[places], kind="stable")]
        ahead = np.arange(len(places)) - np.searchsorted(hosts[places], hosts[places])
        return np.asarray(places[ahead < self.sizes[hosts[places]] // _MEMBERS_PER_GUEST - 1])

    def _join(self, hosts: Ints, guests: Ints, log_odds: Floats) -> None:
        self.parents[guests], self.joined_at[guests] = hosts, log_odds
        self.rounds[guests], self.even[guests] = (
            self._round,
            self.sizes[guests] == self.sizes[hosts],
        )
        self._round += 1
        np.add.at(self.sizes, hosts, self.sizes[guests])
        np.add.at(self.inner, hosts, self.inner[guests])
        np.logical_or.at(self._closed, hosts, self._closed[guests])
        for values in self._values:
            np.maximum.at(values, hosts, values[guests])
        self._apart = self.parents[self._apart]

        old, changed = self.bridges, np.zeros(len(self.sizes), bool)
        changed[hosts] = changed[guests] = True
        touched = changed[old.left] | changed[old.right] | (self._round == 1)
        kept, moved = old.take(~touched), old.take(touched)
        new = Bridges(self.parents[moved.left], self.parents[moved.right], moved.sums, moved.highs)
        new = new.pooled()
        inside = new.left == new.right
        self.inner[new.left[inside]] += new.sums[inside]
        new = new.take(~inside & self._allowed(new.left, new.right))
        parts = zip(vars(kept).values(), vars(new).values(), strict=True)
        self.bridges = Bridges(*map(np.concatenate, parts))
        self.log_odds = np.append(self.log_odds[~touched], np.full(len(new), np.nan))

    def _allowed(self, left: Ints, right: Ints) -> Mask:
        size = len(self.sizes)
        forbidden = self._apart.min(axis=0) * size + self._apart.max(axis=0)
        allowed = ~(np.isin(left * size + right, forbidden) | self._closed[left])
        for values in self._values:
            ours, theirs = values[left], values[right]
            allowed &= (ours == theirs) | (ours < 0) | (theirs < 0)
        return np.asarray(allowed & ~self._closed[right])


def components(size: int, left: Ints, right: Ints) -> Ints:
    """Return, for each item, the first of the items that these pairs connect it to.

    >>> components(4, np.array([3]), np.array([1])).tolist()
    [0, 1, 2, 1]
    """
    graph = coo_array((np.ones(len(left), bool), (left, right)), (size, size))
    count, labels = connected_components(graph, directed=False)
    firsts = np.full(count, size)
    np.minimum.at(firsts, labels, np.arange(size))
    return np.asarray(firsts[labels])


def _highest(size: int, left: Ints, right: Ints, values: Floats) -> Floats:
    highest = np.full(size, -np.inf)
    np.maximum.at(highest, left, values)
    np.maximum.at(highest, right, values)
    return highest
