"""Accuracy, time and memory of the default graph and ontology aligners, against their targets.

Hits@1 is that of `match="ranked"` against the whole other graph less the seeds. "Easier" links
again with both sides limited to the seeds and the test links, as papers do. "Nearest" is the plain
cosine of the aligner's embeddings against the whole pool. Exits with 1 if a target is missed.
"""

import argparse
import statistics
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from harness import LINKWRIGHT, data_folder, measure, print_table

import linkwright
from linkwright.bench import run_named
from linkwright.bench.catalogue import BENCHMARKS
from linkwright.bench.graphs import load_unseeded, ranked_case
from linkwright.datasets.graphs import load_dbp15k, load_openea
from linkwright.datasets.storage import locate
from linkwright.eval import Evaluator, rank_exhaustive
from linkwright.linkers.graphs.linker import GraphLinker

PRODUCT_ROWS, PRODUCT_WIDTH = 15_000, 1_024
MOST_PRODUCTS, MOST_GB = 6, 2


def folder_of(name):
    return locate(BENCHMARKS[name].dataset, data_folder(""))


def figure(what, value, least=None, most=None):
    target = f">= {least}" if least else f"<= {most}" if most else ""
    met = (least or 0) <= value <= (most or np.inf)
    verdict = ("yes" if met else "NO") if target else ""
    return {"figure": what, "value": f"{value:.4f}", "target": target, "met": verdict}


def ranked(data):
    case = ranked_case(data)
    problem = case.problem
    links = linkwright.link(problem.source, problem.target, method="graph", **problem.options)
    return case.score(links).metrics


def limited(data):
    """Keep the entities of the seeds and the test links, and the whole graphs."""
    source, target = (
        side.take(sorted(side.positions[id_] for id_ in set(ids)))
        for side, ids in zip(
            (data.source, data.target), zip(*data.seeds, *data.test, strict=True), strict=True
        )
    )
    return replace(data, source=source, target=target)


def nearest(data):
    linker = GraphLinker()
    linker.fit(data.source, data.target, data.seeds or None)
    taken = {target for _, target in data.seeds}
    pool = [id_ for id_ in data.target.ids if id_ not in taken]
    ranking = rank_exhaustive(linker, [source for source, _ in data.test], pool)
    return Evaluator.evaluate_ranked(ranking, data.test).metrics


def hits(load, least, least_easier, name, options):
    data = load(folder_of(name)).disguised(options.seed)
    start = time.perf_counter()
    whole = ranked(data)
    yield figure("seconds to link and score", time.perf_counter() - start)
    yield figure("Hits@1", whole["Hits@1"], least)
    yield from (figure(metric, whole[metric]) for metric in ("Hits@10", "MRR"))
    if not options.quick:
        yield figure("Hits@1, easier", ranked(limited(data))["Hits@1"], least_easier)
        yield figure("Hits@1, nearest", nearest(data)["Hits@1"])


def decided(method, least, name, options):
    (result,) = run_named([name], [method], data=data_folder(""), seed=options.seed)
    if result.error:
        sys.exit(f"error: {name}: {result.error}")
    yield figure("seconds to link and score", result.seconds)
    for metric, value in result.metrics.items():
        yield figure(metric, value, least.get(metric))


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


def cost(_name, _options):
    """The default command on D-W's published files, from start to exit."""
    folder = folder_of("openea-d-w")
    sides = folder / "triples_1", folder / "triples_2"
    known = folder / "721_5fold" / "1" / "train_links"
    with tempfile.TemporaryDirectory() as scratch:
        run = measure([*LINKWRIGHT, "link", *sides, "--known", known, "-o", Path(scratch, "l.tsv")])
    product = product_seconds()
    yield figure("seconds, whole process", run.seconds)
    yield figure("seconds, one dense product", product)
    yield figure("ratio", run.seconds / product, most=MOST_PRODUCTS)
    yield figure("peak GB", run.peak_mib * 2**20 / 1e9, most=MOST_GB)


ROWS = {
    "openea-d-w": partial(hits, load_openea, 0.73, None),
    "openea-d-y": partial(hits, load_openea, 0.83, None),
    "dbp15k-zh-en": partial(hits, load_dbp15k, 0.78, 0.81),
    "dbp15k-zh-en-names": partial(hits, load_unseeded, 0.93, None),
    "dbp15k-fr-en-names": partial(hits, load_unseeded, 0.99, None),
    "dbp15k-fr-en-thinned": partial(decided, "graph", {"precision": 0.95, "recall": 0.90}),
    "dblp-acm-rdf": partial(decided, "graph", {"f1": 0.97}),
    "anatomy": partial(decided, "ontology", {"f1": 0.89}),
    "conference": partial(decided, "ontology", {"f1": 0.70}),
    "cost": cost,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"of {', '.join(ROWS)} (default: all)")
    parser.add_argument("--seed", type=int, default=0, help="draws the disguise")
    parser.add_argument("--quick", action="store_true", help="leave out easier and nearest")
    options = parser.parse_args()
    if unknown := [name for name in options.rows if name not in ROWS]:
        parser.error(f"unknown rows: {', '.join(unknown)}")
    table = []
    for name in options.rows or ROWS:
        for found in ROWS[name](name, options):
            print(f"{name}: {found['figure']} {found['value']}", file=sys.stderr)
            table.append({"row": name, **found})
    print_table(table)
    sys.exit(any(row["met"] == "NO" for row in table))


if __name__ == "__main__":
    main()
