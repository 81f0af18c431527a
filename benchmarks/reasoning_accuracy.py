"""How well does the rule reasoner complete graphs?

    python benchmarks/reasoning_accuracy.py [--only NAME ...] [--split valid] [--budget 1]

Filtered ranks of heads and tails among all entities, with realistic ties. Exits with 1 if an MRR
on a test set is below its target.
"""

import argparse
import sys

from harness import data_folder, print_table

from linkwright.datasets.catalogue import dataset_named
from linkwright.datasets.completion import load_splits
from linkwright.datasets.storage import locate
from linkwright.eval.completion.ranks import evaluate_completion
from linkwright.reasoning import RuleReasoner

TARGETS = {"wn18rr": 0.47, "fb15k-237": 0.31, "codex-m": 0.30, "umls": 0.83, "kinship": 0.65}
SHOWN = ("MRR", "Hits@1", "Hits@10", "head MRR", "tail MRR")


def load(name):
    return load_splits(locate(dataset_named(name), data_folder("kg")))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", choices=TARGETS, default=list(TARGETS))
    parser.add_argument("--split", choices=("valid", "test"), default="test")
    parser.add_argument("--budget", type=float, default=1.0)
    options = parser.parse_args()
    rows, missed = [], False
    for name in options.only:
        data = load(name)
        scored, other = (data.test, data.valid)[:: 1 if options.split == "test" else -1]
        reasoner = RuleReasoner(budget=options.budget).fit(data.train)
        metrics = evaluate_completion(reasoner, scored, train=data.train, valid=other).metrics
        figures = {metric: f"{metrics[metric]:.3f}" for metric in SHOWN}
        rows.append({"Graph": name, "Rules": f"{len(reasoner.rules):,}", **figures})
        missed |= options.split == "test" and metrics["MRR"] < TARGETS[name]
    print_table(rows)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
