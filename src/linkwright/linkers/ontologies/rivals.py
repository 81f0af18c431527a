"""Where a pair stands among the other pairs of one of its terms."""

import numpy as np
from scipy.sparse import csr_array

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.kernels.sparse_topk import pair_products


def behind(scores: Floats, owners: Ints) -> Floats:
    """Return how far each score lies below its owner's best."""
    best = np.zeros(owners.max(initial=0) + 1)
    np.maximum.at(best, owners, scores)
    return np.asarray(best[owners] - scores)


def widest(marked: Mask, owners: Ints, terms: Ints, above: csr_array) -> Floats:
    """Share 1 among each owner's marked terms that lie below none of its others."""
    found = np.zeros(len(marked))
    owners, terms = owners[marked], terms[marked]
    shape = owners.max(initial=0) + 1, above.shape[0]
    rivals = csr_array((np.ones(len(owners)), (owners, terms)), shape)
    top = pair_products(rivals, above.astype(np.float64), owners, terms) == 0
    found[marked] = top / np.maximum(np.bincount(owners, top), 1)[owners]
    return found


def lead(scores: Floats, owners: Ints) -> Floats:
    """Return how far each score lies above its owner's best other one, or above 0."""
    lag = behind(scores, owners)
    best = lag == 0
    alone = best & (np.bincount(owners, best)[owners] == 1)
    others = np.where(alone, 0, scores)
    return np.asarray(np.where(alone, scores - behind(others, owners), -lag))
