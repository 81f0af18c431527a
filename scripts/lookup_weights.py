"""Fit the lookup method's weights, or score them on the sources that the fit leaves out.

    python scripts/lookup_weights.py [--fit] [--sample N]

A quarter of each target is removed, so that some sources have no partner. `--fit` prints the
weights of linkers/tables/lookup/rows.py from a fixed third of the sources; the table scores the
other two. The data sets are read from $LINKWRIGHT_DATA.
"""

import argparse
import random
import runpy
from collections import defaultdict
from pathlib import Path
from string import ascii_lowercase
from zlib import crc32

import numpy as np
from scipy.optimize import minimize

from linkwright import Entities, Entity, link
from linkwright.datasets.mentions import MEDIC, load_ncbi
from linkwright.datasets.records import load_leipzig
from linkwright.datasets.storage import data_file
from linkwright.eval import Evaluator
from linkwright.formats import read_entities
from linkwright.linkers.tables.lookup.linker import LookupLinker
from linkwright.linkers.tables.lookup.listing import keys_of
from linkwright.linkers.tables.lookup.rows import JUDGE, RowIndex
from linkwright.sources.resolving import resolver

WEIGHTS = JUDGE.to_json()
HARNESS = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "harness.py"))
data_folder, print_table = HARNESS["data_folder"], HARNESS["print_table"]

# What fitting starts from and is drawn towards, set by hand.
PRIOR = {
    "intercept": -7.0,
    "same name": 3.0,
    "name trigrams": 4.0,
    "name words": 1.0,
    "name spelling": 2.0,
    "numbers clash": -1.5,
    "row trigrams": 3.0,
    "a code is shared": 3.0,
    "a code is missing": -1.5,
}
# Codes and numbers mark a row as a product, and products match at a lower likeness than papers.
# Fitted over both, a contradiction would therefore count in a pair's favour.
HELD = ("numbers clash", "a code is missing")
PENALTY = 0.004  # beside the sum of each set's mean loss


def part(side, keep):
    return side.take([row for row, id_ in enumerate(side.ids) if keep(crc32(id_.encode()))])


def thinned(target):
    return part(target, lambda code: code % 4)


def mistyped(name):
    """Drop, double or replace one letter, or swap two."""
    draw = random.Random(name)
    at = draw.choice([place for place, letter in enumerate(name) if letter.isalpha()])
    two = name[at : at + 2]
    edited = draw.choice([two[1:], two[0] + two, draw.choice(ascii_lowercase) + two[1:], two[::-1]])
    return name[:at] + edited + name[at + 2 :]


def disease_names():
    """Return NCBI Disease's distinct train and dev mentions, a thinned MEDIC, and the gold."""
    folder = data_folder("el/ncbi-disease")
    medic = read_entities(data_file(folder, MEDIC))
    # The corpus often gives an id that MEDIC lists only as an alternative.
    concept, gold = resolver(medic), defaultdict(set)
    for name, id_ in load_ncbi(folder, "train+dev")[1].select("mention", "target_id").rows():
        gold[name] |= {concept(id_)} - {None}
    names = Entities.of(Entity(name, [name]) for name in sorted(gold))
    return names, thinned(medic), gold


def mistyped_names():
    """Return a seventh of MEDIC's main names with a typo each, a thinned MEDIC, and the gold."""
    medic = read_entities(data_file(data_folder("el/ncbi-disease"), MEDIC))
    chosen = part(medic, lambda code: code % 7 == 0)
    typed = zip(chosen.ids, chosen.names, strict=True)
    names = Entities.of(Entity(id_, [mistyped(name)]) for id_, name in typed)
    return names, thinned(medic), {id_: {id_} for id_ in names.ids}


def problems():
    """Yield a name, a source, a thinned target, and each source's partners."""
    for name in ("abt_buy", "dblp_acm"):
        pair, gold = load_leipzig(name, data_folder(f"records/{name}")), defaultdict(set)
        for source, target in pair.gold:
            gold[source].add(target)
        target = thinned(pair.target)
        yield f"{name}, rows", pair.source, target, gold
        yield f"{name}, names", Entities(pair.source.table.select("id", "labels")), target, gold
    yield "NCBI names, MEDIC as a table", *disease_names()
    yield "MEDIC's names with a typo, as a table", *mistyped_names()


def examples(source, target, gold):
    """Yield each source's features, what its properties add, and which candidates are right."""
    linker = LookupLinker(top_k=1000)
    found, index = linker.link(source, target).candidates, RowIndex(linker.listing(target))
    names = [[key for key in keys_of(labels) if key] for labels in source.table["labels"]]
    for place, likeness in enumerate(index.compare(source, names)):
        pairs = slice(*found.offsets[place : place + 2])
        if len(rows := found.targets[pairs]) and likeness.names:
            right = [target.ids[row] in gold[source.ids[place]] for row in rows]
            features = np.column_stack([np.ones(len(rows)), index.features(likeness, rows)[0]])
            yield features, found.scores[pairs] - features @ list(WEIGHTS.values()), np.array(right)


def misfit(found):
    """Return the mean loss of a conditional logit with "none of them" as one more choice."""
    features, rest, right = map(np.concatenate, zip(*found, strict=True))
    owners = np.repeat(np.arange(len(found)), [len(each[1]) for each in found])
    alone = np.bincount(owners, right) == 0

    def loss(weights):
        odds = np.exp(features @ weights + rest)
        total, wanted = 1 + np.bincount(owners, odds), alone + np.bincount(owners, odds * right)
        slope = features.T @ (odds / total[owners] - odds * right / wanted[owners])
        return np.log(total / wanted).mean(), slope / len(found)

    return loss


def fit():
    """Fit the weights to every set's tuning third. Each set counts the same."""
    losses = [
        misfit(list(examples(part(source, lambda code: code % 3 == 0), target, gold)))
        for _, source, target, gold in problems()
    ]
    prior = np.array([PRIOR[name] for name in WEIGHTS])

    def loss(weights):
        values, slopes = zip(*(each(weights) for each in losses), strict=True)
        away = weights - prior
        return sum(values) + PENALTY * away @ away / 2, sum(slopes) + PENALTY * away

    bounds = [(PRIOR[name],) * 2 if name in HELD else (None, None) for name in WEIGHTS]
    weights = minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=bounds).x
    print_table([{"Term": n, "Weight": f"{w:.1f}"} for n, w in zip(WEIGHTS, weights, strict=True)])


def score(name, source, target, gold, sample, method):
    source = part(source, lambda code: code % 3)
    source = source.take(source.neutral_order("sample")[:sample])
    best = link(source, target, method=method, min_probability=0)
    chance = np.array([each.probability for each in best])
    right = np.array([each.target_id in gold[each.source_id] for each in best])
    possible = sum(bool(gold[id_] & target.positions.keys()) for id_ in source.ids)
    pairs = [(id_, partner) for id_ in source.ids for partner in gold[id_]]
    error = Evaluator.evaluate_pairs(best, pairs).metrics["calibration_error"]
    return {
        "Data": name,
        "Sources": len(source),
        "Partner first": f"{right.sum() / possible:.3f}",
        "F1 at 0.5": f"{2 * right[chance >= 0.5].sum() / ((chance >= 0.5).sum() + possible):.3f}",
        "Precision over 0.9": f"{right[chance > 0.9].mean():.3f}",
        "Recall over 0.9": f"{right[chance > 0.9].sum() / possible:.3f}",
        "Calibration error": f"{error:.3f}",
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--sample", type=int, help="score only so many sources of each set")
    given = parser.parse_args()
    if given.fit:
        fit()
    else:
        rows = [score(*problem, given.sample, LookupLinker()) for problem in problems()]
        # Given a vocabulary and not a table, the method finds names as the mention linker does.
        name = "NCBI names, MEDIC as a vocabulary"
        print_table([*rows, score(name, *disease_names(), given.sample, "lookup")])
