"""Which columns of two tables are worth trying together, without trying every pair.

Each column becomes a few vectors over rows that surely match, so that all pairs of columns are
a few matrix products.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from linkwright.core.arrays import Floats, unit_rows
from linkwright.kernels.tfidf import Tfidf
from linkwright.linkers.tables.columns import Column

_TRIED_PER_COLUMN = 2
_LEAST_AFFINITY = 0.03
_CHARS = 60
_LAGS = 8


def worth_trying(left: Sequence[Column], right: Sequence[Column]) -> set[tuple[int, int]]:
    """Return the likeliest partners of each column. Cell `i` of every column is of one match."""
    if not left or not right:
        return set()
    columns, count = [*left, *right], len(left)
    affinity = _shared_spelling(columns, count)
    for view in _repeats, _order:
        vectors = np.array([view(column) for column in columns])
        vectors = unit_rows(vectors - vectors.mean(axis=1, keepdims=True))
        noise = 3 / np.sqrt(vectors.shape[1])
        affinity = np.maximum(affinity, (vectors[:count] @ vectors[count:].T - noise) / 2)
    if min(affinity.shape) <= _TRIED_PER_COLUMN:  # too few to choose among
        affinity += _LEAST_AFFINITY
    theirs = np.argsort(-affinity, axis=1, kind="stable")[:, :_TRIED_PER_COLUMN]
    ours = np.argsort(-affinity, axis=0, kind="stable")[:_TRIED_PER_COLUMN]
    pairs = {(i, int(j)) for (i, _), j in np.ndenumerate(theirs)}
    pairs |= {(int(i), j) for (_, j), i in np.ndenumerate(ours)}
    return {pair for pair in pairs if affinity[pair] >= _LEAST_AFFINITY}


def _shared_spelling(columns: Sequence[Column], count: int) -> Floats:
    """Return the cosine of two columns' trigrams, each counted only within its own match."""
    texts = pl.concat([column.words.series.str.head(_CHARS) for column in columns])
    cells = Tfidf.fit_transform(texts, 3)[1].tocoo()
    owners, matches = np.divmod(cells.row.astype(np.int64), len(texts) // len(columns))
    terms, places = np.unique(matches * cells.shape[1] + cells.col, return_inverse=True)
    vectors = csr_array((cells.data, (owners, places)), (len(columns), len(terms)))
    filled = np.array([~column.words.blank() for column in columns], np.float32)
    both = filled[:count] @ filled[count:].T
    return np.asarray((vectors[:count] @ vectors[count:].T).toarray() / (both + 1))


def _repeats(column: Column) -> Floats:
    """Say which nearby cells are equal, as they are in a column with other words for the same."""
    codes = column.keys.rank("dense").to_numpy()
    filled = ~column.words.blank()
    lags = range(1, _LAGS + 1)
    return np.concatenate([filled & (codes == np.roll(codes, lag)) for lag in lags]).astype(float)


def _order(column: Column) -> Floats:
    """Rank the cells, as amounts and dates that drift keep their order."""
    values = column.numbers if column.is_numeric else column.keys.replace("", None)
    return values.rank().fill_null((values.count() + 1) / 2).to_numpy().astype(float)
