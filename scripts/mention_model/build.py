"""Fit the judges of `linkers/mentions/weights.json`, and score each family without its own sets.

    python scripts/mention_model/build.py [--no-scores]

It needs the public data sets, with `check.py` beside them, and the `fit` and `torch` extras.
"""

import argparse
import os
import runpy
import sys
from collections import defaultdict
from functools import partial
from itertools import compress
from pathlib import Path

import polars as pl

sys.path.append(str(Path(__file__).resolve().parents[1]))

import priors
from corpora import corpora
from judge_fitting import left_out, write_judges
from labelled import Examples

from linkwright.linkers import mentions
from linkwright.linkers.mentions.fitting import fit_weights, leading
from linkwright.linkers.mentions.model import MentionModel
from linkwright.pipeline.judge import Judge, shipped_judges

DATA = Path(os.environ.get("LINKWRIGHT_DATA", Path(__file__).resolve().parents[3] / "shared/data"))
MODES = {"meaning": "auto", "wording": "none"}
SCORED = {"craft": ["craft"], "esco": ["esco", "melo"]}
# The weight of an example whose concept is hidden, which shows what "none of these" looks like.
HIDDEN = 0.15
CONFIDENCE_PENALTY, FINDING_PENALTY = 2.0, 4.0


def starting_model(mode):
    column = list(MODES).index(mode)
    ranking = Judge({name: row[column] for name, row in priors.RANKING.items()})
    return MentionModel(ranking, Judge.from_json(priors.CONFIDENCE))


def fit_model(tables, start):
    """Fit the ranking, and then the confidence in what it puts first."""
    pairs = pl.concat(tables, how="diagonal_relaxed")
    model = fit_weights(pairs, start, {name: row[2] for name, row in priors.RANKING.items()})
    pairs = pairs.with_columns(score=model.score(pairs))
    hidden = pairs.filter(pl.col("right").any().over("unit"), ~pl.col("right")).with_columns(
        unit="hidden " + pl.col("unit"), times=pl.col("times") * HIDDEN
    )
    best = leading(
        pl.concat([pairs, hidden]).sort("unit", "score", descending=[False, True]), model
    )
    confidence = _refitted(start.confidence, best, CONFIDENCE_PENALTY)
    return MentionModel(model.ranking, confidence)


def fit_finding(sets):
    spans = pl.concat(each.spans for each in sets if each.spans is not None)
    return _refitted(Judge.from_json(priors.FINDING), spans, FINDING_PENALTY)


def _refitted(judge, rows, penalty):
    """Fit each weight, and leave at 0 one that would take the other sign than its start."""
    names = list(judge.weights)
    while True:
        features = {name: rows[name].to_numpy() for name in names}
        fitted = judge.refitted(features, rows["right"], counts=rows["times"], penalty=penalty)
        names = [name for name in names if fitted.weights[name] * judge.weights[name] >= 0]
        if len(names) == len(features):
            return fitted


def fit_all(examples):
    """Return the judges by name, for each family that is left out and under "" for none."""
    fits = defaultdict(dict)
    for mode, sets in examples.items():
        start = starting_model(mode)
        first = {each.name: each.pairs(start) for each in sets}
        scored = [each for each in sets if each.family in SCORED]
        fit = partial(_fit_mode, mode, sets, first, scored)
        for family, judges in left_out([each.family for each in scored], fit).items():
            fits[family] |= judges
    return fits


def _fit_mode(mode, sets, first, scored, kept):
    sets = [each for each in sets if each not in compress(scored, ~kept)]
    start = starting_model(mode)
    model = fit_model([first[each.name] for each in sets], start)
    # New weights choose other winning aliases.
    model = fit_model([each.pairs(model) for each in sets], start)
    judges = {f"ranking by {mode}": model.ranking, f"confidence by {mode}": model.confidence}
    if mode == "meaning":
        judges["finding"] = fit_finding(sets)
    return {name: _rounded(judge) for name, judge in judges.items()}


def _rounded(judge):
    return Judge.from_json({name: round(value, 3) for name, value in judge.to_json().items()})


def print_scores(fits):
    check, rows = runpy.run_path(str(DATA.parent / "check.py")), []
    for family, names in SCORED.items():
        shipped_judges(mentions.__name__).update(fits[family])
        print(f"\nWithout the family {family}")
        found = check["run"]("vocabularies", names)
        rows += [row for name, row in found.items() if name != "mean"]
    print("\nMean of all sets:", *(f"{k} {v:.3f} " for k, v in check["averaged"](rows).items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--no-scores", action="store_true", help="only fit and write")
    arguments = parser.parse_args()
    sets = list(corpora(DATA))
    examples = {mode: [Examples(each, encoder) for each in sets] for mode, encoder in MODES.items()}
    fits = fit_all(examples)
    write_judges(Path(mentions.__file__).with_name("weights.json"), fits[""])
    if not arguments.no_scores:
        print_scores(fits)


if __name__ == "__main__":
    main()
