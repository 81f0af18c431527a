"""Every target ranked for every source, without ever holding the whole matrix."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from numbers import Integral
from typing import Literal, get_args, overload

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from linkwright.core.arrays import Floats, Ints
from linkwright.core.errors import LinkwrightError
from linkwright.eval.links.embeddings import (
    Embeddings,
    Side,
    embedded_sides,
    number_matrix,
    side_ids,
)
from linkwright.kernels.rank_counts import Ranker
from linkwright.kernels.similarity import (
    GivenScores,
    InnerProducts,
    ManhattanSimilarities,
    arranged,
    scale_to_unit_length,
)

Similarity = Literal["cosine", "inner", "manhattan"]
Ranking = tuple[str, list[str]]

_LISTED_AT_ONCE = 2**20


class ExhaustiveRanking(Sequence[Ranking]):
    """`(source_id, every target id, best first)` for each source, worked out when it is read.

    A list cannot show a tie, so tied targets are listed in the order given. Pass this object
    itself to `Evaluator.evaluate_ranked`, which then sees the ties and makes no lists.

    Attributes:
        source_ids: The sources, in the order given.
        target_ids: The pool, in the order given.
        method: How the targets are scored, in words.
    """

    def __init__(
        self, source_ids: list[str], target_ids: list[str], ranker: Ranker, method: str
    ) -> None:
        self.source_ids = source_ids
        self.target_ids = target_ids
        self.method = method
        self._ranker = ranker

    def scores(self, source_id: str) -> Floats:
        """Return one source's score for each of `target_ids`."""
        if source_id not in self.source_ids:
            raise LinkwrightError(f"{source_id!r} is not among the ranked sources")
        if not self.target_ids:
            return np.zeros(0)
        return self._ranker.scores(np.array([self.source_ids.index(source_id)])).ravel()

    def ranks_of(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Add a `rank` to each `source_id` and `target_id`, and how many targets are `tied` there.

        Tied targets share the mean of their places. Both are null for an id that was not ranked.
        """
        rows = _positions(pairs["source_id"], self.source_ids)
        columns = _positions(pairs["target_id"], self.target_ids)
        known = (rows >= 0) & (columns >= 0)
        better, equal = np.zeros((2, pairs.height), np.int64)
        better[known], equal[known] = self._ranker.count(rows[known], columns[known])
        ranked = pl.when(pl.Series(known))
        return pairs.with_columns(
            rank=ranked.then(pl.Series(better + (equal + 1) / 2)),
            tied=ranked.then(pl.Series(equal)),
        )

    def __len__(self) -> int:
        return len(self.source_ids)

    @overload
    def __getitem__(self, index: int) -> Ranking: ...
    @overload
    def __getitem__(self, index: slice) -> list[Ranking]: ...
    def __getitem__(self, index: int | slice) -> Ranking | list[Ranking]:
        if isinstance(index, slice):
            return list(self._lists(range(len(self))[index]))
        return next(self._lists([range(len(self))[index]]))

    def __iter__(self) -> Iterator[Ranking]:
        return self._lists(range(len(self)))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, list | ExhaustiveRanking):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True))

    def __repr__(self) -> str:
        sizes = f"{len(self):,} sources, {len(self.target_ids):,} targets"
        return f"<ExhaustiveRanking: {sizes}, by {self.method}>"

    @cached_property
    def _pool(self) -> np.ndarray:
        return np.array(self.target_ids, dtype=object)

    def _lists(self, rows: Sequence[int]) -> Iterator[Ranking]:
        if not self.target_ids:
            yield from ((self.source_ids[row], []) for row in rows)
            return
        step = max(1, _LISTED_AT_ONCE // len(self.target_ids))
        for start in range(0, len(rows), step):
            some = rows[start : start + step]
            for row, keys in zip(some, self._ranker.keys(np.array(some)), strict=True):
                yield self.source_ids[row], self._pool[np.argsort(-keys, kind="stable")].tolist()


def rank_exhaustive(
    linker: Embeddings,
    source_entities: Side | None = None,
    target_entities: Side | None = None,
    metric: Similarity = "cosine",
    csls_k: int = 0,
) -> ExhaustiveRanking:
    """Rank every target for each source by their embeddings, which are read now.

    Args:
        linker: Anything with `source_embedding(id)` and `target_embedding(id)`, or the pair
            `(source matrix, target matrix)` with a row for each entity.
        source_entities: Entities or ids. Left out for a matrix, its rows are "0", "1" and so on.
        target_entities: The pool, likewise.
        metric: `cosine` (0 for a zero vector), `inner`, or `manhattan` (1 minus the L1 distance).
        csls_k: If not 0, rank by twice the similarity minus each side's mean similarity to its
            `csls_k` nearest on the other side, or to all of them where there are fewer.

    >>> list(rank_exhaustive(([[1, 0]], [[0, 1], [2, 1]]), ["s"], ["a", "b"]))
    [('s', ['b', 'a'])]
    """
    if metric not in get_args(Similarity):
        raise LinkwrightError(f"metric must be cosine, inner or manhattan, not {metric!r}")
    method = _method(metric, csls_k)
    source_ids, target_ids, sources, targets = embedded_sides(
        linker, source_entities, target_entities
    )
    if metric == "cosine":
        scale_to_unit_length(sources)
        scale_to_unit_length(targets)
    else:
        _refuse_overflow(sources, targets, metric)
    kind = ManhattanSimilarities if metric == "manhattan" else InnerProducts
    matrix = kind(arranged(sources), arranged(targets))
    return ExhaustiveRanking(source_ids, target_ids, Ranker(matrix, csls_k), method)


def rank_scores(
    scores: ArrayLike,
    source_entities: Side | None = None,
    target_entities: Side | None = None,
    *,
    csls_k: int = 0,
) -> ExhaustiveRanking:
    """Rank by a matrix with a row for each source and a column for each target; more is better.

    The matrix is not copied, so it may be mapped from disk. The other arguments are those of
    `rank_exhaustive`.

    >>> list(rank_scores([[0.1, 0.7, 0.2]]))
    [('0', ['1', '2', '0'])]
    """
    method = _method("the given scores", csls_k)
    matrix = number_matrix(scores, "scores")
    source_ids = side_ids(source_entities, "source", matrix.shape[0])
    target_ids = side_ids(target_entities, "target", matrix.shape[1])
    for source, row in zip(source_ids, matrix, strict=True):
        if (bad := ~np.isfinite(row) if csls_k else np.isnan(row)).any():
            column = int(bad.argmax())
            fault = "NaN" if np.isnan(row[column]) else "infinite, which CSLS cannot average"
            raise LinkwrightError(
                f"the score of source {source!r} and target {target_ids[column]!r} is {fault}"
            )
    return ExhaustiveRanking(source_ids, target_ids, Ranker(GivenScores(matrix), csls_k), method)


def pool_notes(ranking: ExhaustiveRanking, answers: pl.DataFrame) -> list[str]:
    """Say what the gold answers were ranked against, and which of them could not be."""
    pool = pl.Series(ranking.target_ids, dtype=pl.String)
    sources = pl.Series(ranking.source_ids, dtype=pl.String)
    notes = [f"Ranked by {ranking.method}. Targets in the pool: {len(pool):,}."]
    if len(pool) and pool.is_in(answers["target_id"].implode()).all():
        notes.append("The pool holds nothing but gold answers; a wider pool would be harder.")
    absent = {
        "target is not in the pool": ~answers["target_id"].is_in(pool.implode()),
        "source was not ranked": ~answers["source_id"].is_in(sources.implode()),
    }
    return notes + [
        f"Gold links whose {why}, counted as misses: {rows.sum():,}."
        for why, rows in absent.items()
        if rows.any()
    ]


def _method(similarity: str, csls_k: object) -> str:
    if not isinstance(csls_k, Integral) or int(csls_k) < 0:
        raise LinkwrightError(f"csls_k must be a whole number, 0 or more, not {csls_k!r}")
    return f"{similarity} with CSLS (k = {csls_k})" if csls_k else similarity


def _refuse_overflow(sources: Floats, targets: Floats, metric: Similarity) -> None:
    a, b = (float(max(side.max(initial=0), -side.min(initial=0))) for side in (sources, targets))
    largest = sources.shape[1] * (a * b if metric == "inner" else a + b)
    if 2 * largest > float(np.finfo(sources.dtype).max):
        raise LinkwrightError(
            f"embeddings as large as {max(a, b):.3g} may overflow {sources.dtype}: scale them down"
        )


def _positions(ids: pl.Series, among: list[str]) -> Ints:
    places = pl.DataFrame({"id": among}, schema={"id": pl.String}).with_row_index("place")
    found = ids.to_frame("id").join(places, on="id", how="left", maintain_order="left")
    return found["place"].cast(pl.Int64).fill_null(-1).to_numpy()
