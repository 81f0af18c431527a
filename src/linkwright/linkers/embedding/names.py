"""A vector for each node of two graphs, from its names."""

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, unit_rows
from linkwright.core.errors import InputError
from linkwright.encoders import Encoder
from linkwright.kernels.sparse_rows import sparse
from linkwright.kernels.tfidf import Tfidf
from linkwright.linkers.embedding.problem import Problem
from linkwright.text.normalise import words

_HASHED_DIMENSIONS = 384


def name_vectors(problem: Problem, encoder: Encoder | None) -> Floats:
    """Return the unit mean of each node's labels' vectors, or zeros where it has none."""
    owners, labels = [], []
    for side, first in (problem.source, 0), (problem.target, problem.offset):
        places, texts = side.flat_labels()
        if not len(texts):
            raise InputError(side.origin.name, "it has no names to start from: try the gcn method")
        owners.append(first + places)
        labels.append(texts)
    nodes, names = np.concatenate(owners), pl.concat(labels)
    vectors = _hashed(names) if encoder is None else encoder.encode(names.to_list())
    shape = problem.node_count, len(nodes)
    members = sparse(np.ones(len(nodes)), nodes, np.arange(len(nodes)), shape)
    return unit_rows(members @ unit_rows(np.asarray(vectors, np.float32)))


def _hashed(names: pl.Series) -> Floats:
    """Fold TF-IDF of trigrams into a few dimensions (Weinberger et al. 2009)."""
    model, vectors = Tfidf.fit_transform(words(names), 3)
    signs, places = np.divmod((model.terms >> 32) % (2 * _HASHED_DIMENSIONS), _HASHED_DIMENSIONS)
    shape = len(places), _HASHED_DIMENSIONS
    folding = sparse(2.0 * signs - 1, np.arange(len(places)), places.astype(np.int64), shape)
    return np.asarray((vectors @ folding).toarray())
