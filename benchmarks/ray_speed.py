"""Two Ray workers against one, with one thread each, on a cluster on this machine.

    python benchmarks/ray_speed.py [--size N]

Each run is the whole command, from joining the cluster to the written Parquet file. The second
node is added between the runs, and their links must be equal.

The job is a folder of N documents, linked to WordNet. A few SemCor texts are repeated, so that a
short first run can cache their senses' vectors for both runs alike. Nothing about a text is cached.
"""

import argparse
import tempfile
from itertools import cycle, islice
from pathlib import Path

import polars as pl
from harness import LINKWRIGHT, cpu_seconds, data_folder, measure, print_table
from polars.testing import assert_frame_equal
from ray_cluster import local_cluster
from text_scale import semcor_texts

DISTINCT_TEXTS = 3


def senses(folder, size):
    """Return the source, the target, and the same for a first run."""
    texts = list(islice(semcor_texts(), min(size, DISTINCT_TEXTS)))
    for name, count in ("all", size), ("few", len(texts)):
        (folder / name).mkdir()
        for number, text in enumerate(islice(cycle(texts), count)):
            (folder / name / f"{number:06}.txt").write_text(text, encoding="utf-8")
    wordnet = data_folder("wsd") / "wordnet-3.0" / "wordnet-3.0-princeton.tar.xz"
    return [folder / "all", wordnet], [folder / "few", wordnet]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--size", type=int, default=120, help="documents")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, local_cluster() as nodes:
        folder = Path(scratch)
        job, warm_up = senses(folder, options.size)
        measure([*LINKWRIGHT, "link", *warm_up, "-o", folder / "warm.parquet"])
        command = [*LINKWRIGHT, "link", *job, "--ray", nodes.address, "--jobs", 1, "-o"]
        costs, spent = [], []
        for workers in 1, 2:
            if workers > 1:
                nodes.add()
            before = cpu_seconds()
            costs.append(measure([*command, folder / f"{workers}.parquet"]))
            spent.append(cpu_seconds() - before)
        links = pl.read_parquet(folder / "1.parquet")
        assert_frame_equal(links, pl.read_parquet(folder / "2.parquet"))
    print_table(
        [
            {
                "Task": "senses",
                "Workers": workers,
                "Links": f"{links.height:,}",
                "Seconds": f"{cost.seconds:.1f}",
                "Speed": f"{costs[0].seconds / cost.seconds:.2f}×",
                "Driver's CPU seconds": f"{spent[workers - 1]:.1f}",
                "Driver's peak MiB": f"{cost.peak_mib:,.0f}",
            }
            for workers, cost in enumerate(costs, 1)
        ]
    )


if __name__ == "__main__":
    main()
