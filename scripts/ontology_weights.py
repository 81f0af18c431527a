"""Fit the judges of `linkers/ontologies/weights.json`, and score each track with itself left out.

    LINKWRIGHT_DATA=../shared/data python scripts/ontology_weights.py [JUDGE ...] [--rounds 2]

A judge is a ridge logistic regression in which each weight has a fixed sign. The evidence from
neighbours and rivals depends on the weights, so the fit is repeated.
"""

import argparse
import json
import os
import warnings
from pathlib import Path
from unittest.mock import patch

import numpy as np
from ontology_pairs import oaei_pairs, sampled_pairs, translated_pairs
from scipy.sparse import csr_array
from signed_fit import fit_signed

from linkwright import LinkwrightWarning, link
from linkwright.encoders import DEFAULT_ENCODER
from linkwright.encoders.multilingual import MULTILINGUAL_ENCODER
from linkwright.linkers import ontologies
from linkwright.linkers.graphs.languages import unshared_languages
from linkwright.linkers.ontologies.linker import OntologyLinker
from linkwright.linkers.ontologies.rounds import score_in_rounds
from linkwright.linkers.ontologies.subsumption import Classes, subsumptions
from linkwright.pipeline.judge import shipped_judges


def signs(favouring, against):
    return dict.fromkeys(favouring.split(", "), 1) | dict.fromkeys(against.split(", "), -1)


WORDING = signs(
    "name, same name, same preferred name, spelling, by the thesaurus, related synonym, "
    "name in context, said in context, same differentia, only qualified name, "
    "qualified by a term, closest for both, name ahead, like names under linked ancestors, "
    "linked descendants, linked subclasses, linked domains, linked ranges, linked ends, "
    "spelling ahead, linked properties, definition, shared values, likeness",
    "same single word, one word by the thesaurus, by a shared synonym, broad or narrow synonym, "
    "names conflict, number on one side, other languages differ, behind, one leaf, "
    "property with ends, property of the same name, other ancestors, other descendants, "
    "other domains, other ranges, other properties, qualified name",
)
MEANING = signs(
    "meaning, close meaning, closest meaning for both, meaning ahead, paraphrase", "meaning behind"
)
BROADER = dict.fromkeys(
    [
        *("name ends in the other", "preferred names", "share of the name"),
        *("parent is linked", "both under linked classes", "scoped synonym"),
    ],
    1,
)
ENCODERS = {"wording": "none", "meaning": DEFAULT_ENCODER, "translation": MULTILINGUAL_ENCODER}
JUDGES = shipped_judges(ontologies.__name__)
RIDGE, WORST_RIVALRY = 0.1, -3
# Where the tracks say little, as on cross-references and scopes, a weight stays near this.
PRIOR = {"definition": 4, "shared values": 6, "related synonym": 4, "broad or narrow synonym": -5}
# Conference has nearly all the properties, and dh all the languages, but both have few links.
# Samples are many, and too much alike.
SAY = {"conference": 4.0, "dh": 3.0, "sampled": 0.25}


def judged(pair, rows, columns, source, target):
    """Return whether each pair is right, and whether the reference settles that."""
    ids = [(source.ids[i], target.ids[j]) for i, j in zip(rows, columns, strict=True)]
    ours, theirs = ({link[end] for link in pair.gold} for end in (0, 1))
    settled = [not pair.partial or one in ours or other in theirs for one, other in ids]
    return np.array([each in pair.gold for each in ids], bool), np.array(settled, bool)


def examples(pair, kind, judge):
    linker = OntologyLinker(encoder=ENCODERS[kind])
    given, job = linker.prepare(pair.source, pair.target)
    alignment, _ = linker.compare(given.source, given.target)
    scored = score_in_rounds(alignment, judge, given, job, linker.top_k)
    found = scored.candidates
    right, settled = judged(pair, found.sources, found.targets, found.source, found.target)
    rivalry = scored.competition.compete(scored.log_odds, 1) - scored.log_odds - scored.held_back
    columns = scored.features | {"right": right, "offset": np.maximum(rivalry, WORST_RIVALRY)}
    kept = settled & alignment.named(found.sources, found.targets)
    return {name: values[kept] for name, values in columns.items()}


def subsumption_examples(pair):
    found = link(pair.source, pair.target, method="ontology", encoder="none")
    linked = found.candidates.keep(found.chosen)
    shape = len(pair.source), len(pair.target)
    links = csr_array((linked.probabilities, (linked.sources, linked.targets)), shape)
    rows, columns, features = subsumptions(Classes.of(pair.source), Classes.of(pair.target), links)
    ends = zip(rows, columns, strict=True)
    right = np.array([pair.target.ids[j] in pair.ancestors[pair.source.ids[i]] for i, j in ends])
    kept = np.diff(links.indptr)[rows] == 0
    columns = features | {"right": right, "offset": np.zeros(len(rows))}
    return {name: values[kept] for name, values in columns.items()}


def fit(pairs, tables, signs, prior, without=None):
    kept = [(p, table) for p, table in zip(pairs, tables, strict=True) if p.track != without]
    counts = [np.full(len(t["right"]), SAY.get(p.track, 1.0)) for p, t in kept]
    columns = {
        name: np.concatenate([t.get(name, np.zeros(len(t["right"]))) for _, t in kept])
        for name in [*signs, "right", "offset"]
    }
    right, offsets = columns.pop("right"), columns.pop("offset")
    return fit_signed(columns, right, signs, np.concatenate(counts), offsets, RIDGE, prior)


def fit_in_rounds(kind, pairs, rounds, without=None):
    """Return the judge, and a function that fits it again without one track."""
    wanted, prior, judge = WORDING, PRIOR, JUDGES[kind]
    if kind != "wording":
        wanted = WORDING | MEANING
    for _ in range(rounds):
        tables = [examples(pair, kind, judge) for pair in pairs]
        if kind == "translation":  # thesauri have no properties, so those weights carry over
            prior = PRIOR | JUDGES["meaning"].weights
        judge = fit(pairs, tables, wanted, prior)
    return judge, lambda track: fit(pairs, tables, wanted, prior, track)


def f1(pairs):
    """Return the F1 of the defaults: over all links for Conference, and else the pairs' mean."""
    counts = []
    for pair, encoder in pairs:
        found = link(pair.source, pair.target, encoder=encoder)
        found = found.candidates.keep(found.chosen)
        right, settled = judged(pair, found.sources, found.targets, pair.source, pair.target)
        counts.append((2 * right.sum(), settled.sum() + len(pair.gold)))
    twice_right, total = np.array(counts).T
    if pairs[0][0].track == "conference":
        return f"{twice_right.sum() / total.sum():.3f}"
    each = twice_right / total
    return f"{each.mean():.3f}" + f" ({', '.join(f'{x:.3f}' for x in each)})" * (len(each) > 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("judges", nargs="*", default=[*ENCODERS, "broader"])
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--check", action="store_true", help="score only, and write nothing")
    options = parser.parse_args()
    warnings.simplefilter("ignore", LinkwrightWarning)
    data = Path(os.environ["LINKWRIGHT_DATA"])
    real, sampled = list(oaei_pairs(data)), list(sampled_pairs(data))
    across = [pair for pair in real if unshared_languages(pair.source, pair.target)]
    within = [pair for pair in real if not unshared_languages(pair.source, pair.target)]
    training = {
        "wording": real + sampled,
        "meaning": [pair for pair in within if pair.track != "dh"] + sampled[::2],
        "translation": across + list(translated_pairs(data)),
    }
    refits, fitted = {}, {}
    for kind in options.judges:
        if kind == "broader":
            tables = [subsumption_examples(pair) for pair in sampled]
            fitted[kind] = fit(sampled, tables, BROADER, {})
        else:
            fitted[kind], refits[kind] = fit_in_rounds(kind, training[kind], options.rounds)
        if not options.check:
            JUDGES[kind] = fitted[kind]
    if not options.check:
        stored = json.dumps({name: judge.to_json() for name, judge in JUDGES.items()}, indent=1)
        Path(ontologies.__file__).with_name("weights.json").write_text(stored + "\n")
    if "wording" in refits:
        print("| Track | F1, track left out | F1, as shipped |\n|---|---|---|")
        for track in dict.fromkeys(pair.track for pair in real):
            own = [(pair, None) for pair in real if pair.track == track]
            with patch.dict(JUDGES, wording=refits["wording"](track)):
                left_out = f1(own)
            print(f"| {track} | {left_out} | {f1(own)} |", flush=True)


if __name__ == "__main__":
    main()
