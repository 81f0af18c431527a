"""Scoring ranked lists against ranx, each from the same Python lists to Hits@k and MRR.

    python benchmarks/ranking_queries.py

ranx is warmed up first, so its compilation is not counted. Both sides' conversion is.
"""

import argparse
import sys
import time
import warnings

import numpy as np
import ranx
from harness import print_table
from ranking_exhaustive import timed

from linkwright.eval.links.evaluator import Evaluator

NAMES = {"Hits@1": "hit_rate@1", "Hits@5": "hit_rate@5", "Hits@10": "hit_rate@10", "MRR": "mrr"}


def queries(count, depth):
    """Return rankings, and one answer for each, of which a fifth were not retrieved."""
    random = np.random.default_rng(0)
    pool = [f"t{i}" for i in range(count + 2 * depth)]
    starts = random.integers(count, size=count).tolist()
    places = random.integers(depth + depth // 4, size=count).tolist()
    ranked = [(f"q{i}", pool[start : start + depth]) for i, start in enumerate(starts)]
    return ranked, [(ranked[i][0], pool[starts[i] + place]) for i, place in enumerate(places)]


def with_linkwright(ranked, gold):
    return Evaluator.evaluate_ranked(ranked, gold).metrics


def with_ranx(ranked, gold):
    qrels = ranx.Qrels({source: {target: 1} for source, target in gold})
    run = ranx.Run({s: {t: 1 / place for place, t in enumerate(ts, 1)} for s, ts in ranked})
    scores = ranx.evaluate(qrels, run, list(NAMES.values()))
    return {ours: scores[theirs] for ours, theirs in NAMES.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queries", type=int, default=100_000)
    parser.add_argument("--depth", type=int, default=10, help="targets in each ranking")
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine")
    options = parser.parse_args()
    clock = time.process_time if options.cpu_time else time.perf_counter
    warnings.filterwarnings("ignore", message=".*unsafe cast")
    data = queries(options.queries, options.depth)
    ours, our_scores = timed(lambda: with_linkwright(*data), 5, clock)
    theirs, their_scores = timed(lambda: with_ranx(*data), 2, clock)
    if any(abs(our_scores[name] - their_scores[name]) > 1e-9 for name in NAMES):
        sys.exit(f"error: Linkwright gives {our_scores}, but ranx gives {their_scores}")
    row = {
        "queries": f"{options.queries:,} of {options.depth} targets",
        "seconds": f"{ours:.3f}",
        "warm ranx": f"{theirs:.3f}",
        "ratio": f"{theirs / ours:.1f}x faster",
    }
    print_table([row])


if __name__ == "__main__":
    main()
