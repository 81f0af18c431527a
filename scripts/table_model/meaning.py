"""Fit what an encoder adds to the judge of a pair, and print its gain on the sets left out.

    python scripts/table_model/meaning.py ../shared

Run `build.py` first. Each set is judged by the fits that have not seen its family.
"""

import argparse
import warnings
from pathlib import Path

import build
import numpy as np
import sets
from judge_fitting import left_out, read_judges, write_judges

from linkwright import link
from linkwright.encoders import DEFAULT_ENCODER, TextEncoder
from linkwright.kernels.logistic import fit_logistic
from linkwright.linkers.tables.comparison import compare
from linkwright.linkers.tables.fitting import adapted
from linkwright.linkers.tables.linker import TableLinker
from linkwright.linkers.tables.meaning import Meanings
from linkwright.linkers.tables.model import JUDGES
from linkwright.pipeline.judge import Judge

# Small sets of names alone, as encoding takes long.
NAMES = (
    "hotel-rooms",
    "autofj/BasketballTeam",
    "patstat-lookup-110",
    "autojoin/fruits-1",
    "shopee-01",
)
MOST_ROWS = 600


def examples(tables, encoder):
    """Return each pair's likeness in meaning and in spelling, its log-odds, label and weight."""
    candidates, _ = TableLinker(encoder=encoder).prepare(tables.source, tables.target)
    nothing, pairs = np.zeros(len(candidates), bool), candidates.entity_pairs()
    comparison = compare(candidates, nothing)
    own = adapted(comparison, nothing, nothing).log_odds(comparison.measured)
    meanings = Meanings.of(comparison.views, encoder)
    meaning = meanings.features(candidates.sources, candidates.targets)["meaning"]
    right = [(source.id, target.id) in tables.gold for source, target in pairs]
    weights = np.full(len(pairs), 100 / len(tables.gold))
    spelling = comparison.measured.features["name trigrams"]
    rows = np.column_stack([meaning, spelling, own, right, weights])
    return rows[~np.isnan(meaning)]


def fitted(rows):
    """Weigh how much more alike names are in meaning than the judge would have guessed."""
    own, right, weights = rows[:, 2:].T
    found = fit_logistic(np.column_stack([rows[:, 0], own]), right, counts=weights, penalty=0.1)
    weight = float(found[1] / found[2])
    # The pairs in doubt gain nothing on average, so that only meaning moves them.
    doubt = weights / np.cosh(own / 2) ** 2
    return Judge(
        {"meaning": round(weight, 3)}, round(-weight * np.average(rows[:, 0], weights=doubt), 3)
    )


def f1(tables, **options):
    found = set(link(tables.source, tables.target, **options).pairs())
    return 2 * len(found & tables.gold) / (len(found) + len(tables.gold))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--fits", type=Path, default=Path("build/table-fits"))
    options, encoder = parser.parse_args(), TextEncoder(DEFAULT_ENCODER)
    warnings.simplefilter("ignore")
    chosen, parts = [], []
    for name in NAMES:
        whole = sets.read(options.shared / "data/tables" / name, name, name, sets.family_of(name))
        chosen.append(sets.part(whole, MOST_ROWS, "whole"))
        JUDGES.update(read_judges(options.fits / f"{whole.family}.json"))
        parts.append(examples(chosen[-1], encoder))
    families = np.repeat([tables.family for tables in chosen], list(map(len, parts)))
    judges = left_out(families, lambda kept: fitted(np.vstack(parts)[kept]))
    write_judges(build.SHIPPED, read_judges(build.SHIPPED) | {"meaning": judges[""]})
    for tables in chosen:
        JUDGES.update(read_judges(options.fits / f"{tables.family}.json"))
        JUDGES["meaning"] = judges[tables.family]
        print(
            f"{tables.name:24} F1 {f1(tables):.3f}  with encoder {f1(tables, encoder=encoder):.3f}"
        )


if __name__ == "__main__":
    main()
