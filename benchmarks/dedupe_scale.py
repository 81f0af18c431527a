"""Time `linkwright dedupe` beside Splink, and a store's update beside a full run.

Each is a whole process, from CSV to clusters on disk, without labels. F1 is pairwise. The update
adds 1,000 rows to the store of all the others, and writes the clusters of all. Ratios are to
Linkwright's full run on the same data.
"""

import argparse
import tempfile
from pathlib import Path

import polars as pl
from harness import LINKWRIGHT, cpu_seconds, data_folder, measure, peer_python, print_table
from synthetic.tables import with_duplicates
from tables_scale import SPLINK

from linkwright.eval.clusters.scores import score_clusters

SPLINK_SCRIPT = Path(__file__).parent / "peers" / "splink_dedupe.py"
ADDED_ROWS = 1_000


def timed(data, tool, command, output, gold):
    before = cpu_seconds()
    cost = measure(command)
    found = pl.read_csv(output, infer_schema=False).select("id", "cluster").join(gold, "id")
    return {
        "Data": data,
        "Run": tool,
        "F1": f"{score_clusters(found).metrics['f1']:.3f}",
        "Seconds": f"{cost.seconds:.1f}",
        "CPU seconds": f"{cpu_seconds() - before:.1f}",
        "Peak MiB": f"{cost.peak_mib:.0f}",
    }


def with_ratio(result, base):
    return result | {"Time, as a ratio": f"{float(result['Seconds']) / float(base['Seconds']):.2f}"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="0 for no synthetic table")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--thresholds", nargs="*", default=["0.5", "0.95"], help="Splink's")
    parser.add_argument("--peer", help="a Python that has Splink; by default one is installed")
    options = parser.parse_args()
    splink = options.thresholds and (options.peer or peer_python("splink", SPLINK))
    with tempfile.TemporaryDirectory() as folder:
        table, added, output, store = (
            Path(folder, n) for n in ("a.csv", "b.csv", "out.csv", "store")
        )

        def race(data, kind, table, gold, *flags):
            ours = [*LINKWRIGHT, "dedupe", table, "-o", output, *flags]
            yield timed(data, "Linkwright", ours, output, gold)
            for threshold in options.thresholds:
                theirs = [splink, SPLINK_SCRIPT, kind, table, output, threshold]
                yield timed(data, f"Splink at {threshold}", theirs, output, gold)

        with_duplicates(21_000, options.seed)[0].write_csv(table)
        measure([*LINKWRIGHT, "dedupe", table, "-o", output])  # compiles the kernels, once for all
        real = data_folder("clusters") / "historical-50k"
        gold = pl.read_csv(
            real / "clusters.csv", new_columns=["id", "gold_cluster"], infer_schema=False
        )
        results = list(race("historical-50k", "historical", real / "table.csv", gold))
        if options.rows:
            rows, gold = with_duplicates(options.rows + ADDED_ROWS, options.seed)
            rows[: options.rows].write_csv(table)
            rows[options.rows :].write_csv(added)
            data = f"{options.rows:,} synthetic"
            results += race(data, "synthetic", table, gold, "--store", store)
            update = [*LINKWRIGHT, "dedupe", added, "--name", table.name, "--store", store]
            run = f"Linkwright, adding {ADDED_ROWS:,}"
            results.append(timed(data, run, [*update, "-o", output], output, gold))
    firsts = {result["Data"]: result for result in reversed(results)}
    print_table([with_ratio(result, firsts[result["Data"]]) for result in results])


if __name__ == "__main__":
    main()
