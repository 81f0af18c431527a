"""What a blocker is, and the union of several."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from linkwright.core.arrays import Floats, Ints
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.entity import Entity
from linkwright.core.errors import LinkwrightError
from linkwright.core.fields import FieldTexts
from linkwright.core.source import EntitySource
from linkwright.formats import read_entities
from linkwright.kernels.groups import expand_ranges

_MOST_SYNONYMS = 20


class BlockingStrategy:
    """Proposes the pairs that are worth scoring.

    A subclass overrides `candidates` (arrays, fast) or `candidate_pairs` (objects, simple), and
    gets the other. `a | b` proposes the pairs of both.

    Attributes:
        ranked: Whether a source's likeliest candidates come first.
    """

    ranked = False

    def candidates(self, source: Entities, target: Entities | EntitySource) -> Candidates:
        """Return the pairs in array form.

        For an `EntitySource`, the result's `target` holds the entities found, in search order.
        """
        if type(self).candidate_pairs is BlockingStrategy.candidate_pairs:
            raise LinkwrightError(
                f"{type(self).__name__} must override candidates or candidate_pairs"
            )
        pairs = list(self.candidate_pairs(source, target))
        listed = target if isinstance(target, Entities) else gather(hit for _, hit in pairs)
        try:
            rows = [source.positions[left.id] for left, _ in pairs]
            columns = [listed.positions[right.id] for _, right in pairs]
        except KeyError as error:
            raise LinkwrightError(
                f"{type(self).__name__} proposed the id {error}, which is not on that side; "
                "each pair must be (source, target)"
            ) from None
        return Candidates.from_pairs(source, listed, rows, columns)

    def candidate_pairs(
        self, dataset1: Sequence[Entity], dataset2: Sequence[Entity] | EntitySource
    ) -> list[tuple[Entity, Entity]]:
        """Return the pairs as `(source, target)` objects, each source's best first."""
        source = read_entities(dataset1, name="source")
        if not isinstance(dataset2, EntitySource):
            dataset2 = read_entities(dataset2, name="target")
        return self.candidates(source, dataset2).entity_pairs()

    def __or__(self, other: "BlockingStrategy") -> "UnionBlocker":
        return UnionBlocker(self, other)


class UnionBlocker(BlockingStrategy):
    """Proposes every pair that any of its blockers does, with the best of their scores."""

    def __init__(self, *blockers: BlockingStrategy) -> None:
        if not blockers or not all(isinstance(each, BlockingStrategy) for each in blockers):
            raise LinkwrightError("a union takes one or more blockers: UnionBlocker(a, b)")
        self.blockers = blockers
        self.ranked = any(blocker.ranked for blocker in blockers)

    def candidates(self, source: Entities, target: Entities | EntitySource) -> Candidates:
        return united([each.candidates(source, target) for each in self.blockers], source, target)


def united(
    parts: Sequence[Candidates], source: Entities, target: Entities | EntitySource
) -> Candidates:
    """Return the pairs that several blockers found in one target, each with its best score."""
    if isinstance(target, EntitySource):
        target = gather(hit for part in parts for hit in part.target)
        parts = [part.among(source, target) for part in parts]
    return Candidates.from_pairs(
        source,
        target,
        np.concatenate([part.sources for part in parts]),
        np.concatenate([part.targets for part in parts]),
        np.concatenate([part.scores for part in parts]),
    )


def gather(hits: Iterable[Entity]) -> Entities:
    """Return what a queried target gave as one side: each entity once, in the order found."""
    return Entities.of({hit.id: hit for hit in hits}.values(), "target")


def from_hits(
    source: Entities, labels: FieldTexts, hits: Sequence[Collection[Entity]]
) -> Candidates:
    """Return the hits of each distinct label as its sources' candidates, in order, scored 1."""
    target = gather(hit for found in hits for hit in found)
    columns = np.array([target.positions[hit.id] for found in hits for hit in found], np.int64)
    counts = np.array([len(found) for found in hits], np.int64)
    starts = np.cumsum(counts) - counts
    askers, places = expand_ranges(starts[labels.codes], counts[labels.codes])
    return Candidates.from_pairs(source, target, labels.owners[askers], columns[places])


def search_depth(owners: Ints, top_k: int) -> int:
    """Return how many labels to fetch, so that one target's synonyms do not crowd out others."""
    return top_k * min(int(np.bincount(owners).max()), _MOST_SYNONYMS)


def nearest(
    source: Entities,
    target: Entities,
    pairs: tuple[Ints, Ints],
    cosines: Floats,
    top_k: int,
    threshold: float,
) -> Candidates:
    """Return each source's `top_k` best pairs among those that reach the threshold."""
    # Rounding off single precision lets equal texts score exactly 1.
    found = Candidates.from_pairs(source, target, *pairs, np.round(cosines.astype(np.float64), 5))
    return found.keep((found.ranks <= top_k) & (found.scores >= threshold))
