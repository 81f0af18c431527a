"""Two ontologies side by side: which pairs to consider, and what speaks for each."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array

from linkwright.core import ontology
from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.kernels.dense_topk import dense_top_k
from linkwright.kernels.sparse_topk import pair_products, sparse_top_k
from linkwright.linkers.ontologies.attributes import definition_vectors, value_vectors
from linkwright.linkers.ontologies.labels import labels_of
from linkwright.linkers.ontologies.lexicon import Lexicon
from linkwright.linkers.ontologies.meaning import Encode, Meanings
from linkwright.linkers.ontologies.names import Names, names_of, pairs_by_scope
from linkwright.linkers.ontologies.rewording import reworded
from linkwright.linkers.ontologies.structure import Neighbours, agreement, near_links
from linkwright.linkers.ontologies.wording import Wording

Pairs = tuple[Ints, Ints]
_Rows = TypeVar("_Rows", csr_array, Floats)

KINDS = ontology.CLASS, ontology.OBJECT_PROPERTY, ontology.DATA_PROPERTY, ontology.INDIVIDUAL
_ANY_KIND, _APART = -1, -2


@dataclass(frozen=True, eq=False)
class _Side:
    entities: Entities
    kinds: Ints
    names: Names
    neighbours: Neighbours

    @property
    def named(self) -> Mask:
        return np.bincount(self.names.owners, minlength=len(self.entities)) > 0


class Alignment:
    """The evidence about two ontologies.

    Args:
        evidence: Which of `names`, `attributes` and `structure` may be read.
        encode: Turns texts into vectors.
        apart: For each side, the instances that are aligned elsewhere. They only speak for their
            classes here.
    """

    def __init__(
        self,
        source: Entities,
        target: Entities,
        evidence: Collection[str],
        encode: Encode | None,
        apart: tuple[Mask, Mask] | None = None,
    ) -> None:
        sides = source, target
        apart = apart or (np.zeros(len(source), bool), np.zeros(len(target), bool))
        labels = [
            labels_of(side if "names" in evidence else side[:0]).filter(
                ~pl.col("owner").is_in(np.flatnonzero(mask))
            )
            for side, mask in zip(sides, apart, strict=True)
        ]
        shared = set(labels[0]["language"].drop_nulls()) & set(labels[1]["language"].drop_nulls())
        ours, theirs = (names_of(each, shared) for each in labels)
        self._related, *self._nested = (
            pairs_by_scope(ours, theirs, scopes)
            for scopes in [("related", "related"), ("broad", "narrow"), ("narrow", "broad")]
        )
        named = ours + reworded(ours, theirs), theirs + reworded(theirs, ours)
        self._left, self._right = left, right = [
            _Side(
                side,
                np.where(mask, _APART, kinds_of(side)),
                Names.of(names),
                Neighbours.of(side, blind="structure" not in evidence, apart=mask),
            )
            for side, names, mask in zip(sides, named, apart, strict=True)
        ]
        self._lexicon = Lexicon(left.names, right.names) if left.names and right.names else None
        self._wording: Wording | None = None
        self._meanings = None
        if encode is not None and self._lexicon is not None:
            self._meanings = Meanings((left.names, right.names), (len(source), len(target)), encode)
        self._attributes = {}
        if "attributes" in evidence:
            self._attributes["definition"] = definition_vectors(source, target)
            self._attributes["shared values"] = value_vectors(source, target)

    @property
    def has_content(self) -> bool:
        """Whether the terms of both sides say anything of themselves that can be compared."""
        attributes = self._attributes.values()
        return self._lexicon is not None or any(
            left.nnz and right.nnz for left, right in attributes
        )

    def learn_words(self, likely: Pairs, known: Pairs) -> None:
        """Learn which words stand for each other, from synonyms and from these links."""
        if self._lexicon is not None:
            links = (zip(i.tolist(), j.tolist(), strict=True) for i, j in (likely, known))
            if self._wording is None:
                self._wording = Wording(self._left.names, self._right.names, self._lexicon)
            self._wording.learn(*self._lexicon.learn(*links))

    def comparable(self, rows: Ints, columns: Ints) -> Mask:
        """Mark the pairs that are of one kind, or of which one has no stated kind."""
        return _alike(self._left.kinds[rows], self._right.kinds[columns])

    def named(self, rows: Ints, columns: Ints) -> Mask:
        """Mark the pairs in which both terms have a name."""
        return np.asarray(self._left.named[rows] & self._right.named[columns])

    def by_content(self, top_k: int) -> Iterator[Pairs]:
        """Propose each term's nearest terms by words, spelling, meaning and attributes."""
        if self._wording is not None:
            owners = self._left.names.owners, self._right.names.owners
            ours, theirs = self._wording.source, self._wording.target
            left, right = (_unit(bags.offers @ self._wording.weights) for bags in (ours, theirs))
            yield from self._nearest(sparse_top_k, left, right, top_k, owners)
            yield from self._nearest(sparse_top_k, *self._wording.trigrams, -(-top_k // 2), owners)
            alike = self.comparable(*self._related)
            yield self._related[0][alike], self._related[1][alike]
        if self._meanings is not None:
            ours_, theirs_ = self._meanings.of_terms
            for rows, columns in self._nearest(dense_top_k, ours_, theirs_, top_k):
                named = self.named(rows, columns)
                yield rows[named], columns[named]
        for vectors in self._attributes.values():
            yield from self._nearest(sparse_top_k, *vectors, -(-top_k // 2))

    def by_structure(self, links: csr_array, top_k: int) -> Iterator[Pairs]:
        """Propose the terms whose neighbours are linked to each term's neighbours."""
        left, right = near_links(self._left.neighbours, self._right.neighbours, links)
        return self._nearest(sparse_top_k, _unit(left), _unit(right), -(-top_k // 2))

    def content(self, candidates: Candidates) -> dict[str, Floats]:
        """Describe each pair by what its two terms say of themselves."""
        rows, columns = candidates.sources, candidates.targets
        left, right = self._left, self._right
        # Like-named properties often join other classes, so their ends must speak for them.
        bound = left.neighbours.has_ends[rows] & right.neighbours.has_ends[columns]
        leaves = left.neighbours.is_leaf[rows], right.neighbours.is_leaf[columns]
        found: dict[str, Floats] = {
            "property with ends": bound.astype(float),
            "one leaf": (leaves[0] != leaves[1]).astype(float),
        }
        if self._wording is not None:
            contexts = left.neighbours.context, right.neighbours.context
            found |= self._wording.features(rows, columns, contexts)
            found["property of the same name"] = found["same name"] * bound
            nested = [candidates.contains(*pairs) for pairs in self._nested]
            found["related synonym"] = candidates.contains(*self._related) * (
                1 - found["same name"]
            )
            found["broad or narrow synonym"] = np.any(nested, axis=0) * (1 - found["same name"])
            found["likeness"] = np.maximum(found["name"], found["spelling"])
        if self._meanings is not None:
            found |= self._meanings.features(rows, columns, found["same name"])
            for name in "meaning", "close meaning", "meaning ahead", "closest meaning for both":
                found[name] *= 1 - found["names conflict"]  # encoders hardly notice these
            alike = found["meaning"].clip(0) ** 2
            closest = found["closest meaning for both"]
            found["paraphrase"] = closest * np.maximum(found["meaning"] - found["name"], 0)
            found["likeness"] = np.maximum(found["likeness"], alike)
        for name, vectors in self._attributes.items():
            found[name] = np.minimum(pair_products(*vectors, rows, columns), 1) ** 2
        return found

    def features(
        self, candidates: Candidates, content: dict[str, Floats], links: csr_array
    ) -> dict[str, Floats]:
        """Add, to what `content` gave, the links between the neighbours of each two terms."""
        sides = self._left.neighbours, self._right.neighbours
        found = content | agreement(*sides, links, candidates.sources, candidates.targets)
        if "likeness" in found:
            found["related synonym"] = content["related synonym"] * found["linked ancestors"]
            # Siblings have the same ancestors, so these count only as far as the names agree.
            found["like names under linked ancestors"] = (
                found["linked ancestors"] * found["likeness"]
            )
        return found

    def closest_names(self, row: int, column: int) -> tuple[str, str] | None:
        """Return the two names that `content` compared, if both terms have any."""
        if self._wording is None:
            return None
        (i,), (j,), *_ = self._wording.closest(np.array([row]), np.array([column]))
        return (self._left.names.texts[i], self._right.names.texts[j]) if i >= 0 else None

    def linked_neighbours(
        self, kind: str, links: csr_array, row: int, column: int
    ) -> list[tuple[int, int]]:
        """Return the links between two terms' neighbours of one kind, weightiest first."""
        ours = self._left.neighbours.kinds[kind][[row]]
        theirs = self._right.neighbours.kinds[kind][[column]]
        found = links[ours.indices][:, theirs.indices].tocoo()
        order = np.argsort(
            -found.data * ours.data[found.row] * theirs.data[found.col], kind="stable"
        )
        ends = ours.indices[found.row[order]], theirs.indices[found.col[order]]
        return list(zip(ends[0].tolist(), ends[1].tolist(), strict=True))

    def _nearest(
        self,
        search: Callable[[_Rows, _Rows, int], tuple[Ints, Ints, Floats]],
        left: _Rows,
        right: _Rows,
        top_k: int,
        owners: Pairs | None = None,
    ) -> Iterator[Pairs]:
        """Search each kind apart, so that no kind crowds out another."""
        sources, targets = owners or (np.arange(left.shape[0]), np.arange(right.shape[0]))
        ours, theirs = self._left.kinds[sources], self._right.kinds[targets]
        for kind in np.unique(ours):
            askers, pool = np.flatnonzero(ours == kind), np.flatnonzero(_alike(kind, theirs))
            if len(pool):
                depth = top_k if owners is None else 2 * top_k
                i, j, scores = search(left[askers], right[pool], depth)
                found = Candidates.from_pairs(
                    self._left.entities,
                    self._right.entities,
                    sources[askers[i]],
                    targets[pool[j]],
                    np.round(scores.astype(float), 5),
                )
                kept = found.ranks <= top_k
                yield found.sources[kept], found.targets[kept]


def kinds_of(side: Entities) -> Ints:
    """Return each term's place in `KINDS`, or -1 if its kind is not stated."""
    kinds = np.full(len(side), _ANY_KIND)
    if side.properties.schema.get("type") == pl.String:
        for code, kind in enumerate(KINDS):
            kinds[side.properties["type"].eq_missing(kind).to_numpy()] = code
    return kinds


def _alike(ours: Ints, theirs: Ints) -> Mask:
    alike = (ours == theirs) | (ours == _ANY_KIND) | (theirs == _ANY_KIND)
    return np.asarray(alike & (ours != _APART) & (theirs != _APART))


def _unit(vectors: csr_array) -> csr_array:
    lengths = np.sqrt(vectors.power(2).sum(axis=1))
    return csr_array(diags_array(1 / np.where(lengths > 0, lengths, 1)) @ vectors)
