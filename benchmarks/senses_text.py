"""The senses of 100,000 characters of plain text, beside Linkwright 0.1.

Each run is the whole command on SemCor documents, written to Parquet. Cold means an empty
Linkwright cache, so WordNet is indexed too, with the encoder already downloaded. Warm is the same
command again. Each version has a cache of its own.
"""

import argparse
import os
import statistics
import sys
import tempfile
from pathlib import Path
from unittest import mock

from harness import ROOT, cpu_seconds, measure, print_table, released_python
from text_scale import draw, inputs

SAMPLE = [ROOT / "examples" / "data" / name for name in ("essay.txt", "senses.csv")]


def write_texts(folder, texts):
    folder.mkdir()
    for number, text in enumerate(texts):
        (folder / f"{number:05}.txt").write_text(text, encoding="utf-8")
    return folder


def run(python, files, cache):
    """Return the wall seconds, the CPU seconds and the peak MiB of one command."""
    output, before = cache.with_suffix(".parquet"), cpu_seconds()
    with mock.patch.dict(os.environ, LINKWRIGHT_CACHE=str(cache)):
        cost = measure([python, "-m", "linkwright", "link", *files, "-o", output])
    output.unlink()
    return cost.seconds, cpu_seconds() - before, cost.peak_mib


def table_row(name, rounds):
    before, now = (
        [*map(statistics.median, zip(*runs, strict=True))] for runs in zip(*rounds, strict=True)
    )
    return {
        "Cache": name,
        "0.1, seconds": f"{before[0]:.1f}",
        "Now, seconds": f"{now[0]:.1f}",
        "Ratio": f"{now[0] / before[0]:.2f}",
        "Ratio of CPU seconds": f"{now[1] / before[1]:.2f}",
        "Peak MiB, 0.1 and now": f"{before[2]:,.0f}, {now[2]:,.0f}",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--characters", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=3, help="how many with a warm cache")
    options = parser.parse_args()
    pythons = released_python(), sys.executable
    texts, target = inputs("senses", None)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # Downloads the encoder and compiles bytecode, if need be.
        for python in pythons:
            run(python, SAMPLE, folder / "unused")
        files = [write_texts(folder / "texts", draw(texts, options.characters)), *target]
        cold, *warm = (
            [run(python, files, folder / f"cache{n}") for n, python in enumerate(pythons)]
            for _ in range(1 + options.runs)
        )
    print_table([table_row("cold", [cold]), table_row("warm", warm)])


if __name__ == "__main__":
    main()
