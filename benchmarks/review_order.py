"""Errors fixed by 100 decisions in the review's order and in random orders, with the gold as judge.

An error is a wrong link or a missing one. A decision settles one source: it accepts, picks the
right target or says "no match".
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from harness import data_folder, print_table

from linkwright.datasets.catalogue import ANATOMY
from linkwright.datasets.ontologies import load_anatomy
from linkwright.datasets.records import load_leipzig
from linkwright.datasets.storage import locate
from linkwright.review import Review

DECISIONS, RANDOM_ORDERS = 100, 200


def decide(review, source, partners):
    if not partners:
        review.no_match(source)
    for place, target in enumerate(partners):
        review.accept(source, target, also=place > 0)
    for candidate in review.item(source)["candidates"]:
        if candidate["linked"] and candidate["id"] not in partners:
            review.reject(source, candidate["id"])


def measure(data, seed):
    gold, partners = set(data.gold), defaultdict(list)
    for source, target in data.gold:
        partners[source].append(target)
    with (
        tempfile.TemporaryDirectory() as folder,
        Review(data.source, data.target, Path(folder, "review.db")) as review,
    ):

        def errors():
            return set(review.links().pairs()) ^ gold

        before, queue = errors(), review.queue(len(data.source))
        random = np.random.default_rng(seed)

        def at_random(pool):
            # A decision fixes all the errors of its source and no others, as is checked below.
            draws = (set(random.choice(pool, DECISIONS, False)) for _ in range(RANDOM_ORDERS))
            return np.mean([sum(source in drawn for source, _ in before) for drawn in draws])

        for _ in range(DECISIONS):
            [source] = review.queue(1)
            decide(review, source, partners[source])
        after = errors()
        assert after == {pair for pair in before if pair[0] not in queue[:DECISIONS]}
        review.relink()
        return {
            "Errors": len(before),
            "Queue": len(queue),
            "Fixed, our order": len(before) - len(after),
            "Fixed, random in the queue": at_random(queue),
            "Fixed, random sources": at_random(data.source.ids),
            "Fixed, our order and a relink": len(before) - len(errors()),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5, help="how many thinnings of Abt-Buy")
    seeds = range(100, 100 + parser.parse_args().seeds)
    products = load_leipzig("abt_buy", data_folder("records") / "abt_buy")
    anatomy = load_anatomy(locate(ANATOMY, data_folder("")))
    runs = {
        "Abt-Buy, thinned": [measure(products.thinned(s).disguised(s), s) for s in seeds],
        "Anatomy": [measure(anatomy.disguised(0), 0)],
    }
    rows = []
    for name, found in runs.items():
        means = {key: f"{np.mean([run[key] for run in found]):.1f}" for key in found[0]}
        ratios = [run["Fixed, our order"] / run["Fixed, random in the queue"] for run in found]
        summary = {"Ratio": f"{np.mean(ratios):.2f}", "Lowest ratio": f"{min(ratios):.2f}"}
        rows.append({"Data": name, **means, **summary})
    print_table(rows)


if __name__ == "__main__":
    main()
