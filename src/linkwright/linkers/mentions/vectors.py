"""The vectors of an index's aliases, made only when they are needed."""

from functools import cached_property

import numpy as np

from linkwright.core.arrays import Floats, Ints, unit_rows
from linkwright.encoders import Encoder, TextEncoder
from linkwright.kernels.cells import Cells
from linkwright.kernels.dense_topk import exact_top_k
from linkwright.kernels.sparse_rows import sparse
from linkwright.sources.index import AliasIndex

# This many aliases are searched in a third of their dimensions, which finds nearly the same ones.
_FEWEST_SKETCHED, _MOST_SKETCHED, _FEWEST_AXES = 20_000, 300_000, 128
_ALIASES_PER_STEP = 8192
_MOST_CONCEPTS_KEPT = 20_000


def unit_vectors(encoder: Encoder, texts: list[str]) -> Floats:
    """Encode texts, of which there is at least one."""
    return unit_rows(np.asarray(encoder.encode(texts), np.float32))


def concept_vectors(owners: Ints, aliases: Floats) -> Floats:
    """Return two unit vectors for each concept: its main name's, and the mean of its aliases'.

    Args:
        owners: Each alias's concept, in order from 0, with the main name first.
    """
    main, places = np.diff(owners, prepend=-1) > 0, np.arange(len(owners))
    sums = sparse(np.ones(len(owners)), owners, places, (int(main.sum()), len(owners))) @ aliases
    return np.stack([unit_rows(aliases[main]), unit_rows(sums)], axis=1)


class AliasVectors:
    """Reads an index's own vectors. If it has none, only a search by meaning encodes them all."""

    def __init__(self, index: AliasIndex, encoder: Encoder) -> None:
        self._index = index
        self._encoder = encoder
        self._some: dict[int, Floats] = {}
        self._concepts: dict[str, Floats] = {}

    def of(self, aliases: Ints) -> Floats:
        """Return the unit vector of each of at least one alias."""
        if self._index.encoder is not None or "_encoded" in vars(self):
            return self._encoded.alias_vectors(aliases)
        if new := sorted(set(aliases.tolist()) - self._some.keys()):
            texts = self._index.alias_table(np.array(new))["text"].to_list()
            self._some.update(zip(new, unit_vectors(self._encoder, texts), strict=True))
        return np.array([self._some[alias] for alias in aliases.tolist()])

    def of_concepts(self, ids: list[str]) -> Floats:
        """Return the `concept_vectors` of at least one id."""
        if len(self._concepts) > _MOST_CONCEPTS_KEPT:
            self._concepts = {}
        known = self._concepts  # which another thread may replace
        if new := [id_ for id_ in ids if id_ not in known]:
            owners, aliases = self._index.aliases_of(new)
            known.update(zip(new, concept_vectors(owners, self.of(aliases)), strict=True))
        return np.array([known[id_] for id_ in ids])

    def quick_encoder(self) -> Encoder:
        """Return what encodes texts for `nearest`, which is approximate among many aliases."""
        if isinstance(self._encoder, TextEncoder) and self._is_large:
            return self._encoder.quickened()
        return self._encoder

    def nearest(self, vectors: Floats, top_k: int, *, roughly: bool = False) -> tuple[Ints, Ints]:
        """Return `(rows, aliases)` for about the nearest aliases of each unit vector.

        Args:
            roughly: Among many aliases, miss a few in a hundred more, in a third of the time.
        """
        if self._sketch is None:
            return self._encoded.meaning_like(vectors, top_k)[:2]
        aliases, axes, projected = self._sketch
        if roughly:
            rows, places = self._cells.top_k(vectors @ axes, top_k)
        else:
            rows, places, _ = exact_top_k(vectors @ axes, projected, top_k)
        return rows, aliases[places]

    @cached_property
    def _is_large(self) -> bool:
        return len(self._index.live_aliases()) >= _FEWEST_SKETCHED

    @cached_property
    def _sketch(self) -> tuple[Ints, Floats, Floats] | None:
        """The aliases, their vectors' principal axes, and their places along those."""
        aliases = self._index.live_aliases()
        if not _FEWEST_SKETCHED <= len(aliases) <= _MOST_SKETCHED:
            return None
        steps = np.array_split(aliases, len(aliases) // _ALIASES_PER_STEP + 1)
        moments = sum(
            (part.T @ part).astype(float) for part in map(self._encoded.alias_vectors, steps)
        )
        axes = np.linalg.eigh(moments)[1].astype(np.float32)
        axes = axes[:, -max(_FEWEST_AXES, len(axes) // 3) :]
        return aliases, axes, np.concatenate([self._encoded.alias_vectors(s) @ axes for s in steps])

    @cached_property
    def _cells(self) -> Cells:
        assert self._sketch is not None
        _, axes, projected = self._sketch
        # This order owes nothing to that of the aliases, nor to the signs of the axes.
        return Cells(projected, np.argsort(projected @ axes[0]))

    @cached_property
    def _encoded(self) -> AliasIndex:
        index = self._index
        return index if index.encoder is not None else index.encoded_by(self._encoder)
