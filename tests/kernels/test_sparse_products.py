import numpy as np
import pytest
from scipy.sparse import csr_matrix, random

from linkwright.kernels import sparse_products


@pytest.mark.parametrize("search", ["top_products", "top_products_by_scipy"])
@pytest.mark.parametrize(("rows", "k"), [(1, 1), (40, 3), (40, 50)])
def test_both_ways_agree_with_the_dense_product(monkeypatch, search, rows, k):
    monkeypatch.setattr(sparse_products, "_ENTRIES_PER_STEP", 30)
    left, right = (
        csr_matrix(random(*shape, density=0.1, dtype=np.float32, random_state=rows))
        for shape in ((rows, 20), (20, 30))
    )
    threads = [1] if search == "top_products" else []
    found = getattr(sparse_products, search)(left, right, k, *threads)
    dense = (left @ right).toarray()
    least = np.sort(dense)[:, -min(k, 30), None]
    np.testing.assert_allclose(found.toarray(), np.where(dense >= least, dense, 0), rtol=1e-5)
    assert (np.diff(found.row) >= 0).all()
