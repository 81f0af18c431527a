"""Seeded pairs of tables with what the public sets lack: look-alikes whose partner is absent.

Names, streets and towns come from Faker, so the rows can change with its version.
"""

import csv
from pathlib import Path

from .firms import Firms
from .media import Papers, Titles
from .payments import Payments
from .people import People, Transcribed
from .places import Addresses, Countries, Venues
from .products import Drugs, Goods
from .shapes import make_tables

# Each subject's number of full sets. There are twice as many tiny ones.
SUBJECTS = {
    People: 18,
    Transcribed: 4,
    Firms: 16,
    Addresses: 7,
    Venues: 5,
    Countries: 2,
    Goods: 5,
    Drugs: 4,
    Titles: 6,
    Papers: 4,
    Payments: 3,
}


def write(folder, seed=0):
    """Write a folder FAMILY-NAME for each set, with a.csv, b.csv and gold.csv."""
    for subject, count in SUBJECTS.items():
        for number in range(3 * count):
            tiny = number >= count
            name = f"{subject.family}-{subject.__name__.lower()}-{number}{'-tiny' * tiny}"
            Path(folder, name).mkdir(parents=True, exist_ok=True)
            tables = make_tables(subject(f"{seed} {name}", number), tiny)
            for stem, rows in zip(("a", "b", "gold"), tables, strict=True):
                path = Path(folder, name, f"{stem}.csv")
                with path.open("w", encoding="utf-8", newline="") as file:
                    csv.writer(file).writerows(rows)
