"""Fit the judges of `dedupe`, and print its figures with each family of data left out.

    python scripts/cluster_weights.py ../shared --table-fits FOLDER

FOLDER holds the table judge without each family, as `table_model/build.py` writes it. Each set's
pairs are judged without its own family, so these judges learn how far to trust that one on data
that it has not seen. Fit them again whenever it changes. Needs the `fit` extra.
"""

import argparse
import warnings
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
from cluster_model.sets import CLUSTER_SETS, MOST_ROWS, tables_to_fit
from judge_fitting import fit_judge, left_out, read_judges, write_judges
from scipy.sparse import coo_array

from linkwright.eval.clusters.scores import score_clusters
from linkwright.kernels.logistic import sigmoid
from linkwright.linkers import dedupe
from linkwright.linkers.dedupe import grouping
from linkwright.linkers.dedupe.job import Job
from linkwright.linkers.dedupe.options import DedupeOptions
from linkwright.linkers.dedupe.pairs import PairFinder, Survey
from linkwright.linkers.dedupe.reading import read_tables, stacked
from linkwright.linkers.dedupe.scoring import LONE_WORD, RowPairs
from linkwright.matching.clustering import Constraints
from linkwright.pipeline.judge import Judge, shipped_judges
from linkwright.sources.clusters.stack import Stack

JOINS_PER_WEIGHT, IMAGINED_JOINS, MOST_PAIRS = 700, 30, 40_000
ROUNDS = 3
EAGER = 0.35  # a threshold at which clustering also meets the joins that follow a wrong one

RISING = [
    *(f"{which} {name}" for which in ("mean", "best", "worst") for name in ("own", "agreement")),
    *(f"mean {name}" for name in ("chance", "shared partners", "name trigrams", "row trigrams")),
    *(f"best {name}" for name in ("name trigrams", "name spelling", "row trigrams", "row words")),
    *(
        f"{end} lead in {n}"
        for end in ("lesser", "greater")
        for n in ("own", "agreement", "row trigrams")
    ),
    *("pooled agreement", "pooled ratios", "compared share", "duplicated share"),
    *("likeness above the usual", "likeness above the larger's"),
]
JOIN_SIGNS = dict.fromkeys(RISING, 1) | {
    "pooled differences": -1,
    "steady differences": -1,
    "steadiest difference": -1,
    "steady but unseen": -1,
    "differences from the larger": -1,
    "own below the larger's": -1,
    "likeness below the smaller's": -1,
    "strongest conflict": -1,
    **{
        f"mean {kind}conflict": -1 for kind in ("", "name ", "person ", "date ", "person and date ")
    },
    "mean unlike cells": -1,
    "share of the smaller's pairs": 1,
    "mean namesakes": 0,
    "mean same name": 1,
    "mean vouched": 1,
    "mean conflicts": -1,
    "mean unlike facts": -1,
    "mean unlike namesakes": -1,
    "mean like facts": 1,
    "mean unusual differences": -1,
    "mean most unusual difference": -1,
    "mean only a person's name": -1,
    "mean name spelling": 1,
    f"mean {LONE_WORD}": -1,
    # Size must never speak for a join, or one wrong cluster would swallow the table.
    "smaller size": -1,
    "larger size": -1,
}
ROW_SIGNS = {
    "alone": {"best refused join": -1, "chances outside": -1, "duplicated share": -1},
    "member": {
        "weakest join": 1,
        "chance inside": 1,
        "compared share": 1,
        "best refused join": 0,
        "chances outside": -1,
        "size": 0,
    },
}


@dataclass(frozen=True)
class Example:
    """A table's judged pairs, and its share of the fit.

    Args:
        places: Which distinct row each row is.
        row_gold: Each row's gold cluster.
    """

    name: str
    family: str
    weight: float
    survey: Survey
    pairs: RowPairs
    places: np.ndarray
    row_gold: np.ndarray

    @property
    def gold(self):
        """Each distinct row's gold cluster."""
        return self.row_gold[np.unique(self.places, return_index=True)[1]]

    def lessons(self):
        return grouping.Lessons.learn(self.survey, Constraints())

    def cut_down(self):
        """Keep some whole clusters, in runs of like names, so that look-alikes stay together."""
        _, firsts, clusters = np.unique(self.gold, return_index=True, return_inverse=True)
        kept = (firsts[clusters] * 10 / len(clusters)) % 1 < MOST_PAIRS / max(len(self.pairs), 1)
        pairs, survey = self.pairs.take(kept[self.pairs.left] & kept[self.pairs.right]), self.survey
        if len(survey.queries) == survey.size:
            survey = replace(survey, queries=np.flatnonzero(kept), pairs=pairs)
        return replace(self, survey=survey, pairs=pairs)


class Recorder:
    """Passes for the judge of joins, and keeps some of those that it is asked about, labelled."""

    def __init__(self, gold):
        self.gold, self.seen = gold, []

    def weigh(self, judge, joins, state, places):
        features = joins.features(state, places)
        log_odds = judge.log_odds(features)
        bridges = state.bridges.take(places)
        label = true_share(state.labels, self.gold, bridges.left, bridges.right)
        stakes = np.sqrt(state.sizes[bridges.left] * state.sizes[bridges.right]).clip(None, 20)
        rows = pl.DataFrame({name: features[name].astype(np.float32) for name in features})
        self.seen.append(rows.with_columns(label=label, count=stakes, chance=sigmoid(log_odds)))
        return log_odds

    def sample(self, weight):
        """Return mostly doubtful joins, counted so that a table with few duplicates matters too."""
        rows = pl.concat(self.seen)
        label, count, chance = (rows[name].to_numpy() for name in ("label", "count", "chance"))
        interest = np.maximum(np.abs(label - chance), chance * (1 - chance)) + 0.02
        interest *= np.sqrt(count)
        rate = np.minimum(interest * JOINS_PER_WEIGHT * weight / interest.sum(), 1)
        kept = np.random.default_rng(0).random(len(rows)) < rate
        at_stake = count @ (label + chance) / 2 + IMAGINED_JOINS
        return rows.with_columns(count=count / rate / at_stake * weight).filter(kept)


def true_share(labels, gold, left, right):
    """Return the share of the pairs of rows between two clusters that are duplicates."""
    parts = coo_array((1 / np.bincount(labels)[labels], (labels, gold))).tocsr()
    return parts[left].multiply(parts[right]).sum(axis=1).clip(0, 1)


@contextmanager
def using(package, judges):
    """Let a package's shipped judges be these for a while."""
    with patch.dict(shipped_judges(package), judges):
        yield


def table_judge(folder, family):
    path = folder and Path(folder, f"{family}.json")
    return using("linkwright.linkers.tables", read_judges(path) if path and path.exists() else {})


def example_of(name, family, tables, gold, weight):
    ids = {f"table{n + 1}": table.columns[0] for n, table in enumerate(tables)}
    table = Job(stacked(read_tables(DedupeOptions(tables, id_column=ids)), Stack(), [])).table
    finder = PairFinder.of(table.rows, {}, whole=True)
    finder.search(np.arange(len(table)))
    pairs = finder.completed()
    return Example(name, family, weight, finder.survey, pairs, table.places, np.asarray(gold))


def examples_of(shared, table_fits):
    for name, family, *rest in tables_to_fit(shared):
        with table_judge(table_fits, family):
            yield example_of(name, family, *rest)


def as_table(examples, frames):
    """Put the examples' rows together."""
    parts = [
        frame.with_columns(family=pl.lit(e.family))
        for e, frame in zip(examples, frames, strict=True)
        if frame is not None and len(frame)
    ]
    return pl.concat(parts).with_columns(pl.col("count") / pl.col("count").mean())


def joins_met(example, judge):
    pairs = example.pairs
    recorder = Recorder(example.gold[np.union1d(pairs.left, pairs.right)])
    with using(dedupe.__name__, {"join": judge}):
        lessons = replace(example.lessons(), threshold=EAGER)
        with patch.object(grouping, "_weigh", recorder.weigh):
            grouping.group(pairs, lessons, Constraints())
    return recorder.sample(example.weight) if recorder.seen else None


def rows_placed(example, judge):
    with using(dedupe.__name__, {"join": judge}):
        found = grouping.group(example.pairs, example.lessons(), Constraints())
    if not len(found.rows):
        return None
    clusters = pl.DataFrame({"cluster": found.labels, "gold_cluster": example.gold[found.rows]})
    belongs = score_clusters(clusters).outcomes["belongs"].cast(float)
    rows = pl.DataFrame(found.membership()).with_columns(label=belongs)
    rows = rows.gather_every(len(rows) // MOST_ROWS + 1)
    return rows.with_columns(count=example.weight / len(rows))


def scores(example, judges):
    with using(dedupe.__name__, judges):
        labels, chances = grouping.group_all(example.pairs, example.lessons(), Constraints())
    found = {"cluster": labels[example.places], "probability": chances[example.places]}
    return score_clusters(pl.DataFrame({**found, "gold_cluster": example.row_gold})).metrics


def fitted(rows, signs, **more):
    return fit_judge(rows, rows["label"], signs, counts=rows["count"].to_numpy(), **more)


def fit_joins(rows):
    return fitted(rows, JOIN_SIGNS, trees=180, leaves=14, min_data_in_leaf=60, feature_fraction=0.5)


def fit_join_judges(examples):
    """Return the judge of joins without each family, and under "" with all.

    A judge is fitted to the joins that clustering meets under the one before it (Ross and others
    2011, "A reduction of imitation learning and structured prediction to no-regret online
    learning").
    """
    judge = Judge({"mean own": 0.4, "pooled agreement": 0.3, "mean same name": 2.0}, 1.0)
    rounds = []
    for number in range(ROUNDS):
        if rounds:
            judge = fit_joins(pl.concat(rounds).gather_every(number + 1))
        rounds.append(as_table(examples, [joins_met(example, judge) for example in examples]))
    joins = pl.concat([rounds[0].gather_every(3), *rounds[1:]])
    return left_out(joins["family"], lambda kept: {"join": fit_joins(joins.filter(kept))})


def fit_all(examples):
    """Add the rows' probabilities, fitted to clusters by judges that lack the rows' family."""
    judges = fit_join_judges(examples)
    rows = as_table(examples, [rows_placed(e, judges[e.family]["join"]) for e in examples])
    for family, own in judges.items():
        for name, signs in ROW_SIGNS.items():
            kept = (pl.col("family") != family) & ((pl.col("size") == 1) == (name == "alone"))
            own[name] = fitted(rows.filter(kept), signs, trees=50, leaves=5, min_data_in_leaf=100)
    return judges


def report(examples, judges):
    """Print each public set's figures, by judges that saw nothing of its family."""
    for example in examples:
        if example.name.removesuffix(", thinned") in CLUSTER_SETS:
            found = scores(example, judges[example.family])
            shown = (
                f"{k} {found[k]:.3f} " for k in ("precision", "recall", "f1", "calibration_error")
            )
            print(f"{example.name:24} without {example.family:9}", *shown, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--table-fits", type=Path, required=True)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    examples = list(examples_of(options.shared, options.table_fits))
    judges = fit_all([example.cut_down() for example in examples])
    write_judges(Path(dedupe.__file__).with_name("weights.json"), judges[""])
    report(examples, judges)


if __name__ == "__main__":
    main()
