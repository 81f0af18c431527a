"""The protocols for two dictionaries' senses."""

from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from linkwright.bench.entries import Benchmark, Case, Problem
from linkwright.core.links import Links
from linkwright.datasets.catalogue import MWSA
from linkwright.datasets.disguise import disguise
from linkwright.datasets.sense_pairs import LANGUAGES, mwsa_file
from linkwright.eval.links.sense_alignment import evaluate_alignment
from linkwright.eval.report import EvaluationReport
from linkwright.formats.lexical.sense_pairs import one_dictionary, read_pair_senses

DICTIONARIES = "dictionaries"

_PROTOCOLS = {
    "": "The shared task's test pairs, after learning from the same language's training pairs.",
    "-no-labels": "The shared task's test pairs, with no known links. The shipped weights were "
    "fitted to the training pairs of every set but the English one that is tested.",
}


def _cases(stem: str, trained: bool, folder: Path, seed: int) -> list[Case]:
    test, random = mwsa_file(folder, "reference_data", stem), np.random.default_rng(seed)
    senses = read_pair_senses(test)
    source, sources = disguise(one_dictionary(senses, "source"), "s", random)
    target, targets = disguise(one_dictionary(senses, "target"), "t", random)
    published = {new: old for old, new in (sources | targets).items()}

    def score(links: Links) -> EvaluationReport:
        ids = pl.col("source_id", "target_id").replace(published)
        return evaluate_alignment(links.to_frame().with_columns(ids), test)

    options = {"known": mwsa_file(folder, "train", stem)} if trained else {}
    return [Case(Problem(source, target, options), score)]


SENSE_ALIGNMENT_BENCHMARKS = {
    f"mwsa-{language}{variant}": Benchmark(
        "wsa", DICTIONARIES, MWSA, partial(_cases, stem, not variant), protocol
    )
    for language, stem in LANGUAGES.items()
    for variant, protocol in _PROTOCOLS.items()
}
