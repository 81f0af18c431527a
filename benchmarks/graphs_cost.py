"""The default command on OpenEA D-W's published files, from start to exit, in dense products."""

import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import LINKWRIGHT, data_folder, measure, print_table

from linkwright.datasets.catalogue import D_W
from linkwright.datasets.storage import locate

PRODUCT_ROWS, PRODUCT_WIDTH = 15_000, 1_024


def product_seconds():
    """The median of three dense products, into memory that is already mapped."""
    left, right = np.random.default_rng(0).random((2, PRODUCT_ROWS, PRODUCT_WIDTH), np.float32)
    result = np.ones((PRODUCT_ROWS, PRODUCT_ROWS), np.float32)
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        np.matmul(left, right.T, out=result)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def main():
    folder = locate(D_W, data_folder(""))
    sides = folder / "triples_1", folder / "triples_2"
    known = folder / "721_5fold" / "1" / "train_links"
    with tempfile.TemporaryDirectory() as scratch:
        run = measure([*LINKWRIGHT, "link", *sides, "--known", known, "-o", Path(scratch, "l.tsv")])
    row = {
        "Seconds": f"{run.seconds:.1f}",
        "Dense products": f"{run.seconds / product_seconds():.1f}",
        "Peak GB": f"{run.peak_mib * 2**20 / 1e9:.2f}",
    }
    print_table([row])


if __name__ == "__main__":
    main()
