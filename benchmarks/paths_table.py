"""PR, LI and GI of the reasoner and two baselines, under disjoint and circular scores.

The training triples are dealt into two halves at random. The reasoner mines one. Rules mined on the
other score its paths; its own rules give the circular figure. All walk the whole training graph.
"""

import argparse
import warnings

from harness import data_folder, print_table

from linkwright.core.errors import LinkwrightWarning
from linkwright.datasets.catalogue import dataset_named
from linkwright.datasets.completion import load_splits
from linkwright.datasets.storage import locate
from linkwright.eval import intervals
from linkwright.eval.completion.path_baselines import RandomWalks, ShortestPaths
from linkwright.eval.completion.paths import evaluate_paths
from linkwright.formats.completion.path_files import StoredPaths
from linkwright.reasoning import RuleReasoner


def rows_of(name, sample, seed):
    """Score the three models on a random sample of one dataset's test triples."""
    data = load_splits(locate(dataset_named(name), data_folder("kg")))
    train = data.train.sample(fraction=1, shuffle=True, seed=seed)
    test = data.test.sample(min(sample, data.test.height), seed=seed)
    own, disjoint = (RuleReasoner(seed=seed).fit(train.gather_every(2, n)).rules for n in (0, 1))
    queries = test.select("head", "relation").unique().rows()
    models = {
        "reasoner": lambda: RuleReasoner.from_rules(own, train),
        "shortest path": lambda: ShortestPaths(train, seed=seed),
        "random walk": lambda: RandomWalks(train, seed=seed),
    }
    for label, make in models.items():
        model = make()
        paths = StoredPaths({query: model.generate_paths(*query) for query in queries})
        fair, circular = (
            evaluate_paths(paths, test, train=train, rules=rules) for rules in (disjoint, own)
        )
        ranges = intervals(fair)
        yield {
            "Data": name,
            "Model": label,
            **{m: figure(fair, m, ranges[m]) for m in ("PR", "LI", "GI")},
            **{f"{m}, reasoner's rules": figure(circular, m) for m in ("LI", "GI")},
            "Top paths unscored": f"{fair.counts['unscored_top_paths']}/{fair.counts['reached']}",
        }
    yield {
        "Data": name,
        "Model": "best paths",
        **{m: figure(fair, f"best {m}") for m in ("PR", "LI", "GI")},
        **{f"{m}, reasoner's rules": figure(circular, f"best {m}") for m in ("LI", "GI")},
        "Top paths unscored": "-",
    }


def figure(report, metric, interval=None):
    """Show a metric times 100."""
    text = f"{100 * report.metrics[metric]:.1f}"
    return f"{text} ({100 * interval[0]:.1f}, {100 * interval[1]:.1f})" if interval else text


def main():
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*", default=["fb15k-237", "codex-m"])
    parser.add_argument("--sample", type=int, default=500, help="test triples to draw")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    warnings.simplefilter("once", LinkwrightWarning)
    print_table([row for name in given.datasets for row in rows_of(name, given.sample, given.seed)])
    print("\nAll figures are times 100. In brackets: 95% intervals.")


if __name__ == "__main__":
    main()
