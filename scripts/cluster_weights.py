"""Fit the judges of `dedupe`, and print its figures with each family of data left out.

    python scripts/cluster_weights.py ../shared --table-fits FOLDER

FOLDER holds the table judge without each family, as `table_model/build.py` writes it. Each set's
pairs are judged without its own family, so these judges learn how far to trust that one on data
that it has not seen. Fit them again whenever it changes. Needs the `fit` extra.
"""

import argparse
import runpy
import tempfile
import warnings
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
from judge_fitting import fit_judge, left_out, read_judges, write_judges
from scipy.sparse import coo_array
from table_model import generated

from linkwright.eval.clusters.scores import score_clusters
from linkwright.linkers import dedupe
from linkwright.linkers.dedupe import grouping
from linkwright.linkers.dedupe.job import Job
from linkwright.linkers.dedupe.options import DedupeOptions
from linkwright.linkers.dedupe.pairs import PairFinder, Survey
from linkwright.linkers.dedupe.reading import read_tables, stacked
from linkwright.linkers.dedupe.scoring import LONE_WORD, RowScorer
from linkwright.matching.clustering import Constraints, components
from linkwright.pipeline.judge import Judge, shipped_judges
from linkwright.sources.clusters.stack import Stack

CLUSTER_SETS = {
    "fake-1000": "people",
    "historical-50k": "people",
    "chicago": "places",
    "geo-all": "places",
    "patstat": "firms",
    "musicbrainz-all": "media",
    "shopee-all": "products",
}
# Pairs of tables that are stacked into one. Those with the rows of a set above are not.
TABLE_SETS = {
    "tables/oaei-restaurants": "places",
    "tables/imdb-tmdb": "media",
    "tables/transactions": "payments",
    "tables/hotel-rooms": "names",
    "tables/autofj": "names",
}
GENERATED = "generated"
# People who share homes, from other seeds than the benchmark's: rows, and the share of copies kept.
SYNTHETIC = Path(__file__).parents[1] / "benchmarks/synthetic/tables.py"
HOUSEHOLDS = [(rows, share) for rows in (60, 400, 1_500) for share in (0, 0.15, 1)]
MOST_ROWS, JOINS_PER_ROUND = 2_000, 4_000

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
    "strongest conflict": -1,
    **{
        f"mean {kind}conflict": -1 for kind in ("", "name ", "person ", "date ", "person and date ")
    },
    "mean unlike cells": -1,
    "share of the smaller's pairs": 1,
    "mean namesakes": -1,
    "mean name spelling": 1,
    f"mean {LONE_WORD}": -1,
    "names of people": 0,
    "names of organisations": 0,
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
    """A table's judged pairs, each distinct row's gold cluster, and its share of the fit."""

    name: str
    family: str
    survey: Survey
    gold: np.ndarray
    weight: float


class Recorder:
    """Passes for the judge of joins, and keeps some of those that it is asked about, labelled."""

    def __init__(self, example, judge):
        self.example, self.judge, self.seen = example, judge, []
        pairs = example.survey.pairs
        self.gold = example.gold[np.union1d(pairs.left, pairs.right)]

    def weigh(self, _, joins, state, places):
        features = joins.features(state, places)
        log_odds = self.judge.log_odds(features)
        rate = min(1, JOINS_PER_ROUND / len(state.sizes) / 4) * np.where(
            np.abs(log_odds) > 4, 0.15, 1
        )
        kept = np.random.default_rng(len(self.seen)).random(len(places)) < rate
        bridges = state.bridges.take(places[kept])
        label = true_share(state.labels, self.gold, bridges.left, bridges.right)
        stakes = np.sqrt(state.sizes[bridges.left] * state.sizes[bridges.right]).clip(None, 40)
        rows = pl.DataFrame({name: features[name][kept].astype(np.float32) for name in features})
        self.seen.append(rows.with_columns(label=label, count=stakes / rate[kept]))
        return log_odds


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


def read(path):
    return pl.read_csv(path, infer_schema=False)


def surveyed(tables, gold):
    """Return the judged pairs of frames, and the gold cluster of each distinct row."""
    options = DedupeOptions(
        tables, id_column={f"table{n + 1}": t.columns[0] for n, t in enumerate(tables)}
    )
    job = Job(stacked(read_tables(options), Stack(), []))
    finder = PairFinder(job.table, RowScorer(job.table, {}), whole=True)
    finder.search(np.arange(len(job.table)))
    return finder.survey(), np.asarray(gold)[job.table.firsts]


def some_clusters(gold, rows, random):
    """Mark whole clusters, of about this many rows together."""
    return random.random(gold.max() + 1)[gold] < rows / len(gold)


def thinned(gold, random):
    """Mark one row of each cluster and a few more, as most tables have few duplicates."""
    order = random.permutation(len(gold))
    kept = random.random(len(gold)) < 0.12 * (gold.max() + 1) / len(gold)
    kept[order[np.unique(gold[order], return_index=True)[1]]] = True
    return kept


def tables_to_fit(shared, scratch):
    """Yield the name, family, frames, gold clusters and weight of each table."""
    random = np.random.default_rng(0)
    for name, family in CLUSTER_SETS.items():
        table, gold = (
            read(shared / "data/clusters" / name / f"{n}.csv") for n in ("table", "clusters")
        )
        gold = table.join(gold, "id", maintain_order="left")["cluster"].rank("dense").to_numpy() - 1
        yield name, family, [table], gold, 3
        few = thinned(gold, random)
        few &= some_clusters(gold, MOST_ROWS * len(gold) / few.sum(), random)
        yield f"{name}, thinned", family, [table.filter(few)], gold[few], 1
        for rows in 25, 200:
            if (
                few := some_clusters(gold, rows, random) & (random.random(len(gold)) < 0.7)
            ).sum() > 2:
                yield f"{name}, {rows} rows", family, [table.filter(few)], gold[few], 0.1
    households = runpy.run_path(str(SYNTHETIC))["with_duplicates"]
    for seed, (rows, share) in enumerate(HOUSEHOLDS, 100):
        table, gold = households(rows, seed)
        kept = gold["gold_cluster"].is_first_distinct().to_numpy() | (random.random(rows) < share)
        table = (
            table.drop(["email", "birth_date", "city", "postcode"][seed % 4]) if seed % 3 else table
        )
        yield (
            f"households {seed}",
            "people",
            [table.filter(kept)],
            gold["gold_cluster"].to_numpy()[kept],
            1,
        )
    generated.write(scratch)
    places = {shared / "data" / name: family for name, family in TABLE_SETS.items()}
    for place, family in (places | {scratch: GENERATED}).items():
        folders = sorted(path.parent for path in place.rglob("gold.csv"))
        folders = folders[:: 4 if family == GENERATED else 6]
        for folder in folders:
            a, b, links = (read(folder / f"{name}.csv") for name in ("a", "b", "gold"))
            ends = [
                t[:, 0].to_frame("id").with_row_index(offset=n) for t, n in ((a, 0), (b, len(a)))
            ]
            pairs = [
                links[:, n].replace_strict(e["id"], e["index"]).to_numpy()
                for n, e in enumerate(ends)
            ]
            gold = components(len(a) + len(b), *pairs)
            kept = some_clusters(gold, MOST_ROWS, random)
            frames = [a.filter(kept[: len(a)]), b.filter(kept[len(a) :])]
            weight = (9 if family == GENERATED else 1) / len(folders)
            yield (
                folder.name,
                folder.name.partition("-")[0] if family == GENERATED else family,
                frames,
                gold[kept],
                weight,
            )


def examples_of(shared, table_fits):
    with tempfile.TemporaryDirectory() as scratch:
        for name, family, tables, gold, weight in tables_to_fit(shared, Path(scratch)):
            # The shipped judge is readier to pair housemates than one that has seen no people.
            with table_judge(table_fits, "" if name.startswith("households") else family):
                yield Example(name, family, *surveyed(tables, gold), weight)


def as_table(examples, frames):
    """Put the examples' rows together, each example with its own share of the weight."""
    parts = [
        frame.with_columns(
            pl.col("count") / pl.col("count").sum() * e.weight, family=pl.lit(e.family)
        )
        for e, frame in zip(examples, frames, strict=True)
        if frame is not None and len(frame)
    ]
    return pl.concat(parts).with_columns(pl.col("count") / pl.col("count").mean())


def joins_met(example, judge):
    recorder = Recorder(example, judge)
    with patch.object(grouping, "_weigh", recorder.weigh):
        grouping.group(example.survey, Constraints(), 0.35, judge)
    return pl.concat(recorder.seen) if recorder.seen else None


def rows_placed(example, judge):
    found = grouping.group(example.survey, Constraints(), None, judge)
    size = example.survey.size
    scored = score_clusters(
        pl.DataFrame({"cluster": found.labels(size), "gold_cluster": example.gold})
    )
    places = np.full(size, -1)
    places[found.rows] = np.arange(len(found.rows))
    rows = pl.DataFrame({name: values[places] for name, values in found.membership().items()})
    rows = rows.with_columns(label=scored.outcomes["belongs"].cast(float), count=1.0)
    return rows.gather_every(size // MOST_ROWS + 1)


def fitted(rows, signs, **more):
    return fit_judge(rows, rows["label"], signs, counts=rows["count"].to_numpy(), **more)


def fit_joins(rows):
    return fitted(
        rows, JOIN_SIGNS, trees=150, leaves=12, min_data_in_leaf=200, feature_fraction=0.5
    )


def fit_all(examples):
    """Return the judges without each family, and under "" with all.

    A judge is fitted to the joins that clustering meets under the one before it (Ross and others
    2011, "A reduction of imitation learning and structured prediction to no-regret online
    learning"). Rows' probabilities are fitted to the clusters of judges with and without their
    family, as a user's table may be of either kind.
    """
    judge = Judge({"mean own": 0.5, "pooled agreement": 0.3}, 1.0)
    first = as_table(examples, [joins_met(example, judge) for example in examples])
    judge = fit_joins(first.gather_every(3))
    joins = as_table(examples, [joins_met(example, judge) for example in examples])
    joins = pl.concat([first.gather_every(5), joins.gather_every(2)])
    judges = left_out(joins["family"], lambda kept: {"join": fit_joins(joins.filter(kept))})
    rows = as_table(examples, [rows_placed(e, judges[e.family]["join"]) for e in examples])
    seen = as_table(examples, [rows_placed(e, judges[""]["join"]) for e in examples])
    rows = pl.concat([rows, seen])
    for family, own in judges.items():
        for name, signs in ROW_SIGNS.items():
            kept = (pl.col("family") != family) & ((pl.col("size") == 1) == (name == "alone"))
            own[name] = fitted(rows.filter(kept), signs, trees=50, leaves=5, min_data_in_leaf=100)
    return judges


def report(shared, table_fits, judges):
    """Print `check.py`'s figures for each set, by judges that saw nothing of its family."""
    check = runpy.run_path(str(shared / "check.py"))
    for name, family in CLUSTER_SETS.items():
        with table_judge(table_fits, family), using(dedupe.__name__, judges[family]):
            figures = check["clusters"](shared / "data/clusters" / name)
        print(f"{name:16} without {family:9}", *(f"{k} {v:.3f} " for k, v in figures.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--table-fits", type=Path, required=True)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    judges = fit_all(list(examples_of(options.shared, options.table_fits)))
    write_judges(Path(dedupe.__file__).with_name("weights.json"), judges[""])
    report(options.shared, options.table_fits, judges)


if __name__ == "__main__":
    main()
