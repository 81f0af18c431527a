"""Sense alignment on MWSA: test scores, cross-validation, and the shipped weights.

python benchmarks/sense_alignment.py [LANGUAGE ...] [--encoder none] [--folds 4]
python benchmarks/sense_alignment.py --rebuild
"""

import argparse
import json
from pathlib import Path
from zlib import crc32

import polars as pl

from linkwright.datasets.catalogue import MWSA
from linkwright.datasets.sense_pairs import LANGUAGES, mwsa_file
from linkwright.datasets.storage import locate
from linkwright.encoders import TextEncoder
from linkwright.eval.links.sense_alignment import evaluate_alignment
from linkwright.formats.lexical.sense_pairs import read_pairs
from linkwright.linkers.sense_alignment import model
from linkwright.linkers.sense_alignment.answers import Answers
from linkwright.linkers.sense_alignment.encoders import usual_encoder
from linkwright.linkers.sense_alignment.linker import SenseAlignmentLinker

# english_nuig is left out, so that its score with no labels owes nothing to its labels.
WORDING_SETS = ["english_kd", *(stem for stem in LANGUAGES.values() if stem != "english_nuig")]
MEANING_SETS = ["english_kd", "german", "italian", "portuguese"]
METRICS = ("precision", "recall", "f1", "accuracy")


def rebuild(folder):
    """Fit the shipped weights to training files."""
    stored = {"format_version": 1}
    for name, stems in ("wording", WORDING_SETS), ("meaning", MEANING_SETS):
        lessons = []
        for stem in stems:
            path = mwsa_file(folder, "train", stem)
            pairs, (candidates, _) = read_pairs(path), SenseAlignmentLinker().prepare(path, path)
            encode = TextEncoder(usual_encoder(pairs["source"])).encode
            comparison = model.Comparison.of(candidates, encode if name == "meaning" else None)
            lessons.append((comparison, Answers.among(pairs, candidates)))
        stored[name] = model.SensePairModel({}).taught(lessons).weights
    path = Path(model.__file__).with_name("weights.json")
    path.write_text(json.dumps(stored, indent=1) + "\n", encoding="utf-8")


def cross_validated(linker, train, folds):
    """Link each fold of the headwords after learning from the others."""
    pairs = read_pairs(train).select("source_id", "target_id", "relation", "lemma")
    fold_of = pl.Series([crc32(lemma.encode()) % folds for lemma in pairs["lemma"]])
    return pl.concat(
        linker.link(train, train, known=pairs.filter(fold_of != fold))
        .to_frame()
        .join(pairs.filter(fold_of == fold), on="source_id", how="semi")
        for fold in range(folds)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("languages", nargs="*", default=list(LANGUAGES))
    parser.add_argument("--encoder", default="auto")
    parser.add_argument("--folds", type=int, help="score the training files, not the test files")
    parser.add_argument("--rebuild", action="store_true", help="fit the shipped weights")
    arguments = parser.parse_args()
    folder = locate(MWSA)
    if arguments.rebuild:
        return rebuild(folder)
    linker = SenseAlignmentLinker(encoder=arguments.encoder)
    print("| Language | P | R | F | Accuracy | F, no labels | Accuracy, no labels |")
    print("|---|" + "---:|" * 6)
    for language in arguments.languages:
        train = mwsa_file(folder, "train", LANGUAGES[language])
        if arguments.folds:
            test, links = train, cross_validated(linker, train, arguments.folds)
        else:
            test = mwsa_file(folder, "reference_data", LANGUAGES[language])
            links = linker.link(test, test, known=train)
        trained = evaluate_alignment(links, test).metrics
        untrained = evaluate_alignment(linker.link(test, test), test).metrics
        figures = [*(trained[name] for name in METRICS), untrained["f1"], untrained["accuracy"]]
        print(f"| {language.title()} |", " | ".join(f"{x:.3f}" for x in figures), "|", flush=True)
    return None


if __name__ == "__main__":
    main()
