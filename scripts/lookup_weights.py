"""Fit the weights with which a record's candidates share their probability, and score them.

    python scripts/lookup_weights.py [--fits FOLDER] [--fit] [--sample N]

A quarter of each target is removed, so that some sources have no partner. FOLDER has the left-out
fits of scripts/table_model/build.py: each set is then judged by the one without its family. The
table leaves that family out of these weights too. `--fit` writes those fitted on all.
The data sets are read from $LINKWRIGHT_DATA.
"""

import argparse
import random
import runpy
import tempfile
from collections import defaultdict
from pathlib import Path
from string import ascii_lowercase
from zlib import crc32

import numpy as np
from judge_fitting import read_judges, write_judges
from scipy.optimize import minimize
from table_model import generated

from linkwright import Entities, Entity, link
from linkwright.datasets.mentions import MEDIC, load_ncbi
from linkwright.datasets.records import load_leipzig
from linkwright.datasets.storage import data_file
from linkwright.eval import Evaluator
from linkwright.formats import read_entities, read_links
from linkwright.linkers.tables.lookup import linker as lookup
from linkwright.linkers.tables.lookup.linker import LookupLinker
from linkwright.linkers.tables.model import JUDGES
from linkwright.pipeline.judge import Judge
from linkwright.sources.resolving import resolver

HARNESS = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "harness.py"))
data_folder, print_table = HARNESS["data_folder"], HARNESS["print_table"]

WEIGHTS = Path(lookup.__file__).with_name("weights.json")
# Sets of `tables/` beside the usual ones, by family.
MORE = {
    "autofj/Museum": "names",
    "hotel-rooms": "names",
    "patstat-lookup": "firms",
    "chicago-dfss-purple": "places",
    "oaei-restaurants": "places",
    "historical-lookup": "people",
    "musicbrainz-01": "media",
}
FITTED_SOURCES = 200
# The last says only whether any candidate is right, and not which.
FEATURES = "own", "properties", "slip", "lead"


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
    """Yield a name, a family, a source, a thinned target, and each source's partners."""
    for name, family in (("abt_buy", "products"), ("dblp_acm", "papers")):
        pair, gold = load_leipzig(name, data_folder(f"records/{name}")), defaultdict(set)
        for source, target in pair.gold:
            gold[source].add(target)
        target = thinned(pair.target)
        yield f"{name}, rows", family, pair.source, target, gold
        yield (
            f"{name}, names",
            family,
            Entities(pair.source.table.select("id", "labels")),
            target,
            gold,
        )
    yield "NCBI names, MEDIC as a table", "diseases", *disease_names()
    yield "MEDIC's names with a typo, as a table", "diseases", *mistyped_names()
    for name, family in MORE.items():
        yield name, family, *read_set(data_folder(f"tables/{name}"))


def read_set(folder):
    gold = defaultdict(set)
    for source, target in read_links(folder / "gold.csv").select("source_id", "target_id").rows():
        gold[source].add(target)
    source, target = (read_entities(folder / f"{side}.csv") for side in "ab")
    return source, thinned(target), gold


def generated_examples():
    """Return examples of look-alikes, which the public sets lack."""
    with tempfile.TemporaryDirectory() as folder:
        generated.write(folder, seed=1)
        sets = sorted(Path(folder).glob("*-[1-2]"))
        return [each for path in sets for each in examples(*read_set(path))]


def examples(source, target, gold):
    """Return the candidates' features, and which are right, for some of a third of the sources."""
    source = part(source, lambda code: code % 3 == 0)
    source = source.take(source.neutral_order("sample")[:FITTED_SOURCES])
    found = LookupLinker().judged(source, target)
    judged = found.details["conflict"].is_not_nan().to_numpy()
    features = found.details.select(*FEATURES).to_numpy()
    return [
        (features[a:b], np.array([target.ids[row] in gold[id_] for row in found.targets[a:b]]))
        for id_, a, b in zip(source.ids, found.offsets, found.offsets[1:], strict=False)
        if a < b and judged[a]
    ]


def fit(found):
    """Fit a nested logit: whether any candidate is right, and if so which."""
    best = np.array([features[0] for features, _ in found])
    partnered = np.array([right.any() for _, right in found])
    choices = [each for each in found if each[1].any()]
    features, right = map(np.concatenate, zip(*choices, strict=True))
    owners = np.repeat(np.arange(len(choices)), [len(each[1]) for each in choices])

    def any_loss(weights):
        odds = best @ weights[1:] + weights[0]
        return np.mean(np.logaddexp(0, odds) - partnered * odds)

    def share_loss(weights):
        odds = np.exp(features[:, :-1] @ weights)
        return np.log(np.bincount(owners, odds) / np.bincount(owners, odds * right)).mean()

    bounds = [(0, None)] * len(FEATURES)
    intercept, *any_ = minimize(any_loss, [0, 1, 0, 0, 0], bounds=[(None, None), *bounds]).x.round(
        2
    )
    # The sets have few namesakes, among whom a property's likelihood ratio must count in full.
    share = minimize(share_loss, [1, 1, 0], bounds=[(0, None), (1, None), (0, None)]).x.round(2)
    return {
        "any": Judge(dict(zip(FEATURES, any_, strict=True)), intercept),
        "share": Judge(dict(zip(FEATURES[:-1], share, strict=True))),
    }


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
    parser.add_argument("--fits", type=Path)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--sample", type=int, help="score only so many sources of each set")
    given = parser.parse_args()
    sets, shipped = list(problems()), dict(JUDGES)

    def leave_out(family):
        path = given.fits and given.fits / f"{family}.json"
        JUDGES.update(read_judges(path) if path and path.is_file() else shipped)

    found, rows = defaultdict(list, generated=generated_examples()), []
    for _, family, *problem in sets:
        leave_out(family)
        found[family] += examples(*problem)
    if given.fit:
        write_judges(WEIGHTS, fit([each for own in found.values() for each in own]))
    for name, family, *problem in sets:
        leave_out(family)
        others = [each for other, own in found.items() if other != family for each in own]
        lookup.JUDGES.update(fit(others))
        rows.append(score(name, *problem, given.sample, LookupLinker()))
    # Given a vocabulary and not a table, the method finds names as the mention linker does.
    name = "NCBI names, MEDIC as a vocabulary"
    print_table([*rows, score(name, *disease_names(), given.sample, "lookup")])
