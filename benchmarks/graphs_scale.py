"""Does aligning graphs grow about linearly? All figures are synthetic: see synthetic/graphs.py.

Each size runs the default command once, from N-Triples files to a file of links, with a tenth of
the true links known. Accuracy is over the other nine tenths.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import polars as pl
from harness import LINKWRIGHT, measure, print_table
from synthetic.graphs import PREFIX, generate, write_ntriples

KNOWN_SHARE = 0.1


def children_cpu_seconds():
    times = os.times()
    return times.children_user + times.children_system


def run(entities, seed, folder):
    source, target, gold = generate(entities, seed)
    gold = gold.select((PREFIX + pl.all()).name.keep())
    known = gold.head(round(KNOWN_SHARE * len(gold)))
    left, right, seeds, output = (folder / name for name in ("a.nt", "b.nt", "k.csv", "l.csv"))
    write_ntriples(source, left)
    write_ntriples(target, right)
    known.write_csv(seeds)

    before = children_cpu_seconds()
    cost = measure([*LINKWRIGHT, "link", left, right, "--known", seeds, "-o", output])
    cpu_seconds = children_cpu_seconds() - before
    found = set(pl.read_csv(output, columns=gold.columns).rows()) - set(known.rows())
    wanted = set(gold.rows()) - set(known.rows())
    correct = len(found & wanted)
    return {
        "edges a side": len(source.edges),
        "edges into the largest hub": source.edges["tail"].value_counts()["count"].max(),
        "wall seconds": cost.seconds,
        "CPU seconds": cpu_seconds,
        "peak GB": cost.peak_mib * 2**20 / 1e9,
        "precision": correct / max(len(found), 1),
        "recall": correct / len(wanted),
        "F1": 2 * correct / (len(found) + len(wanted)),
    }


def shown(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entities", type=int, nargs=2, default=[15_000, 150_000])
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    sizes, results = options.entities, []
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            results.append(run(size, options.seed, Path(folder)))
        print(f"{size:,} entities: {results[-1]}", file=sys.stderr)
    small, large = results
    print_table(
        [
            {
                "Entities a side (synthetic)": name,
                f"{sizes[0]:,}": shown(small[name]),
                f"{sizes[1]:,}": shown(large[name]),
                "Ratio": f"{large[name] / small[name]:.2f}",
            }
            for name in small
        ]
    )


if __name__ == "__main__":
    main()
