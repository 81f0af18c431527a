"""Fit the judges of `linkers/ontologies/weights.json` on the tuning thirds, and print them.

It is a ridge logistic regression in which each weight has a fixed sign. The evidence from
neighbours and rivals depends on the weights, so the fit is repeated.
"""

import argparse
import json

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from linkwright.datasets.catalogue import ANATOMY, CONFERENCE
from linkwright.datasets.ontologies import load_anatomy, load_conference
from linkwright.datasets.storage import locate
from linkwright.linkers import ontologies
from linkwright.linkers.ontologies.alignment import Alignment
from linkwright.linkers.ontologies.linker import OntologyLinker
from linkwright.linkers.ontologies.rounds import score_in_rounds
from linkwright.pipeline.judge import Judge, shipped_judges

AGAINST = ("base", "property", "other", "behind", "same single word")
HELD = ("definition", "shared values")
# Conference has few links to tune on, and would be drowned.
TRACK_WEIGHTS = {"anatomy": 1, "conference": 3}
ROUNDS, RIDGE, WORST_RIVALRY = 4, 0.25, -3


def load(seed):
    """Return each track's disguised pairs of ontologies, each with the sources to tune on."""
    anatomy = load_anatomy(locate(ANATOMY)).disguised(seed)
    pairs = load_conference(locate(CONFERENCE)).values()
    conference = [data.disguised(seed) for data in pairs]
    return {
        "anatomy": [(anatomy, anatomy.tuning_sources)],
        "conference": [
            (data, frozenset(() if place % 3 else data.source.ids))
            for place, data in enumerate(conference)
        ],
    }


def examples(linker, data, tuning, names, weight):
    given, job = linker.prepare(data.source, data.target)
    encode = linker.encoder and linker.encoder.encode
    alignment = Alignment(given.source, given.target, linker.evidence, encode)
    scored = score_in_rounds(alignment, given, (job.known_sources, job.known_targets), linker.top_k)
    found, gold = scored.candidates, set(data.gold)
    pairs = [
        (found.source.ids[i], found.target.ids[j])
        for i, j in zip(found.sources, found.targets, strict=True)
    ]
    rivalry = scored.competition.compete(scored.log_odds, 1) - scored.log_odds
    features = scored.features | {"base": np.ones(len(pairs))}
    columns = [pair in gold for pair in pairs], np.maximum(rivalry, WORST_RIVALRY)
    rows = np.column_stack([*columns, [weight] * len(pairs), *(features[name] for name in names)])
    return rows[[source in tuning for source, _ in pairs]]


def fit(rows, names):
    (right, rivalry, weight), features = rows[:, :3].T, rows[:, 3:]
    ridge = RIDGE * np.array([name != "base" for name in names])

    def loss(values):
        odds = features @ values + rivalry
        total = weight @ (np.logaddexp(0, odds) - right * odds) + ridge @ values**2
        return total, features.T @ (weight * (expit(odds) - right)) + 2 * ridge * values

    bounds = [(None, 0) if name.startswith(AGAINST) else (0, None) for name in names]
    return minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds).x


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", help="fit the table for use with an encoder")
    encoder = parser.parse_args().encoder
    judges, kind = shipped_judges(ontologies.__name__), "meaning" if encoder else "wording"
    table = judges[kind].to_json("base")
    linker, tracks, names = (
        OntologyLinker(encoder=encoder),
        load(0),
        [n for n in table if n not in HELD],
    )
    for _ in range(ROUNDS):
        rows = [
            examples(linker, data, tuning, names, TRACK_WEIGHTS[name])
            for name, track in tracks.items()
            for data, tuning in track
            if tuning
        ]
        for name, value in zip(names, fit(np.vstack(rows), names), strict=True):
            table[name] = round((table[name] + value) / 2, 1)
        judges[kind] = Judge.from_json(table, "base")
    print(json.dumps(judges[kind].to_json(), indent=1))


if __name__ == "__main__":
    main()
