"""Score `linkwright.dedupe` on the public sets: whole, by source, and added to a store in parts.

Rows are shuffled, and no option is given. F1 is pairwise. "Untouched" counts, over the nine later
parts, the clusters whose rows stayed exactly as they were, and how many of those kept their id.
"""

import argparse
import tempfile

import polars as pl
from harness import data_folder, print_table

import linkwright
from linkwright.eval.clusters.scores import score_clusters

PARTS = 10


def read(path):
    return pl.read_csv(path, infer_schema=False)


def scores(clusters, gold):
    return score_clusters(clusters.to_frame().join(gold, "id")).metrics


def in_parts(table):
    """Return the last result, how many clusters were untouched, and how many kept their id."""
    before, untouched, kept = {}, 0, 0
    with tempfile.TemporaryDirectory() as store:
        for part in table.iter_slices(-(-len(table) // PARTS)):
            clusters = linkwright.dedupe(part, store=store)
            rows = clusters.to_frame().group_by("cluster").agg("id").rows()
            after = {frozenset(ids): cluster for cluster, ids in rows}
            same = [before[ids] == after[ids] for ids in before.keys() & after.keys()]
            before, untouched, kept = after, untouched + len(same), kept + sum(same)
    return clusters, untouched, kept


def figures(folder, parts):
    table = read(folder / "table.csv").sample(fraction=1, shuffle=True, seed=0)
    gold = read(folder / "clusters.csv").rename({"cluster": "gold_cluster"})
    whole = scores(linkwright.dedupe(table), gold)
    names = {"Precision": "precision", "Recall": "recall", "F1": "f1", "B-cubed F1": "b3_f1"}
    names["Calibration error"] = "calibration_error"
    row = {"Data": folder.name} | {name: f"{whole[key]:.3f}" for name, key in names.items()}
    row |= dict.fromkeys(["F1, by source", "F1, ten parts", "Untouched, kept id"], "")
    if (folder / "sources.csv").exists():
        source = read(folder / "sources.csv").to_series(1).alias("its source")
        tables = table.join(read(folder / "sources.csv").select("id", source), "id")
        tables = tables.partition_by("its source", include_key=False)
        row["F1, by source"] = f"{scores(linkwright.dedupe(*tables), gold)['f1']:.3f}"
    if len(table) <= parts:
        clusters, untouched, kept = in_parts(table)
        row["F1, ten parts"] = f"{scores(clusters, gold)['f1']:.3f}"
        row["Untouched, kept id"] = f"{kept:,} of {untouched:,}"
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="by default all sets")
    parser.add_argument("--parts-up-to", type=int, default=10**6, metavar="ROWS")
    options = parser.parse_args()
    folders = sorted(path.parent for path in data_folder("clusters").glob("*/table.csv"))
    chosen = [folder for folder in folders if folder.name in (options.names or [folder.name])]
    print_table([figures(folder, options.parts_up_to) for folder in chosen])


if __name__ == "__main__":
    main()
