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
from .products import Drugs, Goods, Listings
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
# And its number of messy ones, with half as many tiny ones.
MESSY = {People: 8, Firms: 22, Venues: 6, Goods: 8, Listings: 16, Titles: 16, Papers: 2}


def write(folder, seed=0):
    """Write a folder FAMILY-NAME for each set, with a.csv, b.csv and gold.csv."""
    for subjects, tiny_ones, messy in (SUBJECTS, 2, False), (MESSY, 0.5, True):
        for subject, count in subjects.items():
            family = "messy" if messy else subject.family
            for number in range(count + int(tiny_ones * count)):
                tiny = number >= count
                name = f"{family}-{subject.__name__.lower()}-{number}{'-tiny' * tiny}"
                _save(
                    Path(folder, name), make_tables(subject(f"{seed} {name}", number), tiny, messy)
                )


def _save(folder, tables):
    folder.mkdir(parents=True, exist_ok=True)
    for stem, rows in zip(("a", "b", "gold"), tables, strict=True):
        with (folder / f"{stem}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
