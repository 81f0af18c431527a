"""Time `linkwright dedupe` on a synthetic table, and on one ten times as long.

Each is a whole process, from CSV to clusters on disk, run once. F1 is pairwise.
"""

import argparse
import multiprocessing
import tempfile
from pathlib import Path

import polars as pl
from dedupe_scale import timed, with_ratio
from harness import LINKWRIGHT, measure, print_table
from synthetic.tables import with_duplicates


def write(rows, table, gold):
    for frame, path in zip(with_duplicates(rows), (table, gold), strict=True):
        frame.write_csv(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="of the smaller table")
    rows, results = parser.parse_args().rows, []
    with tempfile.TemporaryDirectory() as folder:
        table, gold, output = (Path(folder, f"{name}.csv") for name in ("a", "gold", "out"))
        command = [*LINKWRIGHT, "dedupe", table, "-o", output]
        write(21_000, table, gold)
        measure(command)  # compiles the kernels, once for all
        for size in rows, 10 * rows:
            # In a process of its own, so that its memory is free again for the run.
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                pool.apply(write, (size, table, gold))
            data = f"{size:,} synthetic"
            results.append(timed(data, "Linkwright", command, output, pl.read_csv(gold)))
    print_table([with_ratio(result, results[0]) for result in results])


if __name__ == "__main__":
    main()
