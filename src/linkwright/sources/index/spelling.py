"""Character trigram TF-IDF over one segment's aliases.

Every segment and query is weighed by the first segment's frequencies, so that their cosines
compare, and so that adding a segment rewrites nothing.
"""

import numpy as np
import polars as pl
from scipy.sparse import csr_array, csr_matrix

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.core.system.threads import thread_count
from linkwright.kernels.recall import report_recall
from linkwright.kernels.sparse_products import top_products
from linkwright.kernels.sparse_topk import HOW, largest_products, rarest_terms
from linkwright.kernels.tfidf import Tfidf
from linkwright.sources.index.packing import Arrays
from linkwright.text.normalise import words

_NGRAM = 3
# A query reads this many postings, or this share of the aliases if that is more, up to a limit.
_POSTINGS_PER_QUERY, _SHARE_PER_QUERY, _MOST_POSTINGS = 8_000, 0.04, 40_000
_WORTH_A_NOTE = 200_000  # aliases
# Aliases that are scored in full for each one returned, and at least.
_SHORTLIST_FACTOR, _SHORTLIST = 3, 50
_WORTH_THREADS = 200  # queries
_DENSE_CELLS = 1 << 19  # of queries at a time, to stay in the processor's cache
_PARTS = ("data", "indices", "indptr")


def pack_spellings(texts: pl.Series, weights: Arrays | None) -> Arrays:
    """Index texts under another segment's weights, or under their own."""
    if weights is None:
        model, vectors = Tfidf.fit_transform(words(texts), _NGRAM)
    else:
        model, vectors = weigh(texts, weights)
    vectors.sort_indices()
    arrays = {"terms": model.terms, "idf": model.idf, "unseen_idf": np.array([model.unseen_idf])}
    for name, matrix in (("rows", vectors), ("postings", vectors.T.tocsr())):
        arrays |= {f"{name}.{part}": getattr(matrix, part) for part in _PARTS}
    return arrays


def weigh(texts: pl.Series, weights: Arrays) -> tuple[Tfidf, csr_array]:
    """Return the texts' own terms, and their unit vectors over those terms."""
    known = Tfidf(_NGRAM, weights["terms"], weights["idf"], float(weights["unseen_idf"][0]))
    return known.over_own_terms(words(texts))


def spelled_like(
    arrays: Arrays, terms: Ints, queries: csr_array, top_k: int, live: Mask | None
) -> tuple[Ints, Ints, Floats]:
    """Return `(query, alias, cosine)` for a shortlist of aliases under each query's rare terms.

    The work allowed is per query, so that an answer does not depend on the rest of the batch.
    """
    seen, columns = _shared(terms, arrays["terms"])
    if not len(seen):
        return np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0)
    queries = queries[:, seen]
    queries.sort_indices()
    aliases = _matrix(arrays, "rows", len(arrays["terms"]))
    count = aliases.shape[0]
    postings = csr_matrix(_matrix(arrays, "postings", count)[columns])
    if live is not None:
        postings.data *= live[postings.indices]
        postings.eliminate_zeros()
    costs = np.diff(postings.indptr).astype(np.int64)[queries.indices]
    budget = min(max(_POSTINGS_PER_QUERY, int(_SHARE_PER_QUERY * count)), _MOST_POSTINGS)
    probes = rarest_terms(queries, costs, budget)
    shortlist = min(max(_SHORTLIST_FACTOR * top_k, _SHORTLIST), count)
    threads = thread_count() if probes.shape[0] >= _WORTH_THREADS else 1
    probing = csr_matrix(probes, dtype=np.float32)
    top = top_products(probing, postings, shortlist, threads)
    rows, found = top.row.astype(np.int64), top.col.astype(np.int64)
    hits = rows, found, np.minimum(_cosines(queries, columns, aliases, rows, found), 1)
    if count >= _WORTH_A_NOTE and probes.nnz < queries.nnz:
        asked = queries.shape[0]
        report_recall(
            HOW, hits, asked, top_k, lambda some: largest_products(queries[some], postings, top_k)
        )
    return hits


def _cosines(
    queries: csr_array, columns: Ints, aliases: csr_array, rows: Ints, found: Ints
) -> Floats:
    """Multiply pairs that come in order of query. `columns` are the queries' terms in `aliases`."""
    width, cosines = len(columns) + 1, np.zeros(len(rows))
    places = np.full(aliases.shape[1], width - 1, np.int32)  # a last column of zeros
    places[columns] = np.arange(len(columns))
    height = max(1, _DENSE_CELLS // width)
    for top in range(0, queries.shape[0], height):
        pairs = slice(*rows.searchsorted([top, top + height]))
        dense = np.pad(queries[top : top + height].toarray(), ((0, 0), (0, 1)))
        theirs = aliases[found[pairs]]
        starts = np.repeat(((rows[pairs] - top) * width).astype(np.int32), np.diff(theirs.indptr))
        spread = theirs.data, starts + places[theirs.indices], theirs.indptr
        cosines[pairs] = csr_array(spread, (theirs.shape[0], dense.size)) @ dense.ravel()
    return cosines


def _shared(terms: Ints, known: Ints) -> tuple[Ints, Ints]:
    """Return where the terms common to two sorted arrays stand in each."""
    places = np.searchsorted(known, terms)
    inside = np.flatnonzero(places < len(known))
    seen = inside[known[places[inside]] == terms[inside]]
    return seen, places[seen]


def _matrix(arrays: Arrays, name: str, width: int) -> csr_array:
    data, indices, indptr = (arrays[f"{name}.{part}"] for part in _PARTS)
    return csr_array((data, indices, indptr), shape=(len(indptr) - 1, width))
