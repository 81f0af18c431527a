"""Rebuild the table linker's judges, and score each family of sets with a fit that left it out.

    python scripts/table_model/build.py ../shared

Needs the `fit` extra. The fits that leave a family out are written to `--fits`.
"""

import argparse
import runpy
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import generated
import sets
from fit import fit
from judge_fitting import read_judges, write_judges

from examples import examples_of
from linkwright.linkers import tables
from linkwright.linkers.tables.model import JUDGES

SHIPPED = Path(tables.__file__).with_name("weights.json")


def measured(shared):
    with tempfile.TemporaryDirectory() as folder:
        generated.write(folder)
        every = [*sets.public(shared / "data"), *sets.generated(folder)]
    return [examples for examples in map(examples_of, every) if examples]


def save(fits, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for family, judges in fits.items():
        write_judges(folder / f"{family}.json" if family else SHIPPED, JUDGES | judges)


def score_left_out(check, folder, names):
    """Run `check.py tables`, handing each set the judges that have not seen its family."""
    score, marker = check["SUITES"]["tables"]
    root = check["HERE"] / "data" / "tables"

    def unseen(place):
        family = sets.family_of(place.relative_to(root).parts[0])
        JUDGES.update(read_judges(folder / f"{family}.json"))
        return score(place)

    check["SUITES"]["tables"] = unseen, marker
    check["run"]("tables", names)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds check.py and data/")
    parser.add_argument("--fits", type=Path, default=Path("build/table-fits"))
    parser.add_argument(
        "--score", nargs="*", metavar="SET", help="only score the fits already made"
    )
    options = parser.parse_args()
    check = runpy.run_path(str(options.shared / "check.py"))
    if options.score is None:
        save(fit(measured(options.shared)), options.fits)
    score_left_out(check, options.fits, options.score or ())


if __name__ == "__main__":
    main()
