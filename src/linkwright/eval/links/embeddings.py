"""Ids, vectors and scores as users hold them, checked at the door of an exhaustive ranking."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from linkwright.core.arrays import Floats
from linkwright.core.entities import Entities
from linkwright.core.entity import Entity
from linkwright.core.errors import LinkwrightError
from linkwright.core.system.progress import track
from linkwright.formats import EntitiesLike, read_entities
from linkwright.formats.tables.frames import is_frame
from linkwright.kernels.similarity import working_type


class Embedder(Protocol):
    """A linker with a vector for each id.

    Where it also has `source_embeddings(ids)` or `target_embeddings(ids)`, giving a row for each
    id, those are called instead.
    """

    def source_embedding(self, id: str, /) -> ArrayLike: ...

    def target_embedding(self, id: str, /) -> ArrayLike: ...


Embeddings: TypeAlias = Embedder | tuple[ArrayLike, ArrayLike]
Side: TypeAlias = EntitiesLike | Iterable[str]


def side_ids(entities: Side | None, side: str, rows: int | None = None) -> list[str]:
    """Return one side's distinct ids, which must be as many as the `rows` of its array, if any."""
    if entities is None:
        if rows is None:
            raise LinkwrightError(f"a linker needs the {side} entities to rank")
        return list(map(str, range(rows)))
    ids = _ids(entities, side)
    if len(set(ids)) < len(ids):
        repeated = Counter(ids).most_common(1)[0][0]
        raise LinkwrightError(f"the {side} id {repeated!r} is given more than once")
    if rows not in (None, len(ids)):
        raise LinkwrightError(f"there are {len(ids):,} {side} ids for an array of {rows:,} {side}s")
    return ids


def embedded_sides(
    linker: Embeddings, sources: Side | None, targets: Side | None
) -> tuple[list[str], list[str], Floats, Floats]:
    """Return both sides' ids, then fresh copies of their vectors: finite, and of one type."""
    if isinstance(linker, tuple | list) and len(linker) == 2:
        first = number_matrix(linker[0], "the source embeddings")
        second = number_matrix(linker[1], "the target embeddings")
        source_ids = side_ids(sources, "source", len(first))
        target_ids = side_ids(targets, "target", len(second))
    else:
        embed_source, embed_target = _embedder(linker, "source"), _embedder(linker, "target")
        source_ids, target_ids = side_ids(sources, "source"), side_ids(targets, "target")
        if not (source_ids and target_ids):
            nothing = np.zeros((len(source_ids), 0)), np.zeros((len(target_ids), 0))
            return source_ids, target_ids, *nothing
        first, second = embed_source(source_ids), embed_target(target_ids)
    if len(first) and len(second) and first.shape[1] != second.shape[1]:
        raise LinkwrightError(
            f"source embeddings have {first.shape[1]} dimensions, "
            f"but target embeddings have {second.shape[1]}"
        )
    _require_finite(first, source_ids, "source")
    _require_finite(second, target_ids, "target")
    dtype = working_type(first, second)
    return source_ids, target_ids, first.astype(dtype, order="C"), second.astype(dtype, order="C")


def number_matrix(values: Any, name: str) -> Floats:
    """Return a two-dimensional array of real numbers, without copying one that is."""
    try:
        matrix = np.asarray(values)
    except ValueError as error:
        raise LinkwrightError(f"{name} must be rows of one length") from error
    if matrix.shape == (0,):
        return matrix.reshape(0, 0)
    if matrix.ndim != 2 or matrix.dtype.kind not in "fiub":
        raise LinkwrightError(
            f"{name} must be a dense matrix of numbers, not {matrix.dtype} of shape {matrix.shape}"
        )
    return matrix


def _ids(entities: Any, side: str) -> list[str]:
    if not (isinstance(entities, Entities | str | os.PathLike) or is_frame(entities)):
        entities = list(entities)
        if all(isinstance(entity, Entity) for entity in entities):
            return [entity.id for entity in entities]
        if all(isinstance(entity, str) for entity in entities):
            return list(map(str, entities))
        if not all(isinstance(entity, Mapping) for entity in entities):
            raise LinkwrightError(
                f"the {side}s must be entities, or ids as strings, not {entities[:3]!r:.80}"
            )
    return list(read_entities(entities, name=f"{side}_entities").ids)


def _embedder(linker: object, side: str) -> Callable[[list[str]], Floats]:
    many, one = (getattr(linker, f"{side}_{name}", None) for name in ("embeddings", "embedding"))
    if callable(many):
        return lambda ids: _in_one_call(many, ids, side)
    if callable(one):
        return lambda ids: _one_by_one(one, ids, side)
    raise LinkwrightError(
        f"expected a linker with {side}_embedding(id), or the pair (source matrix, target matrix), "
        f"not {type(linker).__name__}; for a matrix of scores, use rank_scores"
    )


def _in_one_call(embed: Callable[[list[str]], Any], ids: list[str], side: str) -> Floats:
    matrix = number_matrix(embed(ids), f"the {side} embeddings")
    if len(matrix) != len(ids):
        raise LinkwrightError(f"{side}_embeddings gave {len(matrix):,} rows for {len(ids):,} ids")
    return matrix


def _one_by_one(embed: Callable[[str], Any], ids: list[str], side: str) -> Floats:
    vectors = [np.asarray(embed(id_)) for id_ in track(ids, f"Embedding {side}s")]
    for id_, vector in zip(ids, vectors, strict=True):
        if vector.ndim != 1:
            raise LinkwrightError(f"the embedding of {side} {id_!r} is no vector: {vector!r:.80}")
        if len(vector) != len(vectors[0]):
            raise LinkwrightError(
                f"the embedding of {side} {id_!r} has {len(vector)} dimensions, "
                f"but that of {ids[0]!r} has {len(vectors[0])}"
            )
    return number_matrix(vectors, f"the {side} embeddings")


def _require_finite(vectors: Floats, ids: list[str], side: str) -> None:
    if not (finite := np.isfinite(vectors).all(axis=1)).all():
        row = int(finite.argmin())
        fault = "NaN" if np.isnan(vectors[row]).any() else "an infinite value"
        raise LinkwrightError(f"the embedding of {side} {ids[row]!r} holds {fault}")
