"""Fit the shipped weights of sense alignment to MWSA's training files, or cross-validate on them.

python scripts/sense_alignment_weights.py
python scripts/sense_alignment_weights.py --folds 4 [LANGUAGE ...] [--encoder none]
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
    parser.add_argument("--folds", type=int, help="cross-validate, and write nothing")
    arguments = parser.parse_args()
    folder = locate(MWSA)
    if not arguments.folds:
        return rebuild(folder)
    linker = SenseAlignmentLinker(encoder=arguments.encoder)
    for language in arguments.languages:
        train = mwsa_file(folder, "train", LANGUAGES[language])
        found = evaluate_alignment(cross_validated(linker, train, arguments.folds), train).metrics
        print(language, *(f"{name} {found[name]:.3f}" for name in METRICS), flush=True)
    return None


if __name__ == "__main__":
    main()
