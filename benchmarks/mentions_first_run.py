"""The first run of a page of text against HPO, beside release 0.1.

    python benchmarks/mentions_first_run.py [--without-released]

Each command has an empty cache of its own, and finds the encoder downloaded. The page is the first
3,000 characters of GSC+'s dev abstracts.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from harness import cpu_seconds, data_folder, measure, print_table, released_python

from linkwright.datasets.mentions import HPO, load_gsc
from linkwright.datasets.storage import data_file
from linkwright.encoders import TextEncoder

PAGE = 3_000


def two_runs(python, page, hpo):
    """Return the figures of a first and a second run, which must write the same."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["LINKWRIGHT_CACHE"] = str(Path(folder, "cache"))
        outputs = [Path(folder, name) for name in ("first.tsv", "second.tsv")]
        command, before = [python, "-m", "linkwright", "link", page, hpo, "-o"], cpu_seconds()
        first = measure([*command, outputs[0]])
        spent = cpu_seconds() - before
        second = measure([*command, outputs[1]])
        cold, warm = (output.read_text(encoding="utf-8") for output in outputs)
    if cold != warm:
        sys.exit("error: the links depend on the cache")
    return {
        "First run, s": first.seconds,
        "Its CPU, s": spent,
        "Second run, s": second.seconds,
        "Links": cold.count("\n") - 1,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--without-released", action="store_true")
    given = parser.parse_args()
    folder = data_folder("el/gsc-plus")
    TextEncoder(cache=False).encode(["a"])
    with tempfile.TemporaryDirectory() as scratch:
        page, hpo = Path(scratch, "page.txt"), data_file(folder, HPO)
        page.write_text("\n\n".join(load_gsc(folder, "dev")[0].texts)[:PAGE], encoding="utf-8")
        ours = two_runs(sys.executable, page, hpo)
        theirs = {} if given.without_released else two_runs(released_python(), page, hpo)
    rows = [{"Figure": name, "Now": round(value, 1)} for name, value in ours.items()]
    for row, (name, value) in zip(rows, theirs.items(), strict=False):
        row |= {"0.1": round(value, 1), "Ratio": f"{ours[name] / value:.2f}"}
    print_table(rows)


if __name__ == "__main__":
    main()
