"""Time `linkwright link` on synthetic tables of growing size, beside Splink on DuckDB.

Each tool is a whole process, from the same CSV files to links on disk, without labels. F1 is
pairwise. Splink's is also given at the threshold that suits it best, chosen with the true links.
`--real` instead forces the path for large tables on the small public sets, and `--edges`
gives the recall on either side of the sizes at which that path takes over.
"""

import argparse
import tempfile
from pathlib import Path
from unittest.mock import patch

import polars as pl
from harness import LINKWRIGHT, cpu_seconds, data_folder, measure, peer_python, print_table
from synthetic.tables import generate

import linkwright
from linkwright.datasets.records import LEIPZIG_FILES, load_leipzig
from linkwright.linkers.tables.linker import LARGE_PAIRS, LARGE_ROWS

SPLINK = ["splink==4.0.17", "duckdb==2.0.1"]
SPLINK_SCRIPT = Path(__file__).parent / "peers" / "splink_link.py"
IDS = ["source_id", "target_id"]


def f1_by_threshold(links, gold):
    """Return the F1 of the best link, of the best two, and so on to all of them."""
    marked = links.join(gold.with_columns(right=1), on=IDS, how="left")
    right = marked.sort("score", descending=True)["right"].fill_null(0).cum_sum()
    return 2 * right / (pl.int_range(1, len(right) + 1, eager=True) + len(gold))


def race(rows, tools, scratch, seed):
    source, target, links = (scratch / f"{name}.csv" for name in ("source", "target", "links"))
    *tables, gold = generate(rows, seed)
    for table, path in zip(tables, (source, target), strict=True):
        table.write_csv(path)
    for tool, command in tools.items():
        before = cpu_seconds()
        cost = measure(command(source, target, links))
        f1 = f1_by_threshold(pl.read_csv(links), gold)
        yield {
            "Rows a side": f"{rows:,}",
            "Tool": tool,
            "F1": f"{f1[-1]:.3f}",
            "F1, best threshold": f"{f1.max():.3f}",
            "Seconds": f"{cost.seconds:.1f}",
            "CPU seconds": f"{cpu_seconds() - before:.1f}",
            "Peak MiB": f"{cost.peak_mib:.0f}",
        }


def forced():
    def f1(data):
        links, gold = set(linkwright.link(data.source, data.target).pairs()), set(data.gold)
        return f"{2 * len(links & gold) / (len(links) + len(gold)):.3f}"

    for name in LEIPZIG_FILES:
        data = load_leipzig(name, data_folder("records") / name).disguised(0)
        with patch("linkwright.linkers.tables.linker.LARGE_PAIRS", 0):
            large = f1(data)
        yield {"Data": name, "F1, usual path": f1(data), "F1, large path": large}


def edges(seed):
    for sources, targets in (30_000, 30_000), (30_001, 30_001), (20, 199_000), (20, 201_000):
        source, target, gold = generate(targets, seed)
        gold = gold.join(source[:sources], left_on="source_id", right_on="id", how="semi")
        links = set(linkwright.link(source[:sources], target).pairs())
        right = len(links & set(gold.rows()))
        is_large = sources * targets > LARGE_PAIRS or sources + targets > LARGE_ROWS
        yield {
            "Rows": f"{sources:,} × {targets:,}",
            "Path": "large" if is_large else "usual",
            "Partners found": f"{right:,} of {len(gold):,}",
            "Recall": f"{right / len(gold):.3f}",
            "Precision": f"{right / max(len(links), 1):.3f}",
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-peer", action="store_true", help="leave Splink out")
    parser.add_argument("--real", action="store_true")
    parser.add_argument("--edges", action="store_true")
    options = parser.parse_args()
    if options.real or options.edges:
        print_table(list(forced() if options.real else edges(options.seed)))
        return
    tools = {"Linkwright": lambda a, b, output: [*LINKWRIGHT, "link", a, b, "-o", output]}
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        list(race(31_000, tools, scratch, options.seed))  # compiles the kernels, once for all
        if not options.no_peer:
            splink = peer_python("splink", SPLINK)
            tools["Splink"] = lambda *paths: [splink, SPLINK_SCRIPT, *paths]
        print_table([r for rows in options.rows for r in race(rows, tools, scratch, options.seed)])


if __name__ == "__main__":
    main()
