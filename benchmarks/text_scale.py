"""Time and memory for ten times the text, for mentions and for senses.

    python benchmarks/text_scale.py [--tasks mentions senses] [--scale 1] [--encoder none]

Each run is the whole command on a folder of plain text, written to Parquet. No document is used
twice. Mentions are found in NCBI Disease abstracts and SemCor, mixed, and linked to MEDIC. Senses
are those of SemCor's words in WordNet. A run on one sentence shows the cost of starting up.

Each size starts from a cache that has seen only that sentence. The vectors of senses are cached as
they are met, so senses are run twice: cold, and again with all their vectors on disk.
"""

import argparse
import os
import random
import shutil
import tempfile
from pathlib import Path
from unittest import mock

import polars as pl
from harness import LINKWRIGHT, cpu_seconds, data_folder, measure, print_table

from linkwright.datasets.mentions import MEDIC, load_ncbi
from linkwright.datasets.storage import data_file
from linkwright.formats.lexical import semcor

CHARACTERS = {"mentions": 450_000, "senses": 100_000}
PASSES = {"mentions": ["mentions"], "senses": ["senses, cold", "senses, warm"]}
SENTENCE = "The patient had breast cancer, and the doctor saw her at the bank."


def semcor_texts():
    files = semcor.tag_files(data_folder("wsd") / "semcor-3.0" / "semcor3.0.tar.xz")
    for name in sorted(files):
        sentences = (" ".join(words) for words, _ in semcor.read_sentences(name, *files[name]))
        yield "\n".join(sentences).replace("_", " ")


def inputs(task, encoder):
    """Return the documents in a random order, and the rest of the command."""
    texts = list(semcor_texts())
    target = [data_folder("wsd") / "wordnet-3.0" / "wordnet-3.0-princeton.tar.xz"]
    if task == "mentions":
        folder = data_folder("el") / "ncbi-disease"
        texts += load_ncbi(folder, "train+dev+test")[0].texts
        target = [data_file(folder, MEDIC), "--encoder", encoder]
    random.Random(0).shuffle(texts)
    return texts, target


def draw(texts, characters):
    """Take documents off the list until they hold so many characters."""
    drawn = []
    while characters > 0:
        if not texts:
            raise SystemExit("error: there is not that much distinct text; lower --scale")
        drawn.append(texts.pop()[:characters])
        characters -= len(drawn[-1])
    return drawn


def run(texts, target, cache):
    with tempfile.TemporaryDirectory() as scratch, mock.patch.dict(os.environ):
        os.environ["LINKWRIGHT_CACHE"] = str(cache)
        folder, output = Path(scratch, "texts"), Path(scratch, "links.parquet")
        folder.mkdir()
        for number, text in enumerate(texts):
            (folder / f"{number:05}.txt").write_text(text, encoding="utf-8")
        before = cpu_seconds()
        cost = measure([*LINKWRIGHT, "link", folder, *target, "-o", output])
        links = pl.read_parquet(output).height
    return links, cost.seconds, cpu_seconds() - before, cost.peak_mib


def table_rows(name, jobs, results):
    (_, _, start_up, _), (_, once, cpu_once, peak_once), _ = results
    return [
        {
            "Task": name,
            "Characters": f"{sum(map(len, job)):,}",
            "Links": f"{links:,}",
            "Seconds": f"{seconds:.1f} ({seconds / once:.1f}×)",
            "CPU seconds": f"{cpu:.1f} ({cpu / cpu_once:.1f}×)",
            "Less start-up": f"{(cpu - start_up) / (cpu_once - start_up):.1f}×",
            "Peak MiB": f"{peak:,.0f} ({peak / peak_once:.2f}×)",
        }
        for job, (links, seconds, cpu, peak) in zip(jobs, results, strict=True)
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--tasks", nargs="+", choices=list(CHARACTERS), default=list(CHARACTERS))
    parser.add_argument("--scale", type=float, default=1, help="multiplies both sizes")
    parser.add_argument("--encoder", default="none", help="for mentions")
    options = parser.parse_args()
    rows = []
    for task in options.tasks:
        texts, target = inputs(task, options.encoder)
        size = int(CHARACTERS[task] * options.scale)
        jobs = [[SENTENCE], draw(texts, size), draw(texts, 10 * size)]
        with tempfile.TemporaryDirectory() as scratch:
            indexed = Path(scratch, "indexed")
            indexed.mkdir()
            run(jobs[0], target, indexed)
            caches = [shutil.copytree(indexed, Path(scratch, str(n))) for n in range(len(jobs))]
            for name in PASSES[task]:
                results = [run(job, target, cache) for job, cache in zip(jobs, caches, strict=True)]
                rows += table_rows(name, jobs, results)
    print_table(rows)


if __name__ == "__main__":
    main()
