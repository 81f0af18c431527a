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
from linkwright.linkers.ontologies.lexicon import Lexicon
from linkwright.linkers.ontologies.names import Names
from linkwright.linkers.ontologies.rivals import behind
from linkwright.linkers.ontologies.structure import Neighbours, agreement, near_links
from linkwright.linkers.ontologies.wording import Wording

Encode = Callable[[list[str]], Floats]
Pairs = tuple[Ints, Ints]
_Rows = TypeVar("_Rows", csr_array, Floats)

_KINDS = ontology.CLASS, ontology.OBJECT_PROPERTY, ontology.DATA_PROPERTY, ontology.INDIVIDUAL
_ANY_KIND = -1
_PAIRS_PER_STEP = 20_000


@dataclass(frozen=True, eq=False)
class _Side:
    entities: Entities
    kinds: Ints
    names: Names
    neighbours: Neighbours

    @classmethod
    def of(cls, entities: Entities, evidence: Collection[str]) -> "_Side":
        kinds = np.full(len(entities), _ANY_KIND)
        if entities.properties.schema.get("type") == pl.String:
            for code, kind in enumerate(_KINDS):
                kinds[entities.properties["type"].eq_missing(kind).to_numpy()] = code
        names = Names.of(entities if "names" in evidence else entities[:0])
        neighbours = Neighbours.of(entities, blind="structure" not in evidence)
        return cls(entities, kinds, names, neighbours)

    @property
    def named(self) -> Mask:
        return np.bincount(self.names.owners, minlength=len(self.entities)) > 0


class Alignment:
    """The evidence about two ontologies.

    Args:
        evidence: Which of `names`, `attributes` and `structure` may be read.
        encode: Turns texts into unit vectors.
    """

    def __init__(
        self, source: Entities, target: Entities, evidence: Collection[str], encode: Encode | None
    ) -> None:
        self._left, self._right = left, right = [_Side.of(e, evidence) for e in (source, target)]
        self._lexicon = Lexicon(left.names, right.names) if left.names and right.names else None
        self._wording: Wording | None = None
        self._meanings = None
        if encode is not None and self._lexicon is not None:
            self._meanings = _meanings(left, encode), _meanings(right, encode)
        self._attributes = {}
        if "attributes" in evidence:
            self._attributes["definition"] = definition_vectors(source, target)
            self._attributes["shared values"] = value_vectors(source, target)

    @property
    def has_meanings(self) -> bool:
        """Whether an encoder has read the names."""
        return self._meanings is not None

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
        if self._meanings is not None:
            for rows, columns in self._nearest(dense_top_k, *self._meanings, -(-top_k // 2)):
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
        leaves = left.neighbours.is_leaf[rows] & right.neighbours.is_leaf[columns] & ~bound
        found: dict[str, Floats] = {
            "property with ends": bound.astype(float),
            "leaves": leaves.astype(float),
        }
        if self._wording is not None:
            contexts = left.neighbours.context, right.neighbours.context
            found |= self._wording.features(rows, columns, contexts)
            found["property of the same name"] = found["same name"] * bound
        if self._meanings is not None:
            closeness = _closeness(*self._meanings, rows, columns)
            found["meaning"] = meaning = np.maximum(closeness, found["same name"])
            closest = np.maximum(behind(meaning, rows), behind(meaning, columns)) == 0
            found["paraphrase"] = closest * np.maximum(meaning - found["name"], 0)
        for name, vectors in self._attributes.items():
            found[name] = np.minimum(pair_products(*vectors, rows, columns), 1) ** 2
        return found

    def structure(self, candidates: Candidates, links: csr_array) -> dict[str, Floats]:
        """Describe each pair by the links between the neighbours of its two terms."""
        sides = self._left.neighbours, self._right.neighbours
        return agreement(*sides, links, candidates.sources, candidates.targets)

    def closest_names(self, row: int, column: int) -> tuple[str, str] | None:
        """Return the two names that `content` compared, if both terms have any."""
        if self._wording is None:
            return None
        (i,), (j,), _ = self._wording.closest(np.array([row]), np.array([column]))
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


def _alike(ours: Ints, theirs: Ints) -> Mask:
    return np.asarray((ours == theirs) | (ours == _ANY_KIND) | (theirs == _ANY_KIND))


def _unit(vectors: csr_array) -> csr_array:
    lengths = np.sqrt(vectors.power(2).sum(axis=1))
    return csr_array(diags_array(1 / np.where(lengths > 0, lengths, 1)) @ vectors)


def _meanings(side: _Side, encode: Encode) -> Floats:
    """Return the vector of each entity's first name, or zeros."""
    owners, firsts = np.unique(side.names.owners, return_index=True)
    encoded = encode([side.names.texts[first] for first in firsts])
    vectors = np.zeros((len(side.entities), encoded.shape[1]), np.float32)
    vectors[owners] = encoded
    return vectors


def _closeness(left: Floats, right: Floats, rows: Ints, columns: Ints) -> Floats:
    cosines = np.zeros(len(rows))
    for start in range(0, len(rows), _PAIRS_PER_STEP):
        step = slice(start, start + _PAIRS_PER_STEP)
        cosines[step] = np.einsum("ij,ij->i", left[rows[step]], right[columns[step]])
    return np.round(cosines, 5)
