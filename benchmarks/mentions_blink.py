"""BLINK at its defaults on NCBI Disease against all of MEDIC, before and after training.

    python benchmarks/mentions_blink.py [--output FOLDER]

It trains on the train split, a tenth of whose documents choose the epoch and the stages' weights,
and is scored on the dev split. With `--output`, the model is kept, and a killed run goes on.
"""

import argparse
import tempfile
import time

from harness import data_folder, print_table

from linkwright import BlinkLinker, GreedyMatcher
from linkwright.datasets.mentions import MEDIC, data_file, load_ncbi
from linkwright.eval.annotated.linked_mentions import score_mentions
from linkwright.formats import read_entities
from linkwright.train import train


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", help="the folder for the model")
    options = parser.parse_args()
    folder = data_folder("el") / "ncbi-disease"
    medic = read_entities(data_file(folder, MEDIC))
    examples, known = load_ncbi(folder, "train")
    mentions, gold = load_ncbi(folder, "dev")

    def row(name, linker):
        def scores(links):
            return score_mentions(links, gold, medic).metrics

        candidates, job = linker.prepare(mentions, medic)
        first = scores(GreedyMatcher().match(candidates))
        figures = {
            "Candidate recall": first["candidate_recall"],
            "First stage": first["accuracy"],
            "Reranked": scores(GreedyMatcher().match(linker.score(candidates, job)))["accuracy"],
        }
        return {"Accuracy@1": name} | {key: f"{value:.3f}" for key, value in figures.items()}

    table = [row("untrained", BlinkLinker())]
    with tempfile.TemporaryDirectory() as scratch:
        start = time.process_time()
        linker = train(examples, medic, known, options.output or scratch, "blink")
        seconds = time.process_time() - start
        print_table([*table, row("trained", linker)])
    print(f"\nTraining took {seconds:.0f} s of CPU, with MEDIC's vectors in the cache.")


if __name__ == "__main__":
    main()
