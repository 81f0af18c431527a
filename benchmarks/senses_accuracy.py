"""F1 of the sense linker on the standard all-words sets, against its targets.

The model was developed on SemEval-2007 and held-out SemCor documents. Exits with 1 if a preset
misses its target.
"""

import argparse
import sys

import numpy as np
from harness import data_folder, print_table

from linkwright.core.entities import Entities
from linkwright.datasets.senses import RaganatoDataset
from linkwright.linkers.senses import FirstSenseLinker
from linkwright.linkers.senses.default import SenseLinker
from linkwright.linkers.senses.model.profiles import fingerprints
from linkwright.linkers.senses.model.stored import SHIPPED, load_model

TARGETS = {"fast": 75.0, "accurate": 77.0}
PARTS = {"nouns": "n", "verbs": "v", "adjectives": "a", "adverbs": "r"}


def answers(linker, mentions, senses, gold):
    """Return whether each mention's link is right, and its probability."""
    links = {link.source_id: link for link in linker.link(mentions, senses)}
    chosen = [links[id_] for id_ in mentions.ids]
    right = np.array([(link.source_id, link.target_id) in gold for link in chosen])
    return right, np.array([link.probability for link in chosen], float)


def slices(mentions, gold, first, weights):
    sets = np.array([id_.partition(".")[0] for id_ in mentions.ids])
    pos = mentions.properties["pos"].to_numpy()
    ids, keys = zip(*gold, strict=True)
    trained = load_model("fast", weights).heads[""].arrays["use_keys"]
    seen = np.isin(mentions.ids, np.array(ids)[np.isin(fingerprints(keys), trained)])
    return {
        "all": np.ones(len(mentions), bool),
        **{name: sets == name for name in dict.fromkeys(sets) if len(set(sets)) == 5},
        **{name: pos == tag for name, tag in PARTS.items() if tag in pos},
        "first sense is right": first,
        "a rarer sense is right": ~first,
        "sense not in the training text": ~seen,
    }


def calibration(right, chances):
    bins = np.minimum(chances * 10, 9).astype(int)
    doubtful = np.argsort(chances, kind="stable")[: len(right) // 5]
    return {
        "mean probability": f"{chances.mean():.3f}",
        "calibration error": f"{np.abs(np.bincount(bins, chances - right)).sum() / len(right):.3f}",
        "errors in the least certain 20%": f"{(~right[doubtful]).sum() / (~right).sum():.1%}",
    }


def bare_table(mentions, wordnet):
    """Return the senses as a plain dictionary: no keys, counts, synonyms, examples or graph."""
    entries = sorted(set(zip(mentions.names, mentions.properties["pos"], strict=True)))
    senses = {sense.id: sense for entry in entries for sense in wordnet.senses(*entry)}
    # The full stop keeps the model from knowing a definition again.
    return Entities.of(
        type(s)(f"#{s.id}", s.labels[:1], f"{s.description}.", None, {"pos": s.properties["pos"]})
        for s in senses.values()
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", default="ALL", help="such as semeval2007")
    parser.add_argument("--presets", nargs="+", default=list(TARGETS), choices=list(TARGETS))
    parser.add_argument("--weights", default=SHIPPED, help="a folder of rebuilt weights")
    parser.add_argument("--bare", action="store_true", help="link to definitions and no more")
    options = parser.parse_args()

    folder = data_folder("wsd")
    archive = folder / "wordnet-3.0" / "wordnet-3.0-princeton.tar.xz"
    data = RaganatoDataset(folder / "raganato" / options.set, wordnet=archive)
    mentions, senses, gold = data.load()
    first, _ = answers(FirstSenseLinker(), mentions, senses, set(gold))
    parts = slices(mentions, gold, first, options.weights)
    if options.bare:
        senses, gold = bare_table(mentions, senses), [(id_, f"#{key}") for id_, key in gold]
    found = {
        preset: answers(SenseLinker(preset, weights=options.weights), mentions, senses, set(gold))
        for preset in options.presets
    }
    columns = {"first sense": first} | {preset: right for preset, (right, _) in found.items()}
    print_table(
        [
            {"": name, "words": f"{part.sum():,}"}
            | {label: f"{100 * right[part].mean():.1f}" for label, right in columns.items()}
            for name, part in parts.items()
        ]
    )
    print()
    print_table([{"preset": preset} | calibration(*each) for preset, each in found.items()])
    judged = options.set == "ALL" and not options.bare
    sys.exit(judged and any(100 * columns[name].mean() < TARGETS[name] for name in found))


if __name__ == "__main__":
    main()
