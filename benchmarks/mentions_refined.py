"""ReFinED on NCBI Disease against all of MEDIC, before and after a short training.

    python benchmarks/mentions_refined.py [--train 1000] [--held-out 300]

Both samples are drawn with seed 0: one from the train split, the other from dev.
"""

import argparse
import tempfile

import numpy as np
import polars as pl
from harness import data_folder, print_table

from linkwright import GreedyMatcher, ReFinEDLinker, link
from linkwright.datasets.mentions import MEDIC, load_ncbi
from linkwright.datasets.storage import data_file
from linkwright.eval.annotated.linked_mentions import score_mentions
from linkwright.formats import read_entities
from linkwright.train import train

ENCODER, MAX_LENGTH = "sentence-transformers/all-MiniLM-L6-v2", 48


def sample(folder, split, count):
    mentions, gold = load_ncbi(folder, split)
    some = mentions.take(np.sort(np.random.default_rng(0).permutation(len(mentions))[:count]))
    return some, gold.filter(pl.col("source_id").is_in(some.ids))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", type=int, default=1000)
    parser.add_argument("--held-out", type=int, default=300)
    args = parser.parse_args()
    folder = data_folder("el") / "ncbi-disease"
    medic = read_entities(data_file(folder, MEDIC))
    examples, known = sample(folder, "train", args.train)
    mentions, gold = sample(folder, "dev", args.held_out)

    def row(name, linker):
        best = link(mentions, medic, method=linker).rematch(GreedyMatcher())
        scores = score_mentions(best, gold, medic).metrics
        figures = {
            "Accuracy@1": scores["accuracy"],
            "Candidate recall": scores["candidate_recall"],
        }
        return {"Linker": name} | {key: f"{value:.3f}" for key, value in figures.items()}

    untrained = ReFinEDLinker(model_name_or_path=ENCODER, max_length=MAX_LENGTH)
    table = [row("refined, untrained", untrained)]
    with tempfile.TemporaryDirectory() as output:
        options = {"encoder": ENCODER, "max_length": MAX_LENGTH, "num_epochs": 1}
        linker = train(examples, medic, known, output, "refined", **options)
        table.append(row("refined, trained", linker))
    print_table(table)


if __name__ == "__main__":
    main()
