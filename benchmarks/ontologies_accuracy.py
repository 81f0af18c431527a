"""F1 of the default ontology aligner on OAEI Anatomy and Conference, against its targets.

Neither track has a development split. The weights are fitted on a third of Anatomy's sources and on
every third Conference pair, so the rest is shown beside the whole. Exits with 1 if the defaults
miss a target.
"""

import argparse
import sys
import time

from harness import data_folder, print_table

from linkwright.datasets.catalogue import ANATOMY, CONFERENCE
from linkwright.datasets.ontologies import load_anatomy, load_conference
from linkwright.datasets.storage import locate
from linkwright.linkers.ontologies.linker import OntologyLinker

TARGETS = {"anatomy": 0.89, "conference": 0.70}


def load(seed):
    """Return each track's disguised pairs of ontologies, each with the sources to tune on."""
    anatomy = load_anatomy(locate(ANATOMY, data_folder(""))).disguised(seed)
    pairs = load_conference(locate(CONFERENCE, data_folder(""))).values()
    conference = [data.disguised(seed) for data in pairs]
    return {
        "anatomy": [(anatomy, anatomy.tuning_sources)],
        "conference": [
            (data, frozenset(() if place % 3 else data.source.ids))
            for place, data in enumerate(conference)
        ],
    }


def scores(found, gold):
    right = len(found & gold)
    return right / max(len(found), 1), right / len(gold), 2 * right / (len(found) + len(gold))


def measure(linker, track):
    found, gold, seconds = set(), set(), 0.0
    for place, (data, tuning) in enumerate(track):
        start = time.perf_counter()
        pairs = linker.link(data.source, data.target).pairs()
        seconds += time.perf_counter() - start
        found |= {(source in tuning, place, source, target) for source, target in pairs}
        gold |= {(source in tuning, place, source, target) for source, target in data.gold}
    figures = dict(zip(("precision", "recall", "F1"), scores(found, gold), strict=True))
    for name, tuned in ("F1, tuning third", True), ("F1, the rest", False):
        parts = ({link for link in links if link[0] == tuned} for links in (found, gold))
        figures[name] = scores(*parts)[2]
    return figures | {"seconds": seconds}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="draws the disguise")
    parser.add_argument("--encoder", help="add rows with this encoder")
    options = parser.parse_args()
    linkers = {"default": OntologyLinker(), "names only": OntologyLinker(evidence="names")}
    if options.encoder:
        linkers["with encoder"] = OntologyLinker(encoder=options.encoder)
    table, missed = [], False
    for name, track in load(options.seed).items():
        for setting, linker in linkers.items():
            figures = measure(linker, track)
            missed |= setting == "default" and figures["F1"] < TARGETS[name]
            shown = {key: f"{value:.3f}" for key, value in figures.items()}
            table.append({"track": name, "setting": setting, **shown})
    print_table(table)
    sys.exit(missed)


if __name__ == "__main__":
    main()
