"""`RDGCNLinker` at its defaults on DBP15K zh-en's translated names, beside its starting vectors.

    python benchmarks/graph_names.py

Ids and rows are disguised. Of the 4,500 seeds, a tenth choose the epoch and are not trained on. The
test links reach only the scorer.
"""

import time

from harness import data_folder, print_table

from linkwright import RDGCNLinker
from linkwright.datasets.catalogue import dataset_named
from linkwright.datasets.graphs import load_dbp15k
from linkwright.datasets.storage import locate
from linkwright.encoders import TextEncoder
from linkwright.eval import Evaluator, rank_exhaustive


def main():
    folder = locate(dataset_named("dbp15k-zh-en"), data_folder(""))
    pair = load_dbp15k(folder, translated=True).disguised(0)
    sources, targets = map(list, zip(*pair.test, strict=True))

    def row(name, vectors):
        ranking = rank_exhaustive(vectors, sources, targets, "manhattan", csls_k=10)
        metrics = Evaluator.evaluate_ranked(ranking, pair.test).metrics
        return {"Vectors": name} | {key: f"{metrics[key]:.3f}" for key in ("Hits@1", "MRR")}

    def names(side, ids):
        return TextEncoder().encode([" ".join(side.get(id_).labels) for id_ in ids])

    table = [row("of the names", (names(pair.source, sources), names(pair.target, targets)))]
    validation, known = pair.seeds[::10], [each for n, each in enumerate(pair.seeds) if n % 10]
    start = time.process_time()
    linker = RDGCNLinker().fit(pair.source, pair.target, known, validation)
    seconds = time.process_time() - start
    print_table([*table, row("rdgcn", linker)])

    found = linker.link(pair.source, pair.target).pairs()
    share = len(set(found) & set(pair.test)) / len(pair.test)
    print(f"\nTraining took {seconds:.0f} s of CPU, and kept epoch {linker.history.best_epoch}.")
    print(f"`link`, among all targets that are not seeds, finds {share:.3f} of the test links.")


if __name__ == "__main__":
    main()
