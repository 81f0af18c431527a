"""Fit the judge of `linkers/graphs/weights.json`, and score each family with itself left out.

    LINKWRIGHT_DATA=../shared/data python scripts/graph_weights.py

The pairs of an alignment's last round are fitted by a logistic regression with fixed signs, on a
third of each set's sources, and on small regions of it. Those pairs' neighbours were matched by
the present weights, so the script is one step of an iteration.
"""

import json
import os
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from signed_fit import fit_signed

from linkwright.bench import run_named
from linkwright.bench.graphs import load_unseeded
from linkwright.datasets.catalogue import D_W, D_Y, DBLP_ACM, FR_EN, ZH_EN
from linkwright.datasets.graphs import load_dbp15k, load_openea
from linkwright.datasets.papers import load_papers_as_rdf
from linkwright.datasets.storage import locate
from linkwright.linkers import graphs
from linkwright.linkers.graphs.linker import GraphLinker, align_graphs
from linkwright.pipeline.judge import shipped_judges

JUDGES = shipped_judges(graphs.__name__)
AGAINST = "do not match", "broken rules", "differ", "are expected"
RIDGE, WORST_RIVALRY = 1.0, -3
REGIONS = (10, 20, 40) * 6 + (100, 300) * 2
SETS = {
    "openea-d-w": ("OpenEA", D_W, load_openea),
    "openea-d-y": ("OpenEA", D_Y, load_openea),
    "dbp15k-zh-en": ("DBP15K", ZH_EN, load_dbp15k),
    "dbp15k-fr-en-thinned": ("DBP15K", FR_EN, lambda f: load_unseeded(f).without_partners(0.3, 0)),
    "dblp-acm-rdf": ("papers", DBLP_ACM, lambda folder: load_papers_as_rdf(folder, 0)),
}


def loaded(name, folder):
    _, dataset, load = SETS[name]
    return load(locate(dataset, folder))


def regions(data):
    """Yield small parts of a set, in which a fifth of the sources have no partner."""
    part = data.region(2_000, 0)
    for seed, size in enumerate(REGIONS):
        small = part.region(size, seed).without_partners(0.2, seed)
        if small.seeds:
            yield replace(small, tuning_sources=frozenset(small.source.ids))


def last_round(data):
    """Return an alignment, and which of its pairs are right and may be learned from."""
    linker = GraphLinker()
    given, job = linker.prepare(data.source, data.target, known=data.seeds or None)
    aligned, _ = align_graphs(given, job, linker.evidence, None, linker.top_k, blocked=False)
    ids = np.array(aligned.left.ids)[aligned.rows], np.array(aligned.right.ids)[aligned.columns]
    gold = set(data.gold)
    right = np.array([pair in gold for pair in zip(*ids, strict=True)])
    judged = data.judged_sources or {source for source, _ in gold}
    tuning = np.isin(ids[0], sorted(judged & data.tuning_sources)) & ~aligned.competition.known
    return aligned, right, tuning


def examples(aligned, right, tuning):
    rivalry = np.maximum(aligned.log_odds - aligned.own_log_odds, WORST_RIVALRY)
    columns = aligned.features | {"right": right, "offset": rivalry}
    return {name: values[tuning] for name, values in columns.items()}


def fit(tables):
    """A weight of which these sets say nothing stays as it is."""
    present = JUDGES["nodes"].weights
    signs = {name: -1 if name.endswith(AGAINST) else 1 for name in present}
    columns = {
        name: np.concatenate([table.get(name, np.zeros(len(table["right"]))) for table in tables])
        for name in [*signs, "right", "offset"]
    }
    right, offsets = columns.pop("right"), columns.pop("offset")
    return fit_signed(columns, right, signs, np.ones(len(right)), offsets, RIDGE, present)


def main():
    folder = Path(os.environ["LINKWRIGHT_DATA"])
    tables = []
    for name, (family, *_) in SETS.items():
        data = loaded(name, folder)
        parts = [data, *(regions(data) if data.seeds else ())]
        tables += [(family, examples(*last_round(part))) for part in parts]
    stored = json.dumps({"nodes": fit([table for _, table in tables]).to_json()}, indent=1)
    print("| Dataset | Hits@1 or F1, family left out |\n|---|---|")
    for name, (family, *_) in SETS.items():
        judge = fit([table for other, table in tables if other != family])
        with patch.dict(JUDGES, nodes=judge):
            (result,) = run_named([name], ["graph"], data=folder)
        print(f"| {name} | {result.metrics.get('Hits@1', result.metrics.get('f1')):.3f} |")
    Path(graphs.__file__).with_name("weights.json").write_text(stored + "\n")


if __name__ == "__main__":
    main()
