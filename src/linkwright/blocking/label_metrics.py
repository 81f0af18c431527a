"""LinkingTK's two measures of how alike labels are, which `LabelOverlap(metric=)` searches by."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from scipy.sparse import csr_array

from linkwright.core.arrays import Hits
from linkwright.core.system.progress import track
from linkwright.core.system.threads import thread_count
from linkwright.kernels.groups import best_per_group

_PAIRS_AT_ONCE = 4_000_000


def by_shared_ngrams(
    left: pl.Series, right: pl.Series, depth: int, size: int, most_holders: int
) -> Hits:
    """Find each left text's best matches by shared n-grams, over the sum of the two lengths.

    Args:
        most_holders: An n-gram that more of the right texts have is passed over.
    """
    ours, theirs = _ngrams(left, size), _ngrams(right, size)
    theirs = theirs.filter(pl.col("row").n_unique().over("ngram") <= most_holders)
    terms = theirs.select("ngram", "repeat").unique(maintain_order=True).with_row_index("term")
    queries, keys = (
        csr_array((np.ones(len(held)), (held["row"], held["term"])), (len(texts), len(terms)))
        for texts, side in ((left, ours), (right, theirs))
        for held in [side.join(terms, on=["ngram", "repeat"])]
    )
    postings = csr_array(keys.T)
    lengths = left.str.len_chars().to_numpy(), right.str.len_chars().to_numpy()
    found = []
    for part in _parts(len(left), min(len(right), most_holders * int(lengths[0].max()))):
        shared = (queries[part] @ postings).tocoo()
        rows, columns = shared.row + part.start, shared.col
        scores = shared.data / (lengths[0][rows] + lengths[1][columns])
        found.append(_best((rows, columns, scores), depth))
    return _joined(found)


def by_edits(left: pl.Series, right: pl.Series, depth: int) -> Hits:
    """Find each left text's best matches by 1 minus the edits over the sum of the two lengths."""
    lengths = left.str.len_chars().to_numpy(), right.str.len_chars().to_numpy()
    queries, keys, last = left.to_list(), right.to_list(), min(depth, len(right)) - 1
    found = []
    for part in _parts(len(left), len(right)):
        edits = cdist(queries[part], keys, scorer=Levenshtein.distance, workers=thread_count())
        distances = edits / (lengths[0][part, None] + lengths[1])
        rows, columns = np.nonzero(distances <= np.partition(distances, last)[:, last, None])
        found.append(_best((rows + part.start, columns, 1 - distances[rows, columns]), depth))
    return _joined(found)


def _ngrams(texts: pl.Series, size: int) -> pl.DataFrame:
    """Number the repeats of an n-gram within a text, so that each can be shared only once."""
    starts = pl.int_ranges(pl.col("text").str.len_chars().cast(pl.Int64) - size + 1)
    table = texts.to_frame("text").with_row_index("row").with_columns(start=starts)
    table = table.filter(pl.col("start").list.len() > 0).explode("start")
    table = table.select("row", ngram=pl.col("text").str.slice(pl.col("start"), size))
    return table.with_columns(repeat=pl.int_range(pl.len()).over("row", "ngram"))


def _parts(count: int, width: int) -> Iterator[slice]:
    step = max(1, _PAIRS_AT_ONCE // width)
    for start in track(range(0, count, step), "Searching"):
        yield slice(start, start + step)


def _best(hits: Hits, depth: int) -> Hits:
    rows, columns, scores = hits
    order = best_per_group(rows, scores, columns, depth)
    return rows[order], columns[order], scores[order]


def _joined(found: list[Hits]) -> Hits:
    rows, columns, scores = map(np.concatenate, zip(*found, strict=True))
    return rows, columns, scores
