"""What the names and the literal values of two graphs' nodes say."""

from functools import partial
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack

from linkwright.core.arrays import Floats, Hits, Ints, Mask, unit_rows
from linkwright.core.entities import Entities
from linkwright.encoders import Encoder
from linkwright.kernels.dense_topk import dense_top_k
from linkwright.kernels.group_pairs import best_of_groups
from linkwright.kernels.record_vectors import MAX_CELL_CHARS, Vectors
from linkwright.kernels.sparse_rows import dense_pair_products, sparse
from linkwright.kernels.sparse_topk import sparse_top_k
from linkwright.linkers.graphs.sides import Side
from linkwright.text.contrasts import Marks
from linkwright.text.normalise import words

_TRIGRAM_SHARE = 0.7
_UNRELATED_MEANING = 0.4
_UNRELATED_VALUE = 0.5
_MIN_FUZZY_LETTERS = 6
_TELLING_LENGTH = 8
_CONFLICTS = "numbers differ", "negation", "order", "symbols"
_FEW_NAMES, _MOST_USUAL = 3, 0.3
_CONTRASTED = 0.3  # the most that two names can be alike if they conflict
_search = partial(sparse_top_k, work_per_query=2_000)


class Texts:
    """Each node's texts on both sides, of which the closest two count.

    Args:
        left: `node` and `text`, sorted by node. So too `right`.
        sizes: The number of nodes on each side.
        encoder: Lets texts agree in meaning as well as in spelling.
        names: Whether they are names, which a number or a negation is enough to tell apart.
    """

    def __init__(
        self,
        left: pl.DataFrame,
        right: pl.DataFrame,
        sizes: tuple[int, int],
        encoder: Encoder | None = None,
        *,
        names: bool = False,
    ) -> None:
        sides = [side.with_columns(words=words(side["text"])) for side in (left, right)]
        left, right = (side.filter(pl.col("words") != "") for side in sides)
        self.owners = left["node"].to_numpy().astype(int), right["node"].to_numpy().astype(int)
        self.sizes, self._texts = sizes, (left["text"], right["text"])
        self._last: tuple[Ints, Floats] = np.array([-1]), np.zeros(1)
        self._spelling = _spelling(left["words"], right["words"])
        self._marks = [Marks(texts) for texts in self._texts] if names and self else []
        self._telling = [
            (side["words"].str.len_bytes() / _TELLING_LENGTH).clip(0, 1).to_numpy()
            for side in (left, right)
        ]
        self._usual: Floats = np.zeros(len(left))
        self.meanings: list[Floats] = []
        if encoder is not None and self:
            vectors = (encoder.encode(side["text"].to_list()) for side in (left, right))
            self.meanings = [unit_rows(np.asarray(side, np.float32)) for side in vectors]

    def __bool__(self) -> bool:
        return all(len(owners) for owners in self.owners)

    def proposals(self, top_k: int) -> list[tuple[Ints, Ints]]:
        """Return each node's nearest nodes, from both sides."""
        ours, theirs = self._spelling.left, self._spelling.right
        forth = _search(ours, theirs, top_k // 2 + 1)
        found = [forth[:2], _search(theirs, ours, top_k // 4 + 1)[1::-1]]
        if self._marks:
            self._usual = _crowd_likeness(forth, ours.shape[0])
        if self.meanings:
            found.append(dense_top_k(self.meanings[0], self.meanings[1], top_k // 2 + 1)[:2])
        return [(self.owners[0][rows], self.owners[1][columns]) for rows, columns, *_ in found]

    def present(self, rows: Ints, columns: Ints) -> Mask:
        """Mark the pairs that have a text on both sides."""
        return np.isin(rows, self.owners[0]) & np.isin(columns, self.owners[1])

    def similarities(self, rows: Ints, columns: Ints) -> Floats:
        """Return each pair's similarity from 0 to 1."""
        # Most pairs were there in the round before.
        keys, (known, scores) = rows.astype(np.int64) * self.sizes[1] + columns, self._last
        places = np.searchsorted(known, keys, "right") - 1
        found, new = scores[places], np.flatnonzero(known[places] != keys)
        found[new] = best_of_groups(self.owners, (rows[new], columns[new]), self._compare)
        order = np.argsort(keys, kind="stable")
        self._last = np.append(-1, keys[order]), np.append(0.0, found[order])
        return found

    def closest(self, row: int, column: int) -> tuple[str, str]:
        """Return the two texts that count for a pair that has some."""
        own = np.flatnonzero(self.owners[0] == row), np.flatnonzero(self.owners[1] == column)
        ours, theirs = (grid.ravel() for grid in np.meshgrid(*own))
        best = np.argmax(self._compare(ours, theirs))
        return self._texts[0][int(ours[best])], self._texts[1][int(theirs[best])]

    def views(self) -> list[tuple[csr_array | Floats, csr_array | Floats, float]]:
        """Return each side's vectors, one per node, in each space, with the space's weight."""
        ours, theirs = (
            sparse(np.ones(len(owners)), owners, np.arange(len(owners)), (size, len(owners)))
            for owners, size in zip(self.owners, self.sizes, strict=True)
        )
        spaces: list[Any] = [
            (self._spelling.left, self._spelling.right),
            *filter(None, [self.meanings]),
        ]
        return [(ours @ left, theirs @ right, 1.0) for left, right in spaces]

    def _compare(self, ours: Ints, theirs: Ints) -> Floats:
        alike = self._likeness(ours, theirs)
        if not self._marks:  # values: a year or a count is often shared by chance
            return np.asarray(alike * np.minimum(self._telling[0][ours], self._telling[1][theirs]))
        alike = np.maximum(alike - self._usual[ours], 0) / (1 - self._usual[ours])
        if len(near := np.flatnonzero(alike > _CONTRASTED)):
            found = self._marks[0].contrasts(self._marks[1], ours[near], theirs[near])
            alike[near[np.max([found[name] for name in _CONFLICTS], axis=0) == 1]] = _CONTRASTED
        return alike

    def _likeness(self, ours: Ints, theirs: Ints) -> Floats:
        spelling = self._spelling.cosines(ours, theirs)
        if not self.meanings:
            return spelling
        cosines = dense_pair_products(self.meanings[0], self.meanings[1], ours, theirs)
        meaning = np.maximum(cosines - _UNRELATED_MEANING, 0) / (1 - _UNRELATED_MEANING)
        return np.asarray(np.maximum(spelling, meaning**2))


def _spelling(left: pl.Series, right: pl.Series) -> Vectors:
    """Join trigrams and whole words, which are rarer and so keep a large search short."""
    grams, whole = Vectors.of(left, right, 3), Vectors.of(left, right, None)
    ours, theirs = (
        csr_array(hstack([_TRIGRAM_SHARE**0.5 * a, (1 - _TRIGRAM_SHARE) ** 0.5 * b], format="csr"))
        for a, b in [(grams.left, whole.left), (grams.right, whole.right)]
    )
    return Vectors(ours, theirs)


def _crowd_likeness(nearest: Hits, count: int) -> Floats:
    """Return how alike each name is to more than a few others, as by a common surname."""
    rows, _, alike = nearest
    order = np.lexsort((-alike, rows))
    last = order[np.arange(len(rows)) - np.searchsorted(rows, rows) == _FEW_NAMES]
    return np.asarray(np.bincount(rows[last], np.minimum(alike[last], _MOST_USUAL), count), float)


def labels_of(entities: Entities) -> pl.DataFrame:
    """Return `node` and `text` for each label."""
    owners, labels = entities.flat_labels()
    return pl.DataFrame({"node": owners, "text": labels.str.head(MAX_CELL_CHARS)})


def values_of(side: Side) -> pl.DataFrame:
    """Return `node` and `text`, which is all of the node's literal values."""
    text = pl.col("value").sort_by(pl.col("value").str.len_chars(), "value").str.join(" ")
    return side.literals.group_by("node").agg(text=text.str.head(MAX_CELL_CHARS)).sort("node")


def value_matches(left: Side, right: Side) -> tuple[Ints, Ints, Floats]:
    """Match value nodes: equal values fully, and words that are spelled alike in part."""
    ours, theirs = (side.values.to_frame().with_row_index() for side in (left, right))
    equal = ours.join(theirs, on="value", maintain_order="left")
    worded = pl.col("value").str.count_matches(r"\p{L}") >= _MIN_FUZZY_LETTERS
    ours, theirs = (
        side.join(equal, on="value", how="anti", maintain_order="left").filter(worded)
        for side in (ours, theirs)
    )
    vectors = Vectors.of(ours["value"], theirs["value"], 3)
    rows, columns, cosines = _search(vectors.left, vectors.right, 2)
    near = cosines > _UNRELATED_VALUE
    return (
        left.things + np.append(equal["index"], ours["index"].gather(rows[near])),
        right.things + np.append(equal["index_right"], theirs["index"].gather(columns[near])),
        np.append(np.ones(len(equal)), (cosines[near] - _UNRELATED_VALUE) / (1 - _UNRELATED_VALUE)),
    )
