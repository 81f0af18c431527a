"""Exhaustive ranking against the dense ways of doing it, on seeded float32 vectors.

    python benchmarks/ranking_exhaustive.py [cosine] [csls] [manhattan] [memory]

Linkwright's time runs from a linker that gives one vector per call to the finished report.
"""

import argparse
import statistics
import sys
import time

import numpy as np
from harness import measure, print_table

from linkwright.eval.links.evaluator import Evaluator
from linkwright.eval.links.exhaustive import rank_exhaustive

DIMENSIONS = 128
ROWS = ("cosine", "csls", "manhattan", "memory")


class Job:
    """A linker whose sources are noisy copies of its targets, and the ways to score it."""

    def __init__(self, size):
        random = np.random.default_rng(0)
        self.targets = random.standard_normal((size, DIMENSIONS), np.float32)
        self.sources = self.targets + 3 * random.standard_normal((size, DIMENSIONS), np.float32)
        self.source_ids, self.target_ids = ([f"{side}{i}" for i in range(size)] for side in "st")
        self.gold = list(zip(self.source_ids, self.target_ids, strict=True))
        self.source_embedding = dict(zip(self.source_ids, self.sources, strict=True)).get
        self.target_embedding = dict(zip(self.target_ids, self.targets, strict=True)).get

    def linkwright(self, **options):
        ranking = rank_exhaustive(self, self.source_ids, self.target_ids, **options)
        return Evaluator.evaluate_ranked(ranking, self.gold).metrics["MRR"]

    def bare_product(self):
        self.sources @ self.targets.T

    def dense_lists(self):
        sources, targets = (
            side / np.linalg.norm(side, axis=1, keepdims=True)
            for side in (self.sources, self.targets)
        )
        ids = self.target_ids
        lists = [[ids[j] for j in row] for row in np.argsort(-(sources @ targets.T), axis=1)]
        return statistics.fmean(1 / (row.index(t) + 1) for row, t in zip(lists, ids, strict=True))

    def cdist_argsort(self):
        from scipy.spatial.distance import cdist

        order = np.argsort(cdist(self.sources, self.targets, "cityblock"), axis=1)
        return np.mean(1 / (1 + (order == np.arange(len(order))[:, None]).argmax(axis=1)))


def timed(work, runs, clock):
    """Return the median seconds and the result. Work that is repeated is first warmed up."""
    seconds = []
    for _ in range(runs + (runs > 1)):
        start = clock()
        result = work()
        seconds.append(clock() - start)
    return statistics.median(seconds[-runs:]), result


def speed_rows(names, size, runs, clock):
    job = Job(size)
    # Each: Linkwright's options, then its baselines with their runs.
    bare = "bare product", job.bare_product, runs
    cases = {
        "cosine": ({}, [bare, ("dense, argsort, lists", job.dense_lists, 1)]),
        "csls": ({"csls_k": 10}, [bare]),
        "manhattan": ({"metric": "manhattan"}, [("cdist, argsort", job.cdist_argsort, 1)]),
    }
    for name in names:
        options, baselines = cases[name]
        ours, mrr = timed(lambda options=options: job.linkwright(**options), runs, clock)
        for baseline, work, repeats in baselines:
            theirs, their_mrr = timed(work, repeats, clock)
            if their_mrr is not None and abs(mrr - their_mrr) > 1e-4:
                sys.exit(f"error: {name} gives MRR {mrr}, but {baseline} gives {their_mrr}")
            ratio = (
                f"{ours / theirs:.2f}x its time"
                if ours > theirs
                else f"{theirs / ours:.1f}x faster"
            )
            yield {
                "ranking": f"{size:,} x {size:,} x {DIMENSIONS}, {name}",
                "seconds": f"{ours:.3f}",
                "baseline": baseline,
                "its seconds": f"{theirs:.3f}",
                "ratio": ratio,
            }


def memory_row(size):
    cost = measure([sys.executable, __file__, "--once", "--size", size])
    return {
        "ranking": f"{size:,} x {size:,} x {DIMENSIONS}, csls",
        "process seconds": f"{cost.seconds:.1f}",
        "peak MiB": f"{cost.peak_mib:.0f}",
        "of the dense matrix": f"{cost.peak_mib * 2**20 / (4 * size**2):.3f}",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=ROWS)
    parser.add_argument("--size", type=int, default=10_500)
    parser.add_argument("--memory-size", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine")
    parser.add_argument("--once", action="store_true", help="rank once with CSLS, and exit")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(unknown)}")
    if options.once:
        Job(options.size).linkwright(csls_k=10)
        return
    clock = time.process_time if options.cpu_time else time.perf_counter
    if names := [name for name in options.rows if name != "memory"]:
        print_table(list(speed_rows(names, options.size, options.runs, clock)))
    if "memory" in options.rows:
        print()
        print_table([memory_row(options.memory_size)])


if __name__ == "__main__":
    main()
